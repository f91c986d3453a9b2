use shared::store::Table;

use super::Browser;
use super::steps::{Authenticator, PASSWORD, invite, reset_link};
use crate::support::{URL, World};

#[tokio::test]
async fn no_password_link_cookie_or_seed_reaches_the_store() {
    let world = World::new().await;
    let everything = async {
        let (admin, guest) = (world.admin_browser().await, Browser::new(&world, URL));
        let invitation = invite(&world, &admin, "zoe@home.example").await;
        guest.press(&invitation, "Accept invitation", &[("password", PASSWORD)]).await.says(200, "Welcome");
        let seed = Authenticator::enrol(&world, &admin, &world.club.admin).await.seed;
        let reset = reset_link(&world, "zoe@home.example").await;
        [invitation, reset, seed, admin.cookie_header(), guest.cookie_header(), PASSWORD.to_owned()]
    };

    let (secrets, calls) = world.wire.record(everything).await;

    let (stored, sent) = (format!("{:?}", world.stored(&Table::ALL).await), format!("{calls:?}"));
    assert!(stored.contains("$argon2id$v=19$m=19456,t=2,p=1$") && sent.contains("zoe@home.example"));
    for secret in secrets.iter().chain([&world.club.admin.password]) {
        let tail = &secret[secret.len() - 16..];
        assert!(!stored.contains(tail) && !sent.contains(tail), "{secret}");
    }
}
