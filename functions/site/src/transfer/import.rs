//! An uploaded file: its columns, its preview, and its progress once it is confirmed.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::base::error::Kind;
use shared::engine::pipeline::Preview;
use shared::formats::sheet::{DateOrder, DecimalMark, Question};
use shared::formats::table::ExportTable;
use shared::transfer::import::upload::{Importing, Stage};
use shared::transfer::import::{Import, Mapping, Options, Report, Subject};

use super::{attachment, path, upload};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, Page, Result, TenantAdmin};

const REJECTED_SHOWN: usize = 50;

#[derive(Deserialize)]
pub struct Corrections {
    /// A field's label for each column, in their order.
    #[serde(default)]
    field: Vec<String>,
    date_order: Option<DateOrder>,
    decimal_mark: Option<DecimalMark>,
    only_club: Option<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    /// The previewed outcome. Without one, the upload is discarded.
    previewed: Option<String>,
}

pub async fn show(admin: TenantAdmin, Path(id): Path<String>) -> Result<Response> {
    let importing = Importing::resume(admin.app(), &admin.principal, &id).await?;
    let view = View { admin: &admin, here: path(&admin, &format!("import/{id}")) };
    let refusal = match (&importing.upload.stage, &admin.tenant().state.job) {
        (Stage::Open { refusal }, _) => refusal.clone(),
        (Stage::Imported { activity }, job) if job.as_ref().is_none_or(|job| job.journal.activity != *activity) => {
            return Ok(view.finished(&importing.report().await?).into_response());
        }
        _ => return Ok(view.progress().into_response()),
    };
    let import = match importing.read().await {
        Err(error) if matches!(error.kind, Kind::Invalid | Kind::TooLarge) => {
            importing.discard().await?;
            return Ok(upload::refused(&admin, &error));
        }
        import => import?,
    };
    let page = match importing.preview(&import).await {
        Ok((report, preview)) => {
            let body = html! {
                @if let Some(refusal) = refusal { (ui::notice(Tone::Warning, refusal)) }
                (view.preview(&report, &preview))
                (view.columns(&import, None)?)
            };
            view.page(body)
        }
        Err(error) if error.kind == Kind::Internal => return Err(error.into()),
        Err(error) => view.page(view.columns(&import, Question::of(&error))?).error(&error),
    };
    Ok(page.into_response())
}

pub async fn correct(admin: TenantAdmin, Path(id): Path<String>, form: Form<Corrections>) -> Result<Response> {
    let Corrections { field, date_order, decimal_mark, only_club } = form.value;
    if field.len() > shared::formats::sheet::MAX_COLUMNS
        || field.iter().chain(&only_club).any(|text| text.chars().count() > 200)
    {
        return Err(Error::invalid("That is not this file's form. Reload its page.").into());
    }
    let options = Options { columns: field.into_iter().enumerate().collect(), date_order, decimal_mark, only_club };
    Importing::resume(admin.app(), &admin.principal, &id).await?.set_options(options).await?;
    Ok(admin.redirect(&path(&admin, &format!("import/{id}")), ""))
}

pub async fn answer(admin: TenantAdmin, Path(id): Path<String>, form: Form<Answer>) -> Result<Response> {
    let mut importing = Importing::resume(admin.app(), &admin.principal, &id).await?;
    if let Some(previewed) = &form.previewed {
        importing.confirm(previewed).await?;
    } else if matches!(importing.upload.stage, Stage::Open { .. }) {
        importing.discard().await?;
        return Ok(admin.redirect(&path(&admin, "import"), "The file is deleted. Nothing was imported."));
    }
    Ok(admin.redirect(&path(&admin, &format!("import/{id}")), ""))
}

pub async fn rejected(admin: TenantAdmin, Path(id): Path<String>) -> Result<Response> {
    let report = Importing::resume(admin.app(), &admin.principal, &id).await?.report().await?;
    let rows = report.rejected.into_iter().map(|rejected| [rejected.row.to_string(), rejected.reason]);
    Ok(attachment("rejected.csv", ExportTable::new("rejected", ["Row", "Reason"], rows).to_csv()?))
}

struct View<'a> {
    admin: &'a TenantAdmin,
    here: String,
}

