//! The first step of an import: the file.

use axum::Json;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;
use serde_json::json;
use shared::Error;
use shared::formats::sheet;
use shared::formats::sheet::MAX_BYTES;
use shared::transfer::import::Subject;
use shared::transfer::import::upload::{Importing, PART_BYTES};

use super::{path, script, scripted};
use crate::shell::{Page, Result, TenantAdmin, Upload, ui};

/// What the script adds to each part of a large file.
#[derive(Deserialize)]
pub struct Part {
    offset: Option<usize>,
    upload: Option<String>,
}

pub async fn choose(admin: TenantAdmin) -> Response {
    scripted(page(&admin))
}

pub async fn receive(admin: TenantAdmin, Upload { value: part, file }: Upload<Part>) -> Result<Response> {
    let Some(file) = file else { return Ok(refused(&admin, &Error::invalid("Choose a file first."))) };
    let mut importing = match &part.upload {
        Some(id) => Importing::resume(admin.app(), &admin.principal, id).await?,
        None => Importing::begin(admin.app(), &admin.principal).await?,
    };
    importing.append(part.offset.unwrap_or_default(), file.bytes.into()).await?;
    let id = &importing.upload.id;
    let next = path(&admin, &format!("import/{}", importing.upload.id));
    Ok(match part.offset {
        Some(_) => Json(json!({ "id": id, "url": admin.url(&next) })).into_response(),
        None => admin.redirect(&next, ""),
    })
}

pub fn refused(admin: &TenantAdmin, error: &Error) -> Response {
    scripted(page(admin).error(error))
}

fn page(admin: &TenantAdmin) -> Page {
    let (title, sources) = match Subject::of(admin.tenant()) {
        Subject::Members => {
            ("Import members", "Wild Apricot, USA Fencing, Mindbody, TeamSnap, Mailchimp or Google Contacts")
        }
        Subject::Donations => ("Import donations", "Stripe, PayPal, JustGiving or Donorbox"),
    };
    let too_large = sheet::check_size(usize::MAX).err().map(|error| error.for_people());
    let fields = html! {
        (ui::field("File", "file").accept(".csv,.tsv,.txt,.xlsx,.xlsm,.xlsb,.xls,.ods").required().hint("CSV, Excel or ODS, up to 50,000 rows and 20 MB."))
        div.actions data-part-bytes=(PART_BYTES) data-max-bytes=(MAX_BYTES) data-too-large=[too_large] { (ui::button("Upload")) }
    };
    let body = html! {
        section.card.narrow {
            p { "Your own spreadsheet, a file from " (sources) ", or an export from here." }
            (admin.form(&path(admin, "import"), fields))
            p role="status" {}
            noscript { p.muted { "A file over 4 MB needs JavaScript, or the command line." } }
        }
        (script())
    };
    admin.page(title, body).lead("You see what would happen to every row before anything changes.")
}
