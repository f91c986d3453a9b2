//! Refunds that are aimed at one invoice, and the refund's form.

use serde_json::{Value, json};

use super::{assert_says, column, due_and_credit, invoice, invoices_of, preview, result};
use crate::support::World;

async fn check(world: &World, cents: i64) -> String {
    let arguments = json!({ "payer": "Wei Chen", "amount_cents": cents, "method": "check" });
    result(world, "payment_record", arguments).await["id"].as_str().unwrap().to_owned()
}

/// Newest first.
async fn credited(world: &World) -> Value {
    column(&invoices_of(world, "Wei Chen").await["invoices"], "creditedCents")
}

fn page_of(payment: &str) -> String {
    format!("/dashboard/invoices/payments/{payment}")
}

#[tokio::test]
async fn an_aimed_refund_comes_off_that_invoice_and_leaves_the_others_and_the_credit() {
    let world = World::new().await;
    invoice(&world, "Maya Chen", 3000).await;
    invoice(&world, "Leo Chen", 5000).await;
    let payment = check(&world, 10_000).await;
    let refund =
        |invoice: &str, cents: Option<i64>| json!({ "payment": payment, "invoice": invoice, "amount_cents": cents });

    assert_says(
        &world.call("payment_refund", refund("1001", Some(3001))).await.text(),
        "Only $30.00 of that payment is on INV-1001",
    );
    assert_says(&world.call("payment_refund", refund("1003", None)).await.text(), "None of that payment");
    result(&world, "payment_refund", refund("INV-1001", Some(1000))).await;
    assert_says(&preview(&world, "payment_refund", refund("1001", None)).await, "refund of $20.00");

    assert_eq!(credited(&world).await, json!([null, 1000]));
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (0, 2000));
}

#[tokio::test]
async fn an_invoices_page_leads_to_a_refund_that_is_aimed_at_it() {
    let world = World::new().await;
    let first = invoice(&world, "Maya Chen", 3000).await;
    invoice(&world, "Leo Chen", 5000).await;
    check(&world, 8000).await;
    let admin = world.admin_browser().await;
    let form = admin.get(&format!("/dashboard/invoices/{first}")).await.link("Refund from the check payment of 1 Mar");

    admin.press(&form, "Refund", &[("amount", "31")]).await.says(400, "Only $30.00 of that payment is on INV-1001");
    admin.press_and_confirm(&form, "Refund", &[("amount", "12")]).await.says(200, "Done $12.00");

    assert_eq!(credited(&world).await, json!([null, 1200]));
}

#[tokio::test]
async fn the_form_asks_what_becomes_of_an_invoice_that_a_prepayment_paid() {
    let world = World::new().await;
    let page = page_of(&check(&world, 10_000).await);
    let admin = world.admin_browser().await;
    let unspent = admin.get(&page).await;
    assert!(!unspent.says(200, "It has paid no invoice").words().contains("credited"));
    invoice(&world, "Maya Chen", 8000).await;

    admin.get(&page).await.says(200, "the first $20.00 comes out of their credit");
    admin.press(&page, "Refund", &[("amount", "30")]).await.says(400, "Choose what becomes of the invoices");
    admin.press_and_confirm(&page, "Refund", &[("amount", "30"), ("still_owed", "false")]).await;
    assert_eq!((credited(&world).await, due_and_credit(&world, "Wei Chen").await), (json!([1000]), (0, 0)));
    admin.press_and_confirm(&page, "Refund", &[("amount", "25"), ("still_owed", "true")]).await;
    assert_eq!((credited(&world).await, due_and_credit(&world, "Wei Chen").await), (json!([1000]), (2500, 0)));
}

#[tokio::test]
async fn a_bounced_check_goes_off_the_books_whole() {
    let world = World::new().await;
    invoice(&world, "Maya Chen", 3000).await;
    let page = page_of(&check(&world, 5000).await);
    let admin = world.admin_browser().await;
    admin.get(&page).await.says(200, "takes $50.00 off the books, and sends nothing. What it paid is due again.");

    let asked = admin.press(&page, "Take it off the books", &[]).await;
    assert!(!asked.says(200, "$30.00 due").words().contains("made elsewhere"));
    admin.submit(&asked, "Confirm", &[]).await.says(200, "Bounced check Done $50.00");

    assert_eq!((credited(&world).await, due_and_credit(&world, "Wei Chen").await), (json!([null]), (3000, 0)));
}
