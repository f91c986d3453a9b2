//! Whom a picker can offer: a club's members, or an organisation's contacts.

use std::collections::HashMap;

use shared::Result;
use shared::base::text;
use shared::club::members::Match;
use shared::club::roster::{Member, Roster};
use shared::engine::action::Reader;
use shared::engine::tenant::TenantKind;
use shared::supporter::Contact;

const MOST_FOUND: usize = 20;

#[derive(Clone)]
pub struct Person {
    pub(super) id: String,
    pub(super) name: String,
    /// What tells them from a namesake.
    pub details: String,
}

#[derive(Default)]
pub(super) struct Found {
    /// Those with that very name come first.
    pub people: Vec<Person>,
    pub total: usize,
    /// Only one has that very name.
    pub is_certain: bool,
}

impl Person {
    pub fn member(member: &Member, roster: &Roster) -> Self {
        let relatives =
            member.family.iter().take(2).filter_map(|link| {
                Some(format!("{}: {}", link.relationship.name(), roster.member(&link.person)?.name))
            });
        let groups = member.groups.iter().filter_map(|id| Some(roster.group(id)?.name.clone())).take(2);
        let standing = format!("{}, joined {}", member.membership.status.name(), member.joined.strftime("%-d %b %Y"));
        let details: Vec<_> =
            member.email.clone().into_iter().chain(relatives).chain(groups).chain([standing]).collect();
        Self { id: member.id.to_string(), name: member.name.clone(), details: details.join(" · ") }
    }

    pub fn record_ending(id: &str) -> &str {
        id.get(id.len().saturating_sub(4)..).unwrap_or_default()
    }

    pub fn contact(contact: &Contact) -> Self {
        let details = [&contact.details.email, &contact.details.phone].into_iter().flatten().map(String::as_str);
        Self {
            id: contact.id.to_string(),
            name: contact.label().to_owned(),
            details: Vec::from_iter(details).join(" · "),
        }
    }
}

/// Those of the ids that are someone's.
pub(super) async fn with_ids(reader: &Reader, ids: &[&str]) -> Result<Vec<Person>> {
    if reader.tenant().kind == TenantKind::Organisation {
        return Ok(reader.get_many::<Contact>(ids).await?.iter().map(|contact| Person::contact(contact)).collect());
    }
    let roster = reader.roster().await?;
    Ok(ids.iter().filter_map(|id| Some(Person::member(roster.member(id)?, roster))).collect())
}

pub(super) async fn search(reader: &Reader, typed: &str) -> Result<Found> {
    if typed.trim().is_empty() {
        return Ok(Found::default());
    }
    if reader.tenant().kind == TenantKind::Organisation {
        return Ok(ranked(&Contact::search(reader, typed).await?, typed, Contact::label, Person::contact));
    }
    let filter = Match { query: Some(typed.to_owned()), ..Match::default() };
    let members = filter.members(reader).await?;
    let roster = reader.roster().await?;
    Ok(ranked(&members, typed, |member| &member.name, |member| Person::member(member, roster)))
}

fn ranked<T>(all: &[T], typed: &str, name: impl Fn(&T) -> &str, person: impl Fn(&T) -> Person) -> Found {
    let key = text::name_key(typed);
    let (exact, others): (Vec<_>, Vec<_>) = all.iter().partition(|one| text::name_key(name(one)) == key);
    let mut people: Vec<_> = exact.iter().chain(&others).take(MOST_FOUND).map(|one| person(one)).collect();
    tell_apart(&mut people);
    Found { people, total: all.len(), is_certain: exact.len() == 1 }
}

/// Two records that agree in all else still differ in the end of their ids, which their own pages show.
pub(super) fn tell_apart(people: &mut [Person]) {
    let mut counts: HashMap<(String, String), usize> = HashMap::new();
    people.iter().for_each(|person| *counts.entry((person.name.clone(), person.details.clone())).or_default() += 1);
    for person in people.iter_mut().filter(|person| counts[&(person.name.clone(), person.details.clone())] > 1) {
        let ending = Person::record_ending(&person.id);
        person.details = format!("{} · record ending {ending}", person.details).trim_start_matches(" · ").to_owned();
    }
}
