//! The organisation's admin pages, as an admin uses them.

use serde_json::{Value, json};
use shared::club::activity::activity_undo::ActivityUndo;
use shared::supporter::changes::{SaveClub, SaveContact};
use shared::supporter::{ClubDetails, ContactDetails, Gift};

use super::Charity;
use super::charity::{gift, ids, request_token};
use crate::accounts::{Browser, Shown};
use crate::support::World;

fn id_of(page: &Shown) -> &str {
    page.url.path().rsplit('/').next().unwrap()
}

#[tokio::test]
async fn every_url_in_a_reply_opens_its_record_but_only_after_sign_in() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (club, contact) = (charity.add_club("Night Run").await, charity.add_contact("Alys <b>Ashdown").await);
    let membership = Some(charity.add_membership(&club, &contact).await);
    let id = charity
        .add_donation(Gift {
            contact: Some(contact.into()),
            membership: membership.map(Into::into),
            ..gift(2500, world.now())
        })
        .await;
    let donation = charity.data("get_donation", json!({ "id": id })).await;
    let organisation = charity.data("get_organisation", json!({})).await;

    let (admin, visitor) = (charity.browser().await, Browser::new(&world, &charity.url));
    let url = |reference: &Value| reference["url"].as_str().unwrap().to_owned();
    for (url, words) in [
        (url(&organisation["id"]), "Riverside Food Bank"),
        (url(&donation["id"]), "Donation of £25.00"),
        (url(&donation["club"]), "Night Run"),
        (url(&donation["contact"]), "Alys <b>Ashdown"),
        (url(&donation["contact"]), "Total in GBP £25.00"),
        (url(&donation["membership"]), "Alys <b>Ashdown’s membership"),
    ] {
        assert!(!admin.get(&url).await.says(200, words).text().contains("<b>"));
        assert_eq!(visitor.get(&url).await.url.path(), "/sign-in");
    }
    let elsewhere = Charity::empty(&world, "hillside").await.browser().await;
    elsewhere.get(&format!("/admin/donations/{id}")).await.says(404, "no donation with that id");
}

#[tokio::test]
async fn an_admin_enters_a_club_a_member_and_a_gift_and_then_refunds_it() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let admin = charity.browser().await;
    admin
        .submit(&admin.get("/admin/organisation").await, "Save", &[("currencies", "gbp, eur")])
        .await
        .says(200, "Saved.");
    let typed = [("name", "Night Run"), ("fee", "1,250.5"), ("currency", "EUR"), ("published", "true")];
    let club = admin.submit(&admin.get("/admin/clubs/new").await, "Save", &typed).await;
    let club = admin.submit(&club, "Save", &[("name", "Night Run 2027"), ("state", "archived")]).await;
    let shown = charity.data("get_club", json!({ "id": id_of(&club) })).await;
    let fields = ["name", "slug", "state", "membership_fee_cents", "default_currency_code", "published"];
    assert_eq!(
        json!(fields.map(|field| &shown[field])),
        json!(["Night Run 2027", "night-run", "archived", 125050, "EUR", true])
    );

    let typed = [("name", "Alys Ashdown"), ("email", "Alys@Example.org")];
    let contact = admin.submit(&admin.get("/admin/contacts/new").await, "Save", &typed).await;
    let membership = admin.submit(&contact, "Add membership", &[("ambassador", "true")]).await;
    admin.submit(&contact, "Add membership", &[]).await.says(409, "already has a membership of Night Run 2027");
    let membership = admin.submit(&membership, "Save", &[("state", "lapsed")]).await;
    let shown = charity.data("get_membership", json!({ "id": id_of(&membership) })).await;
    assert_eq!((&shown["state"], &shown["ambassador"]), (&json!("lapsed"), &json!(true)));

    let given_at = json!(world.now());
    let form = admin.get(&membership.link("Record a donation")).await;
    let donation = admin.submit(&form, "Save", &[("amount", "25"), ("donor", "alys@example.org")]).await;
    let of_club = json!({ "club_id": id_of(&club) });
    let page = charity.data("list_donations", of_club.clone()).await;
    assert_eq!((ids(&page), &page["summary"]["sum_cents"]), (vec![id_of(&donation).to_owned()], &json!(2500)));

    let donation = admin.submit(&donation, "Save", &[("state", "refunded")]).await;
    assert_eq!(charity.data("list_donations", of_club).await["summary"]["count"], 0);
    let shown = charity.data("get_donation", json!({ "id": id_of(&donation) })).await;
    assert_eq!((&shown["created_at"], &shown["contact"]["id"]), (&given_at, &json!(id_of(&contact))));
    admin.get("/admin/donations?state=refunded").await.says(200, "Alys Ashdown Night Run 2027 £25.00");

    admin.submit(&donation, "Save", &[("given_at", "2026-07-01T09:30"), ("donor", "")]).await.says(200, "Anonymous");
    assert_eq!(
        charity.data("get_donation", json!({ "id": id_of(&donation) })).await["created_at"],
        "2026-07-01T08:30:00Z"
    );
}

