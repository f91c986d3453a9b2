//! What one payer's account can hold. Each test makes one entry through the front door, and copies it.

use serde_json::{Value, json};
use shared::club::money::ledger::{Invoice, PayerAccount, Payment};

use super::{alter, assert_refused, monthly_plan};
use crate::support::World;

fn invoice() -> Value {
    json!({ "match": { "query": "Wei Chen" }, "description": "Camp", "amount_cents": 1_000 })
}

fn payment() -> Value {
    json!({ "payer": "Wei Chen", "method": "cash", "amount_cents": 1_000 })
}

#[tokio::test]
async fn credit_notes_and_open_invoices() {
    let world = World::new().await;
    world.change("invoices_create", invoice()).await;
    let credit = json!({ "invoice": "INV-1001", "how": "credit", "amount_cents": 1 });
    world.change("invoice_adjust", credit.clone()).await;
    alter(&world, |account: &mut PayerAccount| {
        let first = account.invoices[0].clone();
        account.invoices[0].credit_notes.resize(49, first.credit_notes[0].clone());
        account.invoices.extend((1..199).map(|n| Invoice { id: format!("inv_{n}").into(), ..first.clone() }));
    })
    .await;

    world.change("invoice_adjust", credit.clone()).await;
    assert_refused(&world, "invoice_adjust", credit, "50 credit notes").await;
    world.call("invoice_adjust", json!({ "invoice": "INV-1001", "how": "void" })).await.ok();

    world.change("invoices_create", invoice()).await;
    assert_refused(&world, "invoices_create", invoice(), "200 open invoices").await;
    world.apply(&monthly_plan("Monthly")).await;
    let billed = world.change("membership_set", json!({ "match": { "query": "Wei Chen" }, "plan": "Monthly" })).await;
    assert_eq!(billed["result"]["invoicesCreated"], 1);
}

#[tokio::test]
async fn partial_refunds_and_unspent_payments() {
    let world = World::new().await;
    let id = world.change("payment_record", payment()).await["result"]["id"].take();
    let refund = json!({ "payment": id, "amount_cents": 1 });
    world.change("payment_refund", refund.clone()).await;
    alter(&world, |account: &mut PayerAccount| {
        let first = account.payments[0].clone();
        account.payments[0].refunds.resize(49, first.refunds[0].clone());
        account.payments.extend((1..199).map(|n| Payment { id: format!("pay_{n}").into(), ..first.clone() }));
    })
    .await;

    world.change("payment_refund", refund.clone()).await;
    assert_refused(&world, "payment_refund", refund, "50 partial refunds").await;
    world.call("payment_refund", json!({ "payment": id })).await.ok();

    world.change("payment_record", payment()).await;
    assert_refused(&world, "payment_record", payment(), "200 open invoices or unspent payments").await;
}
