//! Values, and the expressions and scripts that compute them. Nothing here does I/O, and no value
//! depends on the machine's clock.

mod execution;
mod expression;
mod host;
mod javascript;
mod juel;
mod limits;
#[cfg(test)]
mod testing;
mod time;
mod value;

pub use expression::Expression;
pub use host::{Error, Fact, Host, Reach, SyntaxError};
pub use javascript::{RESERVED_NAMES, Token, TokenKind};
pub use time::{Period, Time};
pub use value::{File, Object, Value};

/// A short identifier that is cheap to copy: an element id, a variable name, a topic.
pub type Name = smol_str::SmolStr;
