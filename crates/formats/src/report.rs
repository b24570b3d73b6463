//! Collects findings, and checks the values that both notations spell alike.

use std::{fmt::Display, str::FromStr};

use ontide_expr::{Expression, Name, SyntaxError, Value};
use ontide_model::{Code, Finding, Kind};

use crate::xml::{Element, MAX_PROCESSES, Mark, Vocabulary};

// Following references may cost this many bytes of memory, roughly: a fixed allowance and a multiple of the file.
const EXPANSION_BYTES: usize = 16 << 20;
const EXPANSION_FACTOR: usize = 64;
const MAX_EXPANSION_BYTES: usize = 512 << 20;
const BYTES_PER_ELEMENT: usize = 200;

pub(crate) struct Report {
    pub findings: Vec<Finding>,
    expansion_left: usize,
    overrun: Option<Finding>,
}

impl Report {
    pub fn new(root: Element, processes: usize) -> Result<Self, Box<Finding>> {
        if processes > MAX_PROCESSES {
            let message = format!("the file has more than {MAX_PROCESSES} processes");
            return Err(root.fault(Code::Limit, message, "split it").into());
        }
        let expansion_left = (EXPANSION_BYTES + EXPANSION_FACTOR * root.size_in_bytes()).min(MAX_EXPANSION_BYTES);
        Ok(Self { findings: Vec::new(), expansion_left, overrun: None })
    }

    /// Hands over what was found since the last call.
    pub fn take(&mut self) -> Result<Vec<Finding>, Box<Finding>> {
        self.overrun.take().map_or_else(|| Ok(std::mem::take(&mut self.findings)), |overrun| Err(overrun.into()))
    }

    /// Pays for reading an element that many others may refer to. Once the budget is spent, the file is refused.
    pub fn follow<'a>(&mut self, shared: Element<'a>) -> Option<Element<'a>> {
        if self.overrun.is_some() {
            return None;
        }
        let cost = shared.size_in_bytes() + BYTES_PER_ELEMENT * shared.descendants().count();
        let Some(left) = self.expansion_left.checked_sub(cost) else {
            let message = format!("the model grows too large when each use gets a copy of this <{}>", shared.name());
            self.overrun = Some(shared.fault(Code::Limit, message, "use it less often, or split the file"));
            return None;
        };
        self.expansion_left = left;
        Some(shared.read())
    }

    pub fn error(&mut self, at: Element, code: Code, message: impl Into<String>, fix: impl Into<String>) {
        self.findings.push(at.fault(code, message, fix));
    }

    pub fn warn(&mut self, at: Element, code: Code, message: impl Into<String>, fix: impl Into<String>) {
        self.findings.push(at.fault(code, message, fix).as_warning());
    }

    /// `what` is a noun phrase in the singular.
    pub fn unsupported(&mut self, at: Element, what: impl Display, fix: &str) {
        self.error(at, Code::Unsupported, format!("{what} is not supported"), fix);
    }

    /// Names an unsupported node, and gives the kind that stands for it.
    pub fn refuse(&mut self, node: Element, what: impl Display, fix: &str) -> Kind {
        self.unsupported(node, what, fix);
        Kind::Unsupported
    }

    /// The element's id, which findings within it will carry.
    pub fn identify(&mut self, element: Element) -> Option<Name> {
        let Some(id) = element.id() else {
            self.error(element, Code::Missing, format!("<{}> has no id", element.spell(None)), "give it one");
            element.set_mark(Mark::Settled);
            return None;
        };
        element.set_mark(Mark::Subject);
        Some(id.into())
    }

    pub fn required<'a>(&mut self, element: Element<'a>, attribute: &str) -> Option<&'a str> {
        let value = element.attribute(attribute);
        if value.is_none() {
            let message = format!("<{}> has no {attribute}", element.spell(None));
            self.error(element, Code::Missing, message, format!("set the attribute {attribute}"));
        }
        value
    }

    pub fn flag_in(&mut self, element: Element, vocabulary: Vocabulary, attribute: &str) -> Option<bool> {
        let value = element.attribute_in(vocabulary, attribute)?;
        match value.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => {
                self.warn(
                    element,
                    Code::InvalidValue,
                    format!("{attribute} is '{value}', and so is ignored"),
                    "write true or false",
                );
                None
            }
        }
    }

    pub fn flag(&mut self, element: Element, attribute: &str) -> Option<bool> {
        self.flag_in(element, Vocabulary::Standard, attribute)
    }

    pub fn count<T: FromStr>(&mut self, element: Element, attribute: &str) -> Option<T> {
        let value = element.attribute(attribute)?;
        let count = value.parse().ok();
        if count.is_none() {
            self.error(
                element,
                Code::InvalidValue,
                format!("{attribute} is '{value}'"),
                "write a whole number, not below 0",
            );
        }
        count
    }

    /// Refuses an element that needs or makes several tokens at once.
    pub fn single_token(&mut self, element: Element, attribute: &str) {
        if let Some(count) =
            element.attribute(attribute).and_then(|text| text.parse::<u64>().ok()).filter(|&count| count > 1)
        {
            self.unsupported(element, format_args!("a {attribute} of {count}"), "fork or join with a parallel gateway");
        }
    }

    /// A faulty expression is reported, and null stands in for it so that no further findings follow from it.
    pub fn parsed(&mut self, at: Element, parsed: Result<Expression, SyntaxError>, language: &str) -> Expression {
        parsed.unwrap_or_else(|error| {
            self.error(
                at,
                Code::InvalidExpression,
                format!("this is not valid {language}: {error}"),
                "correct the expression",
            );
            stand_in()
        })
    }
}

/// Takes the place of an expression that a finding has refused.
pub(crate) fn stand_in() -> Expression {
    Expression::constant(Value::Null)
}

/// Whether a script format, media type or language name means JavaScript.
pub(crate) fn is_javascript(language: &str) -> bool {
    let language = language.to_ascii_lowercase();
    language.contains("javascript")
        || language.contains("ecmascript")
        || ["js", "graal.js", "nashorn"].contains(&&*language)
}
