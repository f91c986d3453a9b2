//! Recording the results in a tournament's file.

use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::Error;
use shared::club::files;
use shared::club::results::results_record::ResultsRecord;

use super::Heading;
use crate::shell::{ClubAdmin, Form, NoFields, Page, Result, Upload, UploadedFile, ui, with_query};

pub const PATH: &str = "/dashboard/results/file";
pub const UPLOAD: &str = "/dashboard/results/file/upload";
const DATE_ORDERS: [(&str, &str); 3] =
    [("", "As the file shows"), ("false", "Month first: 03/04 is 4 March"), ("true", "Day first: 03/04 is 3 April")];

#[derive(Deserialize)]
pub struct Reading {
    file: String,
    day_first: Option<bool>,
    #[serde(default)]
    replace: bool,
}

pub async fn show(admin: ClubAdmin) -> Result<Page> {
    let mut files = files::all(&admin.reader).await?;
    files.retain(|file| !file.media_type.starts_with("image/") && file.media_type != "application/pdf");
    // Plain text may be a table, but seldom is.
    files.sort_by_key(|file| ["text/plain", "text/markdown"].contains(&file.media_type.as_str()));
    let chosen = admin.visit.parameter("file");
    let upload = html! {
        (ui::field("Results file", "file").kind("file").required().argument("name")
            .hint("A Fencing Time Live or AskFRED CSV, FIE XML, or a sheet with Place and Name. Up to 4 MB."))
        div.actions { (ui::button("Upload").quiet()) }
    };
    let options = files.iter().map(|file| {
        (
            file.id.as_str(),
            format!("{}, added {}", file.name, admin.reader.zone().to_datetime(file.added).strftime("%-d %b %Y")),
        )
    });
    let reading = html! {
        (ui::select("File", "file", [("", "Choose a file".to_owned())].into_iter().chain(options))
            .suggest(chosen.as_deref().unwrap_or_default()).required())
        p.muted { "Fill in only what the file does not say." }
        (Heading::default().fields(false))
        (ui::select("Dates in the file", "day_first", DATE_ORDERS))
        (ui::checkbox("Remove this event’s other results", "replace", "true", false))
        div.actions { (ui::button("Preview")) }
    };
    let body = html! {
        @if chosen.is_none() { section.card.narrow { h2 { "Upload a file" } (admin.form(UPLOAD, upload)) } }
        @if !files.is_empty() { section.card.narrow { h2 { "Read one of the club’s files" } (admin.form(PATH, reading)) } }
    };
    let page = admin.page("Record results from a file", body);
    Ok(page
        .lead("Only members’ places are kept. The preview lists who is left out.")
        .back("Results", &admin.url(super::PATH)))
}

pub async fn upload(admin: ClubAdmin, Upload { file, .. }: Upload<NoFields>) -> Result<Response> {
    let UploadedFile { name, bytes } = file.ok_or_else(|| Error::invalid("Choose a file to upload.").at("file"))?;
    let done = admin.apply(&files::admin::Upload { name, bytes: bytes.into(), member: None }).await?;
    let next = with_query(PATH, &[("file", done.result.as_str().unwrap_or_default())]);
    Ok(admin.redirect(&next, "Uploaded. No result is recorded until you preview and confirm."))
}

pub(super) async fn record(admin: ClubAdmin, heading: Form<Heading>, form: Form<Reading>) -> Result<Response> {
    let file = Some(form.file.clone());
    let replace = form.replace.then_some(true);
    let change = ResultsRecord { file, day_first: form.day_first, replace, ..heading.change() };
    admin.confirm_then(&form, &change, super::PATH, "Recorded.").await
}
