use encoding_rs::WINDOWS_1252;
use serde_json::{Value, json};

use super::{places, save};
use crate::support::World;

const FENCING_TIME: &str = "Place,Name,Club(s),Division,Country\n1,ROSEN Dalia,Palisades,New Jersey,USA\n\
    2,MÜLLER Zoë,Hudson FC,Hudson,USA\n3T,CHEN Maya,Hudson FC,Hudson,USA\n3T,WHITLOCK June,Sound,Connecticut,USA\n\
    DNF,CHEN Leo,Hudson FC,Hudson,USA\n";
const ASKFRED: &str = "Date, Tournament, Event, Weapon, Event Size, Place, Competitor Last Name, Competitor First Name, Club, Usfa Number, Rating Earned\n\
    02/13/2027,Hearts &amp; Blades,Open,Foil,24,5,O&#39;Brien,Siobhan,HFC,,E2027\n\
    02/13/2027,Hearts &amp; Blades,Open,Epee,9,2,O&#39;Brien,Siobhan,HFC,,\n\
    01/09/2027,New Year Open,Y12,Saber,12,1,Chen,Leo,HFC,100999,\n";
const FIE: &str = r#"<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE CompetitionIndividuelle>
<CompetitionIndividuelle Arme="E" Sexe="F" Categorie="S" Date="06.02.2027" TitreLong="Coupe d'été">
  <Tireurs>
    <Tireur ID="1" Nom="MÜLLER" Prenom="Zoë" Club="HUDSON" Licence="123" Classement="2"/>
    <Tireur ID="2" Nom="ROSEN" Prenom="Dalia" Classement="1"/>
  </Tireurs>
  <Phases><TourDePoules><Tireur REF="1" RangFinal="1"/></TourDePoules></Phases>
</CompetitionIndividuelle>"#;

fn winter_cup() -> Value {
    json!({ "tournament": "Winter Cup", "event": "Foil", "date": "2027-02-06" })
}

pub async fn loading(world: &World, bytes: impl AsRef<[u8]>, mut arguments: Value) -> Value {
    arguments["file"] = save(world, "results", bytes).await.into();
    arguments
}

pub async fn load(world: &World, bytes: impl AsRef<[u8]>, arguments: Value) -> Value {
    world.change("results_record", loading(world, bytes, arguments).await).await["result"].take()
}

