use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::action::{About, Lookup, Page, Paged, Reader, Risk};
use crate::{Result, text};

#[derive(Default, Deserialize, JsonSchema)]
pub struct GroupsList {
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Groups {
    #[serde(flatten)]
    pub page: Paged,
    pub groups: Vec<GroupView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GroupView {
    pub id: String,
    pub name: String,
    pub member_count: usize,
}

impl Lookup for GroupsList {
    const ABOUT: About = About::new("groups_list", "List groups", Risk::Lookup)
        .description(
            "Lists the club's groups and their sizes. For a group's members, call members_search with match.groups.",
        )
        .older_names(&["list_groups"]);
    type Output = Groups;

    async fn run(self, club: &Reader) -> Result<Groups> {
        let roster = club.roster().await?;
        let mut sizes: HashMap<&str, usize> = HashMap::new();
        for id in roster.members().flat_map(|member| &member.groups) {
            *sizes.entry(id).or_default() += 1;
        }
        let mut groups: Vec<_> = roster.groups().collect();
        groups.sort_by_cached_key(|group| text::fold(&group.name));
        let (page, groups) = self.page.of(groups.into_iter().map(|group| GroupView {
            id: group.id.clone(),
            name: group.name.clone(),
            member_count: sizes.get(group.id.as_str()).copied().unwrap_or(0),
        }));
        Ok(Groups { page, groups })
    }
}
