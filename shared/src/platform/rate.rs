//! Rate limits across all instances, in fixed windows that start on a multiple of their length.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;

use crate::base::clock::Clock;
use crate::base::error::Kind;
use crate::platform::store::Store;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub most: u32,
    pub window_seconds: i64,
}

impl Limit {
    pub const fn per_minute(most: u32) -> Self {
        Self { most, window_seconds: 60 }
    }

    pub const fn per_hour(most: u32) -> Self {
        Self { most, window_seconds: 3600 }
    }
}

/// Where a budget stands after a charge.
#[must_use]
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub allowed: bool,
    pub remaining: u64,
    /// Unix seconds.
    pub window_ends: i64,
    pub retry_after_seconds: i64,
}

impl Usage {
    pub fn or_refuse(self, reason: &str) -> Result<()> {
        if self.allowed {
            return Ok(());
        }
        let Self { retry_after_seconds, .. } = self;
        let message = format!("{reason} Try again in {retry_after_seconds} seconds.");
        Err(Error::new(Kind::RateLimited { retry_after_seconds }, message))
    }
}

pub struct Limiter {
    store: Store,
    clock: Clock,
    /// Budgets known to be spent, with their windows' ends, so that a flood costs no more writes.
    spent: Mutex<HashMap<String, i64>>,
}

impl Limiter {
    pub(crate) fn new(store: Store, clock: Clock) -> Self {
        Self { store, clock, spent: Mutex::default() }
    }

    /// `budget` is stored, so hash any personal data in it.
    pub async fn charge(&self, budget: &str, limit: Limit, amount: u32) -> Result<Usage> {
        let now = self.clock.now().as_second();
        let window_ends = now - now.rem_euclid(limit.window_seconds) + limit.window_seconds;
        let mut usage = Usage { allowed: false, remaining: 0, window_ends, retry_after_seconds: window_ends - now };
        let counter = format!("{budget}#{window_ends}");
        if self.spent.lock().unwrap_or_else(PoisonError::into_inner).contains_key(&counter) {
            return Ok(usage);
        }
        let total = self.store.add_to_counter(&counter, amount, Timestamp::from_second(window_ends)?).await?;
        usage.allowed = total <= u64::from(limit.most);
        usage.remaining = u64::from(limit.most).saturating_sub(total);
        if !usage.allowed {
            let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
            spent.retain(|_, ends| *ends > now);
            spent.insert(counter, window_ends);
        }
        Ok(usage)
    }
}
