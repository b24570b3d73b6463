//! What all flow nodes share, and the gateways and sub-processes.

use ontide_expr::Period;
use ontide_model::{Code, Join, Kind, Loop, Node, Retries, Split};

use super::expression::has_expression;
use super::{Family, Reader};
use crate::draft::standard_loop;
use crate::xml::{Element, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn node(&mut self, element: Element<'a>, family: Family) -> Option<Node> {
        let mut node = Node {
            id: self.report.identify(element)?,
            name: element.attribute("name").map(Into::into),
            documentation: element.documentation(),
            position: element.position(),
            split: Split::Uncontrolled,
            properties: properties(element),
            ..Node::default()
        };
        match family {
            Family::Activity => self.activity(element, &mut node),
            Family::Gateway => self.gateway(element, &mut node),
            Family::Event => self.event(element, &mut node),
        }
        let mut flag = |name| self.report.flag_in(element, Vocabulary::Camunda, name) == Some(true);
        node.async_before = flag("asyncBefore") | flag("async");
        node.async_after = flag("asyncAfter") | flag("asyncLeave");
        node.retries = element.extensions("failedJobRetryTimeCycle").next().and_then(|cycle| self.retries(cycle));
        node.inputs = self.mappings(element, "inputParameter");
        node.outputs = self.mappings(element, "outputParameter");
        Some(node)
    }

    fn gateway(&mut self, element: Element, node: &mut Node) {
        (node.type_name, node.join, node.split) = match element.name() {
            "exclusiveGateway" => ("exclusiveGateway", Join::Exclusive, Split::Exclusive),
            "parallelGateway" => ("parallelGateway", Join::Parallel, Split::Parallel),
            "inclusiveGateway" => ("inclusiveGateway", Join::Inclusive, Split::Inclusive),
            "eventBasedGateway" => {
                node.kind =
                    self.report.refuse(element, "an event-based gateway", "wait in a task with a timer boundary event");
                ("eventBasedGateway", Join::Exclusive, Split::Inclusive)
            }
            _ => {
                node.kind = self.report.refuse(element, "a complex gateway", "use an inclusive or a parallel gateway");
                ("complexGateway", Join::Inclusive, Split::Inclusive)
            }
        };
    }

    fn activity(&mut self, element: Element<'a>, node: &mut Node) {
        const PLAIN_FIX: &str = "use an ordinary sub-process";
        (node.type_name, node.kind) = match element.name() {
            "task" => ("task", Kind::Pass),
            "manualTask" => ("manualTask", Kind::Pass),
            "userTask" => ("userTask", self.user_task(element, node)),
            "serviceTask" => ("serviceTask", self.service(element)),
            "sendTask" => ("sendTask", self.service(element)),
            "businessRuleTask" => ("businessRuleTask", self.service(element)),
            "scriptTask" => ("scriptTask", self.script_task(element)),
            "callActivity" => ("callActivity", self.call(element)),
            "receiveTask" => (
                "receiveTask",
                self.report.refuse(element, "a receive task", "wait in an external task or a user task"),
            ),
            "transaction" => ("transaction", self.report.refuse(element, "a transaction", PLAIN_FIX)),
            "adHocSubProcess" => ("adHocSubProcess", self.report.refuse(element, "an ad-hoc sub-process", PLAIN_FIX)),
            _ if self.report.flag(element, "triggeredByEvent") == Some(true) => (
                "subProcess",
                self.report.refuse(element, "an event sub-process", "use a boundary event on a sub-process"),
            ),
            _ => ("subProcess", Kind::SubProcess),
        };
        if self.report.flag(element, "isForCompensation") == Some(true) {
            node.kind = self.report.refuse(element, "a compensation handler", "undo the work on an ordinary path");
        }
        self.report.single_token(element, "startQuantity");
        self.report.single_token(element, "completionQuantity");
        node.repeat = element.child("standardLoopCharacteristics").and_then(|marker| self.repeat(marker));
        if node.type_name == "task" || node.type_name.ends_with("Task") {
            node.fields.extend(self.ontide_fields(element));
        }
    }

    fn repeat(&mut self, marker: Element<'a>) -> Option<Loop> {
        let written = marker.child("loopCondition").filter(|condition| !condition.text().is_empty());
        let condition = written.and_then(|condition| self.condition(condition));
        let test_before = self.report.flag(marker, "testBefore") == Some(true);
        let maximum = self.report.count(marker, "loopMaximum");
        standard_loop(marker, condition, test_before, maximum, &mut self.report)
    }

    fn retries(&mut self, cycle: Element) -> Option<Retries> {
        let text = cycle.text();
        if has_expression(&text) {
            self.report.unsupported(cycle, "an expression as a retry cycle", "write the cycle out, such as R3/PT5M");
            return None;
        }
        let retries = parse_retries(&text);
        if retries.is_none() && !text.is_empty() {
            let message = format!("'{text}' is not a retry cycle, so jobs are retried in the default way");
            self.report.warn(
                cycle,
                Code::InvalidValue,
                message,
                "write a cycle such as R3/PT5M, or a list such as PT1M,PT5M",
            );
        }
        retries
    }
}

/// `R3/PT5M` counts attempts, whereas `PT1M,PT5M` lists the waits between them.
fn parse_retries(text: &str) -> Option<Retries> {
    if let Some((count, delay)) = text.strip_prefix('R').and_then(|rest| rest.split_once('/')) {
        let attempts = if count.is_empty() { i32::MAX.unsigned_abs() } else { count.parse().ok()? };
        return Some(Retries { attempts: attempts.max(1), delays: vec![delay.parse().ok()?] });
    }
    let delays: Vec<Period> = text.split(',').map(|delay| delay.parse().ok()).collect::<Option<_>>()?;
    Some(Retries { attempts: u32::try_from(delays.len() + 1).ok()?, delays })
}

fn properties(element: Element) -> Vec<(ontide_expr::Name, String)> {
    let all = element.extensions("properties").flat_map(|properties| properties.children("property"));
    all.filter_map(|property| {
        let value = property.verbatim_in(Vocabulary::Standard, "value").unwrap_or_default();
        Some((property.attribute("name")?.into(), value.into()))
    })
    .collect()
}
