//! A whole deployment for one test: its own store, clock, files and mailbox, and two clubs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aws_sdk_dynamodb::types::AttributeValue;
use axum::Router;
use club_office::demo::Club;
use club_office::local::files::FolderFiles;
use club_office::local::gateway::{self, Function};
use club_office::local::secrets::FolderSecrets;
use club_office::local::{Addresses, emulator_config};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use shared::base::clock::Clock;
use shared::base::config::Config;
use shared::base::id;
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline;
use shared::engine::pipeline::{Plan, Planner};
use shared::engine::principal::Principal;
use shared::engine::queue::Worker;
use shared::engine::subject::{Subject, Subjects};
use shared::engine::tenant::Tenant;
use shared::platform::files::Files;
use shared::platform::services::Services;
use shared::platform::store::Table;
use shared::transfer::erase::EraseMember;
use shared::{App, subjects};
use tempfile::TempDir;

use super::roles::{Denials, Role};
use super::{Mailbox, Wire};

pub const URL: &str = "https://office.test";
/// The address of the organisation `riverside`, once a test has made it.
pub const ORGANISATION_URL: &str = "https://riverside.office.test";
/// The address of the organisation `hillside`, likewise.
pub const OTHER_ORGANISATION_URL: &str = "https://hillside.office.test";
/// A Monday, 10:00 in New York.
const START: &str = "2027-03-01T15:00:00Z";

pub struct World {
    /// For setting up and looking behind the front door. Its calls are neither recorded nor faulted.
    pub app: App,
    pub services: Services,
    /// The demo club: New York, USD, its roster and nothing else.
    pub club: Club,
    pub other: Club,
    pub wire: Wire,
    pub mailbox: Arc<Mailbox>,
    pub folder: TempDir,
    /// In place of those that each function links.
    subjects: Option<&'static Subjects>,
    pub(super) router: Router,
    denials: Denials,
    store_url: String,
    time: Arc<Mutex<Timestamp>>,
}

impl World {
    pub async fn new() -> Self {
        Self::with_members(30).await
    }

    pub async fn with_members(members: usize) -> Self {
        Self::build(members, |_| {}).await
    }

    /// The demo club with its season of classes, money, files and messages.
    pub async fn with_season() -> Self {
        let world = Self::new().await;
        world.club.add_season(&world.app, &world.services).await.unwrap();
        world.mailbox.take();
        world
    }

    pub async fn build(members: usize, configure: impl FnOnce(&mut Config)) -> Self {
        let organisations = [("riverside", ORGANISATION_URL), ("hillside", OTHER_ORGANISATION_URL)];
        let organisations = BTreeMap::from(organisations.map(|(slug, url)| (slug.to_owned(), url.to_owned())));
        let mut config = Addresses { url: URL.to_owned(), organisations }.config().unwrap();
        config.table_prefix = id::random("test-");
        config.pdf_reader = super::binary("pdf-text");
        configure(&mut config);

        let (store_url, folder) = (start_store().await, TempDir::new().unwrap());
        let time = Arc::new(Mutex::new(START.parse::<Timestamp>().unwrap()));
        let clock = Clock::new({
            let time = time.clone();
            move || *time.lock().unwrap()
        });
        let (wire, mailbox) = (Wire::default(), Arc::new(Mailbox::default()));
        let files = Arc::new(FolderFiles(folder.path().join("files")));
        let app = App::new(config, clock, &emulator_config(&store_url, wire.client(None)), files, &subjects::WHOLE);
        app.store.create_missing_tables().await.unwrap();
        let secrets = Arc::new(FolderSecrets(FolderFiles(folder.path().join("secrets"))));
        let mailer = app.config.mail_from.is_some().then(|| mailbox.clone() as _);
        let texter = app.config.sends_texts.then(|| mailbox.clone() as _);
        let mut services = Services::new(&app.clock, mailer, texter, secrets);
        // No test may reach Stripe itself; nothing listens here.
        services.stripe_url = "http://127.0.0.1:9".to_owned();
        club_office::local::secrets::generate_missing(&services).await.unwrap();

        let (club, other) = (Club::demo(&app, members).await.unwrap(), Club::other(&app).await.unwrap());
        let mut world = Self {
            app,
            services,
            club,
            other,
            wire,
            mailbox,
            folder,
            subjects: None,
            router: Router::new(),
            denials: Denials::default(),
            store_url,
            time,
        };
        world.restart();
        world
    }

    /// A fresh instance of a function, with nothing cached.
    pub fn instance(&self, function: Function) -> App {
        let aws = emulator_config(&self.store_url, self.wire.client(Some(self.role(function))));
        App::new(
            self.app.config.clone(),
            self.app.clock.clone(),
            &aws,
            self.role(function).files(self.app.files.clone()),
            self.subjects.unwrap_or(match function {
                Function::Site => &subjects::FOR_SITE,
                Function::Worker => &subjects::FOR_WORKER,
                _ => &subjects::FOR_APIS,
            }),
        )
    }

    fn role(&self, function: Function) -> Role {
        Role { function, denials: self.denials.clone() }
    }

    /// A second set of instances on the same store, for [`super::Call::through`].
    pub fn other_instances(&self) -> Router {
        gateway::router(|function| self.instance(function), &self.role(Function::Site).services(&self.services))
    }

