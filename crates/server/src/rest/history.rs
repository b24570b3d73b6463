//! `/history`: instances, activities, tasks and variables, running and ended alike. Also `/variable-instance`.

use axum::Router;
use ontide_engine::{End, Error, Id, Instance, Outcome, Token, Variable, View, Wait};
use ontide_expr::Time;
use ontide_runtime::{Runtime, Snapshot};
use ontide_store::{
    Cell, Column, Condition, Operator,
    schema::{ALL_ACTIVITIES, ALL_INSTANCES, ALL_USER_TASKS, ALL_VARIABLES, LIVE_VARIABLES, instance, token, variable},
};
use serde_json::{Map, Value as Json, json};

use super::{
    Placed,
    filter::{Argument, Filtered, instance_sort, is_true, of_instance, of_token},
    list::{Listing, Page, nothing_implied},
    task,
    value::{Merged, Rendered},
};

pub(super) fn routes() -> Router<Runtime> {
    Router::new()
        .merge(INSTANCES.routes("/engine-rest/history/process-instance"))
        .route("/engine-rest/history/process-instance/{id}", INSTANCES.one(instance::ID, "process instance"))
        .merge(ACTIVITIES.routes("/engine-rest/history/activity-instance"))
        .route("/engine-rest/history/activity-instance/{id}", ACTIVITIES.one(token::ID, "activity instance"))
        .merge(TASKS.routes("/engine-rest/history/task"))
        .merge(VARIABLES.routes("/engine-rest/history/variable-instance"))
        .merge(CURRENT_VARIABLES.routes("/engine-rest/variable-instance"))
}

static INSTANCES: Listing<Instance> = Listing {
    subject: &ALL_INSTANCES,
    filter: instance_filter,
    implied: nothing_implied,
    sort: |key| match key {
        "startTime" => Some(instance::STARTED),
        "endTime" => Some(instance::ENDED),
        "duration" => Some(instance::DURATION),
        _ => instance_sort(key),
    },
    write: |page| page.each_placed(render_instance),
};

fn instance_filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "finished" => argument.when(!Condition::Null(instance::ENDED)),
        "unfinished" => argument.when(Condition::Null(instance::ENDED)),
        "completed" => argument.holds(instance::IS_COMPLETED),
        "externallyTerminated" => argument.holds(instance::IS_CANCELED),
        "internallyTerminated" => argument.holds(instance::IS_INTERRUPTED),
        "startedBefore" => argument.date(instance::STARTED, Operator::AtMost),
        "startedAfter" => argument.date(instance::STARTED, Operator::AtLeast),
        "finishedBefore" => argument.date(instance::ENDED, Operator::AtMost),
        "finishedAfter" => argument.date(instance::ENDED, Operator::AtLeast),
        _ => super::instance::filter(argument, Condition::ALWAYS),
    }
}

fn render_instance(&Placed { instance, definition, .. }: &Placed<'_, Instance>) -> Json {
    let graph = &definition.process.graph;
    let state = match instance.end.map(|end| end.outcome) {
        Some(Outcome::Completed) => "COMPLETED",
        Some(Outcome::Interrupted) => "INTERNALLY_TERMINATED",
        Some(Outcome::Canceled) => "EXTERNALLY_TERMINATED",
        None if instance.suspended => "SUSPENDED",
        None => "ACTIVE",
    };
    json!({
        "id": instance.id,
        "state": state,
        "businessKey": instance.business_key,
        "processDefinitionId": definition.info.id,
        "processDefinitionKey": definition.info.key,
        "processDefinitionName": definition.info.name,
        "processDefinitionVersion": definition.info.version,
        "startTime": instance.started,
        "endTime": instance.end.map(|end| end.at),
        "durationInMillis": duration(instance.started, instance.end),
        "removalTime": null,
        "startUserId": null,
        "startActivityId": graph.initial(None).first().map(|&start| &graph[start].id),
        "deleteReason": instance.cancel_reason,
        "rootProcessInstanceId": instance.id.root(),
        "superProcessInstanceId": instance.caller.map(|caller| caller.instance),
        "superCaseInstanceId": null,
        "caseInstanceId": null,
        "tenantId": null,
        "restartedProcessInstanceId": null,
    })
}

