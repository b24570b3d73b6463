//! `/task`: user tasks.

use axum::{
    Router,
    extract::State,
    http::StatusCode,
    routing::{get, post},
};
use ontide_engine::{Action, Command, Delegation, Token};
use ontide_expr::Name;
use ontide_runtime::{Runtime, Wanted};
use ontide_store::{
    Cell, Column, Condition, Operator, Relation,
    schema::{OPEN_USER_TASKS, token, user_task},
};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::{
    Placed, TokenKind,
    external_task::required,
    filter::{Argument, Filtered, instance_sort, is_true, of_token},
    list::Listing,
    value::{RenderedMap, Variables},
};
use crate::http::{ApiError, Body, Flag, PathId, Reply, Text, is_set, json_reply, no_content};

pub(super) fn routes() -> Router<Runtime> {
    let acting = |action: fn(TaskBody) -> Result<Action, ApiError>| {
        post(move |runtime, id, body| act(runtime, id, body, action))
    };
    LIST.routes("/engine-rest/task")
        .route("/engine-rest/task/{id}", LIST.one(token::ID, "open task"))
        .route(
            "/engine-rest/task/{id}/claim",
            acting(|body| Ok(body.user_id.map_or(Action::Assign(None), |user| Action::Claim(user.0)))),
        )
        .route("/engine-rest/task/{id}/unclaim", acting(|_| Ok(Action::Assign(None))))
        .route("/engine-rest/task/{id}/assignee", acting(|body| Ok(Action::Assign(body.user_id.map(|user| user.0)))))
        .route(
            "/engine-rest/task/{id}/delegate",
            acting(|body| Ok(Action::Delegate(required(body.user_id, "userId")?))),
        )
        .route("/engine-rest/task/{id}/resolve", acting(|body| Ok(Action::HandBack(body.variables.assignments()?))))
        .route("/engine-rest/task/{id}/complete", acting(|body| body.completion(false)))
        .route("/engine-rest/task/{id}/submit-form", acting(|body| body.completion(true)))
        .route("/engine-rest/task/{id}/form-variables", get(super::form::of_task))
        .route("/engine-rest/task/{id}/identity-links", get(identity_links))
}

static LIST: Listing<Token> = Listing {
    subject: &OPEN_USER_TASKS,
    filter,
    implied: only_unassigned,
    sort,
    write: |page| page.each_placed(render),
};

const CANDIDATE_FILTERS: [&str; 4] = ["candidateUser", "candidateGroup", "candidateGroups", "candidateGroupLike"];

/// A search by candidate is for tasks that are free to take.
fn only_unassigned(arguments: &Map<String, Json>) -> Filtered {
    let mut by_candidate = CANDIDATE_FILTERS.iter().any(|&name| arguments.contains_key(name));
    for name in ["withCandidateGroups", "withCandidateUsers", "withoutCandidateGroups", "withoutCandidateUsers"] {
        by_candidate |= is_true(arguments, name)?;
    }
    Ok(if by_candidate && !is_true(arguments, "includeAssignedTasks")? {
        Condition::Null(user_task::ASSIGNEE)
    } else {
        Condition::ALWAYS
    })
}

