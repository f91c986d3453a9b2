//! An organisation, with a token that has every scope.

use club_office::demo::{admin, organisation};
use jiff::Timestamp;
use serde_json::{Value, json};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline;
use shared::engine::pipeline::{Committed, Plan, Planner};
use shared::engine::principal::Principal;
use shared::engine::tenant::{Admin, NewTenant, Tenant, TenantKind};
use shared::identity::oauth::{TOKEN_PATH, integrations, scope};
use shared::supporter::changes::{AddMembership, SaveClub, SaveContact, SaveDonation};
use shared::supporter::{Batch, ClubDetails, ContactDetails, Gift, MembershipState};

use crate::accounts::Browser;
use crate::mcp::Mcp;
use crate::support::World;

pub struct Charity<'a> {
    pub world: &'a World,
    pub id: String,
    pub url: String,
    pub token: String,
}

/// A succeeded, anonymous gift in pounds.
pub fn gift(amount_cents: i64, created_at: Timestamp) -> Gift {
    Gift::new(created_at, amount_cents, "GBP")
}

pub fn ids(page: &Value) -> Vec<String> {
    page["items"].as_array().unwrap().iter().map(|item| item["id"]["id"].as_str().unwrap().to_owned()).collect()
}

pub async fn request_token(world: &World, url: &str, id: &str, secret: &str) -> Option<String> {
    let form = [("grant_type", "client_credentials"), ("client_id", id), ("client_secret", secret)];
    let reply = world.request("POST", &format!("{url}{TOKEN_PATH}")).form(&form).send().await;
    reply.json()["access_token"].as_str().map(str::to_owned)
}

impl<'a> Charity<'a> {
    /// The demo's `riverside`.
    pub async fn demo(world: &'a World) -> Self {
        organisation::create(&world.app, &world.club.account).await.unwrap();
        Self::of(world, &Tenant::by_slug(&world.app, "riverside").await.unwrap().unwrap()).await
    }

    /// `riverside` or `hillside`, with no records. The demo club's admin runs it.
    pub async fn empty(world: &'a World, slug: &str) -> Self {
        let (kind, name) = (TenantKind::Organisation, "Riverside Food Bank");
        let new = NewTenant { kind, slug, name, zone: "Europe/London", currency: "GBP" };
        let tenant = Tenant::create(&world.app, new).await.unwrap();
        let runs_it = Admin { account: world.club.account.clone().into(), member: None };
        admin::appoint(&world.app, &tenant.id, runs_it).await.unwrap();
        Self::of(world, &tenant).await
    }

    async fn of(world: &'a World, tenant: &Tenant) -> Self {
        let mut charity =
            Self { world, id: tenant.id.to_string(), url: tenant.url(&world.app.config), token: String::new() };
        charity.token = charity.token_with(&scope::SUPPORTER.map(|scope| scope.name)).await;
        charity
    }

    pub async fn token_with(&self, scopes: &[&str]) -> String {
        let scopes = scopes.iter().map(|&scope| scope.to_owned()).collect();
        let made = integrations::create(&self.world.app, &self.operator().await, "Tests", scopes).await;
        let (integration, secret) = made.unwrap();
        request_token(self.world, &self.url, &integration.id, secret.reveal()).await.unwrap()
    }

    pub fn mcp(&self) -> Mcp<'a> {
        self.mcp_with(&self.token)
    }

    pub fn mcp_with(&self, token: &str) -> Mcp<'a> {
        Mcp::at(self.world, &format!("{}/mcp", self.url), token)
    }

    pub async fn browser(&self) -> Browser<'a> {
        Browser::signed_in(self.world, &self.url, &self.world.club.admin).await
    }

    /// A second passes with each call, which keeps a long test within the rate limits.
    pub async fn data(&self, tool: &str, arguments: Value) -> Value {
        self.world.advance(jiff::SignedDuration::from_secs(1));
        self.mcp().data(tool, arguments).await
    }

    /// A tool error's `structuredContent`.
    pub async fn error(&self, tool: &str, arguments: Value) -> Value {
        let mut result = self.mcp().tool(tool, arguments).await;
        assert_eq!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    /// The items of every page.
    pub async fn all(&self, tool: &str, mut arguments: Value) -> Value {
        let mut items = Vec::new();
        loop {
            let mut page = self.data(tool, arguments.clone()).await;
            let on_page = page["items"].as_array_mut().unwrap();
            assert!(!on_page.is_empty() || items.is_empty(), "a cursor led to an empty page");
            items.append(on_page);
            if page["next_cursor"].is_null() {
                return json!({ "items": items });
            }
            arguments["cursor"] = page["next_cursor"].take();
        }
    }

    pub async fn operator(&self) -> Principal {
        Principal::operator(&self.world.app, &self.id).await.unwrap()
    }

    pub async fn apply(&self, change: &dyn Planner) -> shared::Result<Committed> {
        pipeline::apply_whole(&self.world.app, &self.operator().await, change).await
    }

    /// The id of the record that the change saved.
    pub async fn save(&self, change: &dyn Planner) -> String {
        self.apply(change).await.unwrap().result.as_str().unwrap().rsplit('/').next().unwrap().to_owned()
    }

    pub async fn add_club(&self, name: &str) -> String {
        self.save(&SaveClub { id: None, details: ClubDetails::new(name, "GBP") }).await
    }

    pub async fn add_contact(&self, name: &str) -> String {
        let details = ContactDetails { name: Some(name.to_owned()), ..ContactDetails::default() };
        self.save(&SaveContact { id: None, details }).await
    }

    pub async fn add_membership(&self, club: &str, contact: &str) -> String {
        let (club, contact) = (club.to_owned(), contact.to_owned());
        self.save(&AddMembership {
            club: club.into(),
            contact: contact.into(),
            state: MembershipState::Active,
            ambassador: true,
        })
        .await
    }

    pub async fn add_donation(&self, gift: Gift) -> String {
        self.save(&SaveDonation { id: None, gift }).await
    }
}

/// Many donations in one change. It returns their ids.
pub struct AddDonations(pub Vec<Gift>);

impl Change for AddDonations {
    const ABOUT: About = About::new("test_donations", "Add donations", Risk::ChangesData, Permission::Administer);
    type Output = Vec<String>;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> shared::Result<Vec<String>> {
        let mut batch = Batch::start(organisation).await?;
        let ids = self.0.iter().map(|gift| Ok(batch.save_donation(plan, None, None, gift.clone())?.id.into()));
        let ids = ids.collect::<shared::Result<_>>()?;
        batch.finish(plan).await?;
        Ok(ids)
    }
}
