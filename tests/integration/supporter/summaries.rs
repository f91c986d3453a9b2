//! The ledger, held against a plain list of the same donations.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use shared::club::activity::activity_undo::ActivityUndo;
use shared::engine::pipeline;
use shared::supporter::changes::SaveDonation;
use shared::supporter::{DonationState, Gift};

use super::Charity;
use super::charity::{AddDonations, gift, ids};
use crate::support::{AwsCall, Fault, World};

/// Ids and gifts, in the order that they were saved.
type Model = Vec<(String, Gift)>;

struct Giving<'a> {
    charity: Charity<'a>,
    random: fastrand::Rng,
    /// Club, membership and contact.
    members: Vec<[String; 3]>,
    start: Timestamp,
    model: Model,
}

impl<'a> Giving<'a> {
    async fn new(world: &'a World) -> Self {
        let (charity, mut members) = (Charity::empty(world, "riverside").await, Vec::new());
        for name in ["Night Run", "Day Walk"] {
            let (club, contact) = (charity.add_club(name).await, charity.add_contact("Alys").await);
            members.push([club.clone(), charity.add_membership(&club, &contact).await, contact]);
        }
        Self { charity, random: fastrand::Rng::with_seed(7), members, start: world.now(), model: Vec::new() }
    }

    fn days_ago(&self, days: i64) -> Timestamp {
        self.start - SignedDuration::from_hours(24 * days)
    }

    /// A third of them share one second, as the rows of a file without times do.
    fn any_gift(&mut self) -> Gift {
        let days = if self.random.u8(..3) == 0 { 500 } else { self.random.i64(0..1000) };
        let (mut gift, random) = (gift(0, self.days_ago(days)), &mut self.random);
        let [club, membership, contact] = random.choice(&self.members).unwrap().clone();
        gift.amount_cents = random.i64(1..400) * 250;
        gift.state = DonationState::ALL.get(random.usize(..30)).copied().unwrap_or(gift.state);
        gift.currency = if random.u8(..8) == 0 { "EUR" } else { "GBP" }.to_owned();
        (gift.contact, gift.club) =
            (random.bool().then_some(contact.into()), (random.u8(..5) > 0).then_some(club.into()));
        gift.membership = (gift.club.is_some() && random.bool()).then_some(membership.into());
        gift
    }

    /// Returns the activity entry's id.
    async fn add(&mut self, gifts: Vec<Gift>) -> String {
        let committed = self.charity.apply(&AddDonations(gifts.clone())).await.unwrap();
        self.model.extend(serde_json::from_value::<Vec<String>>(committed.result).unwrap().into_iter().zip(gifts));
        committed.activity_id.into()
    }

    async fn add_any(&mut self, count: usize) -> String {
        let gifts = (0..count).map(|_| self.any_gift()).collect();
        self.add(gifts).await
    }

    async fn edit(&mut self, index: usize, gift: Gift) -> String {
        self.model[index].1 = gift.clone();
        let change = SaveDonation { id: Some(self.model[index].0.clone().into()), gift };
        self.charity.apply(&change).await.unwrap().activity_id.into()
    }

    async fn undo(&self, activity_id: &str) -> bool {
        match self.charity.apply(&ActivityUndo { activity_id: activity_id.to_owned() }).await {
            Ok(_) => true,
            Err(error) if error.for_models().contains("in the way") => false,
            Err(error) => panic!("{error}"),
        }
    }

    fn filters(&self) -> Vec<Value> {
        let ([club, ..], [_, membership, _]) = (&self.members[0], &self.members[1]);
        vec![
            json!({}),
            json!({ "club_id": club }),
            json!({ "membership_id": membership }),
            json!({ "since": self.days_ago(900), "until": self.days_ago(500) }),
            json!({ "club_id": club, "since": self.days_ago(500) }),
        ]
    }

    /// The ids of all that match, in order, and their summary.
    fn expected(&self, arguments: &Value) -> (Vec<String>, Value) {
        let time = |name: &str| arguments[name].as_str().map(|text| text.parse::<Timestamp>().unwrap());
        let dates = time("since").unwrap_or(Timestamp::MIN)..=time("until").unwrap_or(Timestamp::MAX);
        let fits = |name: &str, id: Option<&str>| arguments[name].as_str().is_none_or(|one| id == Some(one));
        let mut found: Vec<_> = self.model.iter().filter(|(_, gift)| gift.state == DonationState::Succeeded).collect();
        found.retain(|(_, gift)| {
            dates.contains(&gift.created_at)
                && fits("club_id", gift.club.as_deref())
                && fits("membership_id", gift.membership.as_deref())
        });
        found.sort_by_key(|(_, gift)| gift.created_at);
        match arguments["sort"].as_str() {
            Some("newest_first") => found.reverse(),
            Some("amount_desc") => found.sort_by_key(|(_, gift)| Reverse(gift.amount_cents)),
            _ => {}
        }
        let cents =
            |code| found.iter().filter(move |(_, gift)| gift.currency == code).map(|(_, gift)| gift.amount_cents);
        let mut summary = json!({ "count": found.len(), "sum_cents": cents("GBP").sum::<i64>(), "currency": "GBP" });
        if let count @ 1.. = cents("EUR").count() {
            summary["other_currencies"] =
                json!([{ "count": count, "sum_cents": cents("EUR").sum::<i64>(), "currency": "EUR" }]);
        }
        (found.iter().map(|(id, _)| id.clone()).collect(), summary)
    }

