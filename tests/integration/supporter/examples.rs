//! Whole replies, compared as text so that the order of fields counts too.

use serde_json::{Value, json};
use shared::supporter::changes::{SaveClub, SaveOrganisation};
use shared::supporter::{ClubDetails, DonationState, Gift};

use super::Charity;
use super::charity::gift;
use crate::support::{ORGANISATION_URL, World};

const NOW: &str = "2027-03-01T15:00:00Z";

#[track_caller]
fn assert_same(actual: Value, expected: Value) {
    assert_eq!(actual.to_string(), expected.to_string());
}

fn reference(id: &str, folder: &str) -> Value {
    json!({ "id": id, "url": format!("{ORGANISATION_URL}/admin/{folder}/{id}") })
}

#[tokio::test]
async fn the_organisation() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (name, currencies) = ("Riverside Food Bank".to_owned(), vec!["eur".to_owned(), "GBP".to_owned()]);
    charity.apply(&SaveOrganisation { name, default_currency: "GBP".to_owned(), currencies }).await.unwrap();
    let expected = json!({
        "default_currency_code": "GBP",
        "enabled_currency_codes": ["GBP", "EUR"],
        "id": { "id": charity.id, "url": format!("{ORGANISATION_URL}/admin/organisation") },
        "name": "Riverside Food Bank",
        "slug": "riverside",
        "time_zone": "Europe/London",
    });
    assert_same(charity.data("get_organisation", json!({})).await, expected);
}

#[tokio::test]
async fn a_club_alone_and_in_its_list() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let details = ClubDetails::new("Night Run 2026", "GBP");
    let details = ClubDetails { membership_fee_cents: Some(1000), published: true, ..details };
    let (id, free) = (charity.save(&SaveClub { id: None, details }).await, charity.add_club("Night Run 2026").await);
    let club = json!({
        "created_at": NOW,
        "default_currency_code": "GBP",
        "id": reference(&id, "clubs"),
        "membership_fee_cents": 1000,
        "name": "Night Run 2026",
        "published": true,
        "slug": "night-run-2026",
        "state": "created",
    });
    let content = json!([{ "type": "text", "text": club.to_string() }]);
    let result = json!({ "content": content, "isError": false, "structuredContent": club });
    let reply = charity.mcp().call("get_club", json!({ "id": id })).await.ok();
    assert_eq!(reply, json!({ "jsonrpc": "2.0", "id": 1, "result": result }));

    let page = charity.data("list_clubs", json!({ "limit": 1 })).await;
    assert_same(page.clone(), json!({ "items": [club], "next_cursor": page["next_cursor"].as_str().unwrap() }));
    let free = charity.data("get_club", json!({ "id": free })).await;
    assert_eq!((free.get("membership_fee_cents"), &free["slug"]), (None, &json!("night-run-2026-2")));
}

#[tokio::test]
async fn a_membership_and_a_donation_alone_and_in_their_lists() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (club, contact) = (charity.add_club("Night Run 2026").await, charity.add_contact("Alys Ashdown").await);
    let membership = charity.add_membership(&club, &contact).await;
    let credited = Gift {
        contact: Some(contact.clone().into()),
        membership: Some(membership.clone().into()),
        ..gift(2500, world.now())
    };
    let donation = charity.add_donation(credited).await;
    charity.add_donation(gift(1000, world.now())).await;

    let membership_reference = reference(&membership, &format!("clubs/{club}/memberships"));
    let expected = json!({
        "ambassador": true,
        "club": reference(&club, "clubs"),
        "contact": reference(&contact, "contacts"),
        "created_at": NOW,
        "id": membership_reference,
        "state": "active",
    });
    let page = json!({ "items": [expected], "next_cursor": null });
    assert_same(charity.data("list_memberships", json!({ "club_id": club })).await, page);
    assert_same(charity.data("get_membership", json!({ "id": membership })).await, expected);

    let expected = json!({
        "amount_cents": 2500,
        "club": reference(&club, "clubs"),
        "contact": reference(&contact, "contacts"),
        "created_at": NOW,
        "currency": "GBP",
        "id": reference(&donation, "donations"),
        "membership": membership_reference,
        "state": "succeeded",
    });
    let page = charity.data("list_donations", json!({ "limit": 1, "sort": "created_at_desc" })).await;
    let summary = json!({ "count": 2, "sum_cents": 3500, "currency": "GBP" });
    let cursor = page["next_cursor"].as_str().unwrap();
    assert_same(page.clone(), json!({ "items": [expected], "summary": summary, "next_cursor": cursor }));
    assert_same(charity.data("get_donation", json!({ "id": donation })).await, expected);
}

