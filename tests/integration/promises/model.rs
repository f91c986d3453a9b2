//! Seeded rounds of simultaneous previews, confirms, large changes, check-ins, erasures, refreshes, revocations and
//! admin removals, through several instances on one throttled store. An outcome must fit what was true when its round began.

use std::cell::RefCell;
use std::collections::BTreeSet;

use axum::Router;
use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::money::Balance;
use shared::club::money::ledger::Invoice;
use shared::club::roster::Member;
use shared::engine::principal::Access;
use shared::identity::keys;
use shared::identity::oauth::grants;
use shared::platform::store::Range;

use crate::oauth::flow::{Flow, Pair};
use crate::support::{Reply, World};

const ROUND: usize = 8;
/// Enough that billing them all takes several transactions.
const MEMBERS: usize = 40;
const ROUNDS_IN_A_WORLD: usize = 40;

#[derive(Clone)]
struct Caller {
    /// The key's or grant's id.
    id: String,
    token: String,
    refresh: Option<String>,
    revoked: bool,
}

#[derive(Clone)]
struct Previewed {
    caller: String,
    arguments: Value,
}

#[derive(Clone, Default)]
struct Model {
    callers: Vec<Caller>,
    previews: Vec<Previewed>,
    acknowledged: BTreeSet<String>,
    /// Those of the acknowledged whose erasure has begun.
    erased: BTreeSet<String>,
    invoices: u64,
    checkins: u64,
    admin_removed: bool,
}

struct Run {
    flow: Flow,
    instances: Vec<Router>,
    model: RefCell<Model>,
}

/// `MODEL_OPERATIONS=100000` makes a long run.
#[tokio::test]
async fn random_races_keep_the_promises() {
    let operations: usize = std::env::var("MODEL_OPERATIONS").map_or(600, |count| count.parse().unwrap());
    let (worlds, mut changes) = (operations.div_ceil(ROUND * ROUNDS_IN_A_WORLD), 0);
    for seed in 0..worlds {
        changes += run(seed as u64).await;
    }
    println!("{} operations checked, {changes} of them changes", worlds * ROUND * ROUNDS_IN_A_WORLD);
    assert!(changes >= worlds * 10);
}

async fn run(seed: u64) -> usize {
    let flow = Flow::at_club(World::with_members(MEMBERS).await).await;
    flow.world.wire.limit_writes(3000);
    let instances = (0..3).map(|_| flow.world.other_instances()).collect();
    let (run, mut random) = (Run { flow, instances, model: RefCell::default() }, fastrand::Rng::with_seed(seed));
    for round in 0..ROUNDS_IN_A_WORLD {
        run.flow.world.advance(SignedDuration::from_secs(10));
        run.replenish().await;
        let known = run.model.borrow().clone();
        let small = join_all((0..ROUND).map(|_| run.operate(&known, random.fork())));
        let large = async {
            if round % 8 == 3 {
                run.bill_everyone().await;
            }
        };
        let operations = async { tokio::join!(small, large, run.flow.world.work()) };
        if round == ROUNDS_IN_A_WORLD - 5 {
            tokio::join!(operations, run.flow.world.edit_club(|club| club.admins.clear()));
            run.model.borrow_mut().admin_removed = true;
        } else {
            operations.await;
        }
    }

    let world = &run.flow.world;
    let Model { acknowledged, erased, invoices, checkins, .. } = run.model.take();
    world.advance(SignedDuration::from_mins(1));
    world.work().await;
    assert!(invoices > 0 && checkins > 0 && world.wire.heal() > 0, "seed {seed} tried too little");
    let records = world.app.store.partition(&world.club.id);
    let stored = records.list::<Invoice>(Range::all()).await.unwrap();
    assert_eq!(stored.len() as u64, invoices, "seed {seed}");
    for member in records.list::<Member>(Range::all()).await.unwrap() {
        let due =
            stored.iter().filter(|invoice| invoice.payer == member.id).map(|invoice| invoice.due_cents()).sum::<i64>();
        assert_eq!(Balance::of(&member).map_or(0, |balance| balance.due_cents), due, "seed {seed}");
    }
    assert_eq!(world.lookup("checkins_list", json!({})).await["total"], checkins, "seed {seed}");
    let left = world.snapshot().await;
    assert!(left.values().all(|record| erased.iter().all(|name| !record.contains(name))), "seed {seed}");
    for instance in &run.instances {
        let everyone = json!({ "query": "model", "limit": 100 });
        let found =
            world.action(&world.club.keys.read, "members_search", &everyone).through(instance).send().await.ok();
        let names: Vec<_> =
            found["members"].as_array().unwrap().iter().map(|member| member["name"].as_str().unwrap()).collect();
        assert_eq!(names, Vec::from_iter(acknowledged.difference(&erased)), "seed {seed}");
    }
    assert_eq!(world.lookup("activity_list", json!({ "action": "member_save" })).await["total"], acknowledged.len());
    acknowledged.len()
}

