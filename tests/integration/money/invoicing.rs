use serde_json::json;

use super::{assert_says, column, due_and_credit, ids, invoice, invoices_of, pay, preview, result};
use crate::support::World;

#[tokio::test]
async fn a_split_is_exact_and_siblings_share_an_invoice() {
    let world = World::new().await;
    let names = ["Maya Chen", "Leo Chen", "Zoë Müller", "Maya Patel", "Maya Álvarez", "Alex Rivera", "Siobhán O'Brien"];
    let arguments = json!({ "member_ids": ids(&world, &names).await, "description": "Bus", "split_cents": 100_000 });

    let words = preview(&world, "invoices_create", arguments.clone()).await;
    assert_says(&words, "Create 6 invoices for 7 members, $1,000.00 in all");
    assert_says(&words, "Wei Chen: $285.72 (Maya Chen $142.86, Leo Chen $142.86)");
    world.change("invoices_create", arguments).await;

    let list = world.lookup("invoices_list", json!({})).await;
    let lines = list["invoices"].as_array().unwrap().iter().flat_map(|invoice| invoice["lines"].as_array().unwrap());
    let mut cents: Vec<_> = lines.map(|line| line["amountCents"].as_i64().unwrap()).collect();
    cents.sort();
    assert_eq!(cents, [14285, 14285, 14286, 14286, 14286, 14286, 14286]);
    assert_eq!([&list["total"], &list["totals"]["dueCents"]], [6, 100_000]);
    let chens = invoices_of(&world, "Leo Chen").await;
    assert_eq!(column(&chens["invoices"], "payer"), json!(["Wei Chen"]));
    assert_eq!(column(&chens["invoices"][0]["lines"], "name"), json!(["Maya Chen", "Leo Chen"]));
}

#[tokio::test]
async fn a_credit_on_a_part_paid_invoice_lowers_what_is_due_and_owes_no_refund() {
    let world = World::new().await;
    let id = invoice(&world, "Zoë Müller", 40_000).await;
    pay(&world, &id, 10_000).await;
    let credit = json!({ "invoice": "inv-1001", "how": "credit", "amount_cents": 15_000 });

    assert_says(&preview(&world, "invoice_adjust", credit.clone()).await, "No refund is owed");
    let after = result(&world, "invoice_adjust", credit).await;

    assert_eq!([&after["amountCents"], &after["paidCents"], &after["dueCents"]], [40_000, 10_000, 15_000]);
    assert_eq!(due_and_credit(&world, "Zoë Müller").await, (15_000, 0));
}

#[tokio::test]
async fn voiding_a_paid_invoice_makes_credit_that_pays_the_next() {
    let world = World::new().await;
    let id = invoice(&world, "Zoë Müller", 5000).await;
    pay(&world, &id, 5000).await;

    let void = json!({ "invoice": id, "how": "void", "reason": "Sent twice" });
    let voided = result(&world, "invoice_adjust", void.clone()).await;
    assert_eq!((&voided["status"], &voided["amountCents"]), (&json!("void"), &json!(5000)));
    assert_eq!(due_and_credit(&world, "Zoë Müller").await, (0, 5000));
    assert_says(&world.call("invoice_adjust", void).await.problem(409, "conflict"), "already void");

    invoice(&world, "Zoë Müller", 8000).await;
    assert_eq!(due_and_credit(&world, "Zoë Müller").await, (3000, 0));
}

#[tokio::test]
async fn the_filters_follow_the_ledger() {
    let world = World::new().await;
    let late =
        json!({ "match": { "query": "Maya Chen" }, "description": "Dues", "amount_cents": 900, "due": "2027-01-30" });
    let late = result(&world, "invoices_create", late).await["invoices"][0]["id"].take();
    invoice(&world, "Zoë Müller", 500).await;
    let names =
        async |filter| column(&world.lookup("members_search", json!({ "match": filter })).await["members"], "name");

    assert_eq!(names(json!({ "owes": true })).await, json!(["Leo Chen", "Maya Chen", "Wei Chen", "Zoë Müller"]));
    assert_eq!(names(json!({ "overdue_days": 30, "payers_only": true })).await, json!(["Wei Chen"]));
    assert_eq!(names(json!({ "overdue_days": 31 })).await, json!([]));
    let overdue = world.lookup("invoices_list", json!({ "status": "overdue" })).await;
    assert_eq!(column(&overdue["invoices"], "overdueDays"), json!([30]));

    pay(&world, late.as_str().unwrap(), 900).await;
    assert_eq!(names(json!({ "owes": true })).await, json!(["Zoë Müller"]));

    world.set_time("2029-03-01T15:00:00Z");
    assert_eq!(column(&world.lookup("invoices_list", json!({})).await["invoices"], "payer"), json!(["Zoë Müller"]));
    assert_eq!(world.lookup("invoices_list", json!({ "from": "2027-01-01" })).await["total"], 2);
}

