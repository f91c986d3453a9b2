//! A member's private fields. They live in the private table, which no key's request can read.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Member;
use crate::store::{Record, Table};

const AGE_OF_MAJORITY: i32 = 18;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub member: String,
    /// As it was typed.
    pub phone: Option<String>,
    pub birthday: Option<Date>,
    pub address: Option<String>,
    pub custom: BTreeMap<String, String>,
    /// The member's id in each system that they were imported from.
    pub source_ids: BTreeMap<String, String>,
}

impl Record for Details {
    const KIND: &'static str = "details";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.member.clone()
    }
}

impl Details {
    /// Sets the two flags that are all the rest of the product learns of these fields.
    pub fn derive_flags(&self, member: &mut Member, today: Date, club_zone: &str) {
        member.under_age = self.birthday.map(|born| today < born.saturating_add(AGE_OF_MAJORITY.years()));
        member.textable = self.textable_number(club_zone).is_some();
    }

    /// The phone number in E.164 form. One without a country code is taken as North American only in a club
    /// that is there; elsewhere a guess could text a stranger.
    pub fn textable_number(&self, club_zone: &str) -> Option<String> {
        const NORTH_AMERICA: [&str; 12] = [
            "New_York",
            "Detroit",
            "Chicago",
            "Denver",
            "Phoenix",
            "Los_Angeles",
            "Anchorage",
            "Honolulu",
            "Toronto",
            "Winnipeg",
            "Edmonton",
            "Vancouver",
        ];
        let phone = self.phone.as_deref()?.trim().replace("(0)", "");
        if phone.contains(char::is_alphabetic) {
            return None;
        }
        let digits: String = phone.chars().filter(char::is_ascii_digit).collect();
        if phone.starts_with('+') {
            return (8..=15).contains(&digits.len()).then(|| format!("+{digits}"));
        }
        let national = digits.strip_prefix('1').unwrap_or(&digits);
        (national.len() == 10 && NORTH_AMERICA.iter().any(|city| club_zone.ends_with(city)))
            .then(|| format!("+1{national}"))
    }
}
