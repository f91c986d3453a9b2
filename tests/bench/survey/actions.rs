//! The club's actions, through MCP or REST.

use serde_json::{Value, json};
use shared::subjects::club_catalogue;

use super::{REPEATS, Report, data};
use crate::measure::{Sample, Timed};
use crate::stack::{Stack, json_event, tool_call};

struct Api<'a> {
    stack: &'a Stack,
    transport: &'a str,
    function: Timed,
    key: String,
}

pub async fn examples(report: &mut Report, stack: &Stack, transport: &str) {
    let (maya, key) = (json!({ "query": "maya" }), stack.fresh_key().await);
    let mut writer = Api::start(stack, transport, key.clone()).await;
    writer.change("group_save", json!({ "name": "Newest group" })).await;
    for turn in 0..REPEATS {
        let mut reader = Api::start(stack, transport, key.clone()).await;
        let cold = reader.call("members_search", &maya).await.1;
        report.note(format!("{transport}: first search of a cold function"), cold);
        writer.change("member_save", json!({ "member": "Leo Chen", "usa_fencing_id": format!("7{turn}") })).await;
        let behind = reader.call("members_search", &maya).await.1;
        report.note(format!("{transport}: first search after another's edit"), behind);
    }
    for action in club_catalogue().all() {
        writer.warm_up().await;
        let arguments =
            tests::examples::arguments(action, async |name, arguments| writer.call(name, &arguments).await.0).await;
        writer.measure(report, action.about.name, "", arguments).await;
    }
}

/// The reports, and the changes that grow with the club.
pub async fn on_everyone(report: &mut Report, stack: &Stack) {
    let mut api = Api::start(stack, "mcp", stack.fresh_key().await).await;
    api.change("group_save", json!({ "name": "Everyone" })).await;
    for kind in ["revenue", "retention", "coach_hours"] {
        api.measure(report, "report_get", &format!(" of {kind}"), json!({ "report": kind })).await;
    }
    let all = json!({ "all": true });
    let added =
        api.measure(report, "group_add_members", " for all", json!({ "group": "Everyone", "match": all })).await;
    for (name, arguments) in [
        ("activity_undo", json!({ "activity_id": added["activityId"] })),
        ("invoices_create", json!({ "match": all, "description": "Levy", "amount_cents": 500 })),
        ("invoices_list", json!({ "status": "open" })),
        ("message_send", json!({ "match": all, "subject": "News", "body": "Hello {{first_name}}" })),
        ("messages_list", json!({})),
    ] {
        api.warm_up().await;
        api.measure(report, name, " for all", arguments).await;
    }
}

impl<'a> Api<'a> {
    async fn start(stack: &'a Stack, transport: &'a str, key: String) -> Self {
        Self { stack, transport, key, function: stack.function(transport).await }
    }

    /// Takes a key with its whole budget.
    async fn warm_up(&mut self) {
        self.key = self.stack.fresh_key().await;
        self.call("groups_list", &json!({})).await;
    }

    /// Times a lookup, or a change's preview and then its confirm, and returns the last reply.
    async fn measure(&mut self, report: &mut Report, name: &str, case: &str, arguments: Value) -> Value {
        let (label, mut reply) = (format!("{}: {name}{case}", self.transport), Value::Null);
        let is_change = club_catalogue().find(name).unwrap().is_change();
        for _ in 0..REPEATS {
            let sample;
            (reply, sample) = self.call(name, &arguments).await;
            report.note(format!("{label}{}", if is_change { ", preview" } else { "" }), sample);
        }
        if is_change {
            let sample;
            (reply, sample) = self.change(name, arguments).await;
            report.note(format!("{label}, confirm"), sample);
        }
        reply
    }

    async fn change(&mut self, name: &str, mut arguments: Value) -> (Value, Sample) {
        arguments["confirm_token"] = self.call(name, &arguments).await.0["confirm_token"].take();
        let confirmed = self.call(name, &arguments).await;
        self.stack.finish_job().await;
        confirmed
    }

    async fn call(&mut self, name: &str, arguments: &Value) -> (Value, Sample) {
        let event = match self.transport {
            "mcp" => json_event(&self.stack.url("/api/mcp"), &self.key, &tool_call(name, arguments)),
            _ => json_event(&self.stack.url(&format!("/api/v1/actions/{name}")), &self.key, arguments),
        };
        let (answer, sample) = self.function.invoke(&self.stack.proxy, &event).await;
        (data(&answer), sample)
    }
}
