//! Settings. An option wins over an `ONTIDE_*` variable, and both win over the file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

/// Ends the program with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct UsageError(pub(crate) String);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    listen: Option<String>,
    db: Option<PathBuf>,
    server: Option<String>,
}

impl Settings {
    pub(crate) fn load(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let wrong = |cause: &dyn std::fmt::Display| UsageError(format!("cannot read {}: {cause}", file.display()));
        let text = std::fs::read_to_string(file).map_err(|cause| wrong(&cause))?;
        let mut settings: Self = toml::from_str(&text).map_err(|cause| wrong(&cause))?;
        // Taken from the working directory, the same file would name a different database in each.
        settings.db = settings.db.map(|db| if is_url(&db) { db } else { file.with_file_name("").join(db) });
        Ok(settings)
    }

    pub(crate) fn listen(&self, option: Option<String>) -> String {
        option.or_else(|| self.listen.clone()).unwrap_or_else(|| "127.0.0.1:8080".into())
    }

    pub(crate) fn server(&self, option: Option<String>) -> String {
        option.or_else(|| self.server.clone()).unwrap_or_else(|| "http://127.0.0.1:8080".into())
    }

    pub(crate) fn db(&self, option: Option<PathBuf>) -> Result<PathBuf> {
        database_file(option.or_else(|| self.db.clone()).unwrap_or_else(|| "ontide.db".into()))
    }
}

/// The error leaves the URL out, since it may hold a password.
pub(crate) fn database_file(db: PathBuf) -> Result<PathBuf> {
    if is_url(&db) { Err(UsageError("--db takes the path of an SQLite file, not a URL".into()).into()) } else { Ok(db) }
}

fn is_url(db: &Path) -> bool {
    db.to_string_lossy().contains("://")
}
