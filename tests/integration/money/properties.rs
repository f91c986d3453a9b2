//! Random changes, previewed together and confirmed at once through several instances.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::club::money::ledger::{EntryKind, Invoice, LedgerEntry, PayerAccount, Payment};
use shared::club::money::revenue;
use shared::club::money::revenue::RevenueBy;
use shared::engine::action::Window;
use shared::platform::store::{Range, Record};

use super::{ids, reader};
use crate::support::World;

const ROUNDS: usize = 8;
const AT_ONCE: usize = 4;

#[tokio::test(flavor = "multi_thread")]
async fn the_books_add_up_after_any_changes() {
    run(1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_books_add_up_with_a_second_seed() {
    run(2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_books_add_up_with_a_third_seed() {
    run(3).await;
}

async fn run(seed: u64) {
    let (world, mut random) = (World::with_members(5).await, Rng::with_seed(seed));
    let (key, instances) = (&world.club.keys.write, [world.other_instances(), world.other_instances()]);
    let members = ids(&world, &["Wei Chen", "Zoë Müller", "Maya Chen", "Leo Chen"]).await;
    let (mut confirmed, mut entries) = (BTreeMap::<&str, i64>::new(), BTreeSet::new());
    // Which of two clashing changes wins varies, so it goes on until each kind has been made.
    for round in 1..ROUNDS * 10 {
        let (invoices, payments) = (all::<Invoice>(&world).await, all::<Payment>(&world).await);
        let mut calls = Vec::new();
        for _ in 0..AT_ONCE {
            let (action, mut arguments) = change(&mut random, &members, &invoices, &payments);
            let reply = world.call(action, arguments.clone()).await;
            assert!(matches!(reply.status, 200 | 400 | 409), "{arguments}: {}", reply.text());
            if reply.status == 200 {
                arguments["confirm_token"] = reply.json()["confirm_token"].take();
                calls.push((action, arguments));
            }
        }
        let sends = calls.iter().zip(instances.iter().cycle());
        let replies =
            join_all(sends.map(|((action, arguments), on)| world.action(key, action, arguments).through(on).send()))
                .await;
        for ((action, arguments), reply) in calls.iter().zip(replies) {
            if reply.status == 200 {
                let cents = arguments["amount_cents"].as_i64().or(arguments["split_cents"].as_i64());
                *confirmed.entry(action).or_default() += cents.unwrap_or(0);
            } else {
                reply.problem(409, "token_stale");
            }
        }
        let now: BTreeSet<String> =
            all::<LedgerEntry>(&world).await.iter().map(|entry| json!(entry).to_string()).collect();
        assert!(now.is_superset(&entries), "an entry was changed or removed");
        entries = now;
        if round % (ROUNDS / 2) == 0 {
            check(&world, &confirmed).await;
            if round >= ROUNDS && confirmed.len() == 4 {
                return;
            }
        }
        world.advance(SignedDuration::from_hours(random.i64(1..60)));
    }
    panic!("some kind of change never happened: {confirmed:?}");
}

fn change(random: &mut Rng, members: &[String], invoices: &[Invoice], payments: &[Payment]) -> (&'static str, Value) {
    let (cents, small) = (random.i64(4..9000), random.i64(1..2500));
    let invoice = random.choice(invoices).map(|invoice| &invoice.id);
    match (random.u8(..12), invoice, random.choice(payments)) {
        (0, Some(id), _) => ("invoice_adjust", json!({ "invoice": id, "how": "void" })),
        (1 | 2, Some(id), _) => ("invoice_adjust", json!({ "invoice": id, "how": "credit", "amount_cents": small })),
        (3, Some(id), _) => ("payment_record", json!({ "invoice": id, "amount_cents": cents, "method": "cash" })),
        (4 | 5, ..) => {
            ("payment_record", json!({ "payer": members[random.usize(..2)], "amount_cents": cents, "method": "check" }))
        }
        (6..9, _, Some(payment)) => {
            let (cents, still_owed) =
                (random.i64(1..=payment.cents), [None, Some(true), Some(false)][random.usize(..3)]);
            let aim = payment.shares.first().filter(|_| cents % 2 == 0);
            let (invoice, cents) = (aim.map(|share| &share.invoice), aim.map_or(cents, |share| cents.min(share.cents)));
            let refund =
                json!({ "payment": payment.id, "invoice": invoice, "amount_cents": cents, "still_owed": still_owed });
            ("payment_refund", refund)
        }
        _ => (
            "invoices_create",
            json!({ "member_ids": members[random.usize(..4)..], "description": "Dues", "split_cents": cents }),
        ),
    }
}

async fn all<T: Record>(world: &World) -> Vec<T> {
    let stored = world.app.store.partition(&world.club.id).list::<T>(Range::all()).await.unwrap();
    stored.into_iter().map(|stored| stored.value).collect()
}

/// `confirmed` holds the sums that callers were told had been made, by action.
async fn check(world: &World, confirmed: &BTreeMap<&str, i64>) {
    let (invoices, payments, entries, accounts) = tokio::join!(
        all::<Invoice>(world),
        all::<Payment>(world),
        all::<LedgerEntry>(world),
        all::<PayerAccount>(world)
    );
    let club = reader(world).await;
    for account in &accounts {
        let ledger: i64 = entries.iter().filter(|entry| entry.payer == account.payer).map(|entry| entry.cents).sum();
        let due: i64 = invoices.iter().filter(|invoice| invoice.payer == account.payer).map(Invoice::due_cents).sum();
        let credit: i64 = payments.iter().filter(|paid| paid.payer == account.payer).map(Payment::credit_cents).sum();
        assert_eq!((due, credit), (ledger.max(0), (-ledger).max(0)), "{account:?}");
        assert_eq!((account.due_cents(), account.credit_cents()), (due, credit));
        let balance = shared::club::money::Balance::of(club.roster().await.unwrap().member(&account.payer).unwrap());
        assert_eq!(balance.map(|balance| balance.due_cents), (due > 0).then_some(due));
        assert!(account.invoices.iter().all(|copy| invoices.contains(copy)));
        assert!(account.payments.iter().all(|copy| payments.contains(copy)));
    }
    for invoice in &invoices {
        let shares = payments.iter().flat_map(|payment| &payment.shares).filter(|share| share.invoice == invoice.id);
        assert_eq!(shares.map(|share| share.cents).sum::<i64>(), invoice.paid_cents);
        assert!(invoice.due_cents() >= 0 && invoice.paid_cents >= 0, "{invoice:?}");
    }
    assert!(payments.iter().all(|payment| payment.refunded_cents() <= payment.cents && payment.credit_cents() >= 0));
    let numbers: BTreeSet<String> = invoices.iter().map(|invoice| invoice.number.to_string()).collect();
    assert_eq!(numbers, (0..invoices.len()).map(|n| format!("INV-{}", 1001 + n)).collect());

    let sum = |kind| entries.iter().filter(|entry| entry.kind == kind).map(|entry| entry.cents.abs()).sum::<i64>();
    let told = ["invoices_create", "payment_record", "payment_refund"]
        .map(|action| confirmed.get(action).copied().unwrap_or(0));
    assert_eq!([EntryKind::Invoice, EntryKind::Payment, EntryKind::Refund].map(sum), told);
    let window = Window::new("2027-01-01".parse().unwrap(), club.today()).unwrap();
    let totals = json!(revenue::report(&club, window, RevenueBy::Day).await.unwrap().totals);
    assert_eq!([&totals["invoicedCents"], &totals["receivedCents"], &totals["refundedCents"]], told);
    assert_eq!(totals["creditedCents"], sum(EntryKind::CreditNote));
}
