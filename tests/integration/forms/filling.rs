//! Good and bad values for a form that the test has never seen.

use crate::accounts::Shown;
use crate::accounts::browser::{attribute, elements, tags};

pub type Typed = Vec<(String, String)>;

/// Fields that take only a certain form of text.
const SAMPLES: [(&str, &str); 3] = [("key", "rk_test_sample"), ("webhook_secret", "whsec_sample"), ("slug", "sample")];

pub struct Control {
    pub name: String,
    /// Its type or keypad, or `textarea`, `select` or `picker`.
    pub kind: String,
    pub is_required: bool,
    pub is_suggested: bool,
    pub is_marked_wrong: bool,
    value: String,
    /// What it sends when it is ticked, or the first choice that is not blank.
    tick: Option<String>,
    max_length: Option<usize>,
    /// A picker's field for the ids.
    picks: Option<String>,
}

pub struct Sample<'a> {
    /// Makes the texts of each sending its own.
    pub number: usize,
    pub password: &'a str,
    pub person: &'a str,
}

pub fn controls(page: &Shown, button: &str) -> Vec<Control> {
    let form = page.form(button, &[]);
    let control = |tag: &str, kind: String| {
        let name = attribute(tag, "name")?;
        let has = |name| attribute(tag, name).is_some();
        Some(Control {
            kind: if has("data-picks") { "picker".to_owned() } else { attribute(tag, "inputmode").unwrap_or(kind) },
            is_required: has("required"),
            is_suggested: has("data-suggested"),
            is_marked_wrong: has("aria-invalid"),
            value: form.value(&name).unwrap_or_default().to_owned(),
            tick: attribute(tag, "value"),
            max_length: attribute(tag, "maxlength").map(|most| most.parse().unwrap()),
            picks: attribute(tag, "data-picks"),
            name,
        })
    };
    let inputs = tags(&form.markup, "input").filter_map(|tag| control(tag, attribute(tag, "type")?));
    let others = ["textarea", "select"].into_iter().flat_map(|kind| {
        elements(&form.markup, kind).into_iter().filter_map(move |(tag, inside)| {
            let tick = tags(&inside, "option").filter_map(|it| attribute(it, "value")).find(|value| !value.is_empty());
            Some(Control { tick, ..control(&tag, kind.to_owned())? })
        })
    });
    inputs.chain(others).filter(|control| control.kind != "hidden").collect()
}

impl Sample<'_> {
    /// Fills in what must be, and alters the first text. `eagerly` also fills in texts, amounts, dates and ticks that may
    /// seem optional.
    pub fn typed_into(&self, controls: &[Control], eagerly: bool) -> Typed {
        let is_text = |control: &Control| ["text", "textarea", "numeric", "decimal"].contains(&control.kind.as_str());
        let has_picker = controls.iter().any(|control| control.picks.is_some());
        let altered = controls.iter().position(|it| is_text(it) && (!has_picker || it.is_required));
        let wanted = controls.iter().enumerate().filter(|&(index, control)| {
            let is_needed = control.is_required || control.picks.is_some();
            let may_be_needed = eagerly && (is_text(control) || ["checkbox", "date"].contains(&control.kind.as_str()));
            Some(index) == altered || control.value.is_empty() && (is_needed || may_be_needed)
        });
        wanted.filter_map(|(_, it)| Some((it.picks.as_ref().unwrap_or(&it.name).clone(), self.good(it)?))).collect()
    }

    fn good(&self, control: &Control) -> Option<String> {
        if let Some((_, sample)) = SAMPLES.iter().find(|(name, _)| *name == control.name) {
            return Some(format!("{sample}{}", self.number));
        }
        Some(match control.kind.as_str() {
            "picker" => self.person.to_owned(),
            "password" => self.password.to_owned(),
            "email" => format!("sample{}@example.org", self.number),
            "date" => "2027-03-01".to_owned(),
            "time" => "18:00".to_owned(),
            "datetime-local" => "2027-03-09T18:00".to_owned(),
            "numeric" | "number" | "decimal" => (1 + self.number % 7).to_string(),
            "checkbox" | "select" => control.tick.clone()?,
            "text" | "textarea" => format!("Sample {} “é” & <b>", self.number),
            _ => return None,
        })
    }
}

impl Control {
    /// A value that it must refuse.
    pub fn bad(&self) -> Option<String> {
        match self.kind.as_str() {
            "date" | "time" | "datetime-local" | "numeric" | "number" | "decimal" | "email" | "select" | "picker" => {
                Some("12 <oops>".to_owned())
            }
            "text" | "textarea" => self.max_length.map(|most| "x".repeat(most + 1)),
            _ => None,
        }
    }

    /// Whether a refused form must still hold its text.
    pub fn keeps_text(&self) -> bool {
        !["password", "file", "select", "checkbox", "radio"].contains(&self.kind.as_str()) && self.name != "code"
    }
}
