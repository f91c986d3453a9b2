use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::money::stripe;
use shared::platform::secrets::payments_secret;

use super::fake_stripe::{FakeStripe, KEY, SECRET, event, notify, post_event, signature};
use super::{assert_says, column, due_and_credit, invoice, pay_link, preview, result};
use crate::accounts::Browser;
use crate::support::{Fault, URL, World};

const ZOE: &str = "Zoë Müller";
const COMPLETED: &str = "checkout.session.completed";

async fn connected() -> (World, FakeStripe) {
    let mut world = World::with_members(5).await;
    let fake = FakeStripe::serve(&mut world).await;
    stripe::connect(&world.app, &world.services, &world.operator().await, KEY, SECRET).await.unwrap();
    (world, fake)
}

/// Takes Zoë from her pay link to Stripe's page, with the button that shows this amount.
async fn check_out(world: &World, amount: &str) -> String {
    let browser = Browser::new(world, URL);
    let page = browser.get(&pay_link(world, ZOE).await).await;
    let sent = browser.submit(&page, &format!("Pay {amount} by card"), &[]).await;
    assert_eq!(sent.status, 303, "{}", sent.words());
    sent.header("location").to_owned()
}

/// Zoë pays $200 by card. Returns the session and the payment's id.
async fn paid_by_card(world: &World, fake: &FakeStripe) -> (Value, Value) {
    invoice(world, ZOE, 20_000).await;
    check_out(world, "$200.00").await;
    let session = fake.complete("paid");
    notify(world, COMPLETED, &session).await;
    (session, payments(world).await[0]["id"].take())
}

async fn payments(world: &World) -> Value {
    world.lookup("payments_list", json!({})).await["payments"].take()
}

async fn refund_statuses(world: &World) -> Value {
    column(&payments(world).await[0]["refunds"], "status")
}

#[tokio::test]
async fn credentials_are_tried_and_then_kept_only_in_the_secret_store() {
    let mut world = World::with_members(5).await;
    FakeStripe::serve(&mut world).await;
    let (browser, name) = (world.admin_browser().await, payments_secret(&world.club.id));
    let page = browser.get("/dashboard/members?settings=payments").await;
    let connect =
        async |key, secret| browser.submit(&page, "Connect", &[("key", key), ("webhook_secret", secret)]).await;

    connect("sk_live_fake", SECRET).await.says(400, "must be a restricted one");
    connect(KEY, "secret").await.says(400, "starts with whsec_");
    connect("rk_live_other", SECRET).await.says(400, "Stripe refused that key");
    assert_eq!(world.services.secrets.get(&name).await.unwrap(), None);

    let saved = connect(KEY, SECRET).await;
    saved.says(200, "Stripe is connected");
    assert_says(&world.services.secrets.get(&name).await.unwrap().unwrap(), KEY);
    let elsewhere = format!("{:?}{}", world.snapshot().await, saved.text());
    assert!(!elsewhere.contains(KEY) && !elsewhere.contains(SECRET));

    browser.submit(&saved, "Disconnect", &[]).await.says(200, "Stripe is disconnected");
    assert_eq!(world.services.secrets.get(&name).await.unwrap(), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_card_payment_is_recorded_once_however_often_stripe_tells() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 20_000).await;
    assert_eq!(check_out(&world, "$200.00").await, check_out(&world, "$200.00").await);
    assert_eq!(fake.account().sessions.len(), 1);
    assert!(!format!("{:?}", fake.account().requests).contains("Müller"));
    let session = fake.complete("paid");

    join_all((0..5).map(|_| notify(&world, COMPLETED, &session))).await;
    notify(&world, "checkout.session.async_payment_succeeded", &session).await;

    let recorded = payments(&world).await;
    assert_eq!((column(&recorded, "amountCents"), &recorded[0]["method"]), (json!([20_000]), &json!("card")));
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 0));
    assert_eq!(world.lookup("activity_list", json!({ "action": "card_payment" })).await["total"], 1);
}

#[tokio::test]
async fn an_invoices_own_page_pays_that_invoice() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 1000).await;
    let second = invoice(&world, ZOE, 3000).await;
    let browser = Browser::new(&world, URL);
    let page = browser.get(&format!("{}/{second}", pay_link(&world, ZOE).await)).await;

    browser.submit(&page, "Pay $30.00 by card", &[]).await;
    notify(&world, COMPLETED, &fake.complete("paid")).await;

    assert_eq!(payments(&world).await[0]["invoices"], json!(["INV-1002"]));
}

