use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;
use shared::platform::store::Table;
use shared::supporter::changes::{SaveClub, SaveContact};
use shared::supporter::{Club, ClubDetails, ContactDetails, Gift};

use super::Charity;
use super::charity::gift;
use crate::support::World;

const NAME: &str = "[A-ZÉØ][a-zäñ]{6,10} (O'|Mc)?[A-Z][a-z]{6,12}";
const EMAIL: &str = r"[a-z]{6,10}([.+_-][a-z0-9]{1,4})?@[a-z]{3,8}\.(org|com|co\.uk)";
const PHONE: &str = r"\+[1-9][0-9] ?[0-9]{3} ?[0-9]{6}|0[1-9][0-9] [0-9]{4} [0-9]{4}|07[0-9]{9}|\([2-9][0-9]{2}\) [0-9]{3}-[0-9]{4}|[2-9][0-9]{2}[-.][0-9]{3}[-.][0-9]{4}|0[1-9]([ .][0-9]{2}){4}";

fn generated<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

#[tokio::test]
async fn no_reply_and_no_record_that_a_token_can_read_holds_a_contacts_details() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let club = charity.add_club("Night Run 2026").await;
    let people = generated((NAME, EMAIL, PHONE), 12);
    let mut calls = vec![
        ("get_organisation", json!({})),
        ("list_clubs", json!({})),
        ("get_club", json!({ "id": club })),
        ("list_memberships", json!({ "club_id": club })),
        ("list_donations", json!({ "sort": "amount_desc" })),
    ];
    for (name, email, phone) in people.clone() {
        let details = ContactDetails { name: Some(name), email: Some(email), phone: Some(phone) };
        let contact = charity.save(&SaveContact { id: None, details }).await;
        let membership = charity.add_membership(&club, &contact).await;
        let given = Gift {
            contact: Some(contact.into()),
            membership: Some(membership.clone().into()),
            ..gift(500, world.now())
        };
        calls.push(("get_donation", json!({ "id": charity.add_donation(given).await })));
        calls.push(("get_membership", json!({ "id": membership })));
        calls.push(("list_donations", json!({ "membership_id": membership })));
    }
    let mut seen = format!("{:?}", world.stored(&[Table::Data, Table::Transient, Table::Credentials]).await);
    for (tool, arguments) in calls {
        seen += &charity.data(tool, arguments).await.to_string();
    }
    let private = format!("{:?}", world.stored(&[Table::Private]).await);
    for (name, email, phone) in &people {
        for detail in name.split([' ', '\'']).filter(|word| word.len() > 1).chain([email.as_str(), phone]) {
            assert!(private.contains(detail) && !seen.contains(detail), "{detail}");
        }
    }
}

#[test]
fn a_club_name_with_a_generated_email_or_phone_number_is_refused() {
    let typed = ["Ring 555-0134", "０２０ ７９４６ ０９５８", "020\u{2013}7946\u{2013}0958", "020 2026 1999"]
        .map(str::to_owned);
    for detail in generated(prop_oneof![EMAIL, PHONE], 400).into_iter().chain(typed) {
        let refusal = ClubDetails::new(&format!("Night Run, ask {detail} to join"), "GBP").checked().unwrap_err();
        assert!(refusal.for_models().contains("email address or phone number"), "{detail}");
    }
}

#[tokio::test]
async fn years_dates_and_amounts_are_ordinary_in_a_name() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let names = [
        "Night Run 2026",
        "Season 2026-2027",
        "10k 2027-03-14",
        "Gala 14/03/2027 19:30",
        "Tours 2025 2026 2027",
        "Winters 2026–27 2027–28",
        "2027-03-14 - 2027-03-21",
        "The £1,000,000 Appeal",
        "1000000 Steps",
        "Run @ St.Mary's",
        "夜間走",
    ];
    for name in names {
        charity.add_club(name).await;
    }
    let page = charity.data("list_clubs", json!({})).await;
    assert_eq!(page["items"].as_array().unwrap().iter().map(|club| &club["name"]).collect::<Vec<_>>(), names);
}

#[tokio::test]
async fn contact_details_that_were_stored_anyway_fail_the_whole_call() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (clean, id) = (charity.add_club("Day Walk").await, charity.add_club("Night Run").await);
    let records = world.app.store.partition(&charity.id);
    for name in ["Ask alys@example.org", "Ring 020 7946 0958"] {
        let details = ClubDetails::new(name, "GBP");
        assert!(charity.apply(&SaveClub { id: Some(id.clone().into()), details: details.clone() }).await.is_err());
        let mut club = records.get::<Club>(&id).await.unwrap().unwrap().value;
        club.details = details;
        world.app.store.write_each(&[records.overwrite(&club).unwrap()]).await.unwrap();

        for (tool, arguments) in [("get_club", json!({ "id": id })), ("list_clubs", json!({}))] {
            let reply = charity.mcp().call(tool, arguments).await;
            assert_eq!(reply.status, 500);
            assert!(["jsonrpc", name, "Day Walk"].iter().all(|text| !reply.text().contains(text)), "{}", reply.text());
        }
        assert_eq!(charity.data("get_club", json!({ "id": clean })).await["name"], "Day Walk");
    }
}
