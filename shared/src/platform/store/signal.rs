//! A short-lived flag by which someone in a hurry asks bulk work, in any instance, to stand back.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Record, Store, Table, Write};
use crate::Result;

const LIFETIME: SignedDuration = SignedDuration::from_secs(3);

pub struct Signal(pub String);

#[derive(Serialize, Deserialize)]
struct Raised {
    name: String,
    until: Timestamp,
}

impl Record for Raised {
    const KIND: &'static str = "signal";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.name.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.until)
    }
}

impl Signal {
    pub async fn raise(&self, store: &Store) -> Result<()> {
        store.write_each(&[self.raised_until(store, store.clock.now() + LIFETIME)?]).await
    }

    /// It expires at once, since the API functions may delete nothing.
    pub fn lowering(&self, store: &Store) -> Result<Write> {
        self.raised_until(store, store.clock.now())
    }

    fn raised_until(&self, store: &Store, until: Timestamp) -> Result<Write> {
        store.global().overwrite(&Raised { name: self.0.clone(), until })
    }

    pub async fn is_raised(&self, store: &Store) -> Result<bool> {
        Ok(store.global().get::<Raised>(&self.0).await?.is_some())
    }
}
