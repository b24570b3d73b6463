//! Call activities.

use ontide_expr::Expression;
use ontide_model::{Binding, Call, Code, Kind, Mapping, Transfer};

use super::Reader;
use crate::report::stand_in;
use crate::xml::{Element, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, element: Element<'a>) -> Kind {
        let process = self.called_process(element);
        let mut business_key = self.camunda_template(element, "businessKey");
        let mut inputs = Vec::new();
        if self.report.flag_in(element, Vocabulary::Camunda, "inheritVariables") == Some(true) {
            inputs.push(Transfer { mapping: None, local: false });
        }
        for input in element.extensions("in") {
            match input.attribute("businessKey") {
                Some(key) => business_key = Some(self.template(input, key)),
                None => inputs.extend(self.transfer(input)),
            }
        }
        let outputs = element.extensions("out").filter_map(|output| self.transfer(output)).collect();
        let binding = self.binding(element);
        process.map_or(Kind::Unsupported, |process| {
            Kind::Call(Box::new(Call { process, binding, business_key, inputs, outputs, arguments: Vec::new() }))
        })
    }

    fn called_process(&mut self, element: Element<'a>) -> Option<Expression> {
        if element.camunda("caseRef").is_some() {
            self.report.unsupported(element, "a call to a CMMN case", "call a process instead");
            return None;
        }
        if element.extensions_in(Vocabulary::Zeebe, "calledElement").next().is_some()
            && element.attribute("calledElement").is_none()
        {
            self.report.unsupported(element, "a Zeebe call (zeebe:calledElement)", "name the process in calledElement");
            return None;
        }
        let called = self.report.required(element, "calledElement")?;
        let own_namespace = self.definitions.attribute("targetNamespace");
        let qualified = called.split_once(':').filter(|(prefix, _)| {
            element.resolve_prefix(prefix).is_some_and(|namespace| Some(namespace) == own_namespace)
        });
        let key = qualified.map_or(called, |(_, local)| local);
        if self.declarations.get(key).is_some_and(|declared| declared.name().starts_with("global")) {
            self.report.unsupported(element, "a call to a global task", "put the task itself here");
            return None;
        }
        Some(self.template(element, key))
    }

    fn binding(&mut self, element: Element) -> Binding {
        let same_deployment = self.report.flag_in(element, Vocabulary::Camunda, "sameDeployment") == Some(true);
        match element.camunda("calledElementBinding") {
            None if same_deployment => Binding::Deployment,
            None | Some("latest") => Binding::Latest,
            Some("deployment") => Binding::Deployment,
            Some("version") => Binding::Version(self.version(element, "calledElementVersion")),
            Some("versionTag") => Binding::VersionTag(self.version(element, "calledElementVersionTag")),
            Some(other) => {
                let message = format!("'{other}' is not a binding, so the latest version is called");
                self.report.warn(
                    element,
                    Code::InvalidValue,
                    message,
                    "write latest, deployment, version or versionTag",
                );
                Binding::Latest
            }
        }
    }

    fn version(&mut self, element: Element, attribute: &str) -> Expression {
        self.camunda_template(element, attribute).unwrap_or_else(|| {
            self.report.error(
                element,
                Code::Missing,
                "its binding names no version",
                format!("set camunda:{attribute}"),
            );
            stand_in()
        })
    }

    fn transfer(&mut self, element: Element) -> Option<Transfer> {
        let local = self.report.flag(element, "local") == Some(true);
        if element.attribute("variables") == Some("all") {
            return Some(Transfer { mapping: None, local });
        }
        let source = match (element.attribute("source"), element.attribute("sourceExpression")) {
            (Some(variable), _) => Expression::variable(variable),
            (None, Some(text)) => self.template(element, text),
            (None, None) => {
                element.attribute("target");
                self.report.warn(
                    element,
                    Code::Missing,
                    "the mapping has no source, and so is ignored",
                    "set source or sourceExpression",
                );
                return None;
            }
        };
        let target = self.report.required(element, "target")?.into();
        Some(Transfer { mapping: Some(Mapping { target, source }), local })
    }
}
