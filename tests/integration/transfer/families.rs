//! Whom an import makes a child's guardian, and when it asks.

use shared::club::roster::{Member, Relationship};
use shared::engine::tenant::TenantKind::Club;

use super::{Office, counts};
use crate::support::World;

const PARENTS: &str = "Name,Birthday,Parent name,Parent email,Parent phone\n";

#[tokio::test]
async fn a_parent_given_unevenly_is_one_person_whose_children_are_siblings() {
    let world = World::with_members(1).await;
    for (first, second) in [
        ("Oda Rask,,", "Oda Rask,oda@example.org,212 555 0100"),
        ("Oda Rask,oda@example.org,212 555 0100", "Oda Rask,,"),
        ("Oda Rask,,212 555 0100", "\"Rask, Oda\",oda@example.org,"),
        (",oda@example.org,", "Oda Rask,oda@example.org,212 555 0100"),
    ] {
        let club = Office::empty(&world, Club).await;
        let file = format!("{PARENTS}Ivo Rask,2014-03-25,{first}\nUna Rask,2016-07-19,{second}");
        club.import(&file).await;
        let (mother, details) = club.person("Oda Rask").await;
        assert!(mother.email.is_some() && details.phone.is_some() && club.all::<Member>().await.len() == 3, "{file}");
        let (ivo, una) = (club.person("Ivo Rask").await.0, club.person("Una Rask").await.0);
        assert_eq!((ivo.payer(), una.payer()), (&mother.id, &mother.id));
        assert_eq!(ivo.link_to(&una.id).unwrap().relationship, Relationship::Sibling);
        assert_eq!(counts(&club.import(&file).await), [0, 0, 2, 0]);
    }
}

#[tokio::test]
async fn a_name_alone_never_makes_a_guardian() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let first = format!("{PARENTS}Ivo Rask,2014-03-25,Pat Rask,pat@example.org,212 555 0100\n");
    for (rest, key) in [
        ("Una Dell,2016-07-19,Pat Rask,,", "parent1:3"),
        ("Una Dell,2016-07-19,Pat Rask,,212 555 0199\nEli Rask,2017-01-20,Pat Rask,,", "parent1:4"),
        ("Kit Orme,1980-01-15,,,\nUna Orme,2016-07-19,Kit Orme,,", "parent1:4"),
        ("Kit Orme,1980-01-15,,,\nUna Orme,2016-07-19,Kit Orme,kit@example.org,", "parent1:4"),
    ] {
        assert_eq!(club.question(format!("{first}{rest}")).await.0, key, "{rest}");
    }
    club.import(&first).await;
    let later = format!("{PARENTS}Una Rask,2016-07-19,Pat Rask,,");
    let (_, text) = club.question(&later).await;
    assert!(text.ends_with("Is it Pat Rask (pat@example.org, 212 555 0100, family of Ivo Rask)?"), "{text}");
    club.import_answering(&later, &["parent1:2=new"]).await;
    assert_ne!(club.person("Ivo Rask").await.0.payer(), club.person("Una Rask").await.0.payer());
    assert_eq!(counts(&club.import(&later).await), [0, 0, 1, 0]);

    // Nor does a row that only has a guardian's name give them an address, to which the child's mail would go.
    club.import(format!("{PARENTS}Eli Vik,2017-01-20,Ann Vik,,")).await;
    assert_eq!(club.question("Name,Email\nAnn Vik,stranger@example.org").await.0, "same:2");
}

#[tokio::test]
async fn same_as_above_is_asked_about_and_is_nobodys_name() {
    let world = World::with_members(1).await;
    for ditto in ["same as above", "\"\"\"\"", "s.o.", "Idem"] {
        let club = Office::empty(&world, Club).await;
        let rows = "Ivo Rask,2014-03-25,Pat Rask,pat@example.org,\nUna Dell,2016-07-19,Pat Rask,,";
        let file = format!("{PARENTS}{rows}\nEli Dell,2018-01-30,{ditto},,");
        let report = club.preview(&file).await.unwrap();
        assert_eq!(report.open_questions().map(|open| open.topic.key()).collect::<Vec<_>>(), ["ditto:4", "parent1:3"]);
        club.import_answering(&file, &["ditto:4=above", "parent1:3=new"]).await;
        let mut payers = Vec::new();
        for name in ["Ivo Rask", "Una Dell", "Eli Dell"] {
            payers.push(club.person(name).await.0.payer().clone());
        }
        assert!(payers[0] != payers[1] && payers[1] == payers[2] && club.all::<Member>().await.len() == 5);
    }
    let club = Office::empty(&world, Club).await;
    club.import_answering("First name,Last name\nAnn,Vik\nJo,Ditto", &["ditto:3=literal"]).await;
    club.person("Jo Ditto").await;
}

#[tokio::test]
async fn a_family_column_asks_where_ages_do_not_tell() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let with = |key: &str, rest: &str| format!("Name,Birthday,Family\nIvo Rask,2014-03-25,{key}\n{rest},{key}");
    for (key, rest) in [
        ("F1", "Oda Rask,"),
        ("F1", "Oda Rask,1995-02-20"),
        ("F1", "Oda Rask,1950-02-20"),
        ("Rask", "Oda Rask,1984-02-20"),
    ] {
        assert_eq!(club.question(with(key, rest)).await.0, "family:3", "{key} {rest}");
    }
    let file = with("F1", "Oda Rask,") + "\nUna Rask,,F1";
    club.import_answering(&file, &["family:3=guardian", "family:4=child"]).await;
    let (oda, una) = (club.person("Oda Rask").await.0, club.person("Una Rask").await.0);
    assert!(club.person("Ivo Rask").await.0.link_to(&oda.id).unwrap().gets_mail && una.is_minor() && !oda.is_minor());
    assert_eq!(counts(&club.import(&file).await), [0, 0, 3, 0]);

    club.import("Name,Birthday,Family\nEli Vik,2014-03-25,F2\nAnn Vik,1984-02-20,F2\nMax Vik,2005-02-20,F2").await;
    assert_eq!(club.guardians("Eli Vik").await, ["Ann Vik"]);
}
