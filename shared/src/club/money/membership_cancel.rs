use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subscription::{Subscription, Term};
use super::{Billing, amount};
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::members::Who;
use crate::club::roster::{Member, Status};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct MembershipCancel {
    /// An id or a whole name.
    pub member: String,
    /// The first day without membership; today unless given.
    pub effective: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cancelled {
    pub member_id: MemberId,
    pub effective: Date,
    /// As of today.
    pub status: Status,
}

impl Change for MembershipCancel {
    const ABOUT: About = About::new("membership_cancel", "Cancel a membership", Risk::Deletes, Permission::Money)
        .description(
            "Ends a member's membership and its billing, now or on a date. Their record, bookings and invoices stay, \
             and nothing is credited or refunded. For a break, pause with membership_set instead.",
        )
        .example(r#"{"member": "Zoë Müller", "effective": "2027-04-01"}"#);
    type Output = Cancelled;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Cancelled> {
        let member = club.roster().await?.find_member(&self.member).at("member")?;
        let effective = self.effective.unwrap_or(club.today());
        let mut billing = Billing::open(club, &[&member.value]).await?;
        let subscription = billing.take(member);
        if member.membership.status == Status::Cancelled && !subscription.is_live(club.today()) {
            return Err(Error::blocked("That membership is already cancelled. To restart it,")
                .advise("use membership_set.", "put them on a plan.")
                .at("member"));
        }
        for line in cancel(club, &mut billing, member, subscription, effective, plan)? {
            plan.note(line);
        }
        plan.summary(format!("Cancel the membership of {} from {effective}", member.mention()));
        billing.close(plan).await?;
        let status = plan.planned::<Member>(&member.id)?.map_or(member.membership.status, |now| now.membership.status);
        Ok(Cancelled { member_id: member.id.clone(), effective, status })
    }
}

/// The same change for several members at once, on the site.
pub struct CancelSeveral {
    pub who: Who,
    pub effective: Option<Date>,
}

impl Change for CancelSeveral {
    const ABOUT: About = MembershipCancel::ABOUT;
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let members = self.who.required(club).await?;
        let effective = self.effective.unwrap_or(club.today());
        let opened: Vec<&Member> = members.iter().map(|member| &member.value).collect();
        let mut billing = Billing::open(club, &opened).await?;
        let mut cancelled = 0;
        for &member in &members {
            let subscription = billing.take(member);
            let idle = match member.membership.status {
                Status::Cancelled => Some("already cancelled"),
                Status::Contact => Some("a contact, with no membership"),
                _ => None,
            };
            if let Some(reason) = idle.filter(|_| !subscription.is_live(club.today())) {
                plan.skip(&member.name, reason);
                billing.keep(member, &subscription, plan)?;
                continue;
            }
            let lines = cancel(club, &mut billing, member, subscription, effective, plan)?;
            let outcome = if lines.is_empty() { "on no plan".to_owned() } else { lines.join("; ").replace(".;", ";") };
            plan.detail(format!("{}: {outcome}", member.name));
            cancelled += 1;
        }
        plan.summary(format!("Cancel {} from {effective}", text::count(cancelled, "membership")));
        billing.close(plan).await.map(drop)
    }
}

/// Returns what that means for the member's billing, in words.
fn cancel<'a>(
    club: &Reader,
    billing: &mut Billing<'a>,
    member: &'a Stored<Member>,
    mut subscription: Subscription,
    effective: Date,
    plan: &mut Plan,
) -> Result<Vec<String>> {
    let today = club.today();
    let mut lines = Vec::new();
    if let Some(dropped) = subscription.next.take_if(|next| next.starts >= effective) {
        lines.push(format!("{} will not start on {}", billing.plans.name_of(&dropped.plan), dropped.starts));
    }
    // An earlier cancellation that has yet to take effect gives way to this one.
    let replaced = subscription.cancelled_from.replace(effective).filter(|&from| from > today);
    for term in subscription.current.iter_mut().chain(&mut subscription.next) {
        if replaced.is_some() && term.ends == replaced {
            term.ends = billing.plans.get(&term.plan).and_then(|plan| Term::new(plan, term.starts).ends);
        }
        term.ends = Some(term.ends.map_or(effective, |ends| ends.min(effective)));
    }
    if effective <= today {
        subscription.shown = None;
        subscription.cancelled_from = Some(subscription.terms().map(|term| term.starts).fold(effective, Date::max));
    }
    billing.put(member, &mut subscription, plan)?;

    for term in subscription.terms() {
        let name = billing.plans.name_of(&term.plan);
        lines.push(match (subscription.next_invoice(term, today), term.done_through()) {
            (Some(date), _) => format!("{name} is still billed until then, next on {date}"),
            (None, Some(through)) if through >= effective => {
                format!("{name} is already billed through {through}. Nothing is credited or refunded.")
            }
            (None, _) => format!("{name} is not billed again"),
        });
    }
    let account = billing.books.account(member.payer())?;
    let open = account.open_invoices().filter(|invoice| invoice.lines.iter().any(|line| line.member == member.id));
    let due: i64 = open.map(|invoice| invoice.due_cents()).sum();
    if due > 0 {
        lines.push(format!("{} stays due on invoices for {}", amount(club, due), member.name));
    }
    Ok(lines)
}
