//! Methods of `java.lang.Number`.

use super::{Method, Operand};
use crate::Value;

pub fn find(name: &str, arity: usize) -> Option<Method<Operand>> {
    Some(match (name, arity) {
        ("intValue", 0) => |number, _| {
            let narrowed =
                i32::try_from(number.to_long()?).map_err(|_| number.is_not("within the range of an Integer"))?;
            Ok(Value::Integer(narrowed).into())
        },
        ("longValue", 0) => |number, _| Ok(Value::Long(number.to_long()?).into()),
        ("doubleValue" | "floatValue", 0) => |number, _| Ok(Value::Double(number.to_double()?).into()),
        _ => return None,
    })
}
