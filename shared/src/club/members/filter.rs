//! `match`, the one filter that every action shares.

use std::collections::{BTreeSet, HashSet};

use futures_util::future::try_join_all;
use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::error::At;
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::base::words::Part;
use crate::club::roster::{Listed, Roster, Status};
use crate::engine::action::Reader;
use crate::{Error, Result};

/// Members who fit every field given.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Match {
    /// Part of a name, or an email. To act on one person, use member_ids
    pub query: Option<String>,
    /// In any of these
    #[schemars(length(max = 100))]
    pub groups: Vec<String>,
    /// In none of these
    #[schemars(length(max = 100))]
    pub not_groups: Vec<String>,
    /// Any of these
    #[schemars(length(max = 7))]
    pub status: Vec<Status>,
    /// Plan name
    pub plan: Option<String>,
    pub joined_since: Option<Date>,
    pub joined_before: Option<Date>,
    /// Includes those who never came
    pub no_checkin_since: Option<Date>,
    pub no_waiver_on: Option<Date>,
    /// Only minors who have none
    pub without_guardian: bool,
    /// Only admins
    pub admins: bool,
    /// A member and their relatives
    pub family_of: Option<String>,
    /// Ids or whole names to leave out
    pub except: Vec<String>,
    /// Everyone
    pub all: bool,
    /// The fields that other subjects declare.
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: Map<String, Value>,
}

type Test<'a> = Box<dyn Fn(&Listed) -> bool + Send + 'a>;

impl Match {
    pub async fn members<'a>(&self, club: &'a Reader) -> Result<Vec<&'a Listed>> {
        let filters = club.subjects().filter_map(|subject| subject.filter).filter(|_| !self.others.is_empty());
        let others: Vec<_> = filters.map(|filter| (filter.tests)(self.others.clone().into(), club)).collect();
        let (roster, others) = tokio::try_join!(club.roster(), try_join_all(others))?;
        let mut tests = self.tests(club, roster)?;
        tests.extend(
            others.into_iter().flatten().map(|test| Box::new(move |member: &Listed| test(&member.id)) as Test<'_>),
        );
        if tests.is_empty() && !self.all {
            let problem = if self.except.is_empty() { "match is empty" } else { "match has only except" };
            let models = format!("{problem}. Give at least one field, or all: true for everyone.");
            return Err(Error::invalid(Part::either(models, "Choose which members.")).at("match"));
        }
        let left_out = roster.find_members(&self.except).at("match.except")?;
        let left_out: HashSet<&MemberId> = left_out.iter().map(|member| &member.id).collect();
        let fits = |member: &&Listed| !left_out.contains(&member.id) && tests.iter().all(|test| test(member));
        Ok(roster.members().filter(fits).collect())
    }

    fn tests<'a>(&'a self, club: &'a Reader, roster: &'a Roster) -> Result<Vec<Test<'a>>> {
        let mut tests: Vec<Test<'a>> = Vec::new();
        if let Some(query) = self.query.as_deref().filter(|query| !query.trim().is_empty()) {
            tests.push(Box::new(query_test(query)));
        }
        for (argument, names, wanted) in
            [("match.groups", &self.groups, true), ("match.not_groups", &self.not_groups, false)]
        {
            let ids: BTreeSet<&GroupId> =
                names.iter().map(|name| Ok(&roster.find_group(name)?.id)).collect::<Result<_>>().at(argument)?;
            if !ids.is_empty() {
                tests.push(Box::new(move |member| member.groups.iter().any(|id| ids.contains(id)) == wanted));
            }
        }
        if !self.status.is_empty() {
            tests.push(Box::new(|member| self.status.contains(&member.membership.status)));
        }
        if let Some(date) = self.joined_since {
            tests.push(Box::new(move |member| member.joined >= date));
        }
        if let Some(date) = self.joined_before {
            tests.push(Box::new(move |member| member.joined < date));
        }
        if self.without_guardian {
            tests.push(Box::new(|member| member.lacks_guardian()));
        }
        if self.admins {
            tests.push(Box::new(|member| club.tenant().is_admin_member(&member.id)));
        }
        if let Some(plan) = self.plan.as_deref().map(text::name_key) {
            tests.push(Box::new(move |member| {
                member.membership.plan.as_deref().is_some_and(|name| text::name_key(name) == plan)
            }));
        }
        if let Some(date) = self.no_checkin_since {
            let since: Timestamp = date.to_zoned(club.zone().clone())?.timestamp();
            tests.push(Box::new(move |member| member.last_checkin.is_none_or(|last| last < since)));
        }
        if let Some(date) = self.no_waiver_on {
            tests.push(Box::new(move |member| !member.has_waiver_on(date)));
        }
        if let Some(given) = &self.family_of {
            let of = roster.find_member(given).at("match.family_of")?;
            tests.push(Box::new(move |member| member.id == of.id || of.link_to(&member.id).is_some()));
        }
        Ok(tests)
    }
}

/// Addresses are searched only when the query looks like one, since a family's shared address holds the
/// name of just one of them.
pub(super) fn query_test(query: &str) -> impl Fn(&Listed) -> bool + Send + '_ {
    let exact = query.trim();
    let folded = text::fold(query);
    let address = query.contains('@').then(|| exact.to_lowercase());
    let is_code = exact.starts_with(MemberId::PREFIX) || exact.contains(|c: char| c.is_ascii_digit());
    move |member| match &address {
        Some(address) => member.email.as_ref().is_some_and(|email| email.contains(address)),
        None => {
            member.has_words(&folded)
                || (is_code && (member.ids().any(|id| *id == exact) || member.usa_fencing_id.as_deref() == Some(exact)))
        }
    }
}
