use club_office::demo::SignIn;
use jiff::SignedDuration;

use super::Browser;
use super::steps::{ACCOUNT, DAY, PASSWORD, SECOND};
use crate::oauth::flow::add_organisation;
use crate::support::{ORGANISATION_URL, URL, World};

#[tokio::test]
async fn a_wrong_password_and_an_unknown_address_get_the_same_answer() {
    let world = World::with_members(1).await;
    let browser = Browser::new(&world, URL);
    let mut answers = Vec::new();
    for email in [world.club.admin.email.as_str(), "nobody@demo.example"] {
        let (refused, calls) = world.wire.record(browser.try_password(email, "not the password")).await;
        refused.says(400, "That email address or password is wrong.");
        answers.push((refused.without_tickets().replace(email, ""), calls.len()));
        assert_eq!(browser.cookie_header(), "");
    }
    assert_eq!(answers[0], answers[1]);
}

#[tokio::test]
async fn ten_wrong_passwords_stop_that_place_for_a_while_but_not_the_admin_elsewhere() {
    let world = World::with_members(1).await;
    let SignIn { email, password } = &world.club.admin;
    let attempt = async |from, email: &str, password: &str| {
        let form = [("email", email), ("password", password)];
        world.request("POST", "/sign-in").source_ip(from).form(&form).send().await
    };
    for email in [email, "nobody@demo.example"] {
        let mut statuses = Vec::new();
        for _ in 0..10 {
            statuses.push(attempt("192.0.2.1", email, "not the password").await.status);
        }
        assert_eq!(statuses, [400, 400, 400, 400, 400, 400, 400, 400, 400, 429]);
    }

    let right = attempt("192.0.2.1", email, password).await;
    assert_eq!((right.status, right.header("set-cookie")), (429, ""));
    assert!(right.header("retry-after").parse::<u32>().unwrap() > 0);
    assert_eq!(attempt("192.0.2.2", email, password).await.status, 303);
    world.advance(SignedDuration::from_mins(30));
    assert_eq!(attempt("192.0.2.1", email, password).await.status, 303);
}

#[tokio::test]
async fn signing_in_leads_back_to_the_page_and_never_to_another_site() {
    let world = World::with_members(1).await;
    let SignIn { email, password } = &world.club.admin;
    let typed = [("email", email.to_uppercase()), ("password", password.clone())];
    let typed = typed.each_ref().map(|(name, value)| (*name, value.as_str()));
    let arrived = Browser::new(&world, URL).press("/dashboard/members?query=alex", "Sign in", &typed).await;
    assert_eq!(arrived.url.as_str(), format!("{URL}/dashboard/members?query=alex"));

    for next in ["https://elsewhere.example/", "//elsewhere.example", "/\\elsewhere.example", "/\t/elsewhere.example"] {
        let reply = world.request("POST", "/sign-in").form(&[typed[0], typed[1], ("next", next)]).send().await;
        assert_eq!(reply.header("location"), "/dashboard");
        for part in ["__Host-session=fos_", "HttpOnly", "Secure", "SameSite=Lax"] {
            assert!(reply.header("set-cookie").contains(part), "{part}");
        }
    }
}

#[tokio::test]
async fn a_session_holds_on_one_host_and_port_for_seven_days() {
    const OTHER_PORT: &str = "https://office.test:8443";
    let world = World::build(1, |config| {
        let origins = [("riverside", ORGANISATION_URL), ("office", OTHER_PORT)];
        let origins = origins.map(|(slug, url)| (slug.to_owned(), url.to_owned()));
        config.organisations = shared::base::config::OrganisationAddresses::Listed(origins.into());
    })
    .await;
    let browser = world.admin_browser().await;
    for origin in [ORGANISATION_URL, OTHER_PORT] {
        add_organisation(&world, origin).await;
        let borrowed = browser.request("GET", &format!("{origin}/admin")).send().await;
        assert!(borrowed.header("location").starts_with("/sign-in"), "{borrowed:?}");
        Browser::signed_in(&world, origin, &world.club.admin).await.get("/admin").await.says(200, "Overview");
    }

    world.advance(DAY * 7 - SECOND);
    assert!(browser.is_signed_in().await);
    world.advance(SECOND * 2);
    assert!(!browser.is_signed_in().await);
}

#[tokio::test]
async fn signing_out_ends_the_session_itself_and_can_end_all() {
    let world = World::with_members(1).await;
    let (first, second, third) = tokio::join!(world.admin_browser(), world.admin_browser(), world.admin_browser());
    let with_old_cookie = first.request("GET", "/dashboard");

    first.press("/dashboard", "Sign out", &[]).await.says(200, "You are signed out.");
    assert_eq!((first.cookie_header().as_str(), with_old_cookie.send().await.status), ("", 303));
    assert!(second.is_signed_in().await);

    second.press(ACCOUNT, "Sign out everywhere", &[]).await.says(200, "You are signed out everywhere.");
    assert!(!third.is_signed_in().await);
}

#[tokio::test]
async fn a_new_password_takes_the_old_one_and_signs_other_browsers_out() {
    let world = World::with_members(1).await;
    let SignIn { email, password } = &world.club.admin;
    let (here, there) = tokio::join!(world.admin_browser(), world.admin_browser());
    let change = async |old: &str, new: &str| {
        here.press(ACCOUNT, "Change password", &[("password", old), ("new_password", new)]).await
    };
    change("not the password", PASSWORD).await.says(400, "Your current password is wrong.");
    change(password, "short").await.says(400, "A password needs 12 to 256 characters.");
    assert!(there.is_signed_in().await);

    change(password, PASSWORD).await.says(200, "Your password is changed");
    assert!(here.is_signed_in().await && !there.is_signed_in().await);
    there.try_password(email, password).await.says(400, "is wrong");
    there.try_password(email, PASSWORD).await.says(200, "Dashboard");
}
