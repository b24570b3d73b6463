//! A process, and the graph of its nodes and flows.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use ontide_expr::{Expression, Name};

use crate::{Code, Field, Finding, Kind, Node, Parameter, Position};

#[derive(Debug, Default)]
pub struct Process {
    /// The key under which it is deployed.
    pub id: Name,
    pub name: Option<String>,
    pub documentation: Option<String>,
    pub position: Position,
    /// False for a drawing, which is read but not deployed.
    pub executable: bool,
    pub category: Option<String>,
    pub version_tag: Option<String>,
    pub history_days: Option<u32>,
    pub startable_in_tasklist: bool,
    pub participants: Vec<Participant>,
    /// Variables that every instance starts with, in order. One without a default starts as null.
    pub data: Vec<Field>,
    pub parameters: Vec<Parameter>,
    pub graph: Graph,
}

impl Process {
    pub fn fault(&self, code: Code, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding::error(code, self.position, message, fix).in_element(&self.id)
    }

    /// The fields of the form that starts it.
    pub fn start_form(&self) -> &[Field] {
        self.graph.initial(None).first().map_or(&[], |&start| &self.graph[start].fields)
    }
}

/// Someone or something that performs activities: an XPDL participant, or a BPMN lane.
#[derive(Clone, Debug)]
pub struct Participant {
    pub id: Name,
    pub name: Option<String>,
    pub performs: Vec<Name>,
}

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// Unique among the flows of its process.
    pub id: Name,
    pub position: Position,
    pub source: Name,
    pub target: Name,
    pub condition: Option<Expression>,
    /// Taken only when no other flow is.
    pub is_default: bool,
}

impl Flow {
    pub fn fault(&self, code: Code, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding::error(code, self.position, message, fix).in_element(&self.id)
    }
}

/// Valid only for the graph that gave it. Stored state names elements by their ids instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeIndex(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FlowIndex(usize);

#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    links: Vec<Links>,
    flows: Vec<Flow>,
    /// The target of each flow.
    targets: Vec<NodeIndex>,
    backward: HashSet<FlowIndex>,
    by_id: HashMap<Name, NodeIndex>,
    initial: HashMap<Option<NodeIndex>, Vec<NodeIndex>>,
}

#[derive(Clone, Debug, Default)]
struct Links {
    incoming: Vec<FlowIndex>,
    outgoing: Vec<FlowIndex>,
    boundaries: Vec<NodeIndex>,
}

impl Graph {
    /// Resolves the ids by which nodes and flows name each other. What does not resolve is reported and left out.
    /// A node's outgoing flows are tried in the order given here.
    pub fn link(nodes: Vec<Node>, flows: Vec<Flow>, findings: &mut Vec<Finding>) -> Self {
        let mut graph = Self { by_id: HashMap::with_capacity(nodes.len()), ..Self::default() };
        for node in nodes {
            if let Some(first) = graph.find(&node.id) {
                let message = format!("the element at line {} has the same id", graph[first].position.line);
                findings.push(node.fault(Code::DuplicateId, message, "give each element its own id"));
            } else {
                graph.by_id.insert(node.id.clone(), NodeIndex(graph.nodes.len()));
                graph.nodes.push(node);
            }
        }
        graph.links = vec![Links::default(); graph.nodes.len()];
        for index in (0..graph.nodes.len()).map(NodeIndex) {
            findings.extend(graph.link_node(index).err());
        }
        let mut flow_ids = HashSet::with_capacity(flows.len());
        for flow in flows {
            if flow_ids.insert(flow.id.clone()) {
                findings.extend(graph.link_flow(flow).err());
            } else {
                findings.push(flow.fault(
                    Code::DuplicateId,
                    "another flow has the same id",
                    "give each flow its own id",
                ));
            }
        }
        graph.backward = graph.find_backward_flows();
        graph
    }