#[tokio::test]
async fn other_currencies_are_counted_but_not_summed_and_other_states_are_neither() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    charity.add_donation(gift(1000, world.now())).await;
    charity.add_donation(Gift { currency: "eur".to_owned(), ..gift(700, world.now()) }).await;
    for state in [DonationState::Pending, DonationState::Failed, DonationState::Refunded] {
        let id = charity.add_donation(Gift { state, ..gift(50, NOW.parse().unwrap()) }).await;
        let (link, state) = (reference(&id, "donations"), state.name());
        let expected = json!({ "amount_cents": 50, "created_at": NOW, "currency": "GBP", "id": link, "state": state });
        assert_same(charity.data("get_donation", json!({ "id": id })).await, expected);
    }
    let others = json!([{ "count": 1, "sum_cents": 700, "currency": "EUR" }]);
    let summary = json!({ "count": 2, "sum_cents": 1000, "currency": "GBP", "other_currencies": others });
    let expected = json!({ "items": [], "summary": summary, "next_cursor": null });
    assert_same(charity.data("list_donations", json!({ "limit": 0 })).await, expected);
    assert_eq!(charity.data("get_organisation", json!({})).await["enabled_currency_codes"], json!(["GBP", "EUR"]));
}

#[tokio::test]
async fn a_missing_scope() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let reply = charity.mcp_with(&charity.token_with(&["read:clubs"]).await).call("list_donations", json!({})).await;
    let message = "The caller's token is missing the read:donations scope required by this tool.";
    let result = json!({
        "content": [{ "type": "text", "text": message }],
        "isError": true,
        "structuredContent": { "code": "permission_denied", "message": message, "ids": { "required_scopes": "read:donations" } },
    });
    assert_eq!(reply.ok(), json!({ "jsonrpc": "2.0", "id": 1, "result": result }));
}

#[tokio::test]
async fn an_unknown_id_and_another_organisations_are_alike_not_found() {
    let world = World::new().await;
    let (charity, other) = (Charity::empty(&world, "riverside").await, Charity::empty(&world, "hillside").await);
    let (club, contact) = (other.add_club("Hill Walk").await, other.add_contact("Bram Birtles").await);
    let membership = other.add_membership(&club, &contact).await;
    let donation =
        other.add_donation(Gift { membership: Some(membership.clone().into()), ..gift(100, world.now()) }).await;
    for (tool, argument, noun, theirs) in [
        ("get_club", "id", "club", &club),
        ("list_memberships", "club_id", "club", &club),
        ("list_donations", "club_id", "club", &club),
        ("get_membership", "id", "membership", &membership),
        ("list_donations", "membership_id", "membership", &membership),
        ("get_donation", "id", "donation", &donation),
    ] {
        // For an optional argument, an empty string is a placeholder.
        for id in [theirs, "", "nothing#"].into_iter().filter(|id| !id.is_empty() || tool != "list_donations") {
            let message = format!("This organisation has no {noun} with that id.");
            let expected = json!({ "code": "not_found", "message": message, "ids": { format!("{noun}_id"): id } });
            assert_eq!(charity.error(tool, json!({ argument: id })).await, expected);
        }
    }
}
