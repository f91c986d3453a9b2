//! Which rows of a file are gifts, and in what currency and state.

use shared::engine::tenant::TenantKind::Organisation;
use shared::supporter::DonationState::{self, *};
use shared::supporter::{Contact, Gift};

use super::donations::gifts;
use super::{Office, counts};
use crate::support::World;

fn facts(gifts: &[Gift]) -> Vec<(i64, &str, DonationState)> {
    gifts.iter().map(|gift| (gift.listed_cents(), &*gift.currency, gift.state)).collect()
}

#[tokio::test]
async fn a_rows_currency_is_read_under_any_heading_or_asked_about() {
    let world = World::new().await;
    for file in [
        "Donation Amount,Donation Currencies,Donation Date\n25,EUR,\"June 3, 2026 9:05 AM\"",
        "Datum;Spender;Betrag;Währung\n23.06.2026;Ute Falk;25,00;Euro",
        "Date du don;Nom;Prénom;Montant;Devise\n23/06/2026;Roux;Léa;25,00;€",
        "Fecha;Donante;Importe;Moneda\n23/06/2026;Eva Gil;25;eur",
        "Datum;Betrag in EUR\n23.06.2026;25",
        "Date,Amount,Payment currency\n2026-06-23,25,EUR",
    ] {
        let office = Office::empty(&world, Organisation).await;
        office.import(file).await;
        assert_eq!(facts(&gifts(&office).await), [(2500, "EUR", Succeeded)], "{file}");
    }
    let (office, polish) = (Office::empty(&world, Organisation).await, "Date,Amount,Waluta\n2026-06-23,25,PLN");
    assert_eq!(office.question(polish).await.0, "column:2");
    assert!(office.import("Date,Amount ($)\n2026-06-23,25").await.rejected[0].reason.contains("which dollar"));
    office.import_answering(polish, &["column:2=Currency"]).await;
    assert_eq!(facts(&gifts(&office).await), [(2500, "PLN", Succeeded)]);
}

#[tokio::test]
async fn paypal_counts_only_money_received_in_each_language() {
    let world = World::new().await;
    for (header, [gift, conversion, done]) in [
        (
            "Date,Description,Status,Currency,Gross,Transaction ID,Name",
            ["Donation Payment", "General Currency Conversion", ""],
        ),
        (
            "Datum,Typ,Status,Währung,Brutto,Transaktionscode,Name",
            ["Spendenzahlung", "Allgemeine Währungsumrechnung", "Abgeschlossen"],
        ),
        (
            "Date,Type,État,Devise,Avant commission,Numéro de transaction,Nom",
            ["Paiement de don", "Conversion de devise standard", "Terminé"],
        ),
        (
            "Fecha,Tipo,Estado,Divisa,Bruto,Id. de transacción,Nombre",
            ["Pago de donativo", "Conversión de divisas general", "Completado"],
        ),
    ] {
        let office = Office::empty(&world, Organisation).await;
        let file = format!(
            "{header}\n23.06.2026,{gift},{done},USD,\"60,00\",A,Ute Falk\n23.06.2026,{conversion},{done},USD,\"-58,00\",B,\n\
             23.06.2026,{conversion},{done},EUR,\"51,00\",C,"
        );
        assert_eq!(counts(&office.import(&file).await), [1, 0, 0, 2], "{header}");
        assert_eq!(facts(&gifts(&office).await), [(6000, "USD", Succeeded)]);
        assert_eq!(office.all::<Contact>().await[0].label(), "Ute Falk");
        assert_eq!(office.question(file.replace(gift, "Cashback Bonus")).await.0, "type:cashbackbonus");
    }
}

#[tokio::test]
async fn a_providers_file_without_the_column_that_guards_it_is_asked_about() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    for file in
        ["Date,Gross,Transaction ID\n2026-06-23,51.00,C", "id,Created date (UTC),Amount\nch_9,2026-06-23 10:00,5"]
    {
        assert_eq!(office.question(file).await.0, "rows:all");
        assert_eq!(counts(&office.import_answering(file, &["rows:all=other"]).await), [0, 0, 0, 1]);
        assert_eq!(counts(&office.import_answering(file, &["rows:all=gift"]).await), [1, 0, 0, 0]);
    }
}

