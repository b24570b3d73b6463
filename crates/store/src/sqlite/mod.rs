//! SQLite: one file, one writing process, and a write-ahead log that is synced at every commit.

mod connection;

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
};

use ontide_engine::Error;

use crate::{Backend, Connection};

/// Each takes the schema from its position to the next version. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql")];

/// "ONTD", in the header of the file.
const APPLICATION_ID: i32 = 0x4F4E_5444;

pub struct Sqlite {
    path: PathBuf,
    /// Held until the process ends, however it ends.
    _lock: File,
}

impl Sqlite {
    /// Creates the file or brings its schema up to date. It refuses, untouched, a file that another process serves,
    /// that is not Ontide's, or that a newer Ontide wrote.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::try_open(path).map_err(|cause| Error::Refused(format!("cannot use {}: {cause}", path.display())))
    }

    fn try_open(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        // An absolute path is never taken for a URI or for `:memory:`.
        let mut database = rusqlite::Connection::open(std::path::absolute(path)?)?;
        schema_version(&database)?;
        let path = path.canonicalize()?;
        let lock = lock(&path)?;
        database.pragma_update(None, "journal_mode", "WAL")?;
        let migration = database.transaction()?;
        for (sql, version) in MIGRATIONS.iter().zip(1..).skip(schema_version(&migration)?) {
            migration.execute_batch(sql)?;
            migration.pragma_update(None, "application_id", APPLICATION_ID)?;
            migration.pragma_update(None, "user_version", version)?;
        }
        migration.commit()?;
        Ok(Self { path, _lock: lock })
    }
}

fn schema_version(database: &rusqlite::Connection) -> Result<usize, Box<dyn std::error::Error>> {
    let number = |sql| database.query_row(sql, [], |row| row.get::<_, i32>(0));
    if number("PRAGMA application_id")? != APPLICATION_ID && number("SELECT COUNT(*) FROM sqlite_schema")? > 0 {
        return Err("it is another program's database".into());
    }
    let (version, known) = (number("PRAGMA user_version")?.try_into()?, MIGRATIONS.len());
    if version > known {
        return Err(format!("its schema has version {version}, and this Ontide knows {known}; upgrade Ontide").into());
    }
    Ok(version)
}

/// Locks a file beside the database, because closing any handle of the database itself would drop SQLite's own locks.
fn lock(database: &Path) -> Result<File, Box<dyn std::error::Error>> {
    let mut path = database.as_os_str().to_owned();
    path.push("-lock");
    let file = File::create(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err("another Ontide process is using it".into()),
        Err(TryLockError::Error(cause)) => Err(cause.into()),
    }
}

impl Backend for Sqlite {
    fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(connection::SqliteConnection::open(&self.path).map_err(Error::storage)?))
    }
}
