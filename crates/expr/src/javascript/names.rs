//! The names in a script that need more than a look behind the global object.

use std::collections::BTreeSet;

use super::tokens::{Token, TokenKind};
use crate::Name;

#[derive(Debug, Default)]
pub struct Names {
    /// All that it mentions. Any of them may be both a built-in and a variable.
    pub used: BTreeSet<Name>,
    /// Those after `var`, which must not hide a variable.
    pub declared: BTreeSet<Name>,
    /// The variables that keep what it does to them.
    pub writable: BTreeSet<Name>,
}

impl Names {
    pub fn of(source: &str) -> Self {
        let mut names = Self::default();
        // The depths of the `var` statements that are still open.
        let mut declaring: Vec<usize> = Vec::new();
        let mut last = "";
        for token in Token::all(source) {
            while declaring
                .pop_if(|depth| *depth > token.depth || (*depth == token.depth && token.text == ";"))
                .is_some()
            {}
            if token.kind == TokenKind::Keyword && token.text == "var" {
                declaring.push(token.depth);
            } else if token.kind == TokenKind::Name {
                names.used.insert(token.text.into());
                if matches!(last, "var" | ",") && declaring.last() == Some(&token.depth) {
                    names.declared.insert(token.text.into());
                }
            }
            last = token.text;
        }
        names
    }
}
