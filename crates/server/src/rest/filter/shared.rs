//! Filters that mean the same on many lists. Each level falls back on the one below it.

use ontide_engine::Id;
use ontide_store::{
    Column, Condition, Operator, Relation,
    schema::{definition, instance, token},
};

use super::{Argument, Filtered};

/// For tasks, jobs and activities. An execution, an activity instance and its task are one token here.
pub(in crate::rest) fn of_token(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "executionId" | "activityInstanceId" | "activityInstanceIdIn" => argument.ids(token::ID),
        "activityId" | "taskDefinitionKey" => argument.equals(token::ELEMENT),
        "activityIdIn" | "taskDefinitionKeyIn" => argument.among(token::ELEMENT),
        "taskDefinitionKeyNotIn" => argument.not_among(token::ELEMENT),
        "taskDefinitionKeyLike" => argument.like(token::ELEMENT),
        "active" => argument.when(!Condition::Holds(token::IS_SUSPENDED)),
        "suspended" => argument.holds(token::IS_SUSPENDED),
        "withRetriesLeft" => argument.holds(token::HAS_RETRIES),
        "noRetriesLeft" => argument.when(!Condition::Holds(token::HAS_RETRIES)),
        "finished" => argument.when(!Condition::Null(token::ENDED)),
        "unfinished" => argument.when(Condition::Null(token::ENDED)),
        "startedBefore" => argument.date(token::STARTED, Operator::AtMost),
        "startedAfter" => argument.date(token::STARTED, Operator::AtLeast),
        "finishedBefore" => argument.date(token::ENDED, Operator::AtMost),
        "finishedAfter" => argument.date(token::ENDED, Operator::AtLeast),
        "taskVariables" => argument.variables(token::VARIABLE),
        _ => within_instance(argument, token::DEFINITION),
    }
}

/// For instances, and all that lies in one.
pub(in crate::rest) fn of_instance(argument: &Argument<'_>) -> Filtered {
    within_instance(argument, instance::DEFINITION)
}

fn within_instance(argument: &Argument<'_>, definition: Relation) -> Filtered {
    match argument.name {
        "processInstanceId" | "processInstanceIds" | "processInstanceIdIn" => argument.ids(instance::ID),
        "processInstanceIdNotIn" => Ok(!argument.ids(instance::ID)?),
        "rootProcessInstanceId" => Ok(argument.text()?.parse().map_or(Condition::NEVER, under_root)),
        "businessKey" | "processInstanceBusinessKey" => argument.equals(instance::BUSINESS_KEY),
        "businessKeyLike" | "processInstanceBusinessKeyLike" => argument.like(instance::BUSINESS_KEY),
        "processInstanceBusinessKeyIn" => argument.among(instance::BUSINESS_KEY),
        "processVariables" => argument.variables(instance::VARIABLE),
        _ => of_definition(argument, definition),
    }
}

fn of_definition(argument: &Argument<'_>, relation: Relation) -> Filtered {
    let condition = match argument.name {
        "processDefinitionId" => argument.equals(definition::ID)?,
        "processDefinitionIdIn" => argument.among(definition::ID)?,
        "processDefinitionKey" => argument.equals(definition::KEY)?,
        "processDefinitionKeyIn" => argument.among(definition::KEY)?,
        "processDefinitionKeyNotIn" => argument.not_among(definition::KEY)?,
        "processDefinitionName" => argument.equals(definition::NAME)?,
        "processDefinitionNameLike" => argument.like(definition::NAME)?,
        "processDefinitionVersionTag" => argument.equals(definition::VERSION_TAG)?,
        "deploymentId" => argument.ids(definition::DEPLOYMENT)?,
        _ => return of_tenant(argument),
    };
    Ok(if condition == Condition::ALWAYS { condition } else { relation.such_that(condition) })
}

fn under_root(root: Id) -> Condition {
    let last = if root == root.root() { root.last_of_root() } else { Id::MIN };
    Condition::All(vec![instance::ID.compared(Operator::AtLeast, root), instance::ID.compared(Operator::AtMost, last)])
}

/// For any list. Nothing has a tenant.
pub(in crate::rest) fn of_tenant(argument: &Argument<'_>) -> Filtered {
    match argument.name {
        "tenantIdIn" => Ok(if argument.texts()?.is_empty() { Condition::ALWAYS } else { Condition::NEVER }),
        "withoutTenantId" | "processDefinitionWithoutTenantId" => Ok(Condition::ALWAYS),
        _ => argument.unsupported(),
    }
}

pub(in crate::rest) fn instance_sort(key: &str) -> Option<Column> {
    Some(match key {
        "instanceId" | "processInstanceId" => instance::ID,
        "definitionId" | "processDefinitionId" => instance::DEFINITION_ID,
        "definitionKey" | "processDefinitionKey" => instance::DEFINITION_KEY,
        "definitionName" => instance::DEFINITION_NAME,
        "definitionVersion" => instance::DEFINITION_VERSION,
        "businessKey" => instance::BUSINESS_KEY,
        _ => return None,
    })
}
