//! The Unified Expression Language, in the dialect of Camunda 7.

mod beans;
mod evaluator;
mod lexer;
mod methods;
mod operand;
mod operators;
mod parser;
#[cfg(test)]
mod tests;
mod tree;

pub use beans::beans;
pub use evaluator::evaluate;
pub use parser::{parse, parse_template};
pub use tree::{Node, Template};
