//! Whether a change to a subscription has someone billed who would not have been, as resuming does, or putting off a
//! cancellation, or undoing one.

use jiff::civil::Date;

use super::subscription::{Pause, Subscription, Term};
use crate::engine::pipeline::deeds::{Deed, Judged};

impl Judged for Subscription {
    fn deeds(before: Option<&Self>, after: Option<&Self>, today: Date) -> Vec<Deed> {
        let none = Self::default();
        let (old, new) = (before.unwrap_or(&none), after.unwrap_or(&none));
        let was_to_be_billed = |(term, ends): &(&Term, Date)| {
            let is_same = |old: &Term| old.plan == term.plan && old.starts == term.starts;
            stretches(old)
                .any(|(old, old_ends)| is_same(old) && old.periods_done <= term.periods_done && *ends <= old_ends)
        };
        let bills_more = !stretches(new).all(|stretch| was_to_be_billed(&stretch))
            || (new.is_live(today) && old.pause.is_some_and(|pause| !is_kept(pause, new.pause, today)));
        let last_end = |subscription| stretches(subscription).map(|(_, ends)| ends).max();
        let ends_sooner = old.is_live(today) && last_end(new) < last_end(old);
        Vec::from_iter(bills_more.then_some(Deed::Bills).into_iter().chain(ends_sooner.then_some(Deed::Ends)))
    }
}

/// Each term, with the first day that it does not bill for.
fn stretches(subscription: &Subscription) -> impl Iterator<Item = (&Term, Date)> {
    let end = |term: &Term| term.ends.unwrap_or(Date::MAX);
    let handover = subscription.next.as_ref().map_or(Date::MAX, |next| next.starts);
    let current = subscription.current.as_ref().map(|term| (term, end(term).min(handover)));
    current.into_iter().chain(subscription.next.as_ref().map(|term| (term, end(term))))
}

/// Whether all that is left of a pause is still paused.
fn is_kept(old: Pause, new: Option<Pause>, today: Date) -> bool {
    let (first, last) = (old.from.max(today), old.until.unwrap_or(Date::MAX));
    last < first || new.is_some_and(|new| new.covers(first) && new.covers(last))
}
