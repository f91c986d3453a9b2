//! Saying who: whole names, the fields of `match`, and the counts that lead to them.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::World;

async fn matching(world: &World, filter: Value) -> Vec<String> {
    let found = world.lookup("members_search", json!({ "match": filter, "limit": 100, "brief": true })).await;
    found["members"].as_array().unwrap().iter().map(|member| member["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_whole_name_bills_that_member_and_not_one_with_a_longer_surname() {
    let world = World::with_members(10).await;
    let lee = world.change("member_save", json!({ "name": "Ann Lee" })).await["result"]["id"].take();
    world.change("member_save", json!({ "name": "Ann Leeson" })).await;
    let invoice = |who: Value| json!({ "member_ids": who, "description": "Camp", "amount_cents": 100 });

    world.change("invoices_create", invoice(json!(["ann LEE", lee]))).await;

    let invoices = world.lookup("invoices_list", json!({})).await;
    assert_eq!(
        json!([invoices["total"], invoices["invoices"][0]["payerId"], invoices["totals"]["dueCents"]]),
        json!([1, lee, 100])
    );
    let partial = world.call("invoices_create", invoice(json!(["Leeson"]))).await.problem(404, "not_found");
    assert!(partial.contains("whole name") && partial.contains("Ann Leeson"), "{partial}");
    let twin = world.change("member_save", json!({ "name": "Ann Lee" })).await["result"]["id"].take();
    let namesakes = world.call("invoices_create", invoice(json!(["Ann Lee"]))).await.problem(400, "invalid_input");
    assert!([lee, twin].iter().all(|id| namesakes.contains(id.as_str().unwrap())), "{namesakes}");
}

#[tokio::test]
async fn except_leaves_members_out_and_alone_is_not_everyone_else() {
    let world = World::with_members(10).await;
    let except = json!(["Leo Chen", world.member_id("Wei Chen").await]);
    assert_eq!(matching(&world, json!({ "query": "chen", "except": except })).await, ["Maya Chen"]);
    assert_eq!(matching(&world, json!({ "all": true, "except": except })).await.len(), 8);

    let add = |filter| world.call("group_add_members", json!({ "group": "Foil", "match": filter }));
    assert!(add(json!({ "except": except })).await.problem(400, "invalid_input").contains("only except"));
    add(json!({ "all": true, "except": ["Leo Chenn"] })).await.problem(404, "not_found");
}

#[tokio::test]
async fn members_are_chosen_by_statuses_and_by_when_they_joined() {
    let world = World::with_members(10).await;
    for (name, status) in [("Ann New", "paused"), ("Bo New", "lapsed"), ("Cy New", "trial")] {
        world.advance(SignedDuration::from_hours(24));
        world.change("member_save", json!({ "name": name, "status": status })).await;
    }
    assert_eq!(matching(&world, json!({ "query": "new", "status": ["paused", "trial"] })).await, ["Ann New", "Cy New"]);
    assert_eq!(matching(&world, json!({ "query": "new", "status": "lapsed" })).await, ["Bo New"]);
    assert_eq!(matching(&world, json!({ "joined_since": "2027-03-03" })).await, ["Bo New", "Cy New"]);
    assert_eq!(
        matching(&world, json!({ "joined_since": "2027-03-02", "joined_before": "2027-03-03" })).await,
        ["Ann New"]
    );
}

#[tokio::test]
async fn not_messaged_since_counts_mail_to_or_about_a_member_unless_it_was_held_back() {
    let world = World::with_members(10).await;
    world.change("member_save", json!({ "name": "Noemail Chen" })).await;
    let message = json!({ "member_ids": ["Maya Chen", "Noemail Chen"], "subject": "Hello", "body": "Hello" });
    world.change("message_send", message).await;
    world.work().await;
    world.advance(SignedDuration::from_hours(24));
    let since = |date: &str| json!({ "query": "chen", "not_messaged_since": date });

    assert_eq!(matching(&world, since("2027-03-01")).await, ["Leo Chen", "Noemail Chen"]);
    assert_eq!(matching(&world, since("2027-03-02")).await.len(), 4);
    let forgotten = world.call("members_search", json!({ "match": since("2026-01-01") })).await;
    assert!(forgotten.problem(400, "invalid_input").contains("180 days"));
}

#[tokio::test]
async fn a_debt_follows_a_child_to_their_payer() {
    let world = World::with_members(10).await;
    let late = json!({ "member_ids": ["Maya Chen"], "description": "Camp", "amount_cents": 100, "due": "2027-01-10" });
    world.change("invoices_create", late).await;

    let youth = |days: u32| json!({ "groups": ["Youth"], "overdue_days": days });
    assert_eq!(matching(&world, youth(50)).await, ["Leo Chen", "Maya Chen"]);
    assert_eq!(matching(&world, youth(51)).await, [""; 0]);
    assert_eq!(matching(&world, json!({ "query": "chen", "owes": false })).await, [""; 0]);
    assert_eq!(matching(&world, json!({ "owes": true })).await, ["Leo Chen", "Maya Chen", "Wei Chen"]);
    assert_eq!(matching(&world, json!({ "overdue_days": 30, "payers_only": true })).await, ["Wei Chen"]);
    assert_eq!(world.lookup("invoices_list", json!({ "match": youth(30) })).await["total"], 1);
}

#[tokio::test]
async fn each_count_in_the_summary_agrees_with_the_match_that_it_names() {
    let world = World::with_season().await;
    world.change("member_save", json!({ "name": "Una Signed" })).await;
    world.change("member_save", json!({ "name": "Pat Parent", "status": "contact" })).await;
    world.change("family_update", json!({ "member": "Leo Chen", "unlink": ["Wei Chen"] })).await;
    let late = json!({ "member_ids": ["Maya Chen"], "description": "Camp", "amount_cents": 100, "due": "2027-01-10" });
    world.change("invoices_create", late).await;
    let summary = world.lookup("club_summary", json!({})).await;

    let sections = [&summary["counts"], &summary["counts"]["byStatus"], &summary["needsAttention"]];
    let counts = sections.into_iter().flat_map(|section| section.as_object().unwrap());
    for (name, count) in counts.filter(|(name, count)| count.is_number() && *name != "groups") {
        assert!(summary["matches"][name].is_object(), "{name}");
        let listed = matching(&world, summary["matches"][name].clone()).await;
        assert!(!listed.is_empty() && *count == listed.len(), "{name}: {count}, {listed:?}");
    }
    assert!(matching(&world, json!({ "without_guardian": true })).await.contains(&"Leo Chen".to_owned()));
    assert!(!matching(&world, summary["matches"]["members"].clone()).await.contains(&"Pat Parent".to_owned()));
}
