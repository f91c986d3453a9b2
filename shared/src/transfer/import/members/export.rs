//! The cells that only our own export has, written and read back.

use std::collections::HashSet;

use super::memory::mark;
use super::values::FieldValue;
use crate::base::text;
use crate::club::groups;
use crate::club::members::details::Details;
use crate::club::roster::{FamilyLink, Group, Member, Relationship, Roster};
use crate::formats::sheet::{self, quoted};
use crate::{Error, Result};

/// One line a link: `mem_… parent, pays, gets mail: Wei Chen`.
pub fn relatives_cell(member: &Member, roster: &Roster) -> String {
    let line = |link: &FamilyLink| {
        let pays = if link.pays { ", pays" } else { "" };
        let gets_mail = if link.gets_mail { ", gets mail" } else { "" };
        format!("{} {}{pays}{gets_mail}: {}", link.person, link.relationship.name(), roster.name_of(&link.person))
    };
    member.family.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn read_relatives(cell: &str) -> Result<Vec<FamilyLink>> {
    let link = |line: &str| {
        let words: Vec<&str> = line.split(':').next()?.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let relationship = Relationship::ALL.into_iter().find(|known| words.get(1) == Some(&known.name()))?;
        let pays = words.contains(&"pays");
        let gets_mail = words.contains(&"mail");
        Some(FamilyLink { person: words[0].into(), relationship, pays, gets_mail })
    };
    cell.lines().map(|line| link(line).ok_or_else(|| not_ours(line, "a relative"))).collect()
}

/// For each member in turn, one line a group: `2013 to 2014: Under 14`. Groups that nobody is in go to the first rows.
pub fn year_groups_cells(roster: &Roster) -> Vec<String> {
    const EMPTY_IN_A_ROW: usize = 100;
    let line = |group: &Group| group.birth_years.map(|(first, last)| format!("{first} to {last}: {}", group.name));
    let in_use: HashSet<_> = roster.members().flat_map(|member| &member.groups).collect();
    let mut empty = roster.groups().filter(|group| !in_use.contains(&group.id)).filter_map(|group| line(group));
    let cell = |member: &Member| {
        let own = member.groups.iter().filter_map(|id| line(roster.group(id)?));
        own.chain(empty.by_ref().take(EMPTY_IN_A_ROW)).collect::<Vec<_>>().join("\n")
    };
    roster.members().map(|member| &member.value).map(cell).collect()
}

pub(super) fn read_year_groups(cell: &str) -> Result<Vec<(String, (i16, i16))>> {
    let group = |line: &str| {
        let (years, name) = line.split_once(':')?;
        let (first, last) = years.split_once(" to ")?;
        let years = sheet::year_in(first.trim()).zip(sheet::year_in(last.trim())).filter(|(first, last)| first <= last);
        text::line("group name", name, groups::MAX_NAME_LENGTH).ok().zip(years)
    };
    cell.lines().map(|line| group(line).ok_or_else(|| not_ours(line, "a group"))).collect()
}

/// Stands for all of a member that an import can change, so that it can tell whether they were edited since.
pub fn version_cell(member: &Member, details: &Details) -> String {
    let values: Vec<_> =
        FieldValue::all_of(member, details).iter().map(|value| (value.label(), value.text())).collect();
    // The letter keeps a spreadsheet from taking it for a number.
    format!("v{}", mark(&serde_json::json!([values, member.groups, member.family]).to_string()))
}

fn not_ours(line: &str, what: &str) -> Error {
    Error::invalid(format!("{} is not {what} as our export writes one.", quoted(line)))
}
