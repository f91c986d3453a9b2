//! The search before an erasure, which lists the texts that it would change. A request starts it, and in a large
//! tenant the worker finishes it.

use std::collections::BTreeSet;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::choice::{Choice, text_id};
use super::sweep;
use super::traces::Match;
use super::walk::{Seen, Stage, Walk};
use crate::base::text;
use crate::engine::action::{Change, Reader};
use crate::engine::pipeline::Plan;
use crate::engine::principal::Principal;
use crate::engine::queue::{self, Next, Task, TaskRun};
use crate::platform::store::{Item, Record, Table};
use crate::{App, Error, Result};

const LIFETIME: SignedDuration = SignedDuration::from_hours(1);
/// With the excerpts' sizes, these keep the record storable.
const MOST_SURE: usize = 400;
const MOST_DOUBTFUL: usize = 100;
const MOST_THINGS: usize = 50;
const MATCHES_SHOWN: usize = 2;
const MATCH_BYTES: usize = 120;
const CONTEXT_BYTES: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
pub struct Review {
    walk: Walk,
    /// The tenant's, when the search began.
    revision: u64,
    expires: Timestamp,
    pub texts: Vec<FoundText>,
    /// More texts surely name them than can be listed.
    pub has_more: bool,
    /// What is called after them, or names them in a way that cannot be cleaned: each a noun and a name.
    pub left_to_admin: BTreeSet<(String, String)>,
    pub files_not_searched: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FoundText {
    pub id: String,
    /// It can hardly mean anyone or anything else.
    pub is_sure: bool,
    /// "Invoice", or a file's name.
    pub place: String,
    /// By turns, what stays and what goes.
    pub excerpt: Vec<String>,
    /// How many matches the excerpt leaves out.
    pub unshown: usize,
}

impl Record for Review {
    const KIND: &'static str = "erasure-review";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.walk.id()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

impl Review {
    /// Stands among the ticked texts for all those that could not be listed.
    pub const THE_REST: &str = "rest";

    /// The search for a member or contact, by id. An earlier one serves if it is under way, if nothing has changed
    /// since, or if the caller `was_waiting` for it. Else a new one runs until the deadline, and on in the worker.
    pub async fn open(app: &App, admin: &Principal, person: &str, was_waiting: bool, until: Instant) -> Result<Self> {
        admin.may_use(&super::EraseMember::ABOUT)?;
        let tenant = Reader::new(app, admin)?;
        let revision = tenant.tenant().state.revision;
        let serves = |earlier: &Self| was_waiting || !earlier.is_finished() || earlier.revision == revision;
        if let Some(earlier) = tenant.get::<Self>(person).await?.filter(|earlier| serves(earlier)) {
            return Ok(earlier.value);
        }
        let mut review = Self {
            walk: super::walk_for(&tenant, person).await?,
            revision,
            expires: tenant.now() + LIFETIME,
            texts: Vec::new(),
            has_more: false,
            left_to_admin: BTreeSet::new(),
            files_not_searched: 0,
        };
        review.go_on(app, &tenant, until).await?;
        let mut writes = vec![app.store.partition(&tenant.tenant().id).overwrite(&review)?];
        if !review.is_finished() {
            let task = FinishReview { person: person.to_owned() };
            writes.push(queue::enqueue(&app.store, &tenant.tenant().id, &task, tenant.now())?);
        }
        app.store.write_each(&writes).await?;
        Ok(review)
    }

    pub fn is_finished(&self) -> bool {
        self.walk.stage >= Stage::Copies
    }

    /// Says in the plan what comes of ticking these texts of the person's finished search.
    pub(super) async fn choose(
        tenant: &Reader,
        plan: &mut Plan,
        person: &str,
        ticked: &BTreeSet<String>,
    ) -> Result<Choice> {
        let out_of_date = || Error::blocked("The search for their name is out of date. Check the new one, and go on.");
        let review = tenant.get::<Self>(person).await?.filter(|review| review.is_finished()).ok_or_else(out_of_date)?;
        let (chosen, left): (Vec<_>, Vec<_>) = review.texts.iter().partition(|found| ticked.contains(&found.id));
        let takes_rest = review.has_more && ticked.contains(Self::THE_REST);
        plan.note(match (chosen.len(), takes_rest) {
            (0, false) => "No other text changes".to_owned(),
            (count, false) => format!("Takes them out of {}", text::count(count, "other text")),
            (count, true) => format!("Takes them out of {}, and of all the rest", text::count(count, "listed text")),
        });
        if !left.is_empty() {
            plan.note(format!("Leaves out {}", text::count(left.len(), "text")));
        }
        for found in &chosen {
            plan.detail(format!("{}: “{}”", found.place, found.excerpt.concat()));
            plan.must_not_change(&found.id);
        }
        let ids = |texts: Vec<&FoundText>| texts.into_iter().map(|found| found.id.clone()).collect();
        Ok(Choice { ticked: ids(chosen), unticked: ids(left), only_listed: !takes_rest })
    }

