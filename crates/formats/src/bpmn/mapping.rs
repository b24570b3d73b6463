//! `camunda:inputOutput`.

use ontide_expr::{Expression, Value};
use ontide_model::Mapping;

use super::Reader;
use crate::report::stand_in;
use crate::xml::Element;

impl<'a> Reader<'a> {
    pub(super) fn mappings(&mut self, node: Element<'a>, direction: &'a str) -> Vec<Mapping> {
        let parameters = node.extensions("inputOutput").flat_map(|all| all.children(direction));
        parameters
            .filter_map(|parameter| {
                let source = self.content(parameter);
                Some(Mapping { target: self.report.required(parameter, "name")?.into(), source })
            })
            .collect()
    }

    /// The one value within an element, or else its text. Recursion is bounded by the depth of the file.
    fn content(&mut self, holder: Element<'a>) -> Expression {
        match (holder.elements().next(), &*holder.text()) {
            (Some(value), _) => self.value(value),
            (None, "") => Expression::constant(Value::Null),
            (None, text) => self.template(holder, text),
        }
    }

    fn value(&mut self, element: Element<'a>) -> Expression {
        match element.read().name() {
            "list" => Expression::list(element.elements().map(|item| self.value(item)).collect()),
            "map" => Expression::map(element.children("entry").map(|entry| self.entry(entry)).collect()),
            "script" => match self.report.required(element, "scriptFormat") {
                Some(language) => self.script(element, language, &element.text()),
                None => stand_in(),
            },
            _ => self.content(element),
        }
    }

    fn entry(&mut self, entry: Element<'a>) -> (Expression, Expression) {
        let key = self.report.required(entry, "key").unwrap_or_default();
        (self.template(entry, key), self.content(entry))
    }
}
