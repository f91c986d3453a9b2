//! What keeps another site from acting through an admin's browser.

use super::Browser;
use crate::support::{URL, World};

#[tokio::test]
async fn a_form_needs_its_own_sessions_token_and_must_come_from_this_site() {
    let world = World::with_members(1).await;
    let (browser, another) = tokio::join!(world.admin_browser(), world.admin_browser());
    let token_of = async |browser: &Browser<'_>| {
        let form = browser.get("/dashboard/groups").await.form("Create group", &[]);
        form.fields.into_iter().find(|(name, _)| name == "_csrf").unwrap().1
    };
    let (own, foreign) = (token_of(&browser).await, token_of(&another).await);
    let post = |token: &str| browser.request("POST", "/dashboard/groups").form(&[("name", "Forged"), ("_csrf", token)]);
    let before = world.snapshot().await;

    for forged in [
        post(""),
        post(&foreign),
        post(&own).header("origin", "https://elsewhere.example"),
        post(&own).header("origin", "null"),
        post(&own).header("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(forged.send().await.status, 403);
    }
    assert_eq!(world.snapshot().await, before);
    assert_eq!(post(&own).header("origin", URL).send().await.status, 303);
    assert_ne!(world.snapshot().await, before);
}

#[tokio::test]
async fn another_site_cannot_sign_a_browser_in() {
    let world = World::with_members(1).await;
    let form = [("email", world.club.admin.email.as_str()), ("password", &world.club.admin.password)];
    let reply = world.request("POST", "/sign-in").header("sec-fetch-site", "cross-site").form(&form).send().await;
    assert_eq!((reply.status, reply.header("set-cookie")), (403, ""));
}

#[tokio::test]
async fn only_the_office_runs_a_script_and_no_page_may_be_framed_or_cached() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    for path in ["/sign-in", "/dashboard", "/dashboard/members/nobody", "/nothing", "/reset/spent"] {
        let page = browser.get(path).await;
        let policy = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'";
        let own_scripts = if path == "/dashboard" { "; script-src 'self'; connect-src 'self'" } else { "" };
        assert_eq!(page.header("content-security-policy"), format!("{policy}{own_scripts}"));
        let headers = ["cache-control", "referrer-policy", "x-content-type-options"].map(|name| page.header(name));
        assert_eq!(headers, ["no-store", "same-origin", "nosniff"], "{path}");
    }
}
