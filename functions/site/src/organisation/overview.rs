//! The organisation's home page.

use maud::html;
use shared::supporter::DonationState;
use shared::supporter::ledger::Book;

use super::donations;
use crate::shell::{OrganisationAdmin, Page, Result, ui};

pub async fn show(admin: OrganisationAdmin) -> Result<Page> {
    let latest = donations::latest(&admin, Book::State(DonationState::Succeeded), "/admin/donations").await?;
    let agents = html! {
        p { "An agent can read your clubs, memberships and donations at this address. It never learns who a donor is." }
        (ui::code_block(&admin.reader.page_url("/mcp")))
        p { (admin.link("/admin/integrations", "Manage integrations")) }
    };
    let page = admin.page("Overview", html! { (latest) (ui::card("AI agents", agents)) });
    Ok(page.actions(donations::record_button(&[])))
}
