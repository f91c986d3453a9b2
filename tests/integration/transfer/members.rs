use jiff::civil::date;
use serde_json::json;
use shared::club::roster::{Group, Member, Relationship, Status};
use shared::engine::tenant::TenantKind::{Club, Organisation};
use shared::formats::sheet::DateOrder;
use shared::platform::store::Table;
use shared::transfer::import::Options;

use super::{Office, counts, sample};
use crate::support::World;

#[tokio::test]
async fn a_file_imported_twice_then_with_a_changed_surname() {
    let world = World::new().await;
    let (club, file) = (Office::demo(&world), sample("spreadsheet"));
    assert_eq!(counts(&club.import(&file).await), [4, 0, 0, 0]);
    let before = club.all::<Member>().await;
    assert_eq!(counts(&club.import(&file).await), [0, 0, 4, 0]);
    assert_eq!(club.all::<Member>().await, before);
    let from_a_mac = file.replace('é', "e\u{301}").replace('è', "e\u{300}").replace('\'', "’");
    assert_eq!(counts(&club.preview(from_a_mac).await.unwrap()), [0, 0, 4, 0]);

    assert_eq!(counts(&club.import(file.replace("Renée,Dufresne", "Renée,Caron")).await), [0, 1, 3, 0]);
    let (renamed, details) = club.person("Renée Caron").await;
    assert!(before.iter().any(|member| member.id == renamed.id));
    assert_eq!(details.source_ids["spreadsheet"], "00417");
    assert_eq!(counts(&club.import("ID,Name,Birthday\n417,Renée Caron,2014-04-25").await), [0, 0, 1, 0]);
}

#[tokio::test]
async fn families_groups_and_private_fields_arrive_and_nothing_is_sent() {
    let world = World::new().await;
    let club = Office::demo(&world);
    club.import(sample("spreadsheet")).await;
    let ((child, details), (parent, _)) = (club.person("Renée Dufresne").await, club.person("Hélène Dufresne").await);
    assert_eq!(
        (details.birthday, &*details.custom["Notes"]),
        (Some(date(2014, 4, 25).into()), "Left-handed, très keen")
    );
    assert!(child.is_minor() && *child.payer() == parent.id && child.link_to(&parent.id).unwrap().gets_mail);
    assert_eq!((parent.membership.status, parent.family.len()), (Status::Contact, 2));
    assert!(club.person("Björn Åkesson").await.0.facts.get::<shared::club::members::details::Textable>().is_some());
    assert_eq!(world.member("Niamh O'Dowd").await["groups"], json!(["Adults", "Volunteers"]));

    world.work().await;
    assert!(world.mailbox.take().is_empty());
    let seen_by_keys = format!("{:?}", world.stored(&[Table::Data, Table::Transient, Table::Work]).await);
    assert!(["555 0142", "2014-04-25", "Left-handed"].iter().all(|private| !seen_by_keys.contains(private)));
}

#[tokio::test]
async fn a_blank_cell_wipes_nothing() {
    let world = World::new().await;
    let club = Office::demo(&world);
    club.import(sample("spreadsheet")).await;
    let report = club.import("ID,Name,Email,Phone,Groups,Notes\n00419,Björn Åkesson,,n/a,,").await;
    assert_eq!(counts(&report), [0, 0, 1, 0]);
}

#[tokio::test]
async fn day_and_month_are_settled_by_the_column_or_asked() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    club.import("Name,Birthday\nAda Pike,03/04/2026\nBo Pike,25/04/2026").await;
    assert_eq!(club.person("Ada Pike").await.1.birthday, Some(date(2026, 4, 3).into()));

    let open = "Name,Birthday,Joined\nCy Pike,25/04/2016,03/04/2026";
    let (key, text) = club.question(open).await;
    assert!(
        key == "date-order" && text.starts_with("Row 2. Column \"Joined\"") && text.contains("03/04/2026"),
        "{text}"
    );
    club.import_with(open, Options { date_order: Some(DateOrder::MonthFirst), ..Options::default() }).await;
    let (member, details) = club.person("Cy Pike").await;
    assert_eq!((member.joined, details.birthday), (date(2026, 3, 4), Some(date(2016, 4, 25).into())));
}

