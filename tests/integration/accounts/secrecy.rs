use shared::platform::services::Handover;
use shared::platform::store::Table;

use super::Browser;
use super::log::Log;
use super::steps::{Authenticator, PASSWORD, SECOND, invite, reset_link};
use crate::support::{Fault, URL, World};

const ZOE: &str = "zoe@home.example";

#[tokio::test]
async fn no_password_link_cookie_or_seed_reaches_the_store_or_the_log() {
    let (world, log) = (World::new().await, Log::start());
    let everything = async {
        let (admin, guest) = (world.admin_browser().await, Browser::new(&world, URL));
        let invitation = invite(&world, &admin, ZOE).await;
        guest.press(&invitation, "Accept invitation", &[("password", PASSWORD)]).await.says(200, "Welcome");
        guest.get(&invitation).await.says(404, "has been used");

        let phone = Authenticator::enrol(&world, &admin, &world.club.admin).await;
        world.advance(SECOND * 30);
        let (returning, code) = (world.admin_browser().await, phone.code(&world));
        let halfway = returning.cookie_header();
        returning.press("/sign-in/code", "Continue", &[("code", &code)]).await.says(200, "Dashboard");

        world.mailbox.answer_next([Handover::Unknown]);
        let reset = reset_link(&world, ZOE).await;
        world.wire.inject("GetItem", 0, 4, Fault::Fail);
        assert_eq!(Browser::new(&world, URL).get(&reset).await.status, 500);
        (
            code,
            [invitation, reset, phone.seed, halfway, admin.cookie_header(), guest.cookie_header(), PASSWORD.to_owned()],
        )
    };

    let ((code, secrets), calls) = world.wire.record(everything).await;

    let (stored, sent, log) = (format!("{:?}", world.stored(&Table::ALL).await), format!("{calls:?}"), log.text());
    assert!(stored.contains("$argon2id$v=19$m=19456,t=2,p=1$") && sent.contains(ZOE));
    assert!(log.contains("not accepted") && log.contains("internal failure"), "{log}");
    for secret in secrets.iter().chain([&world.club.admin.password]) {
        let tail = &secret[secret.len() - 16..];
        assert!(!stored.contains(tail) && !sent.contains(tail) && !log.contains(tail), "{secret}");
    }
    assert!(!log.contains(ZOE) && !log.contains(&format!("\"{code}\"")) && !log.contains(&format!("={code}")), "{log}");
}
