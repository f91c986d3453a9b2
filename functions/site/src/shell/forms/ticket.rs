//! What every form carries in a hidden field. It grants nothing, so it needs no signature.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use shared::base::secret::{Digest, Secret};

use super::controls::{Control, Controls, Shape};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ticket {
    /// Tells this form, sent twice, from another that was filled in alike.
    pub nonce: String,
    /// The path and query of the page that drew it, unless that was the answer to another form.
    pub page: Option<String>,
    /// Tells it from the page's other forms.
    pub key: String,
    /// A digest of what each control showed, blank ones aside. `None` for a form that is only a button.
    pub shown: Option<BTreeMap<String, String>>,
}

impl Ticket {
    pub fn new(page: Option<&str>, action: &str, controls: &Controls) -> Self {
        let (hidden, others): (Vec<_>, Vec<_>) = controls.all.iter().partition(|it| it.shape == Shape::Hidden);
        let about: Vec<_> = hidden.iter().map(|control| (&control.name, &control.value)).collect();
        let facts = others.iter().filter(|control| control.shows_a_fact() && !control.value.trim().is_empty());
        let shown = facts.map(|control| (short(&control.identity()), short(&control.value)));
        Self {
            nonce: Secret::generate("").reveal().to_owned(),
            page: page.map(str::to_owned),
            key: short(&format!("{action} {about:?} {}", others.is_empty())),
            shown: (!others.is_empty()).then(|| shown.collect()),
        }
    }

    pub fn parse(encoded: &str) -> Option<Self> {
        let ticket: Self = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()?;
        ticket.page.as_deref().is_none_or(crate::shell::is_own_path).then_some(ticket)
    }

    pub fn encoded(&self) -> String {
        URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).unwrap_or_default())
    }

    pub fn showed(&self, control: &Control, value: &str) -> bool {
        match self.shown.as_ref().and_then(|shown| shown.get(&short(&control.identity()))) {
            Some(digest) => *digest == short(value),
            None => value.trim().is_empty(),
        }
    }
}

/// Browsers alter line ends, and the space around some values.
pub fn is_same(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

fn short(text: &str) -> String {
    Digest::of(text.trim().replace('\r', "")).as_str()[..11].to_owned()
}
