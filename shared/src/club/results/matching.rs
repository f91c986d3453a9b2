//! Who in an event's standings is a member. What is not certain is reported, never guessed.

use std::collections::{BTreeSet, HashMap};

use super::standings::{Finisher, Number};
use crate::base::id::MemberId;
use crate::base::text;
use crate::base::words::Part;
use crate::club::roster::{Member, Roster};
use crate::{Error, Result};

type Candidates<'a> = Vec<&'a Member>;

pub(super) enum Identified<'a> {
    /// `proven` means by id or federation number, and not by name alone.
    Member {
        member: &'a Member,
        proven: bool,
    },
    Unsure {
        why: &'static str,
        candidates: Candidates<'a>,
    },
    Stranger,
}

pub(super) struct Index<'a> {
    roster: &'a Roster,
    by_number: HashMap<String, Candidates<'a>>,
    by_name: HashMap<String, Candidates<'a>>,
    by_outline: HashMap<String, Candidates<'a>>,
}

impl<'a> Index<'a> {
    pub fn of(roster: &'a Roster) -> Self {
        let (by_number, by_name, by_outline) = Default::default();
        let mut index = Self { roster, by_number, by_name, by_outline };
        for entry in roster.members() {
            let member: &Member = entry;
            let name = match member.name.split_once(',') {
                Some((surname, given)) if !text::is_name_suffix(given) => text::fold(&format!("{given} {surname}")),
                _ => entry.folded_name.clone(),
            };
            index.by_outline.entry(outline(&name)).or_default().push(member);
            index.by_name.entry(name.replace(' ', "")).or_default().push(member);
            if let Some(number) = member.usa_fencing_id.as_deref().and_then(number_key) {
                index.by_number.entry(number).or_default().push(member);
            }
        }
        index
    }

    /// One match for each entry. A member who fits two places gets neither, unless one is proven theirs.
    pub fn match_all(&self, entries: &[Finisher]) -> Result<Vec<Identified<'a>>> {
        let mut matches = entries.iter().map(|entry| self.find(entry)).collect::<Result<Vec<_>>>()?;
        let mut claims: HashMap<(&str, bool), (Option<u32>, bool)> = HashMap::new();
        for (entry, found) in entries.iter().zip(&matches) {
            if let Identified::Member { member, proven } = *found {
                let (place, disputed) = claims.entry((&member.id, proven)).or_insert((entry.place, false));
                *disputed |= *place != entry.place;
            }
        }
        for found in &mut matches {
            let Identified::Member { member, proven } = *found else { continue };
            let id = member.id.as_str();
            if claims[&(id, proven)].1 || (!proven && claims.contains_key(&(id, true))) {
                *found = Identified::Unsure { why: "listed more than once", candidates: vec![member] };
            }
        }
        Ok(matches)
    }

    pub fn members_in<'f>(&self, entries: impl Iterator<Item = &'f Finisher>) -> BTreeSet<MemberId> {
        let members = entries.filter_map(|entry| match self.find(entry) {
            Ok(Identified::Member { member, .. }) => Some(member.id.clone()),
            _ => None,
        });
        members.collect()
    }

    fn find(&self, entry: &Finisher) -> Result<Identified<'a>> {
        if let Some(id) = &entry.member_id {
            let unknown = || {
                let models = format!("No member has the id \"{id}\". Call members_search for ids.");
                Error::not_found(Part::either(models, "That member is no longer on the list."))
            };
            let member: &Member = self.roster.member(id.trim()).ok_or_else(unknown)?;
            return Ok(Identified::Member { member, proven: true });
        }
        let number =
            entry.number.as_ref().and_then(|(Number::UsaFencing(number) | Number::Licence(number))| number_key(number));
        let holders = number.as_ref().and_then(|number| self.by_number.get(number)).map_or(&[][..], Vec::as_slice);
        let named: Candidates =
            holders.iter().copied().filter(|holder| shares_a_word(&entry.name, &holder.name)).collect();
        if let [member] = named[..] {
            return Ok(Identified::Member { member, proven: true });
        }
        let is_usa_number = number.is_some() && matches!(entry.number, Some(Number::UsaFencing(_)));
        if is_usa_number && !holders.is_empty() {
            return Ok(Identified::Unsure {
                why: "the number and the name do not point to one member",
                candidates: holders.to_vec(),
            });
        }
        let readings = readings(&entry.name);
        let lookup = |index: &HashMap<String, Candidates<'a>>, key: fn(&str) -> String| {
            let found = readings.iter().map(|orders| {
                let mut found: Candidates =
                    orders.iter().filter_map(|name| index.get(&key(name))).flatten().copied().collect();
                found.sort_by(|a, b| a.id.cmp(&b.id));
                found.dedup_by(|a, b| a.id == b.id);
                found
            });
            found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
        };
        let candidates = lookup(&self.by_name, |name| name.replace(' ', ""));
        Ok(match candidates[..] {
            [member] if is_usa_number && member.usa_fencing_id.is_some() => {
                Identified::Unsure { why: "a member's name with another USA Fencing number", candidates }
            }
            [member] => Identified::Member { member, proven: false },
            [_, _, ..] => Identified::Unsure { why: "more than one member has that name", candidates },
            [] => match lookup(&self.by_outline, outline) {
                candidates if candidates.is_empty() => Identified::Stranger,
                candidates => Identified::Unsure { why: "only resembles a member's name", candidates },
            },
        })
    }
}

