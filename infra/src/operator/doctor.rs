//! Checks a live deployment from outside, as an AI app meets it.

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Serialize;
use serde_json::{Value, json};
use shared::identity::oauth::document::{self, Download, Failure, KNOWN_APPS, KnownApp};
use url::Url;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const HOSTED_APP: &str = "https://claude.ai";
const WRONG_ADDRESS: &str = "Use the stack's PublicUrl or OrganisationUrl output. With a domain, DomainName must be the name \
     that clients use, mapped to the API's $default stage with no path.";

#[derive(Serialize)]
pub struct Finding {
    pub check: String,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Finding {
    fn new(check: &str, outcome: Result<()>, remedy: &'static str) -> Self {
        let problem = outcome.err().map(|error| format!("{error:#}"));
        Self {
            check: check.to_owned(),
            note: None,
            ok: problem.is_none(),
            remedy: problem.is_some().then_some(remedy),
            problem,
        }
    }
}

/// `url` is the main address or an organisation's, with or without its MCP path.
pub async fn examine(url: &Url, key: Option<&str>) -> Result<Vec<Finding>> {
    ensure!(matches!(url.scheme(), "http" | "https"), "the address must start with https://");
    ensure!(
        url.scheme() == "https" || shared::platform::origin::is_loopback(url),
        "use https: AI apps accept nothing else"
    );
    let mut patient = Patient {
        client: shared::platform::web::client()?,
        origin: url.origin().ascii_serialization(),
        mcp_path: "/api/mcp",
    };
    let reached = patient.request(Method::GET, RESOURCE_METADATA).send().await;
    let resource: Value = match reached {
        Ok(reply) => reply.json().await.unwrap_or_default(),
        Err(error) => {
            let remedy = "Check the address, its DNS record, and that the certificate covers it.";
            return Ok(vec![Finding::new("The address answers", Err(error.into()), remedy)]);
        }
    };
    if resource["resource"].as_str().is_some_and(|resource| !resource.ends_with("/api/mcp")) {
        patient.mcp_path = "/mcp";
    }
    let mut findings = vec![
        Finding::new(
            "A call without a token gets 401 and the way to sign in",
            patient.challenge(patient.mcp_path).await,
            "Only an API Gateway HTTP API keeps WWW-Authenticate: remove any REST API, function URL or proxy in front. \
             After a 5xx, read the functions' log, and check that Architecture is what they were built for.",
        ),
        Finding::new(
            "The address also works with a slash after it",
            patient.challenge(&format!("{}/", patient.mcp_path)).await,
            "The site function passes such calls on to the public address, so it must be able to reach that.",
        ),
        Finding::new("The resource metadata names this server", patient.resource_metadata().await, WRONG_ADDRESS),
        Finding::new(
            "The authorization server metadata names this issuer",
            patient.server_metadata().await,
            WRONG_ADDRESS,
        ),
        Finding::new(
            "Browser apps pass CORS",
            patient.cors().await,
            "Leave the gateway's own CORS off, since it replaces the functions' headers, and keep https://claude.ai in AllowedOrigins.",
        ),
        Finding::new(
            "An app can register",
            patient.registration().await,
            "After a 429, wait a minute. Otherwise read the log: the register function needs the credentials table.",
        ),
    ];
    if let Some(key) = key {
        let remedy = "After a 401, make a key with `club-office key create`. Otherwise read the functions' log.";
        findings.push(Finding::new("A tool answers the key", patient.tool_call(key).await, remedy));
    }
    Ok(findings)
}

/// The metadata documents to try: those `named`, or else the known apps', unless the server is on this machine.
pub fn documents_to_try(server: &Url, named: Vec<Url>) -> Vec<Url> {
    if !named.is_empty() || shared::platform::origin::is_loopback(server) {
        return named;
    }
    KNOWN_APPS.iter().filter_map(|app| app.client_id.parse().ok()).collect()
}

/// Fetches an app's metadata document as the site would, but from this machine.
pub async fn try_document(address: &Url) -> Finding {
    let fetched = async { document::download(address, &document::look_up(address).await?).await };
    judge_document(address.as_str(), fetched.await)
}

pub fn judge_document(client_id: &str, fetched: Result<Download, Failure>) -> Finding {
    let known = KnownApp::find(client_id);
    let (fault, note) = match fetched {
        Ok(download) => (document::fault(client_id, &download.body), None),
        Err(Failure::Unreachable(reason)) if known.is_some() => {
            (None, Some(format!("{reason} The server then goes by the facts that it knows of this app.")))
        }
        Err(Failure::Unreachable(reason)) => (Some(reason), None),
        Err(Failure::Refused(reason)) => (Some(reason.to_owned()), None),
    };
    let check = format!("{} can sign in by its metadata document", known.map_or(client_id, |app| app.name));
    let remedy = "Tell the app's makers. Meanwhile, with ClientMetadataDocuments=false, apps register instead.";
    Finding { note, ..Finding::new(&check, fault.map_or(Ok(()), |fault| Err(anyhow!(fault))), remedy) }
}

struct Patient {
    client: Client,
    origin: String,
    mcp_path: &'static str,
}

impl Patient {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    async fn challenge(&self, path: &str) -> Result<()> {
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
        let reply = expect(401, self.request(Method::POST, path).json(&ping)).await?;
        let renamed = reply.headers().contains_key("x-amzn-remapped-www-authenticate");
        ensure!(!renamed, "the gateway renamed the header to x-amzn-remapped-www-authenticate");
        let challenge =
            reply.headers().get("www-authenticate").context("there is no WWW-Authenticate header")?.to_str()?;
        let wanted = format!("resource_metadata=\"{}{RESOURCE_METADATA}", self.origin);
        ensure!(challenge.contains(&wanted), "the header is `{challenge}`, without {wanted}");
        Ok(())
    }