/// With the names of both the list of open tasks and the history.
pub(super) fn filter(argument: &Argument<'_>) -> Filtered {
    let (users, groups) = (user_task::CANDIDATE_USER, user_task::CANDIDATE_GROUP);
    let named = |relation: Relation| Ok(relation.such_that(argument.equals(user_task::CANDIDATE)?));
    let any = |relation: Relation| relation.such_that(Condition::ALWAYS);
    match argument.name {
        "taskId" | "taskIdIn" => argument.ids(token::ID),
        "name" | "taskName" => argument.in_any_case(user_task::LOWER_CASE_NAME, Operator::Equal),
        "nameNotEqual" => argument.in_any_case(user_task::LOWER_CASE_NAME, Operator::NotEqual),
        "nameLike" | "taskNameLike" => argument.in_any_case(user_task::LOWER_CASE_NAME, Operator::Like),
        "nameNotLike" => argument.in_any_case(user_task::LOWER_CASE_NAME, Operator::NotLike),
        "description" | "taskDescription" => argument.in_any_case(user_task::LOWER_CASE_DESCRIPTION, Operator::Equal),
        "descriptionLike" | "taskDescriptionLike" => {
            argument.in_any_case(user_task::LOWER_CASE_DESCRIPTION, Operator::Like)
        }
        "assignee" | "taskAssignee" => argument.equals(user_task::ASSIGNEE),
        "assigneeLike" | "taskAssigneeLike" => argument.like(user_task::ASSIGNEE),
        "assigneeIn" => argument.among(user_task::ASSIGNEE),
        "assigneeNotIn" => argument.not_among(user_task::ASSIGNEE),
        "assigned" => argument.when(!Condition::Null(user_task::ASSIGNEE)),
        "unassigned" => argument.when(Condition::Null(user_task::ASSIGNEE)),
        "owner" | "taskOwner" => argument.equals(user_task::OWNER),
        "delegationState" => argument.equals(user_task::DELEGATION),
        "candidateUser" | "taskHadCandidateUser" => named(users),
        "candidateGroup" | "taskHadCandidateGroup" => named(groups),
        "candidateGroupLike" => Ok(groups.such_that(argument.like(user_task::CANDIDATE)?)),
        "candidateGroups" => Ok(groups
            .such_that(Condition::In(user_task::CANDIDATE, argument.texts()?.into_iter().map(Cell::from).collect()))),
        "withCandidateUsers" => argument.when(any(users)),
        "withoutCandidateUsers" => argument.when(!any(users)),
        "withCandidateGroups" => argument.when(any(groups)),
        "withoutCandidateGroups" => argument.when(!any(groups)),
        "includeAssignedTasks" => Ok(Condition::ALWAYS),
        "involvedUser" => Ok(Condition::Any(vec![
            argument.equals(user_task::ASSIGNEE)?,
            argument.equals(user_task::OWNER)?,
            named(users)?,
        ])),
        "priority" | "taskPriority" => argument.number(user_task::PRIORITY, Operator::Equal),
        "minPriority" => argument.number(user_task::PRIORITY, Operator::AtLeast),
        "maxPriority" => argument.number(user_task::PRIORITY, Operator::AtMost),
        "dueDate" | "taskDueDate" => argument.date(user_task::DUE, Operator::Equal),
        "dueAfter" | "taskDueDateAfter" => argument.date(user_task::DUE, Operator::Greater),
        "dueBefore" | "taskDueDateBefore" => argument.date(user_task::DUE, Operator::Less),
        "withoutDueDate" | "withoutTaskDueDate" => argument.when(Condition::Null(user_task::DUE)),
        "followUpDate" => argument.date(user_task::FOLLOW_UP, Operator::Equal),
        "followUpAfter" => argument.date(user_task::FOLLOW_UP, Operator::Greater),
        "followUpBefore" => argument.date(user_task::FOLLOW_UP, Operator::Less),
        "createdOn" => argument.date(token::STARTED, Operator::Equal),
        "createdAfter" => argument.date(token::STARTED, Operator::Greater),
        "createdBefore" => argument.date(token::STARTED, Operator::Less),
        "updatedAfter" => argument.date(user_task::UPDATED, Operator::Greater),
        _ => of_token(argument),
    }
}

pub(super) fn sort(key: &str) -> Option<Column> {
    Some(match key {
        "id" | "taskId" | "executionId" | "activityInstanceId" => token::ID,
        "name" | "taskName" => user_task::NAME,
        "nameCaseInsensitive" => user_task::LOWER_CASE_NAME,
        "description" | "taskDescription" => user_task::LOWER_CASE_DESCRIPTION,
        "taskDefinitionKey" => token::ELEMENT,
        "assignee" => user_task::ASSIGNEE,
        "owner" => user_task::OWNER,
        "priority" => user_task::PRIORITY,
        "dueDate" => user_task::DUE,
        "followUpDate" => user_task::FOLLOW_UP,
        "created" | "startTime" => token::STARTED,
        "lastUpdated" => user_task::UPDATED,
        "endTime" => token::ENDED,
        "duration" => token::DURATION,
        _ => return instance_sort(key),
    })
}

