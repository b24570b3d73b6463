//! Checks that hold for every notation. What concerns only one of them is checked by its reader.

use foldhash::HashSet;
use ontide_expr::{Period, Time, Value};

use crate::{Code, Finding, Graph, Kind, Node, NodeIndex, Process, Split, Timer, Trigger};

const START_FIX: &str = "lead into its first activity from a new start event or, in XPDL 1.0, a new route activity";

pub(crate) fn process(process: &Process, findings: &mut Vec<Finding>) {
    let graph = &process.graph;
    let has_unsupported = graph.nodes().any(|(_, node)| matches!(node.kind, Kind::Unsupported));
    let is_empty_drawing = !process.executable && graph.nodes().next().is_none();
    if graph.initial(None).is_empty() && !has_unsupported && !is_empty_drawing {
        let message = "the process has nowhere to start";
        findings.push(process.fault(Code::Structure, message, START_FIX));
    }
    let parents: HashSet<_> = graph.nodes().filter_map(|(_, node)| node.parent.as_ref()).collect();
    for (index, node) in graph.nodes() {
        let is_filled_sub_process = matches!(node.kind, Kind::SubProcess) && parents.contains(&node.id);
        if is_filled_sub_process && graph.initial(Some(index)).is_empty() && !has_unsupported {
            findings.push(node.fault(Code::Structure, "the sub-process has nowhere to start", START_FIX));
        }
        findings.extend(entry(graph, index));
        choice(graph, index, findings);
        findings.extend(timer(node));
        findings.extend(attachment(graph, node));
    }
    // An element that cannot run may be the way in, and then everything would be called unreachable.
    if !has_unsupported && !graph.initial(None).is_empty() {
        unreachable(graph, findings);
    }
}

fn entry(graph: &Graph, index: NodeIndex) -> Option<Finding> {
    let node = &graph[index];
    let flow = &graph[*graph.incoming(index).first()?];
    let fault = |message| node.fault(Code::Structure, message, format!("remove or reconnect '{}'", flow.id));
    match node.kind {
        // Camunda runs through such a start event.
        Kind::Start => Some(fault("a flow leads into this start event").as_warning()),
        Kind::Boundary(_) => Some(fault("a flow leads into this boundary event")),
        _ => None,
    }
}

fn attachment(graph: &Graph, node: &Node) -> Option<Finding> {
    let Kind::Boundary(boundary) = &node.kind else { return None };
    let host = graph.node(&boundary.host)?;
    let is_activity = !matches!(host.kind, Kind::Start | Kind::End(_) | Kind::Timer(_) | Kind::Boundary(_));
    (!is_activity || host.type_name.ends_with("Gateway")).then(|| {
        let message = format!("it is attached to '{}', which is not an activity", host.id);
        node.fault(Code::Structure, message, "attach it to a task or a sub-process")
    })
}

fn choice(graph: &Graph, index: NodeIndex, findings: &mut Vec<Finding>) {
    let node = &graph[index];
    let outgoing = || graph.outgoing(index).iter().map(|&flow| &graph[flow]);
    if node.split == Split::Parallel {
        for flow in outgoing().filter(|flow| flow.condition.is_some()) {
            let message = format!("its condition has no effect, because '{}' takes every flow", node.id);
            findings.push(flow.fault(Code::Structure, message, "remove it, or use an inclusive gateway").as_warning());
        }
        return;
    }
    if let Some(second) = outgoing().filter(|flow| flow.is_default).nth(1) {
        let message = format!("'{}' has more than one default flow", node.id);
        findings.push(second.fault(Code::Structure, message, "give all but one of them a condition"));
    }
    if node.split == Split::Exclusive {
        let mut after_open = outgoing().skip_while(|flow| flow.condition.is_some() || flow.is_default);
        if let (Some(open), Some(hidden)) = (after_open.next(), after_open.next()) {
            let message = format!("it has no condition, so '{}' never takes '{}'", node.id, hidden.id);
            findings
                .push(open.fault(Code::Structure, message, "give it a condition, or make it the default").as_warning());
        }
    }
}

fn timer(node: &Node) -> Option<Finding> {
    let timer = match &node.kind {
        Kind::Timer(timer) => timer,
        Kind::Boundary(boundary) => match &boundary.trigger {
            Trigger::Timer(timer) => timer,
            _ => return None,
        },
        _ => return None,
    };
    let (Timer::After(expression) | Timer::At(expression)) = timer;
    let Value::String(text) = expression.as_constant()? else { return None };
    let (error, fix) = match timer {
        Timer::After(_) => (text.parse::<Period>().err()?, "write a duration such as PT15M or P2D"),
        Timer::At(_) => (text.parse::<Time>().err()?, "write a date such as 2030-01-31T09:00:00Z"),
    };
    Some(node.fault(Code::InvalidValue, error.to_string(), fix))
}

fn unreachable(graph: &Graph, findings: &mut Vec<Finding>) {
    let mut pending = graph.initial(None).to_vec();
    let mut reached = HashSet::default();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(graph.successors(node));
            pending.extend(graph.initial(Some(node)));
        }
    }
    for (_, node) in graph.nodes().filter(|(index, _)| !reached.contains(index)) {
        findings.push(node.fault(Code::Unreachable, "no path leads here", "connect it, or remove it").as_warning());
    }
}
