//! Reading, a page at a time, all that may name a person. It can stop after any page and go on in another process.

use serde::{Deserialize, Serialize};

use super::documents::{self, Document};
use super::review::Review;
use super::traces::Traces;
use crate::club::files::{self, File};
use crate::club::members::details::Details;
use crate::engine::action::Reader;
use crate::engine::pipeline::journal::Chunk;
use crate::engine::shape::Shape;
use crate::platform::store::{Item, Range, Record, Table};
use crate::supporter::Contact;
use crate::transfer::export::Export;
use crate::transfer::identity::Identity;
use crate::transfer::import::upload::Upload;
use crate::{App, Result};

const PAGE_ITEMS: usize = 400;
/// One may have 300 KB.
const PAGE_UNDO_IMAGES: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stage {
    /// The undo images, for what the person's record said earlier.
    #[default]
    Recall,
    /// Other people, and the names of things.
    Compare,
    Texts,
    Files,
    /// Undo images, uploads, exports and previews, which are deleted whole.
    Copies,
    Done,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Walk {
    /// The person's, and their duplicates'.
    pub ids: Vec<String>,
    pub person: Identity,
    pub traces: Traces,
    pub stage: Stage,
    /// The least key that this stage has yet to read.
    next: Option<(Table, String)>,
    #[serde(skip)]
    files_left: Option<Vec<File>>,
}

pub(super) enum Seen {
    Nothing,
    /// Things that are called after the person, each with the noun for its kind.
    Things(Vec<(&'static str, String)>),
    Texts(Vec<Item>),
    Document(Box<Document>),
    UnreadableFile,
    Copies(Vec<Item>),
}

impl Walk {
    pub fn new(ids: Vec<String>, person: Identity) -> Self {
        Self { ids, person, ..Self::default() }
    }

    pub fn id(&self) -> String {
        self.ids.first().cloned().unwrap_or_default()
    }

    pub fn is_named_in(&self, item: &Item) -> bool {
        item.document.as_ref().is_some_and(|document| self.ids.iter().any(|id| document.contains(id)))
    }

    pub async fn step(&mut self, app: &App, tenant: &Reader) -> Result<Seen> {
        if self.stage == Stage::Files {
            return self.next_file(tenant).await;
        }
        let Some(mut page) = self.next_page(app, tenant).await? else {
            self.next_stage(tenant).await?;
            return Ok(Seen::Nothing);
        };
        match self.stage {
            Stage::Recall => page.iter().try_for_each(|chunk| self.recall(chunk)).map(|()| Seen::Nothing),
            Stage::Compare => self.compare(tenant, &page).map(Seen::Things),
            Stage::Texts => {
                page.retain(|item| item.document.as_deref().is_some_and(|document| self.traces.may_be_in(document)));
                page.retain(|item| !item.key.id_as::<Details>().is_some_and(|member| self.is_own(member)));
                Ok(Seen::Texts(page))
            }
            Stage::Files | Stage::Copies | Stage::Done => Ok(Seen::Copies(page)),
        }
    }

    fn is_own(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }

    /// The tables and key prefixes that this stage reads, in order.
    fn ranges(&self, tenant: &Reader) -> Vec<(Table, String)> {
        let declared = |wanted: fn(&Shape) -> bool| {
            let shapes = tenant.subjects().flat_map(|subject| (subject.records)());
            Vec::from_iter(shapes.filter(wanted).map(|shape| (shape.table, shape.kind)))
        };
        let undo_images = vec![(Table::Data, Chunk::<false>::KIND), (Table::Private, Chunk::<true>::KIND)];
        let kinds = match self.stage {
            Stage::Recall => undo_images,
            Stage::Compare => {
                declared(|shape| !shape.names.is_empty() || [Details::KIND, Contact::KIND].contains(&shape.kind))
            }
            Stage::Texts => declared(|shape| !shape.texts.is_empty()),
            Stage::Copies => {
                [undo_images, declared(|shape| [Upload::KIND, Export::KIND, Review::KIND].contains(&shape.kind))]
                    .concat()
            }
            Stage::Files | Stage::Done => Vec::new(),
        };
        let mut ranges = Vec::from_iter(kinds.into_iter().map(|(table, kind)| (table, format!("{kind}#"))));
        ranges.extend((self.stage == Stage::Copies).then(|| (Table::Transient, String::new())));
        ranges.sort();
        ranges
    }

    /// `None` at the end of the stage.
    async fn next_page(&mut self, app: &App, tenant: &Reader) -> Result<Option<Vec<Item>>> {
        let end = |(table, prefix): &(Table, String)| Some((*table, format!("{prefix}{}", char::MAX)));
        let Some(range) = self.ranges(tenant).into_iter().find(|range| end(range) > self.next) else { return Ok(None) };
        let (table, first) = self.next.clone().filter(|next| *next > range).unwrap_or_else(|| range.clone());
        let size = if range.1.starts_with(Chunk::<true>::KIND) { PAGE_UNDO_IMAGES } else { PAGE_ITEMS };
        let wanted = Range::between(first, &range.1).limit(size).with_expired();
        let mut page = app.store.range(table, &tenant.tenant().id, &wanted).await?;
        self.next = page.get(size - 1).map(|last| (table, format!("{} ", last.key.sort))).or_else(|| end(&range));
        page.retain(|item| item.document.is_some());
        Ok(Some(page))
    }

    async fn next_stage(&mut self, tenant: &Reader) -> Result<()> {
        if self.stage == Stage::Recall {
            let mut traces = Traces::of(&self.person);
            traces.spare_name(&tenant.tenant().name);
            for member in tenant.roster().await?.members().filter(|member| !self.is_own(&member.id)) {
                traces.spare_person(&Identity::of(member, None));
            }
            self.traces = traces;
        }
        self.next = None;
        self.stage = match self.stage {
            Stage::Recall => Stage::Compare,
            Stage::Compare => Stage::Texts,
            Stage::Texts => Stage::Files,
            Stage::Files => Stage::Copies,
            Stage::Copies | Stage::Done => Stage::Done,
        };
        Ok(())
    }

    fn recall(&mut self, chunk: &Item) -> Result<()> {
        if !self.is_named_in(chunk) {
            return Ok(());
        }
        chunk.parse::<Chunk<true>>()?.edits.iter().try_for_each(|edit| self.person.add_edit(edit, &self.ids))
    }

    fn compare(&mut self, tenant: &Reader, page: &[Item]) -> Result<Vec<(&'static str, String)>> {
        let mut things = Vec::new();
        for item in page {
            let shape = tenant.declarations().shape(&item.key)?;
            let mut document = shape.read(item.document.as_deref().unwrap_or_default(), item.format)?;
            if shape.owners_of(&mut document).iter().any(|owner| self.is_own(owner)) {
                continue;
            }
            shape.each_name(&mut document, &mut |name| {
                things.extend(self.traces.spare_name(name).then(|| (shape.noun, name.clone())));
            });
            let mut other = Identity::default();
            other.add_record(&item.key, document)?;
            self.traces.spare_person(&other);
        }
        Ok(things)
    }

    async fn next_file(&mut self, tenant: &Reader) -> Result<Seen> {
        if self.files_left.is_none() {
            let mut files = files::all(tenant).await?;
            files.retain(|file| self.next.as_ref().is_none_or(|(_, next)| *file.id >= **next));
            files.retain(|file| !file.member.as_ref().is_some_and(|member| self.is_own(member)));
            files.sort_by(|a, b| b.id.cmp(&a.id));
            self.files_left = Some(files);
        }
        let Some(file) = self.files_left.as_mut().and_then(Vec::pop) else {
            return self.next_stage(tenant).await.map(|()| Seen::Nothing);
        };
        self.next = Some((Table::Data, format!("{} ", file.id)));
        let bytes = if documents::is_text(&file) { tenant.file(file.area(), &file.stored_name).await? } else { None };
        let document = bytes.and_then(|bytes| Document::read(file, &bytes, &self.traces));
        Ok(document.map_or(Seen::UnreadableFile, |document| Seen::Document(document.into())))
    }
}
