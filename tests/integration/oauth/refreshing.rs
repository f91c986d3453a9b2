use jiff::SignedDuration;
use serde_json::json;
use shared::identity::oauth;
use shared::identity::oauth::{Issuer, Parameters, grants};

use super::flow::{DAY, Flow, Pair, SECOND, refused};
use crate::support::Fault;

#[tokio::test]
async fn a_refresh_replaces_both_tokens_in_three_waits() {
    for flow in [Flow::club().await, Flow::organisation().await] {
        let old = flow.connect().await;
        assert!(flow.works(&old.access).await);
        let (reply, waits) = flow.world.wire.waits(flow.refresh(&old.refresh).send()).await;
        let new = Pair::of(&reply);
        assert_eq!((waits, &reply.json()["expires_in"]), (3, &json!(3600)));
        assert_ne!(new.refresh, old.refresh);
        assert_eq!((flow.works(&old.access).await, flow.works(&new.access).await), (false, true));
    }
}

#[tokio::test]
async fn any_old_refresh_token_ends_the_grant() {
    let flow = Flow::club().await;
    for generations in [1, 3] {
        let first = flow.connect().await;
        let mut latest = first.clone();
        for _ in 0..generations {
            latest = Pair::of(&flow.refresh(&latest.refresh).send().await);
        }
        assert!(refused(&flow.refresh(&first.refresh).send().await, 400, "invalid_grant").contains("used before"));
        flow.assert_ended(&latest).await;
    }
}

#[tokio::test]
async fn a_refused_refresh_ends_nothing() {
    let flow = Flow::club().await;
    let (old, other) = (flow.connect().await, flow.register(json!({})).await);
    let new = Pair::of(&flow.refresh(&old.refresh).send().await);
    let cases = [
        ("refresh_token", "", 400, "invalid_request"),
        ("refresh_token", "for_unknown", 400, "invalid_grant"),
        ("refresh_token", &new.access, 400, "invalid_grant"),
        ("client_id", "foc_unknown", 401, "invalid_client"),
        ("client_id", other["client_id"].as_str().unwrap(), 400, "invalid_grant"),
        ("resource", "https://elsewhere.test", 400, "invalid_request"),
    ];
    for token in [&old.refresh, &new.refresh] {
        for (field, value, status, error) in cases {
            refused(&flow.refresh_with(token, &[(field, value)]).send().await, status, error);
        }
    }
    assert!(!flow.works(&new.refresh).await);
    flow.refresh(&new.refresh).bearer(&new.access).send().await.ok();
}

#[tokio::test]
async fn each_refresh_buys_ninety_more_days() {
    let flow = Flow::club().await;
    let mut pair = flow.connect().await;
    for _ in 0..2 {
        flow.world.advance(90 * DAY - SECOND);
        pair = Pair::of(&flow.refresh(&pair.refresh).send().await);
    }
    flow.world.advance(90 * DAY);
    flow.assert_ended(&pair).await;
    assert!(flow.grants().await.is_empty());
}

#[tokio::test]
async fn a_refresh_ends_the_grant_of_someone_who_is_no_longer_that_admin() {
    let flow = Flow::club().await;
    let admins = flow.world.operator().await.tenant().admins.clone();
    let pairs = [flow.connect().await, flow.connect().await];

    flow.world.edit_club(|club| club.admins[0].member = Some("mem_another".to_owned())).await;
    refused(&flow.refresh(&pairs[0].refresh).send().await, 400, "invalid_grant");
    flow.world.edit_club(|club| club.admins.clear()).await;
    refused(&flow.refresh(&pairs[1].refresh).send().await, 400, "invalid_grant");

    flow.world.edit_club(move |club| club.admins = admins.clone()).await;
    for pair in &pairs {
        flow.assert_ended(pair).await;
    }
}

#[tokio::test]
async fn a_suspension_pauses_a_grant() {
    let flow = Flow::club().await;
    let pair = flow.connect().await;
    flow.world.edit_club(|club| club.suspended = true).await;
    refused(&flow.refresh(&pair.refresh).send().await, 400, "invalid_grant");
    flow.world.edit_club(|club| club.suspended = false).await;
    flow.refresh(&pair.refresh).send().await.ok();
}

#[tokio::test]
async fn a_refresh_can_narrow_its_token_and_never_widen_it() {
    let flow = Flow::club().await;
    let narrow = flow.refresh_with(&flow.connect().await.refresh, &[("scope", "read")]).send().await;
    let pair = Pair::of(&narrow);
    assert_eq!(narrow.json()["scope"], "read");
    flow.world.action(&pair.access, "group_save", &json!({ "name": "Epee" })).send().await.problem(403, "forbidden");
    assert_eq!(flow.refresh(&pair.refresh).send().await.ok()["scope"], "read write");

    let read_only = Pair::of(&flow.exchange(&flow.code_with(&[("scope", "read")]).await).send().await);
    assert_eq!(flow.refresh_with(&read_only.refresh, &[("scope", "read write")]).send().await.ok()["scope"], "read");
}

#[tokio::test]
async fn the_budget_and_confirm_tokens_belong_to_the_grant() {
    let flow = Flow::club().await;
    let (world, old) = (&flow.world, flow.connect().await);
    let confirm = world.previewed(&old.access, "group_save", json!({ "name": "Epee" })).await;
    shared::identity::admit(&world.app, Some(&old.access), 118, std::future::ready).await.unwrap();

    let new = Pair::of(&flow.refresh(&old.refresh).send().await);
    assert_eq!(world.action(&new.access, "group_save", &confirm).send().await.ok()["changed"], true);
    world.action(&new.access, "groups_list", &json!({})).send().await.problem(429, "rate_limited");
}

