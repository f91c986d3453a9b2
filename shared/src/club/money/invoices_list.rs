use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ledger::{Invoice, InvoiceStatus, PayerAccount, finding};
use crate::Result;
use crate::base::id::{InvoiceId, MemberId};
use crate::club::members::Who;
use crate::club::roster::{Listed, Member, Roster};
use crate::engine::action::{About, Lookup, Page, Paged, Permission, Reader, Risk, Window, WindowInput};

#[derive(Default, Deserialize, JsonSchema)]
pub struct InvoicesList {
    #[serde(flatten)]
    pub who: Who,
    /// open includes overdue and part paid.
    pub status: Option<StatusFilter>,
    #[serde(flatten)]
    pub dates: WindowInput,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StatusFilter {
    Open,
    Overdue,
    Paid,
    Credited,
    Void,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invoices {
    pub currency: String,
    /// The dates of issue that were searched. Unless dates were given, open invoices of any age are included.
    #[serde(flatten)]
    pub window: Option<Window>,
    #[serde(flatten)]
    pub page: Paged,
    pub totals: Totals,
    /// What the chosen members' payers have paid ahead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit_cents: Option<i64>,
    pub invoices: Vec<InvoiceView>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub amount_cents: i64,
    pub credited_cents: i64,
    pub paid_cents: i64,
    pub due_cents: i64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InvoiceView {
    pub id: InvoiceId,
    pub number: String,
    pub status: InvoiceStatus,
    pub payer_id: MemberId,
    pub payer: String,
    pub description: String,
    pub issued: Date,
    pub due: Date,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overdue_days: Option<i32>,
    pub amount_cents: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credited_cents: Option<i64>,
    pub paid_cents: i64,
    pub due_cents: i64,
    pub lines: Vec<LineView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineView {
    pub name: String,
    pub amount_cents: i64,
}

impl Lookup for InvoicesList {
    const ABOUT: About = About::new("invoices_list", "List invoices", Risk::Lookup, Permission::LookAtMoney)
        .description(
            "Lists invoices to or for members, with totals: every open one, and those of the last 90 days (a year \
             for a few members), or else those issued between from and to. For who is behind, pass status overdue, \
             and match.overdue_days if needed. Amounts are in the currency's minor unit.",
        )
        .example(r#"{"status": "overdue", "match": {"overdue_days": 30}}"#)
        .brief("invoices", &["number", "payer", "due", "dueCents"]);
    type Output = Invoices;

    async fn run(self, club: &Reader) -> Result<Invoices> {
        let roster = club.roster().await?;
        let today = club.today();
        let members = self.who.optional(club).await?;
        let payers = members.as_deref().map(with_relatives);
        let window = self.dates.past(club, finding::default_days(payers.as_ref()))?;
        let dates_given = self.dates.from.or(self.dates.to).is_some();
        let only_open = matches!(self.status, Some(StatusFilter::Open | StatusFilter::Overdue));
        let history =
            async { if only_open { Ok(Vec::new()) } else { finding::invoices(club, payers.as_ref(), window).await } };
        let (accounts, history) = tokio::try_join!(finding::accounts(club, payers.as_ref()), history)?;

        let open = accounts.iter().flat_map(PayerAccount::open_invoices);
        let open = open.filter(|invoice| !dates_given || window.contains(invoice.issued));
        let distinct: BTreeMap<_, _> = history.iter().chain(open).map(|invoice| (invoice.number, invoice)).collect();
        let mut invoices: Vec<&Invoice> = distinct.into_values().collect();
        invoices.retain(|invoice| self.status.is_none_or(|status| status.fits(invoice, today)));
        if let Some(members) = &members {
            let chosen: HashSet<&MemberId> = members.iter().map(|member| &member.id).collect();
            invoices.retain(|invoice| is_to_or_for(invoice, &chosen, roster));
        }
        if only_open {
            invoices.sort_by_key(|invoice| invoice.due);
        } else {
            invoices.sort_by_key(|invoice| Reverse((invoice.issued, invoice.number)));
        }
        let totals = Totals::of(&invoices);
        let (page, invoices) = self.page.of(invoices);
        Ok(Invoices {
            currency: club.tenant().currency.clone(),
            window: (dates_given || !only_open).then_some(window),
            page,
            totals,
            credit_cents: members.as_deref().map(|members| credit_of(members, &accounts)),
            invoices: invoices.into_iter().map(|invoice| InvoiceView::of(invoice, roster, today)).collect(),
        })
    }
}

/// A relative who no longer pays for a member still holds the invoices from when they did.
fn with_relatives<'a>(members: &[&'a Listed]) -> BTreeSet<&'a MemberId> {
    let household = |member: &'a Member| member.family.iter().map(|link| &link.person).chain([&member.id]);
    members.iter().flat_map(|&member| household(member)).collect()
}

/// The members themselves, and whoever pays for them.
pub(super) fn with_payers<'a>(members: &[&'a Listed]) -> BTreeSet<&'a MemberId> {
    members.iter().flat_map(|&member| [&member.id, member.payer()]).collect()
}

fn is_to_or_for(invoice: &Invoice, chosen: &HashSet<&MemberId>, roster: &Roster) -> bool {
    let is_relative = |id: &str| roster.member(id).is_some_and(|member| member.link_to(&invoice.payer).is_some());
    chosen.contains(&invoice.payer)
        || invoice.lines.iter().any(|line| chosen.contains(&line.member) && is_relative(&line.member))
}

fn credit_of(members: &[&Listed], accounts: &[PayerAccount]) -> i64 {
    let payers = with_payers(members);
    accounts.iter().filter(|account| payers.contains(&account.payer)).map(PayerAccount::credit_cents).sum()
}

impl StatusFilter {
    fn fits(self, invoice: &Invoice, today: Date) -> bool {
        match self {
            Self::Open => invoice.is_open(),
            Self::Overdue => invoice.overdue_days(today).is_some(),
            Self::Paid => invoice.status() == InvoiceStatus::Paid,
            Self::Credited => invoice.status() == InvoiceStatus::Credited,
            Self::Void => invoice.status() == InvoiceStatus::Void,
        }
    }
}

impl Totals {
    fn of(invoices: &[&Invoice]) -> Self {
        let sum = |cents: fn(&Invoice) -> i64| invoices.iter().map(|invoice| cents(invoice)).sum();
        Self {
            amount_cents: sum(Invoice::amount_cents),
            credited_cents: sum(Invoice::credited_cents),
            paid_cents: sum(|invoice| invoice.paid_cents),
            due_cents: sum(Invoice::due_cents),
        }
    }
}

impl InvoiceView {
    pub fn of(invoice: &Invoice, roster: &Roster, today: Date) -> Self {
        let lines = invoice.lines.iter();
        Self {
            id: invoice.id.clone(),
            number: invoice.number.to_string(),
            status: invoice.status(),
            payer_id: invoice.payer.clone(),
            payer: roster.name_of(&invoice.payer).to_owned(),
            description: invoice.description.clone(),
            issued: invoice.issued,
            due: invoice.due,
            overdue_days: invoice.overdue_days(today),
            amount_cents: invoice.amount_cents(),
            credited_cents: Some(invoice.credited_cents()).filter(|&cents| cents > 0),
            paid_cents: invoice.paid_cents,
            due_cents: invoice.due_cents(),
            lines: lines
                .map(|line| LineView { name: roster.name_of(&line.member).to_owned(), amount_cents: line.cents })
                .collect(),
        }
    }
}
