use serde_json::{Value, json};
use shared::club::money::plans::Interval;

use super::{column, due_and_credit, ids, invoice, plan};
use crate::accounts::Browser;
use crate::support::{URL, World};

async fn listed(world: &World, field: &str) -> Value {
    column(&world.lookup("subscriptions_list", json!({})).await["subscriptions"], field)
}

#[tokio::test]
async fn several_members_are_started_paused_resumed_changed_and_ended_at_once() {
    let world = World::new().await;
    world.apply(&plan("Juniors", Interval::Monthly, 4000)).await;
    world.apply(&plan("Elite", Interval::Monthly, 9000)).await;
    let admin = world.admin_browser().await;
    let both = ids(&world, &["Maya Chen", "Leo Chen"]).await.join("&member=");
    let step = |name: &str| format!("/dashboard/memberships/{name}?member={both}");

    admin.press(&step("change"), "Preview", &[]).await.says(400, "Choose a plan.");
    admin
        .press_and_confirm(&step("change"), "Preview", &[("plan", "Juniors")])
        .await
        .says(200, "Leo Chen Juniors active");
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (8000, 0));

    let juniors = admin.get(&admin.get("/dashboard/settings/plans").await.link("Juniors")).await;
    admin
        .press(&juniors.link("Pause"), "Preview", &[("pause_until", "2027-02-01")])
        .await
        .says(400, "end before it begins");
    admin.press_and_confirm(&juniors.link("Pause"), "Preview", &[("pause_until", "2027-04-30")]).await;
    assert_eq!(listed(&world, "status").await, json!(["paused", "paused"]));
    admin.press_and_confirm(&step("resume"), "Preview", &[]).await;
    assert_eq!(listed(&world, "status").await, json!(["active", "active"]));

    admin.press_and_confirm(&step("change"), "Preview", &[("plan", "Elite"), ("starts", "2027-04-01")]).await;
    assert_eq!(listed(&world, "plan").await, json!(["Juniors", "Elite", "Juniors", "Elite"]));

    world.change("member_save", json!({ "member": "Wei Chen", "status": "contact" })).await;
    let asked = admin.press("/dashboard/memberships/end?query=chen", "Preview", &[("effective", "2027-03-20")]).await;
    asked.says(200, "Cancel 2 memberships from 2027-03-20").says(200, "Leo Chen: Elite will not start on 2027-04-01");
    admin.submit(asked.says(200, "(a contact, with no membership): Wei Chen"), "Confirm", &[]).await;
    assert_eq!(listed(&world, "ends").await, json!(["2027-03-20", "2027-03-20"]));
    assert_eq!(due_and_credit(&world, "Wei Chen").await, (8000, 0));
}

#[tokio::test]
async fn a_pay_link_is_copied_for_a_childs_payer_or_sent_to_all_who_owe() {
    let world = World::new().await;
    invoice(&world, "Maya Chen", 2000).await;
    invoice(&world, "Zoë Müller", 777).await;
    let admin = world.admin_browser().await;
    let list = admin.get("/dashboard/invoices/pay-links").await;

    let words =
        admin.submit(&list, "Find", &[("_find:member", "Maya Chen")]).await.says(200, "invoices of Wei Chen").words();
    let link = words.split(' ').find(|word| word.contains("/pay/")).unwrap();
    Browser::new(&world, URL).get(link).await.says(200, "For Wei Chen Left to pay $20.00");

    admin.press_and_confirm(&list.link("Send to all who owe"), "Preview", &[]).await;
    world.work().await;
    let mut mails = world.mailbox.take();
    mails.sort_by(|a, b| a.to.cmp(&b.to));
    assert_eq!(mails.len(), 2);
    for (mail, balance) in mails.iter().zip(["$20.00", "$7.77"]) {
        assert!(mail.body.contains(balance) && mail.body.contains(&format!("{URL}/pay/")), "{}", mail.body);
    }
}
