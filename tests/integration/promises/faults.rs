//! Every action, with a fault at each of its calls.

use serde_json::json;

use crate::support::{Fault, Wire, World};
use crate::supporter::Charity;

/// The suite rotates through the kinds of fault; `FAULT_KINDS=6` tries each kind at each call.
#[tokio::test]
async fn a_passing_fault_at_any_call_changes_no_lookups_answer_and_no_preview() {
    let world = World::for_examples().await;
    let (kinds, mut injected) = (std::env::var("FAULT_KINDS").map_or(1, |kinds| kinds.parse().unwrap()), 0);
    for (turn, action) in world.each_action().enumerate() {
        let (name, arguments) = (action.about.name, world.example(action).await);
        let ask = async || {
            let answer = world.call(name, arguments.clone()).await.json();
            answer.pointer("/preview/summary").unwrap_or(&answer).clone()
        };
        let expected = ask().await;
        assert!(expected.get("code").is_none(), "{name}: {expected}");
        let calls = world.wire.record(ask()).await.1.len();
        for (position, kind) in (0..calls).flat_map(|position| (0..kinds).map(move |kind| (position, kind))) {
            let fault = Fault::ALL[(turn + position + kind) % Fault::ALL.len()];
            world.wire.inject(Wire::ANY, position, 1, fault);
            assert_eq!(ask().await, expected, "{name}, {fault:?} at call {position}");
            injected += world.wire.heal();
        }
    }
    println!("{injected} faults injected");
    assert!(injected > 150);
}

/// The store goes down at each call of a confirm in turn, and the client repeats the confirm.
#[tokio::test]
async fn an_outage_from_any_call_on_neither_loses_nor_doubles_a_change() {
    let mut world = World::for_examples().await;
    let mut outages = 0;
    for action in shared::subjects::club_catalogue().all().iter().filter(|action| action.is_change()) {
        // The SDK stops retrying once it has met many failures.
        world.restart();
        world.advance(jiff::SignedDuration::from_mins(1));
        let name = action.about.name;
        let made = async || world.lookup("activity_list", json!({ "action": name })).await["total"].as_u64().unwrap();
        let arguments = world.previewed(&world.club.keys.write, name, world.example(action).await).await;
        let before = made().await;
        for position in 0.. {
            // Once the outage spares the reads, the commit goes through and its answer is lost.
            world.wire.inject("TransactWriteItems", 0, usize::MAX, Fault::CommitThenFail);
            world.wire.inject(Wire::ANY, position, usize::MAX, Fault::Fail);
            let reply = world.call(name, arguments.clone()).await;
            world.wire.heal();
            outages += 1;
            if reply.status != 500 {
                assert!(reply.status == 200 || reply.json()["code"] == "token_used", "{name}: {reply:?}");
                break;
            }
        }
        assert_eq!(made().await, before + 1, "{name}");
    }
    println!("{outages} outages");
}

#[tokio::test]
async fn a_commit_outlasts_throttling_that_began_after_an_unanswered_attempt() {
    let world = World::with_members(1).await;
    world.wire.inject("TransactWriteItems", 0, 1, Fault::CommitThenFail);
    world.wire.inject("TransactWriteItems", 1, 8, Fault::Throttle);

    world.change("member_save", json!({ "name": "Ada Pike" })).await;

    assert_eq!(world.wire.heal(), 9);
    assert_eq!(world.lookup("members_search", json!({ "query": "Ada Pike" })).await["total"], 1);
}

#[tokio::test]
async fn a_passing_fault_at_any_call_changes_no_supporter_tools_answer() {
    let world = World::with_members(1).await;
    let charity = Charity::empty(&world, "riverside").await;
    let club = charity.add_club("Night Run").await;
    charity.add_membership(&club, &charity.add_contact("Ada Pike").await).await;
    let gift = json!({ "created_at": world.now(), "amount_cents": 5, "currency": "GBP", "state": "succeeded" });
    charity.add_donation(serde_json::from_value(gift).unwrap()).await;
    let mcp = charity.mcp();
    let first = async |list, arguments| json!({ "id": mcp.data(list, arguments).await["items"][0]["id"]["id"] });

    for (tool, arguments) in [
        ("list_documentation_sections", json!({})),
        ("search_documentation", json!({ "query": "club" })),
        ("get_documentation_page", json!({ "id": "guides/mcp-scopes" })),
        ("get_organisation", json!({})),
        ("list_clubs", json!({})),
        ("get_club", json!({ "id": club })),
        ("list_memberships", json!({ "club_id": club })),
        ("get_membership", first("list_memberships", json!({ "club_id": club })).await),
        ("list_donations", json!({})),
        ("get_donation", first("list_donations", json!({})).await),
    ] {
        let (expected, calls) = world.wire.record(mcp.data(tool, arguments.clone())).await;
        assert!(!calls.is_empty());
        for (position, fault) in (0..calls.len()).flat_map(|position| Fault::ALL.map(|fault| (position, fault))) {
            world.wire.inject(Wire::ANY, position, 1, fault);
            assert_eq!(mcp.data(tool, arguments.clone()).await, expected, "{tool}, {fault:?} at call {position}");
            assert_eq!(world.wire.heal(), 1);
        }
    }
}