    async fn resource_metadata(&self) -> Result<()> {
        let document: Value = expect(200, self.request(Method::GET, &format!("{RESOURCE_METADATA}{}", self.mcp_path)))
            .await?
            .json()
            .await?;
        has(&document, "resource", &json!(format!("{}{}", self.origin, self.mcp_path)))?;
        has(&document, "authorization_servers", &json!([self.origin]))
    }

    async fn server_metadata(&self) -> Result<()> {
        let document: Value =
            expect(200, self.request(Method::GET, "/.well-known/oauth-authorization-server")).await?.json().await?;
        has(&document, "issuer", &json!(self.origin))?;
        has(&document, "code_challenge_methods_supported", &json!(["S256"]))
    }

    async fn cors(&self) -> Result<()> {
        for path in [self.mcp_path, "/api/oauth/token", "/api/oauth/register"] {
            let preflight = self.request(Method::OPTIONS, path).header("origin", HOSTED_APP);
            let reply = preflight.header("access-control-request-method", "POST").send().await?;
            let allowed = reply
                .headers()
                .get("access-control-allow-origin")
                .is_some_and(|origin| origin == "*" || origin == HOSTED_APP);
            ensure!(reply.status().is_success() && allowed, "{path} does not allow {HOSTED_APP} ({})", reply.status());
        }
        Ok(())
    }

    /// The client is never used, so it expires.
    async fn registration(&self) -> Result<()> {
        let client = json!({ "client_name": "club-office doctor", "redirect_uris": ["http://127.0.0.1/callback"] });
        let registered: Value =
            expect(201, self.request(Method::POST, "/api/oauth/register").json(&client)).await?.json().await?;
        ensure!(registered["client_id"].is_string(), "the reply has no client_id");
        Ok(())
    }

    async fn tool_call(&self, key: &str) -> Result<()> {
        let tool = if self.mcp_path == "/mcp" { "get_organisation" } else { "club_summary" };
        let call =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": {} } });
        let answer: Value =
            expect(200, self.request(Method::POST, self.mcp_path).bearer_auth(key).json(&call)).await?.json().await?;
        ensure!(answer["result"]["isError"] == false, "{tool} answered {answer}");
        Ok(())
    }
}

async fn expect(status: u16, request: RequestBuilder) -> Result<Response> {
    let reply = request.send().await?;
    ensure!(reply.status() == status, "{} answered {}, not {status}", reply.url().path(), reply.status());
    Ok(reply)
}

fn has(document: &Value, field: &str, wanted: &Value) -> Result<()> {
    ensure!(document[field] == *wanted, "{field} is {}, not {wanted}", document[field]);
    Ok(())
}
