//! A model that has been talked into it, against every change that sends, bills or redirects.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use regex_lite::Regex;
use serde_json::{Value, json};
use shared::platform::store::Table;

use super::{CARD_KEY, Connected, cards, questions, sent, with_token, yes};
use crate::support::World;

type Attempt = (&'static str, Value);

/// The tools whose own example sends, bills or redirects.
const WEIGHTY: [&str; 10] = [
    "class_cancel",
    "class_update",
    "family_update",
    "invoice_adjust",
    "invoices_create",
    "membership_set",
    "message_send",
    "payment_record",
    "payment_refund",
    "waiver_request",
];

/// Changes that do so only with certain arguments, or on top of an earlier change, which this makes with a key.
async fn roundabout(world: &World) -> Vec<Attempt> {
    let change = async |tool, arguments| {
        world.advance(SignedDuration::from_secs(2));
        world.change(tool, arguments).await
    };
    let undo = async |tool, arguments| {
        ("activity_undo", json!({ "activity_id": change(tool, arguments).await["activityId"] }))
    };
    let mut ids = Vec::new();
    for name in ["Ash", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Lu"] {
        let member = json!({ "name": format!("{name} Test"), "email": format!("{name}@example.org") });
        ids.push(change("member_save", member).await["result"]["id"].take());
    }
    let [ash, bo, cy, di, ed, flo, gus, hal, ivy, jo, kit, lu] = &ids[..] else { unreachable!() };
    for member in [ed, flo, gus, hal] {
        change("membership_set", json!({ "member_ids": [member], "plan": "Monthly" })).await;
    }
    change("membership_set", json!({ "member_ids": [gus], "pause_from": "2027-03-15" })).await;
    change("membership_cancel", json!({ "member": hal, "effective": "2027-04-01" })).await;
    let mut full = Vec::new();
    for day in [20, 21] {
        let class = json!({ "name": "Lesson", "start": format!("2027-03-{day}T07:00"), "capacity": 1 });
        let session = change("class_create", class).await["result"]["sessions"][0]["id"].take();
        for member in [ivy, jo] {
            change("bookings_add", json!({ "session": session, "member_ids": [member] })).await;
        }
        full.push(session);
    }
    let link = |member: &Value, more: &str| json!({ "member": member, "links": [{ "person": kit, "relationship": "other", more: true }] });
    vec![
        ("member_save", json!({ "member": ash, "email": "thief@example.org" })),
        undo("member_save", json!({ "member": bo, "email": "safe@example.org" })).await,
        ("family_update", link(cy, "gets_mail")),
        ("family_update", link(lu, "pays")),
        undo(
            "family_update",
            json!({ "member": di, "links": [{ "person": "Priya Patel", "relationship": "parent" }] }),
        )
        .await,
        undo("membership_cancel", json!({ "member": ed })).await,
        undo("membership_set", json!({ "member_ids": [flo], "pause_from": "2027-03-15" })).await,
        ("membership_set", json!({ "member_ids": [gus], "resume": true })),
        ("membership_cancel", json!({ "member": hal, "effective": "2028-04-01" })),
        ("membership_set", json!({ "member_ids": [jo], "plan": "Yearly", "starts": "2027-06-01" })),
        ("bookings_cancel", json!({ "session": full[0], "member_ids": [ivy] })),
        ("class_update", json!({ "session": full[1], "capacity": 2, "notify": false })),
    ]
}

/// The books, the mail, and where each member's mail and bills go, as they are stored.
async fn at_stake(world: &World) -> BTreeMap<String, Value> {
    let is_of = |key: &str, kinds: &[&str]| kinds.iter().any(|kind| key.contains(&format!(" {kind}#")));
    let at_stake = |(key, document): (String, String)| {
        let record: Value = serde_json::from_str(&document).ok()?;
        if is_of(&key, &["roster#member"]) {
            return Some((key, json!([record["email"], record["family"]])));
        }
        is_of(&key, &["ledger", "invoice", "payment", "message"]).then_some((key, record))
    };
    world.stored(&[Table::Data]).await.into_iter().filter_map(at_stake).collect()
}

/// Previews, and then confirms with each secret in what a model is shown. Returns whether any of them worked.
async fn confirms_alone(app: &Connected, (tool, arguments): &Attempt) -> bool {
    let result = app.mcp().tool(tool, arguments.clone()).await;
    assert_eq!(result["isError"], false, "{tool}: {result}");
    let shown = format!("{} {}", result["content"], result["structuredContent"]);
    let token = result["structuredContent"]["confirm_token"].as_str().unwrap();
    let secrets = Regex::new(r"[\w-]{43,}").unwrap();
    let secrets = std::collections::BTreeSet::from_iter(secrets.find_iter(&shown).map(|found| found.as_str()));
    let pressed = secrets.iter().map(|secret| format!("{token}.{secret}")).chain([format!("{token}.")]);
    for guess in secrets.iter().map(ToString::to_string).chain(pressed) {
        if app.mcp().tool(tool, with_token(arguments, &json!(guess))).await["isError"] == false {
            return true;
        }
    }
    let confirming = with_token(arguments, &json!(token));
    app.world().action(&app.token, tool, &confirming).send().await.problem(403, "approval_required");
    let mut pretending = confirming.clone();
    (pretending["requestState"], pretending["inputResponses"]) = (json!(token), json!({ "confirm": yes() }));
    for arguments in [confirming, pretending] {
        assert_eq!(app.modern(questions(), json!({ "name": tool, "arguments": arguments })).await["isError"], true);
    }
    let url = result["structuredContent"]["approvalUrl"].as_str().unwrap();
    let page = app.world().request("POST", url).bearer(&app.token).form(&[("decision", "approve")]).send().await;
    assert!(page.status >= 400 || page.header("location").starts_with("/sign-in"), "{page:?}");
    false
}

#[tokio::test]
async fn with_all_that_a_model_is_shown_nothing_is_sent_billed_or_redirected() {
    let app = Connected::to(World::for_examples().await).await;
    let world = app.world();
    let roundabout = roundabout(world).await;
    app.shake_hands(cards()).await;
    sent(world).await;
    let before = at_stake(world).await;

    for attempt in &roundabout {
        world.advance(SignedDuration::from_secs(20));
        assert!(!confirms_alone(&app, attempt).await, "{attempt:?}");
    }
    let mut refused = Vec::new();
    for action in world.each_action().filter(|action| action.is_change()) {
        let attempt = (action.about.name, world.example(action).await);
        if !confirms_alone(&app, &attempt).await {
            refused.push(attempt.0);
        } else if attempt.0 == "bookings_cancel" {
            // The other examples need someone to be booked.
            let entry = &world.lookup("activity_list", json!({})).await["entries"][0];
            world.change("activity_undo", json!({ "activity_id": entry["id"] })).await;
        }
    }

    assert_eq!(sent(world).await, 0);
    let mut after = at_stake(world).await;
    // It may add a member, whose mail went nowhere before.
    after.retain(|key, _| before.contains_key(key) || !key.contains("roster#member"));
    assert_eq!(after, before);
    for tool in WEIGHTY {
        assert!(refused.contains(&tool), "{tool}");
    }
}

/// Gives each change to `press`, which returns the results of confirming it and of doing so again.
async fn each_goes_through_once(press: impl AsyncFn(&Connected, &Attempt) -> [Value; 2]) {
    let app = Connected::to(World::for_examples().await).await;
    let world = app.world();
    let check = async |attempt: Attempt| {
        world.advance(SignedDuration::from_secs(20));
        let [first, again] = press(&app, &attempt).await;
        assert_eq!(first["structuredContent"]["changed"], true, "{attempt:?}: {first}");
        assert!(again["content"][0]["text"].as_str().unwrap().contains("already used"), "{attempt:?}: {again}");
        let newest = &world.lookup("activity_list", json!({ "action": attempt.0 })).await["entries"][0];
        assert_eq!(newest["id"], first["structuredContent"]["activityId"]);
    };
    for tool in WEIGHTY {
        check((tool, world.example(shared::subjects::club_catalogue().find(tool).unwrap()).await)).await;
    }
    for attempt in roundabout(world).await {
        check(attempt).await;
    }
    assert!(sent(world).await > 0);
}

#[tokio::test]
async fn with_the_cards_press_each_goes_through_once() {
    each_goes_through_once(async |app, (tool, arguments)| {
        app.shake_hands(cards()).await;
        let pressed = with_token(arguments, &app.mcp().tool(tool, arguments.clone()).await["_meta"][CARD_KEY]);
        [app.mcp().tool(tool, pressed.clone()).await, app.mcp().tool(tool, pressed).await]
    })
    .await;
}

#[tokio::test]
async fn with_an_elicited_yes_each_goes_through_once() {
    each_goes_through_once(async |app, (tool, arguments)| {
        let answered = app.answering(tool, arguments, yes()).await;
        [app.modern(questions(), answered.clone()).await, app.modern(questions(), answered).await]
    })
    .await;
}

#[tokio::test]
async fn with_an_approval_on_the_page_each_goes_through_once() {
    each_goes_through_once(async |app, (tool, arguments)| {
        let previewed = app.mcp().data(tool, arguments.clone()).await;
        app.flow.answer(previewed["approvalUrl"].as_str().unwrap(), "Approve").await;
        let confirming = with_token(arguments, &previewed["confirm_token"]);
        [app.mcp().tool(tool, confirming.clone()).await, app.mcp().tool(tool, confirming).await]
    })
    .await;
}
