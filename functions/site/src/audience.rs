//! Choosing whom a form is about: members who are picked, and everyone in a group, a class or a search.

use std::collections::HashSet;

use jiff::ToSpan;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use shared::base::id::MemberId;
use shared::club::classes::{Choice, Class, Timetable};
use shared::club::groups;
use shared::club::members::{Match, Who};
use shared::club::money::plans::Plans;
use shared::club::roster::{Listed, Status};
use shared::club::summary::Need;
use shared::engine::action::{Reader, Window};
use shared::{Error, Result};

use crate::shell::{ClubAdmin, Person, Query, ui};

const SESSION_DAYS: i32 = 6;
const CLASS_WEEKS: i32 = 4;
const FIELD: &str = "crowd";

/// The members who fit all that is given. A link names one in its query, and a form sends that query as one value.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Crowd {
    group: Option<String>,
    /// Those booked in its coming sessions.
    class: Option<String>,
    session: Option<String>,
    plan: Option<String>,
    query: Option<String>,
    status: Option<Status>,
    needs: Option<String>,
    only: Option<Only>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Only {
    Current,
    Owing,
    OnRecord,
}

/// What [`fields`] sends, and what a link preselects beside its [`Crowd`].
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Audience {
    pub member: Vec<String>,
    crowd: Option<String>,
}

/// The fields, with whoever the page's address names chosen.
pub async fn fields(admin: &ClubAdmin) -> Result<Markup> {
    let club = &admin.reader;
    let Query(linked) = Query::<Crowd>::of(&admin.visit.uri)?;
    let Query(Audience { member, .. }) = Query::of(&admin.visit.uri)?;
    let (roster, mut offered) = tokio::try_join!(club.roster(), offered(club))?;
    if offered.iter().all(|(crowd, _)| *crowd != linked) {
        offered.insert(1, (linked.clone(), linked.describe(club).await?));
    }
    let chosen = member.iter().map(|given| Ok(Person::member(roster.find_member(given)?, roster)));
    let options = offered.iter().map(|(crowd, text)| (crowd.encoded(), text));
    Ok(html! {
        (ui::select("Everyone in", FIELD, options).suggest(linked.encoded()).argument("match"))
        (admin.picker("And these members", "member").several().chosen(chosen.collect::<Result<Vec<_>>>()?))
    })
}

async fn offered(club: &Reader) -> Result<Vec<(Crowd, String)>> {
    let week = Window { from: club.today(), to: club.today().saturating_add(SESSION_DAYS.days()) };
    let (roster, plans, mut classes) =
        tokio::try_join!(club.roster(), Plans::of(club), Class::running_from(club, week.from))?;
    let nobody = Crowd::default;
    let only = |only| Crowd { only: Some(only), ..nobody() };
    let mut offered = vec![
        (nobody(), "No group".to_owned()),
        (only(Only::Current), "The club: active and trial members".to_owned()),
        (only(Only::OnRecord), "The club: all on record, former members too".to_owned()),
        (only(Only::Owing), "Those with an unpaid invoice".to_owned()),
    ];
    for need in Need::ALL {
        offered.push((Crowd { needs: Some(need.name().to_owned()), ..nobody() }, need.label().to_owned()));
    }
    for group in groups::by_name(roster) {
        offered.push((Crowd { group: Some(group.id.to_string()), ..nobody() }, format!("Group: {}", group.name)));
    }
    for plan in plans.all() {
        offered.push((Crowd { plan: Some(plan.id.to_string()), ..nobody() }, format!("Plan: {}", plan.name)));
    }
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    for class in &classes {
        let text = format!("Class: {}, booked in the next {CLASS_WEEKS} weeks", class.name);
        offered.push((Crowd { class: Some(class.id.to_string()), ..nobody() }, text));
    }
    let mut sessions = Vec::from_iter(classes.iter().flat_map(|class| class.sessions(week)));
    sessions.sort_by_key(|session| session.setting.start);
    for session in sessions {
        let text = format!("Session: {}", session.label());
        offered.push((Crowd { session: Some(session.id().to_string()), ..nobody() }, text));
    }
    Ok(offered)
}

