//! What only an admin does with files, on the site. Keys read the activity log, so no summary names the file.

use super::File;
use super::record::{Listing, Records};
use crate::Result;
use crate::base::error::At;
use crate::base::id::FileId;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;

pub struct Upload {
    pub name: String,
    pub bytes: Vec<u8>,
    /// An id or name.
    pub member: Option<String>,
}

impl Change for Upload {
    const ABOUT: About = About::new("file_upload", "Upload a file", Risk::ChangesData, Permission::Administer);
    type Output = FileId;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<FileId> {
        let (roster, listings) = tokio::try_join!(club.roster(), club.list::<Listing>(Range::all()))?;
        let mut file = File::new(club, plan, listings.len(), &self.name, &self.bytes)?;
        file.member = self
            .member
            .as_ref()
            .map(|given| roster.find_member(given))
            .transpose()
            .at("member")?
            .map(|member| member.id.clone());
        plan.no_undo("An upload has no undo. Delete the file on the Files page.");
        file.store_bytes(club, plan, self.bytes.clone());
        Records::default().save(plan, &file)?;
        Ok(file.id)
    }
}

pub struct Share {
    pub file: String,
    pub shared: bool,
}

impl Change for Share {
    const ABOUT: About = About::new("file_share", "Share or hide a file", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (records, mut file) = Records::read(club, &self.file).await?;
        plan.summary(if self.shared { "Share a file with keys and apps" } else { "Hide a file from keys and apps" });
        plan.no_undo("Sharing has no undo. Change it back on the file's page.");
        if file.shared != self.shared {
            let bytes = file.bytes(club).await?;
            file.delete_bytes(plan)?;
            file.shared = self.shared;
            file.store_bytes(club, plan, bytes);
        }
        records.save(plan, &file)
    }
}

pub struct Delete {
    pub file: String,
}

impl Change for Delete {
    const ABOUT: About = About::new("file_delete", "Delete a file", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let (records, file) = Records::read(club, &self.file).await?;
        plan.note(format!("{} is deleted for good", file.name));
        plan.no_undo("A deleted file cannot be brought back.");
        records.delete(plan, &file)
    }
}
