//! Where the text of an XPDL expression does not mean what it would as plain JavaScript.

use ontide_expr::{RESERVED_NAMES, Token, TokenKind};
use ontide_model::{Code, FieldType};

use super::script::is_name;
use super::{Declared, Reader};
use crate::javascript::java_use;
use crate::xml::Element;

const BUILT_INS: &str = "Array BigInt Boolean Date Double Integer JSON Long Map Math Number Object RegExp Set String \
    console globalThis isFinite isNaN parseFloat parseInt print";
/// In Java these replace every match, or take a regular expression as text.
const UNLIKE_IN_JAVA: [&str; 5] = ["replace", "replaceAll", "replaceFirst", "split", "matches"];

fn text_at<'t>(tokens: &[Token<'t>], index: usize) -> &'t str {
    tokens.get(index).map_or("", |token| token.text)
}

impl<'a> Reader<'a> {
    /// The JavaScript that means the same.
    pub(super) fn translate(&mut self, at: Element, text: &str, is_java: bool) -> String {
        let tokens = Token::all(text);
        let (mut translated, mut copied) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let ahead = |count| text_at(&tokens, index + count);
            let (last, replacement) = match (token.kind, token.text) {
                (TokenKind::Member, "length") if (ahead(1), ahead(2)) == ("(", ")") => (index + 2, "length".into()),
                (TokenKind::Name, "LoopCounter") if !self.is_datum(token.text) && is_loop(at) => {
                    (index, "loopCounter".into())
                }
                // Two dates are equal only if they are the same object.
                (TokenKind::Name, name) if self.compares_dates(&tokens, index) => (index, format!("{name}?.valueOf()")),
                _ => continue,
            };
            translated += &text[copied..token.offset];
            translated += &replacement;
            copied = tokens[last].end();
        }
        if is_java {
            self.refuse_java(at, &tokens);
        }
        if let Some(hidden) = tokens.iter().find(|it| is_reserved(it) && self.is_datum(it.text)) {
            let message = format!("'{}' is a data field, but the name has a fixed meaning in expressions", hidden.text);
            self.report.error(at, Code::InvalidExpression, message, "rename the field");
        }
        translated + &text[copied..]
    }

    /// Whether the token is either side of `date == date`.
    fn compares_dates(&mut self, tokens: &[Token], index: usize) -> bool {
        [index, index.wrapping_sub(2)].into_iter().filter(|&left| left < tokens.len()).any(|left| {
            matches!(text_at(tokens, left + 1), "==" | "!=" | "===" | "!==")
                && self.is_field_of(tokens, left, &FieldType::Date)
                && self.is_field_of(tokens, left + 2, &FieldType::Date)
        })
    }

    /// Whether the token is a data field of this type, and no member of it is taken.
    fn is_field_of(&mut self, tokens: &[Token], index: usize, kind: &FieldType) -> bool {
        let name = tokens.get(index).filter(|token| token.kind == TokenKind::Name);
        let holder = name.and_then(|name| self.declared(Declared::Datum, name.text)?.child("DataType"));
        !matches!(text_at(tokens, index + 1), "." | "?." | "[" | "(")
            && holder.and_then(|holder| self.field_type(holder)).as_ref() == Some(kind)
    }

    fn refuse_java(&mut self, at: Element, tokens: &[Token]) {
        for (index, token) in tokens.iter().enumerate().skip(1) {
            let mut is_fraction = |index| {
                let text = text_at(tokens, index);
                (text.contains('.') && text.parse::<f64>().is_ok())
                    || self.is_field_of(tokens, index, &FieldType::Double)
            };
            if matches!(token.text, "/" | "/=") && !is_fraction(index - 1) && !is_fraction(index + 1) {
                let fix = "divide by a fraction such as 2.0, inside Math.floor() if the remainder is to be dropped";
                return self.report.unsupported(at, "a Java division that may be of whole numbers", fix);
            }
            if token.kind == TokenKind::Member
                && UNLIKE_IN_JAVA.contains(&token.text)
                && text_at(tokens, index + 1) == "("
            {
                let fix = "write it in JavaScript, and declare text/javascript";
                return self.report.unsupported(at, format_args!("the Java method {}", token.text), fix);
            }
        }
    }

    /// A variable may still be given at the start or by a worker, so this is no more than a warning.
    pub(super) fn check_names(&mut self, at: Element, condition: &str) {
        let tokens = Token::all(condition);
        // It may have names of its own, or be ready for a missing one.
        let is_plain = |token: &Token| token.kind != TokenKind::Keyword && !matches!(token.text, "=>" | "=" | "{");
        let is_known = |token: &Token| {
            is_reserved(token)
                || self.is_datum(token.text)
                || BUILT_INS.split(' ').any(|name| name == token.text)
                || (token.text == "loopCounter" && is_loop(at))
        };
        let Some(index) = tokens.iter().position(|it| it.kind == TokenKind::Name && !is_known(it)) else { return };
        let stray = tokens[index];
        if !tokens.iter().all(is_plain) || java_use(&tokens[index..]).is_some() {
            return;
        }
        let spelled = condition[stray.offset..].split(|it: char| it.is_whitespace() || "=!<>()&|;".contains(it)).next();
        let fix = match spelled.filter(|id| !is_name(id) && self.is_datum(id)) {
            Some(id) => format!("read the field as execution.getVariable('{id}')"),
            None => "correct the name, or declare the field".into(),
        };
        let message = format!(
            "'{:.100}' is not a data field, so the condition fails unless a variable has that name",
            stray.text
        );
        self.report.warn(at, Code::UnknownReference, message, fix);
    }
}

fn is_reserved(token: &Token) -> bool {
    token.kind == TokenKind::Name && RESERVED_NAMES.contains(&token.text)
}

fn is_loop(at: Element) -> bool {
    at.is("LoopStandard") || at.is("LoopCondition")
}