impl Audience {
    /// At least one member.
    pub async fn who(&self, club: &Reader) -> Result<Who> {
        let roster = club.roster().await?;
        let sent = self.crowd.as_deref().unwrap_or_default();
        // A term that is not understood would otherwise be dropped, and so widen the crowd.
        let crowd = serde_html_form::from_str::<Crowd>(sent).ok().filter(|crowd| crowd.encoded() == sent);
        let crowd = crowd.ok_or_else(|| Error::invalid("Choose from what is offered here.").at(FIELD))?;
        let mut ids = Vec::new();
        if crowd != Crowd::default() {
            ids.extend(crowd.members(club).await.map_err(|error| error.at(FIELD))?.iter().map(|it| it.id.clone()));
            if ids.is_empty() {
                return Err(Error::invalid("Nobody is in that. Choose another.").at(FIELD));
            }
        }
        for given in &self.member {
            ids.push(roster.find_member(given).map_err(|error| error.at("member"))?.id.clone());
        }
        if ids.is_empty() {
            return Err(Error::invalid("Choose a group above, or type part of a name here.").at("member"));
        }
        Ok(Who::ids(ids))
    }
}

impl Crowd {
    fn encoded(&self) -> String {
        serde_html_form::to_string(self).unwrap_or_default()
    }

    fn need(&self) -> Result<Option<Need>> {
        let named = |name: &str| Need::ALL.into_iter().find(|need| need.name() == name);
        let unknown = || Error::invalid("Part of this link or search is missing or mistyped.");
        self.needs.as_deref().map(|name| named(name).ok_or_else(unknown)).transpose()
    }

    async fn members<'a>(&self, club: &'a Reader) -> Result<Vec<&'a Listed>> {
        let mut filter = Match {
            query: self.query.clone(),
            groups: Vec::from_iter(self.group.clone()),
            all: true,
            ..Match::default()
        };
        filter.others.extend(self.session.as_deref().map(|id| ("booked_in".to_owned(), id.into())));
        filter.others.extend((self.only == Some(Only::Owing)).then(|| ("owes".to_owned(), true.into())));
        if let Some(plan) = &self.plan {
            filter.plan = Some(Plans::of(club).await?.find(plan)?.name.clone());
        }
        let (mut members, booked) = tokio::try_join!(filter.members(club), self.booked_in_class(club))?;
        let need = self.need()?;
        members.retain(|member| {
            need.is_none_or(|need| need.applies(member, club.today()))
                && self.status.is_none_or(|status| member.membership.status == status)
                && booked.as_ref().is_none_or(|booked| booked.contains(&member.id))
                && (self.only != Some(Only::Current) || member.membership.status.is_current())
        });
        Ok(members)
    }

    async fn booked_in_class(&self, club: &Reader) -> Result<Option<HashSet<MemberId>>> {
        let Some(class) = &self.class else { return Ok(None) };
        let window = Window { from: club.today(), to: club.today().saturating_add(CLASS_WEEKS.weeks()) };
        let timetable = Timetable::of(club, window).await?;
        let sessions = timetable.sessions(window).into_iter().filter(|session| session.class.id == **class);
        Ok(Some(sessions.flat_map(|session| timetable.seats(&session).booked.clone()).collect()))
    }

    /// For one that a link names, and that is not offered anyway.
    async fn describe(&self, club: &Reader) -> Result<String> {
        if let Some(id) = self.session.as_ref().filter(|_| Self { session: None, ..self.clone() } == Self::default()) {
            return Ok(format!("Session: {}", Choice::one(club, id).await?.session().label()));
        }
        let roster = club.roster().await?;
        let terms = [
            self.query.as_ref().map(|query| format!("“{query}”")),
            self.group.as_ref().map(|group| roster.find_group(group)).transpose()?.map(|group| group.name.clone()),
            self.status.map(|status| status.name().to_owned()),
            self.need()?.map(|need| need.label().to_lowercase()),
            Some(format!("{} found", self.members(club).await?.len())),
        ];
        Ok(format!("Your search: {}", Vec::from_iter(terms.into_iter().flatten()).join(", ")))
    }
}
