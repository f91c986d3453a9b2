//! Reversing one edit from its before and after documents, whatever kind of record it wrote.

use serde_json::{Map, Value};

use crate::Result;
use crate::engine::pipeline::journal::Edit;

type Document = Map<String, Value>;

pub(super) enum Reversal {
    /// What the record should be; `None` if it should not exist.
    Restore(Option<Document>),
    AlreadyAsBefore,
    /// A later edit changed what this one did.
    Overtaken,
}

/// Only the fields that the edit changed go back, so later edits to a record's other fields stay.
pub(super) fn reverse(edit: &Edit, current: Option<&str>) -> Result<Reversal> {
    let parse = |document: Option<&str>| document.map(serde_json::from_str::<Document>).transpose();
    let (before, after, current) = (parse(edit.before.as_deref())?, parse(edit.write.document())?, parse(current)?);
    Ok(match (before, after, current) {
        (before, _, current) if before == current => Reversal::AlreadyAsBefore,
        (before, after, current) if after == current => Reversal::Restore(before),
        (Some(before), Some(after), Some(current)) => reverse_fields(&before, &after, current),
        _ => Reversal::Overtaken,
    })
}

fn reverse_fields(before: &Document, after: &Document, current: Document) -> Reversal {
    let mut restored = current.clone();
    for field in before.keys().chain(after.keys()).filter(|field| before.get(*field) != after.get(*field)) {
        if current.get(field) != after.get(field) && current.get(field) != before.get(field) {
            return Reversal::Overtaken;
        }
        match before.get(field) {
            Some(value) => restored.insert(field.clone(), value.clone()),
            None => restored.shift_remove(field),
        };
    }
    if restored == current { Reversal::AlreadyAsBefore } else { Reversal::Restore(Some(restored)) }
}

/// The `id` field of the record that the edit wrote, if it has one.
pub(super) fn record_id(edit: &Edit) -> Option<String> {
    let document: Value = serde_json::from_str(edit.write.document().or(edit.before.as_deref())?).ok()?;
    document["id"].as_str().map(str::to_owned)
}
