//! The controls of a drawn form: what each holds, and how to put another value in it.

use std::collections::HashMap;

use maud::{Markup, html};

use super::Fields;
use super::markup::{self, Node, Tag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Line,
    Area,
    Select,
    /// All of one name are one control.
    Radios,
    Checkbox,
    /// A password or a file, which no page is given back.
    Unkept,
    /// Says what the form is about.
    Hidden,
    /// Hidden too, but it is a fact that may change.
    Premise,
}

pub struct Control {
    pub shape: Shape,
    pub name: String,
    pub label: String,
    /// What it would send untouched. Empty for a checkbox that is not ticked.
    pub value: String,
    /// Its value is an offer, and no stored fact.
    pub is_suggested: bool,
    /// How many of its name come before it.
    position: usize,
    node: usize,
    options: Vec<Choice>,
}

struct Choice {
    value: String,
    text: String,
    node: usize,
}

pub struct Controls {
    nodes: Vec<Node>,
    pub all: Vec<Control>,
}

impl Control {
    /// The same on every drawing of the form.
    pub fn identity(&self) -> String {
        match (self.shape, self.options.first()) {
            (Shape::Checkbox, Some(own)) => format!("{}={}", self.name, own.value),
            _ => format!("{}#{}", self.name, self.position),
        }
    }

    /// Whether it shows something that another admin might change.
    pub fn shows_a_fact(&self) -> bool {
        !self.is_suggested && !matches!(self.shape, Shape::Unkept | Shape::Hidden)
    }

    pub fn offers(&self, value: &str) -> bool {
        self.options.iter().any(|option| option.value == value)
    }

    pub fn sent<'a>(&self, fields: &'a Fields) -> &'a str {
        let mut values = fields.values(&self.name);
        let sent = if self.shape == Shape::Checkbox {
            values.find(|value| self.offers(value))
        } else {
            values.nth(self.position)
        };
        sent.unwrap_or_default()
    }

    /// A value as a person reads it.
    pub fn in_words(&self, value: &str) -> String {
        let option = self.options.iter().find(|option| option.value == value);
        match (self.shape, option) {
            (Shape::Checkbox, _) => if value.is_empty() { "Not ticked" } else { "Ticked" }.to_owned(),
            (_, Some(option)) => option.text.clone(),
            _ if value.is_empty() => "Empty".to_owned(),
            (Shape::Select | Shape::Radios, None) => "No longer offered".to_owned(),
            _ => match value.parse::<jiff::civil::DateTime>() {
                Ok(time) if value.contains('T') => time.strftime("%-d %b %Y, %H:%M").to_string(),
                Ok(day) if value.contains('-') => day.strftime("%-d %b %Y").to_string(),
                _ => value.to_owned(),
            },
        }
    }
}

impl Controls {
    pub fn read(form: &Markup) -> Self {
        let nodes = markup::parse(form);
        let mut all = Vec::<Control>::new();
        let mut counts = HashMap::<&str, usize>::new();
        let mut label = "";
        let mut legend = "";
        for (node, tag) in tags(&nodes) {
            match tag.name.as_str() {
                "label" => label = text_after(&nodes, node),
                "legend" => legend = text_after(&nodes, node),
                _ => {}
            }
            let value = tag.get("value").unwrap_or_default();
            let choice = |text: &str| Choice { value: value.to_owned(), text: text.to_owned(), node };
            if let ("option", Some(select)) = (tag.name.as_str(), all.last_mut()) {
                if select.options.is_empty() || tag.has("selected") {
                    select.value = value.to_owned();
                    // A first option that nothing selected is no stored fact.
                    select.is_suggested = !tag.has("selected")
                        || tags(&nodes[select.node..]).next().is_some_and(|(_, tag)| tag.has("data-suggested"));
                }
                select.options.push(choice(text_after(&nodes, node)));
            }
            let Some((shape, name)) = shape_of(tag).zip(tag.get("name")) else { continue };
            let group = (shape == Shape::Radios).then(|| all.iter().position(|other| other.name == name)).flatten();
            let index = group.unwrap_or_else(|| {
                let position = *counts.entry(name).and_modify(|count| *count += 1).or_default();
                let label = tag.get("data-premise").unwrap_or(if shape == Shape::Radios { legend } else { label });
                let name = name.to_owned();
                let label = label.to_owned();
                let is_suggested = tag.has("data-suggested");
                let (value, options) = Default::default();
                all.push(Control { shape, name, label, value, is_suggested, position, node, options });
                all.len() - 1
            });
            let control = &mut all[index];
            match (shape, nodes.get(node + 1)) {
                (Shape::Radios | Shape::Checkbox, _) => {
                    control.options.push(choice(label));
                    if tag.has("checked") {
                        control.value = value.to_owned();
                    }
                }
                (Shape::Area, Some(Node::Text(text))) => control.value = text.clone(),
                _ => control.value = value.to_owned(),
            }
        }
        Self { nodes, all }
    }

