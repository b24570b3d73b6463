//! Turns text into a tree.

use super::{
    lexer::{self, Token},
    tree::{Call, Node, Operator, Prefix, Step, Template},
};
use crate::{Name, SyntaxError, Value, limits};

type Parsed<T = Node> = Result<T, SyntaxError>;

pub fn parse(text: &str) -> Parsed {
    Ok(Parser::until(text, 0, &Token::End, "an operator")?.0)
}

pub fn parse_template(text: &str) -> Parsed<Template> {
    let opens = |text: &str| text.starts_with("${") || text.starts_with("#{");
    let mut parts = Vec::new();
    let mut plain = String::new();
    let mut offset = 0;
    while let Some(letter) = text[offset..].chars().next() {
        if letter == '\\' && opens(&text[offset + 1..]) {
            plain.push_str(&text[offset + 1..offset + 3]);
            offset += 3;
        } else if opens(&text[offset..]) {
            let (node, end) = Parser::until(text, offset + 2, &Token::Mark('}'), "an operator or '}'")?;
            parts.extend(take_literal(&mut plain));
            parts.push(node);
            offset = end;
        } else {
            plain.push(letter);
            offset += letter.len_utf8();
        }
    }
    if parts.is_empty() {
        return Ok(Template::Plain(plain));
    }
    parts.extend(take_literal(&mut plain));
    Ok(Template::Computed(if parts.len() == 1 { parts.remove(0) } else { Node::Text(parts) }))
}

fn take_literal(plain: &mut String) -> Option<Node> {
    (!plain.is_empty()).then(|| Node::Literal(Value::String(std::mem::take(plain))))
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    /// Where `token` starts and ends in `text`.
    start: usize,
    end: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    /// Reads one expression and the token that closes it, and says where that ends.
    fn until(text: &'a str, start: usize, closer: &Token, expected: &str) -> Parsed<(Node, usize)> {
        let mut parser = Self { text, token: Token::End, start, end: start, nesting: 0 };
        parser.advance()?;
        let node = parser.expression()?;
        if parser.token == *closer { Ok((node, parser.end)) } else { Err(parser.expected(expected)) }
    }

    fn advance(&mut self) -> Parsed<()> {
        let rest = self.text[self.end..].trim_start();
        self.start = self.text.len() - rest.len();
        let (token, length) = lexer::token(rest).map_err(|problem| self.error(&problem))?;
        (self.token, self.end) = (token, self.start + length);
        Ok(())
    }

    fn accept(&mut self, mark: char) -> Parsed<bool> {
        if self.token == Token::Mark(mark) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn require(&mut self, mark: char) -> Parsed<()> {
        if self.accept(mark)? { Ok(()) } else { Err(self.expected(&format!("'{mark}'"))) }
    }

    fn error(&self, problem: &str) -> SyntaxError {
        SyntaxError(format!("{problem} at character {}", self.text[..self.start].chars().count() + 1))
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let found = match self.token {
            Token::End => "the end".into(),
            _ => format!("'{}'", limits::excerpt(&self.text[self.start..self.end], 40)),
        };
        self.error(&format!("expected {what} but found {found}"))
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        if self.nesting == limits::NESTING {
            return Err(self.error(&format!("nested more than {} deep", limits::NESTING)));
        }
        self.nesting += 1;
        let node = rule(self);
        self.nesting -= 1;
        node
    }

    fn expression(&mut self) -> Parsed {
        let mut cases = Vec::new();
        let mut node = self.chain(0)?;
        while self.accept('?')? {
            cases.push((node, self.nested(Self::expression)?));
            self.require(':')?;
            node = self.chain(0)?;
        }
        Ok(if cases.is_empty() { node } else { Node::Choice(cases, Box::new(node)) })
    }

    fn chain(&mut self, least_precedence: u8) -> Parsed {
        let first = self.prefixed()?;
        let mut rest = Vec::new();
        while let Token::Operator(operator) = self.token
            && operator.precedence() >= least_precedence
        {
            self.advance()?;
            rest.push((operator, self.chain(operator.precedence() + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn prefixed(&mut self) -> Parsed {
        let prefix = match self.token {
            Token::Operator(Operator::Subtract) => Prefix::Negate,
            Token::Not => Prefix::Not,
            Token::Empty => Prefix::Empty,
            _ => return self.path(),
        };
        self.advance()?;
        Ok(Node::Prefixed(prefix, Box::new(self.nested(Self::prefixed)?)))
    }

    fn path(&mut self) -> Parsed {
        let root = self.root()?;
        let mut steps = Vec::new();
        loop {
            if self.accept('.')? {
                let name = self.identifier()?;
                steps.push(match self.arguments()? {
                    Some(arguments) => Step::Method(Call { name, arguments }),
                    None => Step::Member(Node::Literal(name.as_str().into())),
                });
            } else if self.accept('[')? {
                steps.push(Step::Member(self.nested(Self::expression)?));
                self.require(']')?;
            } else {
                return Ok(if steps.is_empty() { root } else { Node::Path(Box::new(root), steps) });
            }
        }
    }

    fn root(&mut self) -> Parsed {
        match &mut self.token {
            Token::Literal(value) => {
                let node = Node::Literal(std::mem::take(value));
                self.advance().map(|()| node)
            }
            Token::Mark('(') => {
                self.advance()?;
                let node = self.nested(Self::expression)?;
                self.require(')').map(|()| node)
            }
            Token::Identifier(_) => {
                let name = self.qualified_function().map_or_else(|| self.identifier(), Ok)?;
                Ok(match self.arguments()? {
                    Some(arguments) => Node::Function(Call { name, arguments }),
                    None => Node::Identifier(name),
                })
            }
            _ => Err(self.expected("a value")),
        }
    }

    /// Reads `prefix:name` before a bracket. The colon belongs to a choice, as in `a ? b:now()`, if it has a
    /// space beside it or `name` is a function of ours.
    fn qualified_function(&mut self) -> Option<Name> {
        let rest = self.text[self.end..].strip_prefix(':')?;
        let (Token::Identifier(local), length) = lexer::token(rest).ok()? else { return None };
        if !rest[length..].starts_with('(') || super::methods::function(local, 0).is_some() {
            return None;
        }
        let bracket = self.end + 1 + length;
        let name = self.text[self.start..bracket].into();
        (self.token, self.start, self.end) = (Token::Mark('('), bracket, bracket + 1);
        Some(name)
    }

    fn identifier(&mut self) -> Parsed<Name> {
        let Token::Identifier(name) = self.token else { return Err(self.expected("a name")) };
        self.advance().map(|()| name.into())
    }

    fn arguments(&mut self) -> Parsed<Option<Vec<Node>>> {
        if !self.accept('(')? {
            return Ok(None);
        }
        let mut arguments = Vec::new();
        while !self.accept(')')? {
            if !arguments.is_empty() && !self.accept(',')? {
                return Err(self.expected("',' or ')'"));
            }
            arguments.push(self.nested(Self::expression)?);
        }
        Ok(Some(arguments))
    }
}
