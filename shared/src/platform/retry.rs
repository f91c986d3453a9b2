//! Trying again at something that others contend for, with random, growing pauses.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(12);
const FIRST_PAUSE_MS: u64 = 8;
const LONGEST_PAUSE_MS: u64 = 250;

/// Repeats an attempt until it gives a value or an error.
pub async fn retry<T, F: Future<Output = Result<Option<T>>>>(attempt: impl Fn() -> F) -> Result<T> {
    let attempt = |()| {
        let attempt = attempt();
        async { Ok(attempt.await?.map_or(Continue(()), Break)) }
    };
    retry_from((), attempt, gave_up).await
}

/// Like [`retry`], where each attempt hands something on to the next.
pub async fn retry_from<S, T, F: Future<Output = Result<ControlFlow<T, S>>>>(
    mut state: S,
    attempt: impl Fn(S) -> F,
    give_up: fn() -> Error,
) -> Result<T> {
    let started = Instant::now();
    let mut ceiling_ms = FIRST_PAUSE_MS;
    loop {
        state = match attempt(state).await? {
            Break(value) => return Ok(value),
            Continue(_) if started.elapsed() > PATIENCE => return Err(give_up()),
            Continue(state) => state,
        };
        tokio::time::sleep(Duration::from_millis(rand::random_range(0..ceiling_ms))).await;
        ceiling_ms = LONGEST_PAUSE_MS.min(ceiling_ms * 2);
    }
}

pub fn gave_up() -> Error {
    Error::internal("gave up on a contended or throttled call")
}
