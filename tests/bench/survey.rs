//! Every action, tool, endpoint and main page at each size of club, worst first.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shared::club::CATALOGUE;
use shared::secret::{Digest, Secret};
use tests::lambda::{Answer, http_event};

use crate::browser::Browser;
use crate::measure::{Sample, Timed};
use crate::stack::{Stack, json_event, tool_call};

const REPEATS: usize = 5;
const CLUB_PAGES: [&str; 9] = [
    "",
    "/members",
    "/members?q=maya",
    "/groups",
    "/schedule",
    "/invoices",
    "/files",
    "/activity",
    "/members?settings=connections",
];
const ORGANISATION_PAGES: [&str; 3] = ["", "/contacts", "/donations"];
const REDIRECT: &str = "http://127.0.0.1/callback";

/// For each call, its function's memory in the template and its samples at each size.
#[derive(Default)]
struct Survey {
    rows: BTreeMap<String, (f64, BTreeMap<usize, Vec<Sample>>)>,
    members: usize,
}

pub async fn run(sizes: &[usize]) {
    let mut survey = Survey::default();
    for &members in sizes {
        survey.members = members;
        // Each transport gets a club of its own, since the changes are really made.
        survey.actions(&Stack::start(members).await, "mcp").await;
        let stack = Stack::start(members).await;
        survey.supporter(&stack).await;
        survey.site_and_oauth(&stack).await;
        survey.actions(&stack, "rest").await;
    }
    survey.print(sizes);
}

struct Api<'a> {
    stack: &'a Stack,
    transport: &'a str,
    function: Timed,
    key: String,
}

impl<'a> Api<'a> {
    async fn start(stack: &'a Stack, transport: &'a str, key: String) -> Self {
        Self { stack, transport, key, function: stack.function(transport).await }
    }

    async fn call(&mut self, name: &str, arguments: &Value) -> (Value, Sample) {
        let event = match self.transport {
            "mcp" => json_event(&self.stack.url("/api/mcp"), &self.key, &tool_call(name, arguments)),
            _ => json_event(&self.stack.url(&format!("/api/v1/actions/{name}")), &self.key, arguments),
        };
        let (answer, sample) = self.function.invoke(&self.stack.proxy, &event).await;
        (data(&answer), sample)
    }

    async fn change(&mut self, name: &str, mut arguments: Value) -> Sample {
        arguments["confirm_token"] = self.call(name, &arguments).await.0["confirm_token"].take();
        self.call(name, &arguments).await.1
    }
}

/// Only a right answer counts.
fn data(answer: &Answer) -> Value {
    let mut body = answer.json();
    assert!(answer.status() < 300 && body["error"].is_null() && body["result"]["isError"] != true, "{body}");
    if body["jsonrpc"].is_string() { body["result"]["structuredContent"].take() } else { body }
}

impl Survey {
    fn note(&mut self, call: &str, memory_mb: f64, sample: Sample) {
        self.rows
            .entry(call.to_owned())
            .or_insert((memory_mb, BTreeMap::new()))
            .1
            .entry(self.members)
            .or_default()
            .push(sample);
    }

    async fn actions(&mut self, stack: &Stack, transport: &str) {
        let (maya, key) = (json!({ "query": "maya" }), stack.fresh_key().await);
        let mut writer = Api::start(stack, transport, key.clone()).await;
        writer.change("group_save", json!({ "name": "Newest group" })).await;
        for turn in 0..REPEATS {
            let mut reader = Api::start(stack, transport, key.clone()).await;
            self.note(
                &format!("{transport}: first search of a cold function"),
                512.0,
                reader.call("members_search", &maya).await.1,
            );
            writer.change("member_save", json!({ "member": "Leo Chen", "usa_fencing_id": format!("7{turn}") })).await;
            self.note(
                &format!("{transport}: first search after another's edit"),
                512.0,
                reader.call("members_search", &maya).await.1,
            );
        }
        for action in CATALOGUE.all() {
            let name = action.about.name;
            writer.key = stack.fresh_key().await;
            writer.call("groups_list", &json!({})).await;
            let arguments =
                tests::examples::arguments(action, async |name, arguments| writer.call(name, &arguments).await.0).await;
            let step = if action.is_change() { ", preview" } else { "" };
            for _ in 0..REPEATS {
                self.note(&format!("{transport}: {name}{step}"), 512.0, writer.call(name, &arguments).await.1);
            }
            if action.is_change() {
                self.note(&format!("{transport}: {name}, confirm"), 512.0, writer.change(name, arguments).await);
            }
        }
    }

