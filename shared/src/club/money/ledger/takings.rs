use std::collections::BTreeMap;
use std::ops::AddAssign;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Method;
use crate::base::id::PlanId;
use crate::platform::store::Record;

/// The sums of one day's entries, so that a report reads one small record a day whatever the club's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Takings {
    pub date: Date,
    /// By the plan's id, which is empty for other invoices.
    pub billed: BTreeMap<PlanId, Billed>,
    pub cash: BTreeMap<Method, Cash>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Billed {
    pub invoiced_cents: i64,
    /// Credit notes and voids.
    pub credited_cents: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cash {
    pub received_cents: i64,
    pub refunded_cents: i64,
}

impl Cash {
    pub fn net_cents(self) -> i64 {
        self.received_cents - self.refunded_cents
    }
}

impl AddAssign for Billed {
    fn add_assign(&mut self, other: Self) {
        self.invoiced_cents += other.invoiced_cents;
        self.credited_cents += other.credited_cents;
    }
}

impl AddAssign for Cash {
    fn add_assign(&mut self, other: Self) {
        self.received_cents += other.received_cents;
        self.refunded_cents += other.refunded_cents;
    }
}

impl Record for Takings {
    const KIND: &'static str = "takings";

    fn id(&self) -> String {
        self.date.to_string()
    }
}
