//! Conditions, parameters and scripts. All run as JavaScript.

use ontide_expr::{Expression, SyntaxError, Value};
use ontide_model::Code;

use super::{Declared, Reader};
use crate::report::{is_javascript, stand_in};
use crate::xml::Element;

const LANGUAGE_FIX: &str = "write it in JavaScript, and declare text/javascript";

pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_name_character)
}

/// Java and BeanShell. Their expressions are mostly JavaScript too.
fn is_java(language: &str) -> bool {
    let language = language.to_ascii_lowercase();
    ["java", "beanshell", "bsh"].iter().any(|name| language.ends_with(name))
}

impl<'a> Reader<'a> {
    pub(super) fn is_datum(&self, id: &str) -> bool {
        self.declared(Declared::Datum, id).is_some()
    }

    fn language_of(&self, element: Element<'a>) -> Option<&'a str> {
        // TIBCO writes the language into an attribute of its own.
        let own = || element.unread_attributes().find(|it| it.name == "ScriptGrammar" && !it.value.is_empty());
        element.attribute("ScriptType").or_else(|| Some(own()?.value)).or(self.language)
    }

    /// `None` for JavaScript, which is also what an undeclared language is taken for.
    fn other_language(&self, element: Element<'a>) -> Option<&'a str> {
        self.language_of(element).filter(|language| !is_javascript(language))
    }

    /// `None` if it always holds.
    pub(super) fn condition(&mut self, condition: Element<'a>) -> Option<Expression> {
        let inner = condition.children("Expression").chain(condition.children("Xpression"));
        let holder = inner.filter(|expression| !expression.text().is_empty()).last().unwrap_or(condition);
        let text = holder.text();
        (!matches!(&*text, "" | "true")).then(|| self.test(holder, &text))
    }

    /// The condition of a transition or a loop.
    pub(super) fn test(&mut self, at: Element<'a>, text: &str) -> Expression {
        let condition = self.expression(at, text);
        if condition.is_script() {
            self.report.check_comparison(at, text);
            self.check_names(at, condition.source());
        }
        condition
    }

    /// An actual parameter. The id of a data field need not be a name in JavaScript.
    pub(super) fn argument(&mut self, element: Element<'a>) -> Expression {
        match &*element.text() {
            "" => Expression::constant(Value::Null),
            id if self.is_datum(id) => Expression::variable(id),
            text => self.expression(element, text),
        }
    }

    pub(super) fn expression(&mut self, at: Element<'a>, text: &str) -> Expression {
        match self.other_language(at) {
            Some(language) if !is_java(language) && !self.means_the_same_everywhere(text) => {
                self.refuse_language(at, language)
            }
            _ => self.javascript(at, text).unwrap_or_else(|error| self.refuse_syntax(at, text, &error)),
        }
    }

    /// What it assigns to a data field is stored there.
    pub(super) fn script(&mut self, script: Element<'a>) -> Expression {
        let (text, other) = (script.text(), self.other_language(script));
        if let Some(language) = other.filter(|language| !is_java(language)) {
            return self.refuse_language(script, language);
        }
        match (self.javascript(script, &text), other) {
            (Ok(parsed), _) => parsed.for_effects(|name| self.is_datum(name)),
            (Err(_), Some(language)) => self.refuse_language(script, language),
            (Err(error), None) => self.refuse_syntax(script, &text, &error),
        }
    }

    fn javascript(&mut self, at: Element<'a>, text: &str) -> Result<Expression, SyntaxError> {
        let parsed = Expression::javascript(text)?;
        self.report.check_java_use(at, text);
        let translated = self.translate(at, text, self.other_language(at).is_some_and(is_java));
        if translated == text { Ok(parsed) } else { Expression::javascript(&translated) }
    }

    fn refuse_syntax(&mut self, at: Element<'a>, text: &str, error: &SyntaxError) -> Expression {
        let why = match self.language_of(at) {
            None => ", which is assumed where no language is declared",
            Some(language) if is_java(language) => ", as which Java is run",
            Some(_) => "",
        };
        let words: Vec<_> = text.split_whitespace().collect();
        let message = format!("'{:.100}' is not valid JavaScript{why}: {error}", words.join(" "));
        self.report.error(at, Code::InvalidExpression, message, "write it in JavaScript");
        stand_in()
    }

    fn refuse_language(&mut self, at: Element, language: &str) -> Expression {
        self.report.unsupported(at, format_args!("the language '{language:.100}'"), LANGUAGE_FIX);
        stand_in()
    }

    /// A data field or literal, or one comparison of two. Much else parses as JavaScript and means something different.
    fn means_the_same_everywhere(&self, text: &str) -> bool {
        let is_operand = |text: &str| {
            let text = text.trim();
            let within = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
            let is_string =
                ['"', '\''].into_iter().filter_map(within).any(|inner| !inner.contains(['"', '\'', '\\', '$']));
            let is_number = text.starts_with(|first: char| first.is_ascii_digit()) && text.parse::<f64>().is_ok();
            is_string || is_number || (is_name(text) && self.is_datum(text))
        };
        let comparison = ["==", "!=", "<=", ">=", "<", ">"].into_iter().find_map(|operator| text.split_once(operator));
        is_operand(text) || comparison.is_some_and(|(left, right)| is_operand(left) && is_operand(right))
    }
}