    /// Adds one more line to the list of subjects.
    pub fn add_subject(&mut self, subject: Subject) {
        let list = [subjects::WHOLE.all(), &[subject]].concat().leak();
        let subjects = Box::leak(Box::new(Subjects::new(list)));
        let aws = emulator_config(&self.store_url, self.wire.client(None));
        self.app = App::new(self.app.config.clone(), self.app.clock.clone(), &aws, self.app.files.clone(), subjects);
        self.subjects = Some(subjects);
        self.restart();
    }

    /// Replaces every instance, which also takes up a change to `services`.
    pub fn restart(&mut self) {
        self.router = self.other_instances();
    }

    pub fn now(&self) -> Timestamp {
        self.app.clock.now()
    }

    pub fn advance(&self, by: SignedDuration) {
        *self.time.lock().unwrap() += by;
    }

    pub fn set_time(&self, time: &str) {
        *self.time.lock().unwrap() = time.parse().unwrap();
    }

    pub fn worker(&self) -> Worker {
        Worker::new(self.instance(Function::Worker), self.role(Function::Worker).services(&self.services))
    }

    /// Runs all that is due, and returns how many tasks that was.
    pub async fn work(&self) -> usize {
        self.worker().run_due(Instant::now() + Duration::from_secs(120)).await.unwrap()
    }

    pub async fn operator(&self) -> Principal {
        Principal::operator(&self.app, &self.club.id).await.unwrap()
    }

    /// Makes a change to the demo club as the operator, and returns its result.
    pub async fn apply(&self, change: &dyn Planner) -> Value {
        pipeline::apply_whole(&self.app, &self.operator().await, change).await.unwrap().result
    }

    /// Erases a member as the operator, and lets the worker finish. Their dependants then pay for themselves.
    pub async fn erase(&self, member: &str) {
        let club = shared::engine::action::Reader::new(&self.app, &self.operator().await).unwrap();
        let family = &club.roster().await.unwrap().find_member(member).unwrap().family;
        let new_payers = family.iter().map(|link| (link.person.to_string(), link.person.to_string())).collect();
        self.apply(&EraseMember { member: member.into(), new_payers, ..EraseMember::default() }).await;
        self.work().await;
    }

    pub async fn edit_club(&self, edit: impl Fn(&mut Tenant) + Send + Sync + 'static) {
        self.apply(&EditTenant(Box::new(edit))).await;
    }

    pub fn dynamodb(&self) -> aws_sdk_dynamodb::Client {
        aws_sdk_dynamodb::Client::new(&emulator_config(&self.store_url, self.wire.client(None)))
    }

    /// Every item in these tables, expired ones too, as `table pk sk` and its document.
    pub async fn stored(&self, tables: &[Table]) -> BTreeMap<String, String> {
        let client = self.dynamodb();
        let mut stored = BTreeMap::new();
        for &table in tables {
            let scan = client.scan().table_name(self.app.store.table_name(table)).into_paginator().items();
            for item in scan.send().try_collect().await.unwrap() {
                let text = |name| {
                    item.get(name).and_then(|value: &AttributeValue| value.as_s().ok()).cloned().unwrap_or_default()
                };
                stored.insert(format!("{} {} {}", table.name(), text("pk"), text("sk")), text("doc"));
            }
        }
        stored
    }

    /// What an attempt writes, beside counters, tokens and receipts.
    pub async fn writes_of<T>(&self, attempt: impl Future<Output = T>) -> (T, Vec<Value>) {
        let (outcome, calls) = self.wire.record(attempt).await;
        let transient = self.app.store.table_name(Table::Transient);
        let writes = calls.iter().flat_map(|call| call.writes()).filter(|write| write["TableName"] != transient);
        (outcome, writes.cloned().collect())
    }

    /// All that a change could alter: every table but the transient one, and the files.
    pub async fn snapshot(&self) -> BTreeMap<String, String> {
        let mut snapshot = self.stored(&[Table::Data, Table::Private, Table::Credentials, Table::Work]).await;
        let files: &dyn Files = &*self.app.files;
        for path in files.list("").await.unwrap() {
            let bytes = files.get(&path).await.unwrap().unwrap();
            snapshot.insert(format!("file {path}"), String::from_utf8_lossy(&bytes).into_owned());
        }
        snapshot
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let denials = self.denials.lock().unwrap();
        assert!(denials.is_empty() || std::thread::panicking(), "template.yaml would deny {denials:?}");
    }
}

/// `TEST_DYNAMODB_URL` runs the suite on another emulator.
async fn start_store() -> String {
    if let Ok(url) = std::env::var("TEST_DYNAMODB_URL") {
        assert!(shared::platform::origin::is_loopback(&url.parse().unwrap()), "TEST_DYNAMODB_URL must be on loopback");
        return url;
    }
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(dynoxide::server::serve_on(listener, dynoxide::Database::memory().unwrap()));
    url
}

struct EditTenant(Box<dyn Fn(&mut Tenant) + Send + Sync>);

impl Change for EditTenant {
    const ABOUT: About = About::new("test_setup", "Set up a test", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, _: &Reader, plan: &mut Plan) -> shared::Result<()> {
        (self.0)(plan.tenant_mut());
        Ok(())
    }
}
