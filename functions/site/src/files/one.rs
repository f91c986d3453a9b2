//! One file: downloading, sharing and deleting it.

use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use maud::html;
use serde::Deserialize;
use shared::club::files;
use shared::club::files::File;
use shared::club::files::admin::{Delete, Share};
use url::form_urlencoded::byte_serialize;

use super::{PATH, about, access, page_of};
use crate::shell::{ClubAdmin, Form, NoFields, Page, Result, ui};

#[derive(Deserialize)]
pub struct Sharing {
    shared: bool,
}

pub async fn show(admin: ClubAdmin, Path(id): Path<String>) -> Result<Page> {
    let (roster, file) = tokio::try_join!(admin.reader.roster(), files::get(&admin.reader, &id))?;
    let here = page_of(&file.id);
    let facts = ui::facts([
        ("About", about(&admin, roster, &file)),
        ("Access", access(&file)),
        ("Type", html! { (file.media_type) }),
        ("Size", html! { (file.readable_size()) }),
        ("Added", ui::time(file.added, admin.reader.zone())),
    ]);
    let (effect, button) = if file.shared {
        ("Every key and AI app of the club can read this file.", ui::button("Stop sharing").sends("shared", "false"))
    } else {
        let effect = "Sharing lets every key and AI app of the club read all of this file, with any phone numbers, \
                      birthdays or addresses in it.";
        (effect, ui::button("Share with apps").sends("shared", "true"))
    };
    let body = html! {
        div.grid {
            (ui::card("Details", html! { (facts) (admin.form(&format!("{here}/delete"), html! { (ui::button("Delete").danger()) })) }))
            (ui::card("Sharing", html! { p { (effect) } (admin.form(&format!("{here}/share"), html! { (button) })) }))
        }
    };
    let download = ui::link_button("Download", &admin.url(&format!("{here}/download")));
    Ok(admin.page(&file.name, body).actions(download).back("Files", &admin.url(PATH)))
}

/// Never shown in the browser: a key can save a page or a script, which must not run at this address.
pub async fn download(admin: ClubAdmin, Path(id): Path<String>) -> Result<Response> {
    let file = files::get(&admin.reader, &id).await?;
    let headers =
        [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, &disposition(&file))];
    Ok((headers, file.bytes(&admin.reader).await?).into_response())
}

/// RFC 8187's encoding, which leaves nothing in a name that means something in a header.
fn disposition(file: &File) -> String {
    let encoded: String = byte_serialize(file.name.as_bytes()).collect();
    format!("attachment; filename*=UTF-8''{}", encoded.replace('+', "%20").replace('*', "%2A"))
}

pub async fn share(admin: ClubAdmin, Path(id): Path<String>, form: Form<Sharing>) -> Result<Response> {
    admin.apply(&Share { file: id.clone(), shared: form.shared }).await?;
    Ok(admin.redirect(&page_of(&id), if form.shared { "Shared." } else { "No longer shared." }))
}

pub async fn delete(admin: ClubAdmin, Path(id): Path<String>, form: Form<NoFields>) -> Result<Response> {
    admin.confirm_then(&form, &Delete { file: id }, PATH, "Deleted.").await
}
