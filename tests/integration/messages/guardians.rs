//! A guardian who is not marked to get a child's mail.

use serde_json::json;
use shared::club::messages::{Channel, Stop};
use shared::club::waivers::text::PublishWaiver;

use super::{PRIYA, SEND, WEI, addresses, note, opt_out, outcomes};
use crate::support::World;

/// Maya Chen's own record holds Wei's address. Priya is her other guardian, and Wei is unticked.
async fn family() -> World {
    let world = World::new().await;
    let links = json!([
        { "person": "Wei Chen", "relationship": "parent", "gets_mail": false },
        { "person": "Priya Patel", "relationship": "guardian" },
    ]);
    world.change("family_update", json!({ "member": "Maya Chen", "links": links })).await;
    assert_eq!(world.member("Maya Chen").await["email"], WEI);
    world
}

#[tokio::test]
async fn they_get_no_message_or_waiver_request_even_at_the_childs_address() {
    let world = family().await;
    world.apply(&PublishWaiver { text: "Words".into() }).await;

    world.change(SEND, note(&world, &["Maya Chen"], "Hello").await).await;
    world.change("waiver_request", json!({ "match": { "query": "maya chen" } })).await;

    assert_eq!(addresses(&world).await, [PRIYA, PRIYA]);
    assert_eq!(outcomes(&world).await, ["Priya Patel: sent", "Priya Patel: sent"]);
}

#[tokio::test]
async fn they_still_get_what_is_about_another_child_or_their_own_money() {
    let world = family().await;

    world.change(SEND, note(&world, &["Maya Chen", "Leo Chen"], "For {{members}}").await).await;
    let bodies = Vec::from_iter(super::delivered(&world).await.into_iter().map(|mail| (mail.to, mail.body)));
    assert_eq!(bodies, [(PRIYA.into(), "For Maya Chen".into()), (WEI.into(), "For Leo Chen".into())]);

    world.change(SEND, note(&world, &["Maya Chen"], "{{balance}}").await).await;
    assert_eq!(addresses(&world).await, [WEI]);
}

#[tokio::test]
async fn they_stand_in_when_no_other_guardian_can_be_reached_but_not_for_marketing() {
    let world = family().await;
    opt_out(&world, "Priya Patel", Channel::Email, Stop::All).await;
    let mut arguments = note(&world, &["Maya Chen"], "Hello").await;

    world.change(SEND, arguments.clone()).await;
    assert_eq!(addresses(&world).await, [WEI]);

    arguments["purpose"] = json!("marketing");
    world.change(SEND, arguments).await;
    assert!(addresses(&world).await.is_empty());
}

#[tokio::test]
async fn a_relative_who_becomes_a_guardian_starts_to_get_the_mail() {
    let world = World::new().await;
    for relationship in ["other", "guardian"] {
        let links = json!([{ "person": "Priya Patel", "relationship": relationship }]);
        world.change("family_update", json!({ "member": "Maya Chen", "links": links })).await;
    }

    world.change(SEND, note(&world, &["Maya Chen"], "Hello").await).await;

    assert_eq!(addresses(&world).await, [PRIYA, WEI]);
}
