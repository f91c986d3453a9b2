use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex_lite::Regex;
use serde_json::{Value, json};
use url::Url;

use super::flow::Flow;
use crate::accounts::Browser;
use crate::support::{URL, World};

const PAGE: &str = "/dashboard/members?settings=connections";

#[tokio::test]
async fn each_app_has_its_steps_with_this_servers_address() {
    let world = World::new().await;
    let (page, url) = (world.admin_browser().await.get(PAGE).await, format!("{URL}/api/mcp"));
    for app in ["Claude", "ChatGPT", "Cursor", "VS Code", "Claude Code", "Gemini CLI", "Codex"] {
        assert!(page.text().contains(&format!("<summary>{app}</summary>")), "{app}");
    }
    for command in [
        "claude mcp add --transport http fencing-office",
        "gemini mcp add --transport http fencing-office",
        "codex mcp add fencing-office --url",
    ] {
        page.says(200, &format!("{command} {url}"));
    }
    let last_pair = |link| Url::parse(&page.link(link)).unwrap().query_pairs().into_owned().last().unwrap();
    let parsed = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    assert_eq!(parsed(&STANDARD.decode(last_pair("Add to Cursor").1).unwrap()), json!({ "url": url }));
    assert_eq!(
        parsed(last_pair("Add to VS Code").0.as_bytes()),
        json!({ "name": "fencing-office", "type": "http", "url": url })
    );
}

#[tokio::test]
async fn a_key_is_shown_once_then_listed_until_it_is_revoked() {
    let flow = Flow::club().await;
    let browser = flow.world.admin_browser().await;
    for (access, prefix, label) in
        [("read", "fo_live_", "Read-only"), ("write", "fo_live_", "Allow changes"), ("test", "fo_test_", "Test key")]
    {
        let made =
            browser.submit(&browser.get(PAGE).await, "Create key", &[("name", "<b>Sync"), ("access", access)]).await;
        let key = Regex::new(&format!(r"{prefix}[\w-]{{43}}")).unwrap().find(&made.text()).unwrap().as_str().to_owned();
        made.says(200, &format!("{URL}/api/mcp --header \"Authorization: Bearer {key}\""));
        assert_eq!(made.says(200, &format!("\"Authorization\": \"Bearer {key}\"")).header("cache-control"), "no-store");

        let row =
            format!("<b>Sync {}…{} {label} {} 1 Mar 2027, 10:00", &key[..12], &key[47..], flow.world.club.admin.email);
        assert!(!browser.get(PAGE).await.says(200, &format!("{row} Never")).text().contains(&key));
        assert!(flow.works(&key).await);
        let list = browser.get(PAGE).await;
        list.says(200, &format!("{row} 1 Mar 2027, 10:00"));

        let keys = shared::identity::keys::list(&flow.world.app, &flow.operator().await).await.unwrap();
        browser.submit(&list, "Revoke", &[("id", &keys[3].id)]).await.says(200, "is revoked");
        assert!(!flow.works(&key).await);
    }
}

#[tokio::test]
async fn a_nameless_or_eleventh_key_is_refused_with_the_reason() {
    let world = World::new().await;
    let browser = world.admin_browser().await;
    let page = browser.get(PAGE).await;
    browser.submit(&page, "Create key", &[("name", " ")]).await.says(400, "needs at least one letter");
    for _ in 3..10 {
        browser.press(PAGE, "Create key", &[("name", "Sync")]).await.says(200, "Copy the key now");
    }
    browser.submit(&page, "Create key", &[("name", "Sync")]).await.says(409, "Revoke one to make room");
}

#[tokio::test]
async fn an_app_is_listed_until_its_own_club_disconnects_it() {
    let flow = Flow::club().await;
    let (world, pair) = (&flow.world, flow.connect().await);
    assert!(flow.works(&pair.access).await);
    let browser = world.admin_browser().await;
    let page = browser.get(PAGE).await;
    let email = &world.club.admin.email;
    page.says(
        200,
        &format!("Club Stats clubstats.example.com Allow changes {email} 1 Mar 2027, 10:00 1 Mar 2027, 10:00"),
    );

    let rival = Browser::signed_in(world, URL, &world.other.admin).await;
    let mut theirs =
        rival.get(PAGE).await.says(200, "No app is signed in").form("Revoke", &[("id", &flow.grants().await[0].id)]);
    theirs.action.set_path("/dashboard/settings/connections/disconnect");
    let fields: Vec<_> = theirs.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    assert_eq!(rival.post(theirs.action.as_str(), &fields).await.status, 404);
    assert!(flow.works(&pair.access).await);

    browser
        .submit(&page, "Disconnect", &[])
        .await
        .says(200, "Club Stats is disconnected")
        .says(200, "No app is signed in");
    flow.assert_ended(&pair).await;
}
