use std::time::{Duration, Instant};

use serde_json::{Value, json};
use shared::club::money::plan_save::PlanSave;
use shared::club::money::plans::Interval;
use shared::engine::queue::daily::Daily;

use super::{assert_says, column, ids, invoices_of, plan, preview, result};
use crate::support::{Fault, World};

const ZOE: &str = "Zoë Müller";

async fn club() -> World {
    let world = World::with_members(10).await;
    world.apply(&plan("Monthly", Interval::Monthly, 12_000)).await;
    world.apply(&plan("Yearly", Interval::Yearly, 120_000)).await;
    world
}

async fn set(world: &World, mut arguments: Value) -> Value {
    arguments["member_ids"] = json!(ids(world, &[ZOE]).await);
    result(world, "membership_set", arguments).await
}

/// Lets the worker run at noon in New York on each date.
async fn live_through(world: &World, dates: &[&str]) {
    for date in dates {
        world.set_time(&format!("{date}T17:00:00Z"));
        world.work().await;
    }
}

/// Oldest first.
async fn billed(world: &World, field: &str) -> Value {
    column(&invoices_of(world, ZOE).await["invoices"], field).as_array().unwrap().iter().rev().cloned().collect()
}

async fn membership(world: &World) -> Value {
    world.member(ZOE).await["membership"].take()
}

#[tokio::test]
async fn a_monthly_plan_from_the_31st_bills_on_each_months_last_day_once() {
    let world = club().await;
    world.set_time("2027-01-31T17:00:00Z");
    // The club's daily round is first due on 2 March, so the earlier nights are queued here.
    let nights = ["2027-02-27", "2027-02-28"].map(|date| format!("{date}T05:05:00Z").parse().unwrap());
    let rounds =
        nights.map(|due| shared::engine::queue::enqueue(&world.app.store, &world.club.id, &Daily, due).unwrap());
    world.app.store.write_each(&rounds).await.unwrap();
    set(&world, json!({ "plan": "monthly" })).await;

    live_through(
        &world,
        &["2027-02-27", "2027-02-28", "2027-03-28", "2027-03-31", "2027-04-29", "2027-04-30", "2027-05-01"],
    )
    .await;

    assert_eq!(billed(&world, "issued").await, json!(["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"]));
    assert_eq!(membership(&world).await, json!({ "status": "active", "type": "Monthly" }));
}

#[tokio::test]
async fn a_start_in_the_past_invoices_the_periods_since() {
    let world = club().await;
    let start = json!({ "match": { "query": ZOE }, "plan": "Monthly", "starts": "2027-01-31" });
    assert_says(&preview(&world, "membership_set", start.clone()).await, "Raises 2 invoices now, $240.00 in all");

    world.change("membership_set", start).await;

    let periods = ["Monthly, 2027-01-31 to 2027-02-27", "Monthly, 2027-02-28 to 2027-03-30"];
    assert_eq!(billed(&world, "description").await, json!(periods));
}

