//! The functions, and the methods of Java's classes, that an expression may call.
//!
//! Each kind of receiver has a `find` that looks a method up by its name and number of arguments, so the
//! same table tells [`exists`] what is implemented.

mod collection;
mod date;
mod number;
mod text;

use serde_json::Value as Json;

use super::{operand::Operand, operators};
use crate::{Error, Host, Value, execution::property_of_getter, limits};

type Outcome = Result<Operand, Error>;
type Method<Receiver> = fn(&Receiver, &[Operand]) -> Outcome;
type Function = fn(&mut dyn Host, &[Operand]) -> Outcome;

pub fn function(name: &str, arity: usize) -> Option<Function> {
    match (name, arity) {
        ("now" | "dateTime", 0) => Some(|host, _| Ok(Value::Date(host.now()).into())),
        _ => None,
    }
}

/// Whether any kind of value has this method.
pub fn exists(name: &str, arity: usize) -> bool {
    text::find(name, arity).is_some()
        || collection::find_for_list(name, arity).is_some()
        || collection::find_for_map(name, arity).is_some()
        || date::find(name, arity).is_some()
        || number::find(name, arity).is_some()
        || find_for_any(name, arity).is_some()
        || arity == 0 && property_of_getter(name).is_some()
}

pub fn call(receiver: Operand, name: &str, arguments: &[Operand]) -> Outcome {
    let arity = arguments.len();
    let outcome = match &receiver {
        Operand::Value(Value::String(text)) => text::find(name, arity).map(|method| method(text, arguments)),
        Operand::Value(Value::Date(time)) => date::find(name, arity).map(|method| method(time, arguments)),
        Operand::Tree(Json::Array(list)) => {
            collection::find_for_list(name, arity).map(|method| method(list, arguments))
        }
        Operand::Tree(Json::Object(map)) => collection::find_for_map(name, arity).map(|method| method(map, arguments)),
        _ if receiver.is_number() => number::find(name, arity).map(|method| method(&receiver, arguments)),
        _ => None,
    };
    if let Some(outcome) = outcome.or_else(|| find_for_any(name, arity).map(|method| method(&receiver, arguments))) {
        let result = outcome?;
        limits::check_size(result.as_text().map_or(0, str::len))?;
        return Ok(result);
    }
    // A Java object that a client stored as JSON is a map here, but models still call its getters.
    if let Operand::Tree(Json::Object(map)) = &receiver
        && let Some(property) = property_of_getter(name).filter(|_| arity == 0)
    {
        return Ok(map.get(&property).cloned().map_or(Operand::NULL, Operand::from));
    }
    Err(Error::Failed(format!("{} has no method {}", receiver.describe(), signature(name, arity))))
}

/// `receiver[key]` or `receiver.key`. What a list or map lacks is null.
pub fn member(receiver: Operand, key: &Operand) -> Outcome {
    let found = match receiver {
        _ if key.is_null() => None,
        Operand::Tree(Json::Object(mut map)) => map.swap_remove(&*key.to_text()),
        Operand::Tree(Json::Array(list)) => {
            usize::try_from(key.to_long()?).ok().and_then(|at| list.into_iter().nth(at))
        }
        Operand::Value(Value::Date(time)) if key.as_text() == Some("time") => return Ok(Value::Long(time.0).into()),
        _ => {
            let name = limits::excerpt(&key.to_text(), 80);
            return Err(Error::Failed(format!("{} has no property '{name}'", receiver.describe())));
        }
    };
    Ok(found.map_or(Operand::NULL, Operand::from))
}

pub fn signature(name: &str, arity: usize) -> String {
    format!("'{name}' with {arity} argument{}", if arity == 1 { "" } else { "s" })
}

fn find_for_any(name: &str, arity: usize) -> Option<Method<Operand>> {
    Some(match (name, arity) {
        ("toString", 0) => |receiver, _| Ok(receiver.to_text().into_owned().into()),
        ("booleanValue", 0) => |receiver, _| Ok(receiver.to_boolean()?.into()),
        ("equals", 1) => |receiver, arguments| Ok(same(receiver, &arguments[0]).into()),
        ("compareTo", 1) => |receiver, arguments| {
            let order =
                operators::compare(receiver, &arguments[0])?.ok_or_else(|| arguments[0].is_not("comparable"))?;
            Ok(Value::Integer(order as i32).into())
        },
        _ => return None,
    })
}

/// Java's `equals`, except that numbers count by value: JSON does not say whether 1 was an `Integer` or a `Long`.
fn same(left: &Operand, right: &Operand) -> bool {
    if left.is_number() && right.is_number() {
        return matches!(operators::compare(left, right), Ok(Some(order)) if order.is_eq());
    }
    left == right
}

/// An index, or one end of a range, that may be as large as `last`.
fn position(argument: &Operand, last: usize) -> Result<usize, Error> {
    let index = argument.to_long()?;
    usize::try_from(index).ok().filter(|index| *index <= last).ok_or_else(|| out_of_range(index))
}

fn out_of_range(index: impl std::fmt::Display) -> Error {
    Error::Failed(format!("the index {index} is out of range"))
}

fn index_or_minus_one(index: Option<usize>) -> Operand {
    index.map_or(Value::Integer(-1).into(), Operand::from)
}
