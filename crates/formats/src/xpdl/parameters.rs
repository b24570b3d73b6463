//! Passing actual parameters to applications and sub-flows.

use foldhash::HashSet;
use ontide_expr::{Expression, Name};
use ontide_model::{Binding, Call, Code, Direction, Field, Kind, Mapping, Node, Return};

use super::Reader;
use super::script::{is_name, is_name_character};
use crate::report::stand_in;
use crate::xml::Element;

pub(super) fn direction(formal: Element) -> Direction {
    match formal.word("Mode") {
        Some("OUT") => Direction::Out,
        Some("INOUT") => Direction::InOut,
        _ => Direction::In,
    }
}

fn actual_parameters(caller: Element) -> Vec<Element> {
    caller.list("ActualParameters", "ActualParameter").collect()
}

impl<'a> Reader<'a> {
    /// Makes each formal parameter of the application a local variable and a field of the node.
    pub(super) fn pass_parameters(&mut self, tool: Element<'a>, application: Option<Element<'a>>, node: &mut Node) {
        let actuals = actual_parameters(tool);
        // The parameters may be declared outside the file, or in a vendor's own way.
        let formals: Vec<_> = application.into_iter().flat_map(Element::formal_parameters).collect();
        if formals.is_empty() {
            return self.without_signature(tool, application.is_some(), actuals.is_empty());
        }
        let arguments = self.arguments(tool, &actuals, &formals);
        let mut set_aside = Vec::new();
        let mut hidden: HashSet<Name> = HashSet::default();
        for ((formal, actual), mut source) in formals.into_iter().zip(actuals).zip(arguments) {
            let Some(field) = self.field(formal) else { continue };
            let (name, actual) = (field.name.clone(), actual.text());
            // Inputs are made in order, so an earlier parameter would hide a data field of the same name.
            if actual.split(|character| !is_name_character(character)).any(|word| hidden.contains(word)) {
                let target = Name::from(format!("{name}#actual"));
                let source = std::mem::replace(&mut source, Expression::variable(&target));
                set_aside.push(Mapping { target, source });
            }
            if *name != *actual {
                hidden.insert(name.clone());
            }
            let read_only = direction(formal) == Direction::In;
            if !read_only {
                node.returns.push(Return { local: name.clone(), target: actual.into(), kind: field.kind.clone() });
            }
            node.inputs.push(Mapping { target: name, source });
            node.fields.push(Field { read_only, ..field });
        }
        node.inputs.splice(..0, set_aside);
    }

    fn without_signature(&mut self, tool: Element, is_declared: bool, passes_nothing: bool) {
        let Some(id) = tool.id().filter(|_| !tool.is("TaskService")) else { return };
        let fix = "declare the application in this file, with its formal parameters";
        if !is_declared && self.has_external_packages && !passes_nothing {
            self.report.unsupported(tool, format_args!("passing parameters to '{id}' of an external package"), fix);
        } else if !passes_nothing {
            let message = format!(
                "the formal parameters of '{id}' are not in this file, so its worker gets the data fields instead"
            );
            self.report.warn(tool, Code::UnknownReference, message, fix);
        } else if !is_declared {
            self.report.warn(
                tool,
                Code::UnknownReference,
                format!("the application '{id}' is not declared in this file"),
                fix,
            );
        }
    }

    pub(super) fn sub_flow(&mut self, element: Element<'a>) -> Kind {
        if element.word("Execution") == Some("ASYNCHR") {
            return self.report.refuse(
                element,
                "an asynchronous sub-flow",
                "call it synchronously, on a branch of an AND split",
            );
        }
        let Some(id) = self.report.required(element, "Id") else { return Kind::Unsupported };
        let actuals = actual_parameters(element);
        let is_elsewhere = self.has_external_packages && element.attribute("PackageRef").is_some();
        let (binding, arguments) = match self.processes.get(id).filter(|_| !is_elsewhere) {
            Some(formals) => {
                let formals: Vec<_> = formals.iter().map_while(|&formal| self.report.follow(formal)).collect();
                (Binding::Deployment, self.arguments(element, &actuals, &formals))
            }
            None => (Binding::Latest, actuals.into_iter().map(|actual| self.argument(actual)).collect()),
        };
        let process = Expression::constant(id.into());
        Kind::Call(Box::new(Call {
            process,
            binding,
            business_key: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            arguments,
        }))
    }

    /// One for each formal parameter, or none if the numbers differ.
    fn arguments(&mut self, caller: Element, actuals: &[Element<'a>], formals: &[Element]) -> Vec<Expression> {
        if actuals.len() != formals.len() {
            let id = caller.id().unwrap_or_default();
            let message =
                format!("it passes {} actual parameters, but '{id}' has {} formal ones", actuals.len(), formals.len());
            let finding = caller.fault(Code::InvalidValue, message, "pass one actual parameter for each formal one");
            // Passing nothing is how tools leave a call that is mapped by other means, or not yet.
            self.report.findings.push(if actuals.is_empty() { finding.as_warning() } else { finding });
            return Vec::new();
        }
        let argument = |(&actual, &formal): (&Element<'a>, &Element)| match (direction(formal), actual.text()) {
            (Direction::In, _) => self.argument(actual),
            (_, text) if self.is_datum(&text) => Expression::variable(&text),
            (_, text) if is_name(&text) => {
                let formal = formal.id().unwrap_or_default();
                let message = format!("'{text}' is not a data field, so the result '{formal}' goes to a new variable");
                self.report.warn(actual, Code::UnknownReference, message, "correct the name, or declare the field");
                Expression::variable(&text)
            }
            (_, text) => {
                let message = format!("'{text}' cannot receive the result '{}'", formal.id().unwrap_or_default());
                self.report.error(actual, Code::InvalidValue, message, "name a data field");
                stand_in()
            }
        };
        actuals.iter().zip(formals).map(argument).collect()
    }
}
