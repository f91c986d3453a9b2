//! Sums for each club, membership and month, and URLs in place of ids.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use shared::supporter::Gift;

use super::Charity;
use super::charity::{AddDonations, gift};
use crate::support::World;

#[tokio::test]
async fn each_group_has_the_summary_that_its_own_filter_gives() {
    let world = World::new().await;
    let charity = Charity::demo(&world).await;
    for name in ["club", "membership"] {
        let page = charity.data("list_donations", json!({ "group_by": name, "limit": 0 })).await;
        let groups = page["groups"].as_array().unwrap();
        let numbers = |field| groups.iter().map(move |group| group["summary"][field].as_i64().unwrap());
        assert_eq!([&page["summary"]["count"], &page["group_count"]], [numbers("count").sum(), groups.len() as i64]);
        assert!(numbers("sum_cents").rev().is_sorted());
        for group in groups.iter().filter(|group| group[name].is_object()).take(3) {
            let own = charity.data("list_donations", json!({ format!("{name}_id"): group[name]["url"] })).await;
            assert_eq!(own["summary"], group["summary"]);
        }
    }
}

#[tokio::test]
async fn months_are_those_of_the_organisations_clocks() {
    let world = World::new().await;
    let charity = Charity::empty(&world, "riverside").await;
    let (start, zone) =
        ("2026-05-31T22:30:00Z".parse::<jiff::Timestamp>().unwrap(), TimeZone::get("Europe/London").unwrap());
    let gifts: Vec<Gift> = (0..900).map(|hour| gift(100 + hour, start + SignedDuration::from_hours(hour))).collect();
    let mut expected = BTreeMap::<String, i64>::new();
    for gift in &gifts {
        *expected.entry(zone.to_datetime(gift.created_at).strftime("%Y-%m").to_string()).or_default() +=
            gift.amount_cents;
    }
    charity.apply(&AddDonations(gifts)).await.unwrap();
    let page = charity.data("list_donations", json!({ "group_by": "month", "limit": 0 })).await;
    let months =
        page["groups"].as_array().unwrap().iter().map(|group| json!([group["month"], group["summary"]["sum_cents"]]));
    assert_eq!(months.collect::<Value>(), json!(Vec::from_iter(&expected)));
    assert_eq!(expected["2026-05"], 100);
}

#[tokio::test]
async fn a_records_url_works_as_its_id() {
    let world = World::new().await;
    let charity = Charity::demo(&world).await;
    let donations = charity.data("list_donations", json!({})).await["items"].take();
    let donation = donations.as_array().unwrap().iter().find(|donation| donation["membership"].is_object()).unwrap();
    for (tool, field) in [("get_donation", "id"), ("get_club", "club"), ("get_membership", "membership")] {
        let url = format!("{}/?from=chat", donation[field]["url"].as_str().unwrap());
        assert_eq!(charity.data(tool, json!({ "id": url })).await["id"], donation[field]);
    }
    assert_eq!(charity.error("get_club", json!({ "id": donation["id"]["url"] })).await["code"], "not_found");
}
