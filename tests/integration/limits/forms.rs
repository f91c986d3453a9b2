//! The bounds of what is typed on the site.

use axum::Router;
use axum::http::StatusCode;
use shared::base::error::Kind;
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::identity::oauth::scope;

use super::{bytes, characters, import, padded, storing_nothing};
use crate::accounts::Browser;
use crate::support::{URL, World};
use crate::supporter::Charity;

const NEW_MEMBER: &str = "/dashboard/members/new";

/// A field, its values at the limit and past it, and what the refusal says.
type Case = (&'static str, [String; 2], &'static str);

struct Form<'a> {
    path: &'a str,
    button: &'a str,
    /// What else must be filled in.
    usual: &'a [(&'a str, &'a str)],
}

impl Form<'_> {
    async fn assert_bounds(&self, world: &World, browser: &Browser<'_>, cases: impl IntoIterator<Item = Case>) {
        for (field, [last, past], cause) in cases {
            let page = browser.get(self.path).await;
            let submit = async |value: &str| {
                let others = self.usual.iter().copied().filter(|(other, _)| *other != field);
                browser.submit(&page, self.button, &Vec::from_iter(others.chain([(field, value)]))).await
            };
            storing_nothing(world, submit(&past)).await.says(400, cause);
            let passed = submit(&last).await;
            assert_eq!(passed.status, 200, "{} {field}: {:.300}", self.path, passed.words());
        }
    }
}

fn typed(last: &str, past: &str) -> [String; 2] {
    [last.to_owned(), past.to_owned()]
}

#[tokio::test]
async fn of_a_members_private_fields() {
    let world = World::with_members(1).await;
    let usual = [("name", "Ada Pike"), ("custom_names", "Notes"), ("custom_values", "Left-handed")];
    let cases = [
        ("birthday", typed("1900-01-01", "1899-12-31"), "between 1900 and today"),
        ("birthday", typed("2027-03-01", "2027-03-02"), "between 1900 and today"),
        ("phone", characters(5_000), "5000 characters"),
        ("address", characters(5_000), "5000 characters"),
        ("custom_names", characters(200), "200 characters"),
        ("custom_values", characters(5_000), "5000 characters"),
    ];
    let form = Form { path: NEW_MEMBER, button: "Save", usual: &usual };
    form.assert_bounds(&world, &world.admin_browser().await, cases).await;
}

#[tokio::test]
async fn of_the_number_of_custom_fields_and_the_size_of_a_record() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let page = browser.get(NEW_MEMBER).await;
    let add = async |fields: usize, length: usize| {
        let (names, value) = (Vec::from_iter((0..fields).map(|n| format!("Field {n}"))), "a".repeat(length));
        let custom = names.iter().flat_map(|name| [("custom_names", name.as_str()), ("custom_values", &value)]);
        browser.submit(&page, "Save", &Vec::from_iter(custom.chain([("name", "Ada Pike")]))).await
    };

    assert_eq!(add(250, 1).await.status, 200);
    storing_nothing(&world, add(251, 1)).await.says(400, "There can be 250");

    storing_nothing(&world, add(76, 5_000)).await.says(413, "too large to store");
    let added = browser.submit(&add(75, 5_000).await, "Confirm", &[]).await;
    let edit = format!("{}/edit", added.says(200, "The member is added.").url.path());
    // The journal would hold the record twice.
    storing_nothing(&world, browser.press(&edit, "Save", &[("phone", "1")])).await.says(413, "too large to store");
}

#[tokio::test]
async fn what_an_import_stored_past_the_forms_bounds_does_not_block_an_edit() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    let long = "a".repeat(5_001);
    let preview = import(&browser, "/dashboard", &format!("Name,Address,Notes\nAda Pike,{long},{long}")).await;
    browser.submit(&preview, "Confirm", &[]).await.says(200, "Imported Created 1");

    let edit = format!("/dashboard/members/{}/edit", world.member_id("Ada Pike").await);
    browser.press(&edit, "Save", &[("email", "ada@example.org")]).await.says(200, "Saved.").says(200, &long);
}

