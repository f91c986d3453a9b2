//! A restore brings back what a backup holds, but not whom the tenant has erased or merged since.
//!
//! Before a tenant's records are deleted, its departures are set aside in a partition of their own. They stay there
//! until a restore has repeated every one.

use std::collections::BTreeSet;

use serde::Serialize;

use super::departed::{Departure, MarkKey};
use super::erase::{Dependant, EraseContact, EraseMember, Sweep, Texts};
use super::merge::Merge;
use super::merge_contacts::MergeContacts;
use super::scratch;
use crate::club::messages;
use crate::club::roster::Roster;
use crate::engine::action::Reader;
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::{self, FinishJob, Planner};
use crate::engine::principal::Principal;
use crate::engine::queue;
use crate::engine::tenant::TenantKind;
use crate::platform::store::{Partition, Range, Record, Write};
use crate::supporter::Contact;
use crate::{App, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Deletion {
    BeforeRestore,
    /// Only ids are kept, which say nothing to whoever has no backup.
    ForGood,
}

#[derive(Default, Serialize)]
pub struct Repeated {
    pub erased: usize,
    pub merged: usize,
    /// What an admin must now do by hand.
    pub to_do: Vec<String>,
}

fn aside(app: &App, tenant: &str) -> Partition {
    app.store.partition(&format!("departed#{tenant}"))
}

async fn all<T: Record>(records: &Partition) -> Result<Vec<T>> {
    Ok(records.list::<T>(Range::all()).await?.into_iter().map(|stored| stored.value).collect())
}

pub async fn set_departures_aside(app: &App, tenant: &str, deletion: Deletion) -> Result<()> {
    // An erasure too large for one transaction may not have saved its departure yet.
    let _may_be_stuck = pipeline::finish_job(app, tenant, &|_| {}).await;
    let (records, aside) = (app.store.partition(tenant), aside(app, tenant));
    let mut writes = Vec::new();
    for departure in all::<Departure>(&records).await? {
        let bare = Departure { marks: Default::default(), texts_left: Default::default(), ..departure.clone() };
        writes.push(aside.overwrite(if deletion == Deletion::ForGood { &bare } else { &departure })?);
    }
    if deletion == Deletion::ForGood {
        writes.extend(all::<MarkKey>(&aside).await?.iter().map(|key| aside.discard::<MarkKey>(&key.id())));
    } else {
        writes.extend(copies::<MarkKey>(&records, &aside).await?);
    }
    app.store.write_each(&writes).await
}

async fn copies<T: Record>(from: &Partition, to: &Partition) -> Result<Vec<Write>> {
    all::<T>(from).await?.iter().map(|record| to.overwrite(record)).collect()
}

/// Whom a restore is to erase again.
pub async fn erased_ids(app: &App, tenant: &str) -> Result<BTreeSet<String>> {
    let departures = all::<Departure>(&aside(app, tenant)).await?;
    Ok(departures.iter().filter(|gone| gone.merged_into.is_none()).flat_map(Departure::ids).cloned().collect())
}

/// For a tenant that has just been restored and opened.
pub async fn settle(app: &App, tenant: &str) -> Result<Repeated> {
    let records = app.store.partition(tenant);
    let aside = aside(app, tenant);
    let now = app.clock.now();
    let operator = Principal::operator(app, tenant).await?;
    let summary = "Restore from a backup, which ends all keys and app connections".to_owned();
    let entry = Activity::aside(app, operator.tenant(), operator.actor(), "tenant_restore", summary)?;
    let _its_id_is_new = app.store.commit(&[entry]).await?;

    // It may hold uploads, exports and unfinished work, without the tasks that see to them.
    let mut writes = vec![
        scratch::tidy_at(app, tenant, now + scratch::LIFETIME)?,
        queue::enqueue(&app.store, tenant, &Sweep, now)?,
        queue::enqueue(&app.store, tenant, &FinishJob, now)?,
    ];
    writes.extend(messages::transfer::hold_back_queued(&records).await?);
    writes.extend(copies::<MarkKey>(&aside, &records).await?);
    app.store.write_each(&writes).await?;

    let mut departures = all::<Departure>(&aside).await?;
    departures.sort_by_key(|departure| (departure.merged_into.is_none(), departure.at));
    let mut replay = Replay { app, tenant, departures: &departures, repeated: Repeated::default() };
    for departure in &departures {
        let stands = match &departure.merged_into {
            Some(into) => replay.merge(&departure.person, into).await?,
            None => replay.erase(departure).await.map(|()| true)?,
        };
        if stands {
            let mut kept = departure.clone();
            records.get::<Departure>(&kept.person).await?.iter().for_each(|restored| kept.take_marks_of(restored));
            app.store.write_each(&[records.overwrite(&kept)?]).await?;
        }
    }
    if replay.repeated.erased > 0 {
        Sweep::now(app, tenant).await?;
    }
    let mut done = Vec::from_iter(departures.iter().map(|departure| aside.discard::<Departure>(&departure.person)));
    done.extend(all::<MarkKey>(&aside).await?.iter().map(|key| aside.discard::<MarkKey>(&key.id())));
    app.store.write_each(&done).await?;
    Ok(replay.repeated)
}

struct Replay<'a> {
    app: &'a App,
    tenant: &'a str,
    departures: &'a [Departure],
    repeated: Repeated,
}