#[tokio::test]
async fn billing_follows_the_clubs_zone_and_siblings_share_an_invoice() {
    let world = club().await;
    let siblings = ids(&world, &["Maya Chen", "Leo Chen"]).await;
    world.change("membership_set", json!({ "member_ids": siblings, "plan": "Monthly", "starts": "2027-03-05" })).await;

    world.set_time("2027-03-05T04:59:00Z");
    world.work().await;
    assert_eq!(invoices_of(&world, "Wei Chen").await["total"], 0);
    assert_eq!(world.lookup("subscriptions_list", json!({ "status": "upcoming" })).await["total"], 2);

    world.set_time("2027-03-05T05:05:00Z");
    world.work().await;
    assert_eq!(column(&invoices_of(&world, "Wei Chen").await["invoices"], "amountCents"), json!([24_000]));
    assert_eq!(world.lookup("members_search", json!({ "match": { "plan": "monthly" } })).await["total"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_and_failing_workers_bill_a_period_once() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;
    for (month, after) in (4..10).zip(0..) {
        world.set_time(&format!("2027-{month:02}-01T17:00:00Z"));
        let fault = if after % 2 == 0 { Fault::CommitThenTimeOut } else { Fault::Fail };
        world.wire.inject("TransactWriteItems", after, 1, fault);
        let (one, other, deadline) = (world.worker(), world.worker(), Instant::now() + Duration::from_secs(60));
        let _either_may_fail = tokio::join!(one.run_due(deadline), other.run_due(deadline));
        assert_eq!(world.wire.heal(), 1);
        live_through(&world, &[&format!("2027-{month:02}-02")]).await;
    }
    assert_eq!(invoices_of(&world, ZOE).await["totals"]["amountCents"], 7 * 12_000);
}

#[tokio::test]
async fn months_that_start_in_a_pause_are_free() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;
    set(&world, json!({ "pause_from": "2027-03-20", "pause_until": "2027-05-10" })).await;
    let row = world.lookup("subscriptions_list", json!({})).await["subscriptions"][0].take();
    assert_eq!([&row["status"], &row["nextInvoice"]], ["active", "2027-06-01"]);

    live_through(&world, &["2027-03-20"]).await;
    assert_eq!(membership(&world).await, json!({ "status": "paused", "type": "Monthly" }));
    live_through(&world, &["2027-05-11"]).await;
    assert_eq!(membership(&world).await["status"], "active");
    live_through(&world, &["2027-06-01"]).await;
    assert_eq!(billed(&world, "issued").await, json!(["2027-03-01", "2027-06-01"]));
}

#[tokio::test]
async fn a_yearly_renewal_waits_for_the_end_of_a_pause() {
    let world = club().await;
    set(
        &world,
        json!({ "plan": "Yearly", "starts": "2020-04-01", "bill_from": "2027-03-01", "pause_from": "2027-03-01" }),
    )
    .await;
    live_through(&world, &["2027-04-01", "2027-04-20"]).await;
    assert_eq!(billed(&world, "issued").await, json!([]));

    set(&world, json!({ "resume": true })).await;

    assert_eq!(billed(&world, "description").await, json!(["Yearly, 2027-04-01 to 2028-03-31"]));
    assert_eq!(membership(&world).await["status"], "active");
}

#[tokio::test]
async fn a_cancellation_stops_billing_on_its_date_and_can_be_moved_or_undone() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;
    let cancelled = world.change("membership_cancel", json!({ "member": ZOE })).await;
    assert_eq!(membership(&world).await, json!({ "status": "cancelled", "type": null }));
    world.change("activity_undo", json!({ "activity_id": cancelled["activityId"] })).await;
    assert_eq!(membership(&world).await, json!({ "status": "active", "type": "Monthly" }));

    world.change("membership_cancel", json!({ "member": ZOE, "effective": "2027-04-01" })).await;
    let later = json!({ "member": ZOE, "effective": "2027-05-01" });
    assert_says(&preview(&world, "membership_cancel", later.clone()).await, "next on 2027-04-01");
    assert_eq!(result(&world, "membership_cancel", later).await["status"], "active");
    live_through(&world, &["2027-04-01", "2027-05-01", "2027-06-01"]).await;

    assert_eq!(billed(&world, "issued").await, json!(["2027-03-01", "2027-04-01"]));
    assert_eq!(membership(&world).await["status"], "cancelled");
    assert_eq!(world.lookup("subscriptions_list", json!({ "status": "cancelled" })).await["total"], 1);
    set(&world, json!({ "plan": "Monthly" })).await;
    assert_eq!(billed(&world, "issued").await, json!(["2027-03-01", "2027-04-01", "2027-06-01"]));
}