#[tokio::test(flavor = "multi_thread")]
async fn of_twenty_simultaneous_refreshes_one_succeeds() {
    let flow = Flow::club().await;
    let pair = flow.connect().await;
    let won = flow.race(|| flow.refresh(&pair.refresh)).await;
    assert_eq!(won.len(), 1);
    flow.assert_ended(&won[0]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn with_a_grace_period_racers_all_get_the_same_pair() {
    let flow = Flow::with_grace(60).await;
    let pair = flow.connect().await;
    let won = flow.race(|| flow.refresh(&pair.refresh)).await;
    assert_eq!(won, vec![won[0].clone(); 20]);
    assert!(flow.works(&won[0].access).await);
}

#[tokio::test]
async fn grace_covers_only_the_last_refresh_and_only_for_its_time() {
    let flow = Flow::with_grace(600).await;
    let first = flow.connect().await;
    let second = Pair::of(&flow.refresh(&first.refresh).send().await);
    flow.world.advance(SignedDuration::from_mins(10) - SECOND);
    let again = flow.refresh(&first.refresh).send().await;
    assert_eq!((Pair::of(&again), &again.json()["expires_in"]), (second.clone(), &json!(3001)));
    flow.world.advance(SECOND);
    refused(&flow.refresh(&first.refresh).send().await, 400, "invalid_grant");
    flow.assert_ended(&second).await;

    let first = flow.connect().await;
    let second = Pair::of(&flow.refresh(&first.refresh).send().await);
    let third = Pair::of(&flow.refresh(&second.refresh).send().await);
    refused(&flow.refresh(&first.refresh).send().await, 400, "invalid_grant");
    flow.assert_ended(&third).await;
}

/// Holds `slow` between its reads and its transaction while `quick` runs behind the front door.
async fn overtake<S, Q>(flow: &Flow, slow: impl Future<Output = S>, quick: impl Future<Output = Q>) -> (S, Q) {
    let wire = &flow.world.wire;
    wire.inject("TransactWriteItems", 0, usize::MAX, Fault::Conflict);
    tokio::join!(slow, async {
        while wire.heal() == 0 {
            wire.inject("TransactWriteItems", 0, usize::MAX, Fault::Conflict);
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
        wire.inject("TransactWriteItems", 0, usize::MAX, Fault::Conflict);
        let outcome = quick.await;
        wire.heal();
        outcome
    })
}

#[tokio::test]
async fn a_refresh_overtaken_by_disconnect_leaves_no_live_token() {
    let flow = Flow::club().await;
    let (old, id, by) = (flow.connect().await, flow.grants().await[0].id.clone(), flow.operator().await);
    let disconnect = grants::disconnect(&flow.world.app, &by, &id);
    let (refreshed, disconnected) = overtake(&flow, flow.refresh(&old.refresh).send(), disconnect).await;
    disconnected.unwrap();
    refused(&refreshed, 400, "invalid_grant");
    assert_eq!((flow.grants().await.len(), flow.access_tokens_stored().await), (0, 0));
}

#[tokio::test]
async fn a_disconnect_overtaken_by_a_refresh_leaves_no_live_token() {
    let flow = Flow::club().await;
    let (world, old, browser) = (&flow.world, flow.connect().await, flow.world.admin_browser().await);
    let page = browser.get("/dashboard/settings/connections").await;
    let form = format!("grant_type=refresh_token&client_id={}&refresh_token={}", flow.client_id, old.refresh);
    let (issuer, form) =
        (Issuer::named_by(&world.app.config, "office.test").unwrap(), Parameters::from_form(form.as_bytes()));
    let refresh = oauth::token(&world.app, &issuer, None, &form);
    let (shown, refreshed) = overtake(&flow, browser.submit(&page, "Disconnect", &[]), refresh).await;
    shown.says(200, "is disconnected");
    assert!(!flow.works(refreshed.unwrap().reply()["access_token"].as_str().unwrap()).await);
    assert_eq!((flow.grants().await.len(), flow.access_tokens_stored().await), (0, 0));
}

#[tokio::test]
async fn handing_back_the_refresh_token_ends_the_grant() {
    for flow in [Flow::club().await, Flow::organisation().await] {
        let pair = flow.connect().await;
        flow.revoke(&pair.refresh).send().await.ok();
        flow.assert_ended(&pair).await;
        for token in [pair.refresh.as_str(), "unknown", ""] {
            flow.revoke(token).send().await.ok();
        }
    }
}

#[tokio::test]
async fn handing_back_an_access_token_ends_it_alone_and_never_a_key() {
    let flow = Flow::club().await;
    let pair = flow.connect().await;
    for token in [&pair.access, &flow.world.club.keys.write] {
        flow.revoke(token).send().await.ok();
    }
    assert_eq!((flow.works(&pair.access).await, flow.works(&flow.world.club.keys.write).await), (false, true));
    flow.refresh(&pair.refresh).send().await.ok();
}

#[tokio::test]
async fn ending_an_admins_grants_spares_everyone_elses() {
    let flow = Flow::club().await;
    let (world, pair) = (&flow.world, flow.connect().await);
    grants::end_given_by(&world.app, &world.club.id, &world.other.account).await.unwrap();
    assert!(flow.works(&pair.access).await);
    grants::end_given_by(&world.app, &world.club.id, &world.club.account).await.unwrap();
    flow.assert_ended(&pair).await;
}
