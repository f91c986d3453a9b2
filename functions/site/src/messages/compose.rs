//! Writing a message.

use axum::response::Response;
use maud::html;
use serde::Deserialize;
use shared::club::messages::message_send::{BODY_CHARACTERS, MessageSend, SUBJECT_CHARACTERS};
use shared::club::messages::{Channel, Field, Purpose};

use super::{MESSAGES, one};
use crate::audience::{self, Audience};
use crate::shell::{ClubAdmin, Form, Page, Result, ui, with_query};

pub const PATH: &str = "/dashboard/messages/new";
/// Opens with a message that gives each payer their balance and their link.
pub(crate) const PAY_LINKS_DRAFT: &str = "/dashboard/messages/new?draft=pay-links";
const PAY_LINKS_SUBJECT: &str = "Your balance at {{club}}";
const PAY_LINKS_BODY: &str =
    "Hello {{first_name}},\n\nYour balance at {{club}} is {{balance}}. Your invoices are here:\n\n{{pay_link}}";
const MERGE_FIELDS: [(Field, &str); 6] = [
    (Field::FirstName, "The reader’s first name"),
    (Field::Name, "The reader’s whole name"),
    (Field::Members, "Whom their copy is about, such as their children"),
    (Field::Club, "The club’s name"),
    (Field::Balance, "What they owe. The message then goes to each member’s payer"),
    (Field::PayLink, "A link to their invoices. It, too, goes to each payer"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    channel: Channel,
    subject: Option<String>,
    body: String,
    is_marketing: bool,
}

/// `chosen` says whom the form opens with.
pub(crate) fn write_button(admin: &ClubAdmin, text: &str, chosen: &[(&str, &str)]) -> ui::Button {
    ui::link_button(text, &admin.url(&with_query(PATH, chosen)))
}

pub async fn show(admin: ClubAdmin) -> Result<Page> {
    let has_pay_links = admin.visit.parameter("draft").is_some_and(|draft| draft == "pay-links");
    let (subject, body) = if has_pay_links { (PAY_LINKS_SUBJECT, PAY_LINKS_BODY) } else { ("", "") };
    let channels = [(Channel::Email.name(), "Email"), (Channel::Sms.name(), "Text message")];
    let merge_fields = MERGE_FIELDS.map(|(field, meaning)| html! { dt { code { (field) } } dd { (meaning) } });
    let fields = html! {
        (audience::fields(&admin).await?)
        (ui::select("Send as", "channel", channels))
        (ui::field("Subject", "subject").suggest(subject).max_length(SUBJECT_CHARACTERS).hint("A text message needs none."))
        (ui::field("Message", "body").rows(9).suggest(body).max_length(BODY_CHARACTERS).required())
        (ui::disclosure("Fields that are filled in for each reader", html! { dl.facts { @for row in merge_fields { (row) } } }))
        (ui::checkbox("This is news or an offer", "is_marketing", "true", false)
            .hint("It gets an unsubscribe link, and is held back from those who have unsubscribed."))
        div.actions { (ui::button("Preview")) }
    };
    let page = admin.page("Write a message", html! { section.card.narrow { (admin.form(PATH, fields)) } });
    let lead = "Choose whom it is about. A child’s guardians get it too, and each address gets one copy.";
    Ok(page.lead(lead).back("Messages", &admin.url(MESSAGES)))
}

pub async fn send(admin: ClubAdmin, audience: Form<Audience>, form: Form<Draft>) -> Result<Response> {
    let change = MessageSend {
        who: audience.who(&admin.reader).await?,
        channel: Some(form.channel),
        subject: form.subject.clone(),
        body: form.body.replace("\r\n", "\n"),
        purpose: form.is_marketing.then_some(Purpose::Marketing),
    };
    Ok(admin.confirm(&form, &change).await?.answer(|done| one::after_sending(&admin, &done.result)))
}
