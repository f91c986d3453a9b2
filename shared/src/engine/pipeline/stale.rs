//! Telling a caller how a change differs from its preview.

use super::Preview;
use crate::Error;
use crate::base::error::Kind;
use crate::base::text;
use crate::base::words::Part;

const LINES_SHOWN: usize = 5;
const LINE_CHARACTERS: usize = 200;

pub(super) fn because(reason: &str) -> Error {
    opening().advise(reason, reason).advise("Call again without confirm_token for a new preview.", "Look again.")
}

/// For a change that can no longer be planned at all.
pub(super) fn refused(cause: &Error) -> Error {
    opening().advise(cause.for_models(), cause.for_people())
}

/// `was` is the preview, if it was kept.
pub(super) fn changed(was: Option<&Preview>, now: &Preview) -> Error {
    let Some(was) = was else { return because("It would no longer do the same.") };
    let differences = [("It no longer says", only_in(was, now)), ("It now says", only_in(now, was))];
    let said = differences.iter().filter(|(_, lines)| !lines.is_empty());
    let said = Vec::from_iter(said.map(|(how, lines)| format!("{how}: {}.", text::sample(lines.iter(), LINES_SHOWN))));
    if said.is_empty() {
        return because("It reads the same, but the people or records behind it differ, beyond those that it lists.");
    }
    because(&said.join(" "))
}

fn opening() -> Error {
    let models = "The preview is stale: the club's data has changed since, so nothing was changed.";
    Error::new(Kind::TokenStale, Part::either(models, "Something changed after the preview, so nothing was saved."))
}

/// In quotation marks, since members and strangers wrote parts of them.
fn only_in(one: &Preview, other: &Preview) -> Vec<String> {
    let mut others = Vec::from_iter(std::iter::once(&other.summary).chain(&other.details));
    // Namesakes have the same line, so each line matches one other at most.
    let mut is_matched =
        |line| others.iter().position(|other| *other == line).map(|at| others.swap_remove(at)).is_some();
    let lines = std::iter::once(&one.summary).chain(&one.details).filter(|line| !is_matched(*line));
    lines.map(|line| serde_json::Value::from(format!("{line:.LINE_CHARACTERS$}")).to_string()).collect()
}
