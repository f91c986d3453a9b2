use serde_json::json;

use super::Shown;
use crate::support::World;

#[tokio::test]
async fn one_box_finds_a_member_an_invoice_and_a_check() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let zoe = world.member_id("Zoë Müller").await;
    world.change("invoices_create", json!({ "member_ids": [zoe], "description": "Camp", "amount_cents": 9000 })).await;
    let number = world.lookup("invoices_list", json!({})).await["invoices"][0]["number"].as_str().unwrap().to_owned();
    for (reference, date) in [("#0412", "2027-03-01"), ("4120", "2027-02-01"), ("Check 412 (old)", "2025-06-01")] {
        let check =
            json!({ "payer": zoe, "amount_cents": 1000, "method": "check", "reference": reference, "date": date });
        world.change("payment_record", check).await;
    }
    let search = async |typed: &str| -> Shown { admin.press("/dashboard/search", "Search", &[("q", typed)]).await };

    admin.get(&search("zoe mul").await.link("Zoë Müller")).await.says(200, "Plan and balance");
    for typed in [&number, &number.replace("INV-", "invoice #"), number.trim_start_matches("INV-")] {
        admin.get(&search(typed).await.link(&number)).await.says(200, "Camp");
    }
    let checks = search("check 412").await;
    admin.get(&checks.link("#0412")).await.says(200, "$10.00");
    assert!(!checks.words().contains("4120") && !checks.words().contains("(old)"));
    admin.get(&checks.link("Search all years")).await.says(200, "Check 412 (old)");
    for typed in ["nobody known", "<b>7777</b>", &"9".repeat(3000)] {
        assert!(!search(typed).await.says(200, "Nothing fits that search.").text().contains("<b>"));
    }
}

#[tokio::test]
async fn the_menu_shows_a_few_links_and_unfolds_its_settings_on_their_pages() {
    let world = World::new().await;
    let admin = world.admin_browser().await;
    let menu = async |path| {
        let html = admin.get(path).await.text();
        html.split_once("<nav id=\"menu\"").unwrap().1.split_once("</nav>").unwrap().0.to_owned()
    };

    let folded = menu("/dashboard/groups").await;

    assert_eq!(folded.split_once("<details>").unwrap().0.matches("<a ").count(), 8);
    assert!(folded.contains("aria-current=\"page\">Members<") && folded.contains("action=\"/dashboard/search\""));
    assert!(menu("/dashboard/import").await.contains("<details open>"));
}
