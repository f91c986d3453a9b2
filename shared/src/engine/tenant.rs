//! A tenant is a club or a supporter organisation. Its head record is read on every request and
//! version-checked by every change, which puts all of a tenant's changes in one order.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::pipeline::{Job, WentAhead};
use crate::base::config::Address;
use crate::base::contact_details::refuse_contact_details;
use crate::base::id::{AccountId, TenantId};
use crate::base::{id, text};
use crate::engine::action::Risk;
use crate::engine::queue;
use crate::engine::queue::daily::Daily;
use crate::platform::store::{FIRST_FORMAT, Migration, Range, Record, Stored, Write};
use crate::{App, Error, Result};

/// Keeps the head within one read unit.
pub const MAX_ADMINS: usize = 25;
const DIRECTORY: &str = "directory";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TenantKind {
    Club,
    Organisation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tenant {
    /// Also the partition key of all its records.
    pub id: TenantId,
    pub kind: TenantKind,
    pub slug: String,
    pub name: String,
    /// An IANA name.
    pub zone: String,
    /// An ISO 4217 code.
    pub currency: String,
    pub created_at: Timestamp,
    pub suspended: bool,
    pub admins: Vec<Admin>,
    pub rules: Rules,
    /// Only the pipeline writes this.
    pub state: State,
}

/// An account that runs a tenant. In a club it is tied to a member record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Admin {
    pub account: AccountId,
    pub member: Option<String>,
}

/// What the club allows its keys and apps, from Settings → Assistant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub tools_off: BTreeSet<String>,
    /// The most people that one change may touch.
    pub max_audience: Option<usize>,
    pub max_amount_cents: Option<i64>,
    pub approval_for: BTreeSet<Risk>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Grows with every commit.
    pub revision: u64,
    /// The XOR of the roster items' versions: a cached roster with the same sum is current.
    pub roster_sum: u64,
    pub roster_items: u64,
    /// A change too large for one transaction, which is being saved.
    pub job: Option<Job>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub went_ahead: Option<WentAhead>,
}

impl State {
    /// Starting from the time keeps revisions growing when a tenant is restored from a backup.
    pub fn starting_at(now: Timestamp) -> Self {
        Self { revision: now.as_millisecond().unsigned_abs(), ..Self::default() }
    }
}

impl Record for Tenant {
    const KIND: &'static str = "tenant";
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        String::new()
    }

    fn format(&self) -> u32 {
        if self.state.job.as_ref().is_some_and(Job::is_staged) { 2 } else { FIRST_FORMAT }
    }
}

/// A tenant's line in the directory, which also keeps slugs unique.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    pub slug: String,
    pub tenant: TenantId,
}

impl Record for Listing {
    const KIND: &'static str = "slug";

    fn id(&self) -> String {
        self.slug.clone()
    }
}

pub struct NewTenant<'a> {
    pub kind: TenantKind,
    pub slug: &'a str,
    pub name: &'a str,
    pub zone: &'a str,
    pub currency: &'a str,
}

impl Tenant {
    pub async fn create(app: &App, new: NewTenant<'_>) -> Result<Self> {
        if new.kind == TenantKind::Organisation {
            refuse_contact_details("name", new.name)?;
            refuse_contact_details("slug", new.slug)?;
        }
        let zone = TimeZone::get(new.zone).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
        let currency = iso_currency::Currency::from_code(&new.currency.to_uppercase());
        let tenant = Self {
            id: id::random(TenantId::PREFIX).into(),
            kind: new.kind,
            slug: checked_slug(new.slug)?,
            name: text::line("name", new.name, 120)?,
            zone: zone.ok_or_else(|| Error::invalid("Unknown time zone. Use a name such as America/New_York."))?,
            currency: currency
                .ok_or_else(|| Error::invalid("Unknown currency. Use a code such as USD."))?
                .code()
                .into(),
            created_at: app.clock.now(),
            suspended: false,
            admins: Vec::new(),
            rules: Rules::default(),
            state: State::starting_at(app.clock.now()),
        };
        tenant.open(app).await?;
        Ok(tenant)
    }

    /// Stores the head, takes the slug and starts the daily work.
    pub async fn open(&self, app: &App) -> Result<()> {
        let listing = Listing { slug: self.slug.clone(), tenant: self.id.clone() };
        let writes = [
            app.store.partition(DIRECTORY).save(None, &listing)?,
            app.store.partition(&self.id).save(None, self)?,
            queue::enqueue(&app.store, &self.id, &Daily, Daily::next_run(self, app.clock.now())?)?,
        ];
        if !app.store.commit(&writes).await?.is_done() {
            return Err(Error::blocked(format!("\"{}\" already exists. Choose another slug.", self.slug)));
        }
        Ok(())
    }

    /// For whoever opens a mailed link. It outlasts a suspension, and a new one would not help.
    pub fn check_open_to_links(&self) -> Result<()> {
        if self.suspended {
            return Err(Error::blocked(format!(
                "{} is suspended on this service for now. Keep this link, and try it again later.",
                self.name
            )));
        }
        Ok(())
    }

    /// The write that frees the slug.
    pub fn unlisting(&self, app: &App) -> Write {
        app.store.partition(DIRECTORY).discard::<Listing>(&self.slug)
    }

    pub async fn load(app: &App, id: &str) -> Result<Option<Stored<Self>>> {
        if id.is_empty() { Ok(None) } else { app.store.partition(id).get("").await }
    }

    pub async fn by_slug(app: &App, slug: &str) -> Result<Option<Stored<Self>>> {
        match app.store.partition(DIRECTORY).get::<Listing>(slug).await? {
            Some(listing) => Self::load(app, &listing.tenant).await,
            None => Ok(None),
        }
    }

    /// The organisation whose own address this host is, unless it is suspended.
    pub async fn organisation_at(app: &App, host: &str) -> Result<Option<Stored<Self>>> {
        let Some(Address::Organisation { slug }) = app.config.address_of(host) else { return Ok(None) };
        let tenant = Self::by_slug(app, &slug).await?;
        Ok(tenant.filter(|tenant| tenant.kind == TenantKind::Organisation && !tenant.suspended))
    }

    pub async fn directory(app: &App) -> Result<Vec<Stored<Listing>>> {
        app.store.partition(DIRECTORY).list(Range::all()).await
    }

    /// The origin of its admin pages and API.
    pub fn url(&self, config: &crate::base::config::Config) -> String {
        let own = (self.kind == TenantKind::Organisation).then(|| config.organisation_url(&self.slug));
        own.flatten().unwrap_or_else(|| config.url.clone())
    }

    pub fn time_zone(&self) -> Result<TimeZone> {
        TimeZone::get(&self.zone).map_err(Error::internal)
    }

    pub fn admin(&self, account: &str) -> Option<&Admin> {
        self.admins.iter().find(|admin| admin.account == account)
    }

    pub fn is_admin_member(&self, member: &str) -> bool {
        self.admins.iter().any(|admin| admin.member.as_deref() == Some(member))
    }
}

/// A slug can become a host name's label.
fn checked_slug(slug: &str) -> Result<String> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if !(1..=40).contains(&slug.len()) || !slug.bytes().all(allowed) || slug.starts_with('-') || slug.ends_with('-') {
        return Err(Error::invalid("A slug is 1 to 40 lower-case letters, digits and inner hyphens."));
    }
    Ok(slug.to_owned())
}
