//! How a file is kept, found and added.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cleanup;
use super::cleanup::DeleteBytes;
use crate::base::error::At;
use crate::base::id::{FileId, MemberId};
use crate::base::secret::Digest;
use crate::base::text;
use crate::club::roster::naming;
use crate::club::roster::naming::Named;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::files::Area;
use crate::platform::store::{Range, Record, Stored, Table};
use crate::{Error, Result};

/// An upload and a download must each fit in one Lambda payload.
const MAX_BYTES: usize = 4_000_000;
const MAX_FILES: usize = 5_000;
const MAX_NAME_LENGTH: usize = 150;
/// Apps hand these types to a model, which fails on bytes that are something else. So the bytes decide.
const SIGNATURES: [(&str, usize, &[u8]); 5] = [
    ("image/png", 0, b"\x89PNG"),
    ("image/jpeg", 0, b"\xff\xd8\xff"),
    ("image/gif", 0, b"GIF8"),
    ("image/webp", 8, b"WEBPVP8"),
    ("application/pdf", 0, b"%PDF-"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub media_type: String,
    pub size: usize,
    pub digest: Digest,
    /// The member whom it is about.
    pub member: Option<MemberId>,
    pub added: Timestamp,
    pub shared: bool,
    /// The bytes' name in their area. It changes with the area, so a late deletion never hits newer bytes.
    pub stored_name: String,
}

/// Every file has one. Of a hidden file, it says only that there is one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub id: FileId,
    pub file: Option<File>,
}

impl Record for Listing {
    const KIND: &'static str = "file";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Hidden(pub File);

impl Record for Hidden {
    const KIND: &'static str = "hidden-file";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.0.id.to_string()
    }
}

impl Named for File {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl File {
    /// A file that is not stored yet. `listed` is how many the club has.
    pub(super) fn new(club: &Reader, plan: &mut Plan, listed: usize, name: &str, bytes: &[u8]) -> Result<Self> {
        if listed >= MAX_FILES {
            return Err(Error::blocked("A club can keep 5,000 files. Delete some on the Files page.")
                .needs_page("/dashboard/files"));
        }
        if bytes.is_empty() {
            return Err(Error::invalid("The file is empty. Choose one that has something in it.").at("content"));
        }
        if bytes.len() > MAX_BYTES {
            return Err(Error::too_large("The file is larger than 4 MB. Make it smaller, and try again.").at("content"));
        }
        let name = text::line("file's name", name, MAX_NAME_LENGTH).at("name")?.replace(['/', '\\'], "-");
        Ok(Self {
            id: plan.new_id(),
            media_type: media_type(&name, bytes).to_owned(),
            name,
            size: bytes.len(),
            digest: Digest::of(bytes),
            member: None,
            added: club.now(),
            shared: false,
            stored_name: String::new(),
        })
    }

    pub fn name_has(&self, query: &str) -> bool {
        text::has_words(&self.name, &text::fold(query))
    }

    pub fn area(&self) -> Area {
        cleanup::area(self.shared)
    }

    pub async fn bytes(&self, club: &Reader) -> Result<Vec<u8>> {
        let gone = || Error::not_found("That file's contents are no longer stored. Save or upload it again.");
        club.file(self.area(), &self.stored_name).await?.ok_or_else(gone)
    }

    /// "12 KB".
    pub fn readable_size(&self) -> String {
        match self.size {
            0..1_000 => text::count(self.size, "byte"),
            1_000..1_000_000 => format!("{} KB", self.size / 1_000),
            _ => format!("{:.1} MB", self.size as f64 / 1e6),
        }
    }

    pub(super) fn store_bytes(&mut self, club: &Reader, plan: &mut Plan, bytes: Vec<u8>) {
        self.stored_name = cleanup::stored_name(club.now(), &plan.new_name());
        plan.store_file(self.area(), &self.stored_name, bytes);
    }

