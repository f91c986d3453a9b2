//! Waits and reads, which do not vary with the machine.

use std::ops::Range;

use jiff::civil::date;
use jiff::{SignedDuration, ToSpan};
use serde_json::{Value, json};
use shared::base::id::MemberId;
use shared::club::classes::{BookingSheet, CheckinRegister, Class, Seats};
use shared::club::roster::Member;
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;

use super::{book, class, column, ids, merged};
use crate::support::World;

const MEMBERS: usize = 5000;
const CHECKINS_A_WEEK: usize = 250;

/// Returns their ids.
struct AddMembers(usize);

impl Change for AddMembers {
    const ABOUT: About = About::new("test_setup", "Set up a test", Risk::ChangesData, Permission::Administer);
    type Output = Vec<MemberId>;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<Vec<MemberId>> {
        let ids: Vec<MemberId> = (0..self.0).map(|_| plan.new_id()).collect();
        for id in &ids {
            plan.save(
                None,
                &Member { id: id.clone(), name: id.to_string(), joined: club.today(), ..Member::default() },
            )?;
        }
        Ok(ids)
    }
}

/// A class for each of these years back, with the bookings and check-ins of each of its weeks.
async fn add_history(world: &World, members: &[MemberId], years_back: Range<i32>) {
    let (records, mut writes) = (world.app.store.partition(&world.club.id), Vec::new());
    for year in years_back {
        let until = date(2027, 3, 1) - (52 * year).weeks();
        let usual = json!({ "start": (until - 51.weeks()).at(9, 0, 0, 0), "minutes": 60, "coach": members[0] });
        let class = json!({
            "id": format!("cls_{year}"), "name": "Foil", "usual": usual, "days": ["mon"], "skip": [], "until": until, "ends": until,
        });
        let class: Class = serde_json::from_value(class).unwrap();
        for (slot, came) in class.slots(date(1900, 1, 1), until).zip(members.chunks(CHECKINS_A_WEEK).cycle()) {
            let (session, at) = (class.session(slot).id(), slot.in_tz("America/New_York").unwrap().timestamp());
            let arrivals = came.iter().map(|id| (id.clone(), at.as_second())).collect();
            writes.push(records.overwrite(&CheckinRegister {
                date: slot,
                session: Some(session.clone()),
                part: 0,
                arrivals,
            }));
            let seats = Seats { booked: came[..30].to_vec(), ..Seats::default() };
            writes.push(records.overwrite(&BookingSheet { session, seats }));
        }
        writes.push(records.overwrite(&class));
    }
    world.app.store.write_each(&writes.into_iter().map(Result::unwrap).collect::<Vec<_>>()).await.unwrap();
}

/// The waits, items and bytes of each default lookup on a warm instance.
async fn lookup_costs(world: &World) -> Vec<(usize, usize, usize)> {
    let lists = ["classes_list", "bookings_list", "checkins_list"].map(|name| (name, json!({})));
    let others = [
        "club_summary",
        "members_search",
        "groups_list",
        "invoices_list",
        "payments_list",
        "subscriptions_list",
        "results_list",
        "files_list",
        "messages_list",
        "activity_list",
    ];
    let others =
        others.map(|name| (name, json!({}))).into_iter().chain([("member_get", json!({ "member": "Alex Rivera" }))]);
    let reports = ["attendance", "retention", "coach_hours"].map(|report| ("report_get", json!({ "report": report })));
    let mut costs = Vec::new();
    world.advance(SignedDuration::from_mins(1));
    world.lookup("groups_list", json!({})).await;
    let has_history = lists.into_iter().chain(reports).map(|call| (call, true));
    for ((name, arguments), has_history) in has_history.chain(others.map(|call| (call, false))) {
        let (found, calls) = world.wire.record(world.lookup(name, arguments.clone())).await;
        assert!(
            (!has_history || found["total"].as_u64() > Some(0)) && found.to_string().len() < 10_240,
            "{name}: {found}"
        );
        let (_, waits) = world.wire.waits(world.lookup(name, arguments)).await;
        let queries = || calls.iter().filter(|call| call.operation == "Query");
        costs.push((waits, queries().map(|call| call.items_read).sum(), queries().map(|call| call.reply_bytes).sum()));
    }
    costs
}

