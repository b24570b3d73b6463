//! Cuts a script into tokens, for the questions that QuickJS does not answer: which names it uses, and how.

/// A symbol comes before any that it starts with. All others are one character long.
const LONG_SYMBOLS: &str = ">>>= === !== **= <<= >>= &&= ||= ??= ... == != <= >= => += -= *= /= %= &= |= ^= ++ -- ?.";
const KEYWORDS: &str = "async await break case catch class const continue debugger default delete do else extends \
    finally for function if in instanceof let new of return switch throw try typeof var void while with yield";
const CONSTANTS: &str = "true false null this super";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// In bytes from the start of the script.
    pub offset: usize,
    /// How many brackets are open around it. A bracket is outside itself.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    /// A word after a dot.
    Member,
    Keyword,
    Literal,
    Symbol,
}

impl<'a> Token<'a> {
    /// Without comments. Whether `/` divides or opens a pattern is judged by the token before it.
    pub fn all(source: &'a str) -> Vec<Self> {
        let mut tokens: Vec<Self> = Vec::new();
        let mut open: Vec<char> = Vec::new();
        let mut rest = skip_blanks(source);
        while let Some(first) = rest.chars().next() {
            let closed = matches!(first, ')' | ']' | '}').then(|| open.pop()).flatten();
            let (kind, length) = if first == '`' || closed == Some('`') {
                let length = quoted(rest, '`');
                (if rest[..length].ends_with("${") { TokenKind::Symbol } else { TokenKind::Literal }, length)
            } else {
                next(rest, first, tokens.last())
            };
            let text = &rest[..length];
            tokens.push(Self { kind, text, offset: source.len() - rest.len(), depth: open.len() });
            if kind == TokenKind::Symbol && text.ends_with(['(', '[', '{']) {
                open.push(if length > 1 { '`' } else { first });
            }
            rest = skip_blanks(&rest[length..]);
        }
        tokens
    }

    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    pub fn ends_operand(&self) -> bool {
        match self.kind {
            TokenKind::Keyword => false,
            TokenKind::Symbol => matches!(self.text, ")" | "]" | "}" | "++" | "--"),
            _ => true,
        }
    }
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let close = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(close).map_or("", |(_, rest)| rest);
    }
}

fn next(rest: &str, first: char, last: Option<&Token>) -> (TokenKind, usize) {
    let run =
        |also| rest.find(|it: char| !it.is_alphanumeric() && !['_', '$', also].contains(&it)).unwrap_or(rest.len());
    let word = &rest[..run('_')];
    let is_among = |words: &str| words.split(' ').any(|it| it == word);
    match first {
        '\'' | '"' => (TokenKind::Literal, quoted(rest, first)),
        '/' if !last.is_some_and(Token::ends_operand) => {
            let length = quoted(rest, '/');
            (TokenKind::Literal, rest.len() - rest[length..].trim_start_matches(char::is_alphabetic).len())
        }
        _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|it: char| it.is_ascii_digit()) => {
            (TokenKind::Literal, run('.'))
        }
        _ if word.is_empty() => {
            let long = LONG_SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol));
            (TokenKind::Symbol, long.map_or(first.len_utf8(), str::len))
        }
        _ if last.is_some_and(|last| matches!(last.text, "." | "?.")) => (TokenKind::Member, word.len()),
        _ if is_among(KEYWORDS) => (TokenKind::Keyword, word.len()),
        _ if is_among(CONSTANTS) => (TokenKind::Literal, word.len()),
        _ => (TokenKind::Name, word.len()),
    }
}

/// The length of a text or pattern, or of a template as far as its next `${`.
fn quoted(text: &str, quote: char) -> usize {
    let mut in_class = false;
    let mut letters = text.char_indices().skip(1);
    while let Some((index, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '[' | ']' if quote == '/' => in_class = letter == '[',
            '$' if quote == '`' && text[index..].starts_with("${") => return index + 2,
            _ if letter == quote && !in_class => return index + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_text_comments_and_members() {
        let source = "a.b / 金额 / 1.5e3 + /c[/]d/g.e('f\\'g') // h\n /* i */ + `j${k + `${l}`}m` in this?.n";
        let names = Token::all(source).into_iter().filter(|token| token.kind == TokenKind::Name);
        assert_eq!(
            names.map(|it| (it.text, it.depth)).collect::<Vec<_>>(),
            [("a", 0), ("金额", 0), ("k", 1), ("l", 2)]
        );
    }
}