#[tokio::test]
async fn a_fencing_time_file_reads_the_same_however_it_was_saved() {
    let world = World::new().await;
    assert_eq!(load(&world, FENCING_TIME, winter_cup()).await["unmatched"], json!(["ROSEN Dalia", "WHITLOCK June"]));
    assert_eq!(places(&world).await, ["Foil: Zoë Müller 2", "Foil: Maya Chen 3"]);

    let utf16 = format!("\u{feff}{}", FENCING_TIME.replace(',', "\t"));
    let variants = [
        WINDOWS_1252.encode(&FENCING_TIME.replace(',', ";").replace('\n', "\r\n")).0.into_owned(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Winter Cup results\n\n{}", FENCING_TIME.replace('\n', "\n,,,,\n")).into_bytes(),
        FENCING_TIME.to_lowercase().replace("3t", "T3").replace("\n2,", "\n2nd,").into_bytes(),
    ];
    for variant in variants {
        let result = load(&world, variant, winter_cup()).await;
        assert_eq!([&result["unchanged"], &result["unmatchedCount"], &result["removed"]], [2, 2, 0]);
    }
}

#[tokio::test]
async fn a_corrected_file_replaces_its_own_results_but_not_those_given_as_rows() {
    let world = World::new().await;
    load(&world, FENCING_TIME, winter_cup()).await;
    let mut by_hand = winter_cup();
    by_hand["rows"] = json!([{ "name": "Priya Patel", "place": 1 }]);
    world.change("results_record", by_hand).await;

    load(&world, FENCING_TIME.replace("MÜLLER Zoë", "PATEL Maya").replace("3T,CHEN", "4,CHEN"), winter_cup()).await;
    let corrected = ["Foil: Priya Patel 1", "Foil: Maya Patel 2", "Foil: Maya Chen 4"];
    assert_eq!(places(&world).await, corrected);

    load(&world, "Place,Name\n9,Leo Chen\n", winter_cup()).await;
    assert_eq!(places(&world).await, [&corrected[..], &["Foil: Leo Chen 9"]].concat());
}

#[tokio::test]
async fn the_size_of_the_field_is_stated_only_where_a_file_shows_it() {
    let world = World::new().await;
    let size = async || world.lookup("results_list", json!({})).await["results"][0]["eventSize"].take();
    load(&world, "Place,Name,Event Size\n1,Maya Chen,n/a\n2,Leo Chen,\n", winter_cup()).await;
    assert_eq!(size().await, Value::Null);
    load(&world, FENCING_TIME, winter_cup()).await;
    assert_eq!(size().await, 5);
}

#[tokio::test]
async fn an_askfred_file_holds_many_events() {
    let world = World::new().await;
    assert_eq!(load(&world, ASKFRED, json!({})).await["events"], 3);
    let listed = world.lookup("results_list", json!({})).await;
    let facts =
        |row: &Value| json!(["date", "tournament", "weapon", "place", "eventSize", "rating"].map(|field| &row[field]));
    let expected = json!([
        ["2027-02-13", "Hearts & Blades", "foil", 5, 24, "E2027"],
        ["2027-02-13", "Hearts & Blades", "epee", 2, 9, null],
        ["2027-01-09", "New Year Open", "sabre", 1, 12, null],
    ]);
    assert_eq!(listed["results"].as_array().unwrap().iter().map(facts).collect::<Value>(), expected);
    assert_eq!(load(&world, ASKFRED, winter_cup()).await["unchanged"], 3);
}

#[tokio::test]
async fn dates_that_read_both_ways_are_asked_about() {
    let world = World::new().await;
    let mut arguments = loading(&world, ASKFRED.replace("02/13", "02/01"), json!({})).await;
    assert!(world.call("results_record", arguments.clone()).await.problem(400, "invalid_input").contains("day_first"));
    arguments["day_first"] = json!(false);
    world.change("results_record", arguments).await;
    assert_eq!(world.lookup("results_list", json!({})).await["results"][0]["date"], "2027-02-01");
}

#[tokio::test]
async fn fie_xml_is_read_in_either_encoding() {
    let world = World::new().await;
    load(&world, WINDOWS_1252.encode(FIE).0, json!({})).await;
    assert_eq!(places(&world).await, ["Senior Women's epee: Zoë Müller 2"]);
    let row = world.lookup("results_list", json!({})).await["results"][0].take();
    assert_eq!([&row["tournament"], &row["date"], &row["weapon"]], ["Coupe d'été", "2027-02-06", "epee"]);
    assert_eq!(load(&world, FIE, json!({})).await["unchanged"], 1);
}

#[tokio::test]
async fn a_file_that_is_not_results_is_refused_with_its_cause() {
    let world = World::new().await;
    let cases = [
        (FENCING_TIME.to_owned(), "tournament, event, date"),
        ("Name,Email\nMaya Chen,maya@example.org\n".to_owned(), "no Place column"),
        (ASKFRED.replace("01/09/2027", "soon"), "Row 4"),
        (ASKFRED.replace("New Year Open", "New Year, Open"), "not an event's size"),
        (ASKFRED.replace("Hearts &amp;", "Hearts,"), "more cells"),
        (
            FIE.replace("<CompetitionI", "<BaseCompetitionI").replace("</CompetitionI", "</BaseCompetitionI"),
            "list of entries",
        ),
        (FIE.replace("Classement", "Rang"), "has a place"),
        (FIE.replace("</Tireurs>", ""), "damaged"),
        (FIE.replace("Individuelle>\n<", "Individuelle [<!ENTITY a \"b\">]>\n<"), "entities"),
        ("<a>".repeat(20_000), "damaged"),
    ];
    for (content, cause) in cases {
        let message =
            world.call("results_record", loading(&world, content, json!({})).await).await.problem(400, "invalid_input");
        assert!(message.contains(cause), "{cause}: {message}");
    }
    let heats: String = (0..1001).map(|heat| format!("1,Maya Chen,Heat {heat}\n")).collect();
    let too_many = loading(&world, format!("Place,Name,Event\n{heats}"), winter_cup()).await;
    assert!(world.call("results_record", too_many).await.problem(413, "too_large").contains("1,000 events"));
    assert_eq!(places(&world).await, [""; 0]);
}
