use shared::engine::tenant::TenantKind::Organisation;
use shared::formats::sheet::DecimalMark;
use shared::supporter::DonationState::*;
use shared::supporter::{Club, Contact, Donation, Gift};
use shared::transfer::import::Options;

use super::{Office, counts, sample};
use crate::support::World;

pub async fn gifts(organisation: &Office<'_>) -> Vec<Gift> {
    let mut gifts: Vec<Gift> = organisation.all::<Donation>().await.into_iter().map(|donation| donation.gift).collect();
    gifts.sort_by_key(|gift| gift.created_at);
    gifts
}

#[tokio::test]
async fn a_decimal_comma_is_read_where_the_column_settles_it() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    organisation.import("Date;Amount\n2026-01-01;1.250,50\n2026-01-02;2.000").await;
    assert_eq!(gifts(&organisation).await.iter().map(|gift| gift.amount_cents).collect::<Vec<_>>(), [125_050, 200_000]);

    for open in ["Date;Amount\n2026-02-01;1.250", "Date;Amount\n2026-02-01;1.250\n2026-02-02;1,50\n2026-02-03;1.50"] {
        let (key, text) = organisation.question(open).await;
        assert!(key == "decimal-mark" && text.contains("\"1.250\""), "{key}: {text}");
    }
    let told = Options { decimal_mark: Some(DecimalMark::Comma), ..Options::default() };
    organisation.import_with("Date;Amount\n2026-02-01;1.250", told).await;
    assert_eq!(gifts(&organisation).await[2].amount_cents, 125_000);
}

#[tokio::test]
async fn gifts_in_three_currencies_make_three_totals() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    let file = "Date,Amount\n2026-01-01,£40\n2026-01-02,€25\n2026-01-03,\"¥3,000\"\nTotal,3065";
    let (operator, import) = organisation.prepare(file.as_bytes(), Options::default()).await.unwrap();
    let (report, preview) = import.preview(&world.app, &operator).await.unwrap();
    assert_eq!(counts(&report), [3, 0, 0, 0]);
    assert_eq!(preview.details[0], "New gifts that succeeded come to €25.00 and £40.00 and ¥3,000");
}

#[tokio::test]
async fn two_gifts_alike_are_two_and_importing_again_adds_none() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    assert_eq!(counts(&organisation.import(sample("gifts")).await), [5, 0, 0, 0]);
    assert_eq!(counts(&organisation.import(sample("gifts")).await), [0, 0, 5, 0]);
    assert_eq!(organisation.all::<Contact>().await.len(), 3);
    assert_eq!(organisation.all::<Club>().await[0].details.name, "Café Crawl");
}

#[tokio::test]
async fn stripes_file_and_donorboxs_meet_in_one_gift() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    assert_eq!(counts(&organisation.import(sample("stripe")).await), [4, 0, 0, 0]);
    let before = gifts(&organisation).await;
    let facts: Vec<_> = before.iter().map(|gift| (gift.listed_cents(), &*gift.currency, gift.state)).collect();
    assert_eq!(
        facts,
        [(2000, "GBP", Refunded), (2000, "EUR", Succeeded), (1500, "GBP", Failed), (5000, "GBP", Succeeded)]
    );
    assert_eq!(before[3].created_at.to_string(), "2026-07-25T23:30:00Z");

    // Donorbox adds the donors' names, and takes back no refund.
    assert_eq!(counts(&organisation.import(sample("donorbox")).await), [0, 2, 0, 0]);
    assert_eq!(gifts(&organisation).await, before);
    assert!(organisation.all::<Contact>().await.iter().any(|contact| contact.label() == "Ada Quénard"));

    let later = sample("stripe").replace("50.00,0.00,gbp,Paid", "50.00,50.00,gbp,Refunded");
    assert_eq!(counts(&organisation.import(later).await), [0, 1, 3, 0]);
    assert_eq!(counts(&organisation.import(sample("stripe")).await), [0, 0, 4, 0]);
    assert_eq!(gifts(&organisation).await[3].state, Refunded);
}

#[tokio::test]
async fn paypals_holds_and_withdrawals_are_no_gifts() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    let file = sample("paypal").replace(",1200.00,", ",\"1,200.00\",");
    let report = organisation.import(&file).await;
    assert_eq!(counts(&report), [2, 1, 0, 2]);
    assert_eq!(report.rejected[1].reason, "\"General Withdrawal\" is not a gift.");
    let gifts = gifts(&organisation).await;
    assert_eq!((gifts[0].state, gifts[1].amount_cents), (Refunded, 120_000));
    assert_eq!(gifts[1].created_at.to_string(), "2026-08-20T01:45:10Z");
    assert_eq!(counts(&organisation.import(file).await), [0, 0, 3, 2]);
}

#[tokio::test]
async fn justgivings_anonymous_donors_are_nobody_and_its_days_come_first() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    organisation.import(sample("justgiving").replace("2026-04-03", "03/04/2026")).await;
    let gifts = gifts(&organisation).await;
    assert_eq!(gifts.iter().map(|gift| gift.contact.is_some()).collect::<Vec<_>>(), [false, false, true]);
    assert!(gifts[0].created_at.to_string().starts_with("2026-04-03"));
}

#[tokio::test]
async fn a_clubs_name_with_contact_details_is_refused_with_the_reason() {
    let world = World::new().await;
    let organisation = Office::empty(&world, Organisation).await;
    let report = organisation.import("Date,Amount,Donor,Club\n2026-01-01,5,Ada Pike,Ring ada@example.org").await;
    assert!(report.rejected[0].reason.contains("email address or phone number"));
    assert!(organisation.all::<Contact>().await.is_empty());
}
