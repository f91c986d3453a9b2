//! A principal that may see one household.

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::base::error::Kind;
use shared::club::members::details::Details;
use shared::club::money::ledger::Invoice;
use shared::engine::action::{Action, Reader};
use shared::engine::principal::Principal;
use shared::identity::links::{self, PayLink};
use shared::platform::store::Range;
use shared::subjects::club_catalogue;

use crate::support::World;

struct Household {
    world: World,
    principal: Principal,
    own: Vec<String>,
    /// Everyone else's ids, names and addresses.
    secrets: Vec<String>,
}

impl Household {
    /// A parent and their child, with every permission that there is.
    async fn new() -> Self {
        let world = World::for_examples().await;
        let own = vec![world.member_id("Wei Chen").await, world.member_id("Maya Chen").await];
        let everyone = world.lookup("members_search", json!({ "limit": 100 })).await;
        let (ours, others): (Vec<&Value>, Vec<_>) = everyone["members"]
            .as_array()
            .unwrap()
            .iter()
            .partition(|member| own.iter().any(|id| member["id"] == **id));
        let words = |members: &[&Value]| -> Vec<String> {
            let fields = members.iter().flat_map(|member| ["id", "name", "email"].map(|field| member[field].as_str()));
            fields.flatten().map(str::to_owned).collect()
        };
        let secrets = words(&others).into_iter().filter(|word| !words(&ours).contains(word)).collect();
        Self { principal: world.operator().await.only_about(own.clone()), world, own, secrets }
    }

    /// Calls an action, and confirms it if it previews. Nothing comes back about anyone else but what was sent.
    async fn call(&self, action: &Action, mut arguments: Value) -> shared::Result<Value> {
        let sent = arguments.to_string();
        loop {
            let principal = self.principal.refreshed(&self.world.app).await.unwrap();
            let reply = action.call(&self.world.app, &principal, arguments.clone()).await.map(|reply| reply.data);
            let said = reply.as_ref().map_or_else(|error| error.for_models() + &error.for_people(), Value::to_string);
            let leak = self.secrets.iter().find(|secret| said.contains(*secret) && !sent.contains(*secret));
            assert_eq!(leak, None, "{} {sent}: {said}", action.about.name);
            assert!(
                reply.as_ref().err().is_none_or(|error| error.kind != Kind::Internal),
                "{} {sent}",
                action.about.name
            );
            match reply.as_ref().ok().and_then(|reply| reply.get("confirm_token")) {
                Some(token) => arguments["confirm_token"] = token.clone(),
                None => return reply,
            }
        }
    }

    async fn named(&self, name: &str, arguments: Value) -> shared::Result<Value> {
        self.call(club_catalogue().find(name).unwrap(), arguments).await
    }
}

/// The example, and the example aimed in every way that the action offers at the household, a stranger and everyone.
fn aimed(action: &Action, example: &Value, targets: &[String]) -> Vec<Value> {
    let takes = |name: &str| action.input_schema()["properties"].get(name).is_some();
    let mut without_people = example.clone();
    without_people.as_object_mut().unwrap().retain(|name, _| name != "match" && name != "member_ids");
    let mut aims = vec![("match", json!({ "all": true })), ("match", json!({ "query": "a" })), ("limit", json!(100))];
    for target in targets {
        aims.extend(["member", "payer", "query"].map(|name| (name, json!(target))));
        aims.extend([("member_ids", json!([target])), ("match", json!({ "family_of": target }))]);
    }
    let aimed = aims.into_iter().filter(|(name, _)| takes(name)).map(|(name, value)| {
        let mut arguments = without_people.clone();
        arguments[name] = value;
        arguments
    });
    let widest = [("from", "2026-06-01"), ("to", "2027-05-31")].into_iter().filter(|(name, _)| takes(name));
    let widest = Value::Object(widest.map(|(name, date)| (name.to_owned(), json!(date))).collect());
    aimed.chain([example.clone(), json!({}), widest]).collect()
}

#[tokio::test]
async fn the_whole_catalogue_shows_a_household_nobody_else() {
    let household = Household::new().await;
    let world = &household.world;
    let mut targets = household.own.clone();
    targets.extend([world.member_id("Priya Patel").await, "Priya Patel".to_owned(), "Maya".to_owned()]);
    let mut answered = Vec::new();
    for action in world.each_action() {
        for arguments in aimed(action, &world.example(action).await, &targets) {
            if household.call(action, arguments).await.is_ok() {
                answered.push(action.about.name);
            }
        }
    }
    for name in ["members_search", "classes_list", "bookings_list", "invoices_list", "bookings_add", "message_send"] {
        assert!(answered.contains(&name), "{name} never answered");
    }
    assert!(!answered.contains(&"group_delete") && !answered.contains(&"activity_list"));
    assert_eq!(household.named("members_search", json!({})).await.unwrap()["total"], 2);
    let strangers = household.named("invoices_list", json!({ "member_ids": [targets[2]] })).await;
    assert_eq!(strangers.unwrap_err().kind, Kind::NotFound);
}

#[tokio::test]
async fn a_households_change_keeps_other_peoples_places_and_tells_whoever_gets_its_seat() {
    let household = Household::new().await;
    let (world, maya) = (&household.world, &household.own[1]);
    let class = json!({ "name": "Small", "start": "2027-03-09T18:00", "capacity": 2 });
    let session = world.change("class_create", class).await["result"]["sessions"][0]["id"].take();
    for id in [world.member_id("Zoë Müller").await, maya.clone(), world.member_id("Priya Patel").await] {
        world.change("bookings_add", json!({ "session": session, "member_ids": [id] })).await;
    }

    household.named("bookings_cancel", json!({ "session": session, "member_ids": [maya] })).await.unwrap();

    let booked = world.lookup("members_search", json!({ "match": { "booked_in": session } })).await;
    assert_eq!([&booked["members"][0]["name"], &booked["members"][1]["name"]], ["Priya Patel", "Zoë Müller"]);
    world.advance(SignedDuration::from_secs(1));
    world.work().await;
    assert!(world.mailbox.take().iter().any(|mail| mail.to == "priya.patel@demo.example"));
}

#[tokio::test]
async fn a_pay_link_gives_its_payers_invoices_and_nothing_else() {
    let world = World::with_season().await;
    let payer = world.member_id("Wei Chen").await;
    world.change("invoices_create", json!({ "member_ids": [payer], "description": "Mask", "amount_cents": 100 })).await;
    let link = PayLink { tenant: world.club.id.clone().into(), payer: payer.clone().into() };
    let url = world.services.signer.url("", &link).await.unwrap();

    let (_, holder) = links::open::<PayLink>(&world.app, &world.services.signer, &url["/pay/".len()..]).await.unwrap();

    let club = Reader::new(&world.app, &holder).unwrap();
    let invoices = club.list::<Invoice>(Range::all()).await.unwrap();
    assert!(!invoices.is_empty() && invoices.iter().all(|invoice| invoice.payer == payer));
    assert_eq!(club.roster().await.unwrap().members().len(), 1);
    assert!(club.get::<Details>(&payer).await.is_err());
    assert!(club_catalogue().usable_by(&holder).all(|action| !action.is_change()));
}
