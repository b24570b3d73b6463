//! Lists and counts. Callers combine the columns and relations of [`crate::schema`]; their values are always bound.

use std::{fmt::Write, marker::PhantomData};

use ontide_engine::{Error, Instance};
use ontide_expr::Value;
use serde::de::DeserializeOwned;

use crate::{
    Cell, Claim, Transaction,
    rows::{self, decode},
    schema::variable,
    transaction::count,
};

/// Below what either database can bind.
const MAX_VALUES: usize = 30_000;

/// What a query lists: records of type `T`, with the joined tables that its conditions may use.
#[derive(Debug)]
pub struct Subject<T> {
    pub(crate) from: &'static str,
    pub(crate) body: &'static str,
    pub(crate) always: &'static str,
    /// Orders rows that are otherwise equal, so that pages do not overlap. It follows an index.
    pub(crate) tie_break: &'static str,
    pub(crate) claim: Claim,
    pub(crate) record: PhantomData<fn() -> T>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column(pub(crate) &'static str);

/// Leads to rows of another table: the opening of a subquery, up to its conditions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relation(pub(crate) &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// `%` stands for any text, `_` for one character, and `\` escapes them.
    Like,
    NotLike,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// For a column that is true or false.
    Holds(Column),
    Compare(Column, Operator, Cell<'static>),
    In(Column, Vec<Cell<'static>>),
    Null(Column),
    Not(Box<Condition>),
    All(Vec<Condition>),
    /// False if empty.
    Any(Vec<Condition>),
    /// Some related row meets the condition.
    Related(Relation, Box<Condition>),
}

impl Column {
    pub fn is(self, value: impl Into<Cell<'static>>) -> Condition {
        self.compared(Operator::Equal, value)
    }

    pub fn compared(self, operator: Operator, value: impl Into<Cell<'static>>) -> Condition {
        Condition::Compare(self, operator, value.into())
    }
}

impl Relation {
    pub fn such_that(self, condition: Condition) -> Condition {
        Condition::Related(self, Box::new(condition))
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    /// Compares a variable's value. Numbers compare whatever their width; values of other types never match.
    /// `None` for a value that has no order or equality, such as a file.
    pub fn variable_value(operator: Operator, value: &Value) -> Option<Self> {
        let types: &[&str] = match value {
            Value::Null if operator == Operator::Equal => return Some(variable::TYPE.is("Null")),
            Value::Null if operator == Operator::NotEqual => return Some(!variable::TYPE.is("Null")),
            Value::String(text) => return Some(variable::TEXT.compared(operator, text.clone())),
            _ if matches!(operator, Operator::Like | Operator::NotLike) => return None,
            Value::Boolean(_) => &["Boolean"],
            Value::Date(_) => &["Date"],
            Value::Short(_) | Value::Integer(_) | Value::Long(_) | Value::Double(_) => {
                &["Short", "Integer", "Long", "Double"]
            }
            _ => return None,
        };
        let of_type = Self::In(variable::TYPE, types.iter().map(|&name| name.into()).collect());
        Some(Self::All(vec![of_type, variable::NUMBER.compared(operator, rows::number(value))]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub column: Column,
    pub descending: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub conditions: Vec<Condition>,
    pub order: Vec<Order>,
    pub skip: usize,
    pub limit: Option<usize>,
}

impl Query {
    pub fn matching(conditions: impl IntoIterator<Item = Condition>) -> Self {
        Self { conditions: conditions.into_iter().collect(), ..Self::default() }
    }
}

impl Transaction<'_> {
    pub fn list<T: DeserializeOwned>(&self, subject: &Subject<T>, query: &Query) -> Result<Vec<T>, Error> {
        let statement = Statement::select(subject.body, subject, query).page(subject, query)?;
        self.bodies(&statement.sql, &statement.parameters)
    }

    /// For a subject whose records lie in an instance.
    pub fn list_with_instances<T: DeserializeOwned>(
        &self,
        subject: &Subject<T>,
        query: &Query,
    ) -> Result<Vec<(T, Instance)>, Error> {
        let statement = Statement::select(&format!("{}, i.body", subject.body), subject, query).page(subject, query)?;
        self.claimed_rows(&statement.sql, &statement.parameters, subject.claim, |row| {
            Ok((decode(&row[0])?, decode(&row[1])?))
        })
    }

    pub fn count<T>(&self, subject: &Subject<T>, query: &Query) -> Result<i64, Error> {
        let statement = Statement::select("COUNT(*)", subject, query).bounded()?;
        Ok(self.rows(&statement.sql, &statement.parameters, |row| row[0].integer())?[0])
    }
}

struct Statement {
    sql: String,
    parameters: Vec<Cell<'static>>,
}

impl Statement {
    fn select<T>(what: &str, subject: &Subject<T>, query: &Query) -> Self {
        let mut statement = Self { sql: String::with_capacity(512), parameters: Vec::new() };
        statement.push(&["SELECT ", what, " FROM ", subject.from, " WHERE ", subject.always, " AND "]);
        statement.joined(&query.conditions, " AND ", "TRUE");
        statement
    }

    fn page<T>(mut self, subject: &Subject<T>, query: &Query) -> Result<Self, Error> {
        self.push(&[" ORDER BY "]);
        for order in &query.order {
            self.push(&[order.column.0, if order.descending { " DESC NULLS LAST, " } else { " NULLS FIRST, " }]);
        }
        self.push(&[subject.tie_break, " LIMIT "]);
        self.bind(count(query.limit.unwrap_or(usize::MAX)));
        self.push(&[" OFFSET "]);
        self.bind(count(query.skip));
        self.bounded()
    }

    fn bounded(self) -> Result<Self, Error> {
        if self.parameters.len() > MAX_VALUES {
            return Err(Error::Refused(format!("the filters of a query may hold {MAX_VALUES} values at most")));
        }
        Ok(self)
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Holds(column) => self.push(&["(", column.0, ")"]),
            Condition::Null(column) => self.push(&[column.0, " IS NULL"]),
            Condition::Compare(column, operator, value) => self.comparison(*column, *operator, value),
            Condition::In(_, values) if values.is_empty() => self.push(&["FALSE"]),
            Condition::In(column, values) => {
                self.push(&[column.0, " IN "]);
                for (position, value) in values.iter().enumerate() {
                    self.push(&[if position == 0 { "(" } else { ", " }]);
                    self.bind(value.clone());
                }
                self.push(&[")"]);
            }
            Condition::Not(inner) => self.enclosed("NOT (", inner),
            Condition::All(parts) => self.joined(parts, " AND ", "TRUE"),
            Condition::Any(parts) => self.joined(parts, " OR ", "FALSE"),
            Condition::Related(relation, inner) => self.enclosed(relation.0, inner),
        }
    }

    fn comparison(&mut self, column: Column, operator: Operator, value: &Cell<'static>) {
        let (symbol, suffix) = match operator {
            Operator::Equal => (" = ", ""),
            Operator::NotEqual => (" <> ", ""),
            Operator::Less => (" < ", ""),
            Operator::AtMost => (" <= ", ""),
            Operator::Greater => (" > ", ""),
            Operator::AtLeast => (" >= ", ""),
            Operator::NotLike => (" NOT LIKE ", " ESCAPE '\\'"),
            Operator::Like => (" LIKE ", " ESCAPE '\\'"),
        };
        self.push(&[column.0, symbol]);
        self.bind(value.clone());
        self.push(&[suffix]);
    }

    fn enclosed(&mut self, opening: &str, inner: &Condition) {
        self.push(&[opening]);
        self.condition(inner);
        self.push(&[")"]);
    }

    fn joined(&mut self, parts: &[Condition], separator: &str, if_empty: &str) {
        self.push(&["(", if parts.is_empty() { if_empty } else { "" }]);
        for (position, part) in parts.iter().enumerate() {
            self.push(&[if position == 0 { "" } else { separator }]);
            self.condition(part);
        }
        self.push(&[")"]);
    }

    fn bind(&mut self, value: Cell<'static>) {
        self.parameters.push(value);
        write!(self.sql, "${}", self.parameters.len()).expect("a string takes any write");
    }

    fn push(&mut self, pieces: &[&str]) {
        self.sql.extend(pieces.iter().copied());
    }
}
