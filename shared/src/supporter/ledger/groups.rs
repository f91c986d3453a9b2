//! Totals for each club, membership or month.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Totals;
use super::sheet::{Cover, Row};
use crate::base::id::{ClubId, MembershipId};
use crate::supporter::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Club,
    Membership,
    Month,
}

/// All are absent for the donations that have no club, or no membership.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    pub club: Option<ClubId>,
    pub membership: Option<MembershipId>,
    /// `2027-03`, on the organisation's clocks.
    pub month: Option<String>,
}

pub type Groups = BTreeMap<Group, Totals>;

impl Grouping {
    pub(super) fn of_row(self, row: &Row, zone: &TimeZone) -> Group {
        let club = row.club().cloned();
        let membership = row.membership().cloned();
        match self {
            Self::Club => Group { club, ..Group::default() },
            Self::Membership => Group { club: club.filter(|_| membership.is_some()), membership, month: None },
            Self::Month => month(row.position(), zone),
        }
    }

    /// The group of all a sheet's rows, if its cover shows that they have only one.
    pub(super) fn of_cover(self, cover: &Cover, zone: &TimeZone) -> Option<Group> {
        Some(month(cover.span.start, zone)).filter(|first| self == Self::Month && *first == month(cover.span.end, zone))
    }
}

fn month(position: Position, zone: &TimeZone) -> Group {
    Group { month: Some(zone.to_datetime(position.time()).strftime("%Y-%m").to_string()), ..Group::default() }
}
