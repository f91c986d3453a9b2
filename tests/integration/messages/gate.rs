use serde_json::{Value, json};
use shared::club::messages::{Channel, Stop};
use shared::club::money::Balance;
use shared::identity::links::PayLink;
use shared::platform::store::Table;

use super::{PRIYA, SEND, WEI, delivered, edit_member, link_in, note, opt_out, outcomes, preview};
use crate::support::World;

#[tokio::test]
async fn a_parent_of_two_gets_one_mail_that_names_both() {
    let world = World::new().await;
    let arguments = note(&world, &["Maya Chen", "Leo Chen"], "Hello {{first_name}}, bring masks.").await;

    let shown = preview(&world, SEND, &arguments).await;
    assert!(shown.contains(&format!("Email to Wei Chen ({WEI}), about Maya Chen and Leo Chen")), "{shown}");
    assert!(shown.contains("Sends 1 email. The club's daily cap is 10000."), "{shown}");
    let told = world.change(SEND, arguments).await["result"].take();
    assert_eq!(outcomes(&world).await, ["Wei Chen: queued"]);

    let mails = delivered(&world).await;
    assert_eq!(mails.len(), 1);
    assert_eq!((mails[0].to.as_str(), mails[0].sender_name.as_str()), (WEI, "Hudson Fencing Club"));
    assert_eq!(mails[0].body, "Hello Wei, bring masks.\n\nThis is about Maya Chen and Leo Chen.");
    assert_eq!(mails[0].unsubscribe_url, None);
    let row = json!({
        "id": told["messageId"], "at": "2027-03-01T10:00:00-05:00", "channel": "email", "purpose": "service",
        "subject": "A note", "memberId": world.member_id("Wei Chen").await, "to": "Wei Chen", "email": WEI,
        "about": "Maya Chen, Leo Chen", "status": "sent",
    });
    assert_eq!(world.lookup("messages_list", json!({})).await["messages"], json!([row]));
}

#[tokio::test]
async fn an_only_guardian_is_always_included_and_so_is_a_relative_who_gets_the_mail() {
    let world = World::new().await;
    world.change("member_save", json!({ "member": "Maya Chen", "email": "maya@demo.example" })).await;
    let links = json!([
        { "person": "Wei Chen", "relationship": "parent", "gets_mail": false },
        { "person": "Zoë Müller", "relationship": "other", "gets_mail": true },
    ]);
    world.change("family_update", json!({ "member": "Maya Chen", "links": links })).await;

    world.change(SEND, note(&world, &["Maya Chen"], "Hello {{name}}").await).await;

    let mails = delivered(&world).await;
    let greetings = Vec::from_iter(mails.iter().map(|mail| (mail.to.as_str(), mail.body.lines().next().unwrap())));
    let expected = [
        ("maya@demo.example", "Hello Maya Chen"),
        (WEI, "Hello Wei Chen"),
        ("zoe.muller@demo.example", "Hello Zoë Müller"),
    ];
    assert_eq!(greetings, expected);
}

#[tokio::test]
async fn mail_to_a_minor_with_no_guardian_is_held_back() {
    let world = World::new().await;
    world.change("family_update", json!({ "member": "Maya Patel", "unlink": ["Priya Patel"] })).await;
    let arguments = note(&world, &["Maya Patel"], "Hello").await;

    let shown = preview(&world, SEND, &arguments).await;
    assert!(shown.contains("(held back: a minor with no guardian on record): Maya Patel"), "{shown}");
    let told = world.change(SEND, arguments).await["result"].take();

    assert_eq!([&told["queued"], &told["heldBack"]], [0, 1]);
    assert!(delivered(&world).await.is_empty());
    assert_eq!(outcomes(&world).await, ["Maya Patel: held_back (a minor with no guardian on record)"]);
}

#[tokio::test]
async fn a_minor_gets_no_copy_once_the_guardian_gets_none() {
    let world = World::new().await;
    world.change("member_save", json!({ "member": "Maya Patel", "email": "maya@demo.example" })).await;
    world.change(SEND, note(&world, &["Maya Patel"], "Hello").await).await;

    opt_out(&world, "Priya Patel", Channel::Email, Stop::All).await;

    assert!(delivered(&world).await.is_empty());
    let expected = [
        "Priya Patel: held_back (opted out of all messages)",
        "Maya Patel: held_back (a minor whose guardians cannot be reached)",
    ];
    assert_eq!(outcomes(&world).await, expected);
}

#[tokio::test]
async fn each_family_sees_only_its_own_name_balance_and_link() {
    let world = World::new().await;
    for (payer, due_cents) in [("Wei Chen", 12_500), ("Priya Patel", 4_000)] {
        let balance = Some(Balance { due_cents, oldest_due: jiff::civil::date(2027, 2, 1) });
        edit_member(&world, payer, move |member| member.facts.set(balance)).await;
    }
    let aunt = json!([{ "person": "Zoë Müller", "relationship": "other", "gets_mail": true }]);
    world.change("family_update", json!({ "member": "Maya Chen", "links": aunt })).await;
    let body = "{{name}} owes {{balance}} for {{members}}: {{pay_link}}";
    let arguments = note(&world, &["Maya Chen", "Leo Chen", "Maya Patel"], body).await;

    let shown = preview(&world, SEND, &arguments).await;
    assert!(shown.contains("Wei Chen owes $125.00 for Maya Chen and Leo Chen: [pay link]"), "{shown}");
    world.change(SEND, arguments).await;

    let mails = delivered(&world).await;
    let expected = [
        (PRIYA, "Priya Patel", "owes $40.00 for Maya Patel"),
        (WEI, "Wei Chen", "owes $125.00 for Maya Chen and Leo Chen"),
    ];
    assert_eq!(mails.len(), expected.len());
    let stored = format!("{:?}", world.stored(&Table::ALL).await);
    for (mail, (address, payer, words)) in mails.iter().zip(expected) {
        let url = link_in(mail, "pay");
        assert_eq!((mail.to.as_str(), &mail.body), (address, &format!("{payer} {words}: {url}")));
        let token = url.rsplit('/').next().unwrap();
        let link: PayLink = world.services.signer.verify(token).await.unwrap();
        assert_eq!((link.tenant.as_str(), link.payer.into()), (world.club.id.as_str(), world.member_id(payer).await));
        assert!(!stored.contains(token));
    }
}

