use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::id::GroupId;
use crate::club::roster::Group;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk};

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
    pub id: GroupId,
    pub name: String,
    pub member_count: usize,
}

impl Lookup for GroupsList {
    const ABOUT: About = About::new("groups_list", "List groups", Risk::Lookup, Permission::Look)
        .description(
            "Lists the club's groups and their sizes. For a group's members, call members_search with match.groups.",
        )
        .older_names(&["list_groups"]);
    type Output = Groups;

    async fn run(self, club: &Reader) -> Result<Groups> {
        let groups = super::with_sizes(club.roster().await?).into_iter();
        let view = |(group, member_count): (&Group, _)| GroupView {
            id: group.id.clone(),
            name: group.name.clone(),
            member_count,
        };
        let (page, groups) = self.page.of(groups.map(view));
        Ok(Groups { page, groups })
    }
}
