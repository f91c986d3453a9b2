//! Who has opted out, and recording or lifting that on their word.

use axum::response::Response;
use maud::{Markup, html};
use shared::base::text;
use shared::club::messages::admin::{SetOptOut, Stopped};
use shared::club::messages::{Channel, Stop, admin};
use shared::engine::action;

use super::tabs;
use crate::shell::{ClubAdmin, Form, Offset, Page, Query, Result, ui};

pub const PATH: &str = "/dashboard/messages/opt-outs";
const ROWS: usize = 50;
const NAMES_SHOWN: usize = 6;

pub async fn save(admin: ClubAdmin, form: Form<SetOptOut>) -> Result<Response> {
    admin.apply(&form.value).await?;
    Ok(admin.redirect(PATH, if form.lift { "Opt-out lifted." } else { "Opt-out recorded." }))
}

pub async fn list(admin: ClubAdmin, Query(Offset { offset }): Query<Offset>) -> Result<Page> {
    let (paged, stopped) = action::Page { limit: Some(ROWS), offset }.of(admin::opt_outs(&admin.reader).await?);
    let channels = [(Channel::Email.name(), "Email"), (Channel::Sms.name(), "Texts")];
    let stops = [(Stop::Marketing.name(), "Marketing only"), (Stop::All.name(), "All messages")];
    let fields = html! {
        div.row {
            (admin.picker("Member", "member"))
            (ui::select("Channel", "channel", channels))
            (ui::select("Stops", "stop", stops))
        }
        (ui::button("Record opt-out"))
    };
    let body = html! {
        (tabs(&admin))
        (ui::card("Record an opt-out", admin.form(PATH, fields)))
        (ui::table(&["Who", "Address", "Why", "Since", ""], stopped.iter().map(|stopped| cells(&admin, stopped)))
            .empty("Nobody has opted out."))
        (ui::pager(&admin.url(PATH), paged, ROWS))
    };
    let lead = "An opt-out holds for everyone who shares the address. Lift one only if they ask you to.";
    Ok(admin.page("Opt-outs", body).lead(lead))
}

fn cells(admin: &ClubAdmin, Stopped { members, channel, stop, at }: &Stopped<'_>) -> [Markup; 5] {
    let lift = html! {
        (ui::hidden("member", &members[0].id))
        (ui::hidden("channel", channel.name()))
        (ui::hidden("stop", stop.name()))
        (ui::button("Lift").sends("lift", "true").small())
    };
    [
        html! { (text::sample(members.iter().map(|member| &member.name), NAMES_SHOWN)) },
        html! { (members[0].email.as_deref().filter(|_| *channel == Channel::Email).unwrap_or("Texts")) },
        html! { (stop.explain(*channel)) },
        ui::time(*at, admin.reader.zone()),
        admin.form(PATH, lift),
    ]
}
