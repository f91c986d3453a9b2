//! The worker, stopped at each of its steps.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use shared::club::members::Who;
use shared::club::messages::message_send::MessageSend;
use shared::engine::queue::{LEASE, Worker};

use super::{ADULTS, PRIYA, SEND, WEI, note, outcomes};
use crate::support::{Fault, Wire, World};

struct Trial {
    world: World,
    worker: Worker,
    message: MessageSend,
}

impl Trial {
    async fn new() -> Self {
        let world = World::with_members(10).await;
        let who = Who::ids([world.member_id("Wei Chen").await, world.member_id("Priya Patel").await]);
        let message = MessageSend { who, subject: Some("A note".into()), body: "Hello".into(), ..Default::default() };
        Self { worker: world.worker(), world, message }
    }

    async fn run(&self) -> bool {
        self.worker.run_due(Instant::now() + Duration::from_secs(60)).await.is_ok()
    }

    /// Lets the work be taken up again, and returns how many copies each address got, and the two records.
    async fn recover(&self) -> ([usize; 2], Vec<String>) {
        // A call that was on its way when the worker stopped can take the lease once more.
        for _ in 0..2 {
            self.world.advance(LEASE);
            assert!(self.run().await);
        }
        let mails = self.world.mailbox.take();
        let copies = [WEI, PRIYA].map(|address| mails.iter().filter(|mail| mail.to == address).count());
        (copies, outcomes(&self.world).await[..2].to_vec())
    }
}

/// Each call in turn fails through all the SDK's attempts.
async fn survives_at_each_call(fault: Fault) {
    let trial = Trial::new().await;
    for call in 0.. {
        trial.world.apply(&trial.message).await;
        trial.world.wire.inject(Wire::ANY, call, 4, fault);
        trial.run().await;
        let faults = trial.world.wire.heal();
        let (copies, records) = trial.recover().await;
        assert_eq!(
            (copies, records),
            ([1, 1], vec!["Wei Chen: sent".into(), "Priya Patel: sent".into()]),
            "call {call}"
        );
        if faults == 0 {
            assert!(call > 10);
            break;
        }
    }
}

#[tokio::test]
async fn a_store_that_fails_at_any_call_loses_no_message_and_doubles_none() {
    survives_at_each_call(Fault::Fail).await;
}

#[tokio::test]
async fn an_answer_that_is_lost_at_any_call_loses_no_message_and_doubles_none() {
    survives_at_each_call(Fault::CommitThenTimeOut).await;
}

/// A stop between marking a copy and storing its outcome leaves no way to tell whether it left.
#[tokio::test]
async fn a_worker_that_is_killed_at_any_step_doubles_nothing_and_owns_up_to_the_copy_in_its_hands() {
    let (trial, mut unknown) = (Trial::new().await, 0);
    for steps in 1.. {
        trial.world.apply(&trial.message).await;
        let finished = tokio::select! {
            _ = trial.run() => true,
            () = trial.world.wire.after_calls(steps) => false,
        };
        let (copies, records) = trial.recover().await;
        for (copies, record) in copies.into_iter().zip(&records) {
            let is_true =
                if record.ends_with(": sent") { copies == 1 } else { record.contains("unknown") && copies <= 1 };
            assert!(is_true, "step {steps}: {copies} copies, recorded as {record}");
        }
        assert!(records.iter().any(|record| record.ends_with(": sent")), "step {steps}: {records:?}");
        unknown += records.iter().filter(|record| record.contains("unknown")).count();
        if finished {
            break;
        }
    }
    assert!(unknown > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn duplicate_stream_records_on_several_workers_send_each_copy_once() {
    let world = World::new().await;
    world.change(SEND, note(&world, &ADULTS, "Hello").await).await;
    let record = json!({ "eventID": "1", "eventName": "INSERT", "eventSource": "aws:dynamodb" });
    let workers = [world.worker(), world.worker(), world.worker()];

    for _ in 0..2 {
        let woken = workers.iter().map(|worker| worker::handle(worker, json!({ "Records": [record, record] })));
        assert!(join_all(woken).await.iter().all(Result::is_ok));
        world.advance(LEASE);
    }

    assert_eq!(world.mailbox.take().len(), ADULTS.len());
    assert_eq!(outcomes(&world).await, ADULTS.map(|name| format!("{name}: sent")));
}
