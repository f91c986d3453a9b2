use std::collections::HashMap;

use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes;
use super::obstacles::Obstacles;
use super::reversal::{Reversal, Reverser, record_id};
use crate::base::id::ActivityId;
use crate::base::words::Part;
use crate::club::roster::{Member, Roster};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::activity::Activity;
use crate::engine::pipeline::journal::{Edit, Journal};
use crate::engine::pipeline::{Plan, journal, mention};
use crate::platform::store::{Item, Key};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct ActivityUndo {
    /// From activity_list, or a confirmed change's activityId.
    pub activity_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    pub undone: String,
    pub records_restored: usize,
}

impl Change for ActivityUndo {
    const ABOUT: About = About::new("activity_undo", "Undo a change", Risk::Deletes, Permission::Undo)
        .description(
            "Puts back what one change of the last 90 days did. It refuses, naming them, when later changes are in the \
             way. Sent messages, invoices, payments and settings have no undo.",
        )
        .example(r#"{"activity_id": "<activity>"}"#);
    type Output = Undone;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Undone> {
        let id = self.activity_id.trim();
        let shared_journal = Journal { activity: id.into(), private: false };
        let (roster, entry, edits) =
            tokio::try_join!(club.roster(), club.get::<Activity>(id), shared_journal.edits(club))?;
        let entry = entry.ok_or_else(|| {
            Error::not_found(Part::either(
                "No activity entry has that id. Call activity_list for the ids.",
                "That change is not in the log.",
            ))
            .at("activity_id")
        })?;
        check_allowed(club, &entry)?;
        let mut edits = if entry.private { entry.journal().edits(club).await? } else { edits };
        let leaves_mail = entry.risks.contains(&Risk::Messages) && edits.iter().any(|edit| edit.is_final);
        edits.retain(|edit| !edit.is_final);
        if edits.is_empty() {
            return Err(Error::blocked(if leaves_mail {
                "That change only sent messages, and they stay sent."
            } else {
                "That change altered nothing, so there is nothing to undo."
            }));
        }

        let log = OptionFuture::from(needs_the_log(roster, &entry, &edits).then(|| entry.later_ones(club)));
        let (people, current, mut log) =
            tokio::try_join!(entry.people(club), current_items(club, roster, &edits), log.map(Option::transpose))?;
        let deleted = edits.iter().filter(|edit| edit.write.document().is_none());
        let returning = deleted.filter_map(|edit| edit.write.key.id_as::<Member>()).collect();
        let reverser = Reverser { club, roster, returning };
        let mut obstacles = Obstacles::default();
        let mut records_restored = 0;
        for edit in &edits {
            let present = current.get(&edit.write.key);
            match reverser.reverse(edit, present)? {
                Reversal::AlreadyAsBefore => {}
                Reversal::Overtaken(field) => obstacles.overtaken.push((edit, field)),
                Reversal::NamesSomeoneGone(person) => obstacles.gone.extend([person]),
                Reversal::Restore(write) => {
                    obstacles.removed.extend(record_id(edit).filter(|_| write.document().is_none()));
                    plan.replace(write, present.and_then(|item| item.document.as_deref()).map(str::to_owned));
                    plan.must_not_change(&edit.write.key.sort);
                    records_restored += 1;
                }
            }
        }
        if log.is_none() && obstacles.is_certain() {
            log = Some(entry.later_ones(club).await?);
        }
        obstacles.refuse_if_any(club, &entry, &people, &log.unwrap_or_default()).await?;
        if records_restored == 0 {
            return Err(Error::blocked("That change has been undone already.")
                .advise("Call activity_list to see by whom.", "The activity log says by whom."));
        }
        for after_undo in club.subjects().filter_map(|subject| subject.after_undo) {
            after_undo(club, plan).await.map_err(|error| error.within("That cannot be undone. "))?;
        }

        plan.summary(format!(
            "Undo: {}",
            mention::replace(&entry.summary, |id, _| mention::mention(id, roster.name_of(id)))
        ));
        if leaves_mail {
            plan.note("Messages that the change sent stay sent, and no one is told of this undo");
        }
        people.iter().for_each(|person| plan.touch(person));
        for line in changes::of_undo(club, plan, &people).await? {
            plan.detail(line);
        }
        entry.risks.iter().for_each(|&risk| plan.risk(risk));
        let is_entry = |id: &&String| id.starts_with(ActivityId::PREFIX);
        entry
            .subjects
            .iter()
            .filter(|id| !is_entry(id))
            .map(String::as_str)
            .chain([&*entry.id])
            .for_each(|id| plan.relies_on(id));
        Ok(Undone { undone: entry.id.to_string(), records_restored })
    }
}

fn check_allowed(club: &Reader, entry: &Activity) -> Result<()> {
    if let Some(reason) = &entry.no_undo {
        return Err(Error::blocked(reason.as_str()));
    }
    if club.now() >= entry.at + journal::LIFETIME {
        return Err(Error::blocked("That change is over 90 days old, and can no longer be undone."));
    }
    if !club.caller().is_under_rules() {
        return Ok(());
    }
    // An undo carries no trace of the action that it reversed, so only the admin who sees both may reverse it.
    match club.declarations().catalogue(club.tenant().kind).find(&entry.action) {
        Ok(action) if !entry.private && entry.action != ActivityUndo::ABOUT.name => {
            club.caller().may_use(&action.about)
        }
        _ => Err(Error::forbidden(format!(
            "Only an admin can undo that change, at {}.",
            club.page_url("/dashboard/activity")
        ))),
    }
}

/// What the edits' keys hold now.
async fn current_items(club: &Reader, roster: &Roster, edits: &[Edit]) -> Result<HashMap<Key, Item>> {
    let (in_roster, others): (Vec<Key>, Vec<Key>) =
        edits.iter().map(|edit| edit.write.key.clone()).partition(Key::in_roster);
    let mut items = club.items(others).await?;
    for key in in_roster {
        items.extend(roster.item(key));
    }
    Ok(items.into_iter().map(|item| (item.key.clone(), item)).collect())
}

/// Whether the undo would remove a record, or the change was about something that may have been deleted since.
/// A group that is there is known not to be, which spares the commonest undo a read of the log.
fn needs_the_log(roster: &Roster, entry: &Activity, edits: &[Edit]) -> bool {
    edits.iter().any(|edit| edit.before.is_none()) || entry.subjects.iter().any(|id| roster.group(id).is_none())
}
