//! Files' part in erasing, merging and exporting.

use futures_util::future::try_join_all;

use super::File;
use super::record::{Listing, Records};
use crate::Result;
use crate::base::secret::Digest;
use crate::base::text;
use crate::club::roster::Member;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::formats::table::{ExportFile, ExportTable, optional};

pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    let files = files_about(club, member).await?;
    if !files.is_empty() {
        plan.note(format!("Deletes {} about them", text::count(files.len(), "file")));
    }
    files.iter().try_for_each(|(records, file)| records.delete(plan, file))
}

/// Gives a file other contents, and deletes those that it had, unless it has gone or changed since it had that digest.
pub async fn rewrite(club: &Reader, plan: &mut Plan, (id, digest): (&str, &Digest), bytes: Vec<u8>) -> Result<()> {
    if club.get::<Listing>(id).await?.is_none() {
        return Ok(());
    }
    let (records, before) = Records::read(club, id).await?;
    if before.digest != *digest {
        return Ok(());
    }
    before.delete_bytes(plan)?;
    let mut file = File { size: bytes.len(), digest: Digest::of(&bytes), ..before };
    file.store_bytes(club, plan, bytes);
    records.save(plan, &file)
}

pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    let files = files_about(club, from).await?;
    if !files.is_empty() {
        plan.note(format!("Moves {}", text::count(files.len(), "file")));
    }
    files
        .into_iter()
        .try_for_each(|(records, file)| records.save(plan, &File { member: Some(into.id.clone()), ..file }))
}

pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (roster, files) = tokio::try_join!(club.roster(), super::all(club))?;
    let header = ["File ID", "Name", "Type", "Bytes", "Member ID", "Member", "Added", "Shared"];
    let row = |file: &File| {
        [
            file.id.to_string(),
            file.name.clone(),
            file.media_type.clone(),
            file.size.to_string(),
            optional(file.member.as_ref()),
            optional(file.member.as_ref().map(|id| roster.name_of(id))),
            club.local(file.added),
            if file.shared { "yes" } else { "no" }.to_owned(),
        ]
    };
    let mut table = ExportTable::new("files", header, files.iter().map(row));
    table.files.extend(files.into_iter().map(|file| ExportFile {
        area: file.area(),
        archive_name: format!("{}-{}", file.id, file.name),
        stored_name: file.stored_name,
    }));
    Ok(vec![table])
}

async fn files_about(club: &Reader, member: &Member) -> Result<Vec<(Records, File)>> {
    let files = super::all(club).await?;
    let theirs = files.iter().filter(|file| file.member.as_ref() == Some(&member.id));
    try_join_all(theirs.map(|file| Records::read(club, &file.id)).collect::<Vec<_>>()).await
}
