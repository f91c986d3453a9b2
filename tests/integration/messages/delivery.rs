use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde_json::json;
use shared::club::members::details::{Details, Textable};
use shared::club::messages::{Channel, Stop};
use shared::platform::services::Handover;
use shared::platform::store::Table;

use super::{ADULTS, PRIYA, SEND, WEI, addresses, delivered, edit_member, note, opt_out, outcomes, preview};
use crate::support::World;

#[tokio::test]
async fn someone_who_opts_out_after_a_mailing_is_queued_does_not_get_it() {
    let world = World::new().await;
    let mut arguments = note(&world, &["Wei Chen", "Priya Patel"], "News").await;
    arguments["purpose"] = json!("marketing");
    world.change(SEND, arguments).await;

    opt_out(&world, "Wei Chen", Channel::Email, Stop::Marketing).await;

    assert_eq!(addresses(&world).await, [PRIYA]);
    assert_eq!(outcomes(&world).await, ["Wei Chen: held_back (opted out of marketing)", "Priya Patel: sent"]);
    world.change(SEND, note(&world, &["Wei Chen"], "Your class").await).await;
    assert_eq!(addresses(&world).await, [WEI]);
}

#[tokio::test]
async fn a_copy_goes_to_no_address_but_the_one_that_was_previewed() {
    let world = World::new().await;
    world.change(SEND, note(&world, &["Zoë Müller"], "Hello").await).await;

    world.change("member_save", json!({ "member": "Zoë Müller", "email": "elsewhere@demo.example" })).await;

    assert!(delivered(&world).await.is_empty());
    assert!(outcomes(&world).await[0].contains("changed before it left"));
}

#[tokio::test]
async fn only_a_copy_that_certainly_did_not_leave_is_tried_again() {
    let world = World::new().await;
    world.change(SEND, note(&world, &ADULTS[..3], "Hello").await).await;
    world.mailbox.answer_next([Handover::Unknown, Handover::Rejected("MessageRejected".into()), Handover::Deferred]);

    assert_eq!(addresses(&world).await, [WEI]);
    assert_eq!(outcomes(&world).await[2], "Zoë Müller: queued");
    world.advance(SignedDuration::from_mins(10));

    assert_eq!(addresses(&world).await, ["zoe.muller@demo.example"]);
    let expected = [
        "Wei Chen: unknown (it may have left, so it was not sent again)",
        "Priya Patel: failed (the sender refused it (MessageRejected))",
        "Zoë Müller: sent",
    ];
    assert_eq!(outcomes(&world).await, expected);
}

#[tokio::test]
async fn what_is_over_the_daily_cap_waits_for_the_morning_and_marketing_leaves_room() {
    let world = World::build(30, |config| config.daily_mail_cap = 5).await;
    let mut news = note(&world, &ADULTS, "News").await;
    news["purpose"] = json!("marketing");
    let shown = preview(&world, SEND, &news).await;
    assert!(shown.contains("daily cap is 4.") && shown.contains("more than is left of today's cap"), "{shown}");
    world.change(SEND, news).await;
    assert_eq!(delivered(&world).await.len(), 4);

    world.change(SEND, note(&world, &ADULTS[..2], "Your class").await).await;
    assert_eq!(addresses(&world).await, [WEI]);

    world.set_time("2027-03-02T12:59:00Z");
    assert!(delivered(&world).await.is_empty());
    world.set_time("2027-03-02T13:00:00Z");
    assert_eq!(delivered(&world).await.len(), 3);
    assert_eq!(world.lookup("messages_list", json!({ "status": "sent" })).await["total"], 8);
}

#[tokio::test]
async fn a_copy_that_is_two_weeks_late_is_held_back() {
    let world = World::new().await;
    world.change(SEND, note(&world, &["Wei Chen"], "No class tonight").await).await;

    world.advance(SignedDuration::from_hours(24 * 14 + 1));

    assert!(delivered(&world).await.is_empty());
    assert_eq!(outcomes(&world).await, ["Wei Chen: held_back (it had not left after 14 days)"]);
}

#[tokio::test]
async fn all_workers_together_keep_to_the_senders_rate() {
    let world = World::new().await;
    world.mailbox.limit_rate(4);
    for members in ADULTS.chunks(3) {
        world.change(SEND, note(&world, members, "Hello").await).await;
    }

    tokio::join!(world.work(), world.work());
    assert_eq!(world.mailbox.take().len(), 4);
    world.advance(SignedDuration::from_secs(1));
    assert_eq!(delivered(&world).await.len(), 2);
}

#[tokio::test]
async fn a_text_reaches_a_shared_number_once_and_no_key_sees_the_number() {
    let world = World::new().await;
    let records = world.app.store.partition(&world.club.id);
    let phone = records.get::<Details>(&world.member_id("Wei Chen").await).await.unwrap().unwrap().value.phone;
    let maya = Details { member: world.member_id("Maya Chen").await.into(), phone, ..Details::default() };
    world.app.store.write_each(&[records.overwrite(&maya).unwrap()]).await.unwrap();
    edit_member(&world, "Maya Chen", |member| member.facts.set(Some(Textable(true)))).await;
    edit_member(&world, "Zoë Müller", |member| member.facts.set(None::<Textable>)).await;
    let mut arguments = note(&world, &["Maya Chen", "Leo Chen", "Zoë Müller"], "No class tonight.").await;
    arguments["channel"] = json!("sms");

    let shown = preview(&world, SEND, &arguments).await;
    assert!(shown.contains("(held back: no number on record that can be texted): Zoë Müller"), "{shown}");
    world.change(SEND, arguments).await;

    let texts = delivered(&world).await;
    assert_eq!(texts.len(), 1);
    assert_eq!(texts[0].to, "+12015550102");
    assert_eq!(texts[0].body, "Hudson Fencing Club: No class tonight.\nThis is about Maya Chen and Leo Chen.");
    let list = world.lookup("messages_list", json!({})).await;
    let visible = format!("{shown} {list} {:?}", world.stored(&[Table::Data, Table::Work, Table::Transient]).await);
    assert!(!visible.contains("5550102") && !visible.contains("555 0102"));
}

#[tokio::test]
async fn a_mailing_of_many_batches_reaches_each_address_once_and_is_listed_by_the_page() {
    let world = World::with_members(400).await;
    let arguments = json!({ "match": { "all": true }, "subject": "To all", "body": "Hello {{name}}" });
    let told = world.change(SEND, arguments).await["result"].take();
    let queued = told["queued"].as_u64().unwrap() as usize;
    assert!(queued > 200, "{told}");

    let sent = addresses(&world).await;

    assert_eq!((sent.len(), BTreeSet::from_iter(&sent).len()), (queued, queued));
    let (page, calls) = world.wire.record(world.call("messages_list", json!({ "offset": 40 }))).await;
    assert!(page.body.len() < 10_000);
    assert_eq!((&page.ok()["total"], page.ok()["messages"].as_array().unwrap().len()), (&told["queued"], 25));
    let batch_reads = calls.iter().filter(|call| call.input.to_string().contains("copies#"));
    assert_eq!(batch_reads.map(|call| call.items_read).sum::<usize>(), 2);
    let one = world.lookup("messages_list", json!({ "message": told["messageId"], "limit": 0 })).await;
    assert_eq!([&one["byStatus"], &one["body"]], [&json!({ "sent": queued }), &json!("Hello {{name}}")]);
    let leo = world.lookup("messages_list", json!({ "member_ids": [world.member_id("Leo Chen").await] })).await;
    assert_eq!([&leo["total"], &leo["messages"][0]["email"]], [&json!(1), &json!(WEI)]);
}
