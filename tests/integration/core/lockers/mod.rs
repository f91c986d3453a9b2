//! A toy subject: a locker for a member, with a note. `CONTRIBUTING.md` uses it as its example.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shared::Result;
use shared::base::id::MemberId;
use shared::engine::action::{About, Action, Change, Lookup, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;
use shared::engine::shape::Shape;
use shared::engine::subject::Subject;
use shared::formats::table::ExportTable;
use shared::platform::store::{Range, Record, Stored};

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || vec![Shape::of::<Locker>().owned_by(&["member"]).texts(&["note"])],
    actions: || vec![Action::lookup::<LockersList>(), Action::change::<LockerAssign>()],
    filter: None,
    tasks: Vec::new,
    tables: Some(|club| Box::pin(tables(club))),
    leave: None,
    merge: Some(|club, plan, from, into| Box::pin(merge(club, plan, from, into))),
    erase: Some(|club, plan, member| Box::pin(erase(club, plan, member))),
    after_undo: None,
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Locker {
    number: u8,
    member: MemberId,
    note: String,
}

impl Record for Locker {
    const KIND: &'static str = "locker";

    fn id(&self) -> String {
        format!("{:03}", self.number)
    }
}

#[derive(Deserialize, JsonSchema)]
struct LockersList {}

#[derive(Serialize, JsonSchema)]
struct Lockers {
    lockers: Vec<Locker>,
}

impl Lookup for LockersList {
    const ABOUT: About = About::new("lockers_list", "List lockers", Risk::Lookup, Permission::Look);
    type Output = Lockers;

    async fn run(self, club: &Reader) -> Result<Lockers> {
        Ok(Lockers { lockers: all(club).await?.into_iter().map(|locker| locker.value).collect() })
    }
}

#[derive(Deserialize, JsonSchema)]
struct LockerAssign {
    number: u8,
    member: String,
    note: String,
}

impl Change for LockerAssign {
    const ABOUT: About = About::new("locker_assign", "Assign a locker", Risk::ChangesData, Permission::Roster);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let member = club.roster().await?.find_member(&self.member)?;
        let locker = Locker { number: self.number, member: member.id.clone(), note: self.note.clone() };
        plan.touch(&member.id);
        plan.save(club.get(&locker.id()).await?.as_ref(), &locker)
    }
}

async fn all(club: &Reader) -> Result<Vec<Stored<Locker>>> {
    club.list(Range::all()).await
}

async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let rows = all(club).await?.into_iter().map(|locker| [locker.id(), locker.member.to_string(), locker.value.note]);
    Ok(vec![ExportTable::new("lockers", ["Number", "Member ID", "Note"], rows)])
}

async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let lockers = all(club).await?;
    let mut theirs = lockers.iter().filter(|locker| locker.member == from);
    theirs.try_for_each(|locker| plan.edit(locker, |locker| locker.member = into.into()))
}

async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    all(club).await?.iter().filter(|locker| locker.member == member).try_for_each(|locker| plan.remove(locker))
}
