//! Choosing members: by id, or with the one filter that every action shares.

use std::collections::{BTreeSet, HashSet};

use futures_util::future::try_join_all;
use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::club::roster::{Listed, Roster, Status};
use crate::engine::action::Reader;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Who {
    /// Member ids. Give this or match.
    pub member_ids: Option<Vec<String>>,
    #[serde(rename = "match")]
    pub filter: Option<Match>,
}

/// Members who fit every field given.
// The schema is repeated in many tools, so each description is as short as it can be.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Match {
    /// Part of a name, or an email
    pub query: Option<String>,
    /// In any of these
    #[schemars(length(max = 100))]
    pub groups: Vec<String>,
    /// In none of these
    #[schemars(length(max = 100))]
    pub not_groups: Vec<String>,
    pub status: Option<Status>,
    /// Plan name
    pub plan: Option<String>,
    /// Includes those who never came
    pub no_checkin_since: Option<Date>,
    pub no_waiver_on: Option<Date>,
    /// A member and their relatives
    pub family_of: Option<String>,
    /// Everyone
    pub all: bool,
    /// The fields that other subjects declare.
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: Map<String, Value>,
}

type Test<'a> = Box<dyn Fn(&Listed) -> bool + Send + 'a>;

impl Who {
    pub fn ids(ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { member_ids: Some(ids.into_iter().map(Into::into).collect()), filter: None }
    }

    /// For a change: at least one member. Ids keep their order; a match is in the order of names.
    pub async fn required<'a>(&self, club: &'a Reader) -> Result<Vec<&'a Listed>> {
        let is_given = self.member_ids.is_some() || self.filter.is_some();
        match self.optional(club).await?.filter(|_| is_given) {
            None => Err(Error::invalid("Say who, with member_ids or match.")),
            Some(members) if members.is_empty() => {
                Err(Error::not_found("No member fits that match. Try it with members_search."))
            }
            Some(members) => Ok(members),
        }
    }

    /// For a lookup: the ids to keep, or `None` to keep everyone's.
    pub async fn id_set<'a>(&self, club: &'a Reader) -> Result<Option<HashSet<&'a MemberId>>> {
        Ok(self.optional(club).await?.map(|members| members.into_iter().map(|member| &member.id).collect()))
    }

    /// With no one named it is everyone whom the caller sees, or `None` if that is everyone.
    pub async fn optional<'a>(&self, club: &'a Reader) -> Result<Option<Vec<&'a Listed>>> {
        match (self.member_ids.as_deref(), &self.filter) {
            (None, None) if club.caller().rights().people.limit().is_none() => Ok(None),
            (None, None) => Ok(Some(club.roster().await?.members().collect())),
            (None | Some([]), Some(filter)) => filter.members(club).await.map(Some),
            (Some([]), None) => Err(Error::invalid("member_ids is empty. List at least one id, or use match.")),
            (Some(_), Some(_)) => Err(Error::invalid("Give member_ids or match, not both.")),
            (Some(ids), None) => {
                let (roster, mut seen) = (club.roster().await?, HashSet::new());
                let unknown =
                    |id| Error::not_found(format!("No member has the id \"{id}\". Call members_search for ids."));
                let found =
                    ids.iter().map(|id| roster.member_or_successor(id.trim()).ok_or_else(|| unknown(id.trim())));
                let mut members: Vec<_> = found.collect::<Result<_>>()?;
                members.retain(|&member| seen.insert(&member.id));
                Ok(Some(members))
            }
        }
    }
}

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
            return Err(Error::invalid("match is empty. Give at least one field, or all: true for everyone."));
        }
        Ok(roster.members().filter(|member| tests.iter().all(|test| test(member))).collect())
    }

    fn tests<'a>(&'a self, club: &Reader, roster: &'a Roster) -> Result<Vec<Test<'a>>> {
        let mut tests: Vec<Test<'a>> = Vec::new();
        if let Some(query) = self.query.as_deref().filter(|query| !query.trim().is_empty()) {
            tests.push(Box::new(query_test(query)));
        }
        for (names, wanted) in [(&self.groups, true), (&self.not_groups, false)] {
            let ids: BTreeSet<&GroupId> =
                names.iter().map(|name| Ok(&roster.find_group(name)?.id)).collect::<Result<_>>()?;
            if !ids.is_empty() {
                tests.push(Box::new(move |member| member.groups.iter().any(|id| ids.contains(id)) == wanted));
            }
        }
        if let Some(status) = self.status {
            tests.push(Box::new(move |member| member.membership.status == status));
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
            let of = roster.find_member(given)?;
            tests.push(Box::new(move |member| member.id == of.id || of.link_to(&member.id).is_some()));
        }
        Ok(tests)
    }
}

/// Addresses are searched only when the query looks like one, since a family's shared address holds the
/// name of just one of them.
pub(super) fn query_test(query: &str) -> impl Fn(&Listed) -> bool + Send + '_ {
    let (exact, folded, address) =
        (query.trim(), text::fold(query), query.contains('@').then(|| query.trim().to_lowercase()));
    let is_code = exact.starts_with(MemberId::PREFIX) || exact.contains(|c: char| c.is_ascii_digit());
    move |member| match &address {
        Some(address) => member.email.as_ref().is_some_and(|email| email.contains(address)),
        None => {
            member.has_words(&folded)
                || (is_code && (member.ids().any(|id| *id == exact) || member.usa_fencing_id.as_deref() == Some(exact)))
        }
    }
}
