//! Ids such as `inv_20270301_k3x9p2m7qa_004`: the date, the payer, and the place in the payer's ledger.
//!
//! So a span of dates is a range of ids, and an id alone tells which account to read along with its record.

use jiff::civil::Date;

use crate::club::roster::ID_PREFIX as MEMBER;
use crate::engine::action::Window;
use crate::platform::store::Range;

pub const INVOICE: &str = "inv_";
pub const PAYMENT: &str = "pay_";

pub fn new(prefix: &str, date: Date, payer: &str, position: u32) -> String {
    format!("{}_{}_{position:03}", day(prefix, date), payer.trim_start_matches(MEMBER))
}

pub fn range(prefix: &str, window: Window) -> Range {
    Range::between(day(prefix, window.from), day(prefix, window.to))
}

/// Only a hint, since a merge of members moves records to another payer.
pub fn first_payer(id: &str) -> Option<String> {
    id.split('_').nth(2).map(|tail| format!("{MEMBER}{tail}"))
}

fn day(prefix: &str, date: Date) -> String {
    format!("{prefix}{}", date.strftime("%Y%m%d"))
}
