//! All the files, and uploading one.

use axum::response::Response;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::html;
use serde::Deserialize;
use shared::Error;
use shared::club::files;
use shared::club::files::file_save::{Encoding, FileSave};
use shared::engine::action;

use super::{PATH, about, access, page_of};
use crate::shell::{ClubAdmin, Page, Person, Query, Result, Upload, UploadedFile, ui};

const ROWS: usize = 50;

#[derive(Deserialize)]
pub struct Search {
    query: Option<String>,
    member: Option<String>,
    offset: Option<usize>,
}

#[derive(Deserialize)]
pub struct Subject {
    member: Option<String>,
    #[serde(default)]
    shared: bool,
}

pub async fn upload(
    admin: ClubAdmin,
    Upload { value: Subject { member, shared }, file }: Upload<Subject>,
) -> Result<Response> {
    let UploadedFile { name, bytes } = file.ok_or_else(|| Error::invalid("Choose a file to upload.").at("file"))?;
    if shared {
        let save = FileSave { name, content: STANDARD.encode(bytes), encoding: Some(Encoding::Base64), member };
        let saved = admin.apply(&save).await?.result;
        let notice = if saved["created"] == true { "Uploaded and shared." } else { "That file is here already." };
        return Ok(admin.redirect(&page_of(saved["id"].as_str().unwrap_or_default()), notice));
    }
    let done = admin.apply(&files::admin::Upload { name, bytes: bytes.into(), member }).await?;
    Ok(admin.redirect(&page_of(done.result.as_str().unwrap_or_default()), "Uploaded. Only admins can see it."))
}

pub async fn show(admin: ClubAdmin, Query(search): Query<Search>) -> Result<Page> {
    let (roster, mut files) = tokio::try_join!(admin.reader.roster(), files::all(&admin.reader))?;
    let member = search.member.as_ref().map(|given| roster.find_member(given)).transpose()?;
    let person = member.map(|member| Person::member(member, roster));
    files.retain(|file| {
        search.query.as_ref().is_none_or(|query| file.name_has(query))
            && member.is_none_or(|member| file.member.as_ref() == Some(&member.id))
    });
    let (paged, files) = action::Page { limit: Some(ROWS), offset: search.offset }.of(files);
    let rows = files.iter().map(|file| {
        [
            admin.link(&page_of(&file.id), &file.name),
            about(&admin, roster, file),
            access(file),
            ui::time(file.added, admin.reader.zone()),
            html! { (file.readable_size()) },
        ]
    });
    let upload = html! {
        div.row {
            (ui::field("File", "file").kind("file").hint("Up to 4 MB.").required().argument("name content"))
            (admin.picker("Member it is about", "member").chosen(person.clone()).or_nobody("The club as a whole").hint("Erasing them deletes the file too."))
        }
        (ui::checkbox("Share with apps", "shared", "true", false)
            .hint("Every key and AI app of the club can then read all of it, with any private details in it."))
        (ui::button("Upload"))
    };
    let filter = html! { (ui::field("Name", "query").maybe(search.query.as_ref())) (admin.member_filter(person)) (ui::button("Search").quiet()) };
    let body = html! {
        (crate::reports::tabs(&admin))
        (ui::card("Upload a file", admin.form(PATH, upload)))
        (admin.search_form(PATH, filter))
        (ui::table(&["File", "About", "Access", "Added", "Size"], rows).numeric(&[4]).empty("No files found."))
        (ui::pager(&admin.here(), paged, ROWS))
    };
    Ok(admin.page("Files", body).lead("An upload is hidden from AI apps and keys until you share it."))
}
