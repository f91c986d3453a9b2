//! A later file, or the same one again: which gifts are on record already, and what an admin has done to them since.

use shared::engine::pipeline::{self, Planner};
use shared::engine::principal::Principal;
use shared::engine::tenant::TenantKind::Organisation;
use shared::platform::store::Range;
use shared::supporter::DonationState::*;
use shared::supporter::changes::{SaveContact, SaveDonation};
use shared::supporter::corrections::{DeleteDonation, RemoveRefund};
use shared::supporter::{Contact, ContactDetails, Donation, Gift};
use shared::transfer::erase::EraseContact;
use shared::transfer::merge_contacts::MergeContacts;

use super::donations::gifts;
use super::{Office, counts};
use crate::support::World;

const JUNE: &str =
    "ID,Date,Donor,Email,Amount,Status\n1,2026-06-15,Ute Falk,ute@example.org,25,Paid\n2,2026-06-16,Eva Gil,,10,Paid";

impl Office<'_> {
    async fn change(&self, change: &dyn Planner) -> String {
        let operator = Principal::operator(&self.world.app, &self.id).await.unwrap();
        let committed = pipeline::apply_whole(&self.world.app, &operator, change).await.unwrap();
        committed.result.as_str().unwrap_or_default().rsplit('/').next().unwrap().to_owned()
    }

    async fn first_donation(&self) -> Donation {
        self.all::<Donation>().await.into_iter().min_by_key(|donation| donation.gift.created_at).unwrap()
    }

    async fn edit_first(&self, edit: impl FnOnce(&mut Gift)) {
        let Donation { id, mut gift, .. } = self.first_donation().await;
        edit(&mut gift);
        self.change(&SaveDonation { id: Some(id), gift }).await;
    }

    async fn add_contact(&self, name: &str, email: Option<&str>) -> String {
        let details = ContactDetails { name: Some(name.to_owned()), email: email.map(str::to_owned), phone: None };
        self.change(&SaveContact { id: None, details }).await
    }

    /// Leaves the donations as format 1 has them.
    async fn forget_what_files_said(&self) {
        let records = self.world.app.store.partition(&self.id);
        for stored in records.list::<Donation>(Range::all()).await.unwrap() {
            let mut donation = stored.value.clone();
            donation.imported = None;
            let outcome = self.world.app.store.commit(&[records.save(Some(&stored), &donation).unwrap()]).await;
            assert!(outcome.unwrap().is_done());
        }
    }
}

#[tokio::test]
async fn next_months_file_may_count_from_one_again() {
    let world = World::new().await;
    let july = "ID,Date,Donor,Email,Amount\n1,2026-07-15,Kai Roth,kai@example.org,25\n2,2026-07-16,Léa Roux,,10";
    for is_of_format_one in [false, true] {
        let office = Office::empty(&world, Organisation).await;
        office.import(JUNE).await;
        if is_of_format_one {
            office.forget_what_files_said().await;
        }
        let june = gifts(&office).await;
        assert_eq!(counts(&office.import(july).await), [2, 0, 0, 0]);
        assert_eq!(gifts(&office).await[..2], june);
        assert_eq!(counts(&office.import(JUNE).await), [0, 0, 2, 0]);
        assert_eq!(counts(&office.import(july.replace(",25", ",52")).await), [0, 1, 1, 0]);
        assert_eq!(Vec::from_iter(gifts(&office).await.iter().map(|gift| gift.amount_cents)), [2500, 1000, 5200, 1000]);
    }
}

#[tokio::test]
async fn the_same_number_donor_and_sum_on_another_day_is_asked_about() {
    let world = World::new().await;
    let later = JUNE.replace("06-15", "07-15");
    for (answer, expected) in [("another", 3), ("correct", 2)] {
        let office = Office::empty(&world, Organisation).await;
        office.import(JUNE).await;
        assert_eq!(office.question(&later).await.0, "gift:2");
        office.import_answering(&later, &[&format!("gift:2={answer}")]).await;
        assert_eq!(counts(&office.import(&later).await), [0, 0, 2, 0]);
        let gifts = gifts(&office).await;
        assert_eq!((gifts.len(), &gifts[expected - 1].created_at.to_string()[..10]), (expected, "2026-07-15"));
    }
}

#[tokio::test]
async fn anonymous_gifts_of_one_day_and_sum_to_two_appeals_are_two() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let file = |appeals: &[&str]| {
        appeals.iter().fold("Date,Amount,Appeal".to_owned(), |file, appeal| format!("{file}\n2026-06-15,5,{appeal}"))
    };
    office.import(file(&["Roof"])).await;
    assert_eq!(counts(&office.import(file(&["Kitchen"])).await), [1, 0, 0, 0]);
    assert_eq!(counts(&office.import(file(&["Garden", "Kitchen", "Roof", "Roof"])).await), [2, 0, 2, 0]);
}

