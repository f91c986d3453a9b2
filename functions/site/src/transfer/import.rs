//! An uploaded file: its columns, its preview, and its progress once it is confirmed.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use maud::{Markup, Render, html};
use shared::base::error::Kind;
use shared::base::text;
use shared::engine::pipeline::Preview;
use shared::formats::table::ExportTable;
use shared::transfer::import::upload::{Importing, Stage};
use shared::transfer::import::{Report, Subject};

use super::import_form::{Choices, ImportForm, ROWS_SHOWN};
use super::{attachment, path, upload};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, Offset, Page, Query, Result, TenantAdmin};

pub async fn show(admin: TenantAdmin, Path(id): Path<String>, Query(page): Query<Offset>) -> Result<Response> {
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
    let offset = page.offset.filter(|offset| *offset < import.sheet.rows.len()).unwrap_or_default();
    let previewed = importing.preview(&import, offset..offset + ROWS_SHOWN).await;
    let nothing = Report::default();
    let report = previewed.as_ref().map_or(&nothing, |(report, _)| report);
    let form = ImportForm { subject: Subject::of(admin.tenant()), import: &import, report, offset };
    let page = match &previewed {
        Ok((_, preview)) => view.page(view.preview(&form, preview, refusal)?),
        Err(error) if error.kind == Kind::Internal => return Err(error.clone().into()),
        Err(error) => view.page(form.columns()?).error(error),
    };
    Ok(page.into_response())
}

/// Whichever button was pressed, the choices on the screen count.
pub async fn answer(admin: TenantAdmin, Path(id): Path<String>, form: Form<Choices>) -> Result<Response> {
    let mut importing = Importing::resume(admin.app(), &admin.principal, &id).await?;
    if form.discard.is_some() && matches!(importing.upload.stage, Stage::Open { .. }) {
        importing.discard().await?;
        return Ok(admin.redirect(&path(&admin, "import"), "The file is deleted. Nothing was imported."));
    }
    importing.set_options(form.applied_to(importing.upload.options.clone())?).await?;
    if let Some(previewed) = &form.previewed {
        importing.confirm(previewed).await?;
    }
    let page = form.offset.filter(|offset| *offset > 0).map(|offset| format!("?offset={offset}")).unwrap_or_default();
    Ok(admin.redirect(&path(&admin, &format!("import/{id}{page}")), ""))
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
    fn page(&self, fields: Markup) -> Page {
        let back = self.admin.url(&path(self.admin, "import"));
        let body = self.admin.form(&self.here, fields);
        self.admin.page("Check the import", body).lead("Nothing changes until you confirm.").back("Import", &back)
    }

    fn preview(&self, form: &ImportForm, preview: &Preview, refusal: Option<String>) -> Result<Markup> {
        let report = form.report;
        let may_confirm = report.open == 0 && !report.changes_nothing();
        let update = form.update_button();
        Ok(html! {
            @if let Some(refusal) = refusal { (ui::notice(Tone::Warning, refusal)) }
            (counts(report))
            section.card {
                (ui::preview(preview))
                @if report.open > 0 {
                    (ui::notice(Tone::Warning, format!("Answer {} below before you import.", text::count(report.open, "question"))))
                } @else if report.changes_nothing() {
                    p { "There is nothing to import." }
                }
                @if !report.rejected.is_empty() { (self.about_rejected()) }
                // The Enter key presses the first button, which must not be Confirm.
                div.actions {
                    (if may_confirm { update.quiet() } else { update })
                    @if may_confirm { (ui::button("Confirm").sends("previewed", &report.fingerprint)) }
                    (ui::button("Discard the file").sends("discard", "true").quiet())
                }
            }
            (form.questions())
            (form.rows())
            (form.columns()?)
        })
    }

    fn about_rejected(&self) -> Markup {
        html! {
            p {
                "Correct the rejected rows and import the file again: the others will stay as they are. "
                (self.admin.link(&format!("{}/rejected.csv", self.here), "Download the whole list"))
            }
        }
    }

    fn rejected(&self, report: &Report) -> Markup {
        let rows = report.rejected.iter().take(ROWS_SHOWN).map(|row| [row.row.render(), row.reason.render()]);
        let body = html! { (self.about_rejected()) (ui::table(&["Row", "Reason"], rows)) };
        html! { @if !report.rejected.is_empty() { (ui::card("Rejected rows", body)) } }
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
