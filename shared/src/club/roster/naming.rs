//! Finding one record by the id or name that a caller gave. The server never picks between two.

use crate::base::text;
use crate::{Error, Result};

const CANDIDATES_SHOWN: usize = 10;

pub trait Named {
    fn id(&self) -> &str;
    fn name(&self) -> &str;
}

impl<T: Named> Named for crate::platform::store::Stored<T> {
    fn id(&self) -> &str {
        self.value.id()
    }

    fn name(&self) -> &str {
        self.value.name()
    }
}

/// `noun` and `lister` go into the errors: "No group called … Call groups_list for the names."
pub fn one<'a, T: Named + 'a>(
    noun: &str,
    lister: &str,
    given: &str,
    all: impl IntoIterator<Item = &'a T>,
) -> Result<&'a T> {
    let (key, mut matches) = (text::name_key(given), Vec::new());
    for candidate in all {
        if candidate.id() == given.trim() {
            return Ok(candidate);
        }
        if text::name_key(candidate.name()) == key {
            matches.push(candidate);
        }
    }
    match matches[..] {
        [only] => Ok(only),
        [] => Err(Error::not_found(format!("No {noun} called \"{given}\". Call {lister} for the names."))),
        _ => Err(Error::invalid(format!(
            "More than one {noun} is called \"{given}\": {}. Pass the id of one.",
            with_ids(&matches)
        ))),
    }
}

/// "Maya Chen (mem_…), Maya Chen (mem_…)".
pub fn with_ids<T: Named>(candidates: &[&T]) -> String {
    text::sample(
        candidates.iter().map(|candidate| format!("{} ({})", candidate.name(), candidate.id())),
        CANDIDATES_SHOWN,
    )
}
