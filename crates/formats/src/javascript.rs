//! Faults in JavaScript that parses, in either notation.

use ontide_expr::{Token, TokenKind};
use ontide_model::Code;

use crate::report::Report;
use crate::xml::Element;

impl Report {
    /// `a = 1` holds whatever `a` was.
    pub fn check_comparison(&mut self, at: Element, condition: &str) {
        if result_assigns(condition) {
            let message = format!("the condition '{:.100}' assigns with =", condition.replace('\n', " "));
            self.error(at, Code::InvalidExpression, message, "compare with ==");
        }
    }

    /// A variable may have such a name too, so this is no more than a warning.
    pub fn check_java_use(&mut self, at: Element, script: &str) {
        let tokens = Token::all(script);
        let defines_s = tokens.windows(2).any(|pair| pair[0].text == "function" && pair[1].text == "S");
        let mut uses = (0..tokens.len()).filter_map(|index| java_use(&tokens[index..]));
        if let Some(name) = uses.find(|name| !defines_s || name != "S()") {
            let message = format!("'{name:.100}' seems to need Java, and then the script fails when it runs");
            self.warn(at, Code::Unsupported, message, "use plain JavaScript, or let a worker compute the value");
        }
    }
}

/// Whether there is an `=` in the expression that ends the script, or in the test of an `if`.
fn result_assigns(script: &str) -> bool {
    let tokens = Token::all(script);
    let starts_statement = |&index: &usize| {
        let (before, token) = (tokens[index - 1], tokens[index]);
        let is_new_line = || before.ends_operand() && script[before.end()..token.offset].contains('\n');
        let may_open = token.kind != TokenKind::Symbol;
        token.depth == 0
            && !matches!(token.text, ";" | "else")
            && (before.text == ";" || (may_open && (before.text == "}" || is_new_line())))
    };
    let last = &tokens[(1..tokens.len()).rfind(starts_statement).unwrap_or(0)..];
    let tested = match last {
        [first, _, rest @ ..] if first.text == "if" => rest.split(|token| token.depth == 0).next().unwrap_or_default(),
        [first, ..] if first.kind == TokenKind::Keyword && !matches!(first.text, "typeof" | "new") => &[],
        _ => last,
    };
    // A function within it may assign as it likes.
    tested.iter().take_while(|token| !matches!(token.text, "function" | "=>")).any(|token| token.text == "=")
}

/// The Java class or Spin call that the tokens start with.
pub(crate) fn java_use(tokens: &[Token]) -> Option<String> {
    let (first, rest) = tokens.split_first().filter(|(first, _)| first.kind == TokenKind::Name)?;
    let members = || rest.chunks_exact(2).map_while(|pair| (pair[0].text == ".").then_some(pair[1].text));
    let length = match first.text {
        "S" => return (rest.first()?.text == "(").then(|| "S()".into()),
        "Java" | "Packages" => members().next().map(|_| 1)?,
        "java" | "javax" | "org" | "com" => {
            1 + members().position(|member| member.starts_with(char::is_uppercase)).filter(|&index| index > 0)?
        }
        _ => return None,
    };
    Some(std::iter::once(first.text).chain(members().take(length)).collect::<Vec<_>>().join("."))
}