#[tokio::test]
async fn every_row_is_accounted_for() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Email,Birthday,Status\nAda Pike,ada@example.org,,\n\n,x@example.org,,\nBo Pike,not mail,,\n\
                Cy Pike,,2026-02-30,\nDi Pike,,2030-01-01,\nEd Pike,,,gold\nAda Pike,ada@example.org,,\nPike, Flo,,,active";
    assert_eq!(club.question(file).await.0, "status:gold");
    let report = club.import_answering(file, &["status:gold=lapsed"]).await;
    assert_eq!(counts(&report), [2, 0, 0, 6]);
    assert_eq!(club.person("Ed Pike").await.0.membership.status, Status::Lapsed);
    let reasons =
        [(4, "no name"), (5, "not an email"), (6, "not a date"), (7, "future"), (9, "row 2"), (10, "more cells")];
    for (rejected, (row, reason)) in report.rejected.iter().zip(reasons) {
        assert!(rejected.row == row && rejected.reason.contains(reason), "{rejected:?}");
    }
    assert_eq!(counts(&club.import_answering(file, &["status=lapsed"]).await), [0, 0, 2, 6]);
}

#[tokio::test]
async fn a_shared_address_or_name_does_not_make_one_person() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Email,Birthday\nSam Hill,hills@example.org,1980-05-20\nSam Hill,hills@example.org,2012-05-20\n\
                Jo Hill,hills@example.org,\nLee Wu,lee@example.org,\nLee Wu,other@example.org,";
    assert_eq!(counts(&club.import(file).await), [5, 0, 0, 0]);
    assert_eq!(counts(&club.import(file).await), [0, 0, 5, 0]);
    assert!(club.question("Name\nLee Wu").await.1.starts_with("Several people are called Lee Wu"));
    assert_eq!(counts(&club.import("Name,Phone\n\"HILL, Jo\",212 555 0100").await), [0, 1, 0, 0]);
}

#[tokio::test]
async fn another_lists_row_numbers_overwrite_nobody() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    club.import("ID,Name\n1,Ada Pike").await;
    for other in ["Bo Reyes", "Bo Pike"] {
        assert!(
            club.import(format!("ID,Name\n1,{other}")).await.rejected[0].reason.contains("belongs to \"Ada Pike\"")
        );
    }
}

#[tokio::test]
async fn parents_of_one_name_stay_apart_and_one_with_a_row_is_not_doubled() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    let file = "Name,Email,Parent,Parent's email\nAda Lee,,Kim Lee,one@example.org\nBo Lee,,Kim Lee,two@example.org\n\
                Cy Fox,,Pat Fox,pat@example.org\nPat Fox,pat@example.org,,\nDi Orr,,,orr@example.org\nEd Orr,,,orr@example.org";
    assert_eq!(counts(&club.import(file).await), [6, 0, 0, 0]);
    assert_eq!(club.all::<Member>().await.len(), 9);
    assert_ne!(club.person("Ada Lee").await.0.payer(), club.person("Bo Lee").await.0.payer());
    assert_eq!(club.person("Cy Fox").await.0.payer(), &club.person("Pat Fox").await.0.id);
    assert_eq!(counts(&club.import(file).await), [0, 0, 6, 0]);
}

#[tokio::test]
async fn wild_apricot_ties_bundles_keeps_opt_outs_and_grants_nothing() {
    let world = World::new().await;
    let club = Office::demo(&world);
    assert_eq!(counts(&club.import(sample("wild-apricot")).await), [4, 0, 0, 0]);
    let (head, child) = (club.person("Gudrún Vestergård").await.0, club.person("Ásta Vestergård").await.0);
    assert_eq!(child.link_to(&head.id).unwrap().relationship, Relationship::Guardian);
    assert_eq!(club.person("Osric Penhale").await.0.membership.status, Status::Inactive);
    assert_eq!(club.person("Wendeline Quarrie").await.0.membership.status, Status::Contact);
    assert_eq!(world.member("Gudrún Vestergård").await["isAdmin"], false);
    assert!(!format!("{:?}", world.snapshot().await).contains("hunter2"));

    let offer = json!({ "member_ids": [head.id], "channel": "email", "subject": "Camp", "body": "Join us", "purpose": "marketing" });
    let reply = world.call("message_send", offer).await.text();
    assert!(reply.contains("opted out of marketing"), "{reply}");
}

