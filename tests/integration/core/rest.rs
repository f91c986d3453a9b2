use serde_json::{Value, json};
use shared::subjects::club_catalogue;

use crate::support::{ORGANISATION_URL, World};

#[tokio::test]
async fn a_lookup_answers_get_as_it_does_post() {
    let world = World::new().await;
    let get = |target| world.request("GET", target).bearer(&world.club.keys.read).send();

    let by_query =
        get("/api/v1/actions/members_search?query=MAYA&limit=2&match=%7B%22groups%22:[%22youth%22]%7D").await.ok();

    let arguments = json!({ "query": "MAYA", "limit": 2, "match": { "groups": ["youth"] } });
    assert_eq!(by_query, world.lookup("members_search", arguments).await);
    assert_eq!((&by_query["total"], &by_query["nextOffset"]), (&json!(3), &json!(2)));
    assert_eq!(
        get("/api/v1/actions/members_search?query=maya&limit=2&match.groups=Youth&match.groups=Foil").await.ok(),
        by_query
    );
    assert!(get("/api/v1/actions/x").await.problem(404, "unknown_action").contains("List the tools"));
    get("/api/v1/actions/group_save?name=Sneaky").await.problem(405, "method_not_allowed");
}

#[tokio::test]
async fn bad_input_names_its_cause_and_changes_nothing() {
    let world = World::new().await;
    let before = world.snapshot().await;
    let deep = format!("{{\"match\":{}{}}}", "[".repeat(200), "]".repeat(200));
    let cases = [
        ("group_save", r#"{"name": "#, "must be a JSON object"),
        ("group_save", "[]", "must be a JSON object"),
        ("group_save", "{}", "\"name\" is required"),
        ("group_save", r#"{"name": 5}"#, "\"name\" must be a string"),
        ("group_save", r#"{"name": "a\u0000b"}"#, "control characters"),
        ("group_save", r#"{"name": "A", "renameTo": "B"}"#, "Did you mean \"rename_to\""),
        ("members_search", r#"{"match": {"group": ["Adults"]}}"#, "Did you mean \"match.groups\""),
        ("members_search", r#"{"limit": 101}"#, "at most 100"),
        ("members_search", r#"{"limit": "many"}"#, "must be a whole number"),
        ("members_search", r#"{"offset": -1}"#, "at least 0"),
        ("members_search", r#"{"sort": "age"}"#, "one of name, last_checkin, joined"),
        ("members_search", r#"{"match": {"no_waiver_on": "03/04/2027"}}"#, "a date such as 2027-03-09"),
        ("members_search", &deep, "recursion limit"),
        ("club_summary", r#"{"club": "northside"}"#, "takes none"),
    ];

    for (name, body, cause) in cases {
        let call = world.request("POST", &format!("/api/v1/actions/{name}")).bearer(&world.club.keys.write);
        let message = call.body("application/json", body).send().await.problem(400, "invalid_arguments");
        assert!(message.contains(cause), "{body}: {message}");
    }
    world.call("group_save", json!({ "name": "x".repeat(1024 * 1024) })).await.problem(413, "too_large");
    assert!(world.call("member_search", json!({})).await.problem(404, "unknown_action").contains("members_search"));
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn only_known_origins_and_the_main_address_are_served() {
    let world = World::new().await;
    let from = |origin| world.action(&world.club.keys.read, "club_summary", &json!({})).header("origin", origin).send();

    for origin in ["https://office.test", "https://claude.ai", "http://localhost:6274"] {
        let reply = from(origin).await;
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, origin));
    }
    for origin in ["https://elsewhere.example", "https://claude.ai.elsewhere.example", "null"] {
        from(origin).await.problem(403, "forbidden_origin");
    }
    let preflight = world.request("OPTIONS", "/api/v1/actions/club_summary").header("origin", "https://claude.ai");
    let preflight = preflight.header("access-control-request-headers", "authorization").send().await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-headers")), (204, "authorization"));

    let elsewhere = world.request("GET", &format!("{ORGANISATION_URL}/api/v1/actions")).bearer(&world.club.keys.read);
    elsewhere.send().await.problem(404, "not_found");
}

#[tokio::test]
async fn the_openapi_document_is_public_and_has_every_action() {
    let world = World::new().await;

    let document: Value = world.request("GET", "/api/v1/openapi.json").send().await.ok();

    for action in club_catalogue().all() {
        let operations = &document["paths"][format!("/api/v1/actions/{}", action.about.name)];
        assert_eq!(&operations["post"]["requestBody"]["content"]["application/json"]["schema"], action.input_schema());
        assert_eq!(operations["get"].is_null(), action.is_change());
    }
    let sample = ["group_save", "member_get"]
        .map(|name| &document["paths"][format!("/api/v1/actions/{name}")]["post"]["responses"]["200"]);
    insta::assert_json_snapshot!(json!({ "components": document["components"], "replies": sample }));
}
