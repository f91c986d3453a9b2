use serde_json::json;
use shared::club::staff::invitations;
use shared::platform::services::Handover;

use super::Browser;
use super::steps::{ACCOUNT, ADMINS, DAY, PASSWORD, SECOND, invite, link_in, reset_link};
use crate::support::{URL, World};

const ZOE: &str = "zoe@home.example";
const ACCEPT: &str = "Accept invitation";
const GONE: &str = "This invitation has been used or withdrawn, or has expired.";

async fn admins(world: &World) -> usize {
    world.operator().await.tenant().admins.len()
}

#[tokio::test]
async fn a_link_makes_one_admin_once_and_is_not_among_the_clubs_messages() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let link = invite(&world, &admin, ZOE).await;
    let guest = Browser::new(&world, URL);
    let page = guest.get(&link).await;
    guest.submit(&page, ACCEPT, &[("password", "short")]).await.says(400, "A password needs");
    assert_eq!(admins(&world).await, 1);

    guest.submit(&page, ACCEPT, &[("password", PASSWORD)]).await.says(200, "You are now an admin.");

    Browser::new(&world, URL).submit(&page, ACCEPT, &[("password", "another long password")]).await.says(404, GONE);
    Browser::new(&world, URL).try_password(ZOE, PASSWORD).await.says(200, "Dashboard");
    guest.press(ACCOUNT, "Set up", &[]).await.says(200, "Scan with an authenticator app");
    admin.get(ADMINS).await.says(200, &format!("Zoë Müller {ZOE} Admin"));
    assert_eq!(admins(&world).await, 2);
    world.work().await;
    assert_eq!(world.lookup("messages_list", json!({})).await["total"], 0);
    assert!(!world.lookup("activity_list", json!({})).await.to_string().contains(ZOE));
}

#[tokio::test]
async fn a_link_ends_when_it_is_replaced_withdrawn_or_seven_days_old() {
    let world = World::new().await;
    let (admin, guest) = (world.admin_browser().await, Browser::new(&world, URL));
    let (replaced, withdrawn) = (invite(&world, &admin, ZOE).await, invite(&world, &admin, ZOE).await);
    guest.get(&replaced).await.says(404, GONE);
    admin.press(ADMINS, "Withdraw", &[]).await.says(200, "The invitation is withdrawn.");
    guest.get(&withdrawn).await.says(404, GONE);

    let link = invite(&world, &admin, ZOE).await;
    world.advance(DAY * 7 - SECOND);
    let page = guest.get(&link).await;
    world.advance(SECOND * 2);
    guest.submit(&page, ACCEPT, &[("password", PASSWORD)]).await.says(404, GONE);
    assert_eq!(admins(&world).await, 1);
}

#[tokio::test]
async fn a_link_never_sets_the_password_of_an_account_that_exists() {
    let world = World::new().await;
    let (admin, invited) = (world.admin_browser().await, &world.other.admin);
    let link = invite(&world, &admin, &invited.email).await;
    let (before, holder) = (world.snapshot().await, Browser::new(&world, URL));

    holder.post(&link, &[("password", PASSWORD)]).await.says(403, "That address has an account.");
    admin.get(&link).await.says(200, "You are signed in with another address.");
    let token = admin.get(ADMINS).await.form("Invite", &[]).fields.remove(0).1;
    admin.post(&format!("{link}/accept"), &[("_csrf", &token)]).await.says(403, "is for another address");
    assert_eq!(world.snapshot().await, before);

    let sign_in = holder.get(&link).await.link("Sign in to accept");
    let back = holder.press(&sign_in, "Sign in", &[("email", &invited.email), ("password", &invited.password)]).await;
    let home = holder.submit(&back, ACCEPT, &[]).await;
    assert_eq!(home.says(200, "You are now an admin.").url.query(), Some("club=demo"));
}

#[tokio::test]
async fn an_admins_link_cannot_take_an_account_that_waits_for_the_operators() {
    let world = World::new().await;
    let own = invitations::by_operator(&world.app, &world.other.id, ZOE, "Zoe Newcomer").await.unwrap();
    let link = invite(&world, &world.admin_browser().await, ZOE).await;
    let browser = Browser::new(&world, URL);

    browser.post(&link, &[("password", PASSWORD)]).await.says(403, "That address has an account.");
    let home = browser.press(&own, ACCEPT, &[("password", PASSWORD)]).await;
    assert_eq!(home.says(200, "You are now an admin.").url.query(), Some("club=northside"));
}

#[tokio::test]
async fn without_a_mailer_the_link_is_shown_once() {
    let world = World::build(1, |config| config.mail_from = None).await;
    let (admin, guest) = (world.admin_browser().await, Browser::new(&world, URL));

    let shown = admin.press_and_confirm(ADMINS, "Invite", &[("name", "Sam Newcomer"), ("email", ZOE)]).await;

    let link = link_in(&shown.says(200, "No mail could be sent.").words());
    assert!(!admin.get(ADMINS).await.says(200, "Invited, until").text().contains(&link));
    guest.get("/reset").await.says(200, "Ask its operator for a reset link.");
    guest.press(&link, ACCEPT, &[("password", PASSWORD)]).await.says(200, "You are now an admin.");
    guest.press(ACCOUNT, "Set up", &[]).await.says(200, "Scan with an authenticator app");
    assert_eq!(world.member("Sam Newcomer").await["email"], ZOE);
}

#[tokio::test]
async fn whoever_was_shown_a_link_cannot_keep_the_address_from_its_owner() {
    const UNPROVEN: &str = "First show that this address is yours";
    let world = World::with_members(1).await;
    let (admin, squatter, owner) = (world.admin_browser().await, Browser::new(&world, URL), Browser::new(&world, URL));
    world.mailbox.answer_next([Handover::Unknown]);
    let shown = admin.press_and_confirm(ADMINS, "Invite", &[("name", "Zoe Newcomer"), ("email", ZOE)]).await;
    squatter
        .press(&link_in(&shown.words()), ACCEPT, &[("password", PASSWORD)])
        .await
        .says(200, "You are now an admin.");
    let elsewhere = invitations::by_operator(&world.app, &world.other.id, ZOE, "Zoe Newcomer").await.unwrap();
    world.mailbox.take();
    let before = world.snapshot().await;

    squatter.press(ACCOUNT, "Set up", &[]).await.says(409, UNPROVEN);
    squatter.press(&elsewhere, ACCEPT, &[]).await.says(409, UNPROVEN);
    assert_eq!(world.snapshot().await, before);

    owner.press(&reset_link(&world, ZOE).await, "Save password", &[("password", "the owner's own words")]).await;
    assert!(!squatter.is_signed_in().await);
    owner.try_password(ZOE, "the owner's own words").await.says(200, "Dashboard");
    owner.press(ACCOUNT, "Set up", &[]).await.says(200, "Scan with an authenticator app");
    owner.press(&elsewhere, ACCEPT, &[]).await.says(200, "You are now an admin.");
}
