//! Durable storage. It holds SQL and no decisions.
//!
//! A database supplies a [`Backend`] and its schema. All else, from the rows of a record to the SQL of a query,
//! is written once, above that interface.

mod backend;
mod deployments;
mod query;
mod rows;
pub mod schema;
mod sqlite;
mod transaction;

pub use backend::{Access, Backend, Cell, Claim, Connection, Table};
pub use deployments::{Deployment, Resource};
pub use query::{Column, Condition, Operator, Order, Query, Relation, Subject};
pub use sqlite::Sqlite;
pub use transaction::Transaction;
