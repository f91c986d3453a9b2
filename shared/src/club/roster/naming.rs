//! Finding one record by the id or name that a caller gave. The server never picks between two.

use crate::base::words::{Part, Words};
use crate::base::{id, text};
use crate::{Error, Result, words};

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
    let key = text::name_key(given);
    let mut matches = Vec::new();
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
        [] if id::has_prefix(given.trim()) => {
            let models = format!("No {noun} called \"{given}\". Call {lister} for the names.");
            Err(Error::not_found(Part::either(
                models,
                format!("That {noun} is not on record. Reload the page, and choose again."),
            )))
        }
        [] => Err(Error::not_found(format!("No {noun} called \"{given}\"."))
            .advise(format!("Call {lister} for the names."), "Check the spelling.")),
        _ => {
            let listed = Part::for_models(format!(": {}", candidates(&matches).for_models()));
            let problem = words![format!("More than one {noun} is called \"{given}\""), listed, "."];
            Err(Error::invalid(problem).advise("Pass the id of one.", "Choose one from the list."))
        }
    }
}

/// "Maya Chen (mem_…), Maya Patel (mem_…)", without the ids for a person.
pub fn candidates<T: Named>(all: &[&T]) -> Words {
    Words::sample(all.iter().map(|candidate| Part::record(candidate.name(), candidate.id())), CANDIDATES_SHOWN)
}
