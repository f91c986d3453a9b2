mod columns;
mod command;
mod departed;
mod donations;
mod erasing;
mod erasing_safely;
mod exporting;
mod families;
mod gift_files;
mod gifts_again;
mod later_edits;
mod members;
mod members_by_hand;
mod merging;
mod pages;
mod reading;
mod split_families;

use std::sync::Arc;

use club_office::demo::{ORGANISATION, organisation};
use shared::Result;
use shared::base::id;
use shared::club::members::details::Details;
use shared::club::members::member_edit::{MemberEdit, MemberForm};
use shared::club::roster::Member;
use shared::engine::action::Reader;
use shared::engine::pipeline::{self, Planner};
use shared::engine::principal::Principal;
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::platform::store::{Range, Record};
use shared::transfer::import::{Import, Options, Report, Subject};

use crate::accounts::{Browser, Shown};
use crate::support::{ORGANISATION_URL, World};

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/integration/transfer/samples/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Created, updated, unchanged and rejected.
fn counts(report: &Report) -> [usize; 4] {
    [report.created, report.updated, report.unchanged, report.rejected.len()]
}

/// One tenant's data, behind the front door.
struct Office<'a> {
    world: &'a World,
    id: String,
}

impl<'a> Office<'a> {
    fn demo(world: &'a World) -> Self {
        Self { world, id: world.club.id.clone() }
    }

    async fn empty(world: &'a World, kind: TenantKind) -> Self {
        let (zone, currency) =
            if kind == TenantKind::Club { ("America/New_York", "USD") } else { ("Europe/London", "GBP") };
        let new = NewTenant { kind, slug: &id::random(""), name: "Hudson Fencing Club", zone, currency };
        Self { world, id: Tenant::create(&world.app, new).await.unwrap().id.into() }
    }

    /// The demo's organisation, and its admin signed in.
    async fn riverside(world: &'a World) -> (Self, Browser<'a>) {
        organisation::create(&world.app, &world.club.account).await.unwrap();
        let id = Tenant::by_slug(&world.app, ORGANISATION).await.unwrap().unwrap().id.clone();
        (Self { world, id: id.into() }, Browser::signed_in(world, ORGANISATION_URL, &world.club.admin).await)
    }

    async fn prepare(&self, file: &[u8], options: Options) -> Result<(Principal, Import)> {
        let operator = Principal::operator(&self.world.app, &self.id).await?;
        let sheet = Arc::new(Subject::of(operator.tenant()).read(file)?);
        Ok((operator, Import { sheet, options, previewed: None }))
    }

    async fn preview(&self, file: impl AsRef<[u8]>) -> Result<Report> {
        let (operator, import) = self.prepare(file.as_ref(), Options::default()).await?;
        Ok(import.preview(&self.world.app, &operator).await?.0)
    }

    /// The key and the text of the file's only open question, which must keep it from being imported.
    async fn question(&self, file: impl AsRef<[u8]>) -> (String, String) {
        let (operator, import) = self.prepare(file.as_ref(), Options::default()).await.unwrap();
        let report = import.preview(&self.world.app, &operator).await.unwrap().0;
        let open: Vec<_> = report.open_questions().collect();
        assert_eq!((open.len(), report.open), (1, 1), "{open:#?}");
        let refusal = import.apply(&self.world.app, &operator).await.err().unwrap();
        assert!(refusal.for_people().contains("a question is open"), "{refusal}");
        (open[0].topic.key(), open[0].text.clone())
    }

    /// Imports it with answers such as `status:gold=active`.
    async fn import_answering(&self, file: impl AsRef<[u8]>, answers: &[&str]) -> Report {
        let mut options = Options::default();
        answers.iter().for_each(|answer| options.answer(answer).unwrap());
        self.import_with(file, options).await
    }

    async fn import_with(&self, file: impl AsRef<[u8]>, options: Options) -> Report {
        let (operator, import) = self.prepare(file.as_ref(), options).await.unwrap();
        let committed = import.apply(&self.world.app, &operator).await.unwrap();
        pipeline::finish_job(&self.world.app, &self.id, &|_| {}).await.unwrap();
        serde_json::from_value(committed.result).unwrap()
    }

    async fn import(&self, file: impl AsRef<[u8]>) -> Report {
        self.import_with(file, Options::default()).await
    }

    async fn all<T: Record>(&self) -> Vec<T> {
        let records = self.world.app.store.partition(&self.id).list::<T>(Range::all()).await.unwrap();
        records.into_iter().map(|record| record.value).collect()
    }

    /// The names of their guardians, with the payer's first.
    async fn guardians(&self, name: &str) -> Vec<String> {
        let (child, everyone) = (self.person(name).await.0, self.all::<Member>().await);
        let mut guardians: Vec<_> = child.guardians().collect();
        guardians.sort_by_key(|link| !link.pays);
        let name_of = |id| everyone.iter().find(|member| member.id == id).unwrap().name.clone();
        guardians.iter().map(|link| name_of(link.person.clone())).collect()
    }

    async fn operator(&self) -> Principal {
        Principal::operator(&self.world.app, &self.id).await.unwrap()
    }

    async fn apply(&self, change: &dyn Planner) {
        pipeline::apply(&self.world.app, &self.operator().await, change).await.unwrap();
    }

    /// Saves the member's form.
    async fn edit(&self, name: &str, alter: impl FnOnce(&mut MemberForm)) {
        let (member, details) = self.person(name).await;
        let reader = Reader::new(&self.world.app, &self.operator().await).unwrap();
        let mut form = MemberForm::of(&member, &details, reader.roster().await.unwrap());
        alter(&mut form);
        self.apply(&MemberEdit { member: Some(member.id.to_string()), form }).await;
    }

    async fn person(&self, name: &str) -> (Member, Details) {
        let mut named = self.all::<Member>().await;
        named.retain(|member| member.name == name);
        assert_eq!(named.len(), 1, "members called {name}");
        let details = self.all::<Details>().await.into_iter().find(|details| details.member == named[0].id);
        (named.remove(0), details.unwrap_or_default())
    }
}

async fn upload(browser: &Browser<'_>, home: &str, file: impl AsRef<[u8]>) -> Shown {
    let page = browser.get(&format!("{home}/import")).await;
    browser.upload(&page, "Upload", &[], ("file", "list.csv", file.as_ref())).await
}

pub async fn export(browser: &Browser<'_>, home: &str) -> Shown {
    browser.submit(&browser.get(&format!("{home}/export")).await, "Export everything", &[]).await
}

/// A list of this many members, each with private fields.
fn long_list(rows: usize) -> String {
    let rows =
        (0..rows).map(|row| format!("{row:05},Given{row} Family{},person{row}@example.org,1990-01-15\n", row % 97));
    rows.fold("ID,Name,Email,Birthday\n".to_owned(), |file, row| file + &row)
}
