//! When a key or grant was last used. It stands apart, so that noting it conflicts with nothing.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::platform::store::{Record, Table};

const INTERVAL: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastUse {
    pub actor: String,
    pub at: Timestamp,
}

impl Record for LastUse {
    const KIND: &'static str = "last-use";
    const TABLE: Table = Table::Transient;

    fn id(&self) -> String {
        self.actor.clone()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + SignedDuration::from_hours(24 * 366 * 3))
    }
}

impl LastUse {
    /// Notes a use at most every ten minutes across all instances, in one wait. A failure costs only the note.
    pub(crate) async fn note(app: &App, tenant: &str, actor: &str) {
        let now = app.clock.now();
        let noted = app.recent::<Self>();
        if noted.get(actor).is_some_and(|last| now < last.at + INTERVAL) {
            return;
        }
        let note = Self { actor: actor.to_owned(), at: now };
        noted.put(actor, note.clone());
        if let Ok(write) = app.store.partition(tenant).overwrite(&note) {
            let _logged = app.store.write_at_most_every(INTERVAL, &write).await;
        }
    }
}