#[tokio::test]
async fn the_federations_list_gives_one_clubs_fencers() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    let file = sample("usa-fencing").replace("2009-03-14", "3/4/2009").replace("1990-07-04", "7/4/1990");
    let report = club.import(&file).await;
    assert_eq!((counts(&report), report.rejected[0].row), ([2, 0, 0, 1], 4));
    let (member, details) = club.person("Inés Muñoz").await;
    assert_eq!(
        (member.usa_fencing_id.as_deref(), details.birthday),
        (Some("100900001"), Some(date(2009, 3, 4).into()))
    );
    assert_eq!(counts(&club.import(file.replace("Muñoz", "Ortega")).await), [0, 1, 1, 1]);
    assert_eq!(club.question(file.replace("Hudson Fencing Club", "Hudson FC")).await.0, "club");
}

#[tokio::test]
async fn other_sources_habits() {
    let world = World::new().await;
    let club = Office::empty(&world, Club).await;
    for (source, outcome) in
        [("mindbody", [2, 0, 0, 0]), ("teamsnap", [2, 0, 0, 0]), ("mailchimp", [1, 0, 0, 1]), ("google", [2, 0, 0, 0])]
    {
        assert_eq!(counts(&club.import(sample(source)).await), outcome, "{source}");
    }
    let details = club.person("Amélie Lefèvre").await.1;
    assert_eq!(
        (details.address.unwrap(), &*details.source_ids["mindbody"]),
        ("12 Orchard Row, Hoboken, NJ, 07030".into(), "100000231")
    );
    assert_eq!(club.person("Zélie Marchetti").await.0.guardians().count(), 2);
    assert_eq!(club.person("Paolo Marchetti").await.1.phone.unwrap(), "212-555-0131");
    assert_eq!(club.person("Håkon Sjöberg").await.0.email.unwrap(), "hakon@example.org");
    let mut groups: Vec<String> = club.all::<Group>().await.into_iter().map(|group| group.name).collect();
    groups.sort();
    assert_eq!(groups, ["Adults", "Foil, advanced", "Volunteers"]);
    let stored = format!("{:?}", world.snapshot().await);
    assert!(!stored.contains("192.0.2.44") && !stored.contains("40.7431"));
}

#[tokio::test]
async fn an_import_can_be_undone() {
    let world = World::new().await;
    let club = Office::demo(&world);
    let before = (club.all::<Member>().await, club.all::<Group>().await);
    club.import(sample("wild-apricot")).await;
    let entries = world.lookup("activity_list", json!({ "action": "members_import" })).await;
    let activity_id = entries["entries"][0]["id"].as_str().unwrap().to_owned();
    world.apply(&shared::club::activity::activity_undo::ActivityUndo { activity_id }).await;
    assert_eq!((club.all::<Member>().await, club.all::<Group>().await), before);
}

#[tokio::test]
async fn thousands_of_namesakes_stay_apart() {
    let world = World::new().await;
    let rows: String = (0..4_000).map(|row| format!("{row},Sam Hill,hills@example.org\n")).collect();
    let report = Office::demo(&world).preview(format!("ID,Name,Email\n{rows}")).await.unwrap();
    assert_eq!(counts(&report), [4_000, 0, 0, 0]);
}

#[tokio::test]
async fn lengths_are_counted_in_characters() {
    let world = World::with_members(1).await;
    let row = |name: &str, length| format!("{name},{}\n", vec!["語".repeat(length); 5].join(","));
    let file = format!("Name,A,B,C,D,E\n{}{}", row("Ann P", 3999), row("Bob Pi", 3999));
    let members = Office::demo(&world).preview(file).await.unwrap();
    assert_eq!(counts(&members), [1, 0, 0, 1]);
    assert!(members.rejected[0].reason.contains("more than 20,000 characters"));

    let organisation = Office::empty(&world, Organisation).await;
    let gift = async |length| {
        organisation.import(format!("ID,Date,Amount\n{},2027-01-25,5", "語".repeat(length))).await.rejected
    };
    let reason = gift(200).await.remove(0).reason;
    let most: usize = reason.split(' ').find_map(|word| word.parse().ok()).expect(&reason);
    assert!(most > 150 && gift(most).await.is_empty() && gift(most + 1).await.len() == 1, "{reason}");
}
