//! Stands in for API Gateway: it hands each request to the router that the deployed function runs.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;
use shared::App;
use shared::platform::http::Arrival;
use shared::platform::services::Services;
use shared::platform::spelling;
use tower::ServiceExt;

/// Lambda takes and returns 6 MB, and base64 uses a quarter of that.
const MAX_PAYLOAD_BYTES: usize = 4_500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Mcp,
    Rest,
    Discovery,
    OauthToken,
    OauthRegister,
    Site,
    Worker,
}

/// Every method of each path. The site takes the rest. A test holds this equal to `template.yaml`.
pub const ROUTES: [(&str, Function); 9] = [
    ("/api/mcp", Function::Mcp),
    ("/mcp", Function::Mcp),
    ("/api/v1/{proxy+}", Function::Rest),
    ("/.well-known/{proxy+}", Function::Discovery),
    ("/api/mcp/.well-known/{proxy+}", Function::Discovery),
    ("/mcp/.well-known/{proxy+}", Function::Discovery),
    ("/api/oauth/token", Function::OauthToken),
    ("/api/oauth/revoke", Function::OauthToken),
    ("/api/oauth/register", Function::OauthRegister),
];

impl Function {
    pub const ALL: [Self; 7] =
        [Self::Mcp, Self::Rest, Self::Discovery, Self::OauthToken, Self::OauthRegister, Self::Site, Self::Worker];

    /// Its crate and its binary.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Rest => "rest",
            Self::Discovery => "discovery",
            Self::OauthToken => "oauth-token",
            Self::OauthRegister => "oauth-register",
            Self::Site => "site",
            Self::Worker => "worker",
        }
    }

    pub fn serving(path: &str) -> Self {
        let matches =
            |route: &str| route.strip_suffix("{proxy+}").map_or(path == route, |prefix| path.starts_with(prefix));
        ROUTES.into_iter().find(|(route, _)| matches(route)).map_or(Self::Site, |(_, function)| function)
    }
}

/// `instance` gives each function its app.
pub fn router(instance: impl Fn(Function) -> App, services: &Services) -> Router {
    let mcp = mcp::router(instance(Function::Mcp));
    let functions = HashMap::from([
        (Function::Mcp, mcp.clone()),
        (Function::Rest, rest::router(instance(Function::Rest))),
        (Function::Discovery, discovery::router(instance(Function::Discovery))),
        (Function::OauthToken, oauth_token::router(instance(Function::OauthToken))),
        (Function::OauthRegister, oauth_register::router(instance(Function::OauthRegister))),
        (Function::Site, spelling::relaying(site::router(instance(Function::Site), services.clone()), mcp)),
    ]);
    Router::new().fallback(forward).with_state(Arc::new(functions))
}

async fn forward(State(functions): State<Arc<HashMap<Function, Router>>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let serving = Function::serving(parts.uri.path());
    // The site holds to the same limit itself, and says so on a page.
    let body = match serving {
        Function::Site => body,
        _ => match to_bytes(body, MAX_PAYLOAD_BYTES).await {
            Ok(bytes) => Body::from(bytes),
            Err(_) => return refuse(StatusCode::PAYLOAD_TOO_LARGE, "Request Entity Too Large"),
        },
    };
    let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default().to_owned();
    let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>();
    let source_ip = peer.map_or(IpAddr::V4(Ipv4Addr::LOCALHOST), |peer| peer.ip());
    parts.extensions.insert(Arrival { host, source_ip });
    let function = functions[&serving].clone();
    let Ok(response) = function.oneshot(Request::from_parts(parts, body)).await;
    let (parts, body) = response.into_parts();
    match to_bytes(body, MAX_PAYLOAD_BYTES).await {
        Ok(body) => Response::from_parts(parts, Body::from(body)),
        Err(_) => refuse(StatusCode::INTERNAL_SERVER_ERROR, "The reply is larger than Lambda allows"),
    }
}

fn refuse(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "message": message }))).into_response()
}
