//! Many clubs changing data at once on a local server that is killed and restarted.

use std::collections::BTreeSet;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use club_office::local::{Addresses, DataFolder};
use futures_util::future::join_all;
use serde_json::{Value, json};
use shared::engine::principal::{Access, Principal};
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::identity::keys;
use tests::process::Server;

use crate::stack::scratch;

const CLUBS: usize = 200;
const DEMO_MEMBERS: u64 = 3000;
const KILLS: usize = 5;
const FLOOD_REQUESTS: usize = 20_000;

struct Client {
    http: reqwest::Client,
    url: RwLock<String>,
    stop: AtomicBool,
}

impl Client {
    async fn try_call(&self, key: &str, action: &str, arguments: &Value) -> reqwest::Result<Value> {
        let url = format!("{}/api/v1/actions/{action}", self.url.read().unwrap());
        self.http.post(url).bearer_auth(key).json(arguments).send().await?.json().await
    }

    /// Repeats a call that got no answer or was told to wait, as a careful script would.
    async fn call(&self, key: &str, action: &str, arguments: &Value) -> Value {
        for _ in 0..400 {
            match self.try_call(key, action, arguments).await {
                Ok(reply) if reply["code"] != "rate_limited" && reply["code"] != "conflict" => return reply,
                _ => tokio::time::sleep(Duration::from_millis(300)).await,
            }
        }
        panic!("{action} got no answer in two minutes");
    }

    async fn change(&self, key: &str, action: &str, mut arguments: Value) {
        arguments["confirm_token"] = self.call(key, action, &arguments).await["confirm_token"].take();
        let reply = self.call(key, action, &arguments).await;
        assert!(reply["changed"] == true || reply["code"] == "token_used", "{reply}");
    }

    async fn add_members(&self, key: &str) -> BTreeSet<String> {
        let mut acknowledged = BTreeSet::new();
        while !self.stop.load(Ordering::Relaxed) && acknowledged.len() < 100 {
            let name = format!("Member {:03}", acknowledged.len());
            self.change(key, "member_save", json!({ "name": name })).await;
            acknowledged.insert(name);
            tokio::time::sleep(Duration::from_millis(fastrand::u64(500..1500))).await;
        }
        acknowledged
    }

    async fn fill_groups(&self, key: &str) -> usize {
        let mut filled = 0;
        while !self.stop.load(Ordering::Relaxed) {
            let group = format!("Everyone {filled}");
            self.change(key, "group_save", json!({ "name": group })).await;
            self.change(key, "group_add_members", json!({ "group": group, "match": { "all": true } })).await;
            filled += 1;
        }
        // A change waits for the job before it.
        self.change(key, "group_save", json!({ "name": "Last" })).await;
        filled
    }

    async fn median_ms(&self, key: &str) -> f64 {
        let mut times = Vec::new();
        for _ in 0..41 {
            let started = Instant::now();
            assert!(self.try_call(key, "groups_list", &json!({})).await.unwrap()["groups"].is_array());
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }
}

pub async fn run() {
    let data = scratch();
    let keys = create_clubs(&DataFolder::open(data.path()).await.unwrap()).await;
    let mut server = Server::start(data.path(), &["--demo", "--members", &DEMO_MEMBERS.to_string()]).await;
    let (demo_key, url) = (server.field("/keys/write").to_owned(), RwLock::new(server.field("/url").to_owned()));
    let client = Client { http: shared::platform::web::client().unwrap(), url, stop: AtomicBool::new(false) };

    let killing = async {
        for _ in 0..KILLS {
            tokio::time::sleep(Duration::from_millis(fastrand::u64(2000..5000))).await;
            server.process.kill().await.unwrap();
            server = Server::start(data.path(), &[]).await;
            *client.url.write().unwrap() = server.field("/url").to_owned();
        }
        client.stop.store(true, Ordering::Relaxed);
    };
    let (acknowledged, jobs, ()) =
        tokio::join!(join_all(keys.iter().map(|key| client.add_members(key))), client.fill_groups(&demo_key), killing);

    for (key, acknowledged) in keys.iter().zip(&acknowledged) {
        let found = client.call(key, "members_search", &json!({ "limit": 100 })).await;
        let names: Vec<_> =
            found["members"].as_array().unwrap().iter().map(|member| member["name"].as_str().unwrap()).collect();
        assert_eq!(names, Vec::from_iter(acknowledged));
        let logged = client.call(key, "activity_list", &json!({ "action": "member_save" })).await;
        assert_eq!(logged["total"], acknowledged.len());
    }
    for job in 0..jobs {
        let group = json!({ "match": { "groups": [format!("Everyone {job}")] }, "limit": 0 });
        assert_eq!(client.call(&demo_key, "members_search", &group).await["total"], DEMO_MEMBERS);
    }
    let changes: usize = acknowledged.iter().map(BTreeSet::len).sum();
    println!(
        "{CLUBS} clubs, {KILLS} kills: all {changes} acknowledged changes are there once, and all {jobs} large changes are whole."
    );

    let (quiet, flooding) = (client.median_ms(&keys[0]).await, AtomicBool::new(true));
    let flood = async {
        for _ in (0..FLOOD_REQUESTS).take_while(|_| flooding.load(Ordering::Relaxed)) {
            client.try_call(&keys[1], "groups_list", &json!({})).await.unwrap();
        }
    };
    let beside = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let median = client.median_ms(&keys[2]).await;
        flooding.store(false, Ordering::Relaxed);
        median
    };
    let ((), beside) = tokio::join!(flood, beside);
    println!("A lookup takes {quiet:.2} ms alone, and {beside:.2} ms while another club's key is flooded.\n");
}

async fn create_clubs(folder: &DataFolder) -> Vec<String> {
    let (app, _) = folder.instance(Addresses::default().config().unwrap());
    let mut made = Vec::new();
    for slug in (0..CLUBS).map(|number| format!("club-{number}")) {
        let club = Tenant::create(
            &app,
            NewTenant { kind: TenantKind::Club, slug: &slug, name: &slug, zone: "UTC", currency: "USD" },
        );
        let operator = Principal::operator(&app, &club.await.unwrap().id).await.unwrap();
        made.push(
            keys::create_for_operator(&app, &operator, "Load", Access::Write).await.unwrap().1.reveal().to_owned(),
        );
    }
    made
}
