//! The club's approval kinds follow what a plan does, and a stale preview says what changed.

use serde_json::json;
use shared::engine::action::Risk::{self, ChangesData, Deletes, Messages, MoneyOrMinors};

use super::letter;
use crate::support::World;

#[tokio::test]
async fn each_change_needs_approval_under_the_kinds_of_what_it_does() {
    let world = World::with_season().await;
    let invoice = world.lookup("invoices_list", json!({ "status": "open" })).await["invoices"][0]["id"].take();
    let class = world.change("class_create", json!({ "name": "Lesson", "start": "2027-03-20T07:00" })).await;
    let session = &class["result"]["sessions"][0]["id"];
    world.change("bookings_add", json!({ "session": session, "match": { "query": "Zoë Müller" } })).await;
    let adjust = |how, cents: Option<i64>| json!({ "invoice": invoice, "how": how, "amount_cents": cents });
    let cases: [(&str, _, &[Risk]); 10] = [
        ("group_save", json!({ "name": "Veterans" }), &[ChangesData]),
        ("group_delete", json!({ "group": "Foil" }), &[ChangesData, Deletes]),
        ("member_save", json!({ "name": "New Comer" }), &[ChangesData, MoneyOrMinors]),
        ("member_save", json!({ "member": "Wei Chen", "email": "w@example.org" }), &[ChangesData, MoneyOrMinors]),
        ("member_save", json!({ "member": "Wei Chen", "status": "cancelled" }), &[ChangesData, Deletes, MoneyOrMinors]),
        ("invoice_adjust", adjust("void", None), &[ChangesData, Deletes, MoneyOrMinors]),
        ("invoice_adjust", adjust("credit", Some(100)), &[ChangesData, MoneyOrMinors]),
        ("message_send", letter(), &[Messages]),
        ("class_update", json!({ "session": session, "room": "Studio" }), &[ChangesData, Messages]),
        ("class_update", json!({ "session": session, "room": "Studio", "notify": false }), &[ChangesData]),
    ];
    for kind in Risk::OF_CHANGES {
        world.edit_club(move |club| club.rules.approval_for = [kind].into()).await;
        for (action, arguments, kinds) in &cases {
            let previewed = world.call(action, arguments.clone()).await.ok();
            assert_eq!(previewed["approvalUrl"].is_string(), kinds.contains(&kind), "{kind:?}: {action} {arguments}");
        }
    }
}

#[tokio::test]
async fn a_stale_preview_names_the_lines_that_came_and_went() {
    let world = World::new().await;
    let arguments = json!({ "group": "Volunteers", "match": { "query": "maya" } });
    let confirming = world.previewed(&world.club.keys.write, "group_add_members", arguments).await;
    world.change("member_save", json!({ "member": "Maya Patel", "name": "Mira Patel" })).await;
    world.change("member_save", json!({ "name": "Maya Novak" })).await;

    let refusal = world.call("group_add_members", confirming).await.problem(409, "token_stale");
    assert!(refusal.contains(r#"It no longer says: "Maya Patel". It now says: "Maya Novak"."#), "{refusal}");
}
