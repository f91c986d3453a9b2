//! Storage faults at each call of each flow. A client that is told to try again does, and is never taken for a thief.

use serde_json::json;

use super::flow::{Flow, Pair, REDIRECT, refused, sent_back};
use crate::support::{Call, Fault, Reply, Wire};

/// One fault is absorbed by the SDK's own retries; four outlast them; the last case is an outage.
const CASES: [(Fault, usize); 6] = [
    (Fault::Conflict, 1),
    (Fault::Throttle, 1),
    (Fault::CommitThenTimeOut, 1),
    (Fault::CommitThenFail, 1),
    (Fault::CommitThenFail, 4),
    (Fault::Fail, usize::MAX),
];

/// Sends a request under a fault, and once more if it was told to try again.
async fn despite(
    flow: &Flow,
    at: (&'static str, usize),
    (fault, times): (Fault, usize),
    call: impl Fn() -> Call,
) -> Reply {
    flow.world.wire.inject(at.0, at.1, times, fault);
    let reply = call().send().await;
    assert!(flow.world.wire.heal() > 0, "nothing was injected at {at:?}");
    if reply.status < 300 {
        assert_ne!(fault, Fault::Fail, "{at:?} failed for good, yet the request succeeded");
        return reply;
    }
    refused(&reply, 500, "server_error");
    call().send().await
}

/// Each read, and the one transaction.
fn calls(reads: usize) -> impl Iterator<Item = (&'static str, usize)> {
    (0..reads).map(|after| ("GetItem", after)).chain([("TransactWriteItems", 0)])
}

#[tokio::test]
async fn a_code_that_consent_hands_out_works() {
    let flow = Flow::club().await;
    let form = flow.open(&[]).await.form("Allow", &[]);
    let fields: Vec<_> = form.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let allow = || flow.as_admin("POST", &flow.authorize_url(&[])).form(&fields).send();
    allow().await;
    let calls = flow.world.wire.record(allow()).await.1.len();
    for (after, (fault, times)) in (0..calls).flat_map(|after| CASES.map(|case| (after, case))) {
        // Past any claim on the form that an outage left behind.
        flow.world.advance(jiff::SignedDuration::from_mins(1));
        flow.world.wire.inject(Wire::ANY, after, times, fault);
        let reply = allow().await;
        assert!(flow.world.wire.heal() > 0);
        if reply.status != 500 {
            flow.exchange(&sent_back(&reply)["code"]).send().await.ok();
        }
    }
}

#[tokio::test]
async fn a_code_survives_every_fault() {
    let flow = Flow::club().await;
    for (at, case) in calls(3).flat_map(|at| CASES.map(|case| (at, case))) {
        let code = flow.code().await;
        let pair = Pair::of(&despite(&flow, at, case, || flow.exchange(&code)).await);
        assert!(flow.works(&pair.access).await, "{at:?} {case:?}");
    }
}

#[tokio::test]
async fn a_grant_survives_every_fault_in_a_refresh() {
    let flow = Flow::club().await;
    let mut pair = flow.connect().await;
    for (at, case) in calls(4).flat_map(|at| CASES.map(|case| (at, case))) {
        pair = Pair::of(&despite(&flow, at, case, || flow.refresh(&pair.refresh)).await);
        assert!(flow.works(&pair.access).await, "{at:?} {case:?}");
    }
    assert_eq!(flow.access_tokens_stored().await, 1);
}

#[tokio::test]
async fn an_outage_that_starts_as_a_refresh_commits_still_delivers_its_tokens() {
    let flow = Flow::club().await;
    let old = flow.connect().await;
    flow.world.wire.inject(Wire::ANY, 4, 12, Fault::CommitThenFail);
    let new = Pair::of(&flow.refresh(&old.refresh).send().await);
    assert_eq!(flow.world.wire.heal(), 12);
    assert!(flow.works(&new.access).await);
}

#[tokio::test]
async fn a_revocation_that_answers_200_has_happened() {
    let flow = Flow::club().await;
    for (at, case) in calls(4).flat_map(|at| CASES.map(|case| (at, case))) {
        let pair = flow.connect().await;
        despite(&flow, at, case, || flow.revoke(&pair.refresh)).await.ok();
        flow.assert_ended(&pair).await;
    }
}

#[tokio::test]
async fn a_registration_that_answers_201_has_happened() {
    let flow = Flow::club().await;
    let register = || flow.request("POST", "/api/oauth/register").json(&json!({ "redirect_uris": [REDIRECT] }));
    for (after, case) in (0..3).flat_map(|after| CASES.map(|case| (after, case))) {
        let client = despite(&flow, (Wire::ANY, after), case, register).await.json();
        let reply = flow.refresh_with("for_x", &[("client_id", client["client_id"].as_str().unwrap())]).send().await;
        refused(&reply, 400, "invalid_grant");
    }
}

#[tokio::test]
async fn an_integration_gets_a_working_token_after_every_fault() {
    let flow = Flow::organisation().await;
    let (id, secret) = flow.integration(&["read:clubs"]).await;
    for (at, case) in calls(3).chain([("UpdateItem", 0)]).flat_map(|at| CASES.map(|case| (at, case))) {
        let reply = despite(&flow, at, case, || flow.client_credentials(&id, &secret, "")).await.ok();
        assert!(flow.works(reply["access_token"].as_str().unwrap()).await, "{at:?} {case:?}");
    }
}
