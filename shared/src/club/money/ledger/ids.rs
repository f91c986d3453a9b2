//! Ids such as `inv_20270301_k3x9p2m7qa_004`: the date, the payer, and the place in the payer's ledger.
//!
//! So a span of dates is a range of ids, and an id alone tells which account to read along with its record.

use jiff::civil::Date;

use crate::base::id::{Id, MemberId};
use crate::engine::action::Window;
use crate::platform::store::Range;

pub fn new<I: Id>(date: Date, payer: &MemberId, position: u32) -> I {
    format!("{}_{}_{position:03}", day(I::PREFIX, date), payer.trim_start_matches(MemberId::PREFIX)).into()
}

pub fn range(prefix: &str, window: Window) -> Range {
    Range::between(day(prefix, window.from), day(prefix, window.to))
}

/// Only a hint, since a merge of members moves records to another payer.
pub fn first_payer(id: &str) -> Option<MemberId> {
    id.split('_').nth(2).map(|tail| format!("{}{tail}", MemberId::PREFIX).into())
}

fn day(prefix: &str, date: Date) -> String {
    format!("{prefix}{}", date.strftime("%Y%m%d"))
}
