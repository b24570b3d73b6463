//! Deployed processes, and how a step finds them.

use std::{fmt, sync::Arc};

use ontide_expr::{Name, Time};
use ontide_model::Process;
use serde::{Deserialize, Serialize};

use crate::{Error, Id};

/// How records refer to a definition. Users see [`DefinitionInfo::id`] instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct DefinitionNumber(pub u32);

#[derive(Debug)]
pub struct Definition {
    pub info: DefinitionInfo,
    pub process: Process,
}

/// What is stored about a definition, beside the file that holds its process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DefinitionInfo {
    pub number: DefinitionNumber,
    /// `key:version:deployment`
    pub id: Name,
    pub key: Name,
    pub version: u32,
    pub name: Option<String>,
    pub description: Option<String>,
    pub category: Option<String>,
    pub version_tag: Option<String>,
    pub history_days: Option<u32>,
    pub startable_in_tasklist: bool,
    pub deployment: Id,
    pub deployed: Time,
    pub resource: String,
}

impl DefinitionInfo {
    pub fn new(process: &Process, number: DefinitionNumber, version: u32, origin: (Id, Time, &str)) -> Self {
        let (deployment, deployed, resource) = origin;
        Self {
            number,
            id: format!("{}:{version}:{deployment}", process.id).into(),
            key: process.id.clone(),
            version,
            name: process.name.clone(),
            description: process.documentation.clone(),
            category: process.category.clone(),
            version_tag: process.version_tag.clone(),
            history_days: process.history_days,
            startable_in_tasklist: process.startable_in_tasklist,
            deployment,
            deployed,
            resource: resource.into(),
        }
    }
}

/// Where several versions match, the highest is meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    Id(Name),
    Latest(Name),
    Version(Name, u32),
    VersionTag(Name, Name),
    Deployment(Name, Id),
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(out, "id '{id}'"),
            Self::Latest(key) => write!(out, "key '{key}'"),
            Self::Version(key, version) => write!(out, "key '{key}' and version {version}"),
            Self::VersionTag(key, tag) => write!(out, "key '{key}' and version tag '{tag}'"),
            Self::Deployment(key, deployment) => write!(out, "key '{key}' in deployment {deployment}"),
        }
    }
}

pub trait Catalog {
    fn definition(&self, number: DefinitionNumber) -> Result<Arc<Definition>, Error>;
    /// [`Error::NotFound`] if nothing matches.
    fn select(&self, selector: &Selector) -> Result<Arc<Definition>, Error>;
}
