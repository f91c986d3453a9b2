//! Sending pay links, or copying one.

use maud::{Markup, html};
use serde::Deserialize;
use shared::base::id::MemberId;
use shared::club::money::Balance;
use shared::club::roster::Roster;
use shared::engine::action::Page as Rows;
use shared::identity::links::PayLink;
use shared::platform::signer::Link;

use super::parts::{PAGE_SIZE, money};
use super::{PAY_LINKS, tabs};
use crate::messages::PAY_LINKS_DRAFT;
use crate::shell::{ClubAdmin, Page, Query, Result, ui, with_query};

#[derive(Deserialize)]
pub struct Search {
    member: Option<String>,
    offset: Option<usize>,
}

pub async fn show(admin: ClubAdmin, Query(search): Query<Search>) -> Result<Page> {
    let club = &admin.reader;
    let roster = admin.reader.roster().await?;
    let mut owing = Vec::from_iter(roster.members().filter_map(|member| Some((member, Balance::of(member)?))));
    owing.sort_by_key(|(_, balance)| balance.oldest_due);
    let (paged, owing) = Rows { limit: Some(PAGE_SIZE), offset: search.offset }.of(owing);
    let rows = owing.iter().map(|(payer, balance)| {
        let name = admin.link(&with_query(PAY_LINKS, &[("member", &payer.id)]), &payer.name);
        [name, ui::date(balance.oldest_due), money(club, balance.due_cents)]
    });
    let body = html! {
        (tabs(&admin))
        (admin.search_form(PAY_LINKS, html! { (admin.filter_by(search.member.as_deref()).await?) (ui::button("Find").quiet()) }))
        @if let Some(given) = &search.member {
            @let payer = roster.find_member(given)?.payer();
            section.card.narrow { h2 { "Pay link" } (offer(&admin, roster, payer, &url(&admin, payer).await?)) }
        }
        section.card {
            h2 { "Payers with something to pay" }
            (ui::table(&["Payer", "Earliest due date", "Left to pay"], rows).numeric(&[2]).empty("Nobody owes anything."))
            (ui::pager(&admin.here(), paged, PAGE_SIZE))
        }
    };
    let page = admin.page("Pay links", body).lead("Choose someone to copy their link, or send each payer their own.");
    let everyone = admin.url(&with_query(PAY_LINKS_DRAFT, &[("only", "owing")]));
    Ok(page.actions(ui::link_button("Send to all who owe", &everyone)))
}

pub async fn url(admin: &ClubAdmin, payer: &MemberId) -> shared::Result<String> {
    let link = PayLink { tenant: admin.tenant().id.clone(), payer: payer.clone() };
    admin.visit.site.services.signer.url(&admin.reader.config().url, &link).await
}

pub fn offer(admin: &ClubAdmin, roster: &Roster, payer: &MemberId, url: &str) -> Markup {
    // A message with a pay link goes to its subject's payer, who may be someone else for one who used to pay.
    let can_be_sent = roster.member(payer).is_some_and(|member| member.payer() == payer);
    html! {
        p {
            "For " (PayLink::LIFETIME.as_hours() / 24) " days, whoever has this link sees the invoices of "
            strong { (roster.name_of(payer)) } "."
            @if can_be_sent { " " (admin.link(&with_query(PAY_LINKS_DRAFT, &[("member", payer)]), "Send it to them")) }
        }
        (ui::copyable(url, "Copy the link"))
    }
}
