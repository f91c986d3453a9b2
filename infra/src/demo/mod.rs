//! Made-up clubs for trying the product. Tests start from them too.

pub mod admin;
mod classes;
mod files;
mod messages;
mod money;
pub mod organisation;
mod roster;

use serde::{Deserialize, Serialize};
use shared::base::secret::Secret;
use shared::club::summary::first_steps::{FirstStep, StepSkip};
use shared::engine::pipeline;
use shared::engine::principal::{Access, Principal};
use shared::engine::queue::Worker;
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::identity::keys;
use shared::platform::services::Services;
use shared::{App, Result};

pub const ORGANISATION: &str = "riverside";
const OTHER_CLUB_MEMBERS: usize = 12;

/// The demo's credentials, in the ready file's shape.
#[derive(Clone, Serialize, Deserialize)]
pub struct Demo {
    pub admin: SignIn,
    pub keys: Keys,
    pub other_club: OtherClub,
    pub organisation: organisation::Integration,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SignIn {
    pub email: String,
    pub password: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Keys {
    pub read: String,
    pub write: String,
    pub test: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OtherClub {
    pub keys: Keys,
}

/// A club with its roster, one admin and a key of each kind.
#[derive(Clone)]
pub struct Club {
    pub id: String,
    pub account: String,
    pub admin: SignIn,
    pub keys: Keys,
}

impl Demo {
    pub async fn create(app: &App, services: &Services, members: usize) -> Result<Self> {
        let club = Club::demo(app, members).await?;
        club.add_season(app, services).await?;
        let other = Club::other(app).await?;
        let organisation = organisation::create(app, &club.account).await?;
        Ok(Self { admin: club.admin, keys: club.keys, other_club: OtherClub { keys: other.keys }, organisation })
    }
}

impl Club {
    pub async fn demo(app: &App, members: usize) -> Result<Self> {
        let kind = TenantKind::Club;
        let new =
            NewTenant { kind, slug: "demo", name: "Hudson Fencing Club", zone: "America/New_York", currency: "USD" };
        Self::create(app, new, roster::Seed { members, cast: &roster::DEMO }).await
    }

    /// It shares no name with the demo club, so a leak between the two shows.
    pub async fn other(app: &App) -> Result<Self> {
        let kind = TenantKind::Club;
        let new =
            NewTenant { kind, slug: "northside", name: "Northside Sabres", zone: "Europe/London", currency: "GBP" };
        Self::create(app, new, roster::Seed { members: OTHER_CLUB_MEMBERS, cast: &roster::OTHER }).await
    }

    async fn create(app: &App, new: NewTenant<'_>, seed: roster::Seed) -> Result<Self> {
        let tenant = Tenant::create(app, new).await?;
        let admin = SignIn { email: seed.cast.admin_email(), password: Secret::generate("").reveal()[..20].to_owned() };
        let seeded = pipeline::apply_whole(app, &Principal::operator(app, &tenant.id).await?, &seed).await?;
        let account = admin::create(app, &tenant.id, seeded.result.as_str().unwrap_or_default(), &admin).await?;
        let operator = Principal::operator(app, &tenant.id).await?;
        let key = async |name, access| {
            let made = keys::create(app, &operator, &operator.tenant().admins[0], name, access).await;
            made.map(|(_, secret)| secret.reveal().to_owned())
        };
        let keys = Keys {
            read: key("Demo read key", Access::Read).await?,
            write: key("Demo write key", Access::Write).await?,
            test: key("Demo test key", Access::Test).await?,
        };
        Ok(Self { id: tenant.id.into(), account, admin, keys })
    }

    /// Classes, check-ins, results, money, files and messages, up to today.
    pub async fn add_season(&self, app: &App, services: &Services) -> Result<()> {
        let operator = async || Principal::operator(app, &self.id).await;
        classes::seed(app, &operator().await?).await?;
        money::seed(app, &operator().await?).await?;
        files::seed(app, &operator().await?).await?;
        messages::seed(app, &operator().await?).await?;
        pipeline::apply(app, &operator().await?, &StepSkip { step: FirstStep::Rules }).await?;
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        Worker::new(app.clone(), services.clone()).run_due(deadline).await.map(drop)
    }
}
