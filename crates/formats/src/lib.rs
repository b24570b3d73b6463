//! Reads process files into the model. Vendor dialects end here, and no other crate knows XML.

mod bpmn;
mod draft;
mod javascript;
mod leftovers;
mod report;
mod xml;
mod xpdl;

use ontide_model::{Code, Finding, Package};

pub use xml::MAX_FILE_BYTES;

/// The text of a file, in whichever encoding it states.
pub fn text(bytes: &[u8]) -> Result<String, Box<Finding>> {
    xml::decode(bytes)
}

/// Reads BPMN or XPDL, whichever the content is. The faults of a model are among the package's findings;
/// an `Err` means that the file could not become a model at all.
pub fn read(bytes: &[u8]) -> Result<Package, Box<Finding>> {
    let text = xml::decode(bytes)?;
    let document = xml::Document::parse(&text)?;
    let root = document.root();
    let mut package = if bpmn::is_root(root) {
        bpmn::read(root)?
    } else if xpdl::is_root(root) {
        xpdl::read(root)?
    } else {
        let namespace = if root.namespace().is_empty() { "no namespace" } else { root.namespace() };
        let message = format!("the root element <{}> in {namespace} is neither BPMN 2.0 nor XPDL", root.name());
        return Err(Finding::error(Code::UnknownFormat, root.position(), message, xml::EXPORT_FIX).into());
    };
    if package.processes.is_empty() {
        let finding =
            root.fault(Code::NotExecutable, "the file holds no process", "add one, or export the whole model");
        package.findings.push(finding.as_warning());
    }
    // What several elements refer to is read once for each, and its faults with it.
    package.findings.sort_by(|a, b| (a.position, &a.message).cmp(&(b.position, &b.message)));
    package.findings.dedup();
    Ok(package)
}
