//! What a member list's columns and cells are taken for, and what is asked about.

use jiff::civil::date;
use serde_json::json;
use shared::club::groups::group_define::GroupDefine;
use shared::club::members::birthday::Birthday;
use shared::club::members::details::Details;
use shared::club::roster::{Member, Status};
use shared::engine::tenant::TenantKind::Club;
use shared::platform::store::{FIRST_FORMAT, upgraded};
use shared::transfer::import::{Options, Subject};

use super::{Office, counts};
use crate::support::World;

#[tokio::test]
async fn a_birth_year_counts_and_whoever_might_be_under_18_is_a_minor() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    club.apply(&GroupDefine { group: None, name: "Born 2014".into(), birth_years: Some((2014, 2014)) }).await;
    // The year is 2027, so some who were born in 2009 are 17.
    let file =
        "Surname,First name,Birthdate,Member #\nRask,Ivo,2014,7001\nDell,Una,2009.0,\nOrme,Kit,2008,\nVik,Eli,03/2014,";
    assert_eq!(counts(&club.import(file).await), [4, 0, 0, 0]);
    for (name, year, is_minor, groups) in [
        ("Ivo Rask", 2014, true, 1),
        ("Una Dell", 2009, true, 0),
        ("Kit Orme", 2008, false, 0),
        ("Eli Vik", 2014, true, 1),
    ] {
        let (member, details) = club.person(name).await;
        assert_eq!(
            (details.birthday, member.is_minor(), member.groups.len()),
            (Some(Birthday::Year(year)), is_minor, groups)
        );
    }
    assert_eq!(club.person("Ivo Rask").await.1.custom["Member #"], "7001");
    assert_eq!(counts(&club.import("Name,DOB\nIvo Rask,2014-06-30").await), [0, 1, 0, 0]);
    assert_eq!(counts(&club.import(file).await), [0, 0, 4, 0]);
    assert!(club.import("Name,Born\nNot Yet,2031").await.rejected[0].reason.contains("in the future"));
}

#[test]
fn a_birth_year_that_was_stored_as_text_counts() {
    for (text, birthday, left) in [("2014", Some(Birthday::Year(2014)), 0), ("--06-21", None, 1)] {
        let stored = json!({ "member": "mem_1", "birthday": null, "custom": { "Birthday (in part)": text } });
        let read = upgraded::<Details>(&stored.to_string().into(), FIRST_FORMAT).unwrap();
        let details: Details = serde_json::from_str(&read).unwrap();
        assert_eq!((details.birthday, details.custom.len()), (birthday, left));
    }
}

#[tokio::test]
async fn headings_and_words_in_four_languages() {
    let world = World::with_members(1).await;
    for file in [
        "Vorname,Nachname,Geburtsdatum,Email\nIda,Roth Gil,27.09.2015,ida@example.org",
        "Vorname;Nachname;Geburtsdatum;E-Mail;Status\nIda;Roth Gil;27. Sept. 2015;ida@example.org;Aktivmitglied",
        "Name;Vorname;Geb.-Datum;E-Mail-Adresse\nRoth Gil;Ida;27.09.15;ida@example.org",
        "Name;Vorname;Geburtstag;Mail\nIda Roth Gil;Ida;27.9.2015;ida@example.org",
        "Nom;Prénom;Né(e) le;Courriel;Statut\nRoth Gil;Ida;27 septembre 2015;ida@example.org;Actif",
        "Nombre,Apellidos,Fecha de nacimiento,Correo electrónico\nIda,Roth Gil,27 de septiembre de 2015,ida@example.org",
        "Nombre,Primer apellido,Segundo apellido,Nacimiento,Correo,Estado\nIda,Roth,Gil,27/09/2015,ida@example.org,Alta",
    ] {
        let club = Office::empty(&world, Club).await;
        club.import(file).await;
        let (member, details) = club.person("Ida Roth Gil").await;
        assert_eq!((details.birthday, details.custom.len()), (Some(date(2015, 9, 27).into()), 0), "{file}");
        assert!(member.is_minor() && member.email.is_some() && member.membership.status == Status::Active, "{file}");
    }
    for heading in ["Name der Mutter", "Nom du père", "Nombre del tutor", "Erziehungsberechtigte", "Mum's name"] {
        let club = Office::empty(&world, Club).await;
        club.import(format!("Name,{heading}\nIda Roth,Sam Roth")).await;
        assert_eq!(club.guardians("Ida Roth").await, ["Sam Roth"], "{heading}");
    }
}

