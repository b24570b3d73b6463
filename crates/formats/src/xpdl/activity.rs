//! An activity, and what implements it.

use ontide_expr::{Expression, Value};
use ontide_model::{Code, ExternalTask, Kind, Loop, Mapping, Node, Script};

use super::performer::Mode;
use super::{Declared, Reader};
use crate::draft::standard_loop;
use crate::report::stand_in;
use crate::xml::{Element, Mark};

impl<'a> Reader<'a> {
    pub(super) fn node(&mut self, activity: Element<'a>, is_entered: bool) -> Option<Node> {
        let property = |(name, attribute): (&str, Element)| Some((name.into(), attribute.attribute("Value")?.into()));
        let id = self.report.identify(activity)?;
        self.locals.push(activity.local_data());
        let mut node = Node {
            id,
            name: activity.attribute("Name").map(Into::into),
            documentation: activity
                .child_text("Description")
                .or_else(|| activity.child_text("Documentation"))
                .map(Into::into),
            position: activity.position(),
            inputs: self.local_variables(activity),
            properties: activity.extended_attributes().filter_map(property).collect(),
            repeat: activity.child("Loop").and_then(|marker| self.repeat(marker)),
            // Bonita's way to commit first.
            async_before: activity.extended_attribute("Async") == Some("true"),
            ..Node::default()
        };
        (node.type_name, node.kind) = if let Some(event) = activity.child("Event") {
            self.event(event, is_entered)
        } else if let Some(route) = activity.child("Route") {
            ("exclusiveGateway", self.gateway(route))
        } else if activity.child("BlockActivity").is_some() {
            ("subProcess", Kind::SubProcess)
        } else {
            self.implementation(activity, &mut node)
        };
        self.report.single_token(activity, "StartQuantity");
        self.report.single_token(activity, "CompletionQuantity");
        self.locals.pop();
        Some(node)
    }

    fn gateway(&mut self, route: Element) -> Kind {
        let says_event = |name| route.attribute(name) == Some("Event");
        if says_event("ExclusiveType")
            || says_event("XORType")
            || self.report.flag(route, "ParallelEventBased") == Some(true)
        {
            return self.report.refuse(route, "an event-based gateway", "wait in a task with a timer attached to it");
        }
        Kind::Pass
    }

    fn implementation(&mut self, activity: Element<'a>, node: &mut Node) -> (&'static str, Kind) {
        let Some(implementation) = activity.child("Implementation") else { return self.plain_task(activity, node) };
        if let Some(sub_flow) = implementation.child("SubFlow") {
            return ("callActivity", self.sub_flow(sub_flow));
        }
        let task = |name| implementation.list("Task", name);
        if let Some(script) = task("TaskScript").next() {
            return ("scriptTask", self.script_task(script));
        }
        if task("TaskUser").next().is_some() {
            return ("userTask", self.user_task(activity, node));
        }
        let tools: Vec<_> =
            implementation.children("Tool").chain(task("TaskApplication")).chain(task("TaskService")).collect();
        match tools[..] {
            [] => self.plain_task(activity, node),
            [tool] => self.application_task(activity, tool, node),
            [_, second, ..] => (
                "serviceTask",
                self.report.refuse(second, "a second tool in one activity", "give each tool its own activity"),
            ),
        }
    }

    fn plain_task(&mut self, activity: Element<'a>, node: &mut Node) -> (&'static str, Kind) {
        if self.may_be_done_by_person(activity) || activity.mode() == Mode::Manual {
            ("userTask", self.user_task(activity, node))
        } else {
            ("task", Kind::Pass)
        }
    }

    fn application_task(&mut self, activity: Element<'a>, tool: Element<'a>, node: &mut Node) -> (&'static str, Kind) {
        let application = tool.id().and_then(|id| self.declared(Declared::Application, id));
        let application = application.and_then(|application| self.report.follow(application));
        self.pass_parameters(tool, application, node);
        if self.is_done_by_person(activity) && !tool.is("TaskService") {
            return ("userTask", self.user_task(activity, node));
        }
        let named =
            [Some(activity), application].into_iter().flatten().filter_map(|it| it.extended_attribute("ontide:topic"));
        let named: Vec<_> = named.collect();
        let topic = named.first().copied().or(tool.id()).unwrap_or(&node.id);
        let task = ExternalTask { topic: Expression::constant(topic.into()), priority: self.priority(activity) };
        ("serviceTask", Kind::ExternalTask(Box::new(task)))
    }

    fn script_task(&mut self, task: Element<'a>) -> Kind {
        match task.child("Script").filter(|script| !script.text().is_empty()) {
            Some(script) => Kind::Script(Box::new(Script { body: self.script(script), result_variable: None })),
            None => {
                self.report.warn(
                    task,
                    Code::Missing,
                    "the script task has no script, and so does nothing",
                    "write one",
                );
                Kind::Pass
            }
        }
    }

    pub(super) fn priority(&mut self, activity: Element<'a>) -> Option<Expression> {
        let element = activity.child("Priority").filter(|priority| !priority.text().is_empty())?;
        let priority = element.text().parse().ok();
        if priority.is_none() {
            let message = format!("the priority '{}' has no effect", element.text());
            self.report.warn(element, Code::InvalidValue, message, "write a whole number");
        }
        priority.map(|priority| Expression::constant(Value::whole(priority)))
    }

    fn repeat(&mut self, marker: Element<'a>) -> Option<Loop> {
        // Tools keep the settings of a kind of loop that is no longer chosen.
        let chosen = format!("Loop{}", marker.word("LoopType").unwrap_or_default());
        let unchosen = marker.elements().filter(|kind| !kind.name().starts_with(&chosen));
        unchosen.for_each(|kind| kind.set_mark(Mark::Settled));
        let standard = marker.child("LoopStandard").filter(|standard| standard.mark() != Mark::Settled)?;
        let condition = match standard.attribute("LoopCondition") {
            Some(text) => Some(self.test(standard, text)),
            None => standard.child("LoopCondition").and_then(|element| {
                Some(element.text()).filter(|text| !text.is_empty()).map(|text| self.test(element, &text))
            }),
        };
        let maximum = self.report.count(standard, "LoopMaximum");
        standard_loop(standard, condition, standard.word("TestTime") == Some("Before"), maximum, &mut self.report)
    }

    pub(super) fn local_variables(&mut self, owner: Element<'a>) -> Vec<Mapping> {
        let fields = owner.data_fields().filter_map(|datum| self.field(datum));
        fields.map(|field| Mapping { target: field.name, source: field.default.unwrap_or_else(stand_in) }).collect()
    }
}