#[tokio::test]
async fn of_a_clubs_settings_and_classes() {
    let world = World::new().await;
    let browser = world.admin_browser().await;

    let key = Form { path: "/dashboard/members?settings=connections", button: "Create key", usual: &[] };
    key.assert_bounds(&world, &browser, [("name", characters(60), "60 characters")]).await;

    let class = [("name", "Foil"), ("start", "2027-03-09T18:00"), ("minutes", "60")];
    let class = Form { path: "/dashboard/schedule/new", button: "Preview", usual: &class };
    let cases = [("minutes", typed("1440", "1441"), "1440 minutes"), ("capacity", typed("5000", "5001"), "5000 seats")];
    class.assert_bounds(&world, &browser, cases).await;

    for case in [
        ("name", characters(60), "60 characters"),
        ("months", typed("120", "121"), "120 months"),
        ("amount", typed("100000000.00", "100000000.01"), "$100,000,000.00"),
    ] {
        let plan = [("name", case.0), ("amount", "5"), ("interval", "one_off")];
        let plan = Form { path: "/dashboard/settings/plans", button: "Add plan", usual: &plan };
        plan.assert_bounds(&world, &browser, [case]).await;
    }

    let waiver = Form { path: "/dashboard/settings/waiver", button: "Publish", usual: &[] };
    waiver.assert_bounds(&world, &browser, [("text", characters(20_000), "20000 characters")]).await;
    world.change("waiver_request", serde_json::json!({ "match": { "query": "Wei Chen" } })).await;
    world.work().await;
    let mail = world.mailbox.take().remove(0).body;
    let link = mail.split_whitespace().find(|word| word.contains("/waiver/")).unwrap();
    let signing = Form { path: link, button: "Sign the waiver", usual: &[("agrees", "true")] };
    signing.assert_bounds(&world, &Browser::new(&world, URL), [("name", characters(120), "120 characters")]).await;
}

#[tokio::test]
async fn of_a_password() {
    let world = World::with_members(1).await;
    let (browser, mut password) = (world.admin_browser().await, world.club.admin.password.clone());
    for chosen in [[12, 11].map(|length| "é".repeat(length)), characters(256)] {
        let next = chosen[0].clone();
        let usual = [("password", password.as_str())];
        let form = Form { path: "/dashboard/settings/account", button: "Change password", usual: &usual };
        form.assert_bounds(&world, &browser, [("new_password", chosen, "12 to 256 characters")]).await;
        password = next;
    }
    Browser::new(&world, URL).try_password(&world.club.admin.email, &password).await.says(200, "Dashboard");
}

#[tokio::test]
async fn of_stripes_credentials() {
    let mut world = World::with_members(1).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    world.services.stripe_url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(async || (StatusCode::OK, "{}"))).into_future());
    world.restart();

    let usual = [("key", "rk_test_a"), ("webhook_secret", "whsec_a")];
    let cases = [("key", padded("rk_test_", 'a', 255), "255"), ("webhook_secret", padded("whsec_", 'a', 255), "255")];
    for (button, case) in ["Connect", "Replace"].into_iter().zip(cases) {
        let form = Form { path: "/dashboard/members?settings=payments", button, usual: &usual };
        form.assert_bounds(&world, &world.admin_browser().await, [case]).await;
    }
}

#[tokio::test]
async fn of_an_organisations_records() {
    let world = World::with_members(1).await;
    let browser = Charity::empty(&world, "riverside").await.browser().await;
    let largest = || typed("9999999999.99", "10000000000.00");
    let pages = [
        ("/admin/organisation", vec![("name", characters(120), "120 characters")]),
        ("/admin/clubs/new", vec![("name", characters(120), "120 characters"), ("fee", largest(), "too large")]),
        (
            "/admin/contacts/new",
            vec![("name", characters(200), "200 characters"), ("phone", characters(40), "40 char")],
        ),
        (
            "/admin/donations/new",
            vec![
                ("amount", largest(), "too large"),
                // London was an hour ahead of UTC for all of 1970.
                ("given_at", typed("1970-01-01T01:00", "1970-01-01T00:59"), "1970 to 2199"),
                ("given_at", typed("2199-12-31T23:59", "2200-01-01T00:00"), "1970 to 2199"),
            ],
        ),
    ];
    for (path, cases) in pages {
        let form = Form { path, button: "Save", usual: &[("name", "Night Run"), ("amount", "5")] };
        form.assert_bounds(&world, &browser, cases).await;
    }

    let usual = [("scope", scope::SUPPORTER[0].name)];
    let integration = Form { path: "/admin/integrations", button: "Create integration", usual: &usual };
    integration.assert_bounds(&world, &browser, [("name", characters(60), "60 characters")]).await;
}

/// These are the operator's to type.
#[tokio::test]
async fn of_a_new_clubs_name_and_slug() {
    let world = World::with_members(1).await;
    let create = async |slug: &str, name: &str| {
        let new = NewTenant { kind: TenantKind::Club, slug, name, zone: "Europe/London", currency: "GBP" };
        Tenant::create(&world.app, new).await
    };
    let ([slug, long_slug], [name, long_name]) = (bytes(40), characters(120));
    for (slug, name, cause) in [(&long_slug, &name, "1 to 40"), (&slug, &long_name, "120 characters")] {
        let error = create(slug, name).await.err().unwrap();
        assert!(error.kind == Kind::Invalid && error.for_models().contains(cause), "{error}");
    }
    // Neither refusal took the slug.
    assert_eq!(create(&slug, &name).await.unwrap().name, name);
}
