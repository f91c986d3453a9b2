//! Making an export, and downloading it.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::base::text;
use shared::transfer::export::{Download, Export};
use shared::transfer::import::upload::PART_BYTES;

use super::{attachment, path, script, scripted};
use crate::shell::ui::{self, Tone};
use crate::shell::{Form, NoFields, Query, Result, TenantAdmin};

#[derive(Deserialize)]
pub struct Wanted {
    /// For the script, where storage has no addresses of its own.
    part: Option<usize>,
}

pub async fn show(admin: TenantAdmin) -> Result<Response> {
    let export = Export::latest(&admin.reader).await?;
    let is_building = export.as_ref().is_some_and(|export| export.downloads.is_empty());
    let latest = match &export {
        Some(_) if is_building => {
            ui::card("", ui::notice(Tone::Info, "The export is being made. It will appear here."))
        }
        Some(export) => downloads(&admin, export).await?,
        None => html! {},
    };
    let about = html! {
        p {
            "A CSV file for each table, and one archive of them all with your stored files. It holds private fields, "
            "so no key or app can read it. It is noted in the activity log, and deleted after a day."
        }
        (admin.form(&path(&admin, "export"), html! { div.actions { (ui::button("Export everything")) } }))
    };
    let page = admin.page("Export", html! { (ui::card("", about)) (latest) (script()) });
    Ok(scripted(if is_building { page.refresh(2) } else { page }))
}

pub async fn start(admin: TenantAdmin, _: Form<NoFields>) -> Result<Response> {
    Export::start(admin.app(), &admin.principal).await?;
    Ok(admin.redirect(&path(&admin, "export"), ""))
}

pub async fn download(admin: TenantAdmin, Path(name): Path<String>, Query(wanted): Query<Wanted>) -> Result<Response> {
    let gone =
        || Error::not_found("That export is gone: they last a day, and an erasure deletes them. Make a new one.");
    let export = Export::latest(&admin.reader).await?.ok_or_else(gone)?;
    let download = export.downloads.iter().find(|download| download.name == name).ok_or_else(gone)?;
    if wanted.part.is_none() && download.bytes > PART_BYTES {
        let needs_script =
            || Error::too_large("A download this large needs JavaScript here. Use its link on the Export page.");
        return Ok(
            Redirect::to(&own_address(&admin, &export, download).await?.ok_or_else(needs_script)?).into_response()
        );
    }
    let bytes = admin.app().files.get(&export.path(&admin.tenant().id, download)).await?.ok_or_else(gone)?;
    let part = bytes.chunks(PART_BYTES).nth(wanted.part.unwrap_or_default()).ok_or_else(gone)?;
    Ok(attachment(&file_name(&admin, download), part.to_vec()))
}

async fn downloads(admin: &TenantAdmin, export: &Export) -> Result<Markup> {
    let mut rows = Vec::new();
    for download in &export.downloads {
        let in_parts = download.bytes > PART_BYTES && own_address(admin, export, download).await?.is_none();
        let url = admin.url(&path(admin, &format!("export/{}", download.name)));
        let parts = download.bytes.div_ceil(PART_BYTES);
        rows.push([
            html! { a href=(url) data-parts=[in_parts.then_some(parts)] data-name=(file_name(admin, download)) { (download.name) } },
            download.rows.map(|rows| rows.render()).unwrap_or_default(),
            html! { (download.bytes.div_ceil(1024)) " KB" },
        ]);
    }
    let body = html! {
        p.muted { "Made " (ui::time(export.at, admin.reader.zone())) }
        @if export.left_out > 0 {
            @let files = text::count(export.left_out, "file");
            (ui::notice(Tone::Warning, format!("The archive has room for 500 MB of stored files, and leaves out {files}. Download those from Files.")))
        }
        p role="status" {}
        (ui::table(&["File", "Rows", "Size"], rows).numeric(&[1, 2]))
    };
    Ok(ui::card("Latest export", body))
}

async fn own_address(admin: &TenantAdmin, export: &Export, download: &Download) -> shared::Result<Option<String>> {
    admin.app().files.download_url(&export.path(&admin.tenant().id, download), &file_name(admin, download)).await
}

fn file_name(admin: &TenantAdmin, download: &Download) -> String {
    format!("{}-{}", admin.tenant().slug, download.name)
}
