//! MCP calls, as an app makes them.

use serde_json::{Value, json};

use crate::support::{Call, ORGANISATION_URL, Reply, URL, World};

pub struct Mcp<'a> {
    world: &'a World,
    url: String,
    token: String,
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

pub fn tool_call(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// The HTTP status and the JSON-RPC error's code.
pub fn refusal(reply: &Reply) -> (u16, i64) {
    (reply.status, reply.json()["error"]["code"].as_i64().unwrap_or_else(|| panic!("no error: {}", reply.text())))
}

impl<'a> Mcp<'a> {
    pub fn at(world: &'a World, url: &str, token: &str) -> Self {
        Self { world, url: url.to_owned(), token: token.to_owned() }
    }

    pub fn club(world: &'a World, key: &str) -> Self {
        Self::at(world, &format!("{URL}/api/mcp"), key)
    }

    pub fn supporter(world: &'a World, token: &str) -> Self {
        Self::at(world, &format!("{ORGANISATION_URL}/mcp"), token)
    }

    pub fn http(&self, method: &str) -> Call {
        let call = self.world.request(method, &self.url).bearer(&self.token);
        call.header("accept", "application/json, text/event-stream")
    }

    pub fn post(&self, body: &Value) -> Call {
        self.http("POST").json(body)
    }

    pub async fn rpc(&self, method: &str, params: Value) -> Reply {
        self.post(&request(1, method, params)).send().await
    }

    pub async fn result(&self, method: &str, params: Value) -> Value {
        let mut reply = self.rpc(method, params).await.ok();
        assert!(reply.get("result").is_some(), "{reply}");
        reply["result"].take()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.post(&tool_call(1, tool, arguments)).send().await
    }

    /// The whole result, be it a success or a tool error.
    pub async fn tool(&self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// The data of a success, which its text must repeat.
    pub async fn data(&self, tool: &str, arguments: Value) -> Value {
        let mut result = self.tool(tool, arguments).await;
        assert_eq!(result["isError"], false, "{result}");
        assert_eq!(result["content"][0], json!({ "type": "text", "text": result["structuredContent"].to_string() }));
        result["structuredContent"].take()
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.result("tools/list", json!({})).await["tools"].as_array().unwrap().clone()
    }
}
