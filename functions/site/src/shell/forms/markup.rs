//! A form's markup as a list of tags and texts that can be altered.

use std::collections::BTreeMap;

use html5gum::{Token, Tokenizer};
use maud::{Markup, PreEscaped, Render};

pub enum Node {
    Open(Tag),
    Close(String),
    Text(String),
}

pub struct Tag {
    pub name: String,
    attributes: BTreeMap<String, String>,
    is_self_closing: bool,
}

impl Tag {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.contains_key(attribute)
    }

    /// `None` removes it.
    pub fn set(&mut self, attribute: &str, value: Option<&str>) {
        match value {
            Some(value) => self.attributes.insert(attribute.to_owned(), value.to_owned()),
            None => self.attributes.remove(attribute),
        };
    }
}

/// A text area is always followed by its text, even an empty one.
pub fn parse(markup: &Markup) -> Vec<Node> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut nodes = Vec::new();
    for Ok(token) in Tokenizer::new(markup.0.as_str()) {
        match (token, nodes.last_mut()) {
            (Token::StartTag(tag), _) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (text(name), text(value))).collect();
                nodes.push(Node::Open(Tag { name: text(&tag.name), attributes, is_self_closing: tag.self_closing }));
                nodes.extend((*tag.name == b"textarea").then(|| Node::Text(String::new())));
            }
            (Token::EndTag(tag), _) => nodes.push(Node::Close(text(&tag.name))),
            (Token::String(more), Some(Node::Text(begun))) => begun.push_str(&text(&more)),
            (Token::String(string), _) => nodes.push(Node::Text(text(&string))),
            _ => {}
        }
    }
    nodes
}

pub fn write(nodes: &[Node]) -> Markup {
    let mut html = String::new();
    for node in nodes {
        match node {
            Node::Open(tag) => {
                html.extend(["<", &tag.name]);
                for (name, value) in &tag.attributes {
                    html.extend([" ", name, "=\"", &value.render().0, "\""]);
                }
                html.push_str(if tag.is_self_closing { "/>" } else { ">" });
            }
            Node::Close(name) => html.extend(["</", name, ">"]),
            Node::Text(text) => text.render_to(&mut html),
        }
    }
    PreEscaped(html)
}
