//! The one reader of XML. It streams, and resolves no namespace or declared entity, so cost follows length.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::{Error, Result};

/// The longest tag, or run of text.
pub const MAX_NODE_BYTES: usize = 1024 * 1024;
const MAX_DEPTH: usize = 100;
const MAX_NAME_BYTES: usize = 200;

pub enum Node<'a> {
    Open(Element<'a>),
    Close,
    /// Empty for a comment or a declaration.
    Text(Cow<'a, str>),
}

#[derive(Clone, Copy)]
pub struct Place {
    /// How many elements enclose the node. The root's two tags are at 0.
    pub depth: usize,
    /// How many bytes have been read.
    pub offset: u64,
}

pub struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// The length of the opening tag.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// The first attribute with this name after its prefix, if any.
    pub fn attribute(&self, name: &str) -> Result<Option<Cow<'_, str>>> {
        // The check for repeated names takes time with the square of their number.
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| damaged("a tag is malformed"))?;
            if attribute.key.local_name().into_inner() == name {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                return value.map(Some).map_err(|_| damaged("a value holds a stray & sign"));
            }
        }
        Ok(None)
    }
}

/// Shows `visit` each node of a document in UTF-8.
pub fn walk(source: impl Read, mut visit: impl FnMut(Node, Place) -> Result<()>) -> Result<()> {
    let mut reader = Reader::from_reader(BufReader::new(source.take(0)));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0;
    loop {
        buffer.clear();
        reader.get_mut().get_mut().set_limit(MAX_NODE_BYTES as u64);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().get_ref().limit() == 0 {
            return Err(Error::too_large("The file holds a tag or a text of more than 1 MB. Export it again."));
        }
        let node = match event.map_err(|_| damaged("a tag is malformed, or is not the one that should close"))? {
            Event::Start(tag) if depth >= MAX_DEPTH || tag.name().into_inner().len() > MAX_NAME_BYTES => {
                return Err(damaged("its tags nest too deeply, or have names too long"));
            }
            Event::Start(tag) => Node::Open(Element(tag)),
            Event::End(_) => {
                depth -= 1;
                Node::Close
            }
            Event::Text(text) => Node::Text(text.xml10_content()),
            Event::CData(text) => Node::Text(text.xml10_content()),
            Event::GeneralRef(reference) => Node::Text(resolved(&reference)?),
            Event::DocType(declarations) if declarations.contains("<!ENTITY") => {
                return Err(Error::invalid("The XML declares entities, which are not read. Export it again."));
            }
            Event::Eof if depth > 0 => return Err(damaged("it ends before its last tag")),
            Event::Eof => return Ok(()),
            _ => Node::Text("".into()),
        };
        let place = Place { depth, offset: reader.buffer_position() };
        depth += usize::from(matches!(node, Node::Open(_)));
        visit(node, place)?;
    }
}

fn resolved(reference: &BytesRef) -> Result<Cow<'static, str>> {
    let character = reference.resolve_char_ref().ok().flatten().map(|character| character.to_string().into());
    (character.or_else(|| resolve_predefined_entity(reference).map(Cow::Borrowed)))
        .ok_or_else(|| damaged("a text holds a stray & sign"))
}

fn damaged(how: &str) -> Error {
    Error::invalid(format!("The XML is damaged: {how}. Export it again."))
}
