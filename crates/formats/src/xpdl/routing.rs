//! Transitions, splits and joins.

use foldhash::{HashMap, HashSet};
use ontide_model::{Code, Flow, Join, Node, Split};

use super::Reader;
use crate::draft::{self, Draft};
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

fn is_exception(transition: Element) -> bool {
    let kind = transition.child("Condition").and_then(|condition| condition.attribute("Type"));
    kind.is_some_and(|kind| kind.to_ascii_uppercase().ends_with("EXCEPTION"))
}

impl<'a> Reader<'a> {
    /// In the order in which their splits list them.
    pub(super) fn transitions(&mut self, transitions: &[Element<'a>], activities: &[Element<'a>]) -> Vec<Flow> {
        let splits = activities.iter().filter_map(|&activity| restriction(activity, "Split"));
        let listed = splits.flat_map(|split| split.list("TransitionRefs", "TransitionRef")).filter_map(Element::id);
        let ranks: HashMap<_, usize> = listed.zip(0..).collect();
        let mut ordered = transitions.to_vec();
        // An exception comes before any ordinary choice.
        ordered.sort_by_cached_key(|&it| {
            (!is_exception(it), it.id().and_then(|id| ranks.get(id)).map_or(usize::MAX, |&rank| rank))
        });
        ordered.into_iter().filter_map(|transition| self.transition(transition)).collect()
    }

    fn transition(&mut self, element: Element<'a>) -> Option<Flow> {
        let mut flow = draft::flow(element, "From", "To", &mut self.report)?;
        self.report.single_token(element, "Quantity");
        let Some(condition) = element.child("Condition") else { return Some(flow) };
        if is_exception(element) {
            let fix = "attach an error or timer event to the activity";
            self.report.unsupported(condition, "an exception transition", fix);
            flow.condition = Some(stand_in());
        } else if condition.attribute("Type").is_some_and(|kind| kind.eq_ignore_ascii_case("OTHERWISE")) {
            flow.is_default = true;
        } else {
            flow.condition = self.condition(condition);
        }
        Some(flow)
    }

    /// Sets the split and join of each activity's node.
    pub(super) fn route(&mut self, activities: &[Element<'a>], draft: &mut Draft, drawn_ends: &HashSet<&str>) {
        let mut exits: HashMap<_, Exits> = HashMap::default();
        for flow in &draft.flows {
            let exits = exits.entry(flow.source.clone()).or_default();
            exits.all += 1;
            exits.conditional += usize::from(flow.condition.is_some());
            exits.otherwise += usize::from(flow.is_default);
        }
        let mut thinning_splits = Vec::new();
        for (index, &activity) in activities.iter().enumerate() {
            let node = &mut draft.nodes[index];
            let exits = exits.get(&node.id).copied().unwrap_or_default();
            let (join, split) = (self.logic(activity, "Join"), self.logic(activity, "Split"));
            node.join = match join {
                Some(Logic::Xor) | None => Join::Exclusive,
                Some(Logic::Or) => Join::Inclusive,
                Some(Logic::And) => Join::Parallel,
            };
            let is_route = activity.child("Route").is_some();
            node.split = self.split(split, exits, is_route);
            if is_route {
                node.type_name = gateway_type(node, exits);
            }
            if node.split == Split::Inclusive && split != Some(Logic::Or) && exits.conditional + exits.otherwise > 0 {
                thinning_splits.push(index);
            }
            let is_gateway = is_route && self.follows_bpmn;
            let may_take_none = split == Some(Logic::And) || (exits.all == 1 && !is_gateway);
            node.may_end =
                exits.all > 0 && exits.conditional == exits.all && (may_take_none || drawn_ends.contains(&*node.id));
        }
        relax_starved_joins(draft, &thinning_splits);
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
        const FIX: &str = "use Exclusive (XOR), Inclusive (OR) or Parallel (AND)";
        let stated =
            |element: Option<Element<'a>>, name| element.and_then(|element| Some((element, element.attribute(name)?)));
        let (element, word) =
            stated(restriction(activity, side), "Type").or_else(|| stated(activity.child("Route"), "GatewayType"))?;
        match &*word.to_ascii_uppercase() {
            "XOR" | "EXCLUSIVE" => return Some(Logic::Xor),
            "OR" | "INCLUSIVE" => return Some(Logic::Or),
            "AND" | "PARALLEL" => return Some(Logic::And),
            "COMPLEX" | "XOREVENT" | "EXCLUSIVEEVENT" => {
                self.report.unsupported(element, format_args!("the gateway type {word}"), FIX);
            }
            _ => self.report.error(element, Code::InvalidValue, format!("'{word}' is not a gateway type"), FIX),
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

/// An AND join waits only for the branches that an AND split with conditions has really started.
fn relax_starved_joins(draft: &mut Draft, thinning_splits: &[usize]) {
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
