//! Choosing members by their bookings.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Choice;
use crate::Result;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::engine::action::{Criteria, Reader, Test};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Booked {
    /// Has a seat in this session
    booked_in: Option<String>,
}

impl Criteria for Booked {
    /// They still match once the session is cancelled, so that they can be written to.
    async fn tests(self, club: &Reader) -> Result<Vec<Test<'_>>> {
        let Some(given) = &self.booked_in else { return Ok(Vec::new()) };
        let choice = Choice::one(club, given).await.at("match.booked_in")?;
        let booked: HashSet<MemberId> = choice.timetable.seats(&choice.session()).booked.iter().cloned().collect();
        Ok(vec![Box::new(move |id: &str| booked.contains(id)) as Test<'_>])
    }
}