    pub fn fill(&mut self, index: usize, value: &str) {
        let control = &self.all[index];
        let mark = if control.shape == Shape::Select { "selected" } else { "checked" };
        for option in &control.options {
            if let Node::Open(tag) = &mut self.nodes[option.node] {
                tag.set(mark, (option.value == value).then_some(""));
            }
        }
        match (control.shape, &mut self.nodes[control.node..]) {
            (Shape::Line, [Node::Open(tag), ..]) => tag.set("value", Some(value)),
            (Shape::Area, [_, Node::Text(text), ..]) => *text = value.to_owned(),
            _ => {}
        }
    }

    /// The visible control that an error's argument means.
    pub fn meant_by(&self, argument: &str) -> Option<usize> {
        let stem = |name: &str| {
            let stem = ["_cents", "_ids", "_id"].iter().find_map(|ending| name.strip_suffix(ending));
            stem.unwrap_or(name).trim_end_matches('s').to_owned()
        };
        let wanted = stem(argument.split(['.', '[']).next().unwrap_or_default());
        let visible =
            || (0..self.all.len()).filter(|&at| !matches!(self.all[at].shape, Shape::Hidden | Shape::Premise));
        let aliases = |at: usize| self.attribute(at, "data-argument").unwrap_or_default().split_whitespace();
        let aliased = visible().find(|&at| aliases(at).any(|alias| stem(alias) == wanted));
        aliased.or_else(|| visible().find(|&at| stem(&self.all[at].name) == wanted))
    }

    /// What to say of a value that could not be read.
    pub fn advice(&self, index: usize, fields: &Fields) -> &'static str {
        let kind = self.attribute(index, "inputmode").or(self.attribute(index, "type"));
        match (self.all[index].shape, kind.unwrap_or_default()) {
            (Shape::Select | Shape::Radios | Shape::Checkbox, _) => "Choose from what is offered here.",
            _ if self.attribute(index, "data-picks").is_some() => "Type part of a name, and choose someone.",
            _ if self.all[index].sent(fields).trim().is_empty() => "Fill this in.",
            (_, "date") => "Write a date, such as 2027-03-09.",
            (_, "datetime-local") => "Write a date and a time, such as 2027-03-09 18:00.",
            (_, "time") => "Write a time, such as 18:00.",
            (_, "numeric" | "number") => "Write a whole number of a likely size, in digits alone.",
            _ => "That cannot be read. Check it and try again.",
        }
    }

    /// The form, with a reason under one control, which then has the focus.
    pub fn with_reason(mut self, index: usize, reason: &str) -> Markup {
        let node = self.all[index].node;
        if let Node::Open(tag) = &mut self.nodes[node] {
            tag.set("aria-invalid", Some("true"));
            tag.set("autofocus", Some(""));
        }
        let is_label_end = |node: &Node| matches!(node, Node::Close(name) if name == "label");
        let end = node + self.nodes[node..].iter().position(is_label_end).unwrap_or(1);
        let (before, after) = self.nodes.split_at(end);
        html! { (markup::write(before)) span.reason role="alert" { (reason) } (markup::write(after)) }
    }

    pub fn markup(&self) -> Markup {
        markup::write(&self.nodes)
    }

    fn attribute(&self, index: usize, name: &str) -> Option<&str> {
        tags(&self.nodes[self.all[index].node..]).next()?.1.get(name)
    }
}

fn tags(nodes: &[Node]) -> impl Iterator<Item = (usize, &Tag)> {
    nodes
        .iter()
        .enumerate()
        .filter_map(|(index, node)| if let Node::Open(tag) = node { Some((index, tag)) } else { None })
}

fn text_after(nodes: &[Node], index: usize) -> &str {
    let texts =
        nodes[index..].iter().filter_map(|node| if let Node::Text(text) = node { Some(text.trim()) } else { None });
    texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}

fn shape_of(tag: &Tag) -> Option<Shape> {
    Some(match (tag.name.as_str(), tag.get("type").unwrap_or_default()) {
        ("textarea", _) => Shape::Area,
        ("select", _) => Shape::Select,
        ("input", "radio") => Shape::Radios,
        ("input", "checkbox") => Shape::Checkbox,
        ("input", "password" | "file") => Shape::Unkept,
        ("input", _) if tag.get("autocomplete") == Some("one-time-code") => Shape::Unkept,
        ("input", "hidden") if tag.has("data-premise") => Shape::Premise,
        ("input", "hidden") => Shape::Hidden,
        ("input", _) => Shape::Line,
        _ => return None,
    })
}