#[tokio::test]
async fn a_column_that_may_matter_is_asked_about_whatever_its_heading() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    for (file, likely) in [
        ("Name,Syntynyt\nIda Roth,27.09.2015", "Birthday"),
        ("Name,生年月日\nIda Roth,2015年9月27日", "Birthday"),
        ("Name,Data\nIda Roth,27 września 2015", "Birthday"),
        ("Name,Rocznik\nIda Roth,2015", "Birthday"),
        ("Name,\nIda Roth,2015-09-27", "Birthday"),
        ("Name,Child's birth date\nIda Roth,42274", "Birthday"),
        ("Name,Wiek\nIda Roth,11", "Age"),
        ("First name,Achternaam\nIda,Roth", "Last name"),
        ("Name,Efternamn\nIda,Roth", "Last name"),
        ("Surname,Imię\nRoth,Ida", "First name"),
        ("Given,Family\nIda,Roth", "Last name"),
        ("Name,Zgoda,Email\nIda Roth,nie,ida@example.org", "Subscribed to emails"),
        ("Name,Wants marketing?\nIda Roth,never", "Subscribed to emails"),
        ("Name,Standing\nIda Roth,Lapsed", "Status"),
        ("Name,Second parent or carer\nIda Roth,Sam Roth", "Parent 1 name"),
        ("Name,Rodzic,Email\nIda Roth,sam@example.org,", "Parent 1 email"),
    ] {
        let report = club.preview(file).await.unwrap();
        assert_eq!(club.question(file).await.0, "column:1", "{file}");
        assert_eq!(report.questions[0].choices[0].value, likely, "{file}");
    }
    assert_eq!(club.all::<Member>().await, []);

    let foreign = "Jméno,Stav\nIda Roth,pozastaveno";
    let report = club.preview(foreign).await.unwrap();
    let keys: Vec<String> = report.open_questions().map(|question| question.topic.key()).collect();
    assert_eq!(keys, ["missing:name", "column:0", "column:1"]);
    club.import_answering(foreign, &["column:0=Name", "column:1=Status", "status:pozastaveno=paused"]).await;
    assert_eq!(club.person("Ida Roth").await.0.membership.status, Status::Paused);

    let plain = "No.,Name,Birthday,Medical on,Shirt,Notes\n1,Bo Lund,1990-01-15,2026-02-20,M,yes\n2,Cy Lund,,,L,no";
    assert_eq!(counts(&club.import(plain).await), [2, 0, 0, 0]);
}

#[tokio::test]
async fn an_age_or_another_sign_of_a_child_is_not_passed_over() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let report = club.preview("Name,Age,Groups\nBo Lund,41,\nIda Roth,11,\nCy Lund,,U12").await.unwrap();
    assert_eq!(
        report.rows.iter().map(|row| (row.row, row.questions.len())).collect::<Vec<_>>(),
        [(4, 1), (3, 1), (2, 0)]
    );
    club.import("Name,Age\nIda Roth,11").await;
    assert_eq!(club.person("Ida Roth").await.1.birthday, Some(Birthday::Year(2016)));

    for file in ["Name,Parent phone\nEli Vik,212 555 0100", "Name,Parent\nEli Vik,Mum"] {
        assert_eq!(club.question(file).await.0, "born:2");
    }
    club.import_answering("Name,Parent\nEli Vik,Mum\nAnn Vik,self", &["born:2=2018"]).await;
    assert!(club.person("Eli Vik").await.0.is_minor() && club.person("Ann Vik").await.0.family.is_empty());
}

#[test]
fn a_value_is_not_taken_for_the_header() {
    for (file, first) in [
        ("Participant,Role\nIda Roth,Student\nBo Lund,Coach\nSam Roth,Parent", "Participant"),
        ("Who,What\nIda Roth,Student\nSam Roth,Parent", "Who"),
        ("Osoba,Typ\nIda Roth,Family\nBo Lund,Team", "Osoba"),
        ("Osoba,Kontakt,Typ\nida@example.org,Mobile,\n", "Osoba"),
        ("Spring list\nFencer,Parent\nIda Roth,Sam Roth", "Fencer"),
        ("Mitgliederliste,Stand 2027\nName,Waffe\nIda Roth,Degen", "Name"),
    ] {
        assert_eq!(Subject::Members.read(file.as_bytes()).unwrap().header[0], first, "{file}");
    }
    let error = Subject::Members.read(b"Ida Roth,2015-09-27\nBo Lund,1990-01-15").unwrap_err();
    assert!(error.for_people().contains("no row of headings"), "{error}");
}

