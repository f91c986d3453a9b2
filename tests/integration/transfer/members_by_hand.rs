//! Member lists that were kept by hand, with notes and headings among the facts.

use shared::club::roster::{Member, Status};
use shared::engine::tenant::TenantKind::Club;

use super::{Office, counts};
use crate::support::World;

#[tokio::test]
async fn a_sign_of_childhood_without_a_birthday_is_an_open_question() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    for (heading, cell) in [("School Year", "Y6"), ("School Year", "Reception"), ("Membership", "Junior")] {
        assert_eq!(club.question(format!("Name,{heading}\nIda Roth,{cell}")).await.0, "born:2", "{cell}");
    }
    club.import_answering("Name,Membership\nIda Roth,Junior\nBo Lund,Senior", &["born:2=2016"]).await;
    assert!(club.person("Ida Roth").await.0.is_minor() && !club.person("Bo Lund").await.0.is_minor());
}

#[tokio::test]
async fn a_note_in_a_parents_column_is_nobody() {
    let world = World::with_members(1).await;
    for note in ["deceased", "see Ari"] {
        let club = Office::empty(&world, Club).await;
        let file = format!("Name,Birthday,Mother,Father\nIvo Oak,2014-03-25,Jane Oak,{note}");
        assert_eq!(club.question(&file).await.0, "name-parent2:2");
        club.import_answering(&file, &["name-parent2:2=note"]).await;
        assert_eq!(club.guardians("Ivo Oak").await, ["Jane Oak"]);
        assert_eq!(club.person("Ivo Oak").await.1.custom["Parent 2 note"], note);
    }
}

#[tokio::test]
async fn a_parent_written_three_ways_is_one_payer() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Birthday,Address,Parent Name\nIvo Oak,2014-03-25,4 Elm Row,Jane Oak\n\
                Una Oak,2016-07-19,4 Elm Row,Jane Oak (mother)\nEli Oak,2018-01-30,4 Elm Row,Jane and Bob Oak";
    assert_eq!(club.question(file).await.0, "name-parent1:4");
    club.import_answering(file, &["name-parent1:4=both"]).await;
    let jane = club.person("Jane Oak").await.0;
    for child in ["Ivo Oak", "Una Oak", "Eli Oak"] {
        assert_eq!(club.person(child).await.0.payer(), &jane.id, "{child}");
    }
    assert_eq!(club.guardians("Eli Oak").await, ["Jane Oak", "Bob Oak"]);
    assert_eq!(club.all::<Member>().await.len(), 5);
}

#[tokio::test]
async fn a_heading_between_rows_is_no_member_and_tells_of_those_below() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Email,Club\nBo Lund,bo@example.org,Hudson\nJuniors,,\nIda Roth,ida@example.org,Hudson";
    assert_eq!(club.question(file).await.0, "heading:3");
    let report = club.import_answering(file, &["heading:3=heading", "born:4=2015"]).await;
    assert_eq!(counts(&report), [2, 0, 0, 1]);
    assert!(club.person("Ida Roth").await.0.is_minor() && !club.person("Bo Lund").await.0.is_minor());
}

#[tokio::test]
async fn whoever_has_left_is_not_active() {
    let world = World::with_members(1).await;
    for heading in ["Austritt", "Date left"] {
        let club = Office::empty(&world, Club).await;
        let rows = "Bo Lund,,30.06.2025\nCy Lund,,31.12.28\nDi Lund,,\nEd Lund,2026-01-15,30.06.2025";
        club.import(format!("Name,Joined,{heading}\n{rows}")).await;
        let (left, details) = club.person("Bo Lund").await;
        assert_eq!((left.membership.status, &*details.custom[heading]), (Status::Cancelled, "30.06.2025"));
        for name in ["Cy Lund", "Di Lund", "Ed Lund"] {
            assert_eq!(club.person(name).await.0.membership.status, Status::Active, "{name}");
        }
        assert_eq!(club.question(format!("Name,Status,{heading}\nKit Orme,Active,2025-06-30")).await.0, "left:2");
    }
}

#[tokio::test]
async fn a_column_of_names_may_be_any_kind_of_name() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let file = "Cognome;Nome;Data di nascita;Email;Genitore\nRossi;Ida;27/09/2015;ida@example.org;Pia Rossi";
    let report = club.preview(file).await.unwrap();
    for key in ["column:0", "column:1", "column:4"] {
        let question = report.questions.iter().find(|question| question.topic.key() == key).unwrap();
        let offered: Vec<&str> = question.choices.iter().map(|choice| choice.value.as_str()).collect();
        assert_eq!(offered, ["Name", "First name", "Last name", "Parent 1 name", "Private field"]);
    }
    let answers = ["column:0=Last name", "column:1=First name", "column:2=Birthday", "column:4=Parent 1 name"];
    club.import_answering(file, &answers).await;
    assert_eq!(club.guardians("Ida Rossi").await, ["Pia Rossi"]);
}

#[tokio::test]
async fn a_birth_year_needs_four_digits() {
    let world = World::with_members(1).await;
    let report = Office::empty(&world, Club).await.import("Name,Jahrgang\nIda Roth,14").await;
    assert!(report.rejected[0].reason.contains("A year has four digits"), "{}", report.rejected[0].reason);
}
