//! Fields and buttons. Each label wraps its control, so a page can repeat a form without clashing ids.

use maud::{Markup, Render, html};

#[must_use]
#[derive(Default)]
pub struct Field {
    label: String,
    name: String,
    kind: &'static str,
    value: String,
    hint: Option<String>,
    options: Vec<(String, String)>,
    required: bool,
    autocomplete: Option<&'static str>,
    accept: Option<&'static str>,
    max_length: Option<usize>,
    rows: Option<usize>,
    is_suggested: bool,
    argument: Option<&'static str>,
}

pub fn field(label: &str, name: &str) -> Field {
    Field { label: label.to_owned(), name: name.to_owned(), kind: "text", ..Field::default() }
}

/// Each option is a value and its text.
pub fn select(label: &str, name: &str, options: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> Field {
    let options = options.into_iter().map(|(value, text)| (value.to_string(), text.to_string())).collect();
    Field { options, ..field(label, name).kind("select") }
}

impl Field {
    /// An input's type. Also `decimal` and `numeric`, which are text with a keypad.
    pub fn kind(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    pub fn value(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub fn maybe(self, value: Option<impl ToString>) -> Self {
        self.value(value.map(|value| value.to_string()).unwrap_or_default())
    }

    /// A value that is only an offer, such as today's date. That it has changed does not make a form stale.
    pub fn suggest(self, value: impl ToString) -> Self {
        Self { is_suggested: true, ..self.value(value) }
    }

    /// The action's arguments, with spaces between, whose errors belong here. Its own name needs no mention, with or
    /// without `_id` or `_cents`.
    pub fn argument(self, names: &'static str) -> Self {
        Self { argument: Some(names), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn autocomplete(self, purpose: &'static str) -> Self {
        Self { autocomplete: Some(purpose), ..self }
    }

    pub fn max_length(self, characters: usize) -> Self {
        Self { max_length: Some(characters), ..self }
    }

    /// Makes it a text area.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Makes it a chooser of files with these endings.
    pub fn accept(self, endings: &'static str) -> Self {
        Self { accept: Some(endings), ..self.kind("file") }
    }
}

impl Render for Field {
    fn render(&self) -> Markup {
        let keypad = matches!(self.kind, "decimal" | "numeric").then_some(self.kind);
        // Autocomplete stays on, since Back empties a field that has it off.
        html! {
            label.field {
                span.label { (self.label) }
                @if self.kind == "select" {
                    select name=(self.name) required[self.required] data-suggested[self.is_suggested] data-argument=[self.argument] {
                        @for (value, text) in &self.options { option value=(value) selected[*value == self.value] { (text) } }
                    }
                } @else if let Some(rows) = self.rows {
                    textarea name=(self.name) rows=(rows) required[self.required] maxlength=[self.max_length]
                        data-suggested[self.is_suggested] data-argument=[self.argument] { (self.value) }
                } @else {
                    input type=(if keypad.is_some() { "text" } else { self.kind }) name=(self.name)
                        value=[Some(&self.value).filter(|value| !value.is_empty())] required[self.required] inputmode=[keypad]
                        autocomplete=[self.autocomplete.or((self.kind == "password").then_some("off"))] accept=[self.accept]
                        maxlength=[self.max_length] data-suggested[self.is_suggested] data-argument=[self.argument];
                }
                @if let Some(hint) = &self.hint { span.hint { (hint) } }
            }
        }
    }
}

#[must_use]
pub struct Choice {
    kind: &'static str,
    label: Markup,
    name: String,
    value: String,
    checked: bool,
    hint: Option<String>,
}

/// Unticked, it sends nothing. With the value `true`, read it as a `#[serde(default)] bool`.
pub fn checkbox(label: impl Render, name: &str, value: &str, checked: bool) -> Choice {
    Choice {
        kind: "checkbox",
        label: label.render(),
        name: name.to_owned(),
        value: value.to_owned(),
        checked,
        hint: None,
    }
}

pub fn radio(label: impl Render, name: &str, value: &str, checked: bool) -> Choice {
    Choice { kind: "radio", ..checkbox(label, name, value, checked) }
}

impl Choice {
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Render for Choice {
    fn render(&self) -> Markup {
        html! {
            label.choice {
                input type=(self.kind) name=(self.name) value=(self.value) checked[self.checked];
                span { (self.label) @if let Some(hint) = &self.hint { " " span.hint { (hint) } } }
            }
        }
    }
}

pub fn fieldset(legend: &str, choices: Markup) -> Markup {
    html! { fieldset { legend { (legend) } (choices) } }
}

/// Says what a form is about. One with another value here is another form.
pub fn hidden(name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value); }
}

/// A hidden fact that the form depends on. If it has changed, the form is refused like one whose fields have.
pub fn premise(label: &str, name: &str, value: &str) -> Markup {
    html! { input type="hidden" name=(name) value=(value) data-premise=(label); }
}

#[must_use]
#[derive(Default)]
pub struct Button {
    text: String,
    href: Option<String>,
    name: Option<String>,
    value: Option<String>,
    quiet: bool,
    danger: bool,
    small: bool,
}

/// Submits its form.
pub fn button(text: &str) -> Button {
    Button { text: text.to_owned(), ..Button::default() }
}

pub fn link_button(text: &str, url: &str) -> Button {
    Button { href: Some(url.to_owned()), ..button(text) }
}

impl Button {
    /// The field that it adds to its form when pressed.
    pub fn sends(self, name: &str, value: &str) -> Self {
        Self { name: Some(name.to_owned()), value: Some(value.to_owned()), ..self }
    }

    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    pub fn danger(self) -> Self {
        Self { danger: true, ..self }
    }

    /// For a table's row.
    pub fn small(self) -> Self {
        Self { small: true, quiet: true, ..self }
    }
}

impl Render for Button {
    fn render(&self) -> Markup {
        let variants = [(self.quiet, " quiet"), (self.danger, " danger"), (self.small, " small")];
        let class = variants.iter().filter(|(is, _)| *is).fold("button".to_owned(), |class, (_, name)| class + name);
        html! {
            @if let Some(href) = &self.href {
                a class=(class) href=(href) { (self.text) }
            } @else {
                button class=(class) type="submit" name=[&self.name] value=[&self.value] { (self.text) }
            }
        }
    }
}
