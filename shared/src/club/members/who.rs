//! Choosing members: by id or whole name, or with the one filter that every action shares.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Match;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::words::Part;
use crate::club::roster::Listed;
use crate::engine::action::Reader;
use crate::{Error, Result};

const CHOOSE: &str = "Choose at least one member.";

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Who {
    /// Ids or whole names.
    pub member_ids: Option<Vec<String>>,
    // One field is spelt out, because some clients refuse an object that has none.
    #[serde(rename = "match")]
    #[schemars(extend("x-listed-as" = {
        "type": "object",
        "description": "All fields as in members_search.",
        "properties": { "all": { "type": "boolean" } },
        "additionalProperties": true,
    }))]
    pub filter: Option<Match>,
}

impl Who {
    pub fn ids(ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { member_ids: Some(ids.into_iter().map(Into::into).collect()), filter: None }
    }

    pub fn is_given(&self) -> bool {
        self.member_ids.is_some() || self.filter.is_some()
    }

    /// For a change: at least one member. Those named keep their order; a match is in the order of names.
    pub async fn required<'a>(&self, club: &'a Reader) -> Result<Vec<&'a Listed>> {
        match self.optional(club).await?.filter(|_| self.is_given()) {
            None => {
                let models =
                    "Say who, with member_ids or match. If match is empty, give it a field, or all: true for everyone.";
                Err(Error::invalid(Part::either(models, CHOOSE)).at("member_ids"))
            }
            Some(members) if members.is_empty() => {
                let models = "No member fits that match. Try it with members_search.";
                Err(Error::not_found(Part::either(models, "No member fits that choice.")).at("match"))
            }
            Some(members) => Ok(members),
        }
    }

    /// For a lookup: the ids to keep, or `None` to keep everyone's.
    pub async fn id_set<'a>(&self, club: &'a Reader) -> Result<Option<HashSet<&'a MemberId>>> {
        Ok(self.optional(club).await?.map(|members| members.into_iter().map(|member| &member.id).collect()))
    }

    /// With no one named it is everyone whom the caller sees, or `None` if that is everyone.
    pub async fn optional<'a>(&self, club: &'a Reader) -> Result<Option<Vec<&'a Listed>>> {
        match (self.member_ids.as_deref(), &self.filter) {
            (None, None) if club.caller().rights().people.limit().is_none() => Ok(None),
            (None, None) => Ok(Some(club.roster().await?.members().collect())),
            (None | Some([]), Some(filter)) => filter.members(club).await.map(Some),
            (Some([]), None) => Err(Error::invalid(CHOOSE).at("member_ids")),
            (Some(_), Some(_)) => {
                let words = Part::either("Give member_ids or match, not both.", "Choose members one way, not two.");
                Err(Error::invalid(words).at("match"))
            }
            (Some(given), None) => club.roster().await?.find_members(given).map(Some).at("member_ids"),
        }
    }
}
