use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BookingStatus, Choice, Session, Timetable};
use crate::Result;
use crate::base::id::{MemberId, SessionId};
use crate::club::members::Who;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};

#[derive(Default, Deserialize, JsonSchema)]
pub struct BookingsList {
    /// An id, or as "Youth foil 2027-03-09".
    pub session: Option<String>,
    #[serde(flatten)]
    pub who: Who,
    pub status: Option<BookingStatus>,
    #[serde(flatten)]
    pub window: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Bookings {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub page: Paged,
    pub bookings: Vec<BookingView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BookingView {
    pub member_id: MemberId,
    pub name: String,
    pub status: BookingStatus,
    /// The place on the waitlist, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    pub session_id: SessionId,
    pub class_name: String,
    pub start: String,
}

impl Lookup for BookingsList {
    const ABOUT: About = About::new("bookings_list", "List bookings", Risk::Lookup, Permission::Look)
        .description(
            "Lists who is booked, waiting (in order) or cancelled, for one session or for some members. Without a \
             session or dates it covers the next 30 days, or for chosen members the next year.",
        )
        .example(r#"{"session": "<session>"}"#)
        .older_names(&["list_bookings"])
        .brief("bookings", &["name", "status", "sessionId"]);
    type Output = Bookings;

    async fn run(self, club: &Reader) -> Result<Bookings> {
        if let Some(given) = &self.session {
            let (choice, members, _) =
                tokio::try_join!(Choice::one(club, given), self.who.id_set(club), club.roster())?;
            let session = choice.session();
            let window = Window::day(session.date());
            return self.listed(club, window, &choice.timetable, &[session], members).await;
        }
        let everyone = !self.who.is_given();
        let window = self.window.coming(club, if everyone { 30 } else { 365 })?;
        let (timetable, members, _) =
            tokio::try_join!(Timetable::of(club, window), self.who.id_set(club), club.roster())?;
        self.listed(club, window, &timetable, &timetable.sessions(window), members).await
    }
}

impl BookingsList {
    async fn listed(
        &self,
        club: &Reader,
        window: Window,
        timetable: &Timetable,
        sessions: &[Session<'_>],
        members: Option<HashSet<&MemberId>>,
    ) -> Result<Bookings> {
        let roster = club.roster().await?;
        let all =
            sessions.iter().flat_map(|session| timetable.bookings(session).map(move |booking| (session, booking)));
        let (page, rows) = self.page.of(all.filter(|(_, (member, status, _))| {
            members.as_ref().is_none_or(|members| members.contains(member))
                && self.status.is_none_or(|wanted| wanted == *status)
        }));
        let bookings = rows.into_iter().map(|(session, (member, status, position))| {
            Ok(BookingView {
                member_id: member.to_owned(),
                name: roster.name_of(member).to_owned(),
                status,
                position,
                session_id: session.id(),
                class_name: session.class.name.clone(),
                start: club.local(session.instants(club)?.0),
            })
        });
        Ok(Bookings { window, page, bookings: bookings.collect::<Result<_>>()? })
    }
}
