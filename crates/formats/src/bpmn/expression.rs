//! Conditions, scripts and attribute values, each in its language.

use ontide_expr::{Expression, SyntaxError};
use ontide_model::Code;

use super::Reader;
use crate::report::{is_javascript, stand_in};
use crate::xml::Element;

const LANGUAGE_FIX: &str = "write it in JUEL or JavaScript";

pub(super) fn has_expression(text: &str) -> bool {
    text.contains("${") || text.contains("#{")
}

fn is_juel(language: &str) -> bool {
    let language = language.to_ascii_lowercase();
    language.contains("juel") || language == "uel"
}

impl<'a> Reader<'a> {
    /// Text that may hold `${…}`.
    pub(super) fn template(&mut self, at: Element, text: &str) -> Expression {
        self.checked_juel(at, Expression::template(text))
    }

    pub(super) fn camunda_template(&mut self, element: Element, attribute: &str) -> Option<Expression> {
        element.camunda(attribute).map(|text| self.template(element, text))
    }

    /// Only a run shows whether a name is a variable or a bean, so here a bean is no more than a warning.
    fn checked_juel(&mut self, at: Element, parsed: Result<Expression, SyntaxError>) -> Expression {
        let expression = self.report.parsed(at, parsed, "JUEL");
        if let Some(bean) = expression.beans().first() {
            let message = format!("'{bean}' seems to need Java, and then the expression fails when it runs");
            self.report.warn(at, Code::Unsupported, message, "let a worker compute the value beforehand");
        }
        expression
    }

    /// The text of an element such as `timeDuration`.
    pub(super) fn formal_value(&mut self, element: Element<'a>) -> Expression {
        let text = element.text();
        if text.starts_with('=') { self.other_language(element, "FEEL") } else { self.template(element, &text) }
    }

    /// `None` if it is blank.
    pub(super) fn condition(&mut self, element: Element<'a>) -> Option<Expression> {
        let text = element.text();
        if text.is_empty() {
            if element.unread_attributes().any(|attribute| attribute.name == "resource") {
                return Some(stand_in());
            }
            self.report.warn(
                element,
                Code::Missing,
                "the condition is empty, so it always holds",
                "write it, or remove it",
            );
            return None;
        }
        let language = element.attribute("language");
        let file_language = self.definitions.attribute("expressionLanguage");
        // Tools declare XPath, the default of BPMN, on expressions that are plainly JUEL.
        let is_template = has_expression(&text) && language.is_none_or(|it| is_juel(it) || it.contains("XPath"));
        let condition = match language {
            _ if is_template => self.template(element, &text),
            _ if text.starts_with('=') => self.other_language(element, "FEEL"),
            Some(language) if !is_juel(language) => self.script(element, language, &text),
            None if file_language.is_some_and(is_javascript) => self.script(element, "javascript", &text),
            _ => match (Expression::juel(&text), language.or(file_language)) {
                (Err(_), None) if text.contains(":getData") => self.other_language(element, "XPath"),
                (Err(_), Some(declared)) if !is_juel(declared) => self.other_language(element, declared),
                // A function such as `bpmn:getDataObject` is of XPath, though it parses as JUEL too.
                (Ok(parsed), _) if parsed.beans().iter().any(|name| name.contains(":getData")) => {
                    self.other_language(element, "XPath")
                }
                (parsed, _) => self.checked_juel(element, parsed),
            },
        };
        if condition.is_script() {
            self.report.check_comparison(element, &text);
        }
        Some(condition)
    }

    pub(super) fn script(&mut self, at: Element, language: &str, text: &str) -> Expression {
        if is_javascript(language) {
            self.report.check_java_use(at, text);
            self.report.parsed(at, Expression::javascript(text), "JavaScript")
        } else if is_juel(language) {
            self.template(at, text)
        } else {
            self.other_language(at, language)
        }
    }

    fn other_language(&mut self, at: Element, language: &str) -> Expression {
        self.report.unsupported(at, format_args!("the language '{language:.100}'"), LANGUAGE_FIX);
        stand_in()
    }
}
