//! How to add the server to each AI app.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{Markup, html};
use serde_json::json;
use shared::base::config::Config;
use url::form_urlencoded::byte_serialize;

use crate::shell::ui;

const NAME: &str = "fencing-office";
const SIGN_IN: &str = "Sign in on the page that opens, and pick your club.";

pub(super) fn server_url(config: &Config) -> String {
    format!("{}/api/mcp", config.url)
}

pub(super) fn claude_code_command(url: &str) -> String {
    format!("claude mcp add --transport http {NAME} {url}")
}

/// The configuration file that Cursor and most other apps read.
pub(super) fn configuration(url: &str, key: Option<&str>) -> Markup {
    let mut server = json!({ "type": "http", "url": url });
    if let Some(key) = key {
        server["headers"] = json!({ "Authorization": format!("Bearer {key}") });
    }
    ui::code_block(&format!("{:#}", json!({ "mcpServers": { NAME: server } })))
}

pub(super) fn card(url: &str) -> Markup {
    let encoded = |text: String| byte_serialize(text.as_bytes()).collect::<String>();
    let cursor_server = encoded(STANDARD.encode(json!({ "url": url }).to_string()));
    let cursor = format!("cursor://anysphere.cursor-deeplink/mcp/install?name={NAME}&config={cursor_server}");
    let vs_code =
        format!("vscode:mcp/install?{}", encoded(json!({ "name": NAME, "type": "http", "url": url }).to_string()));
    let link = |text, address| html! { (ui::link_button(text, address).quiet()) };
    let apps: [(&str, &[&str], Markup); 8] = [
        (
            "Claude",
            &[
                "In Claude, go to Settings → Connectors and press Add custom connector.",
                "Enter Fencing Office as the name, and the server URL above as the address.",
                "Press Connect.",
                SIGN_IN,
            ],
            link("Open Claude connectors", "https://claude.ai/settings/connectors"),
        ),
        (
            "ChatGPT",
            &[
                "You need Plus, Pro, Business, Enterprise or Edu. In a Business workspace, an owner must allow developer mode.",
                "At chatgpt.com, go to Settings → Security and login and switch on Developer mode.",
                "Open Plugins and press +. Enter Fencing Office as the name and the server URL above, and leave OAuth on.",
                "Tick that you understand, and press Create.",
                SIGN_IN,
                "To use it in a chat, pick Fencing Office from the + menu.",
            ],
            link("Open ChatGPT plugins", "https://chatgpt.com/plugins"),
        ),
        (
            "Cursor",
            &["Press the button and agree in Cursor, or put the configuration in its mcp.json.", SIGN_IN],
            html! { (link("Add to Cursor", &cursor)) (configuration(url, None)) },
        ),
        (
            "VS Code",
            &["Press the button, and Install in VS Code.", "Let Copilot start the server.", SIGN_IN],
            link("Add to VS Code", &vs_code),
        ),
        (
            "Claude Code",
            &["Paste the command into a terminal.", "Enter /mcp in Claude Code and select fencing-office.", SIGN_IN],
            ui::code_block(&claude_code_command(url)),
        ),
        (
            "Gemini CLI",
            &["Paste the command into a terminal, then run gemini.", SIGN_IN],
            ui::code_block(&format!("gemini mcp add --transport http {NAME} {url}")),
        ),
        (
            "Codex",
            &["Paste both commands into a terminal.", SIGN_IN],
            ui::code_block(&format!("codex mcp add {NAME} --url {url}\ncodex mcp login {NAME}")),
        ),
        (
            "Another app",
            &[
                "Give it the server URL, or this configuration if it wants one.",
                "If no sign-in page opens, give it a key from below.",
            ],
            configuration(url, None),
        ),
    ];
    let body = html! {
        p { "Give your app this server URL. It sends you back here to sign in and choose what it may do." }
        (ui::code_block(url))
        div { @for (name, steps, aid) in apps {
            (ui::disclosure(name, html! { ol { @for step in steps { li { (step) } } } (aid) }))
        } }
    };
    ui::card("Connect an AI app", body)
}
