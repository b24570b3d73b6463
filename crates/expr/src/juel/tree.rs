//! Parsed expressions. Whatever repeats is a list, so that a tree is only as deep as its brackets.

use crate::{Name, Value, execution};

pub enum Template {
    Plain(String),
    Computed(Node),
}

#[derive(Debug)]
pub enum Node {
    Literal(Value),
    Identifier(Name),
    Function(Call),
    Path(Box<Node>, Vec<Step>),
    Prefixed(Prefix, Box<Node>),
    /// Operators that apply from left to right, each to the result so far.
    Chain(Box<Node>, Vec<(Operator, Node)>),
    /// Conditions with their results, then the result if none holds.
    Choice(Vec<(Node, Node)>, Box<Node>),
    /// The parts of a template, to be joined as text.
    Text(Vec<Node>),
}

impl Node {
    pub fn is_execution(&self) -> bool {
        matches!(self, Self::Identifier(name) if name == execution::NAME)
    }
}

#[derive(Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Node>,
}

#[derive(Debug)]
pub enum Step {
    /// `.name` or `[key]`.
    Member(Node),
    Method(Call),
}

#[derive(Clone, Copy, Debug)]
pub enum Prefix {
    Negate,
    Not,
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Equal | Self::Unequal => 2,
            Self::Less | Self::AtMost | Self::Greater | Self::AtLeast => 3,
            Self::Add | Self::Subtract => 4,
            Self::Multiply | Self::Divide | Self::Remainder => 5,
        }
    }
}
