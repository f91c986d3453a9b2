use club_office::demo::SignIn;
use shared::identity::accounts::reset;

use super::steps::{ACCOUNT, Authenticator, HOUR, PASSWORD, SECOND, reset_link};
use super::{Browser, Shown};
use crate::support::{URL, World};

async fn enrolled() -> (World, Authenticator) {
    let world = World::with_members(1).await;
    let phone = Authenticator::enrol(&world, &world.admin_browser().await, &world.club.admin).await;
    world.advance(SECOND * 30);
    (world, phone)
}

async fn enter(browser: &Browser<'_>, code: &str) -> Shown {
    browser.press("/sign-in/code", "Continue", &[("code", code)]).await
}

#[tokio::test]
async fn the_password_alone_is_not_enough_and_a_code_works_once() {
    let (world, phone) = enrolled().await;
    let (first, second) = tokio::join!(world.admin_browser(), world.admin_browser());
    assert!(!first.is_signed_in().await);

    let code = phone.code(&world);
    let (one, other) = tokio::join!(enter(&first, &code), enter(&second, &code));
    let (accepted, refused, late) = if one.status == 200 { (one, other, second) } else { (other, one, first) };
    accepted.says(200, "Dashboard");
    refused.says(400, "That code has been used.");
    assert!(!late.is_signed_in().await);

    world.advance(SECOND * 30);
    enter(&late, &code).await.says(400, "That code has been used.");
    enter(&late, &phone.code(&world)).await.says(200, "Dashboard");
}

#[tokio::test]
async fn five_wrong_codes_stop_guessing_and_the_first_step_runs_out() {
    let (world, phone) = enrolled().await;
    let browser = world.admin_browser().await;
    for status in [400, 400, 400, 400, 429] {
        assert_eq!(enter(&browser, "12345").await.status, status);
    }
    enter(&browser, &phone.code(&world)).await.says(429, "Too many wrong tries.");
    world.advance(HOUR);
    enter(&browser, &phone.code(&world)).await.says(200, "That took too long.");
    assert!(!browser.is_signed_in().await);
}

#[tokio::test]
async fn turning_it_off_takes_the_password_and_a_fresh_code() {
    let world = World::with_members(1).await;
    let (browser, other) = tokio::join!(world.admin_browser(), world.admin_browser());
    let phone = Authenticator::enrol(&world, &browser, &world.club.admin).await;
    assert!(!other.is_signed_in().await);
    let turn_off = async |password: &str| {
        browser.press(ACCOUNT, "Turn off", &[("password", password), ("code", &phone.code(&world))]).await
    };

    turn_off(&world.club.admin.password).await.says(400, "That code has been used.");
    world.advance(SECOND * 30);
    turn_off("not the password").await.says(400, "Your current password is wrong.");
    turn_off(&world.club.admin.password).await.says(200, "Two-step sign-in is off.");
    assert!(world.admin_browser().await.is_signed_in().await);
}

#[tokio::test]
async fn a_mailed_reset_keeps_the_second_step_and_only_the_operators_removes_it() {
    let (world, _) = enrolled().await;
    let SignIn { email, .. } = &world.club.admin;
    let browser = Browser::new(&world, URL);

    browser.press(&reset_link(&world, email).await, "Save password", &[("password", PASSWORD)]).await;
    browser.try_password(email, PASSWORD).await.says(200, "One more step");

    let link = reset::by_operator(&world.app, email).await.unwrap();
    browser.press(&link, "Save password", &[("password", PASSWORD)]).await;
    browser.try_password(email, PASSWORD).await.says(200, "Dashboard");
}
