use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::File;
use super::record::{Listing, newest_first};
use crate::Result;
use crate::base::error::At;
use crate::base::id::{FileId, MemberId};
use crate::club::roster::Roster;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk};
use crate::platform::store::Range;

#[derive(Deserialize, JsonSchema)]
pub struct FilesList {
    /// Part of a file's name.
    pub query: Option<String>,
    /// Only files about this member: an id or name.
    pub member: Option<String>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Files {
    #[serde(flatten)]
    pub page: Paged,
    pub files: Vec<FileView>,
    /// How many of the club's files, whatever the filters, no admin has shared.
    pub hidden: usize,
    /// The admin page that has them all.
    pub url: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileView {
    pub id: FileId,
    pub name: String,
    pub mime_type: String,
    pub size_bytes: usize,
    pub member_id: Option<MemberId>,
    pub member_name: Option<String>,
    pub added_at: String,
}

impl FileView {
    pub(super) fn of(file: File, club: &Reader, roster: &Roster) -> Self {
        let File { id, name, media_type: mime_type, size: size_bytes, member: member_id, added, .. } = file;
        let member_name = member_id.as_ref().map(|id| roster.name_of(id).to_owned());
        Self { id, name, mime_type, size_bytes, member_id, member_name, added_at: club.local(added) }
    }
}

impl Lookup for FilesList {
    const ABOUT: About = About::new("files_list", "List files", Risk::Lookup, Permission::Look).description(
        "Lists the club's shared files, newest first; file_get reads one. Files that no admin has shared are only counted.",
    ).brief("files", &["id", "name"]);
    type Output = Files;

    async fn run(self, club: &Reader) -> Result<Files> {
        let (roster, listings) = tokio::try_join!(club.roster(), club.list::<Listing>(Range::all()))?;
        let member = self.member.map(|given| roster.find_member(&given)).transpose().at("member")?;
        let hidden = listings.iter().filter(|listing| listing.file.is_none()).count();
        let matching = (listings.into_iter().filter_map(|listing| listing.value.file))
            .filter(|file| member.is_none_or(|member| file.member.as_ref() == Some(&member.id)))
            .filter(|file| self.query.as_ref().is_none_or(|query| file.name_has(query)));
        let (page, files) = self.page.of(newest_first(matching));
        let files = files.into_iter().map(|file| FileView::of(file, club, roster)).collect();
        Ok(Files { page, files, hidden, url: club.page_url("/dashboard/files") })
    }
}