#[tokio::test(flavor = "multi_thread")]
async fn with_five_thousand_members_five_years_cost_no_more_than_one() {
    let world = World::with_members(1).await;
    let members: Vec<MemberId> = serde_json::from_value(world.apply(&AddMembers(MEMBERS - 1)).await).unwrap();
    add_history(&world, &members, 0..1).await;
    let one_year = lookup_costs(&world).await;
    assert!(one_year[..6].iter().all(|cost| cost.1 > 0));

    add_history(&world, &members, 1..5).await;

    for (five, one) in lookup_costs(&world).await.into_iter().zip(one_year) {
        assert!(five.0 <= 3 && (five.1, five.2) == (one.1, one.2), "{five:?} against {one:?}");
    }
}

#[tokio::test]
async fn previews_and_confirms_wait_three_times() {
    let world = World::new().await;
    let weekly =
        json!({ "start": "2027-03-01T18:00", "repeat": { "until": "2027-05-31" }, "capacity": 20, "room": "Salle" });
    let sessions = class(&world, weekly.clone()).await;
    let many = json!(column(&world.lookup("members_search", json!({})).await["members"], "id"));
    book(&world, &sessions[0], &["Maya Chen"]).await;
    let changes: [(&str, Value); 9] = [
        ("class_create", merged(weekly, json!({ "name": "Sabre", "coach": "Zoë Müller" }))),
        ("bookings_add", json!({ "session": sessions[0], "member_ids": many, "until": "2027-05-31" })),
        ("bookings_add", json!({ "session": "Sabre 2027-03-08", "match": { "booked_in": sessions[0] } })),
        ("bookings_cancel", json!({ "session": sessions[0], "member_ids": ids(&world, &["Maya Chen"]).await })),
        ("checkins_record", json!({ "session": "foil", "match": { "booked_in": sessions[0] } })),
        ("checkins_record", json!({ "date": "2027-02-27", "member_ids": many })),
        (
            "class_update",
            json!({ "session": sessions[1], "scope": "following", "start": "2027-03-09T18:00", "capacity": 22 }),
        ),
        ("class_update", json!({ "session": "Foil 2027-03-16", "coach": "Alex Rivera" })),
        ("class_cancel", json!({ "session": sessions[2], "scope": "following" })),
    ];

    for (action, arguments) in changes {
        let (confirm, preview_waits) =
            world.wire.waits(world.previewed(&world.club.keys.write, action, arguments)).await;
        let (reply, confirm_waits) = world.wire.waits(world.call(action, confirm)).await;
        reply.ok();
        assert!(preview_waits <= 3 && confirm_waits <= 3, "{action}: {preview_waits} and {confirm_waits}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_is_checked_in_over_several_records_and_only_once() {
    let world = World::with_members(3).await;
    let records = world.app.store.partition(&world.club.id);
    let arrivals = (0..1999).map(|n| (format!("mem_{n}").into(), 0)).collect();
    let nearly_full = CheckinRegister { date: date(2027, 3, 1), session: None, part: 0, arrivals };
    world.app.store.write_each(&[records.overwrite(&nearly_full).unwrap()]).await.unwrap();

    for recorded in [3, 0] {
        let confirmed = world.change("checkins_record", json!({ "match": { "all": true } })).await;
        assert_eq!(confirmed["result"]["recorded"], recorded);
    }

    let registers = records.list::<CheckinRegister>(shared::platform::store::Range::all()).await.unwrap();
    assert_eq!(Vec::from_iter(registers.iter().map(|register| register.arrivals.len())), [2000, 2]);
}
