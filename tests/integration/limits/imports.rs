//! What an import reads, and what an export holds.

use serde_json::json;
use shared::base::error::Kind;
use shared::transfer::import::Subject;

use super::{bytes, characters, import};
use crate::formats::Workbook;
use crate::support::World;
use crate::supporter::Charity;

const MEBIBYTE: usize = 1024 * 1024;
const ONE_OF_TWO: &str = "1 created, 0 updated, 0 unchanged, 1 rejected";

fn first_heading(file: &[u8]) -> String {
    Subject::Members.read(file).unwrap().header.remove(0)
}

#[track_caller]
fn assert_too_large(file: &[u8], cause: &str) {
    let error = Subject::Members.read(file).err().unwrap();
    assert!(error.kind == Kind::TooLarge && error.for_models().contains(cause), "{error}");
}

fn showing(string: usize) -> String {
    format!(r#"<c t="s"><v>{string}</v></c>"#)
}

#[test]
fn a_file_has_50000_rows_and_250_columns_below_29_titles() {
    assert_eq!(Subject::Members.read(format!("Name{}", "\na".repeat(50_000)).as_bytes()).unwrap().rows.len(), 50_000);

    let csv = |columns: usize| format!("Name{}", ",a".repeat(columns - 1)).into_bytes();
    let xlsx = |columns| Workbook::new(&[&format!("<row>{}</row>", showing(0).repeat(columns))], &["Name"]).zipped();
    for (last, past) in [(csv(250), csv(251)), (xlsx(250), xlsx(251))] {
        assert_eq!(Subject::Members.read(&last).unwrap().header.len(), 250);
        assert_too_large(&past, "250 columns");
    }

    let below = |titles| first_heading(format!("{}Name,Email\nAda Pike,", "Spring\n".repeat(titles)).as_bytes());
    assert_eq!([below(29), below(30)], ["Name", "Spring"]);
}

#[test]
fn the_first_20_sheets_of_a_workbook_are_searched() {
    let [notes, list] = [0, 1].map(|string| format!("<row>{}</row>", showing(string)));
    let after = |others| {
        let sheets = [vec![notes.as_str(); others], vec![list.as_str()]].concat();
        first_heading(&Workbook::new(&sheets, &["Spring", "Name"]).zipped())
    };
    assert_eq!([after(19), after(20)], ["Name", "Spring"]);
}

#[test]
fn a_workbook_unpacks_to_120_mebibytes_with_40_of_text() {
    let quarter = "🤺".repeat(MEBIBYTE / 16);
    let row = format!("<row>{}{}</row>", showing(0).repeat(4 * 40), showing(1));
    assert_too_large(&Workbook::new(&[&row], &[&quarter, "a"]).zipped(), "unpacks to too much");

    let declaring = |size: usize| {
        let mut file = Workbook::of(&[("part", "x")]).zipped();
        let directory = file.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        file[directory + 24..][..4].copy_from_slice(&u32::try_from(size).unwrap().to_le_bytes());
        Subject::Members.read(&file).err().unwrap().kind
    };
    // The first is let through, to be found no workbook.
    assert_eq!([declaring(120 * MEBIBYTE), declaring(120 * MEBIBYTE + 1)], [Kind::Invalid, Kind::TooLarge]);
}

#[tokio::test]
async fn a_members_row_past_a_bound_is_rejected_alone() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    for (heading, [last, past], cause) in [
        ("Notes", bytes(20_000 - "Ada Pike".len()), "20,000"),
        ("ID", characters(100), "100 characters"),
        ("USA Fencing ID", characters(30), "30 characters"),
        ("Phone", characters(60), "60 characters"),
        ("Family", characters(200), "200 characters"),
        ("Membership type", characters(80), "80 characters"),
        ("Groups", characters(80), "80 characters"),
    ] {
        let file = format!("Name,{heading}\nAda Pike,{last}\nBob Hill,{past}");
        import(&browser, "/dashboard", &file).await.says(200, ONE_OF_TWO).says(200, cause);
    }

    let [kept, cut] = characters(60);
    let preview = import(&browser, "/dashboard", &format!("Name,Email,{cut}\nAda Pike,,Foil")).await;
    browser.submit(&preview, "Confirm", &[]).await;
    let profile = browser.get(&format!("/dashboard/members/{}", world.member_id("Ada Pike").await)).await;
    profile.says(200, &format!(" {kept} Foil"));
}

#[tokio::test]
async fn a_row_is_compared_with_50_namesakes() {
    let world = World::with_members(1).await;
    let browser = world.admin_browser().await;
    // Only the first, who has no address, could be the last row's person.
    for (others, outcome) in [(49, "same person as row 2"), (50, "52 created")] {
        let rows: String = (1..=others).map(|id| format!("{id},Sam Hill,sam{id}@example.org\n")).collect();
        let file = format!("ID,Name,Email\n0,Sam Hill,\n{rows},Sam Hill,last@example.org");
        import(&browser, "/dashboard", &file).await.says(200, outcome);
    }
}

#[tokio::test]
async fn a_donations_id_has_200_bytes_with_its_prefix() {
    let world = World::with_members(1).await;
    let browser = Charity::empty(&world, "riverside").await.browser().await;
    let [last, past] = bytes(200 - "spreadsheet:".len());
    let file = format!("ID,Date,Amount\n{last},2026-04-25,5\n{past},2026-04-25,5");
    import(&browser, "/admin", &file).await.says(200, ONE_OF_TWO).says(200, "The id is too long");
}

#[tokio::test]
async fn an_archive_has_room_for_500_mebibytes_of_stored_files() {
    let world = World::with_members(1).await;
    world.change("file_save", json!({ "name": "b.txt", "content": "x" })).await;
    let path = world.folder.path().join("files").join(&world.app.files.list("").await.unwrap()[0]);
    std::fs::File::options().write(true).open(path).unwrap().set_len(500 * MEBIBYTE as u64).unwrap();
    // By its name it goes in first, and leaves one byte too few for the other.
    world.change("file_save", json!({ "name": "a.txt", "content": "x" })).await;

    let browser = world.admin_browser().await;
    let page = browser.press("/dashboard/export", "Export everything", &[]).await;
    let archive = browser.get(&page.says(200, "leaves out 1 file").link("everything.zip")).await.text();
    assert!(archive.contains("-a.txt") && !archive.contains("-b.txt"));
}
