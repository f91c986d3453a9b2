//! The supporter API: `/mcp` on each organisation's own address.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{Implementation, ProtocolVersion, ServerConfig};
use serde_json::json;
use shared::auth::Principal;
use shared::auth::rate::{Limit, Usage};
use shared::config::Address;
use shared::error::Kind;
use shared::http::{Arrival, bearer_token};
use shared::{App, Error, Result, supporter};

use crate::envelope::{Envelope, stamped};
use crate::handler::{Api, Failure};
use crate::tools::{self, Tools};
use crate::transport;

static API: Api = Api {
    tools: Tools::of(&supporter::CATALOGUE),
    lists: |_, _| true,
    describe,
    respell: supporter::accept_older_spellings,
    report,
    tools_only: true,
};

const COSTLY: Limit = Limit::per_minute(60);
const ORDINARY: Limit = Limit::per_minute(600);
const OVER_BUDGET: &str =
    "The caller has exceeded its rate budget for this tool. Retry after the cooldown indicated by the server.";

pub async fn serve(State(app): State<App>, Extension(arrival): Extension<Arrival>, request: Request) -> Response {
    let envelope = Envelope::open(request).await;
    let version = envelope.version.clone();
    let (principal, (limit, usage)) = match admit(&app, &arrival, &envelope).await {
        Ok(admitted) => admitted,
        Err(error) => return stamped(&version, envelope.refusal(error).with_challenge(challenge(&app, &arrival))),
    };
    let response = if usage.allowed {
        transport::answer(&app, &API, principal, envelope).await
    } else {
        let over = Kind::RateLimited { retry_after_seconds: usage.retry_after_seconds };
        envelope.refusal(Error::new(over, OVER_BUDGET)).into_response()
    };
    let budget = [
        ("x-ratelimit-limit", HeaderValue::from(limit.most)),
        ("x-ratelimit-remaining", HeaderValue::from(usage.remaining)),
        ("x-ratelimit-reset", HeaderValue::from(usage.window_ends)),
    ];
    stamped(&version, (budget, response))
}

/// Counts only once the token is accepted, so that a stranger cannot spend an organisation's budget. A batch
/// may draw on both buckets, and is told of the one with less left.
async fn admit(app: &App, arrival: &Arrival, envelope: &Envelope) -> Result<(Principal, (Limit, Usage))> {
    let principal = supporter::authenticate(app, &arrival.host, bearer_token(&envelope.headers)).await?;
    let charge = async |bucket: &str, limit: Limit, amount: u32| -> Result<_> {
        Ok((limit, app.limiter.charge(&format!("{}#{bucket}", principal.tenant().id), limit, amount).await?))
    };
    let costly = envelope.calls_of(&supporter::COSTLY_TOOLS);
    let budget = match (costly, envelope.cost() - costly) {
        (0, ordinary) => charge("ordinary", ORDINARY, ordinary).await?,
        (costly, 0) => charge("costly", COSTLY, costly).await?,
        (costly, ordinary) => {
            let both = tokio::try_join!(charge("costly", COSTLY, costly), charge("ordinary", ORDINARY, ordinary))?;
            std::cmp::min_by_key(both.0, both.1, |(_, usage)| (usage.allowed, usage.remaining))
        }
    };
    Ok((principal, budget))
}

fn challenge(app: &App, arrival: &Arrival) -> String {
    let origin = match app.config.address_of(&arrival.host) {
        Some(Address::Organisation { slug }) => app.config.organisation_url(&slug),
        _ => None,
    };
    let metadata = format!("{}/.well-known/oauth-protected-resource", origin.unwrap_or_default());
    format!("Bearer realm=\"Supporter Club\", resource_metadata=\"{metadata}\"")
}

fn describe(_: &Principal, version: &ProtocolVersion) -> ServerConfig {
    // The list never changes. Without a handshake, claiming that it may would promise a stream of notices.
    let capabilities = json!({ "tools": { "listChanged": version.has_initialize() } });
    ServerConfig::new(serde_json::from_value(capabilities).unwrap_or_default())
        .with_server_info(Implementation::new("supporter-club", "0.1.0"))
}

fn report(error: Error) -> Failure {
    let code = match error.kind {
        Kind::Arguments => return Failure::JsonRpc(ErrorData::invalid_params(error.message, None)),
        Kind::Internal => return Failure::Http(error),
        Kind::Forbidden => "permission_denied",
        Kind::NotFound => "not_found",
        Kind::Blocked => "unavailable",
        _ => "validation_error",
    };
    let mut data = json!({ "code": code, "message": error.message });
    for (name, id) in error.ids {
        data["ids"][name] = id.into();
    }
    Failure::ToolError(tools::failure(error.message, Some(data)))
}
