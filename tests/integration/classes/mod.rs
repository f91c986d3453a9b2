//! Classes, bookings, check-ins and reports. The clock starts on Monday 1 March 2027, at 10:00 in New York.

mod bookings;
mod checkins;
mod costs;
mod door;
mod pages;
mod queue;
mod reports;
mod series;
mod transfer;

use serde_json::{Value, json};

use crate::support::World;

/// One field of each row.
fn column(rows: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    rows.as_array().unwrap().iter().map(|row| text(&row[field])).collect()
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Makes "Foil" at 18:00 on Tuesday 9 March unless told otherwise, and returns the ids of its sessions.
async fn class(world: &World, more: Value) -> Vec<String> {
    let arguments = merged(json!({ "name": "Foil", "start": "2027-03-09T18:00" }), more);
    column(&world.change("class_create", arguments).await["result"]["sessions"], "id")
}

async fn ids(world: &World, names: &[&str]) -> Vec<String> {
    let roster = shared::engine::action::Reader::new(&world.app, &world.operator().await).unwrap();
    let roster = roster.roster().await.unwrap();
    names.iter().map(|name| roster.find_member(name).unwrap().id.to_string()).collect()
}

/// The arguments that name a session and some members.
async fn in_session(world: &World, session: &str, names: &[&str]) -> Value {
    json!({ "session": session, "member_ids": ids(world, names).await })
}

async fn book(world: &World, session: &str, names: &[&str]) -> Value {
    world.change("bookings_add", in_session(world, session, names).await).await
}

async fn check_in(world: &World, names: &[&str], more: Value) -> Value {
    world.change("checkins_record", merged(json!({ "member_ids": ids(world, names).await }), more)).await
}

/// "Maya Chen booked", and so on.
async fn standing(world: &World, session: &str) -> Vec<String> {
    let rows = &world.lookup("bookings_list", json!({ "session": session })).await["bookings"];
    column(rows, "name").iter().zip(column(rows, "status")).map(|(name, status)| format!("{name} {status}")).collect()
}

/// One field of each session in the first half of 2027.
async fn listed(world: &World, field: &str) -> Vec<String> {
    column(&world.lookup("classes_list", json!({ "from": "2027-01-01", "to": "2027-06-30" })).await["sessions"], field)
}

async fn preview(world: &World, action: &str, arguments: Value) -> String {
    world.call(action, arguments).await.ok()["preview"].to_string()
}

async fn sent(world: &World) -> Vec<shared::platform::mail::Mail> {
    world.work().await;
    let mut mail = world.mailbox.take();
    mail.sort_by(|a, b| a.to.cmp(&b.to));
    mail
}

fn undo_of(confirmed: &Value) -> Value {
    json!({ "activity_id": confirmed["activityId"] })
}
