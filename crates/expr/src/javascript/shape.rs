//! Recognises plain conditions: one short expression of variables, literals, operators and methods that only read.
//!
//! This works by a list of what is allowed. Whatever it does not recognise runs as an ordinary script.

use std::sync::Arc;

use crate::Name;

const MOST_BYTES: usize = 500;
const MOST_BRACKETS: usize = 24;

const READING_METHODS: &str = "equals equalsIgnoreCase compareTo contains isEmpty size booleanValue intValue \
    longValue doubleValue indexOf includes startsWith endsWith trim toLowerCase toUpperCase";
/// Keywords that could pass for a variable, and the globals that no variable hides.
const NOT_VARIABLES: &str = "this typeof void delete new throw debugger in instanceof execution NaN Infinity";
/// A symbol comes before any that it starts with. `/` is missing, as it may open a comment or a pattern.
const SYMBOLS: [&str; 19] =
    ["===", "!==", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*", "%", "?", ":", ",", ")"];
/// These would pass for two allowed symbols, but can assign, or make a huge BigInt.
const REFUSED_PAIRS: [&str; 5] = ["++", "--", "<<", ">>", "**"];

#[derive(Debug)]
pub struct Condition {
    /// The source, with `read(n)` in place of the variable `variables[n]`.
    pub body: Arc<str>,
    pub variables: Vec<Name>,
}

/// What a bracket would mean after the token just read.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operator,
    ReadingMethod,
    Operand,
}

impl Condition {
    pub fn recognise(source: &str) -> Option<Self> {
        let mut rest = source.trim_ascii().trim_end_matches(';');
        if rest.len() > MOST_BYTES || rest.matches('(').count() > MOST_BRACKETS {
            return None;
        }
        let mut body = String::new();
        let mut variables: Vec<Name> = Vec::new();
        let mut last = Last::Operator;
        while let Some(first) = rest.chars().next() {
            let mut length = word(rest).len();
            let mut slot = None;
            last = match first {
                ' ' | '\t' | '\r' | '\n' => {
                    length = 1;
                    last
                }
                '\'' | '"' => {
                    length = rest[1..].find([first, '\\']).filter(|end| rest[1 + end..].starts_with(first))? + 2;
                    Last::Operand
                }
                '(' if last != Last::Operand => {
                    length = 1;
                    Last::Operator
                }
                '.' => {
                    let member = word(&rest[1..]);
                    length = 1 + member.len();
                    if is_among(member, READING_METHODS) { Last::ReadingMethod } else { Last::Operand }
                }
                _ if first.is_ascii_digit() || is_among(word(rest), "true false null undefined") => Last::Operand,
                _ if is_among(word(rest), NOT_VARIABLES) || REFUSED_PAIRS.iter().any(|pair| rest.starts_with(pair)) => {
                    return None;
                }
                _ if length > 0 => {
                    slot = variables.iter().position(|name| name == word(rest)).or_else(|| {
                        variables.push(word(rest).into());
                        Some(variables.len() - 1)
                    });
                    Last::Operand
                }
                _ => {
                    length = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol))?.len();
                    if first == ')' { Last::Operand } else { Last::Operator }
                }
            };
            body += &slot.map_or_else(|| rest[..length].into(), |slot| format!("read({slot})"));
            rest = &rest[length..];
        }
        Some(Self { body: body.into(), variables })
    }
}

fn word(text: &str) -> &str {
    &text[..text.find(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '$')).unwrap_or(text.len())]
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|candidate| candidate == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_become_reads() {
        let condition = Condition::recognise("!a.b.equals('a; c') && (金额 >= 1.5 || a == null);\n").unwrap();
        assert_eq!(&*condition.body, "!read(0).b.equals('a; c') && (read(1) >= 1.5 || read(0) == null)");
        assert_eq!(condition.variables, ["a", "金额"]);
    }

    #[test]
    fn whatever_could_change_something_is_not_a_plain_condition() {
        let sources = "a.b = 1 | a.b++ | --a.b | a.b >>= 1 | a.b <<= 1 | a.b += 1 | a.b &&= 1 | a.b ??= 1 | a.push(1) \
            | f() | (a.push)(1) | a.push (1) | a.push?.(1) | a.equals.call(1) | a.trim()(1) | a['push'](1) | a.push`` \
            | delete a.b | a => 1 | a; b | '\\'' | a /* */ | new a | this | 9n ** 9n";
        for source in sources.split(" | ") {
            assert!(Condition::recognise(source).is_none(), "{source}");
        }
    }
}
