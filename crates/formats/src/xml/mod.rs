//! From bytes to a tree of elements that know their place in the file.

mod decode;
mod element;
mod limits;
mod position;

use std::cell::Cell;

use ontide_model::{Code, Finding, Position};

pub(crate) use decode::decode;
pub(crate) use element::{Attribute, Element, Mark, Vocabulary};
pub use limits::MAX_FILE_BYTES;
pub(crate) use limits::{MAX_DEPTH, MAX_PROCESSES};
use position::Cursor;

pub(crate) const EXPORT_FIX: &str = "export the model as BPMN 2.0 or XPDL";
const MEND_FIX: &str = "mend the XML here, or export the model again";

/// Remembers which elements and attributes a reader asked for, so that the rest can be named afterwards.
pub(crate) struct Document<'a> {
    tree: roxmltree::Document<'a>,
    /// By node of the tree.
    states: Vec<State>,
    attributes_read: Vec<Cell<bool>>,
}

struct State {
    position: Position,
    /// Where its attributes begin in `Document::attributes_read`.
    first_attribute: usize,
    mark: Cell<Mark>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Box<Finding>> {
        limits::check(text)?;
        let tree = roxmltree::Document::parse(text).map_err(malformed)?;
        let mut cursor = Cursor::new(text);
        let mut attribute_count = 0;
        let states = tree.descendants().map(|node| {
            let first_attribute = attribute_count;
            attribute_count += node.attributes().len();
            State { position: cursor.advance_to(node.range().start), first_attribute, mark: Cell::default() }
        });
        Ok(Self { states: states.collect(), attributes_read: vec![Cell::new(false); attribute_count], tree })
    }

    pub fn root(&self) -> Element<'_> {
        Element::new(self, self.tree.root_element())
    }
}

fn malformed(error: roxmltree::Error) -> Finding {
    let at = error.pos();
    let position = Position { line: at.row, column: at.col };
    match error {
        roxmltree::Error::UnexpectedDeclaration(_) => {
            let message = "the XML declaration is not at the very start of the file";
            Finding::error(Code::MalformedXml, position, message, "remove everything before <?xml, blank lines too")
        }
        _ => not_well_formed(position, error.to_string().replace(&format!(" at {at}"), "")),
    }
}

fn not_well_formed(position: Position, reason: impl std::fmt::Display) -> Finding {
    Finding::error(Code::MalformedXml, position, format!("the XML is not well-formed: {reason}"), MEND_FIX)
}
