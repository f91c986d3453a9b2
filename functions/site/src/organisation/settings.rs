//! The organisation's name and currencies.

use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::supporter::Currencies;
use shared::supporter::changes::SaveOrganisation;

use super::parts;
use crate::shell::{Form, OrganisationAdmin, Page, Result, ui};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    name: String,
    default_currency: String,
    currencies: String,
}

pub async fn show(admin: OrganisationAdmin) -> Result<Page> {
    let tenant = admin.tenant();
    let currencies = Currencies::enabled(&admin.reader).await?.join(", ");
    Ok(page(&admin, &Fields { name: tenant.name.clone(), default_currency: tenant.currency.clone(), currencies }))
}

pub async fn save(admin: OrganisationAdmin, form: Form<Fields>) -> Result<Response> {
    let codes = form.currencies.split([',', ';', ' ']).filter(|code| !code.is_empty());
    let change = SaveOrganisation {
        name: form.name.clone(),
        default_currency: form.default_currency.clone(),
        currencies: codes.map(str::to_owned).collect(),
    };
    Ok(parts::saved(&admin, &change).await?)
}

fn page(admin: &OrganisationAdmin, fields: &Fields) -> Page {
    let default_currency = ui::field("Default currency", "default_currency").value(&fields.default_currency);
    let fields = html! {
        (ui::field("Name", "name").value(&fields.name).required())
        div.row {
            (default_currency.required().hint("The one that an agent's donation summary adds up."))
            (ui::field("Currencies", "currencies").value(&fields.currencies).hint("All that you take, such as GBP, EUR."))
        }
    };
    let tenant = admin.tenant();
    let facts = ui::facts([("Slug", html! { (tenant.slug) }), ("Time zone", html! { (tenant.zone) })]);
    admin.page("Organisation", html! { (parts::editor(admin, fields)) (ui::card("", facts)) }).lead(&tenant.name)
}
