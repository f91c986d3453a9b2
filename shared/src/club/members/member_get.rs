use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MemberView;
use crate::Result;
use crate::base::error::At;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};

#[derive(Deserialize, JsonSchema)]
pub struct MemberGet {
    /// An id or a whole name.
    pub member: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    #[serde(flatten)]
    pub member: MemberView,
    /// Where a signed-in admin sees the phone number, birthday and address.
    pub admin_url: String,
}

impl Lookup for MemberGet {
    const ABOUT: About = About::new("member_get", "Get a member", Risk::Lookup, Permission::Look)
        .description(
            "Returns one member. Phone numbers, birthdays and addresses are never returned: \
             give the person adminUrl, where an admin can see them.",
        )
        .example(r#"{"member": "Maya Chen"}"#)
        .older_names(&["get_member"]);
    type Output = Profile;

    async fn run(self, club: &Reader) -> Result<Profile> {
        let roster = club.roster().await?;
        let member = roster.find_member(&self.member).at("member")?;
        let admin_url = club.page_url(&format!("/dashboard/members/{}", member.id));
        Ok(Profile { member: MemberView::of(member, club, roster), admin_url })
    }
}
