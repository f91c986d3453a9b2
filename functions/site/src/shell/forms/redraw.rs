//! A form's own page, drawn again for a form that has been sent.

use std::sync::OnceLock;

use maud::{Markup, PreEscaped, Render, html};
use shared::Error;
use shared::base::error::Kind;

use super::Fields;
use super::controls::{Control, Controls, Shape};
use super::ticket::{Ticket, is_same};
use crate::shell::picker::Offer;
use crate::shell::ui::{self, Tone};

/// How such a form's markup starts.
pub const RETURNED_FORM: &str = "<form class=\"returned\"";
const GONE: &str = "This page has changed since you opened it, and no longer has that form. Nothing was changed.";

pub enum Cause {
    /// To see whether it still shows what it did.
    Check,
    /// Someone went back to it, or has yet to choose a person.
    Return,
    Refusal(Error),
}

pub struct Redraw {
    /// `None` for a row of filters.
    ticket: Option<Ticket>,
    fields: Fields,
    offers: Vec<Offer>,
    cause: Cause,
    /// Set when the page draws the form.
    is_stale: OnceLock<bool>,
    /// Set when the page as a whole has said why it is back.
    is_explained: OnceLock<()>,
    /// The tenant's revision that the page was drawn from.
    pub revision: OnceLock<u64>,
}

impl Redraw {
    pub(super) fn new(ticket: Option<Ticket>, fields: Fields, offers: Vec<Offer>, cause: Cause) -> Self {
        let (is_stale, is_explained, revision) = Default::default();
        Self { ticket, fields, offers, cause, is_stale, is_explained, revision }
    }

    /// Why the form cannot be taken as it was sent.
    pub(super) fn refusal(&self) -> Option<Error> {
        match (self.is_stale.get(), &self.cause) {
            (Some(true), _) => Some(Error::blocked("This has changed since you opened it, so nothing was saved.")),
            (_, Cause::Refusal(error)) => Some(error.clone()),
            (None, _) if self.ticket.is_some() => Some(Error::blocked(GONE)),
            _ => None,
        }
    }

    pub(super) fn is_explained(&self) -> bool {
        self.is_stale.get().is_some() || self.is_explained.get().is_some()
    }

    /// What the top of a page with this body must say, since no form in it has.
    pub fn unexplained(&self, body: &Markup) -> Option<Error> {
        let refusal = self.refusal().filter(|_| !body.0.contains(RETURNED_FORM));
        self.is_explained.get_or_init(|| ());
        refusal
    }

    /// If `drawn` is the form that was sent, its fields as they were typed. Those that were not touched show what is
    /// stored now, so that sending it again undoes nobody's work.
    pub(super) fn give_back(&self, drawn: &mut Ticket, plain: &Controls, fields: &Markup) -> Option<Markup> {
        let sent = self.ticket.as_ref().filter(|sent| sent.key == drawn.key && sent.shown.is_some())?;
        let mut controls = Controls::read(&self.with_offers(plain, fields));
        let has_changed = |control: &&Control| {
            let is_as_typed = is_same(&control.value, control.sent(&self.fields));
            control.shows_a_fact() && !sent.showed(control, &control.value) && !is_as_typed
        };
        let changed: Vec<_> = controls.all.iter().filter(has_changed).map(|it| self.difference(it)).collect();
        self.is_stale.set(!changed.is_empty()).ok()?;
        // A change whose answer was lost is then known again.
        drawn.nonce.clone_from(&sent.nonce);
        self.fill(&mut controls, |control, typed| !control.shows_a_fact() || !sent.showed(control, typed));
        if changed.is_empty() {
            return Some(self.explained(controls));
        }
        let notice = html! {
            p { "This has changed since you opened it, so nothing was saved. What you changed is still here. Check the form, and send it again." }
            (ui::table(&["Field", "Is now", "You sent"], changed))
        };
        Some(html! { (alert(Tone::Warning, notice)) (controls.markup()) })
    }

    pub(super) fn give_search_back(&self, fields: &Markup) -> Option<Markup> {
        let plain = self.ticket.is_none().then(|| Controls::read(fields))?;
        plain.all.iter().find(|control| self.offers.iter().any(|offer| offer.search_field == control.name))?;
        let mut controls = Controls::read(&self.with_offers(&plain, fields));
        self.fill(&mut controls, |_, _| true);
        Some(self.explained(controls))
    }

    fn with_offers(&self, plain: &Controls, fields: &Markup) -> Markup {
        let is_drawn = |name: &str, id: &str| plain.all.iter().any(|it| it.name == name && it.offers(id));
        PreEscaped(self.offers.iter().fold(fields.0.clone(), |form, offer| offer.added_to(&form, is_drawn)))
    }

    fn fill(&self, controls: &mut Controls, was_typed: impl Fn(&Control, &str) -> bool) {
        for index in 0..controls.all.len() {
            let typed = controls.all[index].sent(&self.fields);
            if was_typed(&controls.all[index], typed) {
                controls.fill(index, typed);
            }
        }
    }

    fn explained(&self, controls: Controls) -> Markup {
        let question = self.offers.iter().find_map(Offer::question);
        let Some(error) = self.refusal().or(question) else { return controls.markup() };
        match error.argument.as_deref().and_then(|argument| controls.meant_by(argument)) {
            Some(index) if error.kind == Kind::Arguments => {
                let advice = controls.advice(index, &self.fields);
                controls.with_reason(index, advice)
            }
            Some(index) => controls.with_reason(index, &error.for_people()),
            None => html! { (alert(Tone::Bad, error.for_people())) (controls.markup()) },
        }
    }

    fn difference(&self, control: &Control) -> [Markup; 3] {
        let label = control.label.render();
        let cell = |value| html! { span.prose[control.shape == Shape::Area] { (control.in_words(value)) } };
        [label, cell(&control.value), cell(control.sent(&self.fields))]
    }
}

/// It takes the focus, which brings a form far down its page into view.
fn alert(tone: Tone, content: impl Render) -> Markup {
    html! { div class={ "notice " (tone.class()) } role="alert" tabindex="-1" autofocus { (content) } }
}