#[tokio::test]
async fn a_refused_form_says_why_keeps_what_was_typed_and_saves_nothing() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    for _ in 0..2 {
        charity.add_contact("Alys Ashdown").await;
    }
    let (admin, before) = (charity.browser().await, world.snapshot().await);
    for (path, typed, reason) in [
        ("organisation", &[("name", "Ring 020 7946 0958")][..], "phone number"),
        ("organisation", &[("currencies", "GBP, doubloons")], "Unknown currency"),
        ("clubs/new", &[("name", "Ask alys@example.org")], "email address"),
        ("clubs/new", &[("name", "Night Run"), ("fee", "-5")], "cannot be negative"),
        ("contacts/new", &[], "needs a name"),
        ("contacts/new", &[("email", "alys")], "not an email address"),
        ("donations/new", &[("amount", "lots")], "not an amount"),
        ("donations/new", &[("amount", "0")], "more than zero"),
        ("donations/new", &[("amount", "₹500")], "is in INR"),
        ("donations/new", &[("amount", "5"), ("given_at", "0026-01-01T10:00")], "1970 to 2199"),
        ("donations/new", &[("amount", "5"), ("donor", "Bram")], "No contact has that name"),
        ("donations/new", &[("amount", "5"), ("donor", "alys ashdown")], "Several contacts"),
    ] {
        let refused = admin.submit(&admin.get(&format!("/admin/{path}")).await, "Save", typed).await;
        let kept = refused.says(400, reason).form("Save", &[]).fields;
        assert!(typed.iter().all(|&(name, value)| kept.contains(&(name.to_owned(), value.to_owned()))), "{kept:?}");
    }
    assert_eq!(world.snapshot().await, before);
}

#[tokio::test]
async fn lists_can_be_searched_and_paged() {
    let world = World::new().await;
    let charity = Charity::demo(&world).await;
    let admin = charity.browser().await;
    let found = admin.submit(&admin.get("/admin/contacts").await, "Search", &[("q", "ASHDOWN 900001")]).await;
    assert!(!found.says(200, "Bram Ashdown").words().contains("Alys"));
    let first = admin.get("/admin/donations").await;
    let newest = ids(&charity.data("list_donations", json!({ "sort": "newest_first", "limit": 51 })).await);
    let second = admin.get(&first.link("Next")).await.text();
    assert!(first.text().contains(&newest[49]) && !second.contains(&newest[49]) && second.contains(&newest[50]));
}

#[tokio::test]
async fn a_record_that_others_build_on_cannot_be_undone_away() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let details = ContactDetails { name: Some("Alys".to_owned()), ..ContactDetails::default() };
    let contact = charity.apply(&SaveContact { id: None, details }).await.unwrap();
    let club = charity.apply(&SaveClub { id: None, details: ClubDetails::new("Night Run", "GBP") }).await.unwrap();
    let id = |path: &Value| path.as_str().unwrap().rsplit('/').next().map(str::to_owned);
    charity
        .add_donation(Gift {
            contact: id(&contact.result).map(Into::into),
            club: id(&club.result).map(Into::into),
            ..gift(5, world.now())
        })
        .await;
    for made in [contact, club] {
        let refusal = charity.apply(&ActivityUndo { activity_id: made.activity_id.into() }).await.unwrap_err();
        assert!(refusal.for_models().contains("Add a donation of £0.05"), "{refusal}");
    }
}

#[tokio::test]
async fn an_integration_is_made_revoked_rotated_and_deleted_on_its_screen() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let admin = charity.browser().await;
    let screen = async || admin.get("/admin/integrations").await;
    let status = async |token: &str| charity.mcp_with(token).call("list_clubs", json!({})).await.status;
    admin.submit(&screen().await, "Delete", &[]).await.says(200, "Deleted Tests.");
    admin.submit(&screen().await, "Create integration", &[("name", "Sync")]).await.says(400, "Choose one or more");

    let after =
        |page: &Shown, label: &str| page.words().split(label).nth(1).unwrap().split(' ').next().unwrap().to_owned();
    let made = admin.submit(&screen().await, "Create integration", &[("name", "Sync"), ("scope", "read:clubs")]).await;
    let (id, secret) = (after(&made, "Client id "), after(&made, "Client secret "));
    assert!(!screen().await.says(200, "Last used Never").text().contains(&secret));
    let token = async |secret: &str| request_token(&world, &charity.url, &id, secret).await;
    let first = token(&secret).await.unwrap();
    assert_eq!(charity.mcp_with(&first).tool("list_donations", json!({})).await["isError"], true);
    screen().await.says(200, "Last used 1 Mar 2027");

    admin.submit(&screen().await, "Revoke tokens", &[]).await.says(200, "Revoked the tokens of Sync.");
    assert_eq!((status(&first).await, status(&token(&secret).await.unwrap()).await), (401, 200));
    let rotated = after(&admin.submit(&screen().await, "Rotate secret", &[]).await, "Client secret ");
    let last = token(&rotated).await.unwrap();
    assert_eq!((token(&secret).await, status(&last).await), (None, 200));
    admin.submit(&screen().await, "Delete", &[]).await.says(200, "Deleted Sync.");
    assert_eq!((token(&rotated).await, status(&last).await), (None, 401));
}
