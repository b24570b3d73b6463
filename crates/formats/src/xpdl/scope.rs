//! The activities and transitions of a process, and of the activity set behind each block activity.

use foldhash::{HashMap, HashSet};
use ontide_expr::Name;
use ontide_model::{Code, Kind};

use super::{Declared, LocalData, Reader, event};
use crate::draft::{Draft, Links};
use crate::report::Report;
use crate::xml::{Element, MAX_DEPTH};

/// A process, or one use of an activity set.
struct Scope<'a> {
    content: Element<'a>,
    /// The block activity, and the id of its node.
    block: Option<(Element<'a>, Name)>,
    /// The scope that holds the block activity.
    outer: Option<usize>,
    /// Counts the uses of the same activity set, from 1.
    copy: usize,
    locals: Vec<LocalData<'a>>,
}

impl<'a> Reader<'a> {
    /// Also gives the nodes that each participant performs.
    pub(super) fn scopes(&mut self, process: Element<'a>) -> (Draft, HashMap<Name, Vec<Name>>) {
        let mut draft = Draft::default();
        let mut performs: HashMap<Name, Vec<Name>> = HashMap::default();
        let mut copies: HashMap<Option<&str>, usize> = HashMap::default();
        let mut scopes = vec![Scope { content: process, block: None, outer: None, copy: 1, locals: Vec::new() }];
        let mut current = 0;
        while let Some(scope) = scopes.get(current) {
            let parent = scope.block.as_ref().map(|(_, id)| id.clone());
            self.locals.clone_from(&scope.locals);
            let (mut content, members) = self.scope(scope);
            for (activity, node) in members.into_iter().zip(&mut content.nodes) {
                for performer in activity.performers() {
                    performs.entry(performer.text().into()).or_default().push(node.id.clone());
                }
                if !matches!(node.kind, Kind::SubProcess) {
                    continue;
                }
                match self.activity_set(activity, &scopes, current) {
                    Some(set) => {
                        let copy = *copies.entry(set.id()).and_modify(|count| *count += 1).or_insert(1);
                        node.inputs.extend(self.local_variables(set));
                        let locals = [&self.locals[..], &[activity.local_data(), set.local_data()]].concat();
                        scopes.push(Scope {
                            content: set,
                            block: Some((activity, node.id.clone())),
                            outer: Some(current),
                            copy,
                            locals,
                        });
                    }
                    None => node.kind = Kind::Unsupported,
                }
            }
            draft.absorb(content, parent.as_ref());
            current += 1;
        }
        self.locals.clear();
        (draft, performs)
    }

    /// Also gives the activities that became its first nodes.
    fn scope(&mut self, scope: &Scope<'a>) -> (Draft, Vec<Element<'a>>) {
        let mut draft = Draft::default();
        let transitions: Vec<_> = scope.content.list("Transitions", "Transition").collect();
        let entered: HashSet<_> = transitions.iter().filter_map(|transition| transition.attribute("To")).collect();
        let mut links = Links::default();
        let mut members = Vec::new();
        for activity in scope.content.list("Activities", "Activity") {
            let Some(node) = self.node(activity, activity.id().is_some_and(|id| entered.contains(id))) else {
                continue;
            };
            links.note(&node, draft.nodes.len(), || event::link_name(activity));
            draft.nodes.push(node);
            members.push(activity);
        }
        let holder = scope.block.as_ref().map_or(scope.content, |(block, _)| *block);
        draft.flows = self.transitions(&transitions, &members);
        draft.join_links(&links, &mut self.report.findings);
        self.route(&members, &mut draft, &marked_activities(holder, "End").collect());
        start(scope, holder, &mut draft, &mut self.report);
        if scope.copy > 1 {
            number_ids(&mut draft, scope.copy);
        }
        (draft, members)
    }