#[tokio::test]
async fn forged_and_stale_webhooks_change_nothing() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 20_000).await;
    check_out(&world, "$200.00").await;
    let (body, now) = (event(COMPLETED, &fake.complete("paid")), world.now().as_second());
    let (before, requests) = (world.snapshot().await, fake.account().requests.len());

    for header in [
        String::new(),
        format!("t={now}"),
        signature("whsec_other", now, &body),
        signature(SECRET, now, &format!("{body} ")),
        signature(SECRET, now - 301, &body),
        signature(SECRET, now - 301, &body).replace(&(now - 301).to_string(), &now.to_string()),
    ] {
        assert_eq!(post_event(&world, &header, &body).await.status, 400, "{header}");
    }
    let other = world.request("POST", &format!("/webhooks/stripe/{}", world.other.id));
    let other = other.header("stripe-signature", &signature(SECRET, now, &body)).body("application/json", body.clone());
    assert_eq!(other.send().await.status, 404);

    assert_eq!(fake.account().requests.len(), requests);
    assert_eq!(world.snapshot().await, before);
    post_event(&world, &signature(SECRET, now - 299, &body), &body).await.ok();
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 0));
}

#[tokio::test]
async fn only_what_stripe_now_says_is_paid_to_this_club_counts() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 20_000).await;
    check_out(&world, "$200.00").await;
    let mut claimed = fake.complete("unpaid");
    claimed["payment_status"] = json!("paid");

    notify(&world, COMPLETED, &claimed).await;
    notify(&world, COMPLETED, &json!({ "id": "cs_live_shop", "metadata": {} })).await;
    notify(&world, "customer.created", &json!({ "id": "cus_1" })).await;
    assert_eq!(payments(&world).await, json!([]));

    notify(&world, "checkout.session.async_payment_succeeded", &fake.complete("paid")).await;
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 0));
}

#[tokio::test]
async fn refunds_made_in_stripe_are_recorded_in_any_order_of_events() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 20_000).await;
    check_out(&world, "$200.00").await;
    let session = fake.complete("paid");
    let early = fake.refund_in_dashboard(&session, 3000);

    notify(&world, "refund.created", &early).await;
    notify(&world, COMPLETED, &session).await;
    assert_eq!(payments(&world).await[0]["refundedCents"], 3000);
    let late = fake.refund_in_dashboard(&session, 500);
    for (kind, refund) in [("refund.updated", &late), ("refund.created", &late), ("refund.failed", &early)] {
        notify(&world, kind, refund).await;
    }

    assert_eq!(column(&payments(&world).await[0]["refunds"], "amountCents"), json!([3000, 500]));
    assert_eq!(refund_statuses(&world).await, json!(["done", "done"]));
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 0));
}

#[tokio::test]
async fn a_card_refund_is_pending_then_done_and_can_still_fail() {
    let (world, fake) = connected().await;
    let (_, payment) = paid_by_card(&world, &fake).await;
    fake.account().refund_status = Some("pending");
    let refund = json!({ "payment": payment, "amount_cents": 8000 });
    assert_says(&preview(&world, "payment_refund", refund.clone()).await, "Refund $80.00 to the card of Zoë Müller");

    assert_eq!(result(&world, "payment_refund", refund.clone()).await["status"], "pending");
    world.work().await;
    assert_eq!(refund_statuses(&world).await, json!(["pending"]));

    fake.account().refunds[0]["status"] = json!("succeeded");
    world.advance(SignedDuration::from_hours(1));
    world.work().await;
    assert_eq!(refund_statuses(&world).await, json!(["done"]));

    fake.account().refunds[0]["status"] = json!("failed");
    let failed = fake.account().refunds[0].clone();
    notify(&world, "refund.failed", &failed).await;
    notify(&world, "refund.failed", &failed).await;
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 8000));

    fake.account().refund_status = None;
    world.change("payment_refund", refund).await;
    world.work().await;
    assert_eq!(refund_statuses(&world).await, json!(["failed", "done"]));
    assert_eq!(due_and_credit(&world, ZOE).await, (0, 0));
}

#[tokio::test]
async fn a_refund_that_stripe_refuses_fails_with_its_reason() {
    let (world, fake) = connected().await;
    let (_, payment) = paid_by_card(&world, &fake).await;
    fake.account().refuses_refunds = true;

    world.change("payment_refund", json!({ "payment": payment })).await;
    world.work().await;

    let after = payments(&world).await[0].take();
    assert_eq!((&after["refundedCents"], &after["refunds"][0]["failure"]), (&json!(0), &json!("charge_disputed")));
    let chargeback = json!({ "payment": payment, "record_only": true });
    assert_eq!(result(&world, "payment_refund", chargeback).await["status"], "done");
    assert_eq!(world.work().await, 0);
}

