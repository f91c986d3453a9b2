//! An app, and the admin who connects it.

use std::collections::HashMap;

use club_office::demo;
use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::engine::principal::Principal;
use shared::engine::tenant::{Admin, NewTenant, Tenant, TenantKind};
use shared::identity::oauth::grants::Grant;
use shared::identity::oauth::{grants, integrations};
use shared::platform::store::Table;
use url::{Url, form_urlencoded};

use crate::accounts::{Browser, Shown};
use crate::support::{Call, ORGANISATION_URL, Reply, URL, World};

pub const REDIRECT: &str = "https://clubstats.example.com/oauth/callback";
/// The pair from RFC 7636, appendix B.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
pub const SECOND: SignedDuration = SignedDuration::from_secs(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Fields to put in place of a request's usual ones. An empty value leaves its field out.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct Flow {
    pub world: World,
    pub issuer: &'static str,
    pub tenant: String,
    pub client_id: String,
    cookies: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub access: String,
    pub refresh: String,
}

impl Pair {
    #[track_caller]
    pub fn of(reply: &Reply) -> Self {
        let tokens = reply.ok();
        let [access, refresh] = ["access_token", "refresh_token"].map(|name| tokens[name].as_str().unwrap().to_owned());
        Self { access, refresh }
    }
}

impl Flow {
    pub async fn club() -> Self {
        Self::at_club(World::new().await).await
    }

    pub async fn with_grace(seconds: i64) -> Self {
        Self::at_club(World::build(1, |config| config.refresh_grace = SignedDuration::from_secs(seconds)).await).await
    }

    pub async fn organisation() -> Self {
        Self::at_organisation(World::new().await).await
    }

    pub async fn at_club(world: World) -> Self {
        Self::start(world.club.id.clone(), world, URL).await
    }

    pub async fn at_organisation(world: World) -> Self {
        Self::start(add_organisation(&world, ORGANISATION_URL).await, world, ORGANISATION_URL).await
    }

    async fn start(tenant: String, world: World, issuer: &'static str) -> Self {
        let cookies = Browser::signed_in(&world, issuer, &world.club.admin).await.cookie_header();
        let mut flow = Self { world, issuer, tenant, client_id: String::new(), cookies };
        flow.client_id = flow.register(json!({})).await["client_id"].as_str().unwrap().to_owned();
        flow
    }

    /// A request from the app, which has no cookies.
    pub fn request(&self, method: &str, path: &str) -> Call {
        self.world.request(method, &format!("{}{path}", self.issuer))
    }

    pub fn as_admin(&self, method: &str, path: &str) -> Call {
        self.request(method, path).header("cookie", &self.cookies)
    }

    pub async fn register(&self, mut metadata: Value) -> Value {
        let fields = metadata.as_object_mut().unwrap();
        fields.entry("client_name").or_insert(json!("Club Stats"));
        fields.entry("redirect_uris").or_insert(json!([REDIRECT]));
        self.request("POST", "/api/oauth/register").json(&metadata).send().await.json()
    }

