//! Events that share a date, a tournament and much of a name.

use serde_json::{Value, json};

use super::places;
use super::result_files::{load, loading};
use crate::support::World;

const MAYA_FIRST: [&str; 2] = ["CHEN Maya", "ROSEN Dalia"];
const ZOE_FIRST: [&str; 2] = ["MÜLLER Zoë", "WHITLOCK June"];

fn fie(attributes: &str, fencers: [&str; 2]) -> String {
    let fencer = |(place, name): (u32, &str)| {
        let (surname, given) = name.split_once(' ').unwrap();
        format!(r#"<Tireur Nom="{surname}" Prenom="{given}" Classement="{place}"/>"#)
    };
    format!(
        r#"<CompetitionIndividuelle Arme="F" Sexe="F" Categorie="V" Date="06.02.2027" TitreLong="Cup" {attributes}>
        <Tireurs>{}</Tireurs></CompetitionIndividuelle>"#,
        String::from_iter((1..).zip(fencers).map(fencer))
    )
}

fn cup() -> Value {
    json!({ "tournament": "Cup", "date": "2027-02-06" })
}

#[tokio::test]
async fn two_age_bands_are_two_events_and_each_is_corrected_by_its_own_file() {
    let world = World::new().await;
    load(&world, fie(r#"AltName="Vet 40""#, MAYA_FIRST), json!({})).await;
    load(&world, fie(r#"AltName="Vet 40+""#, ["MÜLLER Zoë", "CHEN Maya"]), json!({})).await;
    load(&world, fie(r#"AltName="Vet 40""#, ["ROSEN Dalia", "CHEN Maya"]), json!({})).await;
    let name = |rest| format!("Veteran Women's foil (Vet {rest}");
    assert_eq!(places(&world).await, ["40): Maya Chen 2", "40+): Zoë Müller 1", "40+): Maya Chen 2"].map(name));
}

#[tokio::test]
async fn an_event_on_record_without_its_age_band_is_known_by_its_results() {
    let world = World::new().await;
    load(&world, fie("", MAYA_FIRST), json!({})).await;
    load(&world, fie(r#"AltName="Vet 50""#, ZOE_FIRST), json!({})).await;
    assert_eq!(load(&world, fie(r#"AltName="Vet 40""#, MAYA_FIRST), json!({})).await["unchanged"], 1);
    let expected = ["Veteran Women's foil (Vet 40): Maya Chen 1", "Veteran Women's foil (Vet 50): Zoë Müller 1"];
    assert_eq!(places(&world).await, expected);
}

#[tokio::test]
async fn where_its_results_differ_the_caller_says_whether_it_is_the_same_event() {
    for (replace, results) in [(true, 1), (false, 2)] {
        let world = World::new().await;
        load(&world, fie("", MAYA_FIRST), json!({})).await;
        let mut arguments = loading(&world, fie(r#"AltName="Vet 40""#, ["ROSEN Dalia", "CHEN Maya"]), json!({})).await;
        assert!(
            world.call("results_record", arguments.clone()).await.problem(409, "conflict").contains("replace: false")
        );
        arguments["replace"] = replace.into();
        world.change("results_record", arguments).await;
        assert_eq!(places(&world).await.len(), results);
    }
}

#[tokio::test]
async fn a_whole_field_of_other_fencers_never_wipes_out_an_event_unasked() {
    let table = |[first, second]: [&str; 2]| format!("Place,Name,Event\n1,{first},Foil\n2,{second},Foil\n");
    for (first, second) in
        [(fie(r#"ID="1""#, MAYA_FIRST), fie(r#"ID="2""#, ZOE_FIRST)), (table(MAYA_FIRST), table(ZOE_FIRST))]
    {
        let world = World::new().await;
        load(&world, first, cup()).await;
        let (before, mut arguments) = (places(&world).await, loading(&world, second, cup()).await);
        assert!(
            world.call("results_record", arguments.clone()).await.problem(409, "conflict").contains("another event")
        );
        assert_eq!(places(&world).await, before);
        arguments["event"] = "Z flight".into();
        world.change("results_record", arguments).await;
        assert_eq!(places(&world).await, [&before[0], "Z flight: Zoë Müller 1"]);
    }
}

#[tokio::test]
async fn a_table_tells_events_apart_by_their_particulars_but_not_by_the_fencers() {
    for (heading, rows, expected) in [
        ("Age Restriction", "5,Maya Chen,Y12\n9,Maya Chen,Y14", ["Foil (Y12): Maya Chen 5", "Foil (Y14): Maya Chen 9"]),
        ("Category", "1,Maya Chen,U13\n1,Leo Chen,U15", ["Foil (U13): Maya Chen 1", "Foil (U15): Leo Chen 1"]),
        ("Gender", "1,Maya Chen,F\n1,Leo Chen,M", ["Foil (F): Maya Chen 1", "Foil (M): Leo Chen 1"]),
        ("Gender", "1,Maya Chen,F\n2,Leo Chen,M", ["Foil: Maya Chen 1", "Foil: Leo Chen 2"]),
        ("Category", "1,Maya Chen,U13\n2,Leo Chen,U15", ["Foil: Maya Chen 1", "Foil: Leo Chen 2"]),
    ] {
        let world = World::new().await;
        let file = format!("Event,Place,Name,{heading}\nFoil,{}", rows.replace('\n', "\nFoil,"));
        load(&world, &file, cup()).await;
        assert_eq!(load(&world, &file, cup()).await["unchanged"], 2);
        assert_eq!(places(&world).await, expected);
    }
}

#[tokio::test]
async fn two_events_on_record_as_one_come_apart_when_their_table_is_recorded_again() {
    let world = World::new().await;
    let file = "Event,Place,Name,Event Gender\nFoil,5,Maya Chen,Women\nFoil,9,Leo Chen,Men\n";
    load(&world, file.replace("Event Gender", "Notes"), cup()).await;
    load(&world, file, cup()).await;
    assert_eq!(places(&world).await, ["Foil (Men): Leo Chen 9", "Foil (Women): Maya Chen 5"]);
}
