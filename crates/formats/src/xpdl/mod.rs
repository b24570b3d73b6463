//! XPDL 1.0 to 2.2. Files mix the elements of several versions and misstate their own, so one reader takes them all.

mod activity;
mod data;
mod dialect;
mod enumerations;
mod event;
mod leftovers;
mod parameters;
mod performer;
mod process;
mod routing;
mod scope;
mod script;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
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
    /// Those of the activity that is being read and of the blocks around it, the innermost last.
    locals: Vec<LocalData<'a>>,
    report: Report,
}

type LocalData<'a> = Rc<HashMap<&'a str, Element<'a>>>;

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
        processes: processes.iter().filter_map(|it| Some((it.id()?, it.formal_parameters()))).collect(),
        package: Declarations::of(root),
        process: Declarations::default(),
        locals: Vec::new(),
        report: Report::new(root, processes.len())?,
    };
    for &element in &processes {
        let process = reader.process(element);
        enumerations::check(element, &mut reader.report);
        leftovers::JUDGE.sweep(element, &mut reader.report);
        package.add(process, reader.report.take()?);
    }
    put_callers_first(&mut package, &processes);
    for declarations in root.elements().filter(|child| !child.is("WorkflowProcesses")) {
        enumerations::check(declarations, &mut reader.report);
    }
    leftovers::JUDGE.sweep(root, &mut reader.report);
    package.findings.append(&mut reader.report.take()?);
    Ok(package)
}

/// The first process is the one to start by default, which one that only serves others is not.
fn put_callers_first(package: &mut Package, processes: &[Element]) {
    let mut served = HashSet::default();
    for process in processes {
        let called = process.descendants().filter(|element| element.is("SubFlow")).filter_map(Element::id);
        served.extend(called.filter(|&id| Some(id) != process.id()));
    }
    for public in processes.iter().filter(|process| process.word("AccessLevel") == Some("PUBLIC")) {
        served.remove(public.id().unwrap_or_default());
    }
    package.processes.sort_by_key(|process| served.contains(&*process.id));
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
        let data: Vec<_> = owner.formal_parameters().into_iter().chain(owner.data_fields()).collect();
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
        let mut locals = self.locals.iter().rev().filter(|_| kind == Declared::Datum);
        locals.find_map(|data| data.get(id).copied()).or_else(|| find(&self.process)).or_else(|| find(&self.package))
    }
}

impl<'a> Element<'a> {
    /// In the order of their indexes if each has its own, else in that of the file.
    fn formal_parameters(self) -> Vec<Self> {
        let mut formals: Vec<_> = self.list("FormalParameters", "FormalParameter").collect();
        let index = |formal: &Self| formal.attribute("Index")?.parse::<i64>().ok();
        if formals.iter().filter_map(index).collect::<HashSet<_>>().len() == formals.len() {
            formals.sort_by_key(index);
        }
        formals
    }

    fn data_fields(self) -> impl Iterator<Item = Self> {
        let of_objects = self.list("DataObjects", "DataObject").flat_map(|object| object.children("DataField"));
        self.list("DataFields", "DataField").chain(of_objects)
    }

    fn local_data(self) -> LocalData<'a> {
        Rc::new(self.data_fields().filter_map(|datum| Some((datum.id()?, datum))).collect())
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
