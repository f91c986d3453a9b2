//! The roster, with search.

use maud::html;
use serde::Deserialize;
use shared::base::text;
use shared::club::groups;
use shared::club::members::Match;
use shared::club::roster::Status;
use shared::club::summary::Need;

use super::{GROUPS, MEMBERS, PAGE_SIZE, member_link, page_at, status_badge, status_options};
use crate::messages::write_button;
use crate::shell::ui::{self, Tone};
use crate::shell::{ClubAdmin, Namesakes, Page, Query, Result};

#[derive(Deserialize)]
pub(super) struct Search {
    query: Option<String>,
    group: Option<String>,
    status: Option<Status>,
    needs: Option<String>,
    offset: Option<usize>,
}

pub(super) async fn show(admin: ClubAdmin, Query(search): Query<Search>) -> Result<Page> {
    let club = &admin.reader;
    let today = admin.reader.today();
    let groups = search.group.iter().cloned().collect();
    let filter = Match {
        query: search.query.clone(),
        groups,
        status: Vec::from_iter(search.status),
        all: true,
        ..Match::default()
    };
    let mut members = filter.members(club).await?;
    let roster = club.roster().await?;
    if let Some(need) = Need::ALL.iter().find(|need| Some(need.name()) == search.needs.as_deref()) {
        members.retain(|member| need.applies(member, today));
    }
    let (paged, members) = page_at(search.offset).of(members);
    let namesakes = Namesakes::among(roster, members.iter().copied());
    let rows = members.into_iter().map(|member| {
        let mut groups: Vec<_> = member.groups.iter().filter_map(|id| Some(&roster.group(id)?.name)).collect();
        groups.sort();
        [
            html! { (member_link(&admin, member)) (namesakes.hint_or(&member.id, member.email.as_deref())) },
            status_badge(member.membership.status),
            html! { (text::sample(groups.into_iter(), 4)) },
            html! { @if let Some(time) = member.last_checkin { (ui::date(club.zone().to_datetime(time).date())) } },
            html! { @for need in Need::ALL.iter().filter(|need| need.applies(member, today)) { (ui::badge(Tone::Warning, need.label())) " " } },
        ]
    });

    let groups = groups::by_name(roster).into_iter().map(|group| (group.id.as_str(), group.name.as_str()));
    let needs = Need::ALL.iter().map(|need| (need.name(), need.label()));
    let filters = html! {
        (ui::field("Name or email", "query").kind("search").maybe(search.query.as_ref()))
        (ui::select("Group", "group", [("", "Any")].into_iter().chain(groups)).maybe(search.group.as_ref()))
        (ui::select("Status", "status", [("", "Any".to_owned())].into_iter().chain(status_options())).maybe(search.status.map(Status::name)))
        (ui::select("Needs attention", "needs", [("", "Any")].into_iter().chain(needs)).maybe(search.needs.as_ref()))
        (ui::button("Search").quiet())
    };
    let body = html! {
        (admin.search_form(MEMBERS, filters))
        (ui::table(&["Member", "Status", "Groups", "Last check-in", "Attention"], rows).empty("No member fits that search."))
        (ui::pager(&admin.here(), paged, PAGE_SIZE))
    };
    let terms =
        ["query", "group", "status", "needs"].map(|name| (name, admin.visit.parameter(name).unwrap_or_default()));
    let terms = terms.each_ref().map(|(name, value)| (*name, value.as_str()));
    let actions = html! {
        @if paged.total > 0 && terms.iter().any(|(_, value)| !value.is_empty()) {
            (write_button(&admin, "Write to them", &terms).quiet())
        }
        (ui::link_button("Groups", &admin.url(GROUPS)).quiet())
        (ui::link_button("Add a member", &admin.url("/dashboard/members/new")))
    };
    Ok(admin.page("Members", body).lead(text::count(paged.total, "person")).actions(actions))
}
