use serde_json::json;
use shared::club::money::revenue;
use shared::club::money::revenue::RevenueBy;
use shared::engine::action::Window;

use super::{assert_says, column, due_and_credit, invoice, invoices_of, pay, preview, reader, result};
use crate::support::World;

#[tokio::test]
async fn one_check_pays_two_childrens_invoices_and_the_rest_is_credit() {
    let world = World::new().await;
    invoice(&world, "Maya Chen", 12_000).await;
    invoice(&world, "Leo Chen", 9000).await;
    let check = json!({ "payer": "wei chen", "amount_cents": 25_000, "method": "check", "reference": "1187" });

    let words = preview(&world, "payment_record", check.clone()).await;
    assert_says(&words, "INV-1002 (Camp): $90.00 paid, nothing due");
    assert_says(&words, "$40.00 becomes credit for Wei Chen");
    let payment = result(&world, "payment_record", check.clone()).await;

    assert_eq!((&payment["invoices"], &payment["creditCents"]), (&json!(["INV-1001", "INV-1002"]), &json!(4000)));
    assert_eq!(column(&invoices_of(&world, "Wei Chen").await["invoices"], "status"), json!(["paid", "paid"]));
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (0, 4000));
    for filter in [json!({ "invoice": "1002" }), json!({ "match": { "query": "Leo Chen" } }), json!({})] {
        assert_eq!(world.lookup("payments_list", filter).await["payments"], json!([payment]));
    }
    assert_says(&preview(&world, "payment_record", check).await, "already recorded");
}

#[tokio::test]
async fn refunding_two_camp_days_leaves_nothing_owed() {
    let world = World::new().await;
    let payment = pay(&world, &invoice(&world, "Maya Chen", 20_000).await, 20_000).await;
    let refund = json!({ "payment": payment, "amount_cents": 8000, "reason": "Two camp days" });

    let words = preview(&world, "payment_refund", refund.clone()).await;
    assert_says(&words, "only records a refund made elsewhere");
    assert_says(&words, "$80.00 credited, $80.00 of its payments taken back, nothing due");
    let refunded = result(&world, "payment_refund", refund).await;

    assert_eq!((&refunded["status"], &refunded["refundedCents"]), (&json!("done"), &json!(8000)));
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (0, 0));
    assert_eq!(result(&world, "payment_refund", json!({ "payment": payment })).await["refundedCents"], 20_000);
    world.call("payment_refund", json!({ "payment": payment })).await.problem(409, "conflict");
}

#[tokio::test]
async fn a_credit_and_then_its_refund_count_once_even_if_the_credit_was_spent() {
    let world = World::new().await;
    let camp = invoice(&world, "Maya Chen", 20_000).await;
    let payment = pay(&world, &camp, 20_000).await;
    invoice(&world, "Leo Chen", 12_000).await;

    world.change("invoice_adjust", json!({ "invoice": camp, "how": "credit", "amount_cents": 8000 })).await;
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (4000, 0));
    world.change("payment_refund", json!({ "payment": payment, "amount_cents": 8000 })).await;

    assert_eq!(due_and_credit(&world, "Wei Chen").await, (12_000, 0));
    assert_eq!(invoices_of(&world, "Wei Chen").await["totals"]["creditedCents"], 8000);
}

#[tokio::test]
async fn credit_from_one_payment_can_be_refunded_through_another() {
    let world = World::new().await;
    let camp = invoice(&world, "Zoë Müller", 20_000).await;
    let first = pay(&world, &camp, 10_000).await;
    pay(&world, &camp, 10_000).await;
    world.change("invoice_adjust", json!({ "invoice": camp, "how": "credit", "amount_cents": 8000 })).await;

    world.change("payment_refund", json!({ "payment": first, "amount_cents": 8000 })).await;

    assert_eq!(due_and_credit(&world, "Zoë Müller").await, (0, 0));
}

#[tokio::test]
async fn a_bounced_check_is_owed_again_however_long_ago_it_was() {
    let world = World::new().await;
    let payment = pay(&world, &invoice(&world, "Zoë Müller", 7000).await, 7000).await;
    for cents in 1..=8 {
        pay(&world, &invoice(&world, "Zoë Müller", cents).await, cents).await;
    }

    world.change("payment_refund", json!({ "payment": payment, "still_owed": true })).await;

    let open = world.lookup("invoices_list", json!({ "status": "open" })).await;
    assert_eq!((column(&open["invoices"], "number"), &open["totals"]["dueCents"]), (json!(["INV-1001"]), &json!(7000)));
}

#[tokio::test]
async fn of_two_refunds_previewed_together_the_second_is_stale() {
    let world = World::new().await;
    let payment = pay(&world, &invoice(&world, "Zoë Müller", 7000).await, 7000).await;
    let (key, refund) = (&world.club.keys.write, json!({ "payment": payment, "amount_cents": 2000 }));
    let first = world.previewed(key, "payment_refund", refund.clone()).await;
    let second = world.previewed(key, "payment_refund", refund).await;

    world.call("payment_refund", first).await.ok();

    world.call("payment_refund", second).await.problem(409, "token_stale");
    assert_eq!(world.lookup("payments_list", json!({})).await["totals"]["refundedCents"], 2000);
}

#[tokio::test]
async fn revenue_counts_each_movement_on_its_own_date() {
    let world = World::new().await;
    let id = invoice(&world, "Zoë Müller", 40_000).await;
    let check = json!({ "invoice": id, "amount_cents": 30_000, "method": "check", "date": "2027-02-26" });
    let check = result(&world, "payment_record", check).await["id"].take();
    pay(&world, &id, 2500).await;
    world.change("payment_refund", json!({ "payment": check, "amount_cents": 1000 })).await;
    let club = reader(&world).await;
    let window = Window::new("2027-01-01".parse().unwrap(), club.today()).unwrap();
    let report = async |by| json!(revenue::report(&club, window, by).await.unwrap());

    let months = report(RevenueBy::Month).await;
    let totals = json!({ "invoicedCents": 40_000, "creditedCents": 1000, "receivedCents": 32_500, "refundedCents": 1000, "netCents": 31_500 });
    assert_eq!(months["totals"], totals);
    assert_eq!(column(&months["rows"], "netCents"), json!([30_000, 1500]));
    assert_eq!(column(&report(RevenueBy::Week).await["rows"], "key"), json!(["2027-02-22", "2027-03-01"]));
    assert_eq!(column(&report(RevenueBy::Method).await["rows"], "netCents"), json!([2500, 29_000]));
    let plans = json!([{ "key": "Other invoices", "invoicedCents": 40_000, "creditedCents": 1000 }]);
    assert_eq!(report(RevenueBy::Plan).await["rows"], plans);
    let income = json!(revenue::income_by_month(&club, 3).await.unwrap());
    assert_eq!(income, json!([["2027-01-01", 0], ["2027-02-01", 30_000], ["2027-03-01", 1500]]));
}