    pub(super) fn delete_bytes(&self, plan: &mut Plan) -> Result<()> {
        plan.enqueue(&DeleteBytes { shared: self.shared, stored_name: self.stored_name.clone() })
    }
}

fn media_type(name: &str, bytes: &[u8]) -> &'static str {
    let signed = SIGNATURES.iter().find(|(_, at, mark)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    let by_name =
        mime_guess::from_path(name).first_raw().filter(|guess| SIGNATURES.iter().all(|(kind, ..)| kind != guess));
    let otherwise = || if str::from_utf8(bytes).is_ok() { "text/plain" } else { "application/octet-stream" };
    signed.map(|(kind, ..)| *kind).or(by_name).unwrap_or_else(otherwise)
}

pub enum Found {
    File(File),
    /// All that a key learns of a hidden file.
    Restricted {
        id: FileId,
    },
}

/// The file with this id, or the shared file with this name.
pub async fn find(club: &Reader, given: &str) -> Result<Found> {
    let id = given.trim();
    let listing = if id.starts_with(FileId::PREFIX) { club.get::<Listing>(id).await? } else { None };
    let Some(Stored { value: Listing { id, file }, .. }) = listing else {
        let listings = club.list::<Listing>(Range::all()).await?;
        let shared = listings.iter().filter_map(|listing| listing.file.as_ref());
        return naming::one("file", "files_list", given, shared).cloned().map(Found::File);
    };
    let file = match file {
        None if club.sees_everything_private() => club.get::<Hidden>(&id).await?.map(|hidden| hidden.value.0),
        file => file,
    };
    Ok(file.map_or(Found::Restricted { id }, Found::File))
}

/// Shared or hidden. Not for keys.
pub async fn get(club: &Reader, id: &str) -> Result<File> {
    Ok(Records::read(club, id).await?.1)
}

/// Shared and hidden alike, newest first. Not for keys.
pub async fn all(club: &Reader) -> Result<Vec<File>> {
    let (listings, hidden) = tokio::try_join!(club.list::<Listing>(Range::all()), club.list::<Hidden>(Range::all()))?;
    let shared = listings.into_iter().filter_map(|listing| listing.value.file);
    Ok(newest_first(shared.chain(hidden.into_iter().map(|hidden| hidden.value.0))))
}

pub(super) fn newest_first(files: impl Iterator<Item = File>) -> Vec<File> {
    let mut files: Vec<_> = files.collect();
    files.sort_by(|a, b| (b.added, &a.name, &a.id).cmp(&(a.added, &b.name, &b.id)));
    files
}

/// A file's two records, for an admin's change. Both are absent for a new file.
#[derive(Default)]
pub(super) struct Records {
    listing: Option<Stored<Listing>>,
    hidden: Option<Stored<Hidden>>,
}

impl Records {
    pub async fn read(club: &Reader, id: &str) -> Result<(Self, File)> {
        let (listing, hidden) = tokio::try_join!(club.get::<Listing>(id), club.get::<Hidden>(id))?;
        let file =
            listing.as_ref().and_then(|listing| listing.file.as_ref()).or(hidden.as_ref().map(|hidden| &hidden.0));
        let file = file.cloned().ok_or_else(|| Error::not_found("There is no such file. It may have been deleted."))?;
        Ok((Self { listing, hidden }, file))
    }

    pub fn save(&self, plan: &mut Plan, file: &File) -> Result<()> {
        plan.relies_on(&file.id);
        plan.save(self.listing.as_ref(), &Listing { id: file.id.clone(), file: file.shared.then(|| file.clone()) })?;
        match &self.hidden {
            _ if !file.shared => plan.save(self.hidden.as_ref(), &Hidden(file.clone())),
            Some(hidden) => plan.remove(hidden),
            None => Ok(()),
        }
    }

    pub fn delete(&self, plan: &mut Plan, file: &File) -> Result<()> {
        plan.relies_on(&file.id);
        self.listing.iter().try_for_each(|listing| plan.remove(listing))?;
        self.hidden.iter().try_for_each(|hidden| plan.remove(hidden))?;
        file.delete_bytes(plan)
    }
}