impl View<'_> {
    fn page(&self, body: Markup) -> Page {
        let back = self.admin.url(&path(self.admin, "import"));
        self.admin.page("Check the import", body).lead("Nothing changes until you confirm.").back("Import", &back)
    }

    fn preview(&self, report: &Report, preview: &Preview) -> Markup {
        let buttons = html! {
            div.actions {
                @if !report.changes_nothing() { (ui::button("Confirm").sends("previewed", &report.fingerprint)) }
                (ui::button("Discard the file").quiet())
            }
        };
        html! {
            (counts(report))
            section.card {
                (ui::preview(preview))
                @if report.changes_nothing() { p { "There is nothing to import." } }
                (self.admin.form(&self.here, buttons))
            }
            (self.rejected(report))
        }
    }

    fn rejected(&self, report: &Report) -> Markup {
        let rows = report.rejected.iter().take(REJECTED_SHOWN).map(|row| [row.row.render(), row.reason.render()]);
        let body = html! {
            p { "Correct these and import the file again: the other rows will stay as they are." }
            (ui::table(&["Row", "Reason"], rows))
            p { (self.admin.link(&format!("{}/rejected.csv", self.here), "Download the whole list")) }
        };
        html! { @if !report.rejected.is_empty() { (ui::card("Rejected rows", body)) } }
    }

    fn columns(&self, import: &Import, question: Option<Question>) -> Result<Markup> {
        let (subject, Import { sheet, options, .. }) = (Subject::of(self.admin.tenant()), import);
        let guessed = Mapping::new(subject, sheet, &Options::default())?;
        let selects = sheet.header.iter().zip(guessed.labels()).enumerate().map(|(column, (heading, guess))| {
            let label =
                if heading.is_empty() { format!("Column {}", column + 1) } else { heading.chars().take(60).collect() };
            let example = sheet.rows.iter().take(100).map(|row| row.get(column)).find(|cell| !cell.is_empty());
            let chosen = options.columns.get(&column).map_or(guess, String::as_str);
            let select = ui::select(&label, "field", subject.labels().map(|label| (label, label))).value(chosen);
            // A column that is ignored may hold passwords.
            match example.filter(|_| chosen != "Ignore" || subject == Subject::Donations) {
                Some(example) => select.hint(shared::formats::sheet::quoted(example)),
                None => select,
            }
        });
        let order =
            options.date_order.map(|order| if order == DateOrder::DayFirst { "day-first" } else { "month-first" });
        let mark = options.decimal_mark.map(|mark| if mark == DecimalMark::Point { "point" } else { "comma" });
        let orders =
            [("", "As the file shows"), ("day-first", "3 April: day first"), ("month-first", "4 March: month first")];
        let marks = [("", "As the file shows"), ("point", "A point: 1,250.50"), ("comma", "A comma: 1.250,50")];
        let fields = html! {
            div.row {
                (ui::select("03/04 means", "date_order", orders).maybe(order))
                @if subject == Subject::Donations { (ui::select("Decimal mark", "decimal_mark", marks).maybe(mark)) }
                @if question == Some(Question::Club) || options.only_club.is_some() {
                    (ui::field("Your club's name in the list", "only_club").maybe(options.only_club.as_ref()).max_length(200))
                }
            }
            div.grid { @for select in selects { (select) } }
            div.actions { (ui::button("Update the preview").quiet()) }
        };
        let body = html! {
            p { "Read as: " strong { (guessed.source.label) } ". Correct any column that was misread." }
            (self.admin.form(&format!("{}/columns", self.here), fields))
        };
        Ok(ui::card("Columns", body))
    }

    fn progress(&self) -> Page {
        let (saved, chunks) =
            self.admin.tenant().state.job.as_ref().map_or((0, 1), |job| (job.chunks_saved, job.chunks));
        let body = html! {
            (ui::progress(if saved == 0 { "Preparing" } else { "Saving" }, saved, chunks))
            p.muted { "You can leave this page: the import carries on." }
        };
        self.admin.page("Importing", ui::card("", body)).refresh(1)
    }

    fn finished(&self, report: &Report) -> Page {
        let admin = self.admin;
        let (list, text) = match Subject::of(admin.tenant()) {
            Subject::Members => ("members", "See the members"),
            Subject::Donations => ("donations", "See the donations"),
        };
        let body = html! {
            (counts(report))
            div.actions {
                (ui::link_button(text, &admin.url(&path(admin, list))))
                (ui::link_button("Activity log, with Undo", &admin.url(&path(admin, "activity"))).quiet())
            }
            (self.rejected(report))
        };
        admin.page("Imported", body)
    }
}

fn counts(report: &Report) -> Markup {
    let Report { created, updated, unchanged, rejected, .. } = report;
    let counts = [("Created", created), ("Updated", updated), ("Unchanged", unchanged), ("Rejected", &rejected.len())];
    html! { div.stats { @for (label, count) in counts { (ui::stat(label, count)) } } }
}
