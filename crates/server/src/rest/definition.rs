//! `/process-definition`, and starting instances.

use axum::{
    Router,
    extract::{FromRequestParts, RawPathParams, State},
    http::request::Parts,
    routing::{get, post},
};
use ontide_engine::{DefinitionInfo, Error, Selector, Start};
use ontide_runtime::{Runtime, Wanted};
use ontide_store::{
    Column, Condition, Operator,
    schema::{DEFINITIONS, definition},
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value as Json, json};

use super::{
    filter::{Argument, Filtered, of_tenant},
    instance::InstanceJson,
    list::{Listing, nothing_implied},
    value::{RenderedMap, Variables},
};
use crate::http::{ApiError, Body, Flag, Reply, Text, is_set, json_reply};

pub(super) fn routes() -> Router<Runtime> {
    ["/engine-rest/process-definition/{id}", "/engine-rest/process-definition/key/{key}"].iter().fold(
        LIST.routes("/engine-rest/process-definition"),
        |router, path| {
            router
                .route(path, get(one))
                .route(&format!("{path}/xml"), get(xml))
                .route(&format!("{path}/form-variables"), get(super::form::of_start))
                .route(&format!("{path}/start"), post(|runtime, selected, body| start(runtime, selected, body, false)))
                .route(
                    &format!("{path}/submit-form"),
                    post(|runtime, selected, body| start(runtime, selected, body, true)),
                )
        },
    )
}

/// The definition that the path names, by id or by key.
pub(super) struct Selected(pub(super) Selector);

impl<S: Send + Sync> FromRequestParts<S> for Selected {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let path = RawPathParams::from_request_parts(parts, state).await.map_err(ApiError::invalid)?;
        let (kind, text) = path.iter().next().unwrap_or_default();
        Ok(Self(if kind == "key" { Selector::Latest(text.into()) } else { Selector::Id(text.into()) }))
    }
}

static LIST: Listing<DefinitionInfo> =
    Listing { subject: &DEFINITIONS, filter, implied: nothing_implied, sort, write: |page| page.each(render) };

fn filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "processDefinitionId" => argument.equals(definition::ID),
        "processDefinitionIdIn" => argument.among(definition::ID),
        "key" => argument.equals(definition::KEY),
        "keysIn" => argument.among(definition::KEY),
        "keyLike" => argument.like(definition::KEY),
        "name" => argument.equals(definition::NAME),
        "nameLike" => argument.like(definition::NAME),
        "category" => argument.equals(definition::CATEGORY),
        "categoryLike" => argument.like(definition::CATEGORY),
        "version" => argument.number(definition::VERSION, Operator::Equal),
        "latestVersion" => argument.holds(definition::IS_LATEST),
        "versionTag" => argument.equals(definition::VERSION_TAG),
        "versionTagLike" => argument.like(definition::VERSION_TAG),
        "withoutVersionTag" => argument.when(Condition::Null(definition::VERSION_TAG)),
        "deploymentId" => argument.ids(definition::DEPLOYMENT),
        "deployedAt" => argument.date(definition::DEPLOYED, Operator::Equal),
        "deployedAfter" => argument.date(definition::DEPLOYED, Operator::Greater),
        "resourceName" => argument.equals(definition::RESOURCE),
        "resourceNameLike" => argument.like(definition::RESOURCE),
        "startableInTasklist" => argument.holds(definition::IS_STARTABLE),
        "notStartableInTasklist" => argument.when(!Condition::Holds(definition::IS_STARTABLE)),
        "active" => argument.when(Condition::ALWAYS),
        "suspended" => argument.when(Condition::NEVER),
        _ => of_tenant(argument),
    }
}

fn sort(key: &str) -> Option<Column> {
    Some(match key {
        "id" => definition::ID,
        "key" => definition::KEY,
        "name" => definition::NAME,
        "category" => definition::CATEGORY,
        "version" => definition::VERSION,
        "versionTag" => definition::VERSION_TAG,
        "deploymentId" => definition::DEPLOYMENT,
        "deployTime" => definition::DEPLOYED,
        _ => return None,
    })
}

pub(super) fn render(info: &DefinitionInfo) -> Json {
    json!({
        "id": info.id,
        "key": info.key,
        "version": info.version,
        "name": info.name,
        "description": info.description,
        "category": info.category,
        "resource": info.resource,
        "diagram": null,
        "deploymentId": info.deployment,
        "suspended": false,
        "tenantId": null,
        "versionTag": info.version_tag,
        "historyTimeToLive": info.history_days,
        "startableInTasklist": info.startable_in_tasklist,
    })
}

async fn one(State(runtime): State<Runtime>, Selected(selector): Selected) -> Reply {
    json_reply(&render(&runtime.read(move |snapshot| snapshot.catalog.select(&selector)).await?.info))
}

async fn xml(State(runtime): State<Runtime>, Selected(selector): Selected) -> Reply {
    let read = runtime.read(move |snapshot| {
        let info = &snapshot.catalog.select(&selector)?.info;
        let file = snapshot.store.resource(info.deployment, &info.resource)?.unwrap_or_default();
        let text = ontide_formats::text(&file).map_err(|finding| Error::Storage(finding.message))?;
        Ok(json!({"id": info.id, "bpmn20Xml": text}))
    });
    json_reply(&read.await?)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StartBody {
    variables: Variables,
    business_key: Option<Text>,
    with_variables_in_return: Option<Flag>,
    start_instructions: Option<Vec<IgnoredAny>>,
}

async fn start(
    State(runtime): State<Runtime>,
    Selected(definition): Selected,
    Body(body): Body<StartBody>,
    as_form: bool,
) -> Reply {
    if body.start_instructions.is_some_and(|instructions| !instructions.is_empty()) {
        return Err(ApiError::unsupported("'startInstructions'"));
    }
    let business_key = body.business_key.map(|key| key.0);
    let start = Start { definition, business_key, variables: body.variables.assignments()?, as_form };
    let wanted = if is_set(&body.with_variables_in_return) { Wanted::Variables } else { Wanted::Instance };
    let receipt = runtime.start_instance(start, wanted).await?;
    let (instance, definition) = receipt.instance.ok_or_else(|| Error::storage("a start gave no instance"))?;
    let mut reply = InstanceJson::new(&instance, &definition.info);
    if wanted == Wanted::Variables {
        reply.variables = Some(RenderedMap { variables: runtime.load(receipt.variables).await?, deserialize: false });
    }
    json_reply(&reply)
}
