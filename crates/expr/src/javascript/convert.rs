//! Carries values into a script and out of it.

use rquickjs::{
    Array, BigInt, Coerced, Ctx, Exception, Function, IntoJs, Object, Result, Type,
    function::{Constructor, This},
    object::Property,
};
use serde_json::Value as Json;

use crate::{Time, Value, limits};

type JsValue<'js> = rquickjs::Value<'js>;

/// The global that holds `Date` even if a variable has that name.
pub const DATE: &str = "#Date";
/// Beyond this, a JavaScript number cannot tell a whole number from its neighbour.
const LARGEST_EXACT: u64 = (1 << 53) - 1;
/// What an item is counted as besides its text, towards the size of a result.
const ITEM_BYTES: usize = 16;

pub fn to_script<'js>(ctx: &Ctx<'js>, value: &Value) -> Result<JsValue<'js>> {
    if let Some(text) = value.json_text() {
        let invalid = |error| Exception::throw_type(ctx, &format!("a value is not valid JSON: {error}"));
        return json_to_script(ctx, &serde_json::from_str(text).map_err(invalid)?);
    }
    match value {
        Value::Double(number) => number.into_js(ctx),
        Value::String(text) => text.as_str().into_js(ctx),
        Value::Date(time) => ctx.globals().get::<_, Constructor>(DATE)?.construct((time.0 as f64,)),
        _ => json_to_script(ctx, &value.to_json()),
    }
}

fn json_to_script<'js>(ctx: &Ctx<'js>, json: &Json) -> Result<JsValue<'js>> {
    match json {
        Json::Null => Ok(JsValue::new_null(ctx.clone())),
        Json::Bool(flag) => flag.into_js(ctx),
        Json::String(text) => text.as_str().into_js(ctx),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (_, Some(whole)) if whole > LARGEST_EXACT => BigInt::from_u64(ctx.clone(), whole)?.into_js(ctx),
            (Some(whole), _) if whole.unsigned_abs() > LARGEST_EXACT => {
                BigInt::from_i64(ctx.clone(), whole)?.into_js(ctx)
            }
            _ => Ok(JsValue::new_number(ctx.clone(), number.as_f64().unwrap_or(f64::NAN))),
        },
        Json::Array(items) => {
            let array = Array::new(ctx.clone())?;
            items.iter().enumerate().try_for_each(|(index, item)| array.set(index, json_to_script(ctx, item)?))?;
            Ok(array.into_value())
        }
        Json::Object(map) => {
            let object = Object::new(ctx.clone())?;
            map.iter().try_for_each(|(key, item)| define(&object, key, json_to_script(ctx, item)?))?;
            Ok(object.into_value())
        }
    }
}

/// Unlike an assignment, this takes `__proto__` for a key like any other.
pub fn define<'js>(object: &Object<'js>, key: &str, value: JsValue<'js>) -> Result<()> {
    object.prop(key, Property::from(value).writable().enumerable().configurable())
}

/// `None` for an object. What has no counterpart, such as a function, is null.
pub fn primitive(value: &JsValue<'_>) -> Result<Option<Value>> {
    Ok(Some(match value.type_of() {
        Type::Bool => Value::Boolean(value.get()?),
        Type::Int | Type::Float => {
            let number: f64 = value.get()?;
            limits::check_finite(number).map_err(|error| Exception::throw_range(value.ctx(), &error.to_string()))?;
            let is_whole = number.fract() == 0.0 && number.abs() <= LARGEST_EXACT as f64;
            if is_whole { Value::whole(number as i64) } else { Value::Double(number) }
        }
        Type::BigInt => {
            let whole = value.get::<Coerced<String>>()?.parse();
            Value::whole(whole.map_err(|_| Exception::throw_range(value.ctx(), "a BigInt does not fit a Long"))?)
        }
        Type::String => Value::String(value.get::<rquickjs::String>()?.to_string_lossy()?),
        _ if value.is_object() && !value.is_function() => return Ok(None),
        _ => Value::Null,
    }))
}

/// `None` if the value contains itself or nests too deeply. `pay` is told the operations as they are spent.
pub fn from_script(value: JsValue<'_>, pay: &dyn Fn(u64) -> Result<()>) -> Result<Option<Value>> {
    let mut reader = Reader { pay, bytes: 0 };
    match reader.scalar(&value)? {
        Some(scalar) => Ok(Some(scalar)),
        None => Ok(reader.structure(value.get()?, 0)?.map(Value::from_json)),
    }
}

struct Reader<'a> {
    pay: &'a dyn Fn(u64) -> Result<()>,
    bytes: usize,
}

impl Reader<'_> {
    fn count(&mut self, ctx: &Ctx<'_>, bytes: usize) -> Result<()> {
        self.bytes += ITEM_BYTES + bytes;
        limits::check_size(self.bytes).map_err(|error| Exception::throw_range(ctx, &error.to_string()))?;
        (self.pay)(20 + limits::scanning(bytes))
    }

    fn scalar(&mut self, value: &JsValue<'_>) -> Result<Option<Value>> {
        let scalar = primitive(value)?;
        self.count(value.ctx(), scalar.as_ref().map_or(0, Value::content_size))?;
        // Asking for the global `Date` would compile it, for every script that returns an object.
        if let (None, Some(object)) = (&scalar, value.as_object())
            && let Some(get_time) = object.get::<_, JsValue>("getTime")?.as_function()
        {
            let millis: f64 = get_time.call((This(object.clone()),))?;
            if !millis.is_finite() {
                return Err(Exception::throw_range(value.ctx(), "an invalid date cannot be stored"));
            }
            return Ok(Some(Value::Date(Time(millis as i64))));
        }
        Ok(scalar)
    }

    fn item(&mut self, value: JsValue<'_>, nesting: usize) -> Result<Option<Json>> {
        match self.scalar(&value)? {
            Some(scalar) => Ok(Some(scalar.to_json())),
            None => self.structure(value.get()?, nesting + 1),
        }
    }

    fn structure(&mut self, object: Object<'_>, nesting: usize) -> Result<Option<Json>> {
        if nesting == limits::NESTING {
            return Ok(None);
        }
        let object = without_collection(object)?;
        if object.is_array() {
            let length: u32 = object.get("length")?;
            return (0..length).map(|index| self.item(object.get(index)?, nesting)).collect();
        }
        let entry = |entry: Result<(String, JsValue<'_>)>| {
            let (key, item) = entry?;
            self.count(object.ctx(), key.len())?;
            Ok(self.item(item, nesting)?.map(|json| (key, json)))
        };
        object.props().map(entry).collect()
    }
}

/// A `Set` as an array and a `Map` as an object, since neither has properties to read.
fn without_collection(object: Object<'_>) -> Result<Object<'_>> {
    let globals = object.ctx().globals();
    for (class, owner, converter) in [("Set", "Array", "from"), ("Map", "Object", "fromEntries")] {
        if object.get::<_, JsValue>("has")?.is_function() && object.is_instance_of(globals.get::<_, JsValue>(class)?) {
            return globals.get::<_, Object>(owner)?.get::<_, Function>(converter)?.call((object,));
        }
    }
    Ok(object)
}
