//! Holding every read to the caller's rights.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::engine::principal::Caller;
use crate::engine::rights::People;
use crate::engine::subject::Subjects;
use crate::platform::store::{Item, Key, Sight, Table};
use crate::{Error, Result};

pub(super) struct CallersSight {
    pub caller: Caller,
    pub subjects: &'static Subjects,
    /// Only for a plan, which may save what it read, and so must get whole records.
    pub read: Option<Mutex<Read>>,
}

#[derive(Default)]
pub(super) struct Read {
    pub kinds: BTreeSet<String>,
    items: HashMap<Key, Item>,
}

impl CallersSight {
    pub fn read(&self) -> Option<MutexGuard<'_, Read>> {
        self.read.as_ref().map(|read| read.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Sight for CallersSight {
    fn allow(&self, key: &Key) -> Result<()> {
        // On AWS the API functions' role forbids these reads too; this makes it hold everywhere.
        if key.table == Table::Private && !self.caller.rights().private.includes(key.kind()) {
            return Err(Error::internal(format_args!("the caller may not read the private kind {}", key.kind())));
        }
        if let Some(mut read) = self.read() {
            read.kinds.insert(key.kind().to_owned());
        }
        Ok(())
    }

    /// Other people's records are not found. In the tenant's own, such as a class's bookings, other people keep
    /// their places and lose their ids.
    fn show(&self, item: Item) -> Result<Option<Item>> {
        if let Some(mut read) = self.read() {
            read.items.insert(item.key.clone(), item.clone());
        }
        let people = &self.caller.rights().people;
        let (Some(visible), Some(document)) = (people.limit(), &item.document) else { return Ok(Some(item)) };
        let shape = self.subjects.shape(&item.key)?;
        let mut document = shape.read(document, item.format)?;
        if !shape.is_open_to(&mut document, visible) {
            return Ok(None);
        }
        if self.read.is_some() || matches!(people, People::OnlyAndNames(_)) {
            return Ok(Some(item));
        }
        let mut numbers = HashMap::new();
        shape.each_person(&mut document, &mut |person| {
            if !visible.contains(person) {
                let next = numbers.len() + 1;
                *person = format!("someone-{}", numbers.entry(person.clone()).or_insert(next));
            }
        });
        Ok(Some(Item { document: Some(document.to_string().into()), ..item }))
    }

    fn earlier(&self, key: &Key) -> Option<Item> {
        self.read()?.items.get(key).cloned()
    }
}
