//! `/external-task`: listing tasks, and what a worker reports about one.

use axum::{
    Router,
    extract::State,
    routing::{get, post},
};
use ontide_engine::{Action, BusinessError, Id, Report, Results, Token, View, WorkerFailure};
use ontide_expr::{Name, Time};
use ontide_runtime::{Runtime, now};
use ontide_store::{
    Column, Condition, Operator,
    schema::{EXTERNAL_TASKS, token},
};
use serde::{Deserialize, Serialize};

use super::{
    Placed, TokenKind,
    filter::{Argument, Filtered, instance_sort, of_token},
    list::{Listing, nothing_implied},
    perform,
    value::Variables,
};
use crate::http::{ApiError, Body, Number, PathId, Reply, Text, download, no_content};

pub(super) fn routes() -> Router<Runtime> {
    let reporting = |report: fn(WorkerBody) -> Result<Report, ApiError>| {
        post(async move |State(runtime): State<Runtime>, PathId(id), Body(mut body): Body<WorkerBody>| -> Reply {
            let worker = body.worker()?;
            perform(&runtime, id, Action::Report { worker, report: report(body)? }).await
        })
    };
    LIST.routes("/engine-rest/external-task")
        .route("/engine-rest/external-task/fetchAndLock", post(super::fetch::fetch_and_lock))
        .route("/engine-rest/external-task/{id}", LIST.one(token::ID, "open external task"))
        .route("/engine-rest/external-task/{id}/errorDetails", get(error_details))
        .route("/engine-rest/external-task/{id}/complete", reporting(WorkerBody::completed))
        .route("/engine-rest/external-task/{id}/failure", reporting(WorkerBody::failed))
        .route("/engine-rest/external-task/{id}/bpmnError", reporting(WorkerBody::error))
        .route("/engine-rest/external-task/{id}/extendLock", reporting(WorkerBody::still_working))
        .route("/engine-rest/external-task/{id}/lock", post(lock))
        .route("/engine-rest/external-task/{id}/unlock", post(unlock))
        .route("/engine-rest/external-task/{id}/retries", super::job::retries(TokenKind::ExternalTask))
}

static LIST: Listing<Token> = Listing {
    subject: &EXTERNAL_TASKS,
    filter,
    implied: nothing_implied,
    sort,
    write: |page| page.try_each_placed(|page, placed| page.push(&ExternalTaskJson::new(placed))),
};

fn filter(argument: &Argument<'_>) -> Filtered {
    let is_locked =
        || Condition::All(vec![!Condition::Null(token::DUE), token::DUE.compared(Operator::Greater, now())]);
    match argument.name {
        "externalTaskId" | "externalTaskIdIn" => argument.ids(token::ID),
        "topicName" => argument.equals(token::TOPIC),
        "workerId" => argument.equals(token::HOLDER),
        "locked" => argument.when(is_locked()),
        "notLocked" => argument.when(!is_locked()),
        "lockExpirationAfter" => argument.date(token::DUE, Operator::Greater),
        "lockExpirationBefore" => argument.date(token::DUE, Operator::Less),
        "priorityHigherThanOrEquals" => argument.number(token::PRIORITY, Operator::AtLeast),
        "priorityLowerThanOrEquals" => argument.number(token::PRIORITY, Operator::AtMost),
        _ => of_token(argument),
    }
}

