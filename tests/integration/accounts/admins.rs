use serde_json::json;

use super::Browser;
use super::steps::{ADMINS, PASSWORD, add_other_admin, invite};
use crate::oauth::flow::Flow;
use crate::support::{URL, World};

#[tokio::test]
async fn the_last_admin_cannot_be_removed_even_by_two_at_once() {
    let world = World::new().await;
    let first = world.admin_browser().await;
    let token = first.get(ADMINS).await.form("Invite", &[]).fields.remove(0).1;
    let alone = first.post(&format!("{ADMINS}/remove"), &[("_csrf", &token), ("id", &world.club.account)]).await;
    alone.says(409, "The last admin cannot be removed.");

    add_other_admin(&world, &world.club.id, Some(world.member_id("Zoë Müller").await)).await;
    let (second, page) = (Browser::signed_in(&world, URL, &world.other.admin).await, format!("{ADMINS}?club=demo"));
    let one = first.press(&page, "Remove", &[("id", &world.other.account)]).await;
    let other = second.press(&page, "Remove", &[("id", &world.club.account)]).await;
    tokio::join!(first.submit(&one, "Confirm", &[]), second.submit(&other, "Confirm", &[]));

    assert_eq!(world.operator().await.tenant().admins.len(), 1);
}

#[tokio::test]
async fn removal_ends_the_admins_access_and_apps_in_a_club_and_an_organisation() {
    for (flow, home) in [(Flow::club().await, "/dashboard"), (Flow::organisation().await, "/admin")] {
        let (world, pair) = (&flow.world, flow.connect().await);
        let member = if flow.issuer == URL { Some(world.member_id("Zoë Müller").await) } else { None };
        add_other_admin(world, &flow.tenant, member).await;
        let staying = Browser::signed_in(world, flow.issuer, &world.other.admin).await;
        assert!(flow.works(&pair.access).await);
        assert_eq!(flow.as_admin("GET", home).send().await.status, 200);

        let page = format!("{home}/settings/admins?club=demo");
        let done = staying.press_and_confirm(&page, "Remove", &[("id", &world.club.account)]).await;

        done.says(200, "They are no longer an admin.");
        flow.assert_ended(&pair).await;
        assert!(flow.grants().await.is_empty());
        assert!(matches!(flow.as_admin("GET", home).send().await.status, 303 | 403));
    }
}

#[tokio::test]
async fn a_removed_admins_invitations_end_and_an_account_that_runs_nothing_is_deleted() {
    let world = World::new().await;
    let (admin, zoe) = (world.admin_browser().await, Browser::new(&world, URL));
    zoe.press(&invite(&world, &admin, "zoe@home.example").await, "Accept invitation", &[("password", PASSWORD)]).await;
    zoe.press_and_confirm(ADMINS, "Invite", &[("name", "Wei Chen"), ("email", "wei@home.example")]).await;
    let link = super::steps::mailed_link(&world, "wei@home.example");
    let account = world.operator().await.tenant().admins[1].account.clone();

    admin.press_and_confirm(ADMINS, "Remove", &[("id", &account)]).await.says(200, "no longer an admin");

    assert!(!zoe.is_signed_in().await);
    zoe.get(&link).await.says(404, "This invitation has been used or withdrawn");
    assert!(!format!("{:?}", world.snapshot().await).contains("@home.example"));
}

#[tokio::test]
async fn one_account_runs_two_clubs_and_each_form_stays_in_its_own() {
    let world = World::new().await;
    let browser = Browser::signed_in(&world, URL, &world.other.admin).await;
    browser.get("/dashboard/members?club=demo").await.says(403, "not an admin here");
    let zoe = world.member_id("Zoë Müller").await;
    add_other_admin(&world, &world.club.id, Some(zoe.clone())).await;

    let northside = browser.get("/dashboard/groups?club=northside").await;
    let hudson = browser.get(&northside.link("Hudson Fencing Club")).await;
    browser.get(&hudson.link("Members")).await.says(200, "Zoë Müller");
    browser.get(&format!("/dashboard/members/{zoe}?club=northside")).await.says(404, "no such member");
    browser.submit(&northside, "Create group", &[("name", "Veterans")]).await.says(200, "The group is saved.");

    let has_it = async |key| world.action(key, "groups_list", &json!({})).send().await.text().contains("Veterans");
    assert!(has_it(&world.other.keys.read).await && !has_it(&world.club.keys.read).await);
}
