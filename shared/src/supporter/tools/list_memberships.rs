use schemars::JsonSchema;
use serde::Deserialize;

use super::DEFAULT_LIMIT;
use super::cursor::{Cursors, Listing};
use super::views::{MembershipView, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::{Club, Membership, access, find};

#[derive(Deserialize, JsonSchema)]
pub struct ListMemberships {
    /// A club's id, from list_clubs.
    club_id: String,
    /// Memberships on a page; 25 unless given.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// The last page's next_cursor.
    cursor: Option<String>,
}

impl Lookup for ListMemberships {
    const ABOUT: About = About::new(
        "list_memberships",
        "List a club's memberships",
        Risk::Lookup,
        Permission::Scope(access::MEMBERSHIPS),
    )
    .description("Lists the memberships of one club in every state, oldest first. Contacts are only references.")
    .example(r#"{"club_id": "<club>"}"#);
    type Output = Listing<MembershipView>;

    async fn run(self, organisation: &Reader) -> Result<Listing<MembershipView>> {
        let cursors = Cursors::of(organisation, (Self::ABOUT.name, &self.club_id));
        let after = cursors.read(self.cursor.as_deref())?;
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        let (_club, memberships) = tokio::try_join!(
            find::<Club>(organisation, &self.club_id),
            Membership::of(organisation, &self.club_id, after, limit + 1),
        )?;
        let view = |membership: &Membership| MembershipView::of(organisation, membership);
        guarded(cursors.page(&memberships, limit, Membership::position, view))
    }
}
