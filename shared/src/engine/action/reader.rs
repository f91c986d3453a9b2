//! What an action sees: one tenant's records, at one time.

use std::any::Any;
use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tokio::sync::OnceCell;

use super::sight::CallersSight;
use crate::base::config::Config;
use crate::engine::principal::Caller;
use crate::engine::rights::Private;
use crate::engine::roster::InMemory;
use crate::engine::subject::{Subject, Subjects};
use crate::engine::tenant::{Tenant, TenantKind};
use crate::platform::files::Area;
use crate::platform::store::Partition;
use crate::{App, Error, Result};

/// Bound to the caller's tenant and people, so anyone else's record is simply not found. It cannot write.
pub struct Reader {
    app: App,
    sight: Arc<CallersSight>,
    records: Partition,
    now: Timestamp,
    zone: TimeZone,
    /// The whole roster, and the part that the caller sees.
    rosters: OnceCell<[Arc<dyn Any + Send + Sync>; 2]>,
}

impl Reader {
    pub fn new(app: &App, caller: &impl Borrow<Caller>) -> Result<Self> {
        Self::open(app, caller.borrow(), false)
    }

    pub(in crate::engine) fn for_planning(app: &App, caller: &Caller) -> Result<Self> {
        Self::open(app, caller, true)
    }

    fn open(app: &App, caller: &Caller, is_planning: bool) -> Result<Self> {
        let sight =
            CallersSight { caller: caller.clone(), subjects: app.subjects, read: is_planning.then(Mutex::default) };
        let sight = Arc::new(sight);
        Ok(Self {
            app: app.clone(),
            records: app.store.partition(&caller.tenant().id).seen_through(sight.clone()),
            sight,
            now: app.clock.now(),
            zone: caller.tenant().time_zone()?,
            rosters: OnceCell::new(),
        })
    }

    pub(in crate::engine) fn kinds_read(&self) -> BTreeSet<String> {
        self.sight.read().map(|read| read.kinds.clone()).unwrap_or_default()
    }

    pub fn caller(&self) -> &Caller {
        &self.sight.caller
    }

    pub fn tenant(&self) -> &Tenant {
        self.caller().tenant()
    }

    pub fn sees(&self, person: &str) -> bool {
        self.caller().rights().people.include(person)
    }

    pub fn sees_everything_private(&self) -> bool {
        self.caller().rights().private == Private::Everything
    }

    pub fn declarations(&self) -> &'static Subjects {
        self.app.subjects
    }

    /// Those that this kind of tenant has.
    pub fn subjects(&self) -> impl Iterator<Item = &'static Subject> + use<> {
        self.app.subjects.of(self.tenant().kind)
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

    /// The whole roster, and the part that the caller sees. It costs no wait unless another instance has changed it.
    pub(crate) async fn rosters<R: InMemory>(&self) -> Result<(&R, &R)> {
        let [whole, seen] = self.rosters.get_or_try_init(|| self.read_rosters::<R>()).await?;
        whole.downcast_ref().zip(seen.downcast_ref()).ok_or_else(|| Error::internal("a tenant has two kinds of roster"))
    }

    async fn read_rosters<R: InMemory>(&self) -> Result<[Arc<dyn Any + Send + Sync>; 2]> {
        let whole = self.app.rosters.current::<R>(&self.app, self.tenant()).await?;
        if self.caller().rights().people.limit().is_none() {
            return Ok([whole.clone(), whole]);
        }
        let seen = R::part_of(&whole, &self.caller().rights().people, &self.records)?;
        Ok([whole, Arc::new(seen)])
    }

    pub async fn file(&self, area: Area, name: &str) -> Result<Option<Vec<u8>>> {
        if area == Area::Private && !self.sees_everything_private() {
            return Err(Error::internal("the caller may not read private files"));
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
