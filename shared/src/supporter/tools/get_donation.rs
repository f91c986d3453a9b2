use schemars::JsonSchema;
use serde::Deserialize;

use super::views::{DonationView, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::{Donation, access, find};

#[derive(Deserialize, JsonSchema)]
pub struct GetDonation {
    /// The `id` or `url` inside a reference to the donation.
    id: String,
}

impl Lookup for GetDonation {
    const ABOUT: About = About::new("get_donation", "Get a donation", Risk::Lookup, Permission::Scope(access::DONATIONS))
        .description("Returns one donation, whether pending, succeeded, failed or refunded. The amount is in minor units, and the donor is only a reference.")
        .example(r#"{"id": "<donation>"}"#);
    type Output = DonationView;

    async fn run(self, organisation: &Reader) -> Result<DonationView> {
        let donation = find::<Donation>(organisation, &self.id).await?;
        guarded(DonationView::of(organisation, &donation))
    }
}
