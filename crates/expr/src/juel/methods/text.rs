//! Methods of `java.lang.String`. Positions count UTF-16 units, as they do in Java.

use serde_json::Value as Json;

use super::{Method, Operand, Outcome, index_or_minus_one, out_of_range, position};
use crate::{Error, limits};

/// Each piece takes far more memory than the separator that it replaces.
const MOST_PIECES: usize = 100_000;

pub fn find(name: &str, arity: usize) -> Option<Method<str>> {
    Some(match (name, arity) {
        ("length", 0) => |text, _| Ok(length(text).into()),
        ("isEmpty", 0) => |text, _| Ok(text.is_empty().into()),
        ("isBlank", 0) => |text, _| Ok(text.trim().is_empty().into()),
        ("trim", 0) => |text, _| Ok(text.trim_matches(|letter| letter <= ' ').into()),
        ("strip", 0) => |text, _| Ok(text.trim().into()),
        ("toLowerCase", 0) => |text, _| Ok(text.to_lowercase().into()),
        ("toUpperCase", 0) => |text, _| Ok(text.to_uppercase().into()),
        ("contains", 1) => |text, arguments| Ok(text.contains(&*arguments[0].to_text()).into()),
        ("startsWith", 1) => |text, arguments| Ok(text.starts_with(&*arguments[0].to_text()).into()),
        ("endsWith", 1) => |text, arguments| Ok(text.ends_with(&*arguments[0].to_text()).into()),
        ("concat", 1) => |text, arguments| Ok([text, &arguments[0].to_text()].concat().into()),
        ("equalsIgnoreCase", 1) => |text, arguments| {
            Ok((!arguments[0].is_null() && text.to_lowercase() == arguments[0].to_text().to_lowercase()).into())
        },
        ("indexOf", 1 | 2) => index_of,
        ("lastIndexOf", 1) => |text, arguments| {
            Ok(index_or_minus_one(text.rfind(&*arguments[0].to_text()).map(|offset| length(&text[..offset]))))
        },
        ("charAt", 1) => |text, arguments| {
            let index = position(&arguments[0], usize::MAX)?;
            let unit = text.encode_utf16().nth(index).ok_or_else(|| out_of_range(index))?;
            Ok(String::from_utf16_lossy(&[unit]).into())
        },
        ("substring", 1 | 2) => substring,
        ("replace", 2) => replace,
        ("split", 1) => split,
        _ => return None,
    })
}

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn index_of(text: &str, arguments: &[Operand]) -> Outcome {
    let from = arguments.get(1).map_or(Ok(0), Operand::to_long)?;
    let mut units = 0;
    let rest = text.trim_start_matches(|letter: char| {
        let is_skipped = (units as i64) < from;
        units += letter.len_utf16();
        is_skipped
    });
    let offset = rest.find(&*arguments[0].to_text()).map(|offset| text.len() - rest.len() + offset);
    Ok(index_or_minus_one(offset.map(|offset| length(&text[..offset]))))
}

fn substring(text: &str, arguments: &[Operand]) -> Outcome {
    let units: Vec<u16> = text.encode_utf16().collect();
    let end = arguments.get(1).map_or(Ok(units.len()), |end| position(end, units.len()))?;
    Ok(String::from_utf16_lossy(&units[position(&arguments[0], end)?..end]).into())
}

fn replace(text: &str, arguments: &[Operand]) -> Outcome {
    let (old, new) = (arguments[0].to_text(), arguments[1].to_text());
    let count = text.matches(&*old).count();
    limits::check_size(count.saturating_mul(new.len()).saturating_add(text.len() - count * old.len()))?;
    Ok(text.replace(&*old, &new).into())
}

fn split(text: &str, arguments: &[Operand]) -> Outcome {
    let separator = literal_of_pattern(&arguments[0].to_text())
        .ok_or_else(|| arguments[0].is_not("a plain separator, and split takes no other regular expression"))?;
    let mut pieces: Vec<_> =
        text.split(&separator).skip(usize::from(separator.is_empty())).take(MOST_PIECES + 1).collect();
    if pieces.len() > MOST_PIECES {
        return Err(Error::Failed(format!("split gives more than {MOST_PIECES} pieces")));
    }
    while !text.is_empty() && pieces.last() == Some(&"") {
        pieces.pop();
    }
    Ok(Json::from(pieces).into())
}

/// The only text that a regular expression matches, if it is made of plain and escaped characters.
fn literal_of_pattern(pattern: &str) -> Option<String> {
    let mut literal = String::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        literal.push(match letter {
            '\\' => letters.next().filter(char::is_ascii_punctuation)?,
            '.' | '|' | '*' | '+' | '?' | '^' | '$' | '(' | ')' | '[' | '{' => return None,
            _ => letter,
        });
    }
    Some(literal)
}
