use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invoices_list::InvoiceView;
use super::ledger::{Books, DAYS_TO_PAY, Invoice, Line, NewInvoice};
use super::{MAX_CENTS, MAX_TEXT_LENGTH, amount};
use crate::base::dates::check_year;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::text;
use crate::base::words::Part;
use crate::club::members::Who;
use crate::club::roster::Roster;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

const INVOICES_SHOWN: usize = 25;

#[derive(Default, Deserialize, JsonSchema)]
pub struct InvoicesCreate {
    #[serde(flatten)]
    pub who: Who,
    #[schemars(length(max = MAX_TEXT_LENGTH))]
    pub description: String,
    /// For each member, in the currency's minor unit.
    #[schemars(range(min = 1, max = MAX_CENTS))]
    pub amount_cents: Option<i64>,
    /// Instead of amount_cents: a total to share evenly.
    #[schemars(range(min = 1, max = MAX_CENTS))]
    pub split_cents: Option<i64>,
    /// In 14 days unless given.
    pub due: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    pub created: usize,
    pub total_cents: i64,
    /// The first 25.
    pub invoices: Vec<InvoiceView>,
}

impl Change for InvoicesCreate {
    const ABOUT: About = About::new("invoices_create", "Create invoices", Risk::MoneyOrMinors, Permission::Money)
        .description(
            "Charges members an amount each, or splits a total among them to the cent. Each payer gets one invoice, \
             with a line for each of their members; their credit goes to it. Sends nothing: to tell them, use \
             message_send with {{pay_link}}. Plans are billed by membership_set instead.",
        )
        .example(r#"{"match": {"query": "maya"}, "description": "Spring camp", "amount_cents": 20000}"#);
    type Output = Created;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Created> {
        let description = text::line("description", &self.description, MAX_TEXT_LENGTH).at("description")?;
        let roster = club.roster().await?;
        let members = self.who.required(club).await?;
        let shares = self.shares(club, members.len())?;
        let total_cents: i64 = shares.iter().sum();
        let due = self.due.unwrap_or(club.today().checked_add(DAYS_TO_PAY.days())?);
        check_year(due).at("due")?;
        let mut by_payer: BTreeMap<(&str, &MemberId), Vec<Line>> = BTreeMap::new();
        for (member, cents) in members.iter().zip(shares) {
            let payer = (roster.name_of(member.payer()), member.payer());
            by_payer.entry(payer).or_default().push(Line { member: member.id.clone(), cents });
        }
        let payers: Vec<&MemberId> = by_payer.keys().map(|&(_, id)| id).collect();
        let mut books = Books::open(club, &payers).await?;

        let mut invoices = Vec::new();
        let mut repeated = Vec::new();
        for ((name, payer), lines) in by_payer {
            let is_same =
                |old: &Invoice| old.description == description && old.lines == lines && old.charged_cents() > 0;
            if books.account(payer)?.invoices.iter().any(is_same) {
                repeated.push(name);
            }
            let invoice =
                books.issue(NewInvoice { payer, description: description.clone(), plan: None, due, lines })?;
            books.account(payer)?.check_size(name)?;
            let line = announce(&invoice, club, roster, plan);
            plan.detail(line);
            if invoices.len() < INVOICES_SHOWN {
                invoices.push(InvoiceView::of(&invoice, roster, club.today()));
            }
        }
        let count = text::count(payers.len(), "invoice");
        let total = amount(club, total_cents);
        plan.summary(format!("Create {count} for {}, {total} in all", text::count(members.len(), "member")));
        let lateness = if due < club.today() { ", which has passed" } else { "" };
        plan.note(format!("{description}: due {due}{lateness}. No mail is sent."));
        if !repeated.is_empty() {
            plan.note(format!("Warning: the same invoice already went to {}", text::sample(repeated.iter(), 10)));
        }
        plan.moves_money(total_cents);
        books.save(plan)?;
        Ok(Created { created: payers.len(), total_cents, invoices })
    }
}

impl InvoicesCreate {
    /// What each member is charged. The first few take the cents that do not divide.
    fn shares(&self, club: &Reader, members: usize) -> Result<Vec<i64>> {
        let count = members as i64;
        match (self.amount_cents, self.split_cents) {
            (Some(each @ 1..=MAX_CENTS), None) => Ok(vec![each; members]),
            (None, Some(total @ 1..=MAX_CENTS)) if total < count => {
                let problem = format!("{} is too little to split among {members} members.", amount(club, total));
                Err(Error::invalid(problem)
                    .advise("split_cents is in the currency's minor unit.", "")
                    .at("split_cents"))
            }
            (None, Some(total @ 1..=MAX_CENTS)) => {
                Ok((0..count).map(|place| total / count + i64::from(place < total % count)).collect())
            }
            _ => Err(Error::invalid(Part::either(
                "Give one of amount_cents (for each member) and split_cents (among them all).",
                "Give either an amount for each member or a total to share among them.",
            ))
            .at("amount_cents")),
        }
    }
}

/// Counts a new invoice's people in the plan, and returns its line for the preview. That leaves out the number,
/// which another change may take first.
pub(super) fn announce(invoice: &Invoice, club: &Reader, roster: &Roster, plan: &mut Plan) -> String {
    plan.touch(&invoice.payer);
    invoice.lines.iter().for_each(|line| plan.touch(&line.member));
    let mut said = format!("{}: {}", roster.name_of(&invoice.payer), amount(club, invoice.amount_cents()));
    match &invoice.lines[..] {
        [only] if only.member == invoice.payer => {}
        [only] => said += &format!(" for {}", roster.name_of(&only.member)),
        lines => {
            let lines =
                lines.iter().map(|line| format!("{} {}", roster.name_of(&line.member), amount(club, line.cents)));
            said += &format!(" ({})", lines.collect::<Vec<_>>().join(", "));
        }
    }
    if invoice.paid_cents > 0 {
        said += &format!(", of which their credit pays {}", amount(club, invoice.paid_cents));
    }
    said
}
