//! What the best-known apps publish about themselves, for when their host turns this server away, as claude.ai does
//! to some cloud addresses. Each redirect is the publisher's own, or on the person's device.

use serde_json::json;

pub struct KnownApp {
    pub client_id: &'static str,
    pub name: &'static str,
    redirect_uris: &'static [&'static str],
}

const ON_DEVICE: &[&str] = &["http://localhost/callback", "http://127.0.0.1/callback"];

pub const KNOWN_APPS: [KnownApp; 5] = [
    KnownApp {
        client_id: "https://claude.ai/oauth/mcp-oauth-client-metadata",
        name: "Claude",
        redirect_uris: &["https://claude.ai/api/mcp/auth_callback"],
    },
    KnownApp {
        client_id: "https://claude.ai/oauth/claude-code-client-metadata",
        name: "Claude Code",
        redirect_uris: ON_DEVICE,
    },
    KnownApp {
        client_id: "https://chatgpt.com/oauth/client.json",
        name: "ChatGPT",
        redirect_uris: &["https://chatgpt.com/connector_platform_oauth_redirect"],
    },
    KnownApp { client_id: "https://chatgpt.com/oauth/codex/client.json", name: "Codex", redirect_uris: ON_DEVICE },
    KnownApp {
        client_id: "https://vscode.dev/oauth/client-metadata.json",
        name: "Visual Studio Code",
        redirect_uris: &["http://127.0.0.1:33418/", "https://vscode.dev/redirect"],
    },
];

impl KnownApp {
    pub fn find(client_id: &str) -> Option<&'static Self> {
        KNOWN_APPS.iter().find(|app| app.client_id == client_id)
    }

    pub(super) fn document(&self) -> Vec<u8> {
        let document =
            json!({ "client_id": self.client_id, "client_name": self.name, "redirect_uris": self.redirect_uris });
        document.to_string().into_bytes()
    }
}
