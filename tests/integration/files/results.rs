use serde_json::{Value, json};
use shared::club::{files, results};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;

use super::{places, stored_files};
use crate::support::World;

fn foil(rows: Value) -> Value {
    json!({ "tournament": "Winter Cup", "event": "Foil", "date": "2027-02-06", "rows": rows })
}

async fn record(world: &World, arguments: Value) -> Value {
    world.change("results_record", arguments).await["result"].take()
}

#[tokio::test]
async fn recording_again_corrects_and_leaves_the_rest() {
    let world = World::new().await;
    let rows = json!([{ "name": "Maya Chen", "place": 3, "rating": "E2027" }, { "name": "zoe muller", "place": 8 }]);
    assert_eq!(record(&world, foil(rows.clone())).await["added"], 2);
    assert_eq!(record(&world, foil(rows)).await["unchanged"], 2);
    let medal = json!({
        "memberId": world.member_id("Maya Chen").await, "memberName": "Maya Chen", "place": 3, "eventSize": null,
        "rating": "E2027", "tournament": "Winter Cup", "event": "Foil", "weapon": "foil", "date": "2027-02-06",
    });
    assert_eq!(world.lookup("results_list", json!({ "max_place": 3 })).await["results"], json!([medal]));

    let mut correction = foil(json!([{ "name": "Zoë Müller", "place": 7 }]));
    correction["tournament"] = json!("winter cup");
    assert_eq!(record(&world, correction.clone()).await["corrected"], 1);
    assert_eq!(places(&world).await, ["Foil: Maya Chen 3", "Foil: Zoë Müller 7"]);
    correction["replace"] = json!(true);
    assert_eq!(record(&world, correction).await["removed"], 1);
    assert_eq!(places(&world).await, ["Foil: Zoë Müller 7"]);
}

#[tokio::test]
async fn a_name_is_matched_however_a_source_orders_it() {
    let world = World::new().await;
    for name in ["Ana de la Cruz", "Ian McDonald", "TJ Smith", "Wei Li", "Kim Lee", "Lee Kim", "Sam Ray Jr."] {
        world.change("member_save", json!({ "name": name })).await;
    }
    let spellings = [
        ("CHEN Maya L.", "Maya Chen"),
        ("O'BRIEN Siobhan", "Siobhán O'Brien"),
        ("Álvarez, José", "José Álvarez"),
        ("PATEL PRIYA", "Priya Patel"),
        ("Leo CHEN", "Leo Chen"),
        ("de la CRUZ Ana", "Ana de la Cruz"),
        ("McDONALD Ian", "Ian McDonald"),
        ("TJ Smith", "TJ Smith"),
        ("LI Wei", "Wei Li"),
        ("KIM Lee", "Lee Kim"),
        ("Kim Lee", "Kim Lee"),
        ("Sam Ray, Jr.", "Sam Ray Jr."),
    ];
    let rows = (1..).zip(spellings).map(|(place, (name, _))| json!({ "name": name, "place": place }));
    record(&world, foil(rows.collect())).await;
    let expected: Vec<_> = (1..).zip(spellings).map(|(place, (_, member))| format!("Foil: {member} {place}")).collect();
    assert_eq!(places(&world).await, expected);
}

#[tokio::test]
async fn a_doubtful_name_is_reported_and_never_recorded() {
    let world = World::new().await;
    let twin = world.change("member_save", json!({ "name": "Maya Chen" })).await["result"]["id"].take();
    world.change("member_save", json!({ "member": "Maya Patel", "usa_fencing_id": "00417" })).await;
    let arguments = foil(json!([
        { "name": "CHEN Maya", "place": 1 },
        { "name": "Leonard Chen", "place": 2 },
        { "name": "Maya Patel", "usa_fencing_id": "999", "place": 3 },
        { "name": "Dalia Rosen", "usa_fencing_id": "00417", "place": 4 },
        { "name": "Zoë Müller", "place": 5 },
        { "name": "Zoe Muller", "place": 6 },
        { "name": "June Whitlock", "place": 7 },
        { "name": "Maya Newname", "usa_fencing_id": "417", "place": 8 },
    ]));

    let preview = world.call("results_record", arguments.clone()).await.ok()["preview"].to_string();
    assert!(preview.contains(twin.as_str().unwrap()) && preview.contains("June Whitlock"), "{preview}");
    let result = record(&world, arguments).await;
    let doubtful: Vec<_> = result["ambiguous"].as_array().unwrap().iter().map(|row| &row["place"]).collect();
    assert_eq!([json!(doubtful), result["unmatched"].clone()], [json!([1, 2, 3, 4, 5, 6]), json!(["June Whitlock"])]);
    assert_eq!(places(&world).await, ["Foil: Maya Patel 8"]);
}