    pub fn authorize_url(&self, changes: Changes) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("scope", "read write"),
            ("state", "xyz"),
        ];
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(changed(&usual, changes)).finish();
        format!("/oauth/authorize?{query}")
    }

    /// The consent page, as the signed-in admin gets it.
    pub async fn open(&self, changes: Changes<'_>) -> Shown {
        let path = self.authorize_url(changes);
        Shown {
            url: format!("{}{path}", self.issuer).parse().unwrap(),
            reply: self.as_admin("GET", &path).send().await,
        }
    }

    /// Says yes on the consent page, with `typed` over what its form holds.
    pub async fn decide(&self, changes: Changes<'_>, typed: Changes<'_>) -> Reply {
        self.submit(&self.open(changes).await, if self.issuer == URL { "Allow" } else { "Authorize" }, typed).await
    }

    /// Presses a button on an approval page.
    pub async fn answer(&self, url: &str, button: &str) {
        let page = Shown { url: url.parse().unwrap(), reply: self.as_admin("GET", &url[URL.len()..]).send().await };
        assert_eq!(self.submit(&page, button, &[]).await.status, 303);
    }

    async fn submit(&self, page: &Shown, button: &str, typed: Changes<'_>) -> Reply {
        let form = page.form(button, typed);
        let fields: Vec<_> = form.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        self.as_admin("POST", &form.action[url::Position::BeforePath..]).form(&fields).send().await
    }

    pub async fn code(&self) -> String {
        self.code_with(&[]).await
    }

    pub async fn code_with(&self, changes: Changes<'_>) -> String {
        sent_back(&self.decide(changes, &[("access", "write")]).await)["code"].clone()
    }

    pub fn exchange(&self, code: &str) -> Call {
        self.exchange_with(code, &[])
    }

    pub fn exchange_with(&self, code: &str, changes: Changes) -> Call {
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", REDIRECT),
            ("code_verifier", VERIFIER),
        ];
        self.token(&grant, changes)
    }

    pub fn refresh(&self, token: &str) -> Call {
        self.refresh_with(token, &[])
    }

    pub fn refresh_with(&self, token: &str, changes: Changes) -> Call {
        self.token(&[("grant_type", "refresh_token"), ("refresh_token", token)], changes)
    }

    pub fn client_credentials(&self, id: &str, secret: &str, scope: &str) -> Call {
        self.token(
            &[("grant_type", "client_credentials")],
            &[("client_id", id), ("client_secret", secret), ("scope", scope)],
        )
    }

    fn token(&self, grant: Changes, changes: Changes) -> Call {
        let usual = [grant, &[("client_id", &self.client_id)]].concat();
        self.request("POST", "/api/oauth/token").form(&changed(&usual, changes))
    }

    pub fn revoke(&self, token: &str) -> Call {
        self.request("POST", "/api/oauth/revoke").form(&[("token", token)])
    }

    pub async fn connect(&self) -> Pair {
        Pair::of(&self.exchange(&self.code().await).send().await)
    }

    /// Whether this issuer's MCP endpoint accepts the token.
    pub async fn works(&self, token: &str) -> bool {
        let call = self.request("POST", if self.issuer == URL { "/api/mcp" } else { "/mcp" }).bearer(token);
        let reply = call.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })).send().await;
        assert!(matches!(reply.status, 200 | 401), "{reply:?}");
        reply.status == 200
    }

    pub async fn assert_ended(&self, pair: &Pair) {
        assert!(!self.works(&pair.access).await);
        refused(&self.refresh(&pair.refresh).send().await, 400, "invalid_grant");
    }

    /// Sends twenty at once through four instances, and returns what those that were not refused got.
    pub async fn race(&self, call: impl Fn() -> Call) -> Vec<Pair> {
        let instances: Vec<_> = (0..4).map(|_| self.world.other_instances()).collect();
        let replies = join_all((0..20).map(|n| call().through(&instances[n % 4]).send())).await;
        for reply in replies.iter().filter(|reply| reply.status != 200) {
            refused(reply, 400, "invalid_grant");
        }
        replies.iter().filter(|reply| reply.status == 200).map(Pair::of).collect()
    }

    pub async fn operator(&self) -> Principal {
        Principal::operator(&self.world.app, &self.tenant).await.unwrap()
    }

    pub async fn grants(&self) -> Vec<Grant> {
        grants::list(&self.world.app, &self.operator().await).await.unwrap()
    }

    pub async fn access_tokens_stored(&self) -> usize {
        let stored = self.world.stored(&[Table::Credentials]).await;
        stored.iter().filter(|(key, record)| key.contains("bearer#") && record.contains(r#""via":"app""#)).count()
    }

    /// Its id and secret.
    pub async fn integration(&self, scopes: &[&str]) -> (String, String) {
        let scopes = scopes.iter().map(|scope| scope.to_string()).collect();
        let (made, secret) =
            integrations::create(&self.world.app, &self.operator().await, "Sync", scopes).await.unwrap();
        (made.id, secret.reveal().to_owned())
    }
}

/// An empty organisation at this address, run by the demo club's admin.
pub async fn add_organisation(world: &World, url: &str) -> String {
    let slug = url.trim_start_matches("https://").split('.').next().unwrap();
    let new =
        NewTenant { kind: TenantKind::Organisation, slug, name: "Food Bank", zone: "Europe/London", currency: "GBP" };
    let id = Tenant::create(&world.app, new).await.unwrap().id;
    demo::admin::appoint(&world.app, &id, Admin { account: world.club.account.clone().into(), member: None })
        .await
        .unwrap();
    id.into()
}

fn changed<'a>(usual: Changes<'a>, changes: Changes<'a>) -> Vec<(&'a str, &'a str)> {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    kept.chain(changes).filter(|(_, value)| !value.is_empty()).copied().collect()
}

/// The query with which the browser is sent back to the app.
#[track_caller]
pub fn sent_back(reply: &Reply) -> HashMap<String, String> {
    assert_eq!(reply.status, 303, "{}", reply.text());
    Url::parse(reply.header("location")).unwrap().query_pairs().into_owned().collect()
}

/// Asserts an OAuth error, and returns its description.
#[track_caller]
pub fn refused(reply: &Reply, status: u16, error: &str) -> String {
    let body = reply.json();
    assert_eq!((reply.status, body["error"].as_str()), (status, Some(error)), "{body}");
    let description = body["error_description"].as_str().unwrap();
    assert!(description.bytes().all(|byte| matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~')), "{description}");
    description.to_owned()
}
