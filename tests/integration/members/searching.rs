use serde_json::{Value, json};

use crate::support::World;

async fn names(world: &World, arguments: Value) -> Vec<String> {
    let found = world.lookup("members_search", arguments).await;
    found["members"].as_array().unwrap().iter().map(|member| member["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn search_ignores_case_accents_and_punctuation() {
    let world = World::with_members(10).await;
    world.change("member_save", json!({ "name": "Мария 王", "usa_fencing_id": "100417" })).await;

    for (query, name) in [
        ("ZOE muller", "Zoë Müller"),
        ("Zoe\u{308}", "Zoë Müller"),
        ("chén, maya", "Maya Chen"),
        ("obrien", "Siobhán O'Brien"),
        ("O’Brien", "Siobhán O'Brien"),
        ("мария", "Мария 王"),
        ("王", "Мария 王"),
        ("100417", "Мария 王"),
        ("Alex.Rivera@", "Alex Rivera"),
    ] {
        assert_eq!(names(&world, json!({ "query": query })).await, [name], "{query}");
    }
    assert_eq!(names(&world, json!({ "query": "?!" })).await, [""; 0]);
}

#[tokio::test]
async fn a_member_has_only_the_specified_fields() {
    let world = World::new().await;

    let maya = world.member("maya  CHEN").await;

    let (id, parent, brother) = (&maya["id"], world.member_id("Wei Chen").await, world.member_id("Leo Chen").await);
    let expected = json!({
        "id": id, "name": "Maya Chen", "email": "wei.chen@demo.example", "isAdmin": false, "groups": ["Youth"],
        "membership": { "status": "active", "type": null }, "lastCheckin": null, "usaFencingId": null, "waiver": maya["waiver"],
        "family": [
            { "id": parent, "name": "Wei Chen", "relationship": "parent" },
            { "id": brother, "name": "Leo Chen", "relationship": "sibling" },
        ],
        "adminUrl": format!("https://office.test/dashboard/members/{}?club=demo", id.as_str().unwrap()),
    });
    assert_eq!(maya, expected);
    assert_eq!(world.member("Alex Rivera").await["isAdmin"], true);
}

#[tokio::test]
async fn the_server_never_picks_between_members() {
    let world = World::new().await;
    let first = world.member_id("Maya Chen").await;
    let second = world.change("member_save", json!({ "name": "MAYA CHÉN" })).await["result"]["id"].take();

    let namesakes = world.call("member_get", json!({ "member": "Maya Chen" })).await.problem(400, "invalid_input");
    let partial = world.call("member_get", json!({ "member": "Maya" })).await.problem(400, "invalid_input");

    assert!(namesakes.contains(&first) && namesakes.contains(second.as_str().unwrap()));
    assert!(partial.contains("Maya Patel") && partial.contains("Maya Álvarez"));
}

#[tokio::test]
async fn match_ands_its_fields_and_is_never_everyone_by_accident() {
    let world = World::with_members(10).await;
    let matching = |filter: Value| names(&world, json!({ "match": filter }));

    assert_eq!(matching(json!({ "family_of": "Leo Chen", "groups": ["youth"] })).await, ["Leo Chen", "Maya Chen"]);
    assert_eq!(matching(json!({ "query": "chen", "not_groups": ["Youth"] })).await, ["Wei Chen"]);
    assert_eq!(matching(json!({ "no_checkin_since": "2027-02-01", "no_waiver_on": "2029-01-01" })).await.len(), 10);
    assert_eq!(matching(json!({ "no_waiver_on": "2027-03-01" })).await.len(), 0);
    for empty in [json!({}), json!({ "query": " ", "groups": [], "all": false, "status": null })] {
        let refusal = world.call("group_add_members", json!({ "group": "Foil", "match": empty })).await;
        assert!(refusal.problem(400, "invalid_input").contains("match is empty"));
    }
    world.call("group_add_members", json!({ "group": "Foil" })).await.problem(400, "invalid_input");
    let typo = world.call("members_search", json!({ "match": { "not_groups": ["Adluts"] } })).await;
    assert_eq!(typo.problem(404, "not_found"), "No group called \"Adluts\". Call groups_list for the names.");
}

#[tokio::test]
async fn pages_cover_the_roster_once() {
    let world = World::with_members(60).await;
    let (mut ids, mut offset) = (std::collections::HashSet::new(), json!(0));

    while !offset.is_null() {
        let mut page = world.lookup("members_search", json!({ "offset": offset })).await;
        assert_eq!(page["total"], 60);
        assert!(page["members"].as_array().unwrap().iter().all(|member| ids.insert(member["id"].to_string())));
        offset = page["nextOffset"].take();
    }

    assert_eq!(ids.len(), 60);
}
