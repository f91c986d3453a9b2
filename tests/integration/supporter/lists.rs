//! Paging, filters and what they refuse.

use serde_json::json;
use shared::supporter::Gift;

use super::Charity;
use super::charity::{AddDonations, gift, ids};
use crate::support::World;

#[tokio::test]
async fn records_of_one_second_come_in_the_order_that_they_were_made() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (mut clubs, mut memberships, mut donations) = (Vec::new(), Vec::new(), Vec::new());
    for name in ["Foxtrot", "Echo", "Delta", "Charlie", "Bravo", "Alfa"] {
        clubs.push(charity.add_club(name).await);
        memberships.push(charity.add_membership(&clubs[0], &charity.add_contact(name).await).await);
        donations.push(charity.add_donation(gift(100, world.now())).await);
    }
    for limit in [2, 4, 6] {
        assert_eq!(ids(&charity.all("list_clubs", json!({ "limit": limit })).await), clubs);
        let of_club = json!({ "club_id": clubs[0], "limit": limit });
        assert_eq!(ids(&charity.all("list_memberships", of_club).await), memberships);
        assert_eq!(ids(&charity.all("list_donations", json!({ "limit": limit })).await), donations);
    }
    let none = charity.data("list_memberships", json!({ "club_id": clubs[1] })).await;
    assert_eq!(none, json!({ "items": [], "next_cursor": null }));
}

#[tokio::test]
async fn the_demo_has_enough_to_try_and_its_pages_add_up() {
    let world = World::new().await;
    let charity = Charity::demo(&world).await;
    let clubs = ids(&charity.all("list_clubs", json!({})).await);
    let mut memberships = 0;
    for club in &clubs {
        memberships += ids(&charity.all("list_memberships", json!({ "club_id": club })).await).len();
    }
    let first = charity.data("list_donations", json!({})).await;
    let all = charity.all("list_donations", json!({ "limit": 100 })).await;
    let in_pounds = all["items"].as_array().unwrap().iter().filter(|item| item["currency"] == "GBP");
    assert_eq!(
        first["summary"]["sum_cents"],
        in_pounds.map(|item| item["amount_cents"].as_i64().unwrap()).sum::<i64>()
    );
    assert_eq!((ids(&first).len(), &first["summary"]["count"]), (25, &json!(ids(&all).len())));
    assert!(clubs.len() >= 3 && memberships >= 60 && ids(&all).len() >= 300);
    assert_eq!(first["summary"]["other_currencies"][0]["currency"], "EUR");
}

#[tokio::test]
async fn a_cursor_that_is_damaged_or_from_another_list_is_refused() {
    let world = World::new().await;
    let (charity, other) = (Charity::empty(&world, "riverside").await, Charity::empty(&world, "hillside").await);
    let club = charity.add_club("Night Run").await;
    charity
        .apply(&AddDonations(vec![Gift { club: Some(club.clone().into()), ..gift(100, world.now()) }; 3]))
        .await
        .unwrap();
    let page = charity.data("list_donations", json!({ "limit": 1 })).await;
    let cursor = page["next_cursor"].as_str().unwrap();
    assert_eq!(ids(&charity.data("list_donations", json!({ "cursor": cursor })).await).len(), 2);
    for (asked, tool, arguments) in [
        (&charity, "list_donations", json!({ "cursor": "é" })),
        (&charity, "list_donations", json!({ "cursor": cursor[..cursor.len() - 4] })),
        (&charity, "list_donations", json!({ "cursor": cursor.replacen('M', "N", 1) })),
        (&charity, "list_donations", json!({ "cursor": cursor, "club_id": club })),
        (&charity, "list_donations", json!({ "cursor": cursor, "sort": "newest_first" })),
        (&charity, "list_donations", json!({ "cursor": cursor, "sort": "amount_desc" })),
        (&charity, "list_memberships", json!({ "cursor": cursor, "club_id": club })),
        (&charity, "list_clubs", json!({ "cursor": cursor })),
        (&other, "list_donations", json!({ "cursor": cursor })),
    ] {
        let error = asked.error(tool, arguments).await;
        assert!(
            error["code"] == "validation_error" && error["message"].as_str().unwrap().contains("cursor"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn since_and_until_include_their_own_second_in_any_offset() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let at = |(cents, second)| gift(cents, format!("2026-09-12T08:41:0{second}Z").parse().unwrap());
    charity.apply(&AddDonations([(1, 2), (10, 3), (100, 4)].map(at).into())).await.unwrap();
    for (dates, sum) in [
        (json!({ "since": "2026-09-12T08:41:03Z" }), 110),
        (json!({ "since": "2026-09-12T08:41:03.000Z" }), 110),
        (json!({ "since": "2026-09-12T08:41:03.001Z" }), 100),
        (json!({ "until": "2026-09-12t08:41:03.999z" }), 11),
        (json!({ "since": "2026-09-12T14:11:03+05:30", "until": "2026-09-12T04:41:03-04:00" }), 10),
        (json!({ "since": "0001-01-01T00:00:00Z", "until": "9999-12-31T23:59:59Z" }), 111),
        (json!({ "until": "1969-01-01T00:00:00Z" }), 0),
    ] {
        assert_eq!(charity.data("list_donations", dates.clone()).await["summary"]["sum_cents"], sum, "{dates}");
    }
    let swapped = json!({ "since": "2027-01-01T00:00:00Z", "until": "2026-01-01T00:00:00Z" });
    assert_eq!(charity.error("list_donations", swapped).await["code"], "validation_error");
}

#[tokio::test]
async fn arguments_that_do_not_fit_are_a_json_rpc_error() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    for (tool, arguments) in [
        ("list_donations", json!({ "since": "2026-09-12" })),
        ("list_donations", json!({ "since": "2026-09-12T08:41:03" })),
        ("list_donations", json!({ "until": "2026-02-30T00:00:00Z" })),
        ("list_donations", json!({ "until": "yesterday" })),
        ("list_donations", json!({ "sort": "biggest" })),
        ("list_donations", json!({ "limit": 101 })),
        ("list_clubs", json!({ "limit": -1 })),
        ("list_memberships", json!({})),
        ("get_club", json!({})),
    ] {
        let reply = charity.mcp().call(tool, arguments.clone()).await.json();
        assert_eq!(reply["error"]["code"], -32602, "{arguments} {reply}");
    }
}

#[tokio::test]
async fn a_membership_of_another_club_matches_nothing() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (club, other) = (charity.add_club("Night Run").await, charity.add_club("Day Walk").await);
    let membership = charity.add_membership(&club, &charity.add_contact("Alys").await).await;
    charity.add_donation(Gift { membership: Some(membership.clone().into()), ..gift(100, world.now()) }).await;
    for (club, count) in [(club, 1), (other, 0)] {
        let page = charity.data("list_donations", json!({ "club_id": club, "membership_id": membership })).await;
        assert_eq!((ids(&page).len(), &page["summary"]["count"]), (count, &json!(count)));
    }
}
