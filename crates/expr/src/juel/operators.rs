//! What the operators do. The order of the cases is that of the EL specification, and decides the coercion.

use std::cmp::Ordering;

use serde_json::Value as Json;

use super::{
    operand::Operand,
    tree::{Operator, Prefix},
};
use crate::{Error, Value};

pub fn prefixed(prefix: Prefix, operand: &Operand) -> Result<Operand, Error> {
    Ok(match prefix {
        Prefix::Not => (!operand.to_boolean()?).into(),
        Prefix::Negate => negate(operand)?.into(),
        Prefix::Empty => match operand {
            Operand::Tree(Json::Array(items)) => items.is_empty(),
            Operand::Tree(Json::Object(map)) => map.is_empty(),
            _ => operand.is_null() || operand.as_text() == Some(""),
        }
        .into(),
    })
}

pub fn apply(operator: Operator, left: &Operand, right: &Operand) -> Result<Operand, Error> {
    let ordered = |holds: fn(Ordering) -> bool| Ok(compare(left, right)?.is_some_and(holds).into());
    let calculated = |whole, fractional| calculate(left, right, whole, fractional).map(Operand::Value);
    match operator {
        Operator::Or => Ok((left.to_boolean()? || right.to_boolean()?).into()),
        Operator::And => Ok((left.to_boolean()? && right.to_boolean()?).into()),
        Operator::Equal => Ok(equal(left, right)?.into()),
        Operator::Unequal => Ok((!equal(left, right)?).into()),
        Operator::Less => ordered(Ordering::is_lt),
        Operator::AtMost => ordered(Ordering::is_le),
        Operator::Greater => ordered(Ordering::is_gt),
        Operator::AtLeast => ordered(Ordering::is_ge),
        _ if left.is_null() && right.is_null() => Ok(Value::Long(0).into()),
        Operator::Add => calculated(|a, b| a.checked_add(b).ok_or_else(overflow), |a, b| a + b),
        Operator::Subtract => calculated(|a, b| a.checked_sub(b).ok_or_else(overflow), |a, b| a - b),
        Operator::Multiply => calculated(|a, b| a.checked_mul(b).ok_or_else(overflow), |a, b| a * b),
        Operator::Remainder => calculated(remainder, |a, b| a % b),
        Operator::Divide => Ok(Value::Double(left.to_double()? / right.to_double()?).into()),
    }
}

fn overflow() -> Error {
    Error::Failed("the result does not fit its type of whole number".into())
}

fn remainder(dividend: i64, divisor: i64) -> Result<i64, Error> {
    if divisor == 0 { Err(Error::Failed("division by zero".into())) } else { Ok(dividend.wrapping_rem(divisor)) }
}

fn is_fractional(operand: &Operand) -> bool {
    operand.is_double() || operand.as_text().is_some_and(|text| text.contains(['.', 'e', 'E']))
}

fn calculate(
    left: &Operand,
    right: &Operand,
    whole: fn(i64, i64) -> Result<i64, Error>,
    fractional: fn(f64, f64) -> f64,
) -> Result<Value, Error> {
    if is_fractional(left) || is_fractional(right) {
        Ok(Value::Double(fractional(left.to_double()?, right.to_double()?)))
    } else {
        whole(left.to_long()?, right.to_long()?).map(Value::Long)
    }
}

fn negate(operand: &Operand) -> Result<Value, Error> {
    let negated = match operand {
        Operand::Value(Value::Short(number)) => number.checked_neg().map(Value::Short),
        Operand::Value(Value::Integer(number)) => number.checked_neg().map(Value::Integer),
        _ if is_fractional(operand) => Some(Value::Double(-operand.to_double()?)),
        _ => operand.to_long()?.checked_neg().map(Value::Long),
    };
    negated.ok_or_else(overflow)
}

fn equal(left: &Operand, right: &Operand) -> Result<bool, Error> {
    let either = |is: fn(&Operand) -> bool| is(left) || is(right);
    Ok(if either(Operand::is_null) {
        left == right
    } else if either(Operand::is_number) {
        compare(left, right)? == Some(Ordering::Equal)
    } else if either(Operand::is_boolean) {
        left.to_boolean()? == right.to_boolean()?
    } else if either(|operand| operand.as_text().is_some()) {
        left.to_text() == right.to_text()
    } else {
        left == right
    })
}

/// `None` if no order holds, as between null and a number.
pub fn compare(left: &Operand, right: &Operand) -> Result<Option<Ordering>, Error> {
    let either = |is: fn(&Operand) -> bool| is(left) || is(right);
    Ok(match (left, right) {
        _ if either(Operand::is_null) => (left == right).then_some(Ordering::Equal),
        _ if either(Operand::is_double) => left.to_double()?.partial_cmp(&right.to_double()?),
        _ if either(Operand::is_whole) => Some(left.to_long()?.cmp(&right.to_long()?)),
        _ if either(|operand| operand.as_text().is_some()) => {
            Some(left.to_text().encode_utf16().cmp(right.to_text().encode_utf16()))
        }
        (Operand::Value(Value::Date(left)), Operand::Value(Value::Date(right))) => Some(left.cmp(right)),
        (Operand::Value(Value::Boolean(left)), Operand::Value(Value::Boolean(right))) => Some(left.cmp(right)),
        _ => return Err(left.is_not(&format!("comparable with {}", right.describe()))),
    })
}