    async fn go_on(&mut self, app: &App, tenant: &Reader, until: Instant) -> Result<()> {
        // An earlier erasure may yet change the very texts that this one would list.
        if sweep::is_under_way(tenant).await? {
            return Ok(());
        }
        while !self.is_finished() && Instant::now() < until {
            match self.walk.step(app, tenant).await? {
                Seen::Things(things) => things.into_iter().for_each(|(noun, name)| self.leave_to_admin(noun, name)),
                Seen::Texts(items) => items.iter().try_for_each(|item| self.list_texts_of(tenant, item))?,
                Seen::Document(document) => {
                    self.list(&format!("File {}", document.file.name), &document.text, &document.matches);
                    if document.needs_a_look {
                        self.leave_to_admin("file", document.file.name);
                    }
                }
                Seen::UnreadableFile => self.files_not_searched += 1,
                Seen::Nothing | Seen::Copies(_) => {}
            }
        }
        self.expires = app.clock.now() + LIFETIME;
        Ok(())
    }

    fn leave_to_admin(&mut self, noun: &str, name: String) {
        if self.left_to_admin.len() < MOST_THINGS {
            self.left_to_admin.insert((text::capitalised(noun), name));
        }
    }

    fn list_texts_of(&mut self, tenant: &Reader, item: &Item) -> Result<()> {
        if item.expires.is_some_and(|expires| expires <= tenant.now().as_second()) {
            return Ok(());
        }
        let shape = tenant.declarations().shape(&item.key)?;
        let mut document = shape.read(item.document.as_deref().unwrap_or_default(), item.format)?;
        shape.each_text(&mut document, &mut |text| {
            let matches = self.walk.traces.find(text);
            self.list(&text::capitalised(shape.noun), text, &matches);
        });
        Ok(())
    }

    fn list(&mut self, place: &str, text: &str, matches: &[Match]) {
        for (is_sure, most) in [(true, MOST_SURE), (false, MOST_DOUBTFUL)] {
            let mut alike = Vec::from_iter(matches.iter().filter(|found| found.is_sure == is_sure));
            alike.dedup_by(|later, earlier| later.span.start < earlier.span.end);
            if alike.is_empty() {
                continue;
            }
            let id = text_id(text, is_sure);
            if self.texts.iter().any(|listed| listed.id == id) {
                continue;
            }
            if self.texts.iter().filter(|listed| listed.is_sure == is_sure).count() >= most {
                self.has_more |= is_sure;
                continue;
            }
            let unshown = alike.split_off(alike.len().min(MATCHES_SHOWN)).len();
            self.texts.push(FoundText {
                id,
                is_sure,
                place: place.to_owned(),
                excerpt: excerpt(text, &alike),
                unshown,
            });
        }
    }
}

fn excerpt(text: &str, matches: &[&Match]) -> Vec<String> {
    let start_of = |part: &str, bytes| {
        let line = part.split(char::is_control).next().unwrap_or_default();
        let shown = &line[..line.floor_char_boundary(bytes)];
        format!("{shown}{}", if shown.len() < part.trim_end().len() { "…" } else { "" })
    };
    let end_of = |part: &str| {
        let line = part.rsplit(char::is_control).next().unwrap_or_default();
        let shown = &line[line.ceil_char_boundary(line.len().saturating_sub(CONTEXT_BYTES))..];
        format!("{}{shown}", if shown.len() < part.len() { " … " } else { "" })
    };
    let mut pieces = Vec::new();
    let mut done = 0;
    for found in matches {
        pieces.extend([
            end_of(&text[done..found.span.start]),
            start_of(&text::one_line(&text[found.span.clone()]), MATCH_BYTES),
        ]);
        done = found.span.end;
    }
    let is_row = matches.last().is_some_and(|last| last.replacement.is_empty());
    pieces.push(start_of(&text[done..], if is_row { 0 } else { CONTEXT_BYTES }));
    pieces
}

#[derive(Serialize, Deserialize)]
pub(in crate::transfer) struct FinishReview {
    person: String,
}

impl Task for FinishReview {
    const KIND: &'static str = "review-erasure";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        const WHILE_WAITING: SignedDuration = SignedDuration::from_secs(5);
        let tenant = Reader::new(run.app, &run.principal)?;
        let Some(before) = tenant.get::<Review>(&self.person).await? else { return Ok(Next::Done) };
        if sweep::is_under_way(&tenant).await? {
            return Ok(Next::At(tenant.now() + WHILE_WAITING));
        }
        let mut review = before.value.clone();
        review.go_on(run.app, &tenant, run.deadline).await?;
        let is_saved = run.app.store.commit(&[tenant.save(Some(&before), &review)?]).await?.is_done();
        Ok(if is_saved && review.is_finished() { Next::Done } else { Next::At(run.app.clock.now()) })
    }
}
