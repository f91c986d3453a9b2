use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Number;
use crate::base::id::{InvoiceId, MemberId, PaymentId};
use crate::platform::store::Record;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Payment {
    pub id: PaymentId,
    pub payer: MemberId,
    pub date: Date,
    pub cents: i64,
    pub method: Method,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Stripe's id for a card payment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub payment_intent: Option<String>,
    /// Where the money stands now.
    pub shares: Vec<Share>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refunds: Vec<Refund>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Cash,
    Check,
    Transfer,
    Other,
    // Only Stripe's webhook records these.
    Card,
}

/// The part of a payment that pays one invoice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub invoice: InvoiceId,
    pub number: Number,
    pub cents: i64,
    /// The money was left over, and not paid for this invoice.
    pub from_credit: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refund {
    pub id: String,
    pub date: Date,
    pub cents: i64,
    pub reason: Option<String>,
    pub status: RefundStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stripe_id: Option<String>,
    /// Stripe's code for what went wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// In the order in which a refund can pass through them: a bank can turn one down after it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RefundStatus {
    Pending,
    Done,
    Failed,
}

impl Payment {
    /// A pending refund counts, so that its money cannot be spent or refunded again.
    pub fn refunded_cents(&self) -> i64 {
        self.refunds.iter().filter(|refund| refund.status != RefundStatus::Failed).map(|refund| refund.cents).sum()
    }

    pub fn refundable_cents(&self) -> i64 {
        self.cents - self.refunded_cents()
    }

    /// How much of it stands on this invoice.
    pub fn cents_on(&self, invoice: &InvoiceId) -> i64 {
        self.shares.iter().filter(|share| share.invoice == *invoice).map(|share| share.cents).sum()
    }

    /// What is neither refunded nor paying an invoice.
    pub fn credit_cents(&self) -> i64 {
        self.refundable_cents() - self.shares.iter().map(|share| share.cents).sum::<i64>()
    }
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cash => "cash",
            Self::Check => "check",
            Self::Transfer => "transfer",
            Self::Other => "other",
            Self::Card => "card",
        }
    }
}

impl RefundStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}

impl Record for Payment {
    const KIND: &'static str = "payment";

    fn id(&self) -> String {
        self.id.to_string()
    }
}
