//! One club's work does not hold up another's.

use std::sync::Mutex;
use std::time::Duration;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::json;
use shared::engine::queue::{self, Handler, LEASE, Next, Parked, Task, TaskRun};
use shared::engine::subject::Subject;
use tokio::sync::Notify;

use super::lockers;
use crate::accounts::log::Log;
use crate::support::World;

static KILL: Notify = Notify::const_new();
static STARTED: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[derive(Serialize, Deserialize)]
struct Killer;

impl Task for Killer {
    const KIND: &'static str = "killer";

    async fn run(self, _: &TaskRun<'_>) -> shared::Result<Next> {
        KILL.notify_one();
        std::future::pending().await
    }
}

#[derive(Serialize, Deserialize)]
struct Chore;

impl Task for Chore {
    const KIND: &'static str = "chore";

    fn is_bulk(&self) -> bool {
        true
    }

    async fn run(self, run: &TaskRun<'_>) -> shared::Result<Next> {
        STARTED.lock().unwrap().push(run.principal.tenant().slug.clone());
        tokio::time::sleep(Duration::from_millis(200)).await;
        Ok(Next::Done)
    }
}

async fn world_with_test_tasks() -> World {
    let mut world = World::with_members(10).await;
    world.add_subject(Subject { tasks: || vec![Handler::of::<Killer>(), Handler::of::<Chore>()], ..lockers::SUBJECT });
    world
}

async fn enqueue(world: &World, tenant: &str, task: &impl Task) {
    world.app.store.write_each(&[queue::enqueue(&world.app.store, tenant, task, world.now()).unwrap()]).await.unwrap();
}

/// Whether the worker was killed, with all that it was running.
async fn is_killed(world: &World) -> bool {
    tokio::select! { _ = world.work() => false, () = KILL.notified() => true }
}

#[tokio::test]
async fn a_task_that_kills_the_worker_runs_alone_and_is_parked_until_the_operator_retries_it() {
    let world = world_with_test_tasks().await;
    let log = Log::start();
    enqueue(&world, &world.other.id, &Killer).await;
    world.change("message_send", json!({ "match": { "query": "Wei Chen" }, "subject": "Hi", "body": "Hello" })).await;
    let _never_released = world.wire.hold("message#msg_");

    let mut deaths = 0;
    for _ in 0..6 {
        while is_killed(&world).await {
            deaths += 1;
        }
        world.advance(LEASE);
    }

    assert_eq!((deaths, world.mailbox.take().len()), (3, 1));
    assert!(log.text().contains(r#""alarm":"a task kept killing the worker, and is parked""#));
    let parked = Parked::all(&world.app.store).await.unwrap();
    assert_eq!(Vec::from_iter(parked.iter().map(|task| (&*task.kind, task.failures))), [("killer", 3)]);

    Parked::retry(&world.app, &parked[0].id).await.unwrap();
    assert!(is_killed(&world).await && Parked::all(&world.app.store).await.unwrap().is_empty());
}

#[tokio::test]
async fn clubs_take_turns() {
    let world = world_with_test_tasks().await;
    for _ in 0..18 {
        enqueue(&world, &world.club.id, &Chore).await;
    }
    world.advance(SignedDuration::from_secs(1));
    enqueue(&world, &world.other.id, &Chore).await;

    assert_eq!(world.work().await, 19);

    assert!(STARTED.lock().unwrap().iter().position(|slug| slug != "demo").unwrap() < 6);
}

#[tokio::test]
async fn notices_leave_before_another_clubs_mailings() {
    const BOOKED: usize = 12;
    let world = World::with_members(250).await;
    world.mailbox.limit_rate(5);
    let change = async |name, arguments| {
        let confirm = world.previewed(&world.other.keys.write, name, arguments).await;
        world.action(&world.other.keys.write, name, &confirm).send().await.ok()["result"].take()
    };
    for number in 0..BOOKED {
        change(
            "member_save",
            json!({ "name": format!("Fencer {number}"), "email": format!("{number}@other.example") }),
        )
        .await;
    }
    let session =
        change("class_create", json!({ "name": "Foil", "start": "2027-03-09T18:00" })).await["sessions"][0]["id"]
            .take();
    change("bookings_add", json!({ "session": session, "match": { "query": "Fencer" } })).await;
    for _ in 0..4 {
        world.change("message_send", json!({ "match": { "all": true }, "subject": "News", "body": "Hello" })).await;
    }
    let a_second = async || {
        world.work().await;
        world.advance(SignedDuration::from_secs(1));
        world.mailbox.take().into_iter().filter(|mail| mail.subject != "News").count()
    };
    a_second().await;

    change("class_cancel", json!({ "session": session })).await;

    let mut notices = 0;
    for _ in 0..4 {
        notices += a_second().await;
    }
    assert_eq!(notices, BOOKED);
    world.advance(SignedDuration::from_secs(3));
    world.work().await;
    assert_eq!(world.mailbox.take().len(), 5, "the mailings go on");
}