#[tokio::test]
async fn a_sources_way_of_writing_unknown_leaves_the_field_blank() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let unknown = [
        "0/0/00",
        "00.00.0000",
        "0000-00-00",
        "1/1/4501",
        "1900-01-01",
        "unbekannt",
        "06/21",
        "21 June",
        "--06-21",
        "1604-06-21",
    ];
    let rows: String = unknown
        .iter()
        .enumerate()
        .map(|(at, born)| format!("Kit,Orme{at},4 Elm Row,0/0/00,{born},Adults,\n"))
        .collect();
    let file = format!(
        "First Name,Last Name,Home Street,Anniversary,Birthday,Categories,Government ID Number\n{rows}Bo,Lund,,0/0/00,1/15/1990,,000-00-1234"
    );
    assert_eq!(counts(&club.import(file).await), [11, 0, 0, 0]);
    for at in 0..unknown.len() {
        let (member, details) = club.person(&format!("Kit Orme{at}")).await;
        assert_eq!((details.birthday, details.address.as_deref(), member.groups.len()), (None, Some("4 Elm Row"), 1));
    }
    assert_eq!(club.person("Kit Orme6").await.1.custom["Birthday (in part)"], "06/21");
    let details = club.person("Bo Lund").await.1;
    assert_eq!((details.birthday, details.custom.len()), (Some(date(1990, 1, 15).into()), 0));
}

#[tokio::test]
async fn an_unknown_word_is_asked_about_once_and_a_wrong_answer_settles_nothing() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Status\nBo Lund,Passivmitglied\nCy Lund,PASSIV-MITGLIED\nDi Lund,aktiv";
    assert_eq!(club.question(file).await.0, "status:passivmitglied");
    let mut options = Options::default();
    options.answer("status:passivmitglied=pasued").unwrap();
    let (operator, import) = club.prepare(file.as_bytes(), options).await.unwrap();
    assert_eq!(import.preview(&world.app, &operator).await.unwrap().0.open, 1);
    club.import_answering(file, &["status:passivmitglied=paused"]).await;
    assert_eq!(club.person("Cy Lund").await.0.membership.status, Status::Paused);
    assert_eq!(club.question("Name,Newsletter\nEd Lund,monthly").await.0, "subscribed:monthly");
}

#[tokio::test]
async fn every_way_of_leaving_a_mailing_list_is_an_opt_out() {
    let world = World::with_members(1).await;
    let club = Office::demo(&world);
    for (at, (heading, left, stayed)) in [
        ("UNSUB_TIME", "2026-02-11 09:15:40", ""),
        ("Status", "unsubscribed", "subscribed"),
        ("Email opt-in", "No", "Yes"),
        ("Do not email", "TRUE", "FALSE"),
        ("Newsletter", "nein", "ja"),
    ]
    .into_iter()
    .enumerate()
    {
        club.import(format!("Name,Email Address,{heading}\nGone {at},gone{at}@example.org,{left}\nHere {at},here{at}@example.org,{stayed}")).await;
        assert_eq!(
            [is_opted_out(&world, &format!("Gone {at}")).await, is_opted_out(&world, &format!("Here {at}")).await],
            [true, false],
            "{heading}"
        );
    }
    club.import("Name,Parent,Parent email,Newsletter\nIda Roth,Sam Roth,sam@example.org,no").await;
    assert!(is_opted_out(&world, "Sam Roth").await);
}

async fn is_opted_out(world: &World, name: &str) -> bool {
    let id = world.member_id(name).await;
    let offer =
        json!({ "member_ids": [id], "channel": "email", "subject": "Camp", "body": "Join us", "purpose": "marketing" });
    world.call("message_send", offer).await.text().contains("opted out of marketing")
}

#[tokio::test]
async fn each_row_gives_the_best_that_it_fills_and_its_own_order_of_names() {
    let world = World::with_members(1).await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Home phone,Mobile phone,Work email,Email,Birth year,Birthday\n\
                \"Lund, Bo\",212 555 0101,,bo@work.example,,1990,\n\
                Ida Roth,212 555 0102,212 555 0103,,ida@example.org,2015,2015-09-27\n\
                Kit & Eli Vik,,,,,,\n\"Sam Hill, Jr\",,,,,,";
    assert_eq!(club.preview(file).await.unwrap().rows[0].cells[0], "Kit & Eli Vik");
    club.import(file).await;
    let (bo, details) = club.person("Bo Lund").await;
    assert_eq!(
        [details.phone.unwrap(), bo.email.unwrap(), details.birthday.unwrap().to_string()],
        ["212 555 0101", "bo@work.example", "1990"]
    );
    let details = club.person("Ida Roth").await.1;
    assert_eq!(
        [&details.phone.unwrap(), &details.custom["Home phone"], &details.birthday.unwrap().to_string()],
        ["212 555 0103", "212 555 0102", "2015-09-27"]
    );
    club.person("Sam Hill, Jr").await;
}
