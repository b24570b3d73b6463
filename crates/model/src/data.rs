//! Declared data: fields of processes and forms, parameters, and mappings between scopes.

use ontide_expr::{Expression, Name, Time, Value};

/// A datum that a process declares, or that the performer of a task sees or supplies.
#[derive(Clone, Debug, Default)]
pub struct Field {
    pub name: Name,
    pub label: Option<String>,
    pub kind: FieldType,
    /// Serves while no variable of this name holds a value.
    pub default: Option<Expression>,
    pub required: bool,
    /// Shown, but not asked for.
    pub read_only: bool,
}

impl Field {
    /// The default if it needs no instance to be worked out, and else null.
    pub fn constant_default(&self) -> Value {
        let constant = self.default.as_ref().and_then(Expression::as_constant);
        constant.and_then(|value| self.kind.convert(value.clone()).ok()).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum FieldType {
    /// A structure, or a type that the model does not state.
    #[default]
    Any,
    String,
    Boolean,
    Long,
    Double,
    Date,
    /// One of these texts.
    Choice(Vec<Name>),
}

impl FieldType {
    /// The value of this type that `value` stands for, such as the number for the text `"3"`. Null fits any type.
    pub fn convert(&self, value: Value) -> Result<Value, String> {
        if value == Value::Null || *self == Self::Any {
            return Ok(value);
        }
        let text = value.to_string();
        let word = text.trim();
        let converted = match self {
            Self::Any | Self::String => Some(Value::String(text.clone())),
            _ if word.is_empty() => Some(Value::Null),
            Self::Boolean => match word.to_lowercase().as_str() {
                "true" | "yes" => Some(Value::Boolean(true)),
                "false" | "no" => Some(Value::Boolean(false)),
                _ => None,
            },
            Self::Long => word.strip_suffix(".0").unwrap_or(word).parse().ok().map(Value::Long),
            Self::Double => word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Double),
            Self::Date => word.parse::<Time>().ok().map(Value::Date),
            Self::Choice(options) => options.iter().any(|option| option == word).then(|| word.into()),
        };
        converted.ok_or_else(|| format!("'{text}' is not {self}"))
    }
}

impl std::fmt::Display for FieldType {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Any => out.write_str("any value"),
            Self::String => out.write_str("text"),
            Self::Boolean => out.write_str("true or false"),
            Self::Long => out.write_str("a whole number"),
            Self::Double => out.write_str("a number"),
            Self::Date => out.write_str("an ISO 8601 date"),
            Self::Choice(options) => write!(out, "one of {}", options.join(", ")),
        }
    }
}

/// A formal parameter of a process. Its value lives in the variable of the same name.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// An XPDL result. If the performer has written the local variable, it goes out to `target` with this type.
/// Otherwise `target` keeps whatever has been written to it meanwhile.
#[derive(Clone, Debug)]
pub struct Return {
    pub local: Name,
    pub target: Name,
    pub kind: FieldType,
}

/// Writes the value of `source` to the variable `target`.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub target: Name,
    pub source: Expression,
}