    async fn supporter(&mut self, stack: &Stack) {
        let field = |name| stack.server.field(&format!("/organisation/{name}"));
        let form = format!(
            "grant_type=client_credentials&client_id={}&client_secret={}",
            field("client_id"),
            field("client_secret")
        );
        let (mut oauth, mut token) = (stack.function("oauth-token").await, Value::Null);
        for _ in 0..REPEATS {
            token = self
                .post_form(&mut oauth, stack, "client credentials", &format!("{}/api/oauth/token", field("url")), &form)
                .await;
        }
        let mut mcp = stack.function("mcp").await;
        let mut call = async |name: &str, arguments: Value| {
            let event = json_event(
                &format!("{}/mcp", field("url")),
                token["access_token"].as_str().unwrap(),
                &tool_call(name, &arguments),
            );
            let mut found = Value::Null;
            for _ in 0..REPEATS {
                let (answer, sample) = mcp.invoke(&stack.proxy, &event).await;
                self.note(&format!("supporter: {name}"), 512.0, sample);
                found = data(&answer);
            }
            found["items"][0]["id"]["id"].take()
        };
        call("get_organisation", json!({})).await;
        call("list_documentation_sections", json!({})).await;
        call("search_documentation", json!({ "query": "consent screen" })).await;
        call("get_documentation_page", json!({ "id": "guides/mcp-scopes" })).await;
        let club = call("list_clubs", json!({})).await;
        call("get_club", json!({ "id": club })).await;
        let membership = call("list_memberships", json!({ "club_id": club })).await;
        call("get_membership", json!({ "id": membership })).await;
        let donation = call("list_donations", json!({})).await;
        call("get_donation", json!({ "id": donation })).await;
    }

    async fn post_form(&mut self, function: &mut Timed, stack: &Stack, label: &str, url: &str, form: &str) -> Value {
        let event = http_event("POST", url, &[("content-type", "application/x-www-form-urlencoded")], form);
        let (answer, sample) = function.invoke(&stack.proxy, &event).await;
        assert_eq!(answer.status(), 200, "{}", answer.payload);
        self.note(&format!("oauth: {label}"), 256.0, sample);
        serde_json::from_str(&answer.text()).unwrap_or_default()
    }

