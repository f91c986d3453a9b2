//! The supporter API: `/mcp` on each organisation's own address.

use std::sync::Arc;

use axum::http::HeaderValue;
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{Implementation, ProtocolVersion, ServerConfig};
use serde_json::json;
use shared::base::error::Kind;
use shared::engine::principal::{Caller, Principal};
use shared::engine::tenant::TenantKind;
use shared::platform::http::bearer_token;
use shared::platform::rate::{Limit, Usage};
use shared::{App, Error, Result, supporter};

use crate::envelope::Envelope;
use crate::handler::{Api, Failure};
use crate::tools::{self, Tools};
use crate::transport;

pub fn api(app: &App) -> Api {
    Api {
        tools: Tools::of(app, TenantKind::Organisation),
        lists: |_, _| true,
        describe,
        respell: supporter::accept_older_spellings,
        report,
        tools_only: true,
    }
}

const COSTLY: Limit = Limit::per_minute(60);
const ORDINARY: Limit = Limit::per_minute(600);
const OVER_BUDGET: &str =
    "The caller has exceeded its rate budget for this tool. Retry after the cooldown indicated by the server.";

/// Counts only once the token is accepted, so that a stranger cannot spend an organisation's budget. Every tool is a
/// lookup, so it can run during the count, and is dropped if the budget is spent.
pub async fn answer(app: &App, api: &Arc<Api>, host: &str, envelope: &Envelope) -> Result<Response> {
    let principal = shared::identity::admit_supporter(app, host, bearer_token(&envelope.headers)).await?;
    let counting = async {
        match count(app, &principal, envelope).await {
            Ok(budget @ (_, Usage { allowed: true, .. })) => Ok(budget),
            refused => Err(refused),
        }
    };
    let answering = async { Ok(transport::answer(app, api, (&principal).into(), envelope).await) };
    let ((limit, usage), response) = match tokio::try_join!(biased; counting, answering) {
        Ok(answered) => answered,
        Err(refused) => {
            let budget @ (_, Usage { retry_after_seconds, .. }) = refused?;
            let over = Error::new(Kind::RateLimited { retry_after_seconds }, OVER_BUDGET);
            (budget, envelope.refusal(over).response(&envelope.version))
        }
    };
    let budget = [
        ("x-ratelimit-limit", HeaderValue::from(limit.most)),
        ("x-ratelimit-remaining", HeaderValue::from(usage.remaining)),
        ("x-ratelimit-reset", HeaderValue::from(usage.window_ends)),
    ];
    Ok((budget, response).into_response())
}

/// A batch may draw on both buckets, and is told of the one with less left.
async fn count(app: &App, principal: &Principal, envelope: &Envelope) -> Result<(Limit, Usage)> {
    let charge = async |bucket: &str, limit: Limit, amount: u32| -> Result<_> {
        Ok((limit, app.limiter.charge(&format!("{}#{bucket}", principal.tenant().id), limit, amount).await?))
    };
    let costly = envelope.calls_of(&supporter::COSTLY_TOOLS);
    Ok(match (costly, envelope.cost() - costly) {
        (0, ordinary) => charge("ordinary", ORDINARY, ordinary).await?,
        (costly, 0) => charge("costly", COSTLY, costly).await?,
        (costly, ordinary) => {
            let both = tokio::try_join!(charge("costly", COSTLY, costly), charge("ordinary", ORDINARY, ordinary))?;
            std::cmp::min_by_key(both.0, both.1, |(_, usage)| (usage.allowed, usage.remaining))
        }
    })
}

fn describe(_: &Caller, version: &ProtocolVersion) -> ServerConfig {
    // The list never changes. Without a handshake, claiming that it may would promise a stream of notices.
    let capabilities = json!({ "tools": { "listChanged": version.has_initialize() } });
    ServerConfig::new(serde_json::from_value(capabilities).unwrap_or_default())
        .with_server_info(Implementation::new("supporter-club", "0.1.0"))
}

fn report(error: Error) -> Failure {
    let code = match error.kind {
        Kind::Arguments => return Failure::JsonRpc(ErrorData::invalid_params(error.for_models(), None)),
        Kind::Internal => return Failure::Http(error),
        Kind::Forbidden => "permission_denied",
        Kind::NotFound => "not_found",
        Kind::Blocked => "unavailable",
        _ => "validation_error",
    };
    let mut data = json!({ "code": code, "message": error.for_models() });
    for (name, id) in &error.ids {
        data["ids"][name] = id.as_str().into();
    }
    Failure::ToolError(tools::failure(error.for_models(), Some(data)))
}
