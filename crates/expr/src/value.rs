//! What a variable can hold. The types are those of `engine-rest`, so that a value comes back as it was sent.

use serde::{Deserialize, Serialize};

use crate::Time;

/// Values are stored, so variants and fields may be appended but never renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Short(i16),
    Integer(i32),
    Long(i64),
    Double(f64),
    String(String),
    Date(Time),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    File(Box<File>),
    /// A JSON document, kept as its text.
    Json(String),
    /// An XML document, kept as its text.
    Xml(String),
    /// A list, a map, or an object that a client serialised.
    Object(Box<Object>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub media_type: Option<String>,
    pub encoding: Option<String>,
    #[serde(with = "serde_bytes")]
    pub content: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// The class that a Java client would read it into.
    pub type_name: String,
    /// The media type of `text`. Only JSON can be looked into; anything else is passed along.
    pub format: String,
    pub text: String,
}

impl Object {
    pub const JSON: &str = "application/json";

    /// From the JSON text of a list or a map.
    pub fn structure(text: String) -> Self {
        let class = if text.starts_with('[') { "java.util.ArrayList" } else { "java.util.LinkedHashMap" };
        Self { type_name: class.into(), format: Self::JSON.into(), text }
    }

    pub fn is_json(&self) -> bool {
        self.format == Self::JSON
    }
}

impl Value {
    /// An `Integer` if the number fits one, else a `Long`.
    pub fn whole(number: i64) -> Self {
        i32::try_from(number).map_or(Self::Long(number), Self::Integer)
    }

    /// The value that untyped JSON stands for. Lists and maps become an `Object`.
    pub fn from_json(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Boolean(flag),
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Self::Double(number.as_f64().unwrap_or(f64::NAN)), Self::whole)
            }
            Json::String(text) => Self::String(text),
            Json::Array(_) | Json::Object(_) => Self::Object(Box::new(Object::structure(json.to_string()))),
        }
    }

    /// The value as plain JSON. A date becomes its text, a file its name, and bytes a list of numbers.
    pub fn to_json(&self) -> serde_json::Value {
        let parsed = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Boolean(flag) => (*flag).into(),
            Self::Short(number) => (*number).into(),
            Self::Integer(number) => (*number).into(),
            Self::Long(number) => (*number).into(),
            Self::Double(number) => (*number).into(),
            Self::String(text) | Self::Xml(text) => text.as_str().into(),
            Self::Date(time) => time.to_string().into(),
            Self::Bytes(bytes) => bytes.as_slice().into(),
            Self::File(file) => file.name.as_str().into(),
            Self::Json(text) => parsed(text),
            Self::Object(object) if object.is_json() => parsed(&object.text),
            Self::Object(object) => object.text.as_str().into(),
        }
    }

    /// The name of the type in `engine-rest`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "Null",
            Self::Boolean(_) => "Boolean",
            Self::Short(_) => "Short",
            Self::Integer(_) => "Integer",
            Self::Long(_) => "Long",
            Self::Double(_) => "Double",
            Self::String(_) => "String",
            Self::Date(_) => "Date",
            Self::Bytes(_) => "Bytes",
            Self::File(_) => "File",
            Self::Json(_) => "Json",
            Self::Xml(_) => "Xml",
            Self::Object(_) => "Object",
        }
    }

    /// The bytes of text or content that the value holds; zero for a number, flag or date.
    pub fn content_size(&self) -> usize {
        match self {
            Self::String(text) | Self::Json(text) | Self::Xml(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::File(file) => file.name.len() + file.content.len(),
            Self::Object(object) => object.type_name.len() + object.text.len(),
            _ => 0,
        }
    }

    /// The text of a value that holds JSON.
    pub(crate) fn json_text(&self) -> Option<&str> {
        match self {
            Self::Json(text) => Some(text),
            Self::Object(object) if object.is_json() => Some(&object.text),
            _ => None,
        }
    }

    pub fn as_whole(&self) -> Option<i64> {
        match *self {
            Self::Short(number) => Some(number.into()),
            Self::Integer(number) => Some(number.into()),
            Self::Long(number) => Some(number),
            _ => None,
        }
    }
}

/// Text stands without quotes, and everything else as its JSON.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.to_json() {
            serde_json::Value::String(text) => out.write_str(&text),
            json => json.fmt(out),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}
