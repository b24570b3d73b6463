//! XPDL 1.0 to 2.2. Files mix the elements of several versions and misstate their own, so one reader takes them all.

mod activity;
mod data;
mod event;
mod leftovers;
mod parameters;
mod performer;
mod process;
mod routing;
mod scope;
mod script;

use foldhash::HashMap;
use ontide_model::{Counts, Finding, Format, Package};

use crate::report::Report;
use crate::xml::Element;

struct Reader<'a> {
    /// Whether the file is of XPDL 2, which follows BPMN where the first version left things open.
    follows_bpmn: bool,
    has_external_packages: bool,
    language: Option<&'a str>,
    /// Each process by its id, with its formal parameters.
    processes: HashMap<&'a str, Vec<Element<'a>>>,
    package: Declarations<'a>,
    /// Those of the process that is being read. They hide the package's.
    process: Declarations<'a>,
    report: Report,
}

/// What a package or a process declares, in the order of the file and by kind and id.
#[derive(Default)]
struct Declarations<'a> {
    data: Vec<Element<'a>>,
    participants: Vec<Element<'a>>,
    by_id: HashMap<Declared, HashMap<&'a str, Element<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Declared {
    Type,
    Participant,
    Application,
    Datum,
    ActivitySet,
}

pub(crate) fn is_root(root: Element) -> bool {
    // The drafts before 1.0 have no namespace, and then only the content tells XPDL from any other package.
    let has_xpdl_content =
        || root.elements().any(|child| matches!(child.name(), "PackageHeader" | "WorkflowProcesses"));
    root.name() == "Package" && (root.namespace().contains("wfmc.org") || has_xpdl_content())
}

pub(crate) fn read(root: Element) -> Result<Package, Box<Finding>> {
    let mut package = Package::new(Format::Xpdl, count(root));
    let processes: Vec<_> = root.list("WorkflowProcesses", "WorkflowProcess").collect();
    let mut reader = Reader {
        follows_bpmn: root.namespace().to_ascii_lowercase().contains("xpdl2"),
        has_external_packages: root.list("ExternalPackages", "ExternalPackage").next().is_some(),
        language: root.child("Script").and_then(|script| script.attribute("Type")),
        processes: processes.iter().filter_map(|it| Some((it.id()?, it.formal_parameters().collect()))).collect(),
        package: Declarations::of(root),
        process: Declarations::default(),
        report: Report::new(root, processes.len())?,
    };
    for element in processes {
        let process = reader.process(element);
        leftovers::JUDGE.sweep(element, &mut reader.report);
        package.add(process, reader.report.take()?);
    }
    leftovers::JUDGE.sweep(root, &mut reader.report);
    package.findings.append(&mut reader.report.take()?);
    Ok(package)
}

/// In XPDL, gateways and events are activities too, so they are counted twice.
fn count(root: Element) -> Counts {
    let mut counts = Counts::default();
    for element in root.descendants() {
        match element.name() {
            "WorkflowProcess" => counts.processes += 1,
            "Activity" => counts.activities += 1,
            "Route" => counts.gateways += 1,
            "Event" => counts.events += 1,
            "Transition" => counts.flows += 1,
            _ => {}
        }
    }
    counts
}

impl<'a> Declarations<'a> {
    fn of(owner: Element<'a>) -> Self {
        let data: Vec<_> = owner.formal_parameters().chain(owner.list("DataFields", "DataField")).collect();
        let participants: Vec<_> = owner.list("Participants", "Participant").collect();
        let mut by_id = HashMap::default();
        let mut add = |kind, elements: Vec<Element<'a>>| {
            by_id.insert(kind, elements.into_iter().filter_map(|element| Some((element.id()?, element))).collect());
        };
        add(Declared::Datum, data.clone());
        add(Declared::Participant, participants.clone());
        add(Declared::Type, owner.list("TypeDeclarations", "TypeDeclaration").collect());
        add(Declared::Application, owner.list("Applications", "Application").collect());
        // A set stays unread until a block activity uses it.
        add(Declared::ActivitySet, owner.children("ActivitySets").flat_map(Element::elements).collect());
        Self { data, participants, by_id }
    }
}

impl<'a> Reader<'a> {
    fn declared(&self, kind: Declared, id: &str) -> Option<Element<'a>> {
        let find = |declarations: &Declarations<'a>| declarations.by_id.get(&kind)?.get(id).copied();
        find(&self.process).or_else(|| find(&self.package))
    }
}

impl<'a> Element<'a> {
    fn formal_parameters(self) -> impl Iterator<Item = Self> {
        self.list("FormalParameters", "FormalParameter")
    }

    /// Its extended attributes with their names. None is marked.
    fn extended_attributes(self) -> impl Iterator<Item = (&'a str, Self)> {
        let all = self.children("ExtendedAttributes").flat_map(Self::elements);
        all.filter_map(|attribute| Some((attribute.attribute("Name")?, attribute)))
    }

    fn extended_attribute(self, name: &str) -> Option<&'a str> {
        self.extended_attributes().find(|(other, _)| *other == name)?.1.read().attribute("Value")
    }
}
