use club_office::demo::SignIn;

use super::Browser;
use super::steps::{HOUR, PASSWORD, SECOND, reset_link};
use crate::support::{URL, World};

const GONE: &str = "This link has been used or has expired.";

#[tokio::test]
async fn a_link_works_once_and_ends_every_session_and_every_other_link() {
    let world = World::with_members(1).await;
    let SignIn { email, password } = &world.club.admin;
    let (signed_in, browser) = (world.admin_browser().await, Browser::new(&world, URL));
    let (earlier, link) = (reset_link(&world, email).await, reset_link(&world, email).await);
    let page = browser.get(&link).await;
    browser.submit(&page, "Save password", &[("password", "short")]).await.says(400, "A password needs");
    assert!(signed_in.is_signed_in().await);

    browser.submit(&page, "Save password", &[("password", PASSWORD)]).await.says(200, "Your password is changed.");

    browser.submit(&page, "Save password", &[("password", "a second new password")]).await.says(404, GONE);
    browser.get(&earlier).await.says(404, GONE);
    assert!(!signed_in.is_signed_in().await);
    browser.try_password(email, password).await.says(400, "is wrong");
    browser.try_password(email, PASSWORD).await.says(200, "Dashboard");
}

#[tokio::test]
async fn a_link_works_for_an_hour() {
    let world = World::with_members(1).await;
    let (link, browser) = (reset_link(&world, &world.club.admin.email).await, Browser::new(&world, URL));
    world.advance(HOUR - SECOND);
    browser.get(&link).await.says(200, "New password");
    world.advance(SECOND * 2);
    browser.get(&link).await.says(404, GONE);
}

#[tokio::test]
async fn the_answer_is_the_same_for_any_address_and_one_address_gets_three_mails_an_hour() {
    let world = World::with_members(1).await;
    let known = world.club.admin.email.as_str();
    let ask = async |email| {
        Browser::new(&world, URL).press("/reset", "Send me a link", &[("email", email)]).await.without_tickets()
    };

    let (first, unknown) = tokio::join!(ask(known), ask("nobody@demo.example"));
    let more = futures_util::future::join_all([known; 3].map(ask)).await;

    assert!(first.contains("If that address has an account"));
    assert!(unknown == first && more.iter().all(|answer| *answer == first));
    assert_eq!(world.mailbox.take().iter().map(|mail| mail.to.as_str()).collect::<Vec<_>>(), [known; 3]);
}
