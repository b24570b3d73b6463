//! Work that no person does: external tasks, expressions and scripts.

use ontide_expr::{Expression, Name};
use ontide_model::{Code, ExternalTask, Kind, Script};

use super::{Reader, WORKER_FIX};
use crate::xml::{Element, Mark, Vocabulary};

impl<'a> Reader<'a> {
    /// A service, send or business-rule task.
    pub(super) fn service(&mut self, task: Element<'a>) -> Kind {
        self.implementation(task).unwrap_or_else(|| {
            if task.attribute("operationRef").is_some() {
                return self.report.refuse(task, "a call to a web service", WORKER_FIX);
            }
            self.report.error(task, Code::Missing, "the task has neither a topic nor an expression", WORKER_FIX);
            Kind::Unsupported
        })
    }

    /// How a task or a message definition is carried out, if it says so.
    pub(super) fn implementation(&mut self, element: Element<'a>) -> Option<Kind> {
        let refused = match element.camunda("type") {
            Some(kind) if kind.eq_ignore_ascii_case("external") || kind == "external-worker" => {
                return Some(self.external_task(element));
            }
            Some(kind) => format!("a task of type '{kind}'"),
            None => match (needs_another_engine(element), element.camunda("expression")) {
                (Some(what), _) => what,
                (None, text) => return Some(self.expression_task(element, text?)),
            },
        };
        Some(self.refuse_with_settings(element, &refused))
    }

    /// The settings of an implementation would only repeat the finding about it.
    fn refuse_with_settings(&mut self, element: Element<'a>, what: &str) -> Kind {
        element.extensions("field").for_each(|field| field.set_mark(Mark::Settled));
        for setting in
            ["resultVariable", "resultVariableName", "mapDecisionResult", "decisionRefBinding", "decisionRefVersion"]
        {
            element.camunda(setting);
        }
        self.report.refuse(element, what, WORKER_FIX)
    }

    fn external_task(&mut self, element: Element<'a>) -> Kind {
        let Some(topic) = self.camunda_template(element, "topic") else {
            self.report.error(element, Code::Missing, "the external task has no topic", "set camunda:topic");
            return Kind::Unsupported;
        };
        let own = self.camunda_template(element, "taskPriority");
        let priority = own.or_else(|| self.default_priority.clone());
        Kind::ExternalTask(Box::new(ExternalTask { topic, priority }))
    }

    fn expression_task(&mut self, element: Element<'a>, text: &str) -> Kind {
        let body = self.report.parsed(element, Expression::template(text), "JUEL");
        match body.beans().first() {
            Some(bean) => self.refuse_with_settings(element, &format!("a call to the Java bean '{bean}'")),
            None => evaluate(element, body),
        }
    }

    pub(super) fn script_task(&mut self, task: Element<'a>) -> Kind {
        let language = task.attribute("scriptFormat").unwrap_or("juel");
        let script = task.child("script");
        if let Some(resource) = task.camunda("resource") {
            return self.refuse_with_settings(task, &format!("the script resource '{resource}'"));
        }
        let Some(script) = script else {
            self.report.error(task, Code::Missing, "the script task has no script", "write one, or use a plain task");
            return Kind::Unsupported;
        };
        let body = self.script(script, language, &script.text());
        evaluate(task, body)
    }
}

fn evaluate(element: Element, body: Expression) -> Kind {
    let result_variable: Option<Name> =
        element.camunda("resultVariable").or(element.camunda("resultVariableName")).map(Into::into);
    // A value that is not kept need not be one that could be stored.
    let body = if result_variable.is_none() { body.for_effects(|_| false) } else { body };
    Kind::Script(Box::new(Script { body, result_variable }))
}

fn needs_another_engine(element: Element) -> Option<String> {
    let by_attribute =
        [("class", "the Java class"), ("delegateExpression", "the Java delegate"), ("decisionRef", "the DMN decision")];
    let by_element = [
        (Vocabulary::Camunda, "connector", "a connector"),
        (Vocabulary::Zeebe, "taskDefinition", "a Zeebe job (zeebe:taskDefinition)"),
        (Vocabulary::Zeebe, "calledDecision", "a Zeebe decision (zeebe:calledDecision)"),
    ];
    by_attribute.iter().find_map(|(name, what)| Some(format!("{what} '{}'", element.camunda(name)?))).or_else(|| {
        by_element.into_iter().find_map(|(vocabulary, name, what)| {
            element.extensions_in(vocabulary, name).next()?.set_mark(Mark::Settled);
            Some(what.to_owned())
        })
    })
}
