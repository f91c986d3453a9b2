//! A change's writes, with what each replaced. Undo reads them back.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::id::ActivityId;
use crate::platform::store::{
    FORMAT_VERSION, MAX_TRANSACTION_WRITES, Migration, Partition, Range, Record, Table, Write,
};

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
    #[serde(rename = "lasting")]
    pub is_final: bool,
}

/// One transaction's worth of edits. A change that writes any private record keeps all its chunks private.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chunk<const PRIVATE: bool> {
    pub activity: ActivityId,
    pub index: usize,
    pub edits: Vec<Edit>,
    pub expires: Timestamp,
    #[serde(skip)]
    format: u32,
}

impl<const PRIVATE: bool> Record for Chunk<PRIVATE> {
    const KIND: &'static str = "journal";
    const TABLE: Table = if PRIVATE { Table::Private } else { Table::Data };
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(FORMAT_VERSION)];

    fn id(&self) -> String {
        chunk_id(&self.activity, self.index)
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }

    /// That of the documents in it, so that no release puts back one that it cannot read.
    fn format(&self) -> u32 {
        self.format
    }
}

fn chunk_id(activity: &str, index: usize) -> String {
    format!("{activity}#{index:06}")
}

/// Where one change's chunks are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    pub activity: ActivityId,
    pub private: bool,
}

impl Journal {
    pub(super) fn write(
        &self,
        records: &Partition,
        index: usize,
        edits: Vec<Edit>,
        now: Timestamp,
        format: u32,
    ) -> Result<Write> {
        let activity = self.activity.clone();
        let expires = now + LIFETIME;
        if self.private {
            records.overwrite(&Chunk::<true> { activity, index, edits, expires, format })
        } else {
            records.overwrite(&Chunk::<false> { activity, index, edits, expires, format })
        }
    }

    pub async fn edits(&self, records: &Partition) -> Result<Vec<Edit>> {
        self.read(records, Range::prefix(format!("{}#", self.activity))).await
    }

    /// The first chunk of each that is still kept, by its activity. One wait.
    pub async fn first_edits(records: &Partition, journals: &[Self]) -> Result<HashMap<String, Vec<Edit>>> {
        let (shared, private) =
            tokio::try_join!(first_chunks::<false>(records, journals), first_chunks::<true>(records, journals))?;
        Ok(shared.into_iter().chain(private).collect())
    }

    /// `None` if it is missing, since no chunk is empty.
    pub(super) async fn chunk(&self, records: &Partition, index: usize) -> Result<Option<Vec<Edit>>> {
        let edits = self.read(records, Range::prefix(chunk_id(&self.activity, index)).with_expired()).await?;
        Ok(Some(edits).filter(|edits| !edits.is_empty()))
    }

    async fn read(&self, records: &Partition, range: Range) -> Result<Vec<Edit>> {
        Ok(if self.private {
            records.list::<Chunk<true>>(range).await?.into_iter().flat_map(|chunk| chunk.value.edits).collect()
        } else {
            records.list::<Chunk<false>>(range).await?.into_iter().flat_map(|chunk| chunk.value.edits).collect()
        })
    }
}

/// A key's reader refuses even an empty read of the private table.
async fn first_chunks<const PRIVATE: bool>(
    records: &Partition,
    journals: &[Journal],
) -> Result<Vec<(String, Vec<Edit>)>> {
    let ids: Vec<String> =
        journals.iter().filter(|it| it.private == PRIVATE).map(|it| chunk_id(&it.activity, 0)).collect();
    let chunks = if ids.is_empty() { Vec::new() } else { records.get_many::<Chunk<PRIVATE>>(&ids).await? };
    Ok(chunks.into_iter().map(|chunk| (chunk.value.activity.into(), chunk.value.edits)).collect())
}

/// Whether the edits need more than one transaction.
pub(super) fn is_large<'a>(mut edits: impl ExactSizeIterator<Item = &'a Edit>) -> Result<bool> {
    let count = edits.len();
    Ok(count > CHUNK_EDITS
        || (count > 1 && edits.try_fold(0, |bytes, edit| size(edit).map(|size| bytes + size))? > CHUNK_BYTES))
}

pub(super) fn split(edits: impl IntoIterator<Item = Edit>) -> Result<Vec<Vec<Edit>>> {
    let mut chunks = Vec::<Vec<Edit>>::new();
    let mut bytes = 0;
    for edit in edits {
        let size = size(&edit)?;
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

fn size(edit: &Edit) -> Result<usize> {
    Ok(serde_json::to_vec(edit)?.len())
}
