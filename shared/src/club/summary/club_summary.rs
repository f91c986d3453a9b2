use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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
    /// For each count of people, by its name or status, the match that lists them.
    pub matches: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Without contacts, such as parents.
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
         classes, and what needs attention, with the match that lists each count.",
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
        let memberships = Vec::from_iter(Status::ALL.into_iter().filter(|&status| status != Status::Contact));
        let named = [
            ("members", json!({ "status": memberships })),
            ("admins", json!({ "admins": true })),
            ("withoutWaiver", Need::Waiver.filter(today)),
            ("minorsWithoutGuardian", Need::Guardian.filter(today)),
            ("overduePayers", Need::Payment.filter(today)),
        ];
        let of_statuses = by_status.keys().map(|status: &Status| (status.name(), json!({ "status": [status] })));
        let matches = named.into_iter().chain(of_statuses).map(|(name, filter)| (name.to_owned(), filter)).collect();
        Ok(Summary {
            matches,
            name: tenant.name.clone(),
            today,
            now: club.local(club.now()),
            time_zone: tenant.zone.clone(),
            currency: tenant.currency.clone(),
            counts: Counts {
                members: memberships.iter().filter_map(|status| by_status.get(status)).sum(),
                by_status,
                groups: roster.groups().len(),
                admins: roster.members().filter(|member| tenant.is_admin_member(&member.id)).count(),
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
