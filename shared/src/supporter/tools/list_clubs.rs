use schemars::JsonSchema;
use serde::Deserialize;

use super::DEFAULT_LIMIT;
use super::cursor::{Cursors, Listing};
use super::views::{ClubView, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::{Club, access};

#[derive(Deserialize, JsonSchema)]
pub struct ListClubs {
    /// Clubs on a page; 25 unless given.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// The last page's next_cursor.
    cursor: Option<String>,
}

impl Lookup for ListClubs {
    const ABOUT: About = About::new("list_clubs", "List clubs", Risk::Lookup, Permission::Scope(access::CLUBS))
        .description("Lists the organisation's clubs in every state, oldest first. Call it to find a club's id.");
    type Output = Listing<ClubView>;

    async fn run(self, organisation: &Reader) -> Result<Listing<ClubView>> {
        let cursors = Cursors::of(organisation, Self::ABOUT.name);
        let after = cursors.read(self.cursor.as_deref())?;
        let mut clubs = Club::all(organisation).await?;
        clubs.retain(|club| Some(club.position()) > after);
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        guarded(cursors.page(&clubs, limit, Club::position, |club| ClubView::of(organisation, club)))
    }
}
