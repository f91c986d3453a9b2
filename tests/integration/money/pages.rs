use jiff::SignedDuration;
use serde_json::json;

use super::{due_and_credit, ids, invoice, pay, pay_link};
use crate::accounts::Browser;
use crate::support::{URL, World};

#[tokio::test]
async fn an_admin_adds_a_plan_and_puts_a_member_on_it() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let plans = browser.get("/dashboard/settings/plans").await;
    let add = async |name, amount| browser.submit(&plans, "Add plan", &[("name", name), ("amount", amount)]).await;

    add("Adults", "12.345").await.says(400, "more decimals than USD has");
    add("Adults", "€12").await.says(400, "books are in USD");
    add("Adults", "-12").await.says(400, "must be from $0.00");
    let added = add("Adults", "$1,250.5").await;
    added.says(200, "$1,250.50 a month");
    add("adults", "5").await.says(409, "already a plan");

    let plan = browser.get(&added.link("Adults")).await;
    let asked = browser.submit(&plan, "Put on this plan", &[("member", "zoe muller")]).await;
    browser.submit(asked.says(200, "Raises 1 invoice now"), "Confirm", &[]).await.says(200, "Zoë Müller Adults active");
    browser.submit(&plan, "Save", &[("name", "Seniors")]).await.says(200, "Seniors $1,250.50 a month 1");
    assert_eq!(due_and_credit(&world, "Zoë Müller").await, (125_050, 0));
}

#[tokio::test]
async fn an_admin_invoices_records_a_payment_credits_and_refunds_in_yen() {
    let world = World::new().await;
    world.edit_club(|club| club.currency = "JPY".to_owned()).await;
    let browser = world.admin_browser().await;
    let confirmed = async |page, button, typed: &[(&str, &str)]| {
        browser.submit(browser.submit(page, button, typed).await.says(200, "until you confirm"), "Confirm", &[]).await
    };

    let new = browser.get("/dashboard/invoices/new").await;
    let typed = [("member", "Maya Chen"), ("description", "<b>Camp</b>"), ("amount", "3,000")];
    let list = confirmed(&new, "Preview", &typed).await;
    list.says(200, "INV-1001 Wei Chen <b>Camp</b> 15 Mar 2027 Open ¥3,000 ¥3,000");
    let invoice = browser.get(&list.link("INV-1001")).await;
    let paid = confirmed(&invoice, "Record", &[("amount", "2000")]).await;
    paid.says(200, "Left to pay ¥1,000");
    confirmed(&paid, "Credit", &[("amount", "1000"), ("reason", "Sibling")])
        .await
        .says(200, "Credit note: Sibling -¥1,000");

    let payment = browser.get(&paid.link("1 Mar 2027")).await;
    browser.submit(&payment, "Refund", &[("amount", "2001")]).await.says(400, "Only ¥2,000");
    confirmed(&payment, "Refund", &[("amount", "500")]).await.says(200, "Done ¥500");
    confirmed(&paid, "Void the invoice", &[]).await.says(200, "Voided -¥1,500");
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (0, 1500));
}

#[tokio::test]
async fn a_year_typed_short_reaches_no_ledger() {
    let world = World::new().await;
    let browser = world.admin_browser().await;

    let new = browser.get("/dashboard/invoices/new").await;
    let typed = [("member", "Wei Chen"), ("description", "Camp"), ("amount", "30"), ("due", "0027-03-15")];
    browser.submit(&new, "Preview", &typed).await.says(400, "Check the year");

    let new = browser.get("/dashboard/invoices/payments/new").await;
    let typed = [("payer", "Wei Chen"), ("amount", "30"), ("date", "0027-03-01")];
    browser.submit(&new, "Record", &typed).await.says(400, "Check the year");
}

#[tokio::test]
async fn a_pay_link_waits_out_a_suspension() {
    let world = World::new().await;
    let (browser, link) = (Browser::new(&world, URL), pay_link(&world, "Wei Chen").await);

    world.edit_club(|club| club.suspended = true).await;
    browser.get(&link).await.says(409, "suspended on this service for now. Keep this link");

    world.edit_club(|club| club.suspended = false).await;
    assert_eq!(browser.get(&link).await.status, 200);
}

#[tokio::test]
async fn a_pay_link_opens_its_payers_invoices_and_no_others() {
    let world = World::new().await;
    let (own, other) = (invoice(&world, "Maya Chen", 20_000).await, invoice(&world, "Zoë Müller", 777).await);
    pay(&world, &own, 5000).await;
    let (browser, link) = (Browser::new(&world, URL), pay_link(&world, "Wei Chen").await);

    let statement = browser.get(&link).await;
    statement.says(200, "Left to pay $150.00").says(200, "how to pay");
    assert!(!statement.text().contains("INV-1002"));
    browser.get(&statement.link("INV-1001")).await.says(200, "Maya Chen $200.00 1 Mar 2027 Payment (cash) -$50.00");
    for refused in [format!("{link}/{other}"), format!("{link}/1002"), format!("{link}x")] {
        assert_eq!(browser.get(&refused).await.status, 404, "{refused}");
    }
    browser.post(&link, &[]).await.says(404, "does not take card payments");
    assert!(!browser.get(&pay_link(&world, "Maya Chen").await).await.says(200, "$0.00").text().contains("INV-"));
    let listed = world.call("invoices_list", json!({ "member_ids": ids(&world, &["Wei Chen"]).await })).await;
    assert!(!listed.text().contains("/pay/"));

    world.advance(SignedDuration::from_hours(24 * 90));
    browser.get(&link).await.says(404, "expired");
}