    fn activity_set(&mut self, activity: Element<'a>, scopes: &[Scope<'a>], current: usize) -> Option<Element<'a>> {
        let block = activity.child("BlockActivity")?;
        let id = block.attribute("BlockId").or_else(|| self.report.required(block, "ActivitySetId"))?;
        let Some(set) = self.declared(Declared::ActivitySet, id) else {
            let message = format!("the activity set '{id}' is not declared in this process");
            self.report.error(block, Code::UnknownReference, message, "declare it, or name another");
            return None;
        };
        let around: Vec<_> = std::iter::successors(Some(current), |&index| scopes[index].outer).collect();
        if around.iter().any(|&index| scopes[index].content.position() == set.position()) {
            let message = format!("the activity set '{id}' contains itself");
            self.report.error(block, Code::Structure, message, "for recursion, call a process as a sub-flow");
            return None;
        }
        if around.len() > MAX_DEPTH {
            let message = format!("block activities are nested more than {MAX_DEPTH} deep");
            self.report.error(block, Code::Limit, message, "call a process as a sub-flow");
            return None;
        }
        self.report.follow(set)
    }
}

fn start(scope: &Scope, holder: Element, draft: &mut Draft, report: &mut Report) {
    let block = scope.block.as_ref().and_then(|(block, _)| block.child("BlockActivity"));
    let chosen = block.and_then(|block| Some((block, block.attribute("StartActivityId")?)));
    let chosen = chosen.or_else(|| Some((scope.content, scope.content.attribute("DefaultStartActivityId")?)));
    let nodes = &mut draft.nodes;
    if let Some((at, id)) = chosen {
        if let Some(node) = nodes.iter_mut().find(|node| node.id == id) {
            node.initial = true;
            return;
        }
        // With a set to start in, the activity lies there, and that is refused by itself.
        if !at.unread_attributes().any(|it| it.name == "DefaultStartActivitySetId" && !it.value.is_empty()) {
            let message = format!("the start activity '{id}' is not among the activities of this process or block");
            report.error(at, Code::UnknownReference, message, "name one of them, or remove the attribute");
        }
    }
    if nodes.iter().any(|node| node.type_name == "startEvent") {
        let mut starts = nodes.iter_mut().filter(|node| matches!(node.kind, Kind::Start));
        let Some(first) = starts.next() else { return };
        first.initial = true;
        for other in starts {
            let message = format!("start events are alternatives, and only the first, '{}', is used", first.id);
            let fix = "choose one with DefaultStartActivityId, or keep one and branch after it";
            report.findings.push(other.fault(Code::Structure, message, fix).as_warning());
        }
    } else {
        let drawn: HashSet<_> = marked_activities(holder, "Start").collect();
        nodes.iter_mut().for_each(|node| node.initial = drawn.contains(&*node.id));
        draft.start_at_sources();
    }
}

/// XPDL 1.0 has no events, so the Together editor notes which activities its `Start` and `End` circles touch.
fn marked_activities<'a>(holder: Element<'a>, end: &str) -> impl Iterator<Item = &'a str> {
    let capitals = end.to_uppercase();
    let listed = [format!("{end}OfWorkflow"), format!("{end}OfBlock")];
    let keyed = [format!("JaWE_GRAPH_{capitals}_OF_WORKFLOW"), format!("JaWE_GRAPH_{capitals}_OF_BLOCK")];
    holder.extended_attributes().filter_map(move |(name, attribute)| {
        let value = attribute.attribute("Value")?;
        if keyed.iter().any(|keyed| keyed == name) {
            value.split(',').find_map(|part| part.strip_prefix("CONNECTING_ACTIVITY_ID="))
        } else {
            value.split(';').nth(1).filter(|_| listed.iter().any(|listed| listed == name))
        }
    })
}

/// Ids are unique in a process, so those in the second copy of an activity set end in `#2`, and so on.
fn number_ids(draft: &mut Draft, copy: usize) {
    let rename = |id: &mut Name| *id = format!("{id}#{copy}").into();
    for node in &mut draft.nodes {
        rename(&mut node.id);
        if let Kind::Boundary(boundary) = &mut node.kind {
            rename(&mut boundary.host);
        }
    }
    for flow in &mut draft.flows {
        [&mut flow.id, &mut flow.source, &mut flow.target].into_iter().for_each(rename);
    }
}
