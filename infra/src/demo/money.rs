//! The demo club's plans, and four months of their invoices and payments.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use shared::base::id::MemberId;
use shared::club::money::Billing;
use shared::club::money::ledger::{Invoice, Method, NewPayment};
use shared::club::money::plan_save::PlanSave;
use shared::club::money::plans::Interval;
use shared::club::money::subscription::{Subscription, Term};
use shared::club::roster::{Member, Status};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline;
use shared::engine::pipeline::Plan;
use shared::engine::principal::Principal;
use shared::platform::store::Stored;
use shared::{App, Result};

const PLANS: [(&str, Interval, i64, Option<u8>); 3] = [
    ("Monthly", Interval::Monthly, 12_000, None),
    ("Yearly", Interval::Yearly, 120_000, None),
    ("Beginners' course", Interval::OneOff, 18_000, Some(6)),
];
const MONTHS: i32 = 4;
/// A larger club takes no longer to make.
const MOST_BILLED: usize = 150;

pub(super) async fn seed(app: &App, operator: &Principal) -> Result<()> {
    for (name, interval, price_cents, months) in PLANS {
        let plan = PlanSave { id: None, name: name.to_owned(), interval, price_cents, months, closed: false };
        pipeline::apply(app, &operator.refreshed(app).await?, &plan).await?;
    }
    pipeline::apply_whole(app, &operator.refreshed(app).await?, &Season).await.map(drop)
}

struct Season;

impl Change for Season {
    const ABOUT: About =
        About::new("demo_money", "Add the demo's invoices and payments", Risk::MoneyOrMinors, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo("The demo's own data has no undo.");
        let roster = club.roster().await?;
        // The people named in the docs are in one group each, and are left with clean books to try things on.
        let billed =
            roster.members().filter(|member| member.membership.status == Status::Active && member.groups.len() > 1);
        let mut members: Vec<&Stored<Member>> = billed.map(|member| &**member).collect();
        members.sort_by_key(|member| roster.name_of(member.payer()));
        members.truncate(MOST_BILLED);
        let opened: Vec<&Member> = members.iter().map(|member| &member.value).collect();
        let mut billing = Billing::open(club, &opened).await?;

        // Each household has a place in this list, which decides its plan and how well it pays.
        let mut payers: Vec<&MemberId> = members.iter().map(|member| member.payer()).collect();
        payers.dedup();
        let place = |payer: &str| payers.iter().position(|&other| other == payer).unwrap_or(0);
        let first_day = club.today().first_of_month().checked_sub((MONTHS - 1).months())?;
        let mut subscriptions = Vec::new();
        for member in &members {
            let (name, ..) = PLANS[[0, 0, 1, 0, 0, 2][place(member.payer()) % 6]];
            let starts = first_day.checked_add((place(member.payer()) as i32 / 2 % 2).months())?;
            let term = Term::new(billing.plans.find(name)?, starts);
            subscriptions.push(Subscription { next: Some(term), ..Subscription::new(&member.id) });
        }

        let mut to_pay: BTreeMap<Date, Vec<Invoice>> = BTreeMap::new();
        let days: BTreeSet<Date> = (first_day.series(1.day()).take_while(|&day| day <= club.today()))
            .filter(|day| matches!(day.day(), 1 | 4 | 9 | 13))
            .collect();
        for day in days {
            billing.books.turn_to(day).await?;
            for (&member, subscription) in members.iter().zip(&mut subscriptions) {
                billing.charge(member, subscription.advance(day));
            }
            for invoice in billing.issue()? {
                let place = place(&invoice.payer);
                let month = (day - first_day).get_days() / 28;
                let has_stopped_paying = (place % 8 == 1 && month >= 1) || (place % 8 == 4 && month >= 2);
                if !has_stopped_paying {
                    to_pay.entry(day.checked_add([3, 8, 12][place % 3].days())?).or_default().push(invoice);
                }
            }
            for invoice in to_pay.remove(&day).unwrap_or_default() {
                let method =
                    [Method::Check, Method::Transfer, Method::Cash, Method::Transfer][place(&invoice.payer) % 4];
                billing.books.receive(NewPayment {
                    payer: &invoice.payer,
                    invoice: Some(&invoice.id),
                    cents: invoice.due_cents(),
                    method,
                    reference: (method == Method::Transfer).then(|| invoice.number.to_string()),
                    payment_intent: None,
                })?;
            }
        }
        for (&member, subscription) in members.iter().zip(&mut subscriptions) {
            billing.put(member, subscription, plan)?;
        }
        billing.close(plan).await.map(drop)
    }
}
