//! A form that arrives twice.

use jiff::SignedDuration;
use shared::platform::store::Table;

use super::times_done;
use crate::accounts::steps::{ACCOUNT, Authenticator, PASSWORD, SECOND};
use crate::accounts::{Browser, Shown};
use crate::support::{Fault, URL, Wire, World};

const CONNECTIONS: &str = "/dashboard/settings/connections";
const ALREADY_DONE: &str = "That is already done.";

fn key_on(page: &Shown) -> Option<String> {
    page.words().split(' ').find(|word| word.starts_with("fo_live_") && word.len() > 40).map(str::to_owned)
}

#[tokio::test]
async fn a_new_key_is_shown_to_both_taps_then_never_again_and_is_not_stored() {
    let world = World::with_members(1).await;
    let (admin, elsewhere) = (world.admin_browser().await, world.other_instances());
    let form = admin.get(CONNECTIONS).await.form("Create key", &[("name", "Scoreboard")]);
    let (target, fields) = (form.action.as_str(), form.pairs());

    let on_another_instance = admin.request("POST", target).form(&fields).through(&elsewhere).send();
    let (first, second) = tokio::join!(admin.post(target, &fields), on_another_instance);

    let key = key_on(&first).unwrap();
    assert!(second.text().contains(&key));
    assert_eq!(key_on(&admin.post(target, &fields).await), Some(key.clone()));
    assert!(!format!("{:?}", world.stored(&Table::ALL).await).contains(&key["fo_live_".len()..]));
    assert_eq!(key_on(&Browser::new(&world, URL).post(target, &fields).await), None);

    world.advance(SignedDuration::from_mins(10));
    let reloaded = admin.post(target, &fields).await;
    assert_eq!((key_on(&reloaded), reloaded.says(200, ALREADY_DONE).words().matches("Scoreboard").count()), (None, 1));
}

#[tokio::test]
async fn a_password_and_a_code_that_are_sent_again_leave_the_browser_signed_in() {
    let world = World::with_members(1).await;
    let (admin, account) = (world.admin_browser().await, &world.club.admin);
    let phone = Authenticator::enrol(&world, &admin, account).await;
    let again = async |browser: &Browser<'_>, path: &str, button: &str, typed: &[(&str, &str)]| {
        let page = browser.get(path).await;
        let (first, second) = tokio::join!(browser.submit(&page, button, typed), browser.submit(&page, button, typed));
        let (third, writes) = world.writes_of(browser.submit(&page, button, typed)).await;
        assert!(
            writes.is_empty() && [&first, &second, &third].iter().all(|it| it.status == 200 && it.url == first.url)
        );
        third
    };

    let changed =
        again(&admin, ACCOUNT, "Change password", &[("password", &account.password), ("new_password", PASSWORD)]).await;
    changed.says(200, "Your password is changed");

    let browser = Browser::new(&world, URL);
    again(&browser, "/sign-in", "Sign in", &[("email", &account.email), ("password", PASSWORD)]).await;
    world.advance(30 * SECOND);
    again(&browser, "/sign-in/code", "Continue", &[("code", &phone.code(&world))]).await;
    assert!(admin.is_signed_in().await && browser.is_signed_in().await);
}

#[tokio::test]
async fn a_reload_keeps_the_two_step_key_that_was_scanned() {
    let world = World::with_members(1).await;
    let admin = world.admin_browser().await;
    let page = admin.press(ACCOUNT, "Set up", &[]).await;
    assert_eq!(admin.get(page.says(200, "type this key").url.as_str()).await.words(), page.words());
}

#[tokio::test]
async fn two_previews_of_one_form_make_one_change_and_a_new_form_makes_another() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let (path, typed) = ("/dashboard/invoices/payments/new", [("_find:payer", "Wei Chen"), ("amount", "20")]);
    let page = admin.get(path).await;
    for preview in [admin.submit(&page, "Record", &typed).await, admin.submit(&page, "Record", &typed).await] {
        admin.submit(&preview, "Confirm", &[]).await.says(200, "Payment recorded.");
    }
    assert_eq!(times_done(&world, "payment_record").await, 1);

    admin.press_and_confirm(path, "Record", &typed).await;
    assert_eq!(times_done(&world, "payment_record").await, 2);
}

#[tokio::test]
async fn wherever_storage_fails_sending_the_form_again_makes_the_change_once() {
    let world = World::with_members(1).await;
    let admin = world.admin_browser().await;
    let page = async || admin.get("/dashboard/files").await;
    let upload = async |page: &Shown| admin.upload(page, "Upload", &[], ("file", "note.txt", b"Words")).await;
    let first = page().await;
    let calls = world.wire.record(admin.send_form(&first.form("Upload", &[]), ("file", "note.txt", b"Words"))).await.1;

    for (before, after) in (1..).zip(0..calls.len()) {
        let page = page().await;
        world.wire.inject(Wire::ANY, after, usize::MAX, Fault::Fail);
        upload(&page).await;
        assert!(world.wire.heal() > 0);
        world.advance(60 * SECOND);
        assert_eq!(upload(&page).await.status, 200);
        assert_eq!(times_done(&world, "file_upload").await, before + 1, "after {after} calls");
    }
}