/// The fields that an open task shares with its history.
pub(super) fn render_shared(&Placed { record: token, instance, definition }: &Placed<'_, Token>) -> Json {
    let Some(task) = token.user_task() else { return Json::Null };
    json!({
        "id": token.id,
        "name": task.name,
        "description": task.description,
        "assignee": task.assignee,
        "owner": task.owner,
        "due": task.due,
        "followUp": task.follow_up,
        "priority": task.priority,
        "parentTaskId": null,
        "executionId": token.id,
        "processInstanceId": instance.id,
        "processDefinitionId": definition.info.id,
        "taskDefinitionKey": token.element,
        "tenantId": null,
        "caseDefinitionId": null,
        "caseExecutionId": null,
        "caseInstanceId": null,
    })
}

fn render(placed: &Placed<'_, Token>) -> Option<impl serde::Serialize + use<>> {
    let (token, task) = (placed.record, placed.record.user_task()?);
    let own = json!({
        "created": token.started,
        "lastUpdated": task.updated,
        "delegationState": task.delegation.map(Delegation::name),
        "formKey": task.form_key,
        "camundaFormRef": null,
        "operatonFormRef": null,
        "suspended": token.suspended,
        "taskState": if task.updated.is_some() { "Updated" } else { "Created" },
    });
    Some(super::value::Merged { first: render_shared(placed), second: own })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TaskBody {
    user_id: Option<Text>,
    variables: Variables,
    with_variables_in_return: Option<Flag>,
}

impl TaskBody {
    fn completion(self, as_form: bool) -> Result<Action, ApiError> {
        Ok(Action::CompleteUserTask { variables: self.variables.assignments()?, as_form })
    }
}

async fn act(
    State(runtime): State<Runtime>,
    id: Result<PathId, ApiError>,
    Body(body): Body<TaskBody>,
    action: fn(TaskBody) -> Result<Action, ApiError>,
) -> Reply {
    let wanted = if is_set(&body.with_variables_in_return) { Wanted::Variables } else { Wanted::Nothing };
    let action = action(body)?;

    let executed = async { Ok::<_, ApiError>(runtime.execute(Command { target: id?.0, action }, wanted).await?) }.await;
    // Camunda answers 500 for a missing task, and its clients look for that.
    let receipt = executed.map_err(|error| match error.status {
        StatusCode::NOT_FOUND => ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "RestException", error.message),
        _ => error,
    })?;
    if wanted == Wanted::Nothing {
        return no_content();
    }
    json_reply(&RenderedMap { variables: runtime.load(receipt.variables).await?, deserialize: false })
}

async fn identity_links(
    State(runtime): State<Runtime>,
    PathId(id): PathId,
    parameters: crate::http::Parameters,
) -> Reply {
    let token = runtime.read(move |snapshot| TokenKind::UserTask.find(snapshot, id)).await?;
    let link =
        |kind: &str, user: Option<&Name>, group: Option<&Name>| json!({"type": kind, "userId": user, "groupId": group});
    let links = token.user_task().into_iter().flat_map(|task| {
        let holders = [("assignee", &task.assignee), ("owner", &task.owner)];
        let holders = holders.into_iter().filter_map(|(kind, user)| Some(link(kind, Some(user.as_ref()?), None)));
        let users = task.candidate_users.iter().map(|user| link("candidate", Some(user), None));
        holders.chain(users).chain(task.candidate_groups.iter().map(|group| link("candidate", None, Some(group))))
    });
    json_reply(&links.filter(|link| parameters.get("type").is_none_or(|kind| link["type"] == kind)).collect::<Json>())
}
