//! `/deployment`

use axum::{
    Router,
    extract::{
        Multipart, Path, State,
        multipart::{MultipartError, MultipartRejection},
    },
    http::StatusCode,
    routing::{get, post},
};
use ontide_engine::{Error, Id};
use ontide_model::{Finding, Severity};
use ontide_runtime::{DeployError, Duplicates, FileFindings, NewDeployment, Runtime, Snapshot};
use ontide_store::{
    Condition, Deployment, Operator, Resource,
    schema::{DEPLOYMENTS, deployment},
};
use serde_json::{Map, Value as Json, json};

use super::{
    filter::{Argument, Filtered, of_tenant},
    list::{Listing, nothing_implied},
};
use crate::http::{ApiError, PathId, Reply, download, flag, json_reply, upload_limit};

pub(super) fn routes() -> Router<Runtime> {
    LIST.routes("/engine-rest/deployment")
        .route("/engine-rest/deployment/create", post(create).layer(upload_limit()))
        .route("/engine-rest/deployment/{id}", LIST.one(deployment::ID, "deployment"))
        .route("/engine-rest/deployment/{id}/resources", get(resources))
        .route("/engine-rest/deployment/{id}/resources/{resource}/data", get(resource_data))
}

static LIST: Listing<Deployment> = Listing {
    subject: &DEPLOYMENTS,
    filter,
    implied: nothing_implied,
    sort: |key| match key {
        "id" => Some(deployment::ID),
        "name" => Some(deployment::NAME),
        "deploymentTime" => Some(deployment::DEPLOYED),
        _ => None,
    },
    write: |page| page.each(render),
};

fn filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "id" => argument.ids(deployment::ID),
        "name" => argument.equals(deployment::NAME),
        "nameLike" => argument.like(deployment::NAME),
        "source" => argument.equals(deployment::SOURCE),
        "withoutSource" => argument.when(Condition::Null(deployment::SOURCE)),
        "after" => argument.date(deployment::DEPLOYED, Operator::Greater),
        "before" => argument.date(deployment::DEPLOYED, Operator::Less),
        _ => of_tenant(argument),
    }
}

fn render(deployment: &Deployment) -> Json {
    json!({
        "id": deployment.id,
        "name": deployment.name,
        "source": deployment.source,
        "deploymentTime": deployment.deployed,
        "tenantId": null,
        "links": [],
    })
}

async fn create(State(runtime): State<Runtime>, form: Result<Multipart, MultipartRejection>) -> Reply {
    let deployed = runtime.deploy(read_form(form.map_err(ApiError::invalid)?).await?).await.map_err(refusal)?;
    let definitions = deployed.definitions.iter().map(|definition| &definition.info);
    let by_id: Map<_, _> = definitions.map(|info| (info.id.to_string(), super::definition::render(info))).collect();
    let mut reply = render(&deployed.deployment);
    reply["deployedProcessDefinitions"] = json!(Some(by_id).filter(|by_id| !by_id.is_empty()));
    for other in ["deployedDecisionDefinitions", "deployedDecisionRequirementsDefinitions", "deployedCaseDefinitions"] {
        reply[other] = Json::Null;
    }
    let warnings = deployed
        .warnings
        .iter()
        .flat_map(|report| report.findings.iter().map(|finding| finding.describe(&report.file)));
    reply["warnings"] = warnings.collect();
    json_reply(&reply)
}

async fn read_form(mut form: Multipart) -> Result<NewDeployment, ApiError> {
    let mut deployment = NewDeployment::default();
    let (mut filters_duplicates, mut only_changed) = (false, false);
    while let Some(part) = form.next_field().await? {
        // Clients name the parts of files as they please.
        if let Some(name) = part.file_name().map(String::from) {
            deployment.resources.push(Resource { name, content: part.bytes().await?.into() });
            continue;
        }
        let name = part.name().unwrap_or_default().to_owned();
        let text = part.text().await?;
        match name.as_str() {
            _ if text.is_empty() => {}
            "deployment-name" => deployment.name = Some(text),
            "deployment-source" => deployment.source = Some(text),
            "enable-duplicate-filtering" => filters_duplicates = flag(&name, &text)?,
            "deploy-changed-only" => only_changed = flag(&name, &text)?,
            "tenant-id" | "deployment-activation-time" => return Err(ApiError::unsupported(format!("'{name}'"))),
            _ if text.trim_start().starts_with('<') => {
                return Err(ApiError::invalid(format!("the part '{name}' needs a filename")));
            }
            _ => {}
        }
    }
    deployment.duplicates = match (only_changed, filters_duplicates) {
        (true, _) => Duplicates::SkipEachUnchanged,
        (false, true) => Duplicates::SkipIfAllUnchanged,
        (false, false) => Duplicates::Deploy,
    };
    Ok(deployment)
}

impl From<MultipartError> for ApiError {
    fn from(error: MultipartError) -> Self {
        if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
            Self::too_large()
        } else {
            Self::invalid(error.body_text())
        }
    }
}

/// The Modeler shows only the message, so that names the faults too.
fn refusal(error: DeployError) -> ApiError {
    let message = error.to_string();
    let reports = match error {
        DeployError::Faulty(reports) => reports,
        DeployError::Other(error) => return error.into(),
    };
    let details = reports.iter().map(|FileFindings { file, findings }| {
        let of =
            |severity| findings.iter().filter(|finding| finding.severity == severity).map(problem).collect::<Json>();
        (file.clone(), json!({"errors": of(Severity::Error), "warnings": of(Severity::Warning)}))
    });
    let details = Some(Box::new(Json::Object(details.collect())));
    ApiError { details, ..ApiError::new(StatusCode::BAD_REQUEST, "ParseException", message) }
}

fn problem(finding: &Finding) -> Json {
    json!({
        "message": format!("{}; {}", finding.message, finding.fix),
        "line": finding.position.line,
        "column": finding.position.column,
        "mainElementId": finding.element,
        "elementIds": finding.element.as_slice(),
    })
}

fn resource_names(snapshot: &Snapshot<'_>, id: Id) -> Result<Vec<(Id, String)>, Error> {
    snapshot.store.deployment(id)?.ok_or_else(|| Error::not_found("deployment", id))?;
    snapshot.store.resource_names(id)
}

async fn resources(State(runtime): State<Runtime>, PathId(id): PathId) -> Reply {
    let names = runtime.read(move |snapshot| resource_names(snapshot, id)).await?;
    json_reply(
        &names
            .iter()
            .map(|(resource, name)| json!({"id": resource, "name": name, "deploymentId": id}))
            .collect::<Json>(),
    )
}

async fn resource_data(
    State(runtime): State<Runtime>,
    PathId(id): PathId,
    Path((_, wanted)): Path<(String, String)>,
) -> Reply {
    let read = runtime.read(move |snapshot| {
        let found = resource_names(snapshot, id)?.into_iter().find(|(resource, _)| resource.to_string() == wanted);
        let (_, name) = found.ok_or_else(|| Error::not_found("resource", wanted))?;
        Ok((snapshot.store.resource(id, &name)?.unwrap_or_default(), name))
    });
    let (content, name) = read.await?;
    download(content, None, &name)
}
