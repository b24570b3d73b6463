//! `/incident`

use axum::{Router, extract::State};
use ontide_engine::{Error, Incident, View};
use ontide_runtime::Runtime;
use ontide_store::{
    Column, Condition, Operator,
    schema::{OPEN_INCIDENTS, incident},
};
use serde_json::{Value as Json, json};

use super::{
    Placed,
    filter::{Argument, Filtered, instance_sort, of_instance},
    list::{Listing, nothing_implied},
};
use crate::http::{ApiError, PathId, Reply};

pub(super) fn routes() -> Router<Runtime> {
    LIST.routes("/engine-rest/incident")
        .route("/engine-rest/incident/{id}", LIST.one(incident::ID, "open incident").delete(refuse_to_delete))
}

static LIST: Listing<Incident> = Listing {
    subject: &OPEN_INCIDENTS,
    filter,
    implied: nothing_implied,
    sort,
    write: |page| page.each_placed(render),
};

fn filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "incidentId" => argument.ids(incident::ID),
        "causeIncidentId" => argument.ids(incident::CAUSE),
        "rootCauseIncidentId" => argument.ids(incident::ROOT_CAUSE),
        "incidentType" => argument.equals(incident::KIND),
        "incidentMessage" => argument.equals(incident::MESSAGE),
        "incidentMessageLike" => argument.like(incident::MESSAGE),
        "incidentTimestampBefore" => argument.date(incident::OPENED, Operator::Less),
        "incidentTimestampAfter" => argument.date(incident::OPENED, Operator::Greater),
        "activityId" | "failedActivityId" => argument.equals(incident::ELEMENT),
        "executionId" => argument.ids(incident::TOKEN),
        "configuration" => {
            Ok(Condition::All(vec![Condition::Holds(incident::IS_ROOT_CAUSE), argument.ids(incident::TOKEN)?]))
        }
        _ => of_instance(argument),
    }
}

fn sort(key: &str) -> Option<Column> {
    Some(match key {
        "incidentId" => incident::ID,
        "causeIncidentId" => incident::CAUSE,
        "rootCauseIncidentId" => incident::ROOT_CAUSE,
        "incidentType" => incident::KIND,
        "incidentMessage" => incident::MESSAGE,
        "incidentTimestamp" => incident::OPENED,
        "activityId" => incident::ELEMENT,
        "executionId" | "configuration" => incident::TOKEN,
        _ => return instance_sort(key),
    })
}

fn render(&Placed { record: incident, definition, .. }: &Placed<'_, Incident>) -> Json {
    json!({
        "id": incident.id,
        "incidentType": incident.kind.name(),
        "incidentMessage": incident.message,
        "incidentTimestamp": incident.opened,
        "activityId": incident.element,
        "failedActivityId": incident.element,
        "executionId": incident.token,
        "processInstanceId": incident.instance,
        "processDefinitionId": definition.info.id,
        "causeIncidentId": incident.cause,
        "rootCauseIncidentId": incident.root_cause,
        "configuration": (incident.root_cause == incident.id).then_some(incident.token),
        "jobDefinitionId": null,
        "tenantId": null,
        "annotation": null,
    })
}

async fn refuse_to_delete(State(runtime): State<Runtime>, PathId(id): PathId) -> Reply {
    let incident = runtime.read(move |snapshot| snapshot.store.incident(id)).await?;
    incident.filter(|incident| incident.closed.is_none()).ok_or_else(|| Error::not_found("open incident", id))?;
    Err(ApiError::invalid("an incident closes when its task or job is given retries"))
}
