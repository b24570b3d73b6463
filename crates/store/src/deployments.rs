//! Deployments, their files, and the definitions read from those.

use ontide_engine::{Definition, DefinitionInfo, DefinitionNumber, Error, Id, Selector};
use ontide_expr::Time;
use serde::{Deserialize, Serialize};

use crate::{
    Cell, Table, Transaction,
    rows::{encode, upsert},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deployment {
    pub id: Id,
    pub name: Option<String>,
    pub source: Option<String>,
    pub deployed: Time,
}

/// A file, byte for byte as it was deployed.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub name: String,
    pub content: Vec<u8>,
}

const DEPLOYMENT: Table =
    Table { name: "deployment", key: &["id"], fixed: &["name", "source", "deployed", "body"], changing: &[] };

const RESOURCE: Table =
    Table { name: "resource", key: &["id"], fixed: &["deployment", "name", "content"], changing: &[] };

const DEFINITION: Table = Table {
    name: "definition",
    key: &["number"],
    fixed: &[
        "id",
        "key",
        "version",
        "name",
        "category",
        "version_tag",
        "startable",
        "deployment",
        "deployed",
        "resource",
        "body",
    ],
    changing: &[],
};

const ELEMENT: Table = Table { name: "element", key: &["definition", "id"], fixed: &["name", "type"], changing: &[] };

impl Transaction<'_> {
    /// Must come before versions are counted. Gives the first free number for a definition.
    pub fn claim_catalog(&self) -> Result<DefinitionNumber, Error> {
        self.connection.claim_catalog()?;
        let next = self.rows("SELECT COALESCE(MAX(number), 0) + 1 FROM definition", &[], |row| row[0].integer())?;
        u32::try_from(next[0]).map(DefinitionNumber).map_err(Error::storage)
    }

    pub fn add_deployment(
        &self,
        deployment: &Deployment,
        resources: &[Resource],
        definitions: &[Definition],
    ) -> Result<(), Error> {
        let Deployment { id, name, source, deployed } = deployment;
        let row =
            [(*id).into(), name.as_deref().into(), source.as_deref().into(), (*deployed).into(), encode(deployment)];
        upsert(self.connection, &DEPLOYMENT, [row])?;
        let files = resources.iter().zip(1..).map(|(resource, serial)| {
            let content = Cell::Bytes(resource.content.as_slice().into());
            [id.with_serial(serial).into(), (*id).into(), resource.name.as_str().into(), content]
        });
        upsert(self.connection, &RESOURCE, files)?;
        upsert(self.connection, &DEFINITION, definitions.iter().map(|definition| definition_row(&definition.info)))?;
        let elements = definitions.iter().flat_map(|Definition { info, process }| {
            let nodes = process.graph.nodes().map(|(_, node)| node);
            nodes
                .map(|node| [info.number.0.into(), (&node.id).into(), node.name.as_ref().into(), node.type_name.into()])
        });
        upsert(self.connection, &ELEMENT, elements)
    }

    pub fn deployment(&self, id: Id) -> Result<Option<Deployment>, Error> {
        self.body("SELECT body FROM deployment WHERE id = $1", &[id.into()])
    }

    /// The ids and names of a deployment's files.
    pub fn resource_names(&self, deployment: Id) -> Result<Vec<(Id, String)>, Error> {
        let sql = "SELECT id, name FROM resource WHERE deployment = $1 ORDER BY name";
        self.rows(sql, &[deployment.into()], |row| Ok((row[0].id()?, row[1].text()?.into())))
    }

    pub fn resource(&self, deployment: Id, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let sql = "SELECT content FROM resource WHERE deployment = $1 AND name = $2";
        Ok(self.rows(sql, &[deployment.into(), name.into()], |row| Ok(row[0].bytes()?.to_vec()))?.pop())
    }

    /// The newest deployment that has the name and source of this one, and a file of this name.
    pub fn predecessor(&self, like: &Deployment, resource: &str) -> Result<Option<Deployment>, Error> {
        let sql = "SELECT p.body FROM deployment p JOIN resource r ON r.deployment = p.id AND r.name = $1 \
                   WHERE p.name IS NOT DISTINCT FROM $2 AND p.source IS NOT DISTINCT FROM $3 ORDER BY p.id DESC LIMIT 1";
        self.body(sql, &[resource.into(), like.name.as_deref().into(), like.source.as_deref().into()])
    }

    pub fn definition(&self, number: DefinitionNumber) -> Result<Option<DefinitionInfo>, Error> {
        self.body("SELECT body FROM definition WHERE number = $1", &[number.0.into()])
    }

    pub fn select_definition(&self, selector: &Selector) -> Result<Option<DefinitionInfo>, Error> {
        let (condition, parameters): (_, &[Cell<'_>]) = match selector {
            Selector::Id(id) => ("id = $1", &[id.into()]),
            Selector::Latest(key) => ("key = $1", &[key.into()]),
            Selector::Version(key, version) => ("key = $1 AND version = $2", &[key.into(), (*version).into()]),
            Selector::VersionTag(key, tag) => ("key = $1 AND version_tag = $2", &[key.into(), tag.into()]),
            Selector::Deployment(key, id) => ("key = $1 AND deployment = $2", &[key.into(), (*id).into()]),
        };
        self.body(&format!("SELECT body FROM definition WHERE {condition} ORDER BY version DESC LIMIT 1"), parameters)
    }
}

fn definition_row(info: &DefinitionInfo) -> [Cell<'_>; 12] {
    [
        info.number.0.into(),
        (&info.id).into(),
        (&info.key).into(),
        info.version.into(),
        info.name.as_deref().into(),
        info.category.as_deref().into(),
        info.version_tag.as_deref().into(),
        info.startable_in_tasklist.into(),
        info.deployment.into(),
        info.deployed.into(),
        info.resource.as_str().into(),
        encode(info),
    ]
}