impl Run {
    /// Keeps two keys and two grants alive.
    async fn replenish(&self) {
        let (world, known) = (&self.flow.world, self.model.borrow().clone());
        let alive = |is_grant| {
            known.callers.iter().filter(|caller| !caller.revoked && caller.refresh.is_some() == is_grant).count()
        };
        if !known.admin_removed && alive(false) < 2 {
            let operator = world.operator().await;
            let (key, secret) =
                keys::create(&world.app, &operator, &operator.tenant().admins[0], "Key", Access::Write).await.unwrap();
            self.model.borrow_mut().callers.push(Caller {
                id: key.id.into(),
                token: secret.reveal().to_owned(),
                refresh: None,
                revoked: false,
            });
        }
        if !known.admin_removed && alive(true) < 2 {
            let Pair { access, refresh } = self.flow.connect().await;
            let id = self.flow.grants().await[0].id.clone();
            self.model.borrow_mut().callers.push(Caller {
                id: id.into(),
                token: access,
                refresh: Some(refresh),
                revoked: false,
            });
        }
    }

    async fn operate(&self, known: &Model, mut random: fastrand::Rng) {
        let world = &self.flow.world;
        let instance = random.choice(&self.instances).unwrap();
        let recent =
            |count: usize, most: usize, random: &mut fastrand::Rng| random.usize(count.saturating_sub(most)..count);
        let mut caller = &known.callers[recent(known.callers.len(), 6, &mut random)];
        let call = |token: &str, name, arguments: &Value| world.action(token, name, arguments).through(instance).send();
        match random.u8(..100) {
            ..35 => {
                let mut arguments =
                    json!({ "name": format!("Model {}", String::from_iter((0..14).map(|_| random.lowercase()))) });
                let reply = call(&caller.token, "member_save", &arguments).await;
                if self.admitted(known, caller, &reply) {
                    arguments["confirm_token"] = reply.ok()["confirm_token"].take();
                    self.model.borrow_mut().previews.push(Previewed { caller: caller.id.clone(), arguments });
                }
            }
            35..80 if !known.previews.is_empty() => {
                let preview = &known.previews[recent(known.previews.len(), 4, &mut random)];
                if random.u8(..5) > 0 {
                    caller = known.callers.iter().find(|caller| caller.id == preview.caller).unwrap();
                }
                let (reply, name) =
                    (call(&caller.token, "member_save", &preview.arguments).await, &preview.arguments["name"]);
                if self.admitted(known, caller, &reply) && reply.status == 200 {
                    assert_eq!((&caller.id, &reply.json()["result"]["name"]), (&preview.caller, name));
                    assert!(
                        self.model.borrow_mut().acknowledged.insert(name.as_str().unwrap().to_owned()),
                        "made twice"
                    );
                }
            }
            80..83 => self.check_in(instance, &mut random).await,
            83..85 => self.erase(known).await,
            85..87 => {
                let found = call(&world.other.keys.write, "members_search", &json!({ "query": "model" })).await;
                assert_eq!(found.ok()["total"], 0);
            }
            87..91 => {
                let (app, operator) = (&world.app, world.operator().await);
                let ended = match caller.refresh {
                    Some(_) => grants::disconnect(app, &operator, &caller.id).await.map(drop),
                    None => keys::revoke(app, &operator, &caller.id).await.map(drop),
                };
                assert!(ended.err().is_none_or(|error| error.kind == shared::base::error::Kind::NotFound));
                self.update(caller, |caller| caller.revoked = true);
            }
            91..96 if caller.refresh.is_some() => {
                let reply = self.flow.refresh(caller.refresh.as_ref().unwrap()).through(instance).send().await;
                assert!(reply.status == 400 || !(caller.revoked || known.admin_removed), "{reply:?}");
                self.update(caller, |caller| match reply.status {
                    400 => caller.revoked = true,
                    _ => (caller.token, caller.refresh) = (Pair::of(&reply).access, Some(Pair::of(&reply).refresh)),
                });
            }
            _ => {
                let found = call(&world.club.keys.read, "members_search", &json!({ "query": "model", "limit": 100 }))
                    .await
                    .text();
                let mut staying =
                    known.acknowledged.difference(&self.model.borrow().erased).cloned().collect::<Vec<_>>();
                staying.retain(|name| !found.contains(name));
                assert!(staying.is_empty() && known.erased.iter().all(|name| !found.contains(name)), "a stale answer");
                assert!(!found.contains("Orchard Lane") && !found.contains("555 01"));
            }
        }
    }