#[tokio::test]
async fn a_lost_dispute_makes_the_invoice_due_again_until_it_is_won() {
    let (world, fake) = connected().await;
    let (session, _) = paid_by_card(&world, &fake).await;
    let lost = fake.dispute(&session, 20_150, "lost");

    for (status, due, refunds) in [
        ("warning_closed", 0, 0),
        ("won", 0, 0),
        ("lost", 20_000, 1),
        ("lost", 20_000, 1),
        ("won", 0, 1),
        ("won", 0, 1),
    ] {
        fake.dispute(&session, 20_150, status);
        notify(&world, "charge.dispute.closed", &lost).await;
        assert_eq!(due_and_credit(&world, ZOE).await, (due, 0), "{status}");
        assert_eq!(payments(&world).await[0]["refunds"].as_array().map_or(0, Vec::len), refunds, "{status}");
    }

    let chargeback = payments(&world).await[0]["refunds"][0].take();
    assert_eq!([&chargeback["reason"], &chargeback["failure"]], ["Chargeback", "dispute_won"]);
    assert_eq!((world.work().await, fake.account().refunds.len()), (0, 0));
}

#[tokio::test]
async fn a_crash_between_stripes_answer_and_our_write_refunds_once() {
    let (world, fake) = connected().await;
    let (_, payment) = paid_by_card(&world, &fake).await;
    for crashes in [true, false] {
        world.change("payment_refund", json!({ "payment": payment, "amount_cents": 5000 })).await;
        if crashes {
            // The first transaction claims the task.
            world.wire.inject("TransactWriteItems", 1, 1000, Fault::Fail);
        } else {
            fake.account().loses_an_answer = true;
        }
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        assert_eq!(world.worker().run_due(deadline).await.is_err(), crashes);
        world.wire.heal();
        assert_eq!(refund_statuses(&world).await.as_array().unwrap().last().unwrap(), "pending");
        let made = fake.account().refunds.len();

        fake.account().idempotent.clear();
        world.advance(SignedDuration::from_hours(25));
        world.work().await;
        assert_eq!(fake.account().refunds.len(), made);
    }

    assert_eq!(column(&json!(fake.account().refunds), "amount"), json!([5000, 5000]));
    assert_eq!(refund_statuses(&world).await, json!(["done", "done"]));
}

#[tokio::test]
async fn a_test_key_moves_no_money_and_calls_nothing_outside() {
    let (world, fake) = connected().await;
    let (_, payment) = paid_by_card(&world, &fake).await;
    let open = invoice(&world, ZOE, 500).await;
    let (key, before, requests) = (&world.club.keys.test, world.snapshot().await, fake.account().requests.len());

    for (action, arguments) in [
        ("payment_refund", json!({ "payment": payment })),
        ("payment_record", json!({ "invoice": open, "amount_cents": 500, "method": "cash" })),
        ("invoice_adjust", json!({ "invoice": open, "how": "void" })),
        ("invoices_create", json!({ "match": { "all": true }, "description": "Dues", "amount_cents": 5 })),
    ] {
        let reply = world.action(key, action, &world.previewed(key, action, arguments).await).send().await.ok();
        assert_eq!([&reply["test"], &reply["changed"]], [true, false]);
    }

    assert_eq!((world.work().await, fake.account().requests.len()), (0, requests));
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn amounts_come_out_right_in_each_kind_of_currency() {
    // Our minor units, as people read them, what Stripe is sent, and what is then recorded.
    for (code, cents, shown, sent, recorded) in [
        ("JPY", 3000, "¥3,000", 3000, 3000),
        ("ISK", 3000, "ISK 3,000", 300_000, 3000),
        ("MGA", 300_000, "MGA 3,000.00", 3000, 300_000),
        ("KWD", 5124, "KWD 5.130", 5130, 5130),
    ] {
        let (world, fake) = connected().await;
        world.edit_club(move |club| club.currency = code.to_owned()).await;
        invoice(&world, ZOE, cents).await;

        check_out(&world, shown).await;
        let session = fake.complete("paid");
        assert_eq!((&session["amount_total"], &session["currency"]), (&json!(sent), &json!(code.to_lowercase())));
        notify(&world, COMPLETED, &session).await;
        let payment = payments(&world).await[0].take();
        assert_eq!(payment["amountCents"], recorded);

        let refund = json!({ "payment": payment["id"] });
        assert_says(&preview(&world, "payment_refund", refund.clone()).await, &format!("Refund {shown} to"));
        world.change("payment_refund", refund).await;
        world.work().await;
        assert_eq!(fake.account().refunds[0]["amount"], sent);
    }
}

#[tokio::test]
async fn a_failure_that_stripe_would_replay_does_not_keep_a_payer_from_checking_out() {
    let (world, fake) = connected().await;
    invoice(&world, ZOE, 20_000).await;
    let browser = Browser::new(&world, URL);
    let page = browser.get(&pay_link(&world, ZOE).await).await;
    fake.account().fails_once = true;

    browser.submit(&page, "Pay $200.00 by card", &[]).await.says(409, "Try again in a minute");

    assert_eq!(check_out(&world, "$200.00").await, check_out(&world, "$200.00").await);
    assert_eq!(fake.account().sessions.len(), 1);
}
