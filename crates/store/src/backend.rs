//! What a database must supply.

use std::borrow::Cow;

use ontide_engine::{Error, Id};
use ontide_expr::{Name, Time};

pub trait Backend: Send + Sync {
    /// A connection to a database whose schema is current.
    fn connect(&self) -> Result<Box<dyn Connection>, Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// One snapshot, which holds every commit before it.
    Read,
    Write,
}

/// Which rows a select in a write transaction takes until the transaction ends. A fetch locks tasks without
/// claiming their roots, so it and the steps of those roots meet at the rows of the tokens, which are called `t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Nothing,
    /// Waits for those that another writer holds.
    Tokens,
    /// Passes over those that another writer holds.
    FreeTokens,
}

/// Statements use the SQL that SQLite and PostgreSQL share, with `$1`, `$2`… first appearing in that order.
pub trait Connection: Send {
    fn begin(&self, access: Access) -> Result<(), Error>;
    /// Returns only once the transaction would survive a power cut.
    fn commit(&self) -> Result<(), Error>;
    fn rollback(&self);

    /// Takes these roots for the rest of the transaction, without waiting. Returns those that another writer holds.
    fn claim_roots(&self, roots: &[Id]) -> Result<Vec<Id>, Error>;
    /// Keeps other writers from deploying for the rest of the transaction.
    fn claim_catalog(&self) -> Result<(), Error>;
    /// A number above that of every batch that has been committed.
    fn next_batch(&self) -> Result<i64, Error>;

    fn select(
        &self,
        sql: &str,
        parameters: &[Cell<'_>],
        claim: Claim,
        each_row: &mut dyn FnMut(&[Cell<'_>]) -> Result<(), Error>,
    ) -> Result<(), Error>;

    /// Inserts rows, or updates those whose key exists. `cells` holds them all, row after row,
    /// so that a batch costs one round trip for each table.
    fn upsert(&self, table: &Table, cells: &[Cell<'_>]) -> Result<(), Error>;
}

/// The cells of a row come in this order: key, fixed, changing.
#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    pub key: &'static [&'static str],
    /// Left alone by an update, which spares their indexes.
    pub fixed: &'static [&'static str],
    pub changing: &'static [&'static str],
}

impl Table {
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.key.iter().chain(self.fixed).chain(self.changing).copied()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    /// Sixteen bytes. It is read back as `Bytes`.
    Id(Id),
}

impl Cell<'_> {
    pub(crate) fn bytes(&self) -> Result<&[u8], Error> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(Error::storage("a column should hold bytes")) }
    }

    pub(crate) fn integer(&self) -> Result<i64, Error> {
        if let Self::Integer(number) = self {
            Ok(*number)
        } else {
            Err(Error::storage("a column should hold a number"))
        }
    }

    pub(crate) fn id(&self) -> Result<Id, Error> {
        self.bytes()?.try_into().map(Id::from_bytes).map_err(Error::storage)
    }

    pub(crate) fn text(&self) -> Result<&str, Error> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Error::storage("a column should hold text")) }
    }
}

impl From<i64> for Cell<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u32> for Cell<'_> {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<Time> for Cell<'_> {
    fn from(time: Time) -> Self {
        Self::Integer(time.0)
    }
}

impl From<Id> for Cell<'_> {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a Name> for Cell<'a> {
    fn from(text: &'a Name) -> Self {
        Self::Text(text.as_str().into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(optional: Option<T>) -> Self {
        optional.map_or(Self::Null, Into::into)
    }
}
