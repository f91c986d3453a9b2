//! Pauses between attempts at something that others contend for.

use std::time::{Duration, Instant};

use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(12);
const LONGEST_PAUSE_MS: u64 = 250;

pub struct Backoff {
    started: Instant,
    ceiling_ms: u64,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { started: Instant::now(), ceiling_ms: 8 }
    }
}

impl Backoff {
    pub fn is_spent(&self) -> bool {
        self.started.elapsed() > PATIENCE
    }

    /// Sleeps for a random, growing time, or fails once the caller has waited long enough.
    pub async fn pause(&mut self) -> Result<()> {
        if self.is_spent() {
            return Err(Error::internal("gave up on a contended write"));
        }
        tokio::time::sleep(Duration::from_millis(rand::random_range(0..self.ceiling_ms))).await;
        self.ceiling_ms = LONGEST_PAUSE_MS.min(self.ceiling_ms * 2);
        Ok(())
    }
}
