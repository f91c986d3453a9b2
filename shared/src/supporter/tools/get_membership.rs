use schemars::JsonSchema;
use serde::Deserialize;

use super::views::{MembershipView, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::{Membership, access, find};

#[derive(Deserialize, JsonSchema)]
pub struct GetMembership {
    /// The `id` or `url` inside a reference to the membership.
    id: String,
}

impl Lookup for GetMembership {
    const ABOUT: About =
        About::new("get_membership", "Get a membership", Risk::Lookup, Permission::Scope(access::MEMBERSHIPS))
            .description(
                "Returns one membership. Its contact is only a reference: to see who it is, an admin opens the url.",
            )
            .example(r#"{"id": "<membership>"}"#);
    type Output = MembershipView;

    async fn run(self, organisation: &Reader) -> Result<MembershipView> {
        let membership = find::<Membership>(organisation, &self.id).await?;
        guarded(MembershipView::of(organisation, &membership))
    }
}
