//! Reversing one edit from its before and after documents, whatever kind of record it wrote.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Result;
use crate::base::id::MemberId;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::pipeline::carry::{Clash, carry};
use crate::engine::pipeline::journal::Edit;
use crate::engine::shape::Shape;
use crate::platform::store::{Expect, Item, Key, Operation, Write};

pub(super) enum Reversal {
    Restore(Write),
    AlreadyAsBefore,
    /// A later edit changed what this one did: this field, or else the whole record.
    Overtaken(Option<String>),
    /// It would bring back the id of someone who is no longer on the roster as that person.
    NamesSomeoneGone(String),
}

pub(super) struct Reverser<'a> {
    pub club: &'a Reader,
    pub roster: &'a Roster,
    /// The members whom this very undo puts back on the roster.
    pub returning: BTreeSet<&'a str>,
}

impl Reverser<'_> {
    /// Only the fields that the edit changed go back, so later edits to a record's other fields stay.
    pub fn reverse(&self, edit: &Edit, present: Option<&Item>) -> Result<Reversal> {
        let shape = self.club.declarations().shape(&edit.write.key)?;
        let read = |document: Option<&str>, format| document.map(|document| shape.read(document, format)).transpose();
        let mut before = read(edit.before.as_deref(), edit.write.format())?;
        let mut after = read(edit.write.document(), edit.write.format())?;
        let mut now = present.map(|item| read(item.document.as_deref(), item.format)).transpose()?.flatten();
        for document in before.iter_mut().chain(&mut after) {
            self.follow_merges(shape, &edit.write.key, document);
        }
        let restored = match (before, &after, &now) {
            (before, _, now) if before == *now => return Ok(Reversal::AlreadyAsBefore),
            (before, after, now) if after == now => before,
            (Some(before), Some(after), Some(now)) => match carry(after, &before, now.clone(), shape.sets) {
                Ok(restored) if restored == *now => return Ok(Reversal::AlreadyAsBefore),
                Ok(restored) => Some(restored),
                Err(Clash(field)) => return Ok(Reversal::Overtaken(Some(field))),
            },
            _ => return Ok(Reversal::Overtaken(None)),
        };
        let Some(mut restored) = restored else {
            let expect = present.map_or(Expect::Absent, |item| Expect::Version(item.version));
            return Ok(Reversal::Restore(Write::new(edit.write.key.clone(), expect, Operation::Delete)));
        };
        let named_now = now.as_mut().map(|now| shape.people_in(now)).unwrap_or_default();
        let is_gone = |id: &String| self.is_gone(id) && !named_now.contains(id);
        Ok(match shape.people_in(&mut restored).into_iter().find(is_gone) {
            Some(person) => Reversal::NamesSomeoneGone(person),
            None => Reversal::Restore(shape.save(self.club, present, restored)?),
        })
    }

    /// An organisation has no roster, and keeps even an erased contact's record.
    fn is_gone(&self, id: &str) -> bool {
        id.starts_with(MemberId::PREFIX) && self.roster.member(id).is_none() && !self.returning.contains(id)
    }

    /// Puts the member whom a merged duplicate became in the duplicate's place, unless they have one of their own
    /// there, or the record is filed under the duplicate's id.
    fn follow_merges(&self, shape: &Shape, key: &Key, document: &mut Value) {
        let named = shape.people_in(document);
        shape.each_person(document, &mut |person| {
            let successor =
                self.roster.successor_of(person).filter(|_| self.is_gone(person) && !key.sort.contains(&**person));
            if let Some(successor) = successor.filter(|successor| !named.contains(&*successor.id)) {
                *person = successor.id.to_string();
            }
        });
    }
}

/// The `id` field of the record that the edit wrote, if it has one.
pub(super) fn record_id(edit: &Edit) -> Option<String> {
    let document: Value = serde_json::from_str(edit.write.document().or(edit.before.as_deref())?).ok()?;
    document["id"].as_str().map(str::to_owned)
}
