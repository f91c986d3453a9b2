use super::{Browser, Shown};
use crate::support::{URL, World};

#[tokio::test]
async fn a_wrong_password_and_an_unknown_address_get_the_same_answer() {
    let world = World::new().await;
    let browser = Browser::new(&world, URL);
    let page: Shown = browser.get("/sign-in").await;
    for email in [world.club.admin.email.as_str(), "nobody@demo.example"] {
        let refused = browser.submit(&page, "Sign in", &[("email", email), ("password", "not the password")]).await;
        refused.says(400, "That email address or password is wrong.");
        assert_eq!(browser.cookie_header(), "");
    }
    assert!(world.admin_browser().await.cookie_header().starts_with("__Host-session=fos_"));
}
