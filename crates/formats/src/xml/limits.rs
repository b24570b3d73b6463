//! A streaming pass that refuses a file before a tree is built from it.
//!
//! The tree's parser compares an element's attributes pairwise and copies the namespaces in scope, and findings
//! repeat ids. Bounding those keeps time and memory linear in the file.

use ontide_model::{Code, Finding, Position};
use quick_xml::Reader;
use quick_xml::errors::Error;
use quick_xml::events::{BytesStart, Event};

use super::position::Cursor;
use super::{EXPORT_FIX, not_well_formed};

pub const MAX_FILE_BYTES: usize = 32 << 20;
pub(crate) const MAX_DEPTH: usize = 256;
pub(crate) const MAX_PROCESSES: usize = 10_000;
const MAX_ELEMENTS: usize = 1_000_000;
const MAX_ATTRIBUTES: usize = 256;
const MAX_NAMESPACES: usize = 256;
const MAX_NAME_BYTES: usize = 1024;

pub(super) fn check(text: &str) -> Result<(), Box<Finding>> {
    let mut reader = Reader::from_str(text);
    let mut scan = Scan::default();
    loop {
        let offset = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Start(tag)) => scan.admit(&tag).map(|namespaces| scan.open.push(namespaces)),
            Ok(Event::Empty(tag)) => scan.admit(&tag).map(drop),
            Ok(Event::End(_)) => {
                scan.open.pop();
                Ok(())
            }
            Ok(Event::DocType(name)) if name.to_lowercase().starts_with("html") => Err(Refusal::Html),
            Ok(Event::DocType(_)) => Err(Refusal::Dtd),
            Ok(Event::Eof) if scan.open.is_empty() => return Ok(()),
            Ok(Event::Eof) => Err(Refusal::Truncated),
            Ok(_) => Ok(()),
            Err(Error::Syntax(_)) if !text[offset..].contains('>') => Err(Refusal::Truncated),
            Err(Error::Syntax(error)) => Err(Refusal::Malformed(error.to_string())),
            Err(Error::IllFormed(error)) => Err(Refusal::Malformed(error.to_string())),
            Err(error) => Err(Refusal::Malformed(error.to_string())),
        };
        outcome.map_err(|refusal| refusal.at(Cursor::new(text).advance_to(offset)))?;
    }
}

#[derive(Default)]
struct Scan {
    /// For each open element, the namespace declarations on it and around it.
    open: Vec<usize>,
    elements: usize,
}

impl Scan {
    /// Gives the namespace declarations in scope at the tag.
    fn admit(&mut self, tag: &BytesStart) -> Result<usize, Refusal> {
        self.elements += 1;
        at_most(self.elements, MAX_ELEMENTS, "elements")?;
        at_most(self.open.len() + 1, MAX_DEPTH, "levels of nested elements")?;
        let mut namespaces = self.open.last().copied().unwrap_or_default();
        // The tree's parser stops at a faulty attribute, and says better what is wrong with it.
        for (index, attribute) in tag.attributes().with_checks(false).map_while(Result::ok).enumerate() {
            let is_namespace = attribute.key.as_namespace_binding().is_some();
            namespaces += usize::from(is_namespace);
            at_most(index + 1, MAX_ATTRIBUTES, "attributes on one element")?;
            at_most(namespaces, MAX_NAMESPACES, "namespace declarations in scope")?;
            if is_namespace
                || matches!(attribute.key.0, "id" | "Id" | "Type" | "targetNamespace" | "expressionLanguage")
            {
                at_most(attribute.value.len(), MAX_NAME_BYTES, "bytes in one id, type or namespace name")?;
            }
        }
        Ok(namespaces)
    }
}

fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), Refusal> {
    if count > limit { Err(Refusal::Past(limit, what)) } else { Ok(()) }
}

enum Refusal {
    Html,
    Dtd,
    Truncated,
    Malformed(String),
    Past(usize, &'static str),
}

impl Refusal {
    fn at(self, position: Position) -> Finding {
        let (code, message, fix) = match self {
            Self::Html => (Code::UnknownFormat, "the file is a web page".into(), EXPORT_FIX),
            Self::Dtd => (Code::Dtd, "the file has a DTD, which is never read".into(), "remove the <!DOCTYPE>"),
            Self::Truncated => {
                (Code::MalformedXml, "the file is truncated".into(), "copy or export it again, up to its last tag")
            }
            Self::Malformed(reason) => return not_well_formed(position, reason),
            Self::Past(limit, what) => {
                (Code::Limit, format!("the file has more than {limit} {what}"), "simplify the model, or split it")
            }
        };
        Finding::error(code, position, message, fix)
    }
}
