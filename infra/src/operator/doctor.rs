//! Checks a live deployment from outside, as an AI app meets it.

use anyhow::{Context, Result, ensure};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const HOSTED_APP: &str = "https://claude.ai";
const WRONG_ADDRESS: &str = "Use the stack's PublicUrl or OrganisationUrl output. With a domain, DomainName must be the name \
     that clients use, mapped to the API's $default stage with no path.";

#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<&'static str>,
}

impl Finding {
    fn new(check: &'static str, outcome: Result<()>, remedy: &'static str) -> Self {
        let problem = outcome.err().map(|error| format!("{error:#}"));
        Self { check, ok: problem.is_none(), remedy: problem.is_some().then_some(remedy), problem }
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
            patient.challenge().await,
            "Only an API Gateway HTTP API keeps WWW-Authenticate: remove any REST API, function URL or proxy in front. \
             After a 5xx, read the functions' log, and check that Architecture is what they were built for.",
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

struct Patient {
    client: Client,
    origin: String,
    mcp_path: &'static str,
}

impl Patient {
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    async fn challenge(&self) -> Result<()> {
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
        let reply = expect(401, self.request(Method::POST, self.mcp_path).json(&ping)).await?;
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
