//! Values in the middle of an evaluation, and how the language coerces them.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::{Error, Host, Time, Value, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Value(Value),
    /// A list or map that has been parsed, so that a path into it does not parse it at every step.
    Tree(Json),
}

impl Operand {
    pub const NULL: Self = Self::Value(Value::Null);

    /// Parses the value if it holds JSON.
    pub fn opened(self, host: &mut dyn Host) -> Result<Self, Error> {
        let Self::Value(value) = &self else { return Ok(self) };
        let Some(text) = value.json_text() else { return Ok(self) };
        host.spend(limits::converting(value))?;
        let json = serde_json::from_str::<Json>(text);
        Ok(json.map_err(|error| Error::Failed(format!("a value is not valid JSON: {error}")))?.into())
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Tree(json) => Value::from_json(json),
        }
    }

    /// The cost of looking at all of it.
    pub fn operations(&self) -> u64 {
        fn of_tree(json: &Json) -> u64 {
            match json {
                Json::Array(items) => 2 + items.iter().map(of_tree).sum::<u64>(),
                Json::Object(map) => {
                    2 + map.iter().map(|(key, item)| limits::scanning(key.len()) + of_tree(item)).sum::<u64>()
                }
                other => limits::scanning(other.as_str().map_or(0, str::len)),
            }
        }
        match self {
            Self::Value(value) => limits::scanning(value.content_size()),
            Self::Tree(json) => of_tree(json),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Value(Value::Null))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Value(Value::String(text)) = self { Some(text) } else { None }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Value(Value::Boolean(_)))
    }

    pub fn is_double(&self) -> bool {
        matches!(self, Self::Value(Value::Double(_)))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Value(value) if value.as_whole().is_some())
    }

    pub fn is_number(&self) -> bool {
        self.is_whole() || self.is_double()
    }

    pub fn to_boolean(&self) -> Result<bool, Error> {
        match self {
            Self::Value(Value::Null) => Ok(false),
            Self::Value(Value::Boolean(flag)) => Ok(*flag),
            Self::Value(Value::String(text)) => Ok(text.eq_ignore_ascii_case("true")),
            _ => Err(self.is_not("a boolean")),
        }
    }

    pub fn to_long(&self) -> Result<i64, Error> {
        let number = match self {
            Self::Value(Value::Null) => Some(0),
            Self::Value(Value::String(text)) if text.is_empty() => Some(0),
            Self::Value(Value::String(text)) => text.parse().ok(),
            Self::Value(Value::Double(number)) => Some(*number as i64),
            Self::Value(value) => value.as_whole(),
            Self::Tree(_) => None,
        };
        number.ok_or_else(|| self.is_not("a whole number"))
    }

    pub fn to_double(&self) -> Result<f64, Error> {
        let number = match self {
            Self::Value(Value::Double(number)) => Some(*number),
            // Rust would also read words such as "inf" and "nan".
            Self::Value(Value::String(text)) if text.contains(|letter: char| letter.is_ascii_digit()) => {
                text.trim().parse().ok()
            }
            _ => self.to_long().ok().map(|number| number as f64),
        };
        number.ok_or_else(|| self.is_not("a number"))
    }

    pub fn to_time(&self) -> Result<Time, Error> {
        if let Self::Value(Value::Date(time)) = self { Ok(*time) } else { Err(self.is_not("a date")) }
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Value(Value::Null) => "".into(),
            Self::Value(Value::String(text) | Value::Json(text) | Value::Xml(text)) => text.into(),
            Self::Value(Value::Object(object)) => (&object.text).into(),
            Self::Value(Value::Double(number)) => spelled_as_in_java(*number).into(),
            Self::Value(value) => value.to_string().into(),
            Self::Tree(json) => json.to_string().into(),
        }
    }

    pub fn is_not(&self, what: &str) -> Error {
        Error::Failed(format!("{} is not {what}", self.describe()))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Value(Value::Null) => "null".into(),
            Self::Value(Value::String(text)) => format!("the String '{}'", limits::excerpt(text, 40)),
            Self::Value(Value::Object(object)) => format!("an Object stored as {}", object.format),
            Self::Value(value) if value.content_size() == 0 => format!("the {} {}", value.type_name(), self.to_text()),
            Self::Value(value) => format!("a value of type {}", value.type_name()),
            Self::Tree(json) => if json.is_array() { "a list" } else { "a map" }.into(),
        }
    }
}

fn spelled_as_in_java(number: f64) -> String {
    if number.is_infinite() {
        return if number < 0.0 { "-Infinity" } else { "Infinity" }.into();
    }
    if number.is_nan() || number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let scientific = format!("{number:E}");
    if scientific.contains('.') { scientific } else { scientific.replace('E', ".0E") }
}

impl From<Json> for Operand {
    fn from(json: Json) -> Self {
        if json.is_array() || json.is_object() { Self::Tree(json) } else { Self::Value(Value::from_json(json)) }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<bool> for Operand {
    fn from(flag: bool) -> Self {
        Self::Value(Value::Boolean(flag))
    }
}

impl From<String> for Operand {
    fn from(text: String) -> Self {
        Self::Value(Value::String(text))
    }
}

impl From<&str> for Operand {
    fn from(text: &str) -> Self {
        Self::Value(text.into())
    }
}

/// A length or position, which Java gives as an `int`.
impl From<usize> for Operand {
    fn from(count: usize) -> Self {
        Self::Value(Value::whole(count as i64))
    }
}
