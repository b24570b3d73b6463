//! Methods of `java.util.Date`, and those of Joda's `DateTime` that models call on `dateTime()`. All in UTC.

use super::{Method, Operand, Outcome};
use crate::{Error, Time, Value};

pub fn find(name: &str, arity: usize) -> Option<Method<Time>> {
    Some(match (name, arity) {
        ("getTime" | "getMillis", 0) => |time, _| Ok(Value::Long(time.0).into()),
        ("toDate", 0) => |time, _| Ok(Value::Date(*time).into()),
        ("before" | "isBefore", 1) => |time, arguments| Ok((*time < arguments[0].to_time()?).into()),
        ("after" | "isAfter", 1) => |time, arguments| Ok((*time > arguments[0].to_time()?).into()),
        ("plusYears", 1) => |time, count| moved(*time, 1, &count[0], "P", 'Y'),
        ("plusMonths", 1) => |time, count| moved(*time, 1, &count[0], "P", 'M'),
        ("plusWeeks", 1) => |time, count| moved(*time, 1, &count[0], "P", 'W'),
        ("plusDays", 1) => |time, count| moved(*time, 1, &count[0], "P", 'D'),
        ("plusHours", 1) => |time, count| moved(*time, 1, &count[0], "PT", 'H'),
        ("plusMinutes", 1) => |time, count| moved(*time, 1, &count[0], "PT", 'M'),
        ("plusSeconds", 1) => |time, count| moved(*time, 1, &count[0], "PT", 'S'),
        ("minusYears", 1) => |time, count| moved(*time, -1, &count[0], "P", 'Y'),
        ("minusMonths", 1) => |time, count| moved(*time, -1, &count[0], "P", 'M'),
        ("minusWeeks", 1) => |time, count| moved(*time, -1, &count[0], "P", 'W'),
        ("minusDays", 1) => |time, count| moved(*time, -1, &count[0], "P", 'D'),
        ("minusHours", 1) => |time, count| moved(*time, -1, &count[0], "PT", 'H'),
        ("minusMinutes", 1) => |time, count| moved(*time, -1, &count[0], "PT", 'M'),
        ("minusSeconds", 1) => |time, count| moved(*time, -1, &count[0], "PT", 'S'),
        _ => return None,
    })
}

/// Goes through an ISO 8601 duration, so that the calendar is the one that timers use.
fn moved(time: Time, direction: i64, count: &Operand, designator: &str, unit: char) -> Outcome {
    let count = count.to_long()?.saturating_mul(direction);
    let period = format!("{}{designator}{}{unit}", if count < 0 { "-" } else { "" }, count.unsigned_abs());
    let moved = period.parse().ok().and_then(|period| time.plus(period));
    Ok(Value::Date(moved.ok_or_else(|| Error::Failed(format!("{time} plus {period} is outside the calendar")))?).into())
}
