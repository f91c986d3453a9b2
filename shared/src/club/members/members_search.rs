use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::filter::query_test;
use super::{Match, MemberView};
use crate::Result;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk};

#[derive(Default, Deserialize, JsonSchema)]
pub struct MembersSearch {
    /// Part of a name (case and accents are ignored), an email address or a USA Fencing id.
    pub query: Option<String>,
    #[serde(rename = "match")]
    pub filter: Option<Match>,
    /// By name unless given; the others put the latest first.
    pub sort: Option<Sort>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    LastCheckin,
    Joined,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    #[serde(flatten)]
    pub page: Paged,
    pub members: Vec<MemberView>,
}

impl Lookup for MembersSearch {
    const ABOUT: About = About::new("members_search", "Search members", Risk::Lookup, Permission::Look)
        .description(
            "Finds members by name or by filter, with their ids, groups, membership, last check-in, waiver and family. \
             With no arguments it lists everyone. Other tools take the same match, so there is no need to collect ids.",
        )
        .example(r#"{"query": "maya"}"#)
        .older_names(&["search_members"])
        .brief("members", &["id", "name"]);
    type Output = Found;

    async fn run(self, club: &Reader) -> Result<Found> {
        let mut members = match &self.filter {
            Some(filter) => filter.members(club).await?,
            None => club.roster().await?.members().collect(),
        };
        if let Some(query) = self.query.as_deref().filter(|query| !query.trim().is_empty()) {
            let fits = query_test(query);
            members.retain(|member| fits(member));
        }
        match self.sort {
            None | Some(Sort::Name) => {}
            Some(Sort::LastCheckin) => members.sort_by_key(|member| Reverse(member.last_checkin)),
            Some(Sort::Joined) => members.sort_by_key(|member| Reverse(member.joined)),
        }
        let roster = club.roster().await?;
        let (page, members) = self.page.of(members);
        Ok(Found { page, members: members.into_iter().map(|member| MemberView::of(member, club, roster)).collect() })
    }
}
