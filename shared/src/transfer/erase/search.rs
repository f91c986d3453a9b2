//! What is left of someone who was erased: the chosen texts, and whole copies such as undo images.

use std::collections::BTreeSet;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::choice::Choice;
use super::walk::{Seen, Stage, Walk};
use crate::base::id::FileId;
use crate::base::secret::Digest;
use crate::engine::action::Reader;
use crate::engine::pipeline::journal::Chunk;
use crate::engine::shape::Shape;
use crate::platform::store::{Item, Key, Migration, Record, Table};
use crate::transfer::identity::versions;
use crate::{App, Result};

/// Bounds the change that cleans what one round found.
const ENOUGH_FINDINGS: usize = 200;

/// Whom to search for, and how far the search has come. It is deleted at the end.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Search {
    #[serde(flatten)]
    pub(super) walk: Walk,
    #[serde(default)]
    pub(super) choice: Choice,
}

impl Record for Search {
    const KIND: &'static str = "erasure";
    const TABLE: Table = Table::Private;
    const MIGRATIONS: &'static [Migration] = &[Migration { to: 2, upgrade: Some(start_again) }];

    fn id(&self) -> String {
        self.walk.id()
    }
}

/// Format 1 read the records in another order.
fn start_again(search: &mut Value) {
    search.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| name != "pass" && name != "after"));
}

#[derive(Default)]
pub(super) struct Findings {
    pub to_clean: Vec<Key>,
    /// A file, the digest of its contents, and what they become.
    pub file: Option<(FileId, Digest, Vec<u8>)>,
    pub to_delete: Vec<Key>,
    /// The entries that lose an undo image.
    pub activities: BTreeSet<String>,
}

impl Search {
    pub(super) fn is_finished(&self) -> bool {
        self.walk.stage == Stage::Done
    }

    /// Reads at least one page, and on until the deadline, the end, or enough findings.
    pub(super) async fn go_on(&mut self, app: &App, tenant: &Reader, until: Instant) -> Result<Findings> {
        let mut findings = Findings::default();
        loop {
            match self.walk.step(app, tenant).await? {
                Seen::Texts(items) => {
                    items.into_iter().try_for_each(|item| self.examine_texts(tenant, item, &mut findings))?
                }
                Seen::Document(document) => {
                    let cleaned = self.choice.apply(&document.text, &document.matches);
                    let bytes = cleaned.map(|cleaned| document.bytes_of(&cleaned));
                    findings.file = bytes.map(|bytes| (document.file.id, document.file.digest, bytes));
                }
                Seen::Copies(items) => items.into_iter().try_for_each(|item| self.examine_copy(item, &mut findings))?,
                Seen::Nothing | Seen::Things(_) | Seen::UnreadableFile => {}
            }
            let is_enough =
                findings.file.is_some() || findings.to_clean.len() + findings.to_delete.len() >= ENOUGH_FINDINGS;
            if is_enough || self.is_finished() || Instant::now() >= until {
                return Ok(findings);
            }
        }
    }

    /// The record without the person in its chosen texts, if it has any.
    pub(super) fn cleaned(&self, shape: &Shape, item: &Item) -> Result<Option<Value>> {
        let mut document = shape.read(item.document.as_deref().unwrap_or_default(), item.format)?;
        let mut is_changed = false;
        shape.each_text(&mut document, &mut |text| {
            if let Some(cleaned) = self.choice.apply(text, &self.walk.traces.find(text)) {
                (*text, is_changed) = (cleaned, true);
            }
        });
        Ok(is_changed.then_some(document))
    }

    fn examine_texts(&self, tenant: &Reader, item: Item, findings: &mut Findings) -> Result<()> {
        if item.expires.is_some_and(|expires| expires <= tenant.now().as_second()) {
            findings.to_delete.push(item.key);
        } else if self.cleaned(tenant.declarations().shape(&item.key)?, &item)?.is_some() {
            findings.to_clean.push(item.key);
        }
        Ok(())
    }

    fn examine_copy(&self, item: Item, findings: &mut Findings) -> Result<()> {
        if item.key.id_as::<Chunk<true>>().is_some() {
            let Chunk::<true> { activity, edits, .. } = item.parse()?.value;
            if !self.walk.is_named_in(&item) && !edits.iter().flat_map(versions).any(|version| self.is_in(version)) {
                return Ok(());
            }
            findings.activities.insert(activity.into());
        } else if item.key.table == Table::Transient && !self.is_in(item.document.as_deref().unwrap_or_default()) {
            return Ok(());
        }
        findings.to_delete.push(item.key);
        Ok(())
    }

    /// Whether any string of a document names them, unless the admin left that text out.
    fn is_in(&self, document: &str) -> bool {
        if !self.walk.traces.may_be_in(document) {
            return false;
        }
        let choice = Choice { only_listed: false, ..self.choice.clone() };
        let names_them = |text: &str| choice.apply(text, &self.walk.traces.find(text)).is_some();
        serde_json::from_str(document).is_ok_and(|document| any_string(&document, &names_them))
    }
}

fn any_string(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
    match value {
        // Such a value is a keyword of ours.
        Value::String(text) if text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') => false,
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_string(item, test)),
        Value::Object(fields) => fields.values().any(|field| any_string(field, test)),
        _ => false,
    }
}
