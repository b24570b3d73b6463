//! The nodes and sequence flows of a process and of each sub-process in it.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use ontide_expr::Name;
use ontide_model::{Code, Flow, Kind, Node};

use super::{Reader, family};
use crate::draft::{self, Draft, Links};
use crate::xml::{Element, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn scopes(&mut self, process: Element<'a>) -> Draft {
        let mut draft = Draft::default();
        let mut pending = VecDeque::from([(process, None)]);
        while let Some((scope, id)) = pending.pop_front() {
            let (content, members) = self.scope(scope);
            draft.absorb(content, id.as_ref());
            let nested =
                members.into_iter().filter(|it| matches!(it.name(), "subProcess" | "transaction" | "adHocSubProcess"));
            pending.extend(nested.map(|sub_process| (sub_process, sub_process.id().map(Name::from))));
        }
        draft
    }

    /// Also gives the elements that became its nodes.
    fn scope(&mut self, scope: Element<'a>) -> (Draft, Vec<Element<'a>>) {
        let mut draft = Draft::default();
        let mut links = Links::default();
        let mut members = Vec::new();
        for element in scope.elements().filter(|element| element.vocabulary() == Vocabulary::Standard) {
            let Some(node) = family(element.name()).and_then(|family| self.node(element, family)) else { continue };
            links.note(&node, draft.nodes.len(), || self.link_name(element));
            draft.nodes.push(node);
            members.push(element);
        }
        self.flows(scope, &members, &mut draft);
        draft.join_links(&links, &mut self.report.findings);
        if members.iter().any(|member| member.is("startEvent")) {
            self.start_at_event(&mut draft.nodes, &members);
        } else {
            draft.start_at_sources();
        }
        (draft, members)
    }

    fn start_at_event(&mut self, nodes: &mut [Node], members: &[Element]) {
        let mut starts = nodes.iter_mut().zip(members).filter(|(node, _)| matches!(node.kind, Kind::Start));
        if let Some((first, _)) = starts.next() {
            first.initial = true;
        }
        for (node, &element) in starts {
            node.kind = Kind::Unsupported;
            self.report.unsupported(element, "a second start event without a trigger", "keep one, and branch after it");
        }
    }

    fn flows(&mut self, scope: Element<'a>, members: &[Element<'a>], draft: &mut Draft) {
        let defaults: HashMap<_, _> =
            members.iter().filter_map(|it| Some((it.id()?, it.attribute("default")?))).collect();
        let mut with_default = HashSet::default();
        for element in scope.children("sequenceFlow") {
            let Some(mut flow) = draft::flow(element, "sourceRef", "targetRef", &mut self.report) else { continue };
            flow.is_default = defaults.get(&*flow.source) == Some(&&*flow.id);
            if flow.is_default {
                with_default.insert(flow.source.clone());
            }
            self.guard(element, &mut flow);
            draft.flows.push(flow);
        }
        for &member in members {
            if let Some((_, default)) =
                member.id().zip(member.attribute("default")).filter(|(id, _)| !with_default.contains(*id))
            {
                let message = format!("its default flow '{default}' is not one of its outgoing flows");
                self.report.warn(member, Code::UnknownReference, message, "choose the default flow again");
            }
        }
    }

    fn guard(&mut self, element: Element<'a>, flow: &mut Flow) {
        let Some(condition) = element.child("conditionExpression") else { return };
        if !flow.is_default {
            flow.condition = self.condition(condition);
        } else if !condition.text().is_empty() {
            self.report.warn(condition, Code::Structure, "the condition of a default flow has no effect", "remove it");
        }
    }
}
