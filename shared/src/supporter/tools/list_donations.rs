use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::civil::{self, DateTime};
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::DEFAULT_LIMIT;
use super::cursor::Cursors;
use super::views::{DonationView, Reference, guarded};
use crate::base::contact_details::pattern;
use crate::base::error::Kind;
use crate::base::id::{ClubId, MembershipId};
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};
use crate::supporter::ledger::{Book, Grouping, Groups, LedgerPage, LedgerQuery, Order, Totals};
use crate::supporter::{Club, DonationState, Membership, access, find_if_given};
use crate::{Error, Result};

const MAX_GROUPS: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub struct ListDonations {
    /// Only this club's donations.
    club_id: Option<ClubId>,
    /// Only those credited to this membership.
    membership_id: Option<MembershipId>,
    /// Only those made at or after this time, such as 2027-01-01T00:00:00Z.
    #[schemars(extend("format" = "date-time"))]
    since: Option<String>,
    /// Only those made at or before this time.
    #[schemars(extend("format" = "date-time"))]
    until: Option<String>,
    /// oldest_first unless given. amount_desc gives the top `limit` by amount_cents, and has no next page.
    sort: Option<Order>,
    /// Donations on a page; 25 unless given. 0 returns the summary alone.
    #[schemars(range(min = 0, max = 100), extend("x-keeps-zero" = true))]
    limit: Option<usize>,
    /// The last page's next_cursor, with the same filters and sort.
    cursor: Option<String>,
    /// Also sums for each: the 100 largest clubs or memberships, or the latest 100 months. Use with limit 0.
    group_by: Option<Grouping>,
}

#[derive(Serialize, JsonSchema)]
pub struct Donations {
    items: Vec<DonationView>,
    summary: Summary,
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<GroupView>>,
    /// How many groups there are, shown or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    group_count: Option<usize>,
}

/// One with no club, membership or month holds the donations that have none.
#[derive(Serialize, JsonSchema)]
struct GroupView {
    #[serde(skip_serializing_if = "Option::is_none")]
    club: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    membership: Option<Reference>,
    /// Such as 2027-03, in the organisation's time zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    month: Option<String>,
    summary: Summary,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    /// In every currency.
    count: usize,
    sum_cents: i64,
    currency: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_currencies: Vec<OtherCurrency>,
}

#[derive(Serialize, JsonSchema)]
struct OtherCurrency {
    count: usize,
    sum_cents: i64,
    currency: String,
}

impl Lookup for ListDonations {
    const ABOUT: About = About::new("list_donations", "List and total donations", Risk::Lookup, Permission::Scope(access::DONATIONS))
        .description(
            "Lists succeeded donations, with a summary of all that match the filters and not only this page, so never \
             page to add them up. summary.count counts every currency; summary.sum_cents adds only the default \
             currency, and summary.other_currencies has the rest. Amounts are in minor units. Donors are only references.",
        )
        .example(r#"{"sort": "amount_desc", "limit": 10}"#);
    type Output = Donations;

    async fn run(self, organisation: &Reader) -> Result<Donations> {
        let since = self.since.as_deref().map(|text| moment("since", text)).transpose()?;
        let until = self.until.as_deref().map(|text| moment("until", text)).transpose()?;
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::invalid("The since argument is after the until argument. Swap them."));
        }
        let order = self.sort.unwrap_or_default();
        if order == Order::AmountDesc && self.cursor.as_ref().is_some_and(|cursor| !cursor.is_empty()) {
            return Err(Error::invalid("The amount_desc sort has no pages. Leave the cursor out, and use limit."));
        }
        let book = (self.membership_id.clone().map(Book::Membership))
            .or(self.club_id.clone().map(Book::Club))
            .unwrap_or(Book::State(DonationState::Succeeded));
        let cursors = Cursors::of(organisation, (&book, since, until, order));
        let question = LedgerQuery {
            book,
            // Donations are dated in whole seconds.
            since: since.map(|(second, is_past_it)| second + i64::from(is_past_it)),
            until: until.map(|(second, _)| second),
            order,
            after: cursors.read(self.cursor.as_deref())?,
            limit: self.limit.unwrap_or(DEFAULT_LIMIT),
            group_by: self.group_by,
        };
        let (club, membership, answer) = tokio::join!(
            find_if_given::<Club>(organisation, self.club_id.as_deref()),
            find_if_given::<Membership>(organisation, self.membership_id.as_deref()),
            question.ask(organisation),
        );
        let filters_disagree = club?.zip(membership?).is_some_and(|(club, membership)| membership.club != club.id);
        let answer = if filters_disagree { LedgerPage::default() } else { answer? };
        guarded(Donations {
            items: answer.donations.iter().map(|donation| DonationView::of(organisation, donation)).collect(),
            summary: Summary::of(answer.totals, &organisation.tenant().currency),
            next_cursor: answer.next.map(|position| cursors.write(position)),
            group_count: self.group_by.map(|_| answer.groups.len()),
            groups: self.group_by.map(|grouping| GroupView::leading(organisation, answer.groups, grouping)),
        })
    }
}

impl GroupView {
    fn leading(organisation: &Reader, groups: Groups, grouping: Grouping) -> Vec<Self> {
        let views = groups.into_iter().map(|(group, totals)| Self {
            club: group.club.as_deref().map(|id| Reference::new(organisation, id, Club::path)),
            membership: Reference::of_membership(organisation, group.club.as_deref(), group.membership.as_deref()),
            month: group.month,
            summary: Summary::of(totals, &organisation.tenant().currency),
        });
        let mut views: Vec<_> = views.collect();
        if grouping == Grouping::Month {
            return views.split_off(views.len().saturating_sub(MAX_GROUPS));
        }
        views.sort_by_key(|view| Reverse((view.summary.sum_cents, view.summary.count)));
        views.truncate(MAX_GROUPS);
        views
    }
}

impl Summary {
    fn of(mut totals: Totals, currency: &str) -> Self {
        let count = totals.count();
        let sum_cents = totals.0.remove(currency).unwrap_or_default().cents;
        let others = totals.0.into_iter();
        let others =
            others.map(|(currency, total)| OtherCurrency { count: total.count, sum_cents: total.cents, currency });
        Self { count, sum_cents, currency: currency.to_owned(), other_currencies: others.collect() }
    }
}

/// A Unix second, and whether the time is a fraction past it. jiff's own parser takes more than RFC 3339 does, and
/// refuses the last day of 9999, which callers send to mean "for ever".
fn moment(argument: &str, text: &str) -> Result<(i64, bool)> {
    static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d)(\.\d+)?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$")
    });
    let read = || {
        let parts = RFC_3339.captures(text)?;
        let part = |index: usize| parts.get(index).map_or("", |part| part.as_str());
        let local = part(1).parse::<DateTime>().ok()?.duration_since(civil::datetime(1970, 1, 1, 0, 0, 0, 0));
        let offset = part(4).parse::<i64>().unwrap_or(0) * 3600 + part(5).parse::<i64>().unwrap_or(0) * 60;
        let second = local.as_secs() + if part(3) == "-" { offset } else { -offset };
        Some((second, part(2).contains(|digit| matches!(digit, '1'..='9'))))
    };
    read().ok_or_else(|| {
        let problem = "must be an RFC 3339 date-time, such as 2027-01-01T00:00:00Z";
        Error::new(Kind::Arguments, format!("The argument \"{argument}\" {problem}. Correct it and call again."))
    })
}
