//! `/process-instance`

use axum::{
    Router,
    extract::State,
    http::StatusCode,
    routing::{get, put},
};
use ontide_engine::{Action, DefinitionInfo, Id, Instance};
use ontide_expr::Name;
use ontide_runtime::Runtime;
use ontide_store::{
    Condition,
    schema::{RUNNING_INSTANCES, incident, instance, token},
};
use serde::{Deserialize, Serialize};

use super::{
    filter::{Argument, Filtered, instance_sort, of_instance},
    list::{Listing, nothing_implied},
    perform,
    value::RenderedMap,
};
use crate::http::{ApiError, Body, Flag, Parameters, PathId, Reply, no_content};

pub(super) fn routes() -> Router<Runtime> {
    LIST.routes("/engine-rest/process-instance")
        .route("/engine-rest/process-instance/{id}", LIST.one(instance::ID, "running process instance").delete(cancel))
        .route("/engine-rest/process-instance/{id}/suspended", put(set_suspended))
        .route("/engine-rest/process-instance/{id}/activity-instances", get(super::activity_tree::tree))
}

static LIST: Listing<Instance> = Listing {
    subject: &RUNNING_INSTANCES,
    filter: |argument| filter(argument, Condition::Null(incident::CLOSED)),
    implied: nothing_implied,
    sort: instance_sort,
    write: |page| {
        page.try_each_placed(|page, placed| page.push(&InstanceJson::new(placed.instance, &placed.definition.info)))
    },
};

/// For running and past instances alike. `incidents` says which of those count.
pub(super) fn filter(argument: &Argument<'_>, incidents: Condition) -> Filtered {
    let with_incident =
        |condition: Filtered| Ok(instance::INCIDENT.such_that(Condition::All(vec![incidents.clone(), condition?])));
    match argument.name {
        "active" => argument.holds(instance::IS_ACTIVE),
        "suspended" => argument.holds(instance::IS_SUSPENDED),
        "superProcessInstance" | "superProcessInstanceId" => argument.ids(instance::CALLER),
        "subProcessInstance" | "subProcessInstanceId" => {
            Ok(instance::CALLED.such_that(argument.ids(instance::CALLED_ID)?))
        }
        "rootProcessInstances" => argument.when(Condition::Null(instance::CALLER)),
        "leafProcessInstances" => argument.holds(instance::IS_LEAF),
        "withRootIncidents" => argument.when(with_incident(Ok(Condition::Holds(incident::IS_ROOT_CAUSE)))?),
        "withIncident" | "withIncidents" => argument.when(with_incident(Ok(Condition::ALWAYS))?),
        "incidentId" | "incidentIdIn" => with_incident(argument.ids(incident::ID)),
        "incidentType" => with_incident(argument.equals(incident::KIND)),
        "incidentMessage" => with_incident(argument.equals(incident::MESSAGE)),
        "incidentMessageLike" => with_incident(argument.like(incident::MESSAGE)),
        "activityIdIn" | "activeActivityIdIn" => at_activity(argument, Condition::Null(token::ENDED)),
        "executedActivityIdIn" => at_activity(argument, !Condition::Null(token::ENDED)),
        "variables" => argument.variables(instance::VARIABLE),
        _ => of_instance(argument),
    }
}

fn at_activity(argument: &Argument<'_>, state: Condition) -> Filtered {
    let among = argument.among(token::ELEMENT)?;
    Ok(if among == Condition::ALWAYS {
        among
    } else {
        instance::ACTIVITY.such_that(Condition::All(vec![state, among]))
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct InstanceJson<'a> {
    id: Id,
    definition_id: &'a str,
    definition_key: &'a str,
    business_key: &'a Option<Name>,
    case_instance_id: (),
    tenant_id: (),
    ended: bool,
    suspended: bool,
    links: [(); 0],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) variables: Option<RenderedMap>,
}

impl<'a> InstanceJson<'a> {
    pub(super) fn new(instance: &'a Instance, definition: &'a DefinitionInfo) -> Self {
        Self {
            id: instance.id,
            definition_id: &definition.id,
            definition_key: &definition.key,
            business_key: &instance.business_key,
            case_instance_id: (),
            tenant_id: (),
            ended: instance.end.is_some(),
            suspended: instance.suspended,
            links: [],
            variables: None,
        }
    }
}

async fn cancel(State(runtime): State<Runtime>, id: Result<PathId, ApiError>, parameters: Parameters) -> Reply {
    if parameters.flag("skipSubprocesses", false)? {
        return Err(ApiError::unsupported("'skipSubprocesses'"));
    }
    let must_exist = parameters.flag("failIfNotExists", true)?;
    let action = Action::Cancel { reason: parameters.get("deleteReason").map(String::from) };
    match async { perform(&runtime, id?.0, action).await }.await {
        Err(error) if error.status == StatusCode::NOT_FOUND && !must_exist => no_content(),
        reply => reply,
    }
}

#[derive(Deserialize)]
struct Suspension {
    suspended: Flag,
}

async fn set_suspended(State(runtime): State<Runtime>, PathId(id): PathId, Body(body): Body<Suspension>) -> Reply {
    perform(&runtime, id, Action::SetSuspended(body.suspended.0)).await
}
