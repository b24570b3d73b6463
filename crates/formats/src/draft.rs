//! The nodes and flows of a (sub-)process while it is read, and the steps that both notations take to finish them.

use foldhash::{HashMap, HashSet};
use ontide_expr::{Expression, Name};
use ontide_model::{Code, Finding, Flow, Graph, Kind, Loop, Node, Process};

use crate::report::Report;
use crate::xml::{Element, Mark};

#[derive(Default)]
pub(crate) struct Draft {
    pub nodes: Vec<Node>,
    pub flows: Vec<Flow>,
}

/// The link events of one process or sub-process, each with its place in `Draft::nodes`.
#[derive(Default)]
pub(crate) struct Links<'a> {
    throws: Vec<(&'a str, usize)>,
    catches: Vec<(&'a str, usize)>,
}

pub(crate) const LINK_THROW: &str = "intermediateLinkThrow";
pub(crate) const LINK_CATCH: &str = "intermediateLinkCatch";

impl<'a> Links<'a> {
    /// Remembers the node if it is a link event.
    pub fn note(&mut self, node: &Node, index: usize, name: impl FnOnce() -> Option<&'a str>) {
        match node.type_name {
            LINK_THROW => self.throws.push((name().unwrap_or_default(), index)),
            LINK_CATCH => self.catches.push((name().unwrap_or_default(), index)),
            _ => {}
        }
    }
}

impl Draft {
    /// Gives each throwing link event one flow, to its catching event.
    pub fn join_links(&mut self, links: &Links, findings: &mut Vec<Finding>) {
        let throws = links.throws.iter().map(|&(_, index)| self.nodes[index].id.clone()).collect();
        self.drop_flows_from(&throws, "a throwing link event", findings);
        let mut catches = HashMap::default();
        for &(name, index) in &links.catches {
            if catches.insert(name, index).is_some() {
                let message = format!("another event catches the link '{name}' too");
                findings.push(self.nodes[index].fault(Code::Structure, message, "give each link its own name"));
            }
        }
        for &(name, index) in &links.throws {
            let throw = &self.nodes[index];
            match catches.get(name) {
                Some(&catch) => self.flows.push(link_flow(throw, &self.nodes[catch])),
                None => {
                    let message = format!("no event beside it catches the link '{name}'");
                    findings.push(throw.fault(
                        Code::UnknownReference,
                        message,
                        "add a catching link event of that name",
                    ));
                }
            }
        }
    }

    /// Starts a scope that has no start event, at the nodes that nothing else leads to.
    pub fn start_at_sources(&mut self) {
        let entering = self.flows.iter().filter(|flow| flow.source != flow.target);
        let entered: HashSet<_> = entering.map(|flow| &flow.target).collect();
        for node in &mut self.nodes {
            let is_triggered = matches!(node.kind, Kind::Boundary(_)) || node.type_name == LINK_CATCH;
            node.initial |= !is_triggered && !entered.contains(&node.id);
        }
    }

    /// Takes in the content of the process itself, or of the sub-process `parent`.
    pub fn absorb(&mut self, scope: Self, parent: Option<&Name>) {
        self.nodes.extend(scope.nodes.into_iter().map(|node| Node { parent: parent.cloned(), ..node }));
        self.flows.extend(scope.flows);
    }

    /// The notations forbid these flows, but engines deploy them.
    fn drop_flows_from(&mut self, sources: &HashSet<Name>, what: &str, findings: &mut Vec<Finding>) {
        for flow in self.flows.extract_if(.., |flow| sources.contains(&flow.source)) {
            let message = format!("it leaves {what}, and so is never taken");
            findings.push(flow.fault(Code::Structure, message, "remove or reconnect it").as_warning());
        }
    }

    pub fn link(mut self, findings: &mut Vec<Finding>) -> Graph {
        let ends = self.nodes.iter().filter(|node| matches!(node.kind, Kind::End(_))).map(|node| node.id.clone());
        self.drop_flows_from(&ends.collect(), "an end event", findings);
        Graph::link(self.nodes, self.flows, findings)
    }
}

/// A flow that the file does not draw. No XML id holds a `#`, so its id is free.
fn link_flow(source: &Node, target: &Node) -> Flow {
    Flow {
        id: format!("{}#link", source.id).into(),
        position: source.position,
        source: source.id.clone(),
        target: target.id.clone(),
        ..Flow::default()
    }
}

/// The flow without its condition. Engines run flows that have no id, so those are named after their place.
pub(crate) fn flow(element: Element, source: &str, target: &str, report: &mut Report) -> Option<Flow> {
    let position = element.position();
    let id = element.id().map_or_else(|| format!("flow#{}:{}", position.line, position.column).into(), Name::from);
    element.set_mark(if element.id().is_some() { Mark::Subject } else { Mark::Read });
    let (source, target) = (report.required(element, source), report.required(element, target));
    Some(Flow { id, position, source: source?.into(), target: target?.into(), ..Flow::default() })
}

/// Tools draw the loop marker without saying when the loop ends, and engines then run the activity once.
pub(crate) fn standard_loop(
    at: Element,
    condition: Option<Expression>,
    test_before: bool,
    maximum: Option<u32>,
    report: &mut Report,
) -> Option<Loop> {
    // Tools write a maximum of 0 for none.
    let maximum = maximum.filter(|&maximum| maximum > 0);
    if condition.is_none() && maximum.is_none() {
        let message = "the loop has no condition and no maximum, so the activity runs once";
        report.warn(at, Code::Missing, message, "give it one of them");
        return None;
    }
    Some(Loop { condition, test_before, maximum })
}

pub(crate) fn not_executable(process: &Process, reason: &str, fix: &str) -> Finding {
    process.fault(Code::NotExecutable, format!("the process is not deployed, because {reason}"), fix).as_warning()
}
