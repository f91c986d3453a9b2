//! A change's writes, with what each replaced. A large change is staged here, and undo reads it back.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::platform::store::{MAX_TRANSACTION_WRITES, Partition, Range, Record, Table, Write};

/// How long a change can be undone.
pub const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 90);
/// Leaves room in a transaction for the head, the token, the activity entry and the chunk itself.
const CHUNK_EDITS: usize = MAX_TRANSACTION_WRITES - 8;
const CHUNK_BYTES: usize = 300_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub write: Write,
    pub before: Option<String>,
    /// Undo leaves it alone.
    pub lasting: bool,
}

/// One transaction's worth of edits. A change that writes any private record keeps all its chunks private.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk<const PRIVATE: bool> {
    pub activity: String,
    pub index: usize,
    pub edits: Vec<Edit>,
    pub expires: Timestamp,
}

impl<const PRIVATE: bool> Record for Chunk<PRIVATE> {
    const KIND: &'static str = "journal";
    const TABLE: Table = if PRIVATE { Table::Private } else { Table::Data };

    fn id(&self) -> String {
        chunk_id(&self.activity, self.index)
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

fn chunk_id(activity: &str, index: usize) -> String {
    format!("{activity}#{index:06}")
}

/// Where one change's chunks are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    pub activity: String,
    pub private: bool,
}

impl Journal {
    pub(super) fn write(&self, records: &Partition, index: usize, edits: Vec<Edit>, now: Timestamp) -> Result<Write> {
        let (activity, expires) = (self.activity.clone(), now + LIFETIME);
        if self.private {
            records.overwrite(&Chunk::<true> { activity, index, edits, expires })
        } else {
            records.overwrite(&Chunk::<false> { activity, index, edits, expires })
        }
    }

    pub async fn edits(&self, records: &Partition) -> Result<Vec<Edit>> {
        self.read(records, Range::prefix(format!("{}#", self.activity))).await
    }

    pub(super) async fn chunk(&self, records: &Partition, index: usize) -> Result<Vec<Edit>> {
        self.read(records, Range::prefix(chunk_id(&self.activity, index))).await
    }

    async fn read(&self, records: &Partition, range: Range) -> Result<Vec<Edit>> {
        Ok(if self.private {
            records.list::<Chunk<true>>(range).await?.into_iter().flat_map(|chunk| chunk.value.edits).collect()
        } else {
            records.list::<Chunk<false>>(range).await?.into_iter().flat_map(|chunk| chunk.value.edits).collect()
        })
    }
}

pub(super) fn split(edits: impl IntoIterator<Item = Edit>) -> Result<Vec<Vec<Edit>>> {
    let (mut chunks, mut bytes) = (Vec::<Vec<Edit>>::new(), 0);
    for edit in edits {
        let size = serde_json::to_vec(&edit)?.len();
        match chunks.last_mut() {
            Some(chunk) if chunk.len() < CHUNK_EDITS && bytes + size <= CHUNK_BYTES => chunk.push(edit),
            _ => {
                chunks.push(vec![edit]);
                bytes = 0;
            }
        }
        bytes += size;
    }
    Ok(chunks)
}
