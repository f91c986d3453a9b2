use serde_json::json;

use crate::support::World;

const RESULTS: &str = "/dashboard/results";

async fn places(world: &World) -> Vec<String> {
    let results = world.lookup("results_list", json!({})).await["results"].take();
    let place = |result: &serde_json::Value| format!("{} {}", result["memberName"].as_str().unwrap(), result["place"]);
    results.as_array().unwrap().iter().map(place).collect()
}

#[tokio::test]
async fn results_are_recorded_corrected_and_removed_one_by_one() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let event = [("tournament", "<Spring> & Open"), ("event", "Y12 Foil"), ("date", "2027-02-27")];
    let maya = |place| [&event[..], &[("_find:member", "Maya Chen"), ("place", place), ("rating", "E2027")]].concat();
    let form = admin.get(RESULTS).await.says(200, "No results to show.").link("Record a result");
    admin.press(&form, "Preview", &maya("0")).await.says(400, "A place is from 1 to 9998.");

    let next = admin.press_and_confirm(&form, "Preview", &maya("2")).await;
    admin.press_and_confirm(next.url.as_str(), "Preview", &[("_find:member", "Leo Chen"), ("place", "9")]).await;
    let list = admin.get(RESULTS).await;
    list.says(200, "Maya Chen 2 <Spring> & Open Y12 Foil 27 Feb 2027 E2027");
    admin.press_and_confirm(&list.link("Correct"), "Preview", &[("place", "3")]).await;
    assert_eq!(places(&world).await, ["Maya Chen 3", "Leo Chen 9"]);

    admin.press_and_confirm(&list.link("Correct"), "Remove this result", &[]).await.says(200, "1 result");
    assert_eq!(places(&world).await, ["Leo Chen 9"]);
    admin.press_and_confirm(&admin.get(RESULTS).await.link("Correct"), "Remove this result", &[]).await;
    assert!(places(&world).await.is_empty());
}

#[tokio::test]
async fn a_tournaments_file_is_uploaded_and_read_without_being_shared() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let form = admin.get(&admin.get(RESULTS).await.link("Record from a file")).await;
    let sheet = b"Place,Name\n1,STRANGER Sam\n2,CHEN Maya\n";

    let form = admin.upload(&form, "Upload", &[], ("file", "cup.csv", sheet)).await;
    admin.submit(&form, "Preview", &[]).await.says(400, "do not say which event");
    let asked =
        admin.submit(&form, "Preview", &[("tournament", "Cup"), ("event", "Foil"), ("date", "2027-02-06")]).await;
    admin.submit(asked.says(200, "STRANGER Sam"), "Confirm", &[]).await.says(200, "Maya Chen 2 Cup");

    assert_eq!(places(&world).await, ["Maya Chen 2"]);
    assert!(!world.lookup("files_list", json!({})).await.to_string().contains("cup.csv"));
}
