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
        let raised = Raised { name: self.0.clone(), until: store.clock.now() + LIFETIME };
        store.write_each(&[store.global().overwrite(&raised)?]).await
    }

    pub fn lowering(&self, store: &Store) -> Write {
        store.global().discard::<Raised>(&self.0)
    }

    pub async fn is_raised(&self, store: &Store) -> Result<bool> {
        Ok(store.global().get::<Raised>(&self.0).await?.is_some())
    }
}