#[tokio::test]
async fn a_member_without_a_plan_can_be_cancelled_for_later() {
    let world = club().await;
    world.change("membership_cancel", json!({ "member": ZOE, "effective": "2027-03-10" })).await;
    assert_eq!(membership(&world).await["status"], "active");

    live_through(&world, &["2027-03-10"]).await;

    assert_eq!(membership(&world).await["status"], "cancelled");
    world.call("membership_cancel", json!({ "member": ZOE })).await.problem(409, "conflict");
}

#[tokio::test]
async fn choosing_the_same_plan_again_bills_no_period_twice() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;
    assert_eq!(set(&world, json!({ "plan": "Monthly" })).await["skipped"], 1);
    world.change("membership_cancel", json!({ "member": ZOE })).await;
    live_through(&world, &["2027-03-12"]).await;

    assert_eq!(set(&world, json!({ "plan": "Monthly" })).await["invoicesCreated"], 0);

    assert_eq!(membership(&world).await["status"], "active");
    live_through(&world, &["2027-04-01"]).await;
    assert_eq!(billed(&world, "issued").await, json!(["2027-03-01", "2027-04-01"]));
}

#[tokio::test]
async fn a_new_plan_takes_over_on_its_date() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;
    let now = json!({ "match": { "query": ZOE }, "plan": "Yearly" });
    assert_says(&preview(&world, "membership_set", now).await, "billed through 2027-03-31 and is not credited");

    set(&world, json!({ "plan": "Yearly", "starts": "2027-05-01" })).await;
    live_through(&world, &["2027-06-01"]).await;

    assert_eq!(billed(&world, "amountCents").await, json!([12_000, 12_000, 120_000]));
    assert_eq!(membership(&world).await["type"], "Yearly");
}

#[tokio::test]
async fn a_one_off_plan_is_billed_once_and_lapses() {
    let world = club().await;
    world.apply(&PlanSave { months: Some(2), ..plan("Course", Interval::OneOff, 18_000) }).await;
    set(&world, json!({ "plan": "Course" })).await;

    live_through(&world, &["2027-04-30"]).await;
    assert_eq!(membership(&world).await["type"], "Course");
    live_through(&world, &["2027-05-01"]).await;

    assert_eq!(membership(&world).await, json!({ "status": "lapsed", "type": null }));
    assert_eq!(billed(&world, "description").await, json!(["Course, 2027-03-01 to 2027-04-30"]));
}

#[tokio::test]
async fn an_edited_plan_renames_its_members_type_and_prices_their_next_invoice() {
    let world = club().await;
    set(&world, json!({ "plan": "Monthly" })).await;

    let edit = PlanSave { id: Some("Monthly".into()), closed: true, ..plan("Club", Interval::Monthly, 13_000) };
    world.apply(&edit).await;
    live_through(&world, &["2027-04-01"]).await;

    assert_eq!(membership(&world).await["type"], "Club");
    assert_eq!(billed(&world, "amountCents").await, json!([12_000, 13_000]));
    let joining = world.call("membership_set", json!({ "match": { "query": "Leo" }, "plan": "Club" })).await;
    assert_says(&joining.problem(409, "conflict"), "closed to new members");
}

#[tokio::test]
async fn the_demo_has_plans_payments_and_debts_but_none_for_its_named_people() {
    let world = World::with_season().await;

    for (action, arguments) in [
        ("invoices_list", json!({ "status": "overdue", "match": { "overdue_days": 30 } })),
        ("invoices_list", json!({ "status": "paid" })),
        ("payments_list", json!({})),
        ("subscriptions_list", json!({ "plan": "Yearly" })),
    ] {
        assert_ne!(world.lookup(action, arguments.clone()).await["total"], 0, "{action} {arguments}");
    }
    let named =
        json!({ "member_ids": ids(&world, &["Alex Rivera", "Wei Chen", "Maya Chen", ZOE, "Maya Patel"]).await });
    assert_eq!(world.lookup("invoices_list", named.clone()).await["total"], 0);
    assert_eq!(world.lookup("subscriptions_list", named).await["total"], 0);
}
