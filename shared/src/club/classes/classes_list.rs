use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Session, SessionView, Timetable};
use crate::Result;
use crate::base::text;
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};

#[derive(Default, Deserialize, JsonSchema)]
pub struct ClassesList {
    #[serde(flatten)]
    pub window: WindowInput,
    /// Words from the name of the class, its coach or its room; or a class's id.
    pub query: Option<String>,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Serialize, JsonSchema)]
pub struct Sessions {
    #[serde(flatten)]
    pub window: Window,
    #[serde(flatten)]
    pub page: Paged,
    pub sessions: Vec<SessionView>,
}

impl Lookup for ClassesList {
    const ABOUT: About = About::new("classes_list", "List classes", Risk::Lookup, Permission::Look)
        .description(
            "Lists class sessions in order, with their ids, coach, room, capacity and how many are booked and \
             waiting. Covers the next 30 days, or with a query the next year, unless given dates.",
        )
        .older_names(&["list_classes"])
        .brief("sessions", &["id", "name", "start", "status"]);
    type Output = Sessions;

    async fn run(self, club: &Reader) -> Result<Sessions> {
        let typed = self.query.as_deref().unwrap_or_default().trim();
        let query = (!typed.is_empty()).then(|| text::fold(typed));
        let window = self.window.coming(club, if query.is_some() { 365 } else { 30 })?;
        let (timetable, roster) = tokio::try_join!(Timetable::of(club, window), club.roster())?;
        let fits = |session: &Session| {
            let Some(query) = &query else { return true };
            let coach = session.setting.coach.as_ref().map_or("", |coach| roster.name_of(coach));
            let room = session.setting.room.as_deref().unwrap_or_default();
            let names = format!("{} {coach} {room}", session.class.name);
            session.class.id == typed || (!query.is_empty() && has_words_and_numbers(&names, query))
        };
        let (page, sessions) = self.page.of(timetable.sessions(window).into_iter().filter(fits));
        let view = |session: &Session| SessionView::of(session, &timetable.seats(session), club, roster);
        Ok(Sessions { window, page, sessions: sessions.iter().map(view).collect::<Result<_>>()? })
    }
}

/// A number must be there whole, so that "Level 1" does not find Level 10.
fn has_words_and_numbers(names: &str, folded_query: &str) -> bool {
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let has_number = |number| names.split(|c: char| !c.is_ascii_digit()).any(|digits| digits == number);
    text::has_words(names, folded_query) && folded_query.split(' ').filter(is_number).all(has_number)
}