static ACTIVITIES: Listing<Token> = Listing {
    subject: &ALL_ACTIVITIES,
    filter: activity_filter,
    implied: nothing_implied,
    sort: activity_sort,
    write: |page| page.try_each_placed(write_activity),
};

fn activity_filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "activityName" => argument.equals(token::ELEMENT_NAME),
        "activityNameLike" => argument.like(token::ELEMENT_NAME),
        "activityType" => argument.equals(token::ELEMENT_TYPE),
        "taskAssignee" => {
            Ok(Condition::All(vec![Condition::Holds(token::IS_USER_TASK), argument.equals(token::HOLDER)?]))
        }
        "canceled" => argument.holds(token::IS_CANCELED),
        _ => of_token(argument),
    }
}

fn activity_sort(key: &str) -> Option<Column> {
    Some(match key {
        "activityInstanceId" | "executionId" | "occurrence" => token::ID,
        "activityId" => token::ELEMENT,
        "activityName" => token::ELEMENT_NAME,
        "activityType" => token::ELEMENT_TYPE,
        "startTime" => token::STARTED,
        "endTime" => token::ENDED,
        "duration" => token::DURATION,
        _ => return instance_sort(key),
    })
}

fn write_activity(
    page: &mut Page<'_, Token>,
    &Placed { record: token, instance, definition }: &Placed<'_, Token>,
) -> Result<(), Error> {
    let node = definition.process.graph.node(&token.element);
    let parent = parent_activity(page.snapshot, token, instance)?;
    page.push(&json!({
        "id": token.id,
        "parentActivityInstanceId": parent,
        "activityId": token.element,
        "activityName": node.and_then(|node| node.name.as_ref()),
        "activityType": node.map(|node| node.type_name),
        "processDefinitionKey": definition.info.key,
        "processDefinitionId": definition.info.id,
        "processInstanceId": instance.id,
        "rootProcessInstanceId": instance.id.root(),
        "executionId": token.id,
        "taskId": token.user_task().map(|_| token.id),
        "assignee": token.user_task().and_then(|task| task.assignee.as_ref()),
        "calledProcessInstanceId": if let Wait::Call(called) = token.wait { Some(called) } else { None },
        "calledCaseInstanceId": null,
        "startTime": token.started,
        "endTime": token.end.map(|end| end.at),
        "durationInMillis": duration(token.started, token.end),
        "canceled": token.end.is_some_and(|end| end.outcome != Outcome::Completed),
        "completeScope": node.is_some_and(|node| matches!(node.kind, ontide_model::Kind::End(_))),
        "tenantId": null,
        "removalTime": null,
    }))
}

static TASKS: Listing<Token> = Listing {
    subject: &ALL_USER_TASKS,
    filter: |argument| match argument.name {
        "processFinished" => argument.when(!Condition::Null(instance::ENDED)),
        "processUnfinished" => argument.when(Condition::Null(instance::ENDED)),
        _ => task::filter(argument),
    },
    implied: nothing_implied,
    sort: task::sort,
    write: |page| {
        page.each_placed(|placed| Merged { first: task::render_shared(placed), second: render_past_task(placed) })
    },
};

fn render_past_task(&Placed { record: token, instance, definition }: &Placed<'_, Token>) -> Json {
    let (reason, state) = match token.end.map(|end| end.outcome) {
        Some(Outcome::Completed) => (Some("completed"), "Completed"),
        Some(_) => (Some("deleted"), "Deleted"),
        None => (None, "Created"),
    };
    json!({
        "processDefinitionKey": definition.info.key,
        "rootProcessInstanceId": instance.id.root(),
        "activityInstanceId": token.id,
        "startTime": token.started,
        "endTime": token.end.map(|end| end.at),
        "duration": duration(token.started, token.end),
        "deleteReason": reason,
        "taskState": state,
        "caseDefinitionKey": null,
        "removalTime": null,
    })
}

