//! Deployment: read and check every file, and only then store them, in one transaction.

use std::{path::Path, sync::Arc};

use foldhash::{HashMap, HashSet};
use ontide_engine::{Definition, DefinitionInfo, DefinitionNumber, Error, Id, Selector};
use ontide_model::{Code, Finding, Process, Severity};
use ontide_store::{Access, Connection, Deployment, Resource, Transaction};

use crate::catalog::Definitions;

#[derive(Clone, Debug, Default)]
pub struct NewDeployment {
    pub name: Option<String>,
    pub source: Option<String>,
    pub duplicates: Duplicates,
    pub resources: Vec<Resource>,
}

/// What to do with files that equal those last deployed under the same name and source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Duplicates {
    #[default]
    Deploy,
    SkipIfAllUnchanged,
    SkipEachUnchanged,
}

#[derive(Debug)]
pub struct Deployed {
    /// The earlier one, if nothing had changed.
    pub deployment: Deployment,
    /// The new versions, in the order of the files.
    pub definitions: Vec<Arc<Definition>>,
    pub warnings: Vec<FileFindings>,
}

#[derive(Debug)]
pub struct FileFindings {
    pub file: String,
    pub findings: Vec<Finding>,
}

#[derive(Debug, thiserror::Error)]
pub enum DeployError {
    /// With the warnings too.
    #[error("{}", describe_errors(.0))]
    Faulty(Vec<FileFindings>),
    #[error(transparent)]
    Other(#[from] Error),
}

const MAX_ERRORS_IN_MESSAGE: usize = 20;

fn describe_errors(files: &[FileFindings]) -> String {
    let all = files.iter().flat_map(|file| file.findings.iter().map(move |finding| (&file.file, finding)));
    let mut errors = all.filter(|(_, finding)| finding.severity == Severity::Error);
    let mut lines: Vec<_> =
        errors.by_ref().take(MAX_ERRORS_IN_MESSAGE).map(|(file, error)| error.describe(file)).collect();
    lines.extend(Some(errors.count()).filter(|&more| more > 0).map(|more| format!("and {more} more errors")));
    lines.join("\n")
}

pub(crate) struct Checked {
    deployment: NewDeployment,
    /// The executable processes of each resource.
    processes: Vec<Vec<Process>>,
    warnings: Vec<FileFindings>,
}

pub(crate) fn check(deployment: NewDeployment) -> Result<Checked, DeployError> {
    if deployment.resources.is_empty() {
        return Err(Error::Refused("the deployment has no files".into()).into());
    }
    let (mut names, mut keys) = (HashSet::default(), HashMap::default());
    let (mut processes, mut reports) = (Vec::new(), Vec::new());
    for Resource { name, content } in &deployment.resources {
        if !names.insert(name) {
            return Err(Error::Refused(format!("two files are named '{name}'; rename one")).into());
        }
        let (mut found, mut findings) = match ontide_formats::read(content) {
            Ok(package) => (package.processes, package.findings),
            Err(_) if is_attachment(name) => (Vec::new(), Vec::new()),
            Err(finding) => (Vec::new(), vec![*finding]),
        };
        found.retain(|process| process.executable);
        for process in &found {
            if let Some(other) = keys.insert(process.id.clone(), name).filter(|other| *other != name) {
                let message = format!("'{other}' has a process with the same id");
                findings.push(process.fault(Code::DuplicateId, message, "deploy one of them, or change an id"));
            }
        }
        processes.push(found);
        reports.extend((!findings.is_empty()).then(|| FileFindings { file: name.clone(), findings }));
    }
    if reports.iter().flat_map(|report| &report.findings).any(|finding| finding.severity == Severity::Error) {
        return Err(DeployError::Faulty(reports));
    }
    Ok(Checked { deployment, processes, warnings: reports })
}

/// Forms, pictures and the like are stored beside the models. A file that may be meant as a model must be one.
fn is_attachment(name: &str) -> bool {
    let extension = Path::new(name).extension().map(|extension| extension.to_string_lossy().to_lowercase());
    extension.is_some_and(|extension| {
        !["bpmn", "xpdl", "xml", "dmn", "cmmn", "pnml"].iter().any(|model| extension.contains(model))
    })
}

impl Checked {
    pub(crate) fn store(self, connection: &mut dyn Connection, id: Id, kept: &Definitions) -> Result<Deployed, Error> {
        let Self { deployment: NewDeployment { name, source, duplicates, resources }, processes, warnings } = self;
        let deployment = Deployment { id, name, source, deployed: crate::now() };
        let store = Transaction::begin(connection, Access::Write)?;
        let first_number = store.claim_catalog()?;

        let earlier = |resource| {
            if duplicates == Duplicates::Deploy { Ok(None) } else { unchanged_in(&store, &deployment, resource) }
        };
        let earlier: Vec<_> = resources.iter().map(earlier).collect::<Result<_, _>>()?;
        if earlier.iter().all(Option::is_some)
            && let Some(deployment) = earlier.iter().flatten().max_by_key(|earlier| earlier.id)
        {
            return Ok(Deployed { deployment: deployment.clone(), definitions: Vec::new(), warnings });
        }

        let (mut files, mut definitions) = (Vec::new(), Vec::new());
        for ((resource, processes), earlier) in resources.into_iter().zip(processes).zip(earlier) {
            if earlier.is_some() && duplicates == Duplicates::SkipEachUnchanged {
                continue;
            }
            for process in processes {
                let latest = store.select_definition(&Selector::Latest(process.id.clone()))?;
                let number = DefinitionNumber(first_number.0 + definitions.len() as u32);
                let version = latest.map_or(1, |latest| latest.version + 1);
                let info = DefinitionInfo::new(&process, number, version, (id, deployment.deployed, &resource.name));
                definitions.push(Definition { info, process });
            }
            files.push(resource);
        }
        store.add_deployment(&deployment, &files, &definitions)?;
        store.commit()?;
        Ok(Deployed { deployment, definitions: kept.keep(definitions), warnings })
    }
}

/// The deployment that last had this file, if it had the same bytes.
fn unchanged_in(store: &Transaction<'_>, new: &Deployment, resource: &Resource) -> Result<Option<Deployment>, Error> {
    let Some(earlier) = store.predecessor(new, &resource.name)? else { return Ok(None) };
    Ok((store.resource(earlier.id, &resource.name)?.as_ref() == Some(&resource.content)).then_some(earlier))
}