/// The listed name, folded, with the given name first. Readings are tried in turn; one that cannot tell
/// where the surname is holds every order, so that two members who fit it are seen as two.
fn readings(listed: &str) -> Vec<Vec<String>> {
    let words: Vec<&str> = listed.split_whitespace().collect();
    let is_extra = |word: &&str| word.starts_with('(') || text::fold(word).len() == 1;
    let plain: Vec<&str> = words.iter().copied().filter(|word| !is_extra(word)).collect();
    [words, plain].iter().flat_map(|words| orders(words)).collect()
}

fn orders(words: &[&str]) -> Vec<Vec<String>> {
    let starting_at = |first: usize| text::fold(&[&words[first..], &words[..first]].concat().join(" "));
    let every_order = (0..words.len().min(8)).map(starting_at).collect();
    let whole = words.join(" ");
    if let Some((surname, given)) = whole.split_once(',').filter(|(_, given)| !text::is_name_suffix(given)) {
        return vec![vec![text::fold(&format!("{given} {surname}"))]];
    }
    // Two capitals may be initials, as in TJ Smith, so they mark no surname.
    let in_capitals = |word: &&str| word.len() > 2 && word.ends_with(char::is_uppercase) && !text::is_name_suffix(word);
    let one_case = whole == whole.to_uppercase() || whole == whole.to_lowercase();
    match words.iter().rposition(in_capitals) {
        _ if one_case => vec![every_order],
        Some(last) => vec![vec![starting_at(last + 1)]],
        None if words.first().is_some_and(|word| word.ends_with(char::is_uppercase)) => vec![every_order],
        None => vec![vec![starting_at(0)], every_order],
    }
}

/// The first initial and the last word, which a nickname or a middle name leaves alone.
fn outline(folded_name: &str) -> String {
    format!("{folded_name:.1} {}", folded_name.rsplit(' ').next().unwrap_or_default())
}

/// A spreadsheet drops a number's leading zeros, and may add `.0` or separators.
fn number_key(number: &str) -> Option<String> {
    let key = text::name_key(number.trim().trim_end_matches(".0"));
    let key = key.trim_start_matches('0');
    key.contains(|character: char| character.is_ascii_digit()).then(|| key.to_owned())
}

/// A changed surname still shares a word, and a mistyped number rarely does. No name at all is no objection.
fn shares_a_word(listed: &str, name: &str) -> bool {
    let listed = text::fold(listed);
    let name = text::fold(name);
    listed.is_empty() || listed.split(' ').any(|word| name.split(' ').any(|other| other == word))
}