static VARIABLES: Listing<Variable> = Listing {
    subject: &ALL_VARIABLES,
    filter: variable_filter,
    implied: without_deleted,
    sort: |key| match key {
        "variableName" => Some(variable::NAME),
        "variableType" => Some(variable::TYPE),
        "activityInstanceId" => Some(variable::SCOPE),
        _ => instance_sort(key),
    },
    write: |page| page.try_each_placed(write_variable),
};

static CURRENT_VARIABLES: Listing<Variable> = Listing { subject: &LIVE_VARIABLES, ..VARIABLES };

fn without_deleted(arguments: &Map<String, Json>) -> Filtered {
    let includes = is_true(arguments, "includeDeleted")?;
    Ok(if includes { Condition::ALWAYS } else { !Condition::Holds(variable::IS_DELETED) })
}

fn variable_filter(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "variableName" => argument.equals(variable::NAME),
        "variableNameIn" => argument.among(variable::NAME),
        "variableNameLike" => argument.like(variable::NAME),
        "variableValue" => argument.value_test(Operator::Equal, argument.value.clone()),
        "variableValues" => argument.variable_tests().map(Condition::All),
        "variableTypeIn" => {
            let types = argument.texts()?.into_iter().map(|name| Cell::from(name.to_lowercase()));
            Ok(Condition::In(variable::LOWER_CASE_TYPE, types.collect()))
        }
        "taskIdIn" => Ok(Condition::All(vec![argument.ids(variable::SCOPE)?, Condition::Holds(variable::IS_OF_TASK)])),
        "executionIdIn" | "activityInstanceIdIn" | "variableScopeIdIn" => argument.ids(variable::SCOPE),
        "includeDeleted" => Ok(Condition::ALWAYS),
        _ => of_instance(argument),
    }
}

fn write_variable(page: &mut Page<'_, Variable>, placed: &Placed<'_, Variable>) -> Result<(), Error> {
    let Placed { record: variable, instance, definition } = *placed;
    let store = page.snapshot.store;
    let is_of_task = variable.scope != instance.id && store.existing_token(variable.scope)?.user_task().is_some();
    let origin = json!({
        "id": variable.id,
        "name": variable.name,
        "state": if variable.deleted { "DELETED" } else { "CREATED" },
        "processDefinitionKey": definition.info.key,
        "processDefinitionId": definition.info.id,
        "processInstanceId": instance.id,
        "rootProcessInstanceId": instance.id.root(),
        "executionId": variable.scope,
        "activityInstanceId": variable.scope,
        "taskId": is_of_task.then_some(variable.scope),
        "createTime": variable.created,
        "removalTime": null,
        "caseDefinitionKey": null,
        "caseDefinitionId": null,
        "caseInstanceId": null,
        "caseExecutionId": null,
        "batchId": null,
        "tenantId": null,
        "errorMessage": null,
    });
    let value = Rendered { value: &store.value(variable.value.clone())?, deserialize: page.deserialize };
    page.push(&Merged { first: origin, second: value })
}

fn duration(started: Time, end: Option<End>) -> Option<i64> {
    end.map(|end| end.at.0 - started.0)
}

/// The activity instance that a token lies in. A loop is not one, so its rounds lie in what holds the loop.
fn parent_activity(snapshot: &Snapshot<'_>, token: &Token, instance: &Instance) -> Result<Id, Error> {
    if token.scope == instance.id {
        return Ok(instance.id);
    }
    let parent = snapshot.store.existing_token(token.scope)?;
    Ok(if parent.is_activity() { parent.id } else { parent.scope })
}
