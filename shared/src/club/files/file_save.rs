use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::File;
use super::record::{Listing, Records};
use crate::base::error::At;
use crate::base::id::FileId;
use crate::base::text;
use crate::base::words::Part;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Range;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct FileSave {
    /// With its extension, such as results.csv.
    pub name: String,
    /// The contents themselves, not a URL.
    #[schemars(length(max = 1_000_000))]
    pub content: String,
    /// text unless given; base64 for a picture, PDF or workbook.
    pub encoding: Option<Encoding>,
    /// The member it is about: an id or name.
    pub member: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Text,
    Base64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedFile {
    pub id: FileId,
    pub name: String,
    pub size_bytes: usize,
    pub created: bool,
}

impl Change for FileSave {
    const ABOUT: About = About::new("file_save", "Save a file", Risk::ChangesData, Permission::Records)
        .description(
            "Saves the given contents as a club file, which every key of the club can read. It fetches no URL and \
             overwrites no file. Saving the same file again changes nothing.",
        )
        .example(r#"{"name": "packing-list.txt", "content": "Mask, glove, two body cords, water."}"#);
    type Output = SavedFile;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<SavedFile> {
        let (roster, listings) = tokio::try_join!(club.roster(), club.list::<Listing>(Range::all()))?;
        let member = self.member.as_ref().map(|given| roster.find_member(given)).transpose().at("member")?;
        let bytes = self.bytes()?;
        let mut file = File::new(club, plan, listings.len(), &self.name, &bytes)?;
        (file.member, file.shared) = (member.map(|member| member.id.clone()), true);
        let saved = |file: &File, created| SavedFile {
            id: file.id.clone(),
            name: file.name.clone(),
            size_bytes: file.size,
            created,
        };

        let shared = listings.iter().filter_map(|listing| listing.file.as_ref());
        let key = text::name_key(&file.name);
        let namesakes: Vec<_> = shared.filter(|other| text::name_key(&other.name) == key).collect();
        if let Some(same) = namesakes.iter().find(|other| other.digest == file.digest && other.member == file.member) {
            plan.summary(format!("Leave the file {} as it is: it is saved already", same.name));
            return Ok(saved(same, false));
        }

        let about = member.map(|member| format!(" for {}", member.mention())).unwrap_or_default();
        plan.summary(format!("Save the file {}{about}", file.name));
        plan.note(format!("{}, {}. Every key of the club can read it", file.media_type, file.readable_size()));
        if !namesakes.is_empty() {
            plan.note("An earlier file has the same name, and is kept");
        }
        if mime_guess::from_path(&file.name).first_raw().is_some_and(|named| named != file.media_type) {
            plan.note("The content is not what the name says. A picture or PDF must be sent in base64");
        }
        file.member.iter().for_each(|member| plan.touch(member));
        file.store_bytes(club, plan, bytes);
        Records::default().save(plan, &file)?;
        Ok(saved(&file, true))
    }
}

impl FileSave {
    fn bytes(&self) -> Result<Vec<u8>> {
        if self.encoding != Some(Encoding::Base64) {
            return Ok(self.content.clone().into_bytes());
        }
        let unwrapped: String = self.content.split_ascii_whitespace().collect();
        let not_base64 = |_| {
            Error::invalid(Part::either(
                "content is not base64. Correct it, or leave encoding out to save it as text.",
                "The file arrived damaged. Send it again.",
            ))
            .at("content")
        };
        STANDARD_NO_PAD.decode(unwrapped.trim_end_matches('=')).map_err(not_base64)
    }
}
