//! The waiver's wording. A version is never altered, since signatures refer to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::{Range, Record};
use crate::{Error, Result};

pub const MAX_CHARACTERS: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaiverText {
    pub version: u32,
    pub text: String,
    pub at: Timestamp,
}

impl Record for WaiverText {
    const KIND: &'static str = "waiver-text";

    fn id(&self) -> String {
        Self::id_of(self.version)
    }
}

impl WaiverText {
    /// Newest first.
    pub async fn latest(club: &Reader, versions: usize) -> Result<Vec<Self>> {
        let stored = club.list::<Self>(Range::all().descending().limit(versions)).await?;
        Ok(stored.into_iter().map(|stored| stored.value).collect())
    }

    fn id_of(version: u32) -> String {
        format!("{version:06}")
    }

    pub(super) async fn of_version(club: &Reader, version: u32) -> Result<Option<Self>> {
        Ok(club.get::<Self>(&Self::id_of(version)).await?.map(|stored| stored.value))
    }

    pub async fn current(club: &Reader) -> Result<Option<Self>> {
        Ok(Self::latest(club, 1).await?.pop())
    }
}

#[derive(Deserialize)]
pub struct PublishWaiver {
    #[serde(default)]
    pub text: String,
}

impl Change for PublishWaiver {
    const ABOUT: About = About::new("waiver_publish", "Publish the waiver", Risk::ChangesData, Permission::Administer);
    type Output = u32;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<u32> {
        let text = self.text.trim().replace("\r\n", "\n");
        if text.is_empty() || text.chars().count() > MAX_CHARACTERS {
            return Err(
                Error::invalid(format!("The waiver needs a text of at most {MAX_CHARACTERS} characters.")).at("text")
            );
        }
        let current = WaiverText::current(club).await?;
        if current.as_ref().is_some_and(|current| current.text == text) {
            return Err(
                Error::invalid("That is the current version's text, so there is nothing to publish.").at("text")
            );
        }
        let version = current.map_or(1, |current| current.version + 1);
        plan.save(None, &WaiverText { version, text, at: club.now() })?;
        plan.summary(format!("Publish version {version} of the waiver"));
        plan.no_undo("A version of the waiver stays on record. Publish another in Settings → Waiver.");
        Ok(version)
    }
}