#[tokio::test]
async fn a_test_charge_and_money_that_never_came_or_went_back_do_not_count() {
    let world = World::new().await;
    for (heading, counted, not_counted) in [
        ("Mode", "Live", "Test"),
        ("livemode", "true", "false"),
        ("Test mode", "no", "yes"),
        ("Environment", "live", "sandbox"),
        ("Captured", "true", "false"),
        ("Dispute Status", "won", "lost"),
        ("Refunded", "No", "Yes"),
        ("Entry type", "Bank transfer", "Payout"),
    ] {
        let office = Office::empty(&world, Organisation).await;
        let rows = format!("ch_1,2026-06-23 10:00,7,Paid,{counted}\nch_2,2026-06-23 11:00,9,Paid,{not_counted}");
        office.import(format!("id,Created date (UTC),Amount,Status,{heading}\n{rows}")).await;
        assert_eq!(gifts(&office).await.iter().map(Gift::kept_cents).sum::<i64>(), 700, "{heading}");
    }
}

#[tokio::test]
async fn a_sources_own_status_word_is_known_or_asked_about_once() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let rows = (11..).zip(["Complete", "Abandoned", "Revoked", "Renewal", "Parked", "parked"]);
    let file =
        rows.fold("Date,Amount,Status".to_owned(), |file, (day, word)| format!("{file}\n2026-06-{day},4,{word}"));
    assert_eq!(office.question(&file).await.0, "status:parked");
    office.import_answering(&file, &["status:parked=pending"]).await;
    let states: Vec<_> = gifts(&office).await.iter().map(|gift| gift.state).collect();
    assert_eq!(states, [Succeeded, Failed, Failed, Succeeded, Pending, Pending]);
    assert_eq!(office.question("Date,Amount,Outcome\n2026-06-01,4,Failed").await.0, "column:2");
}

#[tokio::test]
async fn a_refund_row_is_a_dated_record_on_its_gift_once() {
    let world = World::new().await;
    for file in [
        "Date,Type,Gross,Transaction ID,Reference Txn ID\n2026-06-20,Payment Refund,-4,R,G\n2026-06-13,Donation Payment,10,G,",
        "Date,Donor,Amount,Status\n2026-06-13,Ute Falk,10,Paid\n2026-06-20,Ute Falk,-4,Refunded",
        "Date,Amount,Amount refunded,Refund date\n2026-06-13,10,4,2026-06-20",
    ] {
        let office = Office::empty(&world, Organisation).await;
        office.import(file).await;
        assert!(office.import(file).await.changes_nothing());
        let [gift] = &gifts(&office).await[..] else { panic!("{file}") };
        assert_eq!((gift.amount_cents, gift.kept_cents(), gift.refunds.len()), (1000, 600, 1), "{file}");
        assert!(gift.refunds[0].refunded_at.unwrap().to_string().starts_with("2026-06-20"));
    }
}

#[tokio::test]
async fn a_gift_far_in_the_future_is_questioned_but_a_pledge_for_next_year_is_not() {
    let world = World::new().await;
    let (office, file) =
        (Office::empty(&world, Organisation).await, "Date,Amount,Status\n2072-03-01,5,Paid\n2028-03-01,5,Pledged");
    assert_eq!(office.question(file).await.0, "future:2");
    assert_eq!(counts(&office.import_answering(file, &["future:2=no"]).await), [1, 0, 0, 1]);
    assert_eq!(counts(&office.import_answering(file, &["future:2=yes"]).await), [1, 0, 1, 0]);
}

#[tokio::test]
async fn a_row_that_may_be_a_total_is_asked_about() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let file = "Date,Donor,Amount\n2026-11-13,Ute Falk,550\n2026-11-30,November total,550";
    assert_eq!(office.question(file).await.0, "total:3");
    assert_eq!(counts(&office.import_answering(file, &["total:3=total"]).await), [1, 0, 0, 1]);
    office.import_answering("Date,Donor,Amount\n2026-12-14,Total Fitness,20", &["total:2=gift"]).await;
    assert_eq!(facts(&gifts(&office).await), [(55000, "GBP", Succeeded), (2000, "GBP", Succeeded)]);
}

#[tokio::test]
async fn one_note_that_doubts_a_payment_brings_a_question() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let (header, thanked) = ("Date,Donor,Amount,Notes\n", "2026-06-13,Ute Falk,5,thanked\n".repeat(201));
    for note in ["pledged - not yet received", "REFUNDED", "cheque bounced", "not paid"] {
        let (key, text) = office.question(format!("{header}{thanked}2026-06-14,Eva Gil,7,{note}")).await;
        assert!(key == "column:3" && text.contains(note), "{text}");
    }
    assert_eq!(office.preview(format!("{header}{thanked}")).await.unwrap().open, 0);
    let file = format!("{header}2026-06-13,Ute Falk,5,\n2026-06-14,Eva Gil,7,cheque bounced");
    office.import_answering(file, &["column:3=Status", "status:chequebounced=failed"]).await;
    assert_eq!(gifts(&office).await.iter().map(|gift| gift.state).collect::<Vec<_>>(), [Succeeded, Failed]);
}