    async fn assert_page_is_exact(&self, arguments: Value) {
        let (mut expected, summary) = self.expected(&arguments);
        let page = self.charity.data("list_donations", arguments.clone()).await;
        let has_next = expected.len() > 10 && arguments["sort"] != "amount_desc";
        expected.truncate(10);
        let actual = (ids(&page), &page["summary"], page["next_cursor"].is_string());
        assert_eq!(actual, (expected, &summary, has_next), "{arguments}");
    }

    async fn assert_exact(&self) {
        for filter in self.filters() {
            self.assert_page_is_exact(sorted(&filter, "amount_desc", 10)).await;
        }
    }
}

fn sorted(filter: &Value, sort: &str, limit: usize) -> Value {
    let mut arguments = filter.clone();
    (arguments["sort"], arguments["limit"]) = (json!(sort), json!(limit));
    arguments
}

/// Each item counts as one donation, and each sheet as the 200 that it can hold.
fn donations_read(calls: &[AwsCall]) -> usize {
    calls.iter().map(|call| call.items_read + 199 * call.input.to_string().matches("ledger-sheet#").count()).sum()
}

/// `TEST_DONATIONS=100000` runs it at the size that the docs speak of.
#[tokio::test]
async fn a_page_with_its_summary_and_the_top_ten_are_exact_and_read_little() {
    let size = std::env::var("TEST_DONATIONS").map_or(1_200, |size| size.parse().unwrap());
    let world = World::new().await;
    let mut giving = Giving::new(&world).await;
    for _ in 0..2 {
        giving.add_any(size / 2).await;
    }
    for filter in giving.filters() {
        for (sort, sheets) in [("oldest_first", 4), ("newest_first", 4), ("amount_desc", 12)] {
            let ((), calls) = world.wire.record(giving.assert_page_is_exact(sorted(&filter, sort, 10))).await;
            let (read, covers) = (donations_read(&calls), size / 100 + 10);
            println!("{read} of {size} read for {sort} {filter}");
            assert!(read <= sheets * 200 + covers && (size < 100_000 || read < size / 20), "{read}: {sort} {filter}");
        }
    }
}

#[tokio::test]
async fn pages_cross_sheets_in_both_directions_without_a_gap_or_a_repeat() {
    let world = World::new().await;
    let mut giving = Giving::new(&world).await;
    giving.add_any(500).await;
    for filter in [json!({}), json!({ "since": giving.days_ago(900), "until": giving.days_ago(500) })] {
        for arguments in [sorted(&filter, "oldest_first", 100), sorted(&filter, "newest_first", 67)] {
            assert_eq!(
                ids(&giving.charity.all("list_donations", arguments.clone()).await),
                giving.expected(&arguments).0
            );
        }
    }
}

#[tokio::test]
async fn summaries_stay_exact_after_edits_refunds_and_their_undo() {
    let world = World::new().await;
    let mut giving = Giving::new(&world).await;
    giving.add_any(260).await;
    let mut history = Vec::new();
    for index in 0..6 {
        let before = giving.model.clone();
        let refund = Gift { state: DonationState::Refunded, ..before[index].1.clone() };
        let edited = if index % 3 == 0 { refund } else { giving.any_gift() };
        history.push((giving.edit(index, edited).await, before));
    }
    giving.assert_exact().await;
    for (activity, before) in history.into_iter().rev().take(4) {
        assert!(giving.undo(&activity).await);
        giving.model = before;
    }
    giving.assert_exact().await;
}

#[tokio::test]
async fn an_undo_that_would_leave_the_ledger_wrong_is_refused() {
    let world = World::new().await;
    let mut giving = Giving::new(&world).await;
    let pending = Gift { state: DonationState::Pending, ..gift(100, giving.days_ago(900)) };
    giving.add(vec![pending.clone()]).await;
    let raised = giving.edit(0, Gift { amount_cents: 999, ..pending.clone() }).await;
    giving.edit(0, gift(999, pending.created_at)).await;
    assert!(!giving.undo(&raised).await);

    // The next donation leaves the full sheet's rows as they are, but takes over the end of its span.
    let filled = giving.add(vec![gift(5, giving.days_ago(800)); 199]).await;
    let split = giving.add(vec![gift(7, giving.days_ago(700))]).await;
    assert!(!giving.undo(&filled).await);
    giving.assert_exact().await;

    assert!(giving.undo(&split).await && giving.undo(&filled).await);
    giving.model.truncate(1);
    giving.assert_exact().await;
}

#[tokio::test]
async fn a_large_change_that_is_half_saved_gives_no_summary_until_it_is_whole() {
    let world = World::new().await;
    let giving = Giving::new(&world).await;
    let (charity, change) = (&giving.charity, AddDonations(vec![gift(5, world.now()); 150]));
    let site = world.instance(club_office::local::gateway::Function::Site);
    world.wire.inject("TransactWriteItems", 2, 4, Fault::Fail);
    assert_eq!(pipeline::apply(&site, &charity.operator().await, &change).await.unwrap().finished, Some(false));
    world.wire.heal();

    let error = charity.error("list_donations", json!({})).await;
    assert!(error["message"].as_str().unwrap().contains("being saved"), "{error}");
    world.work().await;
    assert_eq!(charity.data("list_donations", json!({})).await["summary"]["sum_cents"], 750);
}
