//! No change that a person did not approve: the press, the approval page and the club's kinds.

mod kinds;
mod misled;
mod page;
mod ways;

use serde_json::{Value, json};

use crate::mcp::Mcp;
use crate::oauth::flow::Flow;
use crate::support::World;

const CARD_KEY: &str = "fencing-office/pressedToken";

/// An app that an admin connected with the consent page's defaults, and allowed to make changes.
struct Connected {
    flow: Flow,
    token: String,
}

impl Connected {
    async fn to(world: World) -> Self {
        let flow = Flow::at_club(world).await;
        Self { token: flow.connect().await.access, flow }
    }

    fn world(&self) -> &World {
        &self.flow.world
    }

    fn mcp(&self) -> Mcp<'_> {
        Mcp::club(self.world(), &self.token)
    }

    async fn shake_hands(&self, capabilities: Value) {
        self.mcp().result("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities })).await;
    }

    /// A `tools/call` in 2026-07-28, and its result.
    async fn modern(&self, capabilities: Value, mut params: Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let call = self.mcp().post(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
        let call = call.header("mcp-protocol-version", "2026-07-28").header("mcp-method", "tools/call");
        call.header("mcp-name", params["name"].as_str().unwrap()).send().await.ok()["result"].take()
    }

    /// Has the server ask its question, and returns the repeat of the call that gives this response.
    async fn answering(&self, tool: &str, arguments: &Value, response: Value) -> Value {
        let asked = self.modern(questions(), json!({ "name": tool, "arguments": arguments })).await;
        assert_eq!(asked["resultType"], "input_required", "{tool}: {asked}");
        json!({
            "name": tool, "arguments": arguments, "requestState": asked["requestState"], "inputResponses": { "confirm": response },
        })
    }
}

fn cards() -> Value {
    json!({ "extensions": { "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } } })
}

fn questions() -> Value {
    json!({ "elicitation": {} })
}

fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

fn with_token(arguments: &Value, token: &Value) -> Value {
    let mut arguments = arguments.clone();
    arguments["confirm_token"] = token.clone();
    arguments
}

fn letter() -> Value {
    json!({ "match": { "query": "Zoë Müller" }, "subject": "Kit", "body": "Bring a mask.\nAnd a glove." })
}

/// How many mails leave, once the worker has run.
async fn sent(world: &World) -> usize {
    world.work().await;
    world.mailbox.take().len()
}

async fn newest_entries(world: &World) -> String {
    world.lookup("activity_list", json!({})).await["entries"].to_string()
}
