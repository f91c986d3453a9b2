//! Choosing members by what they were sent.

use std::collections::HashSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Status;
use super::record::{Batch, KEPT_FOR, Mailing};
use crate::base::id::MemberId;
use crate::engine::action::{Criteria, Reader, Test, Window};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Messaged {
    /// No email or text went to them or about them
    not_messaged_since: Option<Date>,
}

impl Criteria for Messaged {
    async fn tests(self, club: &Reader) -> Result<Vec<Test<'_>>> {
        let Some(date) = self.not_messaged_since else { return Ok(Vec::new()) };
        let (since, _) = Window::day(date).instants(club)?;
        if since < club.now() - KEPT_FOR {
            let earliest = club.zone().to_datetime(club.now() - KEPT_FOR).date().tomorrow()?;
            let problem =
                format!("Messages are kept for {} days. Give a date from {earliest} on.", KEPT_FOR.as_hours() / 24);
            return Err(Error::invalid(problem).at("match.not_messaged_since"));
        }
        let batches = club.list::<Batch>(Mailing::range(since, since.max(club.now()))).await?;
        let copies = batches.iter().flat_map(|batch| &batch.copies);
        let delivered = copies.filter(|copy| matches!(copy.status, Status::Queued | Status::Sent | Status::Unknown));
        let messaged: HashSet<MemberId> = delivered.flat_map(|copy| copy.people().cloned()).collect();
        Ok(vec![Box::new(move |id: &str| !messaged.contains(id)) as Test<'_>])
    }
}
