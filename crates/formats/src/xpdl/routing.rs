//! Transitions, splits and joins.

use foldhash::{HashMap, HashSet};
use ontide_model::{Code, Ending, Flow, Join, Kind, Node, Split};

use super::Reader;
use crate::draft::{self, Draft, implied_flow};
use crate::report::stand_in;
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    Xor,
    Or,
    And,
}

/// The transitions that leave an activity.
#[derive(Clone, Copy, Default)]
struct Exits {
    all: usize,
    conditional: usize,
    otherwise: usize,
}

fn restriction<'a>(activity: Element<'a>, side: &'a str) -> Option<Element<'a>> {
    activity.list("TransitionRestrictions", "TransitionRestriction").find_map(|restriction| restriction.child(side))
}

impl<'a> Reader<'a> {
    /// In the order in which their splits list them.
    pub(super) fn transitions(&mut self, transitions: &[Element<'a>], activities: &[Element<'a>]) -> Vec<Flow> {
        let splits = activities.iter().filter_map(|&activity| restriction(activity, "Split"));
        let listed = splits.flat_map(|split| split.list("TransitionRefs", "TransitionRef")).filter_map(Element::id);
        let ranks: HashMap<_, usize> = listed.zip(0..).collect();
        let mut flows: Vec<_> = transitions.iter().filter_map(|&transition| self.transition(transition)).collect();
        flows.sort_by_key(|flow| ranks.get(&*flow.id).copied().unwrap_or(usize::MAX));
        flows
    }

    fn transition(&mut self, element: Element<'a>) -> Option<Flow> {
        let mut flow = draft::flow(element, "From", "To", &mut self.report)?;
        self.report.single_token(element, "Quantity");
        let Some(condition) = element.child("Condition") else { return Some(flow) };
        match condition.attribute("Type").map(str::to_ascii_uppercase).as_deref() {
            Some("OTHERWISE") => flow.is_default = true,
            Some("EXCEPTION" | "DEFAULTEXCEPTION") => {
                self.report.unsupported(
                    condition,
                    "an exception transition",
                    "attach an error or timer event to the activity",
                );
                flow.condition = Some(stand_in());
            }
            _ => flow.condition = self.condition(condition),
        }
        Some(flow)
    }

    /// Sets the split and join of the nodes from `first_node` on, and gives the AND splits that may leave out a branch.
    pub(super) fn route(
        &mut self,
        activities: &[Element<'a>],
        draft: &mut Draft,
        (first_node, first_flow): (usize, usize),
        drawn_ends: &HashSet<&str>,
    ) -> Vec<usize> {
        let mut exits: HashMap<_, Exits> = HashMap::default();
        for flow in &draft.flows[first_flow..] {
            let exits = exits.entry(flow.source.clone()).or_default();
            exits.all += 1;
            exits.conditional += usize::from(flow.condition.is_some());
            exits.otherwise += usize::from(flow.is_default);
        }
        let mut thinning_splits = Vec::new();
        for (index, &activity) in (first_node..).zip(activities) {
            let node = &mut draft.nodes[index];
            let exits = exits.get(&node.id).copied().unwrap_or_default();
            let (join, split) = (self.logic(activity, "Join"), self.logic(activity, "Split"));
            node.join = match join {
                Some(Logic::Xor) | None => Join::Exclusive,
                Some(Logic::Or) => Join::Inclusive,
                Some(Logic::And) => Join::Parallel,
            };
            node.split = self.split(split, exits, activity.child("Route").is_some());
            if activity.child("Route").is_some() {
                node.type_name = gateway_type(node, exits);
            }
            if node.split == Split::Inclusive && split != Some(Logic::Or) && exits.conditional + exits.otherwise > 0 {
                thinning_splits.push(index);
            }
            let may_take_none = split == Some(Logic::And) || (exits.all == 1 && activity.child("Route").is_none());
            if exits.all > 0 && exits.conditional == exits.all && (may_take_none || drawn_ends.contains(&*node.id)) {
                end_when_no_condition_holds(draft, index);
            }
        }
        thinning_splits
    }

    fn split(&self, logic: Option<Logic>, exits: Exits, is_route: bool) -> Split {
        let guarded = exits.conditional + exits.otherwise;
        match logic {
            Some(Logic::Xor) => Split::Exclusive,
            Some(Logic::And) if guarded == 0 => Split::Parallel,
            Some(Logic::And | Logic::Or) => Split::Inclusive,
            None if self.follows_bpmn && is_route => Split::Exclusive,
            None if self.follows_bpmn => Split::Uncontrolled,
            // The engines of 1.0 differ here. Shark chooses, but a choice among open transitions would be no choice.
            None if guarded == exits.all => Split::Exclusive,
            None => Split::Inclusive,
        }
    }

    /// What the activity's restriction says about this side, or else its gateway type.
    fn logic(&mut self, activity: Element<'a>, side: &'a str) -> Option<Logic> {
        let stated =
            |element: Option<Element<'a>>, name| element.and_then(|element| Some((element, element.attribute(name)?)));
        let (element, word) =
            stated(restriction(activity, side), "Type").or_else(|| stated(activity.child("Route"), "GatewayType"))?;
        match &*word.to_ascii_uppercase() {
            "XOR" | "EXCLUSIVE" => return Some(Logic::Xor),
            "OR" | "INCLUSIVE" => return Some(Logic::Or),
            "AND" | "PARALLEL" => return Some(Logic::And),
            "COMPLEX" | "XOREVENT" | "EXCLUSIVEEVENT" => {
                self.report.unsupported(
                    element,
                    format_args!("the gateway type {word}"),
                    "use Exclusive, Inclusive or Parallel",
                );
            }
            _ => self.report.error(
                element,
                Code::InvalidValue,
                format!("'{word}' is not a gateway type"),
                "write XOR or AND",
            ),
        }
        Some(Logic::Or)
    }
}

fn gateway_type(node: &Node, exits: Exits) -> &'static str {
    match (exits.all > 1, node.split, node.join) {
        (true, Split::Parallel, _) | (false, _, Join::Parallel) => "parallelGateway",
        (true, Split::Inclusive, _) | (false, _, Join::Inclusive) => "inclusiveGateway",
        _ => "exclusiveGateway",
    }
}

/// In XPDL a path may end by taking no transition, whereas the model calls that a failure.
fn end_when_no_condition_holds(draft: &mut Draft, index: usize) {
    let source = &draft.nodes[index];
    let end = Node {
        id: format!("{}#end", source.id).into(),
        position: source.position,
        type_name: "noneEndEvent",
        kind: Kind::End(Ending::Path),
        ..Node::default()
    };
    draft.flows.push(Flow { is_default: true, ..implied_flow(source, &end, "otherwise") });
    draft.nodes.push(end);
}

/// An AND join waits only for the branches that an AND split with conditions has really started.
pub(super) fn relax_starved_joins(draft: &mut Draft, thinning_splits: &[usize]) {
    let mut successors: HashMap<_, Vec<_>> = HashMap::default();
    for flow in &draft.flows {
        successors.entry(&flow.source).or_default().push(&flow.target);
    }
    let mut pending: Vec<_> = thinning_splits.iter().map(|&index| &draft.nodes[index].id).collect();
    let mut downstream = HashSet::default();
    while let Some(node) = pending.pop() {
        for target in successors.remove(node).unwrap_or_default() {
            downstream.insert(target);
            pending.push(target);
        }
    }
    for node in draft.nodes.iter_mut().filter(|node| node.join == Join::Parallel && downstream.contains(&node.id)) {
        node.join = Join::Inclusive;
    }
}