#[tokio::test]
async fn an_import_never_reverses_a_later_edit() {
    let world = World::new().await;
    for is_of_format_one in [false, true] {
        for edit in 0..6 {
            let office = Office::empty(&world, Organisation).await;
            office.import(JUNE).await;
            let other = office.add_contact("Kai Roth", None).await;
            office
                .edit_first(|gift| match edit {
                    0 => gift.state = Refunded,
                    1 => gift.state = Failed,
                    2 => gift.contact = Some(other.into()),
                    3 => gift.contact = None,
                    4 => gift.amount_cents = 2000,
                    _ => gift.created_at = "2026-05-01T10:00:00Z".parse().unwrap(),
                })
                .await;
            let before = (gifts(&office).await, office.all::<Contact>().await);
            let mut answers = vec![];
            if is_of_format_one && edit > 0 {
                office.forget_what_files_said().await;
                assert_eq!(office.question(JUNE).await.0, "gift:2");
                answers.push("gift:2=keep");
            }
            assert_eq!(counts(&office.import_answering(JUNE, &answers).await), [0, 0, 2, 0], "edit {edit}");
            assert_eq!(counts(&office.import(JUNE).await), [0, 0, 2, 0]);
            assert_eq!((gifts(&office).await, office.all::<Contact>().await), before, "edit {edit}");
        }
    }
}

#[tokio::test]
async fn where_the_file_and_an_admin_both_changed_a_gift_the_edit_stays_and_the_preview_says_so() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    office.import(JUNE).await;
    office.edit_first(|gift| gift.amount_cents = 2000).await;
    let report = office.preview(JUNE.replace(",25,", ",30,")).await.unwrap();
    assert_eq!(
        (counts(&report), &*report.rows[0].doubts[0]),
        ([0, 0, 2, 0], "What was edited here stays as it is: the amount.")
    );
}

#[tokio::test]
async fn a_deleted_gift_and_a_removed_refund_stay_away() {
    let world = World::new().await;
    let (office, file) = (Office::empty(&world, Organisation).await, "Date,Amount,Amount refunded\n2026-06-15,10,4");
    office.import(file).await;
    let id = office.first_donation().await.id;
    office.change(&RemoveRefund { donation: id.clone(), place: 0, amount_cents: 400 }).await;
    assert_eq!(counts(&office.import(file).await), [0, 0, 1, 0]);
    office.change(&DeleteDonation { id }).await;
    assert!(office.import(file).await.rejected[0].reason.contains("was deleted"));
    assert_eq!(counts(&office.import_answering(file, &["deleted:2=yes"]).await), [1, 0, 0, 0]);
}

#[tokio::test]
async fn an_amount_that_was_lowered_for_a_refund_becomes_the_gift_and_its_refund() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let file =
        |amounts| format!("id,Created date (UTC),Amount,Amount Refunded,Status\nch_1,2026-06-15 10:00,{amounts},Paid");
    office.import(file("6,0")).await;
    office.forget_what_files_said().await;
    office.import(file("10,4")).await;
    let gift = office.first_donation().await.gift;
    assert_eq!((gift.amount_cents, gift.kept_cents()), (1000, 600));
}

#[tokio::test]
async fn a_name_alone_finds_its_one_contact_and_is_asked_about_among_several() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let first = office.add_contact("Ute Falk", Some("ute@example.org")).await;
    office.import("Date,Donor,Amount\n2026-06-15,Ute Falk,5").await;
    assert_eq!(office.first_donation().await.gift.contact.unwrap(), first);

    let second = office.add_contact("Ute Falk", Some("falk@example.org")).await;
    assert_eq!(office.question("Date,Donor,Amount\n2026-06-16,Ute Falk,5").await.0, "donor:2");
    office.change(&MergeContacts { duplicate: second.into(), into: first.into() }).await;
    office.import("Date,Donor,Email,Amount\n2026-06-16,Ute Falk,,5\n2026-06-17,Ute Falk,falk@example.org,5").await;
    assert_eq!(office.all::<Contact>().await.len(), 1);
}

#[tokio::test]
async fn an_erased_donors_new_gift_is_kept_without_them() {
    let world = World::new().await;
    let office = Office::empty(&world, Organisation).await;
    let contact = office.add_contact("Ute Falk", Some("ute@example.org")).await;
    office.change(&EraseContact { contact, texts: Default::default() }).await;
    assert_eq!(office.question("Date,Donor,Amount\n2026-06-16,Ute Falk,5").await.0, "erased:2");
    office.import("Date,Donor,Email,Amount\n2026-06-15,Ute Falk,ute@example.org,5").await;
    assert_eq!((office.first_donation().await.gift.contact, office.all::<Contact>().await.len()), (None, 1));
}