#[tokio::test]
async fn the_list_filters_and_by_default_reads_only_the_last_year() {
    let world = World::new().await;
    let (maya, zoe) = (world.member_id("Maya Chen").await, world.member_id("Zoë Müller").await);
    let add = async |tournament: &str, event: &str, date: &str, member: &str| {
        let rows = json!([{ "member_id": member, "place": 1 }]);
        record(&world, json!({ "tournament": tournament, "event": event, "date": date, "rows": rows })).await
    };
    add("Summer Open", "Y14 Saber", "2026-07-31", &maya).await;
    add("Summer Open", "Épée", "2026-08-01", &zoe).await;
    let items_read = async || {
        let (_, calls) = world.wire.record(world.lookup("results_list", json!({}))).await;
        assert!(calls.iter().map(|call| call.wait).collect::<std::collections::BTreeSet<_>>().len() <= 2);
        calls.iter().map(|call| call.items_read).sum::<usize>()
    };
    items_read().await;
    let recent = items_read().await;
    add("Old Cup", "Foil", "2022-05-01", &maya).await;
    assert_eq!(items_read().await, recent);

    for (filter, dates) in [
        (json!({}), json!(["2026-08-01", "2026-07-31"])),
        (json!({ "member_ids": [maya] }), json!(["2026-07-31", "2022-05-01"])),
        (json!({ "tournament": "old" }), json!(["2022-05-01"])),
        (json!({ "weapon": "Sabre" }), json!(["2026-07-31"])),
        (json!({ "season": "2026/27" }), json!(["2026-08-01"])),
        (json!({ "to": "2026-07-31" }), json!(["2026-07-31", "2022-05-01"])),
    ] {
        let listed = world.lookup("results_list", filter.clone()).await;
        assert_eq!(
            listed["results"].as_array().unwrap().iter().map(|row| row["date"].clone()).collect::<Value>(),
            dates,
            "{filter}"
        );
    }
    assert!(
        world
            .call("results_list", json!({ "season": "2026" }))
            .await
            .problem(400, "invalid_input")
            .contains("2026-2027")
    );
}

#[tokio::test]
async fn the_same_event_a_day_apart_is_pointed_out() {
    let world = World::new().await;
    let mut arguments = foil(json!([{ "name": "Maya Chen", "place": 3 }]));
    record(&world, arguments.clone()).await;
    arguments["date"] = json!("2027-02-07");
    assert!(world.call("results_record", arguments).await.text().contains("also on record for 2027-02-06"));
}

/// Only these two subjects' part of merging a member into another, or else of erasing them.
struct Leave(&'static str, Option<&'static str>);

impl Change for Leave {
    const ABOUT: About = About::new("test_leave", "Merge or erase", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<()> {
        let roster = club.roster().await?;
        let member = roster.find_member(self.0)?;
        if let Some(into) = self.1 {
            files::SUBJECT.merge.unwrap()(club, plan, &member.id, &roster.find_member(into)?.id).await?;
            return results::SUBJECT.merge.unwrap()(club, plan, &member.id, &roster.find_member(into)?.id).await;
        }
        files::SUBJECT.erase.unwrap()(club, plan, &member.id).await?;
        results::SUBJECT.erase.unwrap()(club, plan, &member.id).await
    }
}

#[tokio::test]
async fn files_and_results_follow_a_merge_and_go_with_an_erasure() {
    let world = World::new().await;
    record(&world, foil(json!([{ "name": "Maya Chen", "place": 3 }, { "name": "Zoë Müller", "place": 8 }]))).await;
    world.change("file_save", json!({ "name": "plan.txt", "content": "x", "member": "Maya Chen" })).await;
    world
        .apply(&files::admin::Upload { name: "note.txt".into(), bytes: vec![1], member: Some("Maya Chen".into()) })
        .await;

    world.apply(&Leave("Maya Chen", Some("Leo Chen"))).await;
    assert_eq!(places(&world).await, ["Foil: Leo Chen 3", "Foil: Zoë Müller 8"]);
    assert_eq!(world.lookup("files_list", json!({ "member": "Leo Chen" })).await["total"], 1);

    world.apply(&Leave("Leo Chen", None)).await;
    world.work().await;
    assert_eq!(places(&world).await, ["Foil: Zoë Müller 8"]);
    let listed = world.lookup("files_list", json!({})).await;
    assert_eq!([&listed["total"], &listed["hidden"], &json!(stored_files(&world).await.len())], [0; 3]);
}
