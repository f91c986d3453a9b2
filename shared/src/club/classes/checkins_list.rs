use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CheckinRegister, Choice, Class};
use crate::Result;
use crate::base::id::{MemberId, SessionId};
use crate::club::members::Who;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};
use crate::platform::store::Stored;

#[derive(Default, Deserialize, JsonSchema)]
pub struct CheckinsList {
    #[serde(flatten)]
    pub who: Who,
    /// An id, or as "Youth foil 2027-03-09".
    pub session: Option<String>,
    #[serde(flatten)]
    pub window: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Checkins {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub page: Paged,
    pub checkins: Vec<CheckinView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckinView {
    pub member_id: MemberId,
    pub name: String,
    pub date: Date,
    pub at: String,
    pub session_id: Option<SessionId>,
    pub class_name: Option<String>,
}

impl Lookup for CheckinsList {
    const ABOUT: About = About::new("checkins_list", "List check-ins", Risk::Lookup, Permission::Look)
        .description(
            "Lists who came, latest first: to one session, or over dates (the last 30 days unless given). \
             For who has not come, call members_search with match.no_checkin_since.",
        )
        .older_names(&["list_checkins"])
        .brief("checkins", &["memberId", "name", "date"]);
    type Output = Checkins;

    async fn run(self, club: &Reader) -> Result<Checkins> {
        let ((window, only), members) = tokio::try_join!(self.reach(club), self.who.id_set(club))?;
        let mut found = Vec::new();
        let mut keep = |register: Stored<CheckinRegister>| {
            let CheckinRegister { date, session, arrivals, .. } = register.value;
            if only.is_none() || session == only {
                let session: Option<Arc<SessionId>> = session.map(Arc::new);
                let wanted = |(id, _): &(MemberId, i64)| members.as_ref().is_none_or(|ids| ids.contains(id));
                found.extend(arrivals.into_iter().filter(wanted).map(|(id, at)| (at, id, date, session.clone())));
            }
            Ok(())
        };
        let ((), classes, roster) = tokio::try_join!(
            CheckinRegister::walk(club, window, &mut keep),
            Class::running_from(club, window.from),
            club.roster()
        )?;
        found.sort_by_key(|(at, ..)| Reverse(*at));
        let (page, rows) = self.page.of(found);
        let checkins = rows.into_iter().map(|(at, member_id, date, session)| {
            let class = session.as_deref().map(Class::id_of_session);
            let class = classes.iter().find(|known| Some(&known.id) == class.as_ref());
            Ok(CheckinView {
                name: roster.name_of(&member_id).to_owned(),
                member_id,
                date,
                at: club.local(Timestamp::from_second(at)?),
                session_id: session.as_deref().cloned(),
                class_name: class.map(|class| class.name.clone()),
            })
        });
        Ok(Checkins { window, page, checkins: checkins.collect::<Result<_>>()? })
    }
}

impl CheckinsList {
    /// The dates to read, and the id of the one session to keep.
    async fn reach(&self, club: &Reader) -> Result<(Window, Option<SessionId>)> {
        let Some(given) = &self.session else { return Ok((self.window.past(club, 30)?, None)) };
        let choice = Choice::one(club, given).await?;
        let session = choice.session();
        Ok((Window::day(session.date()), Some(session.id())))
    }
}
