mod billing;
mod cards;
mod costs;
mod fake_stripe;
mod invoicing;
mod membership_pages;
mod pages;
mod paying;
mod people;
mod properties;
mod refunding;

use serde_json::{Value, json};
use shared::club::money::plan_save::PlanSave;
use shared::club::money::plans::Interval;
use shared::engine::action::Reader;
use shared::identity::links::PayLink;

use crate::support::{URL, World};

async fn ids(world: &World, names: &[&str]) -> Vec<String> {
    let reader = reader(world).await;
    let roster = reader.roster().await.unwrap();
    names.iter().map(|name| roster.find_member(name).unwrap().id.to_string()).collect()
}

async fn reader(world: &World) -> Reader {
    Reader::new(&world.app, &world.operator().await).unwrap()
}

async fn result(world: &World, action: &str, arguments: Value) -> Value {
    world.change(action, arguments).await["result"].take()
}

/// The preview's summary and details, a line each.
async fn preview(world: &World, action: &str, arguments: Value) -> String {
    let preview = world.call(action, arguments).await.ok()["preview"].take();
    let details = preview["details"].as_array().unwrap().iter();
    [&preview["summary"]].into_iter().chain(details).map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

/// Invoices one member, and returns the invoice's id.
async fn invoice(world: &World, name: &str, cents: i64) -> String {
    let arguments = json!({ "member_ids": ids(world, &[name]).await, "description": "Camp", "amount_cents": cents });
    result(world, "invoices_create", arguments).await["invoices"][0]["id"].as_str().unwrap().to_owned()
}

/// Returns the payment's id.
async fn pay(world: &World, invoice: &str, cents: i64) -> String {
    let arguments = json!({ "invoice": invoice, "amount_cents": cents, "method": "cash" });
    result(world, "payment_record", arguments).await["id"].as_str().unwrap().to_owned()
}

async fn invoices_of(world: &World, name: &str) -> Value {
    world.lookup("invoices_list", json!({ "member_ids": ids(world, &[name]).await, "limit": 100 })).await
}

/// What is due from a member's payer, and their credit.
async fn due_and_credit(world: &World, name: &str) -> (i64, i64) {
    let list = invoices_of(world, name).await;
    (list["totals"]["dueCents"].as_i64().unwrap(), list["creditCents"].as_i64().unwrap())
}

/// One field of each row.
fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

fn plan(name: &str, interval: Interval, price_cents: i64) -> PlanSave {
    PlanSave { id: None, name: name.to_owned(), interval, price_cents, months: None, closed: false }
}

async fn pay_link(world: &World, name: &str) -> String {
    let link = PayLink { tenant: world.club.id.clone().into(), payer: ids(world, &[name]).await.remove(0).into() };
    world.services.signer.url(URL, &link).await.unwrap()
}

#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "wanted {phrase:?} in: {text}");
}
