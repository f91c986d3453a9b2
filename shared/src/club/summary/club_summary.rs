use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Need;
use crate::Result;
use crate::club::classes;
use crate::club::classes::SessionView;
use crate::club::money::plans;
use crate::club::money::plans::PlanView;
use crate::club::roster::Status;
use crate::engine::action::{About, Lookup, Permission, Reader, Risk};

#[derive(Deserialize, JsonSchema)]
pub struct ClubSummary {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub name: String,
    pub today: Date,
    pub now: String,
    pub time_zone: String,
    pub currency: String,
    pub counts: Counts,
    pub plans: Vec<PlanView>,
    pub todays_classes: Vec<SessionView>,
    pub needs_attention: Attention,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub members: usize,
    pub by_status: BTreeMap<Status, usize>,
    pub groups: usize,
    pub admins: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attention {
    /// Active and trial members with no waiver that is valid today.
    pub without_waiver: usize,
    pub minors_without_guardian: usize,
    pub overdue_payers: usize,
}

impl Lookup for ClubSummary {
    const ABOUT: About = About::new("club_summary", "Club summary", Risk::Lookup, Permission::Look).description(
        "Start here. Returns the club's name, local date, time zone and currency, its counts, plans and today's \
         classes, and what needs attention.",
    );
    type Output = Summary;

    async fn run(self, club: &Reader) -> Result<Summary> {
        let (roster, plans, todays_classes) =
            tokio::try_join!(club.roster(), plans::offered(club), classes::today(club))?;
        let tenant = club.tenant();
        let today = club.today();
        let mut by_status = BTreeMap::new();
        for member in roster.members() {
            *by_status.entry(member.membership.status).or_default() += 1;
        }
        Ok(Summary {
            name: tenant.name.clone(),
            today,
            now: club.local(club.now()),
            time_zone: tenant.zone.clone(),
            currency: tenant.currency.clone(),
            counts: Counts {
                members: roster.members().len(),
                by_status,
                groups: roster.groups().len(),
                admins: tenant.admins.len(),
            },
            plans,
            todays_classes,
            needs_attention: Attention {
                without_waiver: Need::Waiver.count(roster, today),
                minors_without_guardian: Need::Guardian.count(roster, today),
                overdue_payers: Need::Payment.count(roster, today),
            },
        })
    }
}