#[tokio::test]
async fn a_members_own_text_is_never_a_merge_field() {
    let world = World::new().await;
    world.change("member_save", json!({ "member": "Zoë Müller", "name": "Zoë {{pay_link}}" })).await;

    world.change(SEND, note(&world, &["Zoë {{pay_link}}"], "Hello {{name}}").await).await;

    assert_eq!(delivered(&world).await[0].body, "Hello Zoë {{pay_link}}");
}

#[tokio::test]
async fn a_faulty_message_is_refused_with_what_to_do() {
    let world = World::new().await;
    let fields = "{{name}}, {{first_name}}, {{members}}, {{club}}, {{balance}}, {{pay_link}}";
    let cases = [
        (
            json!({ "body": "Hi {{birthday}}" }),
            format!("no merge field {{{{birthday}}}}. The merge fields are {fields}."),
        ),
        (json!({ "body": "Hi {{waiver_link}}" }), "no merge field".to_owned()),
        (json!({ "body": "Hi {{name" }), "never closed".to_owned()),
        (json!({ "body": "Hi {first_name}" }), "Write {{first_name}}.".to_owned()),
        (json!({ "body": " \n" }), "The body is empty".to_owned()),
        (json!({ "subject": null }), "needs a subject".to_owned()),
        (json!({ "subject": "Pay at {{pay_link}}" }), "cannot go in the subject".to_owned()),
        (json!({ "channel": "sms", "body": "é".repeat(401) }), "at most 800 bytes".to_owned()),
    ];
    for (fault, advice) in cases {
        let mut arguments = json!({ "match": { "all": true }, "subject": "A note", "body": "Hello" });
        arguments.as_object_mut().unwrap().extend(fault.as_object().unwrap().clone());
        let message = world.call(SEND, arguments).await.problem(400, "invalid_input");
        assert!(message.contains(&advice), "{message}");
    }
}

#[tokio::test]
async fn a_preview_goes_stale_when_an_address_changes_or_opts_out() {
    let world = World::new().await;
    let previewed =
        async || world.previewed(&world.club.keys.write, SEND, note(&world, &["Leo Chen"], "Hi").await).await;

    let arguments = previewed().await;
    world.change("member_save", json!({ "member": "Wei Chen", "email": "elsewhere@demo.example" })).await;
    world.call(SEND, arguments).await.problem(409, "token_stale");
    let arguments = previewed().await;
    opt_out(&world, "Wei Chen", Channel::Email, Stop::All).await;
    world.call(SEND, arguments).await.problem(409, "token_stale");

    assert!(delivered(&world).await.is_empty());
}

#[tokio::test]
async fn with_no_sender_the_preview_says_so_and_nothing_pretends_to_be_sent() {
    let world = World::build(10, |config| (config.mail_from, config.sends_texts) = (None, false)).await;
    for (channel, noun) in [("email", "email"), ("sms", "text")] {
        let mut arguments = note(&world, &["Wei Chen"], "Hello").await;
        arguments["channel"] = json!(channel);
        let shown = preview(&world, SEND, &arguments).await;
        assert!(shown.contains(&format!("No {noun} will be sent: no sender is configured.")), "{shown}");
        assert_eq!(world.change(SEND, arguments).await["result"]["queued"], 0);
    }
    assert_eq!(world.work().await, 0);
    assert_eq!(outcomes(&world).await, ["Wei Chen: held_back (no sender is configured)"; 2]);
}

#[tokio::test]
async fn a_test_key_sends_nothing() {
    let world = World::new().await;
    let (key, before) = (&world.club.keys.test, world.snapshot().await);
    let arguments = world.previewed(key, SEND, note(&world, &["Wei Chen"], "Hello").await).await;

    let reply: Value = world.action(key, SEND, &arguments).send().await.ok();

    assert_eq!([&reply["test"], &reply["changed"]], [true, false]);
    assert_eq!(world.snapshot().await, before);
    assert!(delivered(&world).await.is_empty());
}

#[tokio::test]
async fn a_preview_a_confirm_and_a_list_each_wait_twice() {
    let world = World::new().await;
    let mut arguments = note(&world, &["Wei Chen", "Maya Patel"], "Hello").await;
    world.call("club_summary", json!({})).await.ok();

    let (reply, preview_waits) = world.wire.waits(world.call(SEND, arguments.clone())).await;
    arguments["confirm_token"] = reply.ok()["confirm_token"].take();
    let (reply, confirm_waits) = world.wire.waits(world.call(SEND, arguments)).await;
    reply.ok();
    let (list, list_waits) = world.wire.waits(world.call("messages_list", json!({}))).await;

    assert_eq!(list.ok()["total"], 2);
    assert_eq!([preview_waits, confirm_waits, list_waits], [2, 2, 2]);
}
