//! Whatever the order in which concurrent confirms commit, a session is as a plain queue would leave it.

use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{class, column};
use crate::support::World;

const ROUNDS: usize = 4;
const AT_ONCE: usize = 4;
const MEMBERS: usize = 7;

enum Step {
    Book(String),
    Cancel(String),
    Resize(usize),
}

impl Step {
    fn call(&self, session: &str) -> (&'static str, Value) {
        match self {
            Self::Book(member) => ("bookings_add", json!({ "session": session, "member_ids": [member] })),
            Self::Cancel(member) => ("bookings_cancel", json!({ "session": session, "member_ids": [member] })),
            Self::Resize(seats) => ("class_update", json!({ "session": session, "capacity": seats })),
        }
    }
}

async fn holds_for(seed: u64) {
    let (world, mut random) = (World::with_members(MEMBERS).await, fastrand::Rng::with_seed(seed));
    let members = column(&world.lookup("members_search", json!({})).await["members"], "id");
    let (key, instances) = (&world.club.keys.write, [world.other_instances(), world.other_instances()]);
    // The model: the first `capacity` of the line have the seats.
    let (mut line, mut capacity, mut longest_wait) = (members[..4].to_vec(), 2, 0);
    let session = &class(&world, json!({ "capacity": capacity })).await[0];
    world.change("bookings_add", json!({ "session": session, "member_ids": line })).await;

    for round in 0..ROUNDS {
        world.advance(SignedDuration::from_mins(1));
        let mut steps = Vec::new();
        for _ in 0..AT_ONCE {
            let step = match (random.u8(..10), random.choice(&members).unwrap().clone()) {
                (..5, member) => Step::Book(member),
                (5..9, member) => Step::Cancel(member),
                _ => Step::Resize(random.usize(capacity.min(line.len()).max(1)..=3)),
            };
            let (action, arguments) = step.call(session);
            steps.push((step, action, world.previewed(key, action, arguments).await));
        }
        let confirms = steps.iter().map(|(_, action, arguments)| {
            world.action(key, action, arguments).through(&instances[random.usize(..2)]).send()
        });
        let replies = join_all(confirms).await;

        let mut committed = Vec::new();
        for (reply, (step, ..)) in replies.iter().zip(&steps) {
            if reply.status == 200 {
                committed.push((reply.json()["activityId"].as_str().unwrap().to_owned(), step));
            } else {
                reply.problem(409, "token_stale");
            }
        }
        assert!(!committed.is_empty());
        // Activity ids sort in the order of commits.
        committed.sort_by(|a, b| a.0.cmp(&b.0));
        for (_, step) in committed {
            match step {
                Step::Book(member) if !line.contains(member) => line.push(member.clone()),
                Step::Book(_) => {}
                Step::Cancel(member) => line.retain(|other| other != member),
                Step::Resize(seats) => capacity = *seats,
            }
        }
        let (booked, waiting) = line.split_at(capacity.min(line.len()));
        for (status, expected) in [("booked", booked), ("waiting", waiting)] {
            let found = world.lookup("bookings_list", json!({ "session": session, "status": status })).await;
            assert_eq!(column(&found["bookings"], "memberId"), expected, "seed {seed}, round {round}, {status}");
        }
        longest_wait = longest_wait.max(waiting.len());
    }
    assert!(longest_wait > 0, "seed {seed} never had a waitlist");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_order_of_concurrent_bookings_and_cancellations_overfills_a_class_or_skips_the_queue() {
    join_all([1, 2].map(holds_for)).await;
}
