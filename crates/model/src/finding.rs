//! What is wrong with a model, said to its author: where, what, and how to mend it.

use std::fmt;

use ontide_expr::Name;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    /// The id of the element, if the fault lies in one.
    pub element: Option<Name>,
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file cannot be deployed.
    Error,
    Warning,
}

/// Counted from 1, in characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Code {
    /// The file could not be opened.
    Unreadable,
    /// The bytes are not in the declared encoding.
    Encoding,
    MalformedXml,
    Dtd,
    /// Past a stated size or depth.
    Limit,
    UnknownFormat,
    /// Legal in its notation, but Ontide cannot run it.
    Unsupported,
    NotExecutable,
    /// A required attribute or child is absent.
    Missing,
    InvalidValue,
    InvalidExpression,
    DuplicateId,
    UnknownReference,
    /// Elements are joined in a way that the notation forbids.
    Structure,
    Unreachable,
}

impl From<Code> for &str {
    fn from(code: Code) -> Self {
        match code {
            Code::Unreadable => "unreadable",
            Code::Encoding => "encoding",
            Code::MalformedXml => "malformed-xml",
            Code::Dtd => "dtd",
            Code::Limit => "limit",
            Code::UnknownFormat => "unknown-format",
            Code::Unsupported => "unsupported",
            Code::NotExecutable => "not-executable",
            Code::Missing => "missing",
            Code::InvalidValue => "invalid-value",
            Code::InvalidExpression => "invalid-expression",
            Code::DuplicateId => "duplicate-id",
            Code::UnknownReference => "unknown-reference",
            Code::Structure => "structure",
            Code::Unreachable => "unreachable",
        }
    }
}

impl Finding {
    pub fn error(code: Code, position: Position, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, element: None, position, message: message.into(), fix: fix.into() }
    }

    #[must_use]
    pub fn in_element(self, id: &str) -> Self {
        Self { element: Some(id.into()), ..self }
    }

    #[must_use]
    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// One line in the manner of a compiler: `file:line:column: error[code] element: message; fix`.
    pub fn describe(&self, file: impl fmt::Display) -> String {
        let Position { line, column } = self.position;
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        let element = self.element.as_ref().map(|id| format!(" '{id}'")).unwrap_or_default();
        let code: &str = self.code.into();
        format!("{file}:{line}:{column}: {severity}[{code}]{element}: {}; {}", self.message, self.fix)
    }
}