impl Replay<'_> {
    async fn reader(&self) -> Result<Reader> {
        Reader::new(self.app, &Principal::operator(self.app, self.tenant).await?)
    }

    async fn apply(&self, change: &dyn Planner) -> Result<()> {
        pipeline::apply_whole(self.app, &Principal::operator(self.app, self.tenant).await?, change).await.map(drop)
    }

    /// Returns whether the duplicate is gone, and there is someone whom they became.
    async fn merge(&mut self, duplicate: &str, into: &str) -> Result<bool> {
        let tenant = self.reader().await?;
        let departure_of = |id: &str| self.departures.iter().find(|departure| departure.person == id);
        let later = std::iter::successors(Some(into), |id| departure_of(id)?.merged_into.as_deref());
        let mut stays = None;
        for id in Vec::from_iter(later.take(self.departures.len() + 1)) {
            if stays.is_none() && name_of(&tenant, id).await?.is_some() {
                stays = Some(id.to_owned());
            }
        }
        let Some(name) = name_of(&tenant, duplicate).await? else {
            return Ok(stays.is_some() || departure_of(into).is_some());
        };
        let Some(into) = stays else { return Ok(false) };
        let merged = if tenant.tenant().kind == TenantKind::Club {
            self.apply(&Merge { duplicate: duplicate.to_owned(), into }).await
        } else {
            self.apply(&MergeContacts { duplicate: duplicate.into(), into: into.into() }).await
        };
        match &merged {
            Ok(()) => self.repeated.merged += 1,
            Err(error) => self.repeated.to_do.push(format!("Merge {name} again. {}", error.for_people())),
        }
        Ok(merged.is_ok())
    }

    async fn erase(&mut self, departure: &Departure) -> Result<()> {
        for id in departure.ids() {
            let tenant = self.reader().await?;
            if name_of(&tenant, id).await?.is_none() {
                continue;
            }
            let texts = Texts::SureExcept(departure.texts_left.clone());
            if tenant.tenant().kind == TenantKind::Club {
                let new_payers = self.new_payers(tenant.roster().await?, id, departure)?;
                self.apply(&EraseMember { member: id.clone(), new_payers: new_payers.into_iter().collect(), texts })
                    .await?;
            } else {
                self.apply(&EraseContact { contact: id.clone(), texts }).await?;
            }
            self.repeated.erased += 1;
        }
        Ok(())
    }

    /// Those whom the admin chose, as far as the backup has them.
    fn new_payers(&mut self, roster: &Roster, erased: &str, departure: &Departure) -> Result<Vec<(String, String)>> {
        let mut payers = Vec::new();
        for Dependant { member, likely_payer } in Dependant::all_of(roster, roster.find_member(erased)?) {
            let chosen = departure.new_payers.get(&*member.id).and_then(|id| roster.member_or_successor(id));
            if chosen.is_none() && member.is_minor() {
                self.repeated.to_do.push(format!("Check who pays for {}, whose payer was erased.", member.name));
            }
            let payer = chosen.map(|chosen| &chosen.value).or(likely_payer).unwrap_or(member);
            payers.push((member.id.to_string(), payer.id.to_string()));
        }
        Ok(payers)
    }
}

/// `None` unless the restored tenant has this member or contact.
async fn name_of(tenant: &Reader, id: &str) -> Result<Option<String>> {
    Ok(match tenant.tenant().kind {
        TenantKind::Club => tenant.roster().await?.member(id).map(|member| member.name.clone()),
        TenantKind::Organisation => {
            tenant.get::<Contact>(id).await?.filter(|contact| !contact.erased).map(|contact| contact.label().to_owned())
        }
    })
}
