//! One connection to the SQLite file.

use std::{cell::RefCell, collections::BTreeMap, path::Path};

use ontide_engine::{Error, Id};
use rusqlite::{
    OpenFlags, Statement, ToSql,
    config::DbConfig,
    types::{Assign, ValueRef},
};

use crate::{Access, Cell, Claim, Connection, Table};

const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA cache_size = -8192;
    PRAGMA wal_autocheckpoint = 12000;
    PRAGMA journal_size_limit = 67108864;
    PRAGMA case_sensitive_like = ON;
";

pub(super) struct SqliteConnection {
    database: rusqlite::Connection,
    upserts: RefCell<BTreeMap<&'static str, String>>,
}

impl SqliteConnection {
    pub(super) fn open(path: &Path) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = rusqlite::Connection::open_with_flags(path, flags)?;
        database.execute_batch(SETTINGS)?;
        // Without it, SQLite plans a statement again whenever a bound limit might change the plan.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        database.set_prepared_statement_cache_capacity(64);
        Ok(Self { database, upserts: RefCell::default() })
    }

    fn execute(&self, sql: &str) -> Result<(), Error> {
        self.database
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute([]))
            .map(drop)
            .map_err(Error::storage)
    }
}

/// A write transaction holds the whole file, so there is nothing more to claim.
impl Connection for SqliteConnection {
    fn begin(&self, access: Access) -> Result<(), Error> {
        self.execute(if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" })
    }

    fn commit(&self) -> Result<(), Error> {
        self.execute("COMMIT")
    }

    fn rollback(&self) {
        // It fails only where SQLite has rolled back by itself, as it does on a full disk.
        let _ = self.execute("ROLLBACK");
    }

    fn claim_roots(&self, _: &[Id]) -> Result<Vec<Id>, Error> {
        Ok(Vec::new())
    }

    fn claim_catalog(&self) -> Result<(), Error> {
        Ok(())
    }

    fn next_batch(&self) -> Result<i64, Error> {
        self.execute("UPDATE batch SET last = last + 1")?;
        let mut statement = self.database.prepare_cached("SELECT last FROM batch").map_err(Error::storage)?;
        statement.query_row([], |row| row.get(0)).map_err(Error::storage)
    }

    fn select(
        &self,
        sql: &str,
        parameters: &[Cell<'_>],
        _: Claim,
        each_row: &mut dyn FnMut(&[Cell<'_>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut statement = self.database.prepare_cached(sql).map_err(Error::storage)?;
        bind(&mut statement, parameters).map_err(Error::storage)?;
        let width = statement.column_count();
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(Error::storage)? {
            let cells: rusqlite::Result<Vec<_>> = (0..width).map(|column| row.get_ref(column).map(cell)).collect();
            each_row(&cells.map_err(Error::storage)?)?;
        }
        Ok(())
    }

    fn upsert(&self, table: &Table, cells: &[Cell<'_>]) -> Result<(), Error> {
        if self.database.is_autocommit() {
            return Err(Error::storage("SQLite abandoned the transaction after an earlier error"));
        }
        let mut upserts = self.upserts.borrow_mut();
        let sql = upserts.entry(table.name).or_insert_with(|| upsert_sql(table));
        let mut statement = self.database.prepare_cached(sql).map_err(Error::storage)?;
        for row in cells.chunks(statement.parameter_count()) {
            bind(&mut statement, row).and_then(|()| statement.raw_execute()).map_err(Error::storage)?;
        }
        Ok(())
    }
}

fn upsert_sql(table: &Table) -> String {
    let columns: Vec<_> = table.columns().collect();
    let updates: Vec<_> = table.changing.iter().map(|column| format!("{column} = excluded.{column}")).collect();
    let on_conflict = if updates.is_empty() { "NOTHING".into() } else { format!("UPDATE SET {}", updates.join(", ")) };
    let (name, key, places) = (table.name, table.key.join(", "), vec!["?"; columns.len()].join(", "));
    format!("INSERT INTO {name} ({}) VALUES ({places}) ON CONFLICT ({key}) DO {on_conflict}", columns.join(", "))
}

fn bind(statement: &mut Statement<'_>, cells: &[Cell<'_>]) -> rusqlite::Result<()> {
    cells.iter().zip(1usize..).try_for_each(|(cell, position)| statement.raw_bind_parameter(position, cell))
}

fn cell(value: ValueRef<'_>) -> Cell<'_> {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Integer(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text)),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.into()),
    }
}

impl ToSql for Cell<'_> {
    fn to_sql(&self, target: Assign<'_>) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
            Self::Id(id) => ValueRef::Blob(id.as_bytes()),
        };
        value.to_sql(target)
    }
}