    /// A depth-first search from the initial nodes: a flow is backward if it leads to a node on the current path.
    fn find_backward_flows(&self) -> HashSet<FlowIndex> {
        let mut backward = HashSet::new();
        let (mut seen, mut on_path) = (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        let starts = self.nodes().filter(|(_, node)| node.initial);
        // Each entry is a node to enter or, with false, to leave.
        let mut pending: Vec<_> = starts.map(|(index, _)| (index, true)).collect();
        while let Some((node, is_entering)) = pending.pop() {
            if !is_entering {
                on_path[node.0] = false;
            } else if !std::mem::replace(&mut seen[node.0], true) {
                on_path[node.0] = true;
                backward.extend(self.outgoing(node).iter().filter(|&&flow| on_path[self.target(flow).0]));
                pending.push((node, false));
                pending.extend(self.successors(node).map(|next| (next, true)));
            }
        }
        backward
    }

    fn link_node(&mut self, index: NodeIndex) -> Result<(), Finding> {
        let node = &self.nodes[index.0];
        if node.initial {
            let parent = node.parent.as_ref().and_then(|id| self.find(id));
            self.initial.entry(parent).or_default().push(index);
        }
        if let Kind::Boundary(boundary) = &node.kind {
            let host = self.find(&boundary.host).filter(|&host| self[host].parent == node.parent).ok_or_else(|| {
                let message = format!("it is attached to '{}', which is not an activity beside it", boundary.host);
                node.fault(Code::UnknownReference, message, "attach it to an activity of the same (sub-)process")
            })?;
            self.links[host.0].boundaries.push(index);
        }
        Ok(())
    }

    fn link_flow(&mut self, flow: Flow) -> Result<(), Finding> {
        let end = |id: &Name, role: &str| {
            self.find(id).ok_or_else(|| {
                let message = format!("its {role} '{id}' is not an element of this process");
                flow.fault(Code::UnknownReference, message, "connect the flow to an existing element, or remove it")
            })
        };
        let (source, target) = (end(&flow.source, "source")?, end(&flow.target, "target")?);
        if self[source].parent != self[target].parent {
            let message =
                format!("it leads from '{}' to '{}' across the border of a sub-process", flow.source, flow.target);
            return Err(flow.fault(Code::Structure, message, "connect it to the sub-process itself"));
        }
        let index = FlowIndex(self.flows.len());
        self.links[source.0].outgoing.push(index);
        self.links[target.0].incoming.push(index);
        self.targets.push(target);
        self.flows.push(flow);
        Ok(())
    }

    pub fn find(&self, id: &str) -> Option<NodeIndex> {
        self.by_id.get(id).copied()
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.find(id).map(|index| &self[index])
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeIndex, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeIndex(index), node))
    }

    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }

    /// The nodes that get a token when the sub-process starts, or with `None` the process.
    pub fn initial(&self, sub_process: Option<NodeIndex>) -> &[NodeIndex] {
        self.initial.get(&sub_process).map_or(&[], Vec::as_slice)
    }

    pub fn incoming(&self, node: NodeIndex) -> &[FlowIndex] {
        &self.links[node.0].incoming
    }

    pub fn outgoing(&self, node: NodeIndex) -> &[FlowIndex] {
        &self.links[node.0].outgoing
    }

    pub fn boundaries(&self, node: NodeIndex) -> &[NodeIndex] {
        &self.links[node.0].boundaries
    }

    pub fn target(&self, flow: FlowIndex) -> NodeIndex {
        self.targets[flow.0]
    }

    /// Whether the flow closes a cycle. Without such flows, the graph has none.
    pub fn is_backward(&self, flow: FlowIndex) -> bool {
        self.backward.contains(&flow)
    }

    /// The nodes that a token can move to next, along a flow or through a boundary event.
    pub fn successors(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.outgoing(node).iter().map(|&flow| self.target(flow)).chain(self.boundaries(node).iter().copied())
    }
}

impl std::ops::Index<NodeIndex> for Graph {
    type Output = Node;

    fn index(&self, index: NodeIndex) -> &Node {
        &self.nodes[index.0]
    }
}

impl std::ops::Index<FlowIndex> for Graph {
    type Output = Flow;

    fn index(&self, index: FlowIndex) -> &Flow {
        &self.flows[index.0]
    }
}
