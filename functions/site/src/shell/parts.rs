//! Small components that only show something.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{Markup, Render, html};
use shared::engine::pipeline::Preview;

use super::forms::RETURNED_FORM;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Neutral,
    Info,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Info => "info",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

/// An empty title is left out.
pub fn card(title: &str, body: impl Render) -> Markup {
    html! { section.card { @if !title.is_empty() { h2 { (title) } } (body) } }
}

pub fn notice(tone: Tone, text: impl Render) -> Markup {
    html! { div class={ "notice " (tone.class()) } role=(if tone == Tone::Bad { "alert" } else { "status" }) { (text) } }
}

pub fn badge(tone: Tone, text: &str) -> Markup {
    html! { span class={ "badge " (tone.class()) } { (text) } }
}

/// One click selects all of it.
pub fn code_block(text: &str) -> Markup {
    html! { pre.code { code { (text) } } }
}

/// Put several in a `div.stats`.
pub fn stat(label: &str, value: impl Render) -> Markup {
    html! { div.stat { span.label { (label) } " " strong { (value) } } }
}

pub fn progress(label: &str, done: usize, total: usize) -> Markup {
    html! { label.field { span.label { (label) } progress value=(done) max=(total.max(1)) {} } }
}

/// Labels and their values.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, Markup)>) -> Markup {
    html! { dl.facts { @for (label, value) in facts { dt { (label) } dd { (or_dash(value)) } } } }
}

pub(super) fn or_dash(value: Markup) -> Markup {
    if value.0.is_empty() {
        html! { span.muted { "–" } }
    } else {
        value
    }
}

/// A section that is closed until it is wanted, or a form in it comes back.
pub fn disclosure(summary: &str, body: impl Render) -> Markup {
    let body = body.render();
    html! { details open[body.0.contains(RETURNED_FORM)] { summary { (summary) } div.stack { (body) } } }
}

/// What a list shows when it has nothing.
pub fn empty(text: impl Render) -> Markup {
    html! { p.empty { (text) } }
}

pub fn preview(preview: &Preview) -> Markup {
    html! {
        h2 { (preview.summary) }
        @if !preview.details.is_empty() { ul.lines { @for line in &preview.details { li { (line) } } } }
    }
}

/// `9 Mar 2027`.
pub fn date(date: Date) -> Markup {
    html! { time datetime=(date) { (date.strftime("%-d %b %Y")) } }
}

/// `9 Mar 2027, 18:00`, on the tenant's clocks.
pub fn time(time: Timestamp, zone: &TimeZone) -> Markup {
    html! { time datetime=(time) { (zone.to_datetime(time).strftime("%-d %b %Y, %H:%M")) } }
}
