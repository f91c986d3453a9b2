//! A list is imported again, after it or the roster has been corrected.

use jiff::civil::date;
use serde_json::json;
use shared::club::roster::{Group, Member, Status};
use shared::engine::tenant::TenantKind::Club;

use super::{Office, counts};
use crate::support::World;

const LIST: &str = "Name,Birthday,Email,Phone,Status,Waiver signed,Groups,Shirt,Parent,Parent email\n\
                    Ivo Rask,2014-03-25,ivo@example.org,212 555 0100,Active,2026-12-20,Lane 1,M,Oda Rask,oda@example.org";

#[tokio::test]
async fn a_birthday_corrected_in_the_file_makes_no_second_child() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    club.import(LIST).await;
    let corrected = LIST.replace("2014-03-25", "2015-03-25");
    let (key, text) = club.question(&corrected).await;
    assert!(key == "same:2" && text.contains("born 2014-03-25"), "{key}: {text}");
    assert_eq!(counts(&club.import_answering(&corrected, &["same:2=same"]).await), [0, 1, 0, 0]);
    assert_eq!(club.person("Ivo Rask").await.1.birthday, Some(date(2015, 3, 25).into()));

    // A namesake beside the child's own row is plainly someone else, and an id settles it too.
    assert_eq!(counts(&club.import(format!("{corrected}\nIvo Rask,1950-01-15")).await), [1, 0, 1, 0]);
    club.import("ID,Name,Birthday\n7,Una Dell,2016-07-19").await;
    let report = club.preview("ID,Name,Birthday\n7,Una Dell,2016-07-18").await.unwrap();
    assert_eq!((report.open, &*report.rows[0].changes[0]), (0, "Birthday: \"2016-07-19\" → \"2016-07-18\""));
}

#[tokio::test]
async fn the_same_list_reverses_no_edit() {
    let world = World::with_members(1).await;
    let club = Office::demo(&world);
    club.import(LIST).await;
    club.edit("Oda Rask", |form| (form.name, form.email) = ("Oda Lind".into(), "oda@new.example".into())).await;
    club.edit("Ivo Rask", |form| {
        (form.name, form.email, form.phone) = ("Ivar Lind".into(), "ivar@example.org".into(), String::new());
        (form.birthday, form.status, form.waiver) = (Some(date(2013, 3, 25)), Status::Paused, None);
        (form.groups, form.custom_values) = ([].into(), vec!["L".into()]);
    })
    .await;
    world.change("group_delete", json!({ "group": "Lane 1" })).await;
    let state = async || (club.all::<Member>().await, club.all::<Group>().await, club.person("Ivar Lind").await);
    let before = state().await;
    assert!(club.preview(LIST).await.unwrap().rows[0].doubts.iter().any(|doubt| doubt.contains("so it stays")));
    assert_eq!(counts(&club.import(LIST).await), [0, 0, 1, 0]);
    assert_eq!(state().await, before);

    world.change("family_update", json!({ "member": "Ivar Lind", "unlink": ["Oda Lind"] })).await;
    let before = state().await;
    assert_eq!((counts(&club.import(LIST).await), before.2.0.family.len()), ([0, 0, 1, 0], 0));
    assert_eq!(state().await, before);
}

#[tokio::test]
async fn a_newer_list_updates_what_nobody_edited_and_asks_about_the_rest() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    club.import(LIST).await;
    club.edit("Ivo Rask", |form| form.email = "ivo@home.example".into()).await;
    let newer = LIST.replace("0100", "0111");
    assert_eq!(counts(&club.import(&newer).await), [0, 1, 0, 0]);

    let newest = newer.replace("ivo@example.org", "ivo@school.example");
    assert_eq!(club.question(&newest).await.0, "edited:2");
    club.import_answering(&newest, &["edited:2=keep"]).await;
    club.import(&newest).await;
    let (member, details) = club.person("Ivo Rask").await;
    assert_eq!([member.email.unwrap(), details.phone.unwrap()], ["ivo@home.example", "212 555 0111"]);
    club.import_answering(newest.replace("school", "club"), &["edited=file"]).await;
    assert_eq!(club.person("Ivo Rask").await.0.email.unwrap(), "ivo@club.example");
}

#[tokio::test]
async fn an_id_that_a_spreadsheet_reformatted_or_a_person_mistyped_makes_no_second_member() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let with = |id: &str| format!("Name;Birthday;USA Fencing ID;Family\nIvo Rask;2014-03-25;{id};{id}");
    club.import(with("100900123")).await;
    for id in ["100900123.0", "100,900,123", "100.900.123", "100\u{a0}900\u{a0}123", "１００９００１２３"] {
        assert_eq!(counts(&club.preview(with(id)).await.unwrap()), [0, 0, 1, 0], "{id}");
    }
    assert!(club.preview(with("#REF!")).await.unwrap().rejected[0].reason.contains("spreadsheet's error"));
    assert_eq!(club.question(with("100900132")).await.0, "same:2");
}