    async fn site_and_oauth(&mut self, stack: &Stack) {
        self.pages(stack, stack.server.field("/organisation/url"), "/admin", &ORGANISATION_PAGES).await;
        let mut browser = self.pages(stack, stack.server.field("/url"), "/dashboard", &CLUB_PAGES).await;
        let (mut discovery, mut register) = (stack.function("discovery").await, stack.function("oauth-register").await);
        let (mut oauth, token_url) = (stack.function("oauth-token").await, stack.url("/api/oauth/token"));
        for _ in 0..REPEATS {
            let metadata = http_event("GET", &stack.url("/.well-known/oauth-authorization-server"), &[], "");
            let (answer, sample) = discovery.invoke(&stack.proxy, &metadata).await;
            self.note("oauth: discovery", 256.0, sample);
            let endpoint = data(&answer)["registration_endpoint"].take();
            let registration = json_event(
                endpoint.as_str().unwrap(),
                "",
                &json!({ "client_name": "Benchmark", "redirect_uris": [REDIRECT] }),
            );
            let (answer, sample) = register.invoke(&stack.proxy, &registration).await;
            self.note("oauth: register", 256.0, sample);

            let (client, verifier) =
                (format!("client_id={}", data(&answer)["client_id"].as_str().unwrap()), Secret::generate(""));
            let challenge =
                format!("code_challenge_method=S256&code_challenge={}", Digest::of(verifier.reveal()).as_str());
            let authorize =
                stack.url(&format!("/oauth/authorize?response_type=code&{client}&redirect_uri={REDIRECT}&{challenge}"));
            let (answer, sample) =
                browser.submit(&authorize, &[("club", "demo"), ("access", "read"), ("decision", "allow")]).await;
            self.note("site: consent", 1769.0, sample);
            let callback = answer.header("location").split_once('?').unwrap_or_else(|| panic!("{}", answer.payload)).1;

            let form = format!(
                "grant_type=authorization_code&{client}&{callback}&redirect_uri={REDIRECT}&code_verifier={}",
                verifier.reveal()
            );
            let tokens = self.post_form(&mut oauth, stack, "code", &token_url, &form).await;
            let form = format!(
                "grant_type=refresh_token&{client}&refresh_token={}",
                tokens["refresh_token"].as_str().unwrap()
            );
            let tokens = self.post_form(&mut oauth, stack, "refresh", &token_url, &form).await;
            let form = format!("token={}", tokens["refresh_token"].as_str().unwrap());
            self.post_form(&mut oauth, stack, "revoke", &stack.url("/api/oauth/revoke"), &form).await;
        }
    }

    async fn pages<'a>(&mut self, stack: &'a Stack, origin: &str, home: &str, pages: &[&str]) -> Browser<'a> {
        let mut browser = Browser::new(stack.function("site").await, &stack.proxy);
        let sign_in =
            [("email", stack.server.field("/admin/email")), ("password", stack.server.field("/admin/password"))];
        self.note("site: sign in", 1769.0, browser.submit(&format!("{origin}/sign-in"), &sign_in).await.1);
        for page in pages.iter().flat_map(|page| [page; REPEATS]) {
            let (answer, sample) = browser.get(&format!("{origin}{home}{page}")).await;
            assert_eq!(answer.status(), 200, "{home}{page}");
            self.note(&format!("site: {home}{page}"), 1769.0, sample);
        }
        browser
    }

    fn print(&self, sizes: &[usize]) {
        let medians = |by_size: &BTreeMap<usize, Vec<Sample>>| {
            sizes.iter().map(|size| Sample::median(&by_size[size])).collect::<Vec<_>>()
        };
        let mut rows: Vec<_> =
            self.rows.iter().map(|(call, (memory_mb, by_size))| (call, *memory_mb, medians(by_size))).collect();
        let last = sizes.len() - 1;
        rows.sort_by(|a, b| b.2[last].ms.total_cmp(&a.2[last].ms));
        let at = sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" / ");
        println!("| Call, at {at} members | ms | CPU ms | Waits | Read units | Write units | Peak MB | $ a million |");
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        for (call, memory_mb, samples) in rows {
            let column = |decimals: usize, figure: &dyn Fn(&Sample) -> f64| {
                let mut cells: Vec<_> = samples.iter().map(|sample| format!("{:.decimals$}", figure(sample))).collect();
                if cells.iter().all(|cell| *cell == cells[0]) {
                    cells.truncate(1);
                }
                cells.join(" / ")
            };
            let columns = [
                column(1, &|sample| sample.ms),
                column(1, &|sample| sample.cpu_ms),
                column(0, &|sample| sample.usage.waits as f64),
                column(0, &|sample| sample.usage.read_units),
                column(0, &|sample| sample.usage.write_units),
                column(0, &|sample| sample.peak_mb),
                column(2, &|sample| sample.dollars(memory_mb)),
            ];
            println!("| {call} | {} |", columns.join(" | "));
        }
        println!();
    }
}
