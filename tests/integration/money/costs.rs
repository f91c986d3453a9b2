use jiff::ToSpan;
use serde_json::json;
use shared::base::id::MemberId;
use shared::club::money::ledger::{Books, Line, Method, NewInvoice, NewPayment};
use shared::club::money::plans::Interval;
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;

use super::{ids, invoice, pay, plan};
use crate::support::World;

/// An invoice and its payment in each of the last months.
struct History {
    payer: String,
    months: i32,
}

impl Change for History {
    const ABOUT: About = About::new("test_history", "Add history", Risk::MoneyOrMinors, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<()> {
        let payer = &MemberId::from(self.payer.as_str());
        let mut books = Books::open(club, &[payer]).await?;
        for ago in (1..=self.months).rev() {
            let due = club.today() - ago.months() + 5.days();
            books.turn_to(due).await?;
            let lines = vec![Line { member: payer.clone(), cents: 100 }];
            books.issue(NewInvoice { payer, description: "Dues".into(), plan: None, due, lines })?;
            let (invoice, reference, payment_intent) = Default::default();
            books.receive(NewPayment {
                payer,
                invoice,
                cents: 100,
                method: Method::Cash,
                reference,
                payment_intent,
            })?;
        }
        books.save(plan)
    }
}

/// The waits of each lookup, preview and confirm, or else the bytes that it reads.
async fn costs(months: i32, count_waits: bool) -> Vec<usize> {
    let world = World::with_members(5).await;
    let zoe = ids(&world, &["Zoë Müller"]).await;
    world.apply(&History { payer: zoe[0].clone(), months }).await;
    world.apply(&plan("Monthly", Interval::Monthly, 12_000)).await;
    let paid = invoice(&world, "Zoë Müller", 5000).await;
    let (payment, open) = (pay(&world, &paid, 5000).await, invoice(&world, "Zoë Müller", 9000).await);
    let (number, mut costs) = (format!("INV-{}", 1002 + months), Vec::new());
    for (action, mut arguments) in [
        ("invoices_list", json!({})),
        ("invoices_list", json!({ "member_ids": zoe })),
        ("payments_list", json!({})),
        ("payments_list", json!({ "invoice": paid })),
        ("subscriptions_list", json!({})),
        ("invoices_create", json!({ "member_ids": zoe, "description": "Mask", "amount_cents": 100 })),
        ("payment_record", json!({ "invoice": open, "amount_cents": 100, "method": "cash" })),
        ("payment_record", json!({ "payer": zoe[0], "amount_cents": 100, "method": "cash" })),
        ("payment_record", json!({ "invoice": number, "amount_cents": 100, "method": "cash" })),
        ("payment_record", json!({ "payer": zoe[0], "amount_cents": 100, "method": "cash", "date": "2027-02-26" })),
        ("invoice_adjust", json!({ "invoice": paid, "how": "credit", "amount_cents": 100 })),
        ("payment_refund", json!({ "payment": payment, "amount_cents": 1000 })),
        ("membership_set", json!({ "member_ids": zoe, "plan": "Monthly" })),
        ("membership_cancel", json!({ "member": zoe[0] })),
    ] {
        loop {
            let call = world.call(action, arguments.clone());
            let (reply, cost) = if count_waits {
                world.wire.waits(call).await
            } else {
                let (reply, calls) = world.wire.record(call).await;
                (reply, calls.iter().map(|call| call.reply_bytes).sum())
            };
            costs.push(cost);
            match reply.ok().get("confirm_token") {
                Some(token) => arguments["confirm_token"] = token.clone(),
                None => break,
            }
        }
    }
    costs
}

#[tokio::test]
async fn each_call_waits_at_most_three_times() {
    let waits = costs(12, true).await;

    assert!(waits.iter().all(|waits| (1..=3).contains(waits)), "{waits:?}");
}

#[tokio::test]
async fn each_call_reads_no_more_after_five_years_than_after_one() {
    let (one, five) = tokio::join!(costs(12, false), costs(60, false));

    // Counters have more digits after five years.
    assert!(one.iter().zip(&five).all(|(one, five)| *five <= one + 50), "{one:?}\n{five:?}");
}

#[tokio::test]
async fn when_most_payers_owe_their_accounts_are_read_by_range_for_fewer_units() {
    let world = World::with_members(800).await;
    world
        .change("invoices_create", json!({ "match": { "all": true }, "description": "Levy", "amount_cents": 500 }))
        .await;
    let open = || world.lookup("invoices_list", json!({ "status": "open" }));
    let before = open().await;
    pay(&world, before["invoices"][0]["id"].as_str().unwrap(), before["invoices"][0]["dueCents"].as_i64().unwrap())
        .await;

    let (after, calls) = world.wire.record_with_waits(open()).await;

    let payers = before["total"].as_u64().unwrap();
    assert!(payers > 400 && after["total"] == payers - 1, "{payers}");
    assert_eq!(before["totals"]["dueCents"], 800 * 500);
    assert!(calls.iter().all(|call| call.wait <= 2));
    assert!(calls.iter().map(|call| call.units).sum::<f64>() < payers as f64 / 4.0);
}
