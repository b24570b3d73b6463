//! BPMN 2.0, with the extensions of Camunda 7, Operaton, Activiti and Flowable.

mod call;
mod event;
mod expression;
mod form;
mod leftovers;
mod mapping;
mod node;
mod process;
mod scope;
mod task;
mod user_task;

use foldhash::HashMap;
use ontide_expr::Expression;
use ontide_model::{Counts, Finding, Format, Package};

use crate::report::Report;
use crate::xml::{Element, Vocabulary};

const WORKER_FIX: &str = "let a worker do it, in a service task with camunda:type=\"external\" and a camunda:topic";

struct Reader<'a> {
    definitions: Element<'a>,
    /// Errors, event definitions and whatever else is declared beside the processes.
    declarations: HashMap<&'a str, Element<'a>>,
    /// For the external tasks of the process that is being read.
    default_priority: Option<Expression>,
    report: Report,
}

pub(crate) fn is_root(root: Element) -> bool {
    // Tools also write the namespaces of the specification's drafts, and `https`.
    let namespace = root.namespace().to_ascii_lowercase();
    root.name() == "definitions" && namespace.contains("omg.org/") && namespace.contains("/bpmn")
}

pub(crate) fn read(definitions: Element) -> Result<Package, Box<Finding>> {
    let mut package = Package::new(Format::Bpmn, count(definitions));
    let mut reader = Reader {
        definitions,
        declarations: definitions.elements().filter_map(|element| Some((element.id()?, element))).collect(),
        default_priority: None,
        report: Report::new(definitions, package.counts.processes)?,
    };
    let processes: Vec<_> = definitions.children("process").collect();
    let any_says_executable =
        processes.iter().any(|process| matches!(process.attribute("isExecutable"), Some("true" | "1")));
    for element in processes {
        let process = reader.process(element, any_says_executable);
        leftovers::IN_PROCESS.sweep(element, &mut reader.report);
        package.add(process, reader.report.take()?);
    }
    leftovers::BESIDE_PROCESSES.sweep(definitions, &mut reader.report);
    package.findings.append(&mut reader.report.take()?);
    Ok(package)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Activity,
    Gateway,
    Event,
}

/// `None` for an element that is not a flow node.
fn family(name: &str) -> Option<Family> {
    match name {
        "task" | "userTask" | "manualTask" | "serviceTask" | "sendTask" | "receiveTask" | "scriptTask"
        | "businessRuleTask" | "callActivity" | "subProcess" | "adHocSubProcess" | "transaction" => {
            Some(Family::Activity)
        }
        "exclusiveGateway" | "parallelGateway" | "inclusiveGateway" | "eventBasedGateway" | "complexGateway" => {
            Some(Family::Gateway)
        }
        "startEvent" | "endEvent" | "intermediateCatchEvent" | "intermediateThrowEvent" | "boundaryEvent" => {
            Some(Family::Event)
        }
        _ => None,
    }
}

fn count(definitions: Element) -> Counts {
    let mut counts = Counts::default();
    for element in definitions.descendants() {
        match (element.name(), family(element.name())) {
            ("process", _) => counts.processes += 1,
            ("sequenceFlow", _) => counts.flows += 1,
            (_, Some(Family::Activity)) => counts.activities += 1,
            (_, Some(Family::Gateway)) => counts.gateways += 1,
            (_, Some(Family::Event)) => counts.events += 1,
            _ => {}
        }
    }
    counts
}

/// A reference is a qualified name, and some tools give it a prefix.
fn local_part(reference: &str) -> &str {
    reference.split_once(':').map_or(reference, |(_, local)| local)
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, reference: &str) -> Option<Element<'a>> {
        let declared = self.declarations.get(reference).or_else(|| self.declarations.get(local_part(reference)));
        self.report.follow(declared.copied().filter(|element| !element.is("process"))?)
    }
}

impl<'a> Element<'a> {
    /// An attribute of Camunda or a relative.
    fn camunda(self, name: &str) -> Option<&'a str> {
        self.attribute_in(Vocabulary::Camunda, name)
    }

    fn extensions_in(self, vocabulary: Vocabulary, name: &'a str) -> impl Iterator<Item = Self> {
        self.children("extensionElements").flat_map(move |all| all.children_in(vocabulary, name))
    }

    /// The extension elements of Camunda or a relative that have this name.
    fn extensions(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.extensions_in(Vocabulary::Camunda, name)
    }

    fn documentation(self) -> Option<String> {
        let parts: Vec<_> = self.children("documentation").map(Self::text).filter(|text| !text.is_empty()).collect();
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }
}
