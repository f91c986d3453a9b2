//! Asking for signed waivers.

use axum::response::Response;
use maud::html;
use shared::base::text;
use shared::club::summary::Need;
use shared::club::waivers::text::WaiverText;
use shared::club::waivers::waiver_request::WaiverRequest;
use shared::identity::links::WAIVER_LINK_DAYS;

use super::{one, tabs, waiver};
use crate::audience::{self, Audience};
use crate::shell::{ClubAdmin, Form, Page, Result, ui, with_query};

pub const PATH: &str = "/dashboard/messages/waivers";

pub async fn show(admin: ClubAdmin) -> Result<Page> {
    let club = &admin.reader;
    let (roster, current, who) = tokio::try_join!(club.roster(), WaiverText::current(club), audience::fields(&admin))?;
    let lacking = Need::Waiver.count(roster, club.today());
    let body = html! {
        (tabs(&admin))
        @if current.is_some() {
            section.card.narrow {
                @if lacking > 0 {
                    p {
                        "Without a valid waiver: " (text::count(lacking, "current member")) ". "
                        (admin.link(&with_query(PATH, &[("needs", Need::Waiver.name())]), "Choose them all"))
                    }
                } @else {
                    p { "Every current member has a valid waiver." }
                }
                (admin.form(PATH, html! { (who) div.actions { (ui::button("Preview")) } }))
            }
        } @else {
            (ui::empty(html! { "The club has no waiver yet. " (admin.link(waiver::PATH, "Write its text")) " first." }))
        }
    };
    let lead = format!(
        "Each adult, or a child’s guardians, gets an email with a link that works for {WAIVER_LINK_DAYS} days."
    );
    let page = admin.page("Ask for waivers", body).lead(lead);
    Ok(page.actions(ui::link_button("Wording and signatures", &admin.url(waiver::PATH)).quiet()))
}

pub async fn send(admin: ClubAdmin, form: Form<Audience>) -> Result<Response> {
    let change = WaiverRequest { who: form.who(&admin.reader).await? };
    Ok(admin.confirm(&form, &change).await?.answer(|done| one::after_sending(&admin, &done.result)))
}
