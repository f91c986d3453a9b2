//! What an action sees: one tenant's records, at one time.

use std::ops::Deref;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tokio::sync::OnceCell;

use crate::base::config::Config;
use crate::club::roster::Roster;
use crate::engine::principal::Principal;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::files::Area;
use crate::platform::store::Partition;
use crate::{App, Error, Result};

/// Bound to the principal's tenant, so another tenant's record is simply not found. It cannot write.
pub struct Reader {
    app: App,
    principal: Principal,
    records: Partition,
    now: Timestamp,
    zone: TimeZone,
    roster: OnceCell<Arc<Roster>>,
}

impl Reader {
    pub fn new(app: &App, principal: &Principal) -> Result<Self> {
        let records = app.store.partition(&principal.tenant().id);
        Ok(Self {
            app: app.clone(),
            principal: principal.clone(),
            records: if principal.actor().is_program() { records.without_private() } else { records },
            now: app.clock.now(),
            zone: principal.tenant().time_zone()?,
            roster: OnceCell::new(),
        })
    }

    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn tenant(&self) -> &Tenant {
        self.principal.tenant()
    }

    pub fn config(&self) -> &Config {
        &self.app.config
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn today(&self) -> Date {
        self.zone.to_datetime(self.now).date()
    }

    /// A time as the club's clocks show it, with the offset: `2027-03-09T18:00:00-05:00`.
    pub fn local(&self, time: Timestamp) -> String {
        time.display_with_offset(self.zone.to_offset(time)).to_string()
    }

    /// The address of one of the tenant's admin pages. Clubs share a host, so theirs name the club.
    pub fn page_url(&self, path: &str) -> String {
        let tenant = self.tenant();
        let page = format!("{}{path}", tenant.url(&self.app.config));
        if tenant.kind == TenantKind::Club { format!("{page}?club={}", tenant.slug) } else { page }
    }

    /// Members and groups. It costs no wait unless another instance has changed them.
    pub async fn roster(&self) -> Result<&Roster> {
        Ok(self.roster.get_or_try_init(|| self.app.rosters.current(&self.app.store, self.tenant())).await?)
    }

    pub async fn file(&self, area: Area, name: &str) -> Result<Option<Vec<u8>>> {
        if area == Area::Private && self.principal.actor().is_program() {
            return Err(Error::internal("an action tried to read a private file for a key"));
        }
        self.app.files.get(&area.path(&self.tenant().id, name)).await
    }
}

impl Deref for Reader {
    type Target = Partition;

    fn deref(&self) -> &Partition {
        &self.records
    }
}
