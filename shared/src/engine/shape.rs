//! What a subject says of each kind of record that it stores, so that code can treat every kind alike.
//!
//! A field is named by its path, such as `lines.*.member`. `*` is every item of a list or value of a map. A last
//! step such as `mem_*` is every key of a map that starts so, and a step such as `!plan` goes on only if there is no
//! such field.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::pipeline::deeds::{self, Judge, Judged};
use crate::Result;
use crate::platform::store::{Item, Partition, Record, Table, Write, upgraded};

type Paths = &'static [&'static str];

#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: &'static str,
    /// What a person would call one.
    pub noun: &'static str,
    pub table: Table,
    /// Whose record it is. With no owner it is the tenant's, and those who see only some people see it too.
    pub owners: Paths,
    /// Where else it holds a person's id.
    pub people: Paths,
    /// Free text, in which someone may have typed a person's name. The name of a thing is not such text.
    pub texts: Paths,
    /// The names of things. Erasure never changes one, here or where a text repeats it.
    pub names: Paths,
    /// Its own fields that are sets or maps, whose entries come and go without regard to each other.
    pub sets: Paths,
    pub(super) judge: Option<Judge>,
    upgrade: fn(&Arc<str>, u32) -> Result<Arc<str>>,
    save: fn(&Partition, Option<&Item>, Value) -> Result<Write>,
}

impl Shape {
    pub fn of<T: Record>() -> Self {
        Self {
            kind: T::KIND,
            noun: T::KIND,
            table: T::TABLE,
            owners: &[],
            people: &[],
            texts: &[],
            names: &[],
            sets: &[],
            judge: None,
            upgrade: upgraded::<T>,
            save: |records, before, document| {
                records.save::<T>(before.map(Item::parse).transpose()?.as_ref(), &serde_json::from_value(document)?)
            },
        }
    }

    pub fn judged<T: Judged>() -> Self {
        Self { judge: Some(deeds::judge::<T>), ..Self::of::<T>() }
    }

    pub fn owned_by(self, owners: Paths) -> Self {
        Self { owners, ..self }
    }

    pub fn people(self, people: Paths) -> Self {
        Self { people, ..self }
    }

    pub fn texts(self, texts: Paths) -> Self {
        Self { texts, ..self }
    }

    pub fn names(self, names: Paths) -> Self {
        Self { names, ..self }
    }

    pub fn called(self, noun: &'static str) -> Self {
        Self { noun, ..self }
    }

    pub fn sets(self, sets: Paths) -> Self {
        Self { sets, ..self }
    }

    /// A document of this kind that was stored in `format`, as it would be stored now.
    pub fn read(&self, document: &str, format: u32) -> Result<Value> {
        Ok(serde_json::from_str(&(self.upgrade)(&document.into(), format)?)?)
    }

    /// The write that stores a document in place of `before`. It fails unless the document is a record of this kind.
    pub fn save(&self, records: &Partition, before: Option<&Item>, document: Value) -> Result<Write> {
        (self.save)(records, before, document)
    }

    /// Visits each person's id, the owners' too.
    pub fn each_person(&self, document: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        self.owners.iter().chain(self.people).for_each(|path| walk(document, path, visit));
    }

    pub fn each_text(&self, document: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        self.texts.iter().for_each(|path| walk(document, path, visit));
    }

    pub fn each_name(&self, document: &mut Value, visit: &mut dyn FnMut(&mut String)) {
        self.names.iter().for_each(|path| walk(document, path, visit));
    }

    pub fn owners_of(&self, document: &mut Value) -> Vec<String> {
        let mut owners = Vec::new();
        self.owners.iter().for_each(|path| walk(document, path, &mut |owner| owners.push(owner.clone())));
        owners
    }

    pub fn people_in(&self, document: &mut Value) -> BTreeSet<String> {
        let mut people = BTreeSet::new();
        self.each_person(document, &mut |person| people.extend([person.clone()]));
        people
    }

    /// Whether it is the tenant's, or that of one of these people.
    pub(super) fn is_open_to(&self, document: &mut Value, people: &BTreeSet<String>) -> bool {
        let owners = self.owners_of(document);
        owners.is_empty() || owners.iter().any(|owner| people.contains(owner))
    }
}

fn walk(value: &mut Value, path: &str, visit: &mut dyn FnMut(&mut String)) {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    if let Some(field) = step.strip_prefix('!') {
        if value[field].is_null() {
            walk(value, rest, visit);
        }
        return;
    }
    match (step, value) {
        ("", Value::String(text)) => visit(text),
        ("*", Value::Array(items)) => items.iter_mut().for_each(|item| walk(item, rest, visit)),
        ("*", Value::Object(fields)) => fields.values_mut().for_each(|field| walk(field, rest, visit)),
        (_, Value::Array(items)) => {
            step.parse()
                .ok()
                .and_then(|index: usize| items.get_mut(index))
                .into_iter()
                .for_each(|item| walk(item, rest, visit));
        }
        (_, Value::Object(fields)) => match step.strip_suffix('*') {
            Some(prefix) => {
                for (mut key, field) in std::mem::take(fields) {
                    if key.starts_with(prefix) {
                        visit(&mut key);
                    }
                    fields.insert(key, field);
                }
            }
            None => fields.get_mut(step).into_iter().for_each(|field| walk(field, rest, visit)),
        },
        _ => {}
    }
}
