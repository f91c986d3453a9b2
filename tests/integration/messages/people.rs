//! Messages and waivers when a person is erased, merged or exported.

use serde_json::json;
use shared::club::messages::{Channel, Stop};
use shared::club::{messages, money, waivers};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;
use shared::platform::store::Table;

use super::waivers::{sign, signing_link};
use super::{SEND, WEI, addresses, delivered, note, opt_out, outcomes};
use crate::support::World;

/// Erases a member, or merges them into another, as far as messages, waivers and money go.
pub struct Remove(pub &'static str, pub Option<&'static str>);

impl Change for Remove {
    const ABOUT: About = About::new("test_remove", "Remove a member", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<()> {
        let roster = club.roster().await?;
        let member = roster.find_member(self.0)?;
        if let Some(into) = self.1.map(|name| roster.find_member(name)).transpose()? {
            messages::SUBJECT.merge.unwrap()(club, plan, &member.id, &into.id).await?;
            waivers::SUBJECT.merge.unwrap()(club, plan, &member.id, &into.id).await?;
            money::SUBJECT.merge.unwrap()(club, plan, &member.id, &into.id).await?;
        } else {
            messages::SUBJECT.erase.unwrap()(club, plan, &member.id).await?;
            waivers::SUBJECT.erase.unwrap()(club, plan, &member.id).await?;
            money::SUBJECT.erase.unwrap()(club, plan, &member.id).await?;
        }
        plan.no_undo("A test has no undo.");
        plan.remove(member)
    }
}

async fn exported(world: &World, name: &str) -> Vec<Vec<String>> {
    let club = Reader::new(&world.app, &world.operator().await).unwrap();
    let mut tables = messages::transfer::tables(&club).await.unwrap();
    tables.extend(waivers::transfer::tables(&club).await.unwrap());
    tables.into_iter().find(|table| table.name == name).unwrap().rows
}

#[tokio::test]
async fn when_one_of_two_at_an_address_is_erased_the_other_still_gets_mail() {
    let world = World::new().await;
    opt_out(&world, "Leo Chen", Channel::Email, Stop::Marketing).await;
    opt_out(&world, "Zoë Müller", Channel::Email, Stop::Marketing).await;
    world.change(SEND, note(&world, &["Leo Chen", "Maya Chen", "Zoë Müller"], "For {{members}}").await).await;

    world.apply(&Remove("Leo Chen", None)).await;
    world.apply(&Remove("Zoë Müller", None)).await;

    let [mail] = &delivered(&world).await[..] else { panic!("not one mail") };
    assert_eq!((mail.to.as_str(), mail.body.as_str()), (WEI, "For Maya Chen"));
    assert!(outcomes(&world).await[1].starts_with("(removed member): held_back"));
    assert_eq!(world.stored(&[Table::Data]).await.keys().filter(|key| key.contains("opt-out#")).count(), 1);
    assert_eq!(exported(&world, "opt_outs").await.len(), 2);
    world.change(SEND, note(&world, &["Maya Chen"], "Again").await).await;
    assert_eq!(addresses(&world).await, [WEI]);
}

#[tokio::test]
async fn an_erased_guardians_signature_stays_the_childs_without_the_name() {
    let world = World::new().await;
    sign(&world, &signing_link(&world, "Maya Chen").await).await;
    assert_eq!(exported(&world, "signed_waivers").await[0][3], "W. X. Chen");

    world.apply(&Remove("Wei Chen", None)).await;
    assert_eq!(exported(&world, "signed_waivers").await[0][1], "Maya Chen");
    assert!(!format!("{:?}", world.snapshot().await).contains("W. X. Chen"));

    world.apply(&Remove("Maya Chen", None)).await;
    assert!(exported(&world, "signed_waivers").await.is_empty());
}

#[tokio::test]
async fn a_merge_carries_messages_opt_outs_and_signatures_over() {
    let world = World::new().await;
    sign(&world, &signing_link(&world, "Zoë Müller").await).await;
    opt_out(&world, "Zoë Müller", Channel::Email, Stop::All).await;

    world.apply(&Remove("Zoë Müller", Some("Siobhán O'Brien"))).await;

    assert_eq!(outcomes(&world).await, ["Siobhán O'Brien: sent"]);
    assert_eq!(exported(&world, "message_recipients").await[0][2], "Siobhán O'Brien");
    assert_eq!(exported(&world, "signed_waivers").await[0][1], "Siobhán O'Brien");
    let told = world.change(SEND, note(&world, &["Siobhán O'Brien"], "Hello").await).await;
    assert_eq!(told["result"]["heldBack"], json!(1));
}