fn sort(key: &str) -> Option<Column> {
    match key {
        "id" => Some(token::ID),
        "lockExpirationTime" => Some(token::DUE),
        "taskPriority" => Some(token::PRIORITY),
        "createTime" => Some(token::STARTED),
        _ => instance_sort(key),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ExternalTaskJson<'a> {
    id: Id,
    topic_name: &'a str,
    worker_id: Option<&'a str>,
    activity_id: &'a str,
    activity_instance_id: Id,
    execution_id: Id,
    process_instance_id: Id,
    process_definition_id: &'a str,
    process_definition_key: &'a str,
    process_definition_version_tag: Option<&'a str>,
    business_key: Option<&'a str>,
    tenant_id: (),
    retries: Option<u32>,
    priority: i64,
    suspended: bool,
    error_message: Option<&'a str>,
    create_time: Time,
    lock_expiration_time: Option<Time>,
}

impl<'a> ExternalTaskJson<'a> {
    pub(super) fn new(&Placed { record: token, instance, definition }: &Placed<'a, Token>) -> Option<Self> {
        let task = token.external_task()?;
        Some(Self {
            id: token.id,
            topic_name: &task.topic,
            worker_id: task.worker.as_deref(),
            activity_id: &token.element,
            activity_instance_id: token.id,
            execution_id: token.id,
            process_instance_id: instance.id,
            process_definition_id: &definition.info.id,
            process_definition_key: &definition.info.key,
            process_definition_version_tag: definition.info.version_tag.as_deref(),
            business_key: instance.business_key.as_deref(),
            tenant_id: (),
            retries: task.attempts.retries,
            priority: task.priority,
            suspended: token.suspended,
            error_message: task.attempts.error_message.as_deref(),
            create_time: token.started,
            lock_expiration_time: task.lock_until,
        })
    }
}

/// The fields of every report. Each kind reads its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkerBody {
    worker_id: Option<Text>,
    variables: Variables,
    local_variables: Variables,
    error_code: Option<Text>,
    error_message: Option<Text>,
    error_details: Option<Text>,
    retries: Option<Number>,
    retry_timeout: Option<Number>,
    new_duration: Option<Number>,
    lock_duration: Option<Number>,
}

impl WorkerBody {
    fn worker(&mut self) -> Result<Name, ApiError> {
        required(self.worker_id.take(), "workerId")
    }

    fn completed(self) -> Result<Report, ApiError> {
        results(self.variables, self.local_variables).map(Report::Completed)
    }

    fn failed(self) -> Result<Report, ApiError> {
        Ok(Report::Failed(WorkerFailure {
            message: self.error_message.map(|text| text.0.into()),
            details: self.error_details.map(|text| text.0.into()),
            // A worker that counts down without looking passes zero; its failure must still be recorded.
            retries: self.retries.map_or(0, |retries| retries.0 as u32),
            pause_millis: self.retry_timeout.map_or(0, |millis| millis.0 as u64),
            results: results(self.variables, self.local_variables)?,
        }))
    }

    fn error(self) -> Result<Report, ApiError> {
        let (code, variables) = (required(self.error_code, "errorCode")?, self.variables.assignments()?);
        Ok(Report::Error(BusinessError { code, message: self.error_message.map(|text| text.0.into()), variables }))
    }

    fn still_working(self) -> Result<Report, ApiError> {
        Ok(Report::StillWorking { millis: lock_millis(self.new_duration, "newDuration")? })
    }
}

fn results(variables: Variables, local_variables: Variables) -> Result<Results, ApiError> {
    Ok(Results { variables: variables.assignments()?, local_variables: local_variables.assignments()? })
}

pub(super) fn required(text: Option<Text>, field: &str) -> Result<Name, ApiError> {
    let present = text.map(|text| text.0).filter(|text| !text.is_empty());
    present.ok_or_else(|| ApiError::invalid(format!("'{field}' is missing")))
}

pub(super) fn lock_millis(millis: Option<Number>, field: &str) -> Result<u64, ApiError> {
    let positive = millis.filter(|millis| millis.0 > 0.0).map(|millis| millis.0.ceil() as u64);
    positive.ok_or_else(|| ApiError::invalid(format!("'{field}' must be a number of milliseconds above zero")))
}

async fn lock(State(runtime): State<Runtime>, PathId(id): PathId, Body(mut body): Body<WorkerBody>) -> Reply {
    let action = Action::Lock { worker: body.worker()?, millis: lock_millis(body.lock_duration, "lockDuration")? };
    perform(&runtime, id, action).await
}

async fn unlock(State(runtime): State<Runtime>, PathId(id): PathId) -> Reply {
    perform(&runtime, id, Action::Unlock { worker: None }).await
}

async fn error_details(State(runtime): State<Runtime>, PathId(id): PathId) -> Reply {
    let read = runtime.read(move |snapshot| {
        let token = TokenKind::ExternalTask.find(snapshot, id)?;
        token
            .attempts()
            .and_then(|attempts| attempts.error_details.clone())
            .map(|held| snapshot.store.value(held))
            .transpose()
    });
    let Some(details) = read.await? else { return no_content() };
    download(details.to_string().into_bytes(), Some("text/plain; charset=utf-8"), "error.txt")
}
