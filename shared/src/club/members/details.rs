//! A member's private fields. They live in the private table, which no key's request can read.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::birthday::Birthday;
use crate::Result;
use crate::base::id::MemberId;
use crate::club::roster::{Fact, Group, Member, Roster};
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::platform::store::{FIRST_FORMAT, Migration, Range, Record, Stored, Table};

/// The custom field for a birthday without its year.
pub const PART_OF_BIRTHDAY: &str = "Birthday (in part)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub member: MemberId,
    /// As it was typed.
    pub phone: Option<String>,
    pub birthday: Option<Birthday>,
    pub address: Option<String>,
    pub custom: BTreeMap<String, String>,
    /// The member's id in each system that they were imported from.
    pub source_ids: BTreeMap<String, String>,
    /// Digests of what imports have given them, by which the next one knows a later edit.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub imported: BTreeMap<String, String>,
}

impl Record for Details {
    const KIND: &'static str = "details";
    const TABLE: Table = Table::Private;
    const MIGRATIONS: &'static [Migration] = &[Migration { to: 2, upgrade: Some(count_birth_year) }];

    fn id(&self) -> String {
        self.member.to_string()
    }

    fn format(&self) -> u32 {
        let has_year_alone = matches!(self.birthday, Some(Birthday::Year(_)));
        if has_year_alone || !self.imported.is_empty() { 2 } else { FIRST_FORMAT }
    }
}

/// In format 1, an import kept a birth year as text.
fn count_birth_year(details: &mut Value) {
    let year = details["custom"][PART_OF_BIRTHDAY].clone();
    let is_year = matches!(Birthday::deserialize(&year), Ok(Birthday::Year(1900..)));
    if is_year && details["birthday"].is_null() {
        details["custom"].as_object_mut().map(|custom| custom.remove(PART_OF_BIRTHDAY));
        details["birthday"] = year;
    }
}

/// That a member has a number which can be texted.
#[derive(Serialize, Deserialize)]
pub struct Textable(pub bool);

impl Fact for Textable {
    const NAME: &'static str = "textable";
}

/// Saves a member and their private fields, each beside what the store holds, with all that follows from them.
pub fn save_member(
    club: &Reader,
    roster: &Roster,
    plan: &mut Plan,
    (member_before, mut member): (Option<&Stored<Member>>, Member),
    (details_before, mut details): (Option<&Stored<Details>>, Details),
) -> Result<Member> {
    details.member.clone_from(&member.id);
    details.derive(&mut member, club, roster);
    plan.save(member_before, &member)?;
    if details_before.is_some() || details != (Details { member: member.id.clone(), ..Details::default() }) {
        plan.save(details_before, &details)?;
    }
    Ok(member)
}

impl Details {
    /// Sets the member's flags, and their place in each group that is kept by birth year.
    pub fn derive(&self, member: &mut Member, club: &Reader, roster: &Roster) {
        self.derive_flags(member, club.today(), &club.tenant().zone);
        self.derive_groups(member, roster.groups().map(|group| &group.value));
        self.derive_former_ids(member, roster);
    }

    /// In format 1, a merge left the duplicate's id only at the end of a key of `source_ids`.
    pub fn derive_former_ids(&self, member: &mut Member, roster: &Roster) {
        for (_, former) in self.source_ids.keys().filter_map(|key| key.split_once(" merged from ")) {
            if roster.member(former).is_none() && member.ids().all(|known| *known != former) {
                member.former_ids.push(former.into());
            }
        }
    }

    pub fn derive_groups<'a>(&self, member: &mut Member, groups: impl Iterator<Item = &'a Group>) {
        for group in groups.filter(|group| group.birth_years.is_some()) {
            if self.fits(group) {
                member.groups.insert(group.id.clone());
            } else {
                member.groups.remove(&group.id);
            }
        }
    }

    pub fn fits(&self, group: &Group) -> bool {
        self.birthday.zip(group.birth_years).is_some_and(|(born, (first, last))| (first..=last).contains(&born.year()))
    }

    /// Every member's, by member id.
    pub async fn of_everyone(club: &Reader) -> Result<HashMap<MemberId, Self>> {
        let all = club.list::<Self>(Range::all()).await?;
        Ok(all.into_iter().map(|details| (details.member.clone(), details.value)).collect())
    }

    /// Sets the two flags that are all the rest of the product learns of these fields.
    pub fn derive_flags(&self, member: &mut Member, today: Date, club_zone: &str) {
        member.under_age = self.birthday.map(|born| born.is_under_age(today));
        member.facts.set(self.textable_number(club_zone).map(|_| Textable(true)));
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
