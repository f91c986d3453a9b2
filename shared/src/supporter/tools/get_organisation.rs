use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::views::{Reference, guarded};
use crate::Result;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::changes::ORGANISATION_PATH;
use crate::supporter::{Currencies, access};

#[derive(Deserialize, JsonSchema)]
pub struct GetOrganisation {}

#[derive(Serialize, JsonSchema)]
pub struct OrganisationView {
    default_currency_code: String,
    enabled_currency_codes: Vec<String>,
    id: Reference,
    name: String,
    slug: String,
    /// Such as Europe/London. Its days and months are in this zone.
    time_zone: String,
}

impl Lookup for GetOrganisation {
    const ABOUT: About =
        About::new("get_organisation", "Get the organisation", Risk::Lookup, Permission::Scope(access::ORGANISATION))
            .description("Returns the organisation that the token belongs to: its name, currencies and time zone.");
    type Output = OrganisationView;

    async fn run(self, organisation: &Reader) -> Result<OrganisationView> {
        let tenant = organisation.tenant();
        guarded(OrganisationView {
            default_currency_code: tenant.currency.clone(),
            enabled_currency_codes: Currencies::enabled(organisation).await?,
            id: Reference::new(organisation, &tenant.id, |_| ORGANISATION_PATH.to_owned()),
            name: tenant.name.clone(),
            slug: tenant.slug.clone(),
            time_zone: tenant.zone.clone(),
        })
    }
}
