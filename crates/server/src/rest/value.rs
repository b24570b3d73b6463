//! Variables on the wire: `{value, type, valueInfo}`.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64};
use ontide_engine::Assignment;
use ontide_expr::{File, Name, Object, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value as Json, json, value::RawValue};

use crate::http::ApiError;

#[derive(Default, Deserialize)]
pub(super) struct Variables(Option<BTreeMap<Name, Option<Typed>>>);

impl Variables {
    pub(super) fn assignments(self) -> Result<Vec<Assignment>, ApiError> {
        let assignment = |(name, typed): (Name, Option<Typed>)| match typed {
            Some(typed) => typed.assignment(name),
            None => Ok(Assignment::new(name, Value::Null)),
        };
        self.0.into_iter().flatten().map(assignment).collect()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a variable such as {\"value\": 1, \"type\": \"Integer\"}")]
pub(super) struct Typed {
    /// Raw, so that the numbers in a structure keep every digit.
    #[serde(default, deserialize_with = "present")]
    value: Option<Box<RawValue>>,
    r#type: Option<String>,
    value_info: Option<ValueInfo>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ValueInfo {
    #[serde(alias = "fileName")]
    filename: Option<String>,
    /// Clients spell it both ways.
    mimetype: Option<String>,
    mime_type: Option<String>,
    encoding: Option<String>,
    object_type_name: Option<String>,
    serialization_data_format: Option<String>,
    transient: Option<bool>,
}

/// Tells a null value from none.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(input).map(Some)
}

impl Typed {
    pub(super) fn assignment(self, name: Name) -> Result<Assignment, ApiError> {
        // Most likely the value itself stands where its wrapper should, and to store null would lose it.
        if self.value.is_none() && self.r#type.is_none() {
            return Err(ApiError::invalid(format!("the variable '{name}' needs the form {{\"value\": …}}")));
        }
        let info = self.value_info.unwrap_or_default();
        let transient = info.transient.unwrap_or(false);
        let raw = self.value.as_deref().map_or("null", RawValue::get);
        let value = parse(raw, &self.r#type.unwrap_or_default().to_lowercase(), info);
        let value = value.map_err(|reason| ApiError::invalid(format!("the variable '{name}' {reason}")))?;
        Ok(Assignment { name, value, transient })
    }
}

fn parse(raw: &str, type_name: &str, info: ValueInfo) -> Result<Value, String> {
    let json: Json = serde_json::from_str(raw).map_err(|error| format!("is not valid: {error}"))?;
    let is_structure = json.is_array() || json.is_object();
    let text = json.as_str().unwrap_or(raw);
    let wrong = || format!("is not a valid {type_name}");
    let bytes = || BASE64.decode(text.replace(['\r', '\n'], "")).map_err(|_| "is not valid base64".to_owned());
    let valid_json =
        || serde_json::from_str::<Json>(text).map(|_| text.to_owned()).map_err(|error| format!("is not JSON: {error}"));
    Ok(match type_name {
        "file" => Value::File(Box::new(File {
            name: info.filename.ok_or("is a file, and needs valueInfo.filename")?,
            media_type: info.mime_type.or(info.mimetype),
            encoding: info.encoding,
            content: if json.is_null() { Vec::new() } else { bytes()? },
        })),
        _ if json.is_null() => Value::Null,
        "" | "object" if is_structure => {
            let object = Object::structure(raw.into());
            Value::Object(Box::new(Object { type_name: info.object_type_name.unwrap_or(object.type_name), ..object }))
        }
        "" if json.is_f64() && !raw.contains(['.', 'e', 'E']) || json.is_u64() && !json.is_i64() => {
            return Err("is a whole number of more than 64 bits; send it as a String".into());
        }
        "" => Value::from_json(json),
        "json" => Value::Json(valid_json()?),
        "object" => {
            let format = info.serialization_data_format.unwrap_or_else(|| Object::JSON.into());
            let text = if format == Object::JSON { valid_json()? } else { text.into() };
            Value::Object(Box::new(Object { type_name: info.object_type_name.unwrap_or_default(), format, text }))
        }
        "string" if !is_structure => Value::String(text.into()),
        "xml" if !is_structure => Value::Xml(text.into()),
        "boolean" => Value::Boolean(text.to_lowercase().parse().map_err(|_| wrong())?),
        "short" => Value::Short(whole(text).ok_or_else(wrong)?),
        "integer" => Value::Integer(whole(text).ok_or_else(wrong)?),
        "long" => Value::Long(whole(text).ok_or_else(wrong)?),
        "double" => Value::Double(text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(wrong)?),
        "date" => Value::Date(text.parse().map_err(|error| format!("is wrong: {error}"))?),
        "bytes" => Value::Bytes(bytes()?),
        "string" | "xml" | "null" => return Err(wrong()),
        _ => return Err(format!("has the unknown type '{type_name}'")),
    })
}

fn whole<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

/// A value to send. With `deserialize`, an object goes as a structure instead of as its text.
pub(super) struct Rendered<'a> {
    pub(super) value: &'a Value,
    pub(super) deserialize: bool,
}

impl Serialize for Rendered<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(Some(3))?;
        map.serialize_entry("type", self.value.type_name())?;
        match self.value {
            Value::Object(object) if self.deserialize && object.is_json() => map.serialize_entry(
                "value",
                serde_json::from_str::<&RawValue>(&object.text).map_err(serde::ser::Error::custom)?,
            ),
            Value::Object(object) => map.serialize_entry("value", &object.text),
            Value::String(text) | Value::Json(text) | Value::Xml(text) => map.serialize_entry("value", text),
            Value::Bytes(bytes) => map.serialize_entry("value", &BASE64.encode(bytes)),
            Value::File(_) => map.serialize_entry("value", &()),
            scalar => map.serialize_entry("value", &scalar.to_json()),
        }?;
        let info = match self.value {
            Value::Object(object) => {
                json!({"objectTypeName": object.type_name, "serializationDataFormat": object.format})
            }
            Value::File(file) => json!({"filename": file.name, "mimeType": file.media_type, "encoding": file.encoding}),
            _ => json!({}),
        };
        map.serialize_entry("valueInfo", &info)?;
        map.end()
    }
}

/// A map of names to values.
pub(super) struct RenderedMap {
    pub(super) variables: Vec<(Name, Value)>,
    pub(super) deserialize: bool,
}

impl Serialize for RenderedMap {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(
            self.variables.iter().map(|(name, value)| (name, Rendered { value, deserialize: self.deserialize })),
        )
    }
}

/// The fields of one JSON object followed by those of another.
#[derive(Serialize)]
pub(super) struct Merged<A, B> {
    #[serde(flatten)]
    pub(super) first: A,
    #[serde(flatten)]
    pub(super) second: B,
}