#[tokio::test]
async fn unrelated_changes_that_were_previewed_together_all_confirm() {
    let world = World::new().await;
    let (first, second) = (invoice(&world, "Maya Chen", 1000).await, invoice(&world, "Leo Chen", 2000).await);
    let new = |query, what| json!({ "match": { "query": query }, "description": what, "amount_cents": 700 });
    let mut confirms = Vec::new();
    for (action, arguments) in [
        ("invoices_create", new("Zoë", "Gloves")),
        ("invoices_create", new("Maya Chen", "Mask")),
        ("invoices_create", new("Maya Chen", "Blade")),
        ("payment_record", json!({ "invoice": first, "amount_cents": 1000, "method": "cash" })),
        ("payment_record", json!({ "invoice": second, "amount_cents": 2000, "method": "cash" })),
    ] {
        confirms.push((action, world.previewed(&world.club.keys.write, action, arguments).await));
    }

    for (action, arguments) in confirms {
        world.call(action, arguments).await.ok();
    }

    let numbers = column(&world.lookup("invoices_list", json!({})).await["invoices"], "number");
    assert_eq!(numbers, json!(["INV-1005", "INV-1004", "INV-1003", "INV-1002", "INV-1001"]));
    assert_says(&preview(&world, "invoices_create", new("Zoë", "Gloves")).await, "already went to Zoë Müller");
}

#[tokio::test]
async fn bad_input_names_the_cause_and_changes_nothing() {
    let world = World::new().await;
    let id = invoice(&world, "Maya Chen", 1000).await;
    let payment = pay(&world, &id, 400).await;
    let (all, before) = (json!({ "all": true }), world.snapshot().await);

    for (action, arguments, status, says) in [
        ("invoices_create", json!({ "match": all, "description": "x" }), 400, "Give one of"),
        (
            "invoices_create",
            json!({ "match": all, "description": "x", "amount_cents": 1, "split_cents": 50 }),
            400,
            "Give one of",
        ),
        ("invoices_create", json!({ "match": all, "description": "x", "split_cents": 29 }), 400, "too little"),
        ("invoices_create", json!({ "match": all, "description": "x", "amount_cents": -5 }), 400, "at least 1"),
        ("invoices_create", json!({ "match": all, "description": "x", "amount_cents": 12.5 }), 400, "whole number"),
        ("invoice_adjust", json!({ "invoice": id, "how": "credit", "amount_cents": 1001 }), 400, "$10.00"),
        ("invoice_adjust", json!({ "invoice": id, "how": "void", "amount_cents": 5 }), 400, "use credit"),
        ("invoice_adjust", json!({ "invoice": "INV-7", "how": "void" }), 404, "invoices_list"),
        ("invoice_adjust", json!({ "invoice": "", "how": "void" }), 404, "invoices_list"),
        ("payment_record", json!({ "amount_cents": 5, "method": "cash" }), 400, "invoice or payer"),
        ("payment_record", json!({ "payer": "Maya Chen", "amount_cents": 5, "method": "cash" }), 400, "invoices go to"),
        ("payment_record", json!({ "invoice": id, "amount_cents": 5, "method": "card" }), 400, "must be one of"),
        (
            "payment_record",
            json!({ "invoice": id, "amount_cents": 5, "method": "cash", "date": "2027-03-02" }),
            400,
            "future",
        ),
        ("payment_refund", json!({ "payment": payment, "amount_cents": 401 }), 400, "Only $4.00"),
        ("payment_refund", json!({ "payment": id }), 404, "payments_list"),
        ("membership_set", json!({ "match": all, "plan": "Gold" }), 404, "club_summary"),
        ("membership_set", json!({ "match": all }), 400, "Give plan"),
    ] {
        let reply = world.call(action, arguments.clone()).await;
        assert_eq!(reply.status, status, "{arguments}: {}", reply.text());
        assert_says(&reply.text(), says);
    }
    let stranger = world.action(&world.other.keys.write, "invoice_adjust", &json!({ "invoice": id, "how": "void" }));
    stranger.send().await.problem(404, "not_found");
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn ledger_entries_obey_the_cap_and_have_no_undo() {
    let world = World::new().await;
    world.edit_club(|club| club.rules.max_amount_cents = Some(1000)).await;
    let charge = |cents| json!({ "match": { "query": "Chen" }, "description": "Camp", "split_cents": cents });

    assert_says(&world.call("invoices_create", charge(1001)).await.problem(403, "forbidden"), "moves $10.01");
    let made = world.change("invoices_create", charge(1000)).await;
    let undo = world.call("activity_undo", json!({ "activity_id": made["activityId"] })).await;
    assert_says(&undo.problem(409, "conflict"), "no undo");
}

#[tokio::test]
async fn a_whole_club_is_invoiced_as_one_change() {
    let world = World::with_members(60).await;

    let made = world
        .change("invoices_create", json!({ "match": { "all": true }, "description": "Dues", "amount_cents": 100 }))
        .await;

    assert_eq!(made["finished"], true);
    let reply = world.call("invoices_list", json!({})).await;
    assert_eq!([&reply.ok()["total"], &reply.ok()["totals"]["dueCents"]], [&made["result"]["created"], &json!(6000)]);
    assert!(reply.body.len() < 10_000, "a default page has {} bytes", reply.body.len());
}
