use serde_json::json;
use shared::base::currency;

use crate::support::World;

#[tokio::test]
async fn each_report_shows_the_lookups_totals_in_every_grouping_that_it_offers() {
    let world = World::with_season().await;
    let admin = world.admin_browser().await;
    let start = admin.get("/dashboard/reports").await;
    let options = regex_lite::Regex::new(r#"<option value="(\w+)""#).unwrap();

    for (tab, report, label, field, groupings) in [
        ("Attendance", "attendance", "Check-ins", "checkins", 6),
        ("Revenue", "revenue", "Received", "receivedCents", 5),
        ("Retention", "retention", "Members who came", "attended", 2),
        ("Coach hours", "coach_hours", "Sessions", "sessions", 5),
    ] {
        let page = admin.get(&start.link(tab)).await;
        let offered = Vec::from_iter(options.captures_iter(&page.text()).map(|found| found[1].to_owned()));
        assert_eq!(offered.len(), groupings, "{tab}");
        for by in offered {
            let found = world.lookup("report_get", json!({ "report": report, "group_by": by })).await;
            let total = found["totals"][field].as_i64().filter(|&total| total > 0).unwrap();
            let total = if report == "revenue" { currency::format(total, "USD") } else { total.to_string() };
            admin.submit(&page, "Show", &[("by", &by)]).await.says(200, &format!("{label} {total}"));
        }
    }
    let backwards = admin.submit(&start, "Show", &[("from", "2027-03-01"), ("to", "2027-01-01")]).await;
    assert!(backwards.status == 400 && backwards.text().contains(r#"value="2027-01-01""#), "{}", backwards.words());
}
