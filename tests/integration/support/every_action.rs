//! For tests that go through the whole catalogue.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde_json::{Value, json};
use shared::engine::action::Action;
use shared::subjects::club_catalogue;

use super::World;

impl World {
    /// The demo's season, ending with a change that can be undone.
    pub async fn for_examples() -> Self {
        let world = Self::with_season().await;
        world.change("group_save", json!({ "name": "Newest group" })).await;
        world
    }

    pub async fn example(&self, action: &Action) -> Value {
        tests::examples::arguments(action, async |name, arguments| self.lookup(name, arguments).await).await
    }

    /// Each action in a minute of its own, which keeps the keys within their budgets.
    pub fn each_action(&self) -> impl Iterator<Item = &'static Action> {
        club_catalogue().all().iter().inspect(|_| self.advance(SignedDuration::from_mins(1)))
    }

    /// The whole roster, and what each lookup says to its example, without the time of day.
    pub async fn answers(&self) -> BTreeMap<&'static str, Value> {
        let mut answers = BTreeMap::from([("roster", self.lookup("members_search", json!({ "limit": 100 })).await)]);
        for action in club_catalogue().all().iter().filter(|action| !action.is_change()) {
            let mut answer = self.lookup(action.about.name, self.example(action).await).await;
            answer.as_object_mut().unwrap().shift_remove("now");
            answers.insert(action.about.name, answer);
        }
        answers
    }
}
