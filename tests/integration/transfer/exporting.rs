use std::io::{Cursor, Read};

use serde_json::json;
use shared::club::groups::group_define::GroupDefine;
use shared::club::members::birthday::Birthday;
use shared::club::roster::{Group, Member};
use shared::engine::tenant::TenantKind;
use shared::platform::store::Table;

use super::{Office, counts, export, sample};
use crate::accounts::Browser;
use crate::support::{URL, World};

const AWKWARD: &str = "Name,Phone,Groups,Notes,Email address,Password hint\n\
    \"Zoë \"\"Zed\"\", Jr\",+1 212 555 0199,\"\"\"Foil; \"\"\"\"A\"\"\"\" squad\"\"\",\"Line one\nline two\",,\n\
    =HYPERLINK(1),,,''@SUM(A1),,";

#[tokio::test]
async fn our_own_export_imports_again_unchanged() {
    let world = World::with_season().await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    for file in [AWKWARD.to_owned(), sample("spreadsheet"), sample("wild-apricot")] {
        assert_eq!(club.import(file).await.rejected, []);
    }
    assert_eq!(club.person("Zoë \"Zed\", Jr").await.1.custom["Notes"], "Line one\nline two");
    let (people, page) = (club.all::<Member>().await.len(), export(&browser, "/dashboard").await);
    let file = browser.get(&page.link("members.csv")).await.text();
    assert_eq!(counts(&club.preview(&file).await.unwrap()), [0, 0, people, 0]);
    for guarded in ["\"'=HYPERLINK(1)\"", "\"'+1 212 555 0199\"", "\"''@SUM(A1)\"", "00417"] {
        assert!(file.contains(guarded), "{guarded}");
    }

    let elsewhere = Office::empty(&world, TenantKind::Club).await;
    assert_eq!(counts(&elsewhere.import(&file).await), [people, 0, 0, 0]);
    assert_eq!(counts(&elsewhere.preview(&file).await.unwrap()), [0, 0, people, 0]);
    assert_eq!(elsewhere.person("Maya Chen").await.0.payer(), &elsewhere.person("Wei Chen").await.0.id);
    assert_eq!(elsewhere.person("Renée Dufresne").await.1.custom, club.person("Renée Dufresne").await.1.custom);
}

#[tokio::test]
async fn the_archive_holds_every_table_and_file_and_no_key_reaches_it() {
    let world = World::with_season().await;
    world.change("file_save", json!({ "name": "rota.txt", "content": "Tuesdays" })).await;
    let browser = world.admin_browser().await;
    export(&browser, "/dashboard").await;
    let page = export(&browser, "/dashboard").await;
    let download = browser.get(&page.link("everything.zip")).await;
    let mut archive = zip::ZipArchive::new(Cursor::new(download.body.to_vec())).unwrap();
    for table in ["members", "groups", "sessions", "invoices", "payments", "messages", "results", "files", "activity"] {
        let mut text = String::new();
        archive.by_name(&format!("{table}.csv")).expect(table).read_to_string(&mut text).unwrap();
        assert!(text.lines().count() > 1, "{table} is empty");
    }
    assert!(archive.file_names().any(|name| name.unwrap().ends_with("-rota.txt")));

    assert_eq!(world.lookup("activity_list", json!({ "action": "data_export" })).await["total"], 2);
    let archives: Vec<String> = world.snapshot().await.into_keys().filter(|key| key.ends_with(".zip")).collect();
    assert!(archives.len() == 1 && archives[0].starts_with("file private/"), "{archives:?}");
    assert!(!world.stored(&[Table::Data]).await.keys().any(|key| key.contains(" export#")));
    assert_eq!(world.request("GET", download.url.path()).bearer(&world.club.keys.write).send().await.status, 303);
    assert_eq!(Browser::signed_in(&world, URL, &world.other.admin).await.get(download.url.path()).await.status, 404);
}

#[tokio::test]
async fn an_organisations_donations_import_again_unchanged() {
    let world = World::new().await;
    let (organisation, browser) = Office::riverside(&world).await;
    organisation.import(sample("gifts")).await;
    let file = browser.get(&export(&browser, "/admin").await.link("donations.csv")).await.text();
    assert_eq!(counts(&organisation.preview(file).await.unwrap()), [0, 0, 365, 0]);
}

#[tokio::test]
async fn birth_years_and_their_groups_move_to_a_new_club() {
    let world = World::with_members(1).await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    let by_year = [("Under 12: foil", (2016, 2017)), ("Veterans", (1901, 1902))];
    for (name, years) in by_year {
        club.apply(&GroupDefine { group: None, name: name.to_owned(), birth_years: Some(years) }).await;
    }
    club.import("Name,Birth year\nIvo Rask,2016").await;
    let file = browser.get(&export(&browser, "/dashboard").await.link("members.csv")).await.text();

    let elsewhere = Office::empty(&world, TenantKind::Club).await;
    elsewhere.import("Name,Birthday\nUna Dell,2017-07-19").await;
    elsewhere.import(&file).await;
    let groups = elsewhere.all::<Group>().await;
    let [young, _] = by_year.map(|(name, years)| {
        groups.iter().find(|group| group.name == name && group.birth_years == Some(years)).expect(name)
    });
    let (ivo, details) = elsewhere.person("Ivo Rask").await;
    assert!(ivo.is_minor() && ivo.groups.contains(&young.id) && details.birthday == Some(Birthday::Year(2016)));
    assert!(elsewhere.person("Una Dell").await.0.groups.contains(&young.id));
    assert!(elsewhere.preview(&file).await.unwrap().changes_nothing());
}

#[tokio::test]
async fn an_export_edited_in_a_spreadsheet_prevails_unless_the_member_changed_since() {
    let world = World::with_members(1).await;
    let (club, browser) = (Office::demo(&world), world.admin_browser().await);
    club.import("Name,Email,Groups\nAda Pike,ada@example.org,Foil\nBo Reyes,bo@example.org,Foil").await;
    club.edit("Ada Pike", |form| form.email = "ada@work.example".into()).await;
    let file = browser.get(&export(&browser, "/dashboard").await.link("members.csv")).await.text();
    let file = file.replace("ada@work.example", "ada@home.example");
    club.edit("Bo Reyes", |form| (form.email, form.groups) = ("bo@new.example".into(), [].into())).await;

    assert!(club.question(&file).await.1.starts_with("Bo Reyes was edited here: Email is \"bo@new.example\" here"));
    club.import_answering(&file, &["edited=keep"]).await;
    let (ada, bo) = (club.person("Ada Pike").await.0, club.person("Bo Reyes").await.0);
    assert_eq!([ada.email.unwrap(), bo.email.unwrap()], ["ada@home.example", "bo@new.example"]);
    assert!(bo.groups.is_empty());
}
