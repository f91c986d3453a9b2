//! Classes' part in erasure, merging and export.

use serde_json::json;
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;
use shared::platform::store::Table;

use super::{book, check_in, class, column, ids, listed, sent, standing};
use crate::support::World;

const ZOE: &str = "Zoë Müller";
const WEI: &str = "Wei Chen";
const PRIYA: &str = "Priya Patel";

/// Merges the first member into the second, or with no second erases them.
struct Reassign(&'static str, Option<&'static str>);

impl Change for Reassign {
    const ABOUT: About = About::new("test_setup", "Set up a test", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<()> {
        let roster = club.roster().await?;
        match self.1 {
            Some(into) => {
                shared::club::classes::SUBJECT.merge.unwrap()(
                    club,
                    plan,
                    &roster.find_member(self.0)?.id,
                    &roster.find_member(into)?.id,
                )
                .await
            }
            None => shared::club::classes::SUBJECT.erase.unwrap()(club, plan, &roster.find_member(self.0)?.id).await,
        }
    }
}

/// Zoë coaches Sabre, and has come twice. She and Wei have Foil's two seats, and Priya waits.
async fn club_with_a_past() -> World {
    let world = World::new().await;
    class(&world, json!({ "capacity": 2 })).await;
    class(&world, json!({ "name": "Sabre", "coach": ZOE })).await;
    book(&world, "Foil", &[ZOE, WEI, PRIYA]).await;
    check_in(&world, &[ZOE, WEI], json!({ "date": "2024-05-05" })).await;
    check_in(&world, &[ZOE], json!({})).await;
    world
}

#[tokio::test]
async fn erasing_leaves_no_trace_and_frees_the_seat() {
    let world = club_with_a_past().await;
    let zoe = &ids(&world, &[ZOE]).await[0];

    world.apply(&Reassign(ZOE, None)).await;

    assert_eq!(standing(&world, "Foil").await, ["Wei Chen booked", "Priya Patel booked"]);
    assert_eq!(Vec::from_iter(sent(&world).await.iter().map(|mail| &mail.to)), ["priya.patel@demo.example"]);
    let mut ours = world.stored(&[Table::Data]).await;
    ours.retain(|key, _| [" class#", " bookings#", " checkins#"].iter().any(|kind| key.contains(kind)));
    assert!(ours.len() == 5 && ours.values().all(|document| !document.contains(zoe)), "{ours:?}");
}

#[tokio::test]
async fn merging_moves_coaching_seats_and_check_ins_without_doubles() {
    let world = club_with_a_past().await;

    world.apply(&Reassign(ZOE, Some(WEI))).await;

    assert_eq!(standing(&world, "Foil").await, ["Wei Chen booked", "Priya Patel booked"]);
    assert_eq!(listed(&world, "coach").await, ["null", WEI]);
    let checkins = world.lookup("checkins_list", json!({ "from": "2020-01-01" })).await;
    assert_eq!(column(&checkins["checkins"], "name"), [WEI, WEI]);
    assert_eq!(world.member(WEI).await["lastCheckin"], checkins["checkins"][0]["at"]);
}

#[tokio::test]
async fn the_export_has_every_session_booking_and_check_in() {
    let world = club_with_a_past().await;

    let tables = shared::club::classes::transfer::tables(&Reader::new(&world.app, &world.operator().await).unwrap())
        .await
        .unwrap();

    let sizes = Vec::from_iter(tables.iter().map(|table| (table.name, table.rows.len())));
    assert_eq!(sizes, [("sessions", 2), ("bookings", 3), ("checkins", 3)]);
    assert_eq!(tables[1].rows[2][4..], [PRIYA, "waiting", "1"]);
}
