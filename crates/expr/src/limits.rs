//! How large things may grow, and how many operations it costs to handle them.

use crate::{Error, Value};

/// Of brackets, calls and prefix operators in JUEL, and of the lists and maps that an expression builds.
pub const NESTING: usize = 64;
/// Of a text, list or map that an expression builds. A variable that is only passed along may be larger.
pub const RESULT_BYTES: usize = 16 << 20;

pub fn check_size(bytes: usize) -> Result<(), Error> {
    if bytes > RESULT_BYTES {
        return Err(Error::Failed(format!("the result is larger than {} MiB", RESULT_BYTES >> 20)));
    }
    Ok(())
}

pub fn copying(bytes: usize) -> u64 {
    2 + bytes as u64 / 64
}

pub fn scanning(bytes: usize) -> u64 {
    2 + bytes as u64 / 4
}

/// Turning a value into a JSON tree or back, which allocates for every item.
pub fn converting(value: &Value) -> u64 {
    match value {
        Value::Json(_) | Value::Object(_) | Value::Bytes(_) => 20 + 2 * value.content_size() as u64,
        _ => scanning(value.content_size()),
    }
}

/// The start of a text, short enough for a message.
pub fn excerpt(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// JSON has no such numbers, so they would be stored as null.
pub fn check_finite(number: f64) -> Result<(), Error> {
    let name = if number.is_nan() { "NaN" } else { "Infinity" };
    if number.is_finite() { Ok(()) } else { Err(Error::Failed(format!("{name} is not a number that can be stored"))) }
}
