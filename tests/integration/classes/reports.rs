use serde_json::{Value, json};

use super::{check_in, class, column, merged};
use crate::support::World;

async fn report(world: &World, report: &str, more: Value) -> Value {
    world.lookup("report_get", merged(json!({ "report": report }), more)).await
}

fn pairs(report: &Value, field: &str) -> Vec<String> {
    let (keys, figures) = (column(&report["rows"], "key"), column(&report["rows"], field));
    keys.iter().zip(figures).map(|(key, figure)| format!("{key}: {figure}")).collect()
}

#[tokio::test]
async fn attendance_and_retention_count_the_check_ins() {
    let world = World::new().await;
    class(&world, json!({ "start": "2027-01-26T18:00", "repeat": { "until": "2027-02-09" } })).await;
    check_in(&world, &["Maya Chen", "Leo Chen", "Zoë Müller"], json!({ "session": "Foil 2027-01-26" })).await;
    check_in(&world, &["Maya Chen", "Leo Chen"], json!({ "session": "Foil 2027-02-09" })).await;
    check_in(&world, &["Maya Chen", "Wei Chen"], json!({ "date": "2027-02-14" })).await;
    let by = async |group_by| pairs(&report(&world, "attendance", json!({ "group_by": group_by })).await, "checkins");

    let weekly = report(&world, "attendance", json!({ "from": "2027-01-25", "to": "2027-02-14", "limit": 3 })).await;
    assert_eq!(weekly["totals"], json!({ "checkins": 7, "members": 4 }));
    assert_eq!(pairs(&weekly, "members"), ["2027-01-25: 3", "2027-02-01: 0", "2027-02-08: 3"]);
    assert_eq!(by("month").await, ["2026-12: 0", "2027-01: 3", "2027-02: 4", "2027-03: 0"]);
    assert_eq!(by("class").await, ["Foil: 5", "No class: 2"]);
    assert_eq!(by("group").await, ["Youth: 5", "Adults: 2"]);
    assert_eq!(by("member").await, ["Maya Chen: 3", "Leo Chen: 2", "Wei Chen: 1", "Zoë Müller: 1"]);

    let retention = report(&world, "retention", json!({ "from": "2027-02-10" })).await;
    assert_eq!(retention["from"], "2027-02-01");
    let february = json!({
        "key": "2027-02", "attended": 3, "returned": 2, "lost": 1, "retentionPercent": 67,
        "joined": retention["rows"][0]["joined"], "complete": true,
    });
    assert_eq!(retention["rows"][0], february);
    assert_eq!(retention["rows"][1]["complete"], false);
    let totals = ["currentMembers", "currentNotSeen"].map(|field| retention["totals"][field].as_u64().unwrap());
    assert_eq!(totals[0] - totals[1], 3);
}

#[tokio::test]
async fn coach_hours_follow_stand_ins_and_leave_out_cancelled_sessions() {
    let world = World::new().await;
    let weekly = json!({ "start": "2027-02-02T18:00", "minutes": 90, "repeat": { "until": "2027-03-30" }, "coach": "Zoë Müller" });
    let sessions = class(&world, weekly).await;
    world.change("class_update", json!({ "session": sessions[1], "coach": "Alex Rivera", "minutes": 50 })).await;
    world.change("class_cancel", json!({ "session": sessions[2] })).await;

    let hours = report(&world, "coach_hours", json!({})).await;

    assert_eq!(pairs(&hours, "hours"), ["Alex Rivera: 0.83", "Zoë Müller: 3.0"]);
    assert_eq!(hours["totals"], json!({ "sessions": 3, "minutes": 230, "hours": 3.83 }));
    let ahead =
        report(&world, "coach_hours", json!({ "from": "2027-03-01", "to": "2027-04-30", "group_by": "month" })).await;
    assert_eq!(pairs(&ahead, "sessions"), ["2027-03: 5"]);
}

#[tokio::test]
async fn revenue_shows_what_was_invoiced_and_received() {
    let world = World::new().await;
    let invoice = json!({ "match": { "query": "zoe muller" }, "description": "Camp", "amount_cents": 40_000, "due": "2027-03-31" });
    world.change("invoices_create", invoice).await;
    world.change("payment_record", json!({ "payer": "Zoë Müller", "amount_cents": 10_000, "method": "cash" })).await;

    let revenue = report(&world, "revenue", json!({})).await;

    assert_eq!([&revenue["from"], &revenue["currency"]], ["2026-10-01", "USD"]);
    assert_eq!([&revenue["totals"]["invoicedCents"], &revenue["totals"]["receivedCents"]], [40_000, 10_000]);
    assert_eq!(
        pairs(&report(&world, "revenue", json!({ "group_by": "method" })).await, "receivedCents"),
        ["cash: 10000"]
    );
}