    /// Previews and confirms with the club's own key. `None` if the preview went stale, or the key lost its admin.
    async fn change(&self, instance: &Router, name: &str, mut arguments: Value) -> Option<Value> {
        let world = &self.flow.world;
        for _ in 0..2 {
            let reply = world.action(&world.club.keys.write, name, &arguments).through(instance).send().await;
            if reply.status == 403 || reply.json()["code"] == "token_stale" {
                return None;
            }
            match reply.ok().get("result") {
                Some(result) => return Some(result.clone()),
                None => arguments["confirm_token"] = reply.ok()["confirm_token"].take(),
            }
        }
        None
    }

    /// Those who may be erased are not billed.
    async fn bill_everyone(&self) {
        let arguments = json!({ "match": { "query": "@demo.example" }, "description": "Levy", "amount_cents": 100 });
        let billed = self.change(&self.instances[0], "invoices_create", arguments).await;
        self.model.borrow_mut().invoices += billed.map_or(0, |billed| billed["created"].as_u64().unwrap());
    }

    async fn check_in(&self, instance: &Router, random: &mut fastrand::Rng) {
        let name = random.choice(["Wei Chen", "Priya Patel", "Zoë Müller"]).unwrap();
        let date = format!("2027-02-{}", random.u8(10..29));
        let recorded =
            self.change(instance, "checkins_record", json!({ "match": { "query": name }, "date": date })).await;
        self.model.borrow_mut().checkins += recorded.map_or(0, |recorded| recorded["recorded"].as_u64().unwrap());
    }

    async fn erase(&self, known: &Model) {
        let Some(name) = known.acknowledged.difference(&self.model.borrow().erased).next().cloned() else { return };
        self.model.borrow_mut().erased.insert(name.clone());
        self.flow.world.erase(&name).await;
    }

    /// Holds a change's reply to what its caller could do when the round began.
    fn admitted(&self, known: &Model, caller: &Caller, reply: &Reply) -> bool {
        let allowed: &[u16] = match (caller.revoked, known.admin_removed) {
            (true, _) => &[401],
            (false, true) => &[401, 403],
            (false, false) => &[200, 401, 403, 409],
        };
        assert!(allowed.contains(&reply.status), "{reply:?}");
        !matches!(reply.status, 401 | 403)
    }

    fn update(&self, caller: &Caller, update: impl FnOnce(&mut Caller)) {
        update(self.model.borrow_mut().callers.iter_mut().find(|other| other.id == caller.id).unwrap());
    }
}
