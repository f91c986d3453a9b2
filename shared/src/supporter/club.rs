//! A club: a campaign or circle of supporters, which people join and give to.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entity, Position, currencies};
use crate::Result;
use crate::base::contact_details::{holds_contact_details, refuse_contact_details};
use crate::base::id::ClubId;
use crate::base::text;
use crate::engine::action::Reader;
use crate::platform::store::{Range, Record};

/// Few enough that all can be read at once.
pub const MAX_CLUBS: usize = 2_000;
const MAX_NAME_LENGTH: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClubState {
    Created,
    Archived,
}

impl ClubState {
    pub const ALL: [Self; 2] = [Self::Created, Self::Archived];

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Archived => "archived",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Club {
    pub id: ClubId,
    /// Made from its first name, and never changed.
    pub slug: String,
    pub created_at: Timestamp,
    pub(super) serial: u64,
    pub details: ClubDetails,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClubDetails {
    pub name: String,
    pub currency: String,
    pub membership_fee_cents: Option<i64>,
    pub published: bool,
    pub state: ClubState,
}

impl Record for Club {
    const KIND: &'static str = "club";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Entity for Club {
    const NOUN: &'static str = "club";
    const ID_NAME: &'static str = "club_id";
}

impl Club {
    /// Oldest first.
    pub async fn all(organisation: &Reader) -> Result<Vec<Self>> {
        let stored = organisation.list::<Self>(Range::all()).await?;
        let mut clubs: Vec<Self> = stored.into_iter().map(|club| club.value).collect();
        clubs.sort_by_key(Self::position);
        Ok(clubs)
    }

    pub fn path(id: &str) -> String {
        format!("/admin/clubs/{id}")
    }

    pub(super) fn position(&self) -> Position {
        Position::new(self.created_at, self.serial)
    }
}

impl ClubDetails {
    pub fn new(name: &str, currency: &str) -> Self {
        let name = name.to_owned();
        let currency = currency.to_owned();
        Self { name, currency, membership_fee_cents: None, published: false, state: ClubState::Created }
    }

    pub fn checked(self) -> Result<Self> {
        let name = text::line("club's name", &self.name, MAX_NAME_LENGTH)?;
        refuse_contact_details("club's name", &name)?;
        currencies::check_amount("membership fee", self.membership_fee_cents.unwrap_or(0), 0)?;
        Ok(Self { name, currency: currencies::checked_code(&self.currency)?, ..self })
    }
}

/// Hyphens can make a phone number of a harmless name, such as "5,000,000 steps"; that club's slug is plainer.
pub(super) fn free_slug(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let first_free = |stem: &str| {
        let mut slugs = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
        slugs.find(|slug| !is_taken(slug)).unwrap_or_default()
    };
    let slug = first_free(&text::fold(&deunicode::deunicode(name)).replace(' ', "-"));
    if slug.is_empty() || holds_contact_details(&slug) { first_free("club") } else { slug }
}
