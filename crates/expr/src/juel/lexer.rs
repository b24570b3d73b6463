//! Splits the inside of an expression into tokens.

use super::tree::Operator;
use crate::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Literal(Value),
    Identifier(&'a str),
    Operator(Operator),
    Not,
    Empty,
    Mark(char),
    End,
}

/// A symbol comes before any that it starts with.
const OPERATORS: [(&str, &str, Operator); 13] = [
    ("||", "or", Operator::Or),
    ("&&", "and", Operator::And),
    ("==", "eq", Operator::Equal),
    ("!=", "ne", Operator::Unequal),
    ("<=", "le", Operator::AtMost),
    ("<", "lt", Operator::Less),
    (">=", "ge", Operator::AtLeast),
    (">", "gt", Operator::Greater),
    ("+", "+", Operator::Add),
    ("-", "-", Operator::Subtract),
    ("*", "*", Operator::Multiply),
    ("/", "div", Operator::Divide),
    ("%", "mod", Operator::Remainder),
];

/// The token that `text` starts with and its length in bytes, or what is wrong with it.
pub fn token(text: &str) -> Result<(Token<'_>, usize), String> {
    let Some(first) = text.chars().next() else { return Ok((Token::End, 0)) };
    if let Some((symbol, _, operator)) = OPERATORS.iter().find(|(symbol, ..)| text.starts_with(symbol)) {
        return Ok((Token::Operator(*operator), symbol.len()));
    }
    match first {
        '\'' | '"' => string(text, first),
        '0'..='9' => number(text),
        '.' if digits(&text[1..]) > 0 => number(text),
        '!' => Ok((Token::Not, 1)),
        '(' | ')' | '[' | ']' | '.' | ',' | '?' | ':' | '}' => Ok((Token::Mark(first), 1)),
        '=' => Err("unexpected '=' (compare with '==')".into()),
        _ if is_word_part(first) => Ok(word(text)),
        _ => Err(format!("unexpected '{first}'")),
    }
}

fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

fn word(text: &str) -> (Token<'_>, usize) {
    let word = &text[..text.find(|letter| !is_word_part(letter)).unwrap_or(text.len())];
    let token = match word {
        "null" => Token::Literal(Value::Null),
        "true" | "false" => Token::Literal(Value::Boolean(word == "true")),
        "not" => Token::Not,
        "empty" => Token::Empty,
        _ => OPERATORS
            .iter()
            .find(|(_, spelling, _)| *spelling == word)
            .map_or(Token::Identifier(word), |(.., operator)| Token::Operator(*operator)),
    };
    (token, word.len())
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn number(text: &str) -> Result<(Token<'_>, usize), String> {
    let whole_end = digits(text);
    let mut end = whole_end;
    if text[end..].starts_with('.') {
        end += 1 + digits(&text[end + 1..]);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if digits(unsigned) > 0 {
            end = text.len() - unsigned.len() + digits(unsigned);
        }
    }
    let spelling = &text[..end];
    let value = if end == whole_end {
        spelling.parse().ok().map(Value::Long)
    } else {
        spelling.parse().ok().map(Value::Double)
    };
    Ok((Token::Literal(value.ok_or("a whole number beyond 64 bits")?), end))
}

fn string(text: &str, quote: char) -> Result<(Token<'_>, usize), String> {
    let mut content = String::new();
    let mut letters = text.char_indices().skip(1);
    while let Some((offset, letter)) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some((_, escaped @ ('\\' | '\'' | '"'))) => content.push(escaped),
                _ => return Err("a backslash may only escape a quote or a backslash, in the string".into()),
            },
            _ if letter == quote => return Ok((Token::Literal(Value::String(content)), offset + 1)),
            _ => content.push(letter),
        }
    }
    Err("a string is not closed".into())
}
