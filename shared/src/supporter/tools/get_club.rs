use schemars::JsonSchema;
use serde::Deserialize;

use super::views::{ClubView, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::{Club, access, find};

#[derive(Deserialize, JsonSchema)]
pub struct GetClub {
    /// The `id` or `url` inside a reference to the club.
    id: String,
}

impl Lookup for GetClub {
    const ABOUT: About = About::new("get_club", "Get a club", Risk::Lookup, Permission::Scope(access::CLUBS))
        .description(
            "Returns one club: its name, state, currency and membership fee in minor units. Ids come from list_clubs.",
        )
        .example(r#"{"id": "<club>"}"#);
    type Output = ClubView;

    async fn run(self, organisation: &Reader) -> Result<ClubView> {
        let club = find::<Club>(organisation, &self.id).await?;
        guarded(ClubView::of(organisation, &club))
    }
}
