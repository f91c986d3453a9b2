//! Which of the texts that name a person are to change.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::traces::Match;
use crate::base::secret::Digest;

/// A text goes by a digest of its words, so one choice covers every copy, and none covers a text that has changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Choice {
    pub ticked: BTreeSet<String>,
    pub unticked: BTreeSet<String>,
    /// Otherwise the sure matches in texts that were not listed go too.
    pub only_listed: bool,
}

/// A text's sure matches and its doubtful ones are chosen separately.
pub(super) fn text_id(text: &str, is_sure: bool) -> String {
    format!("{}{}", if is_sure { 's' } else { 'd' }, &Digest::of(text).as_str()[..16])
}

impl Choice {
    /// The text without the chosen matches, if there are any.
    pub fn apply(&self, text: &str, matches: &[Match]) -> Option<String> {
        if matches.is_empty() {
            return None;
        }
        let (sure, doubtful) = (self.takes(text, true), self.takes(text, false));
        let mut cleaned = String::new();
        let mut done = 0;
        for found in matches.iter().filter(|found| if found.is_sure { sure } else { doubtful }) {
            if found.span.start >= done {
                cleaned.extend([&text[done..found.span.start], found.replacement]);
            }
            done = done.max(found.span.end);
        }
        (done > 0).then(|| cleaned + &text[done..])
    }

    fn takes(&self, text: &str, is_sure: bool) -> bool {
        let id = text_id(text, is_sure);
        self.ticked.contains(&id) || (is_sure && !self.only_listed && !self.unticked.contains(&id))
    }
}
