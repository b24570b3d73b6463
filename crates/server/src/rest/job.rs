//! `/job`: timers and asynchronous continuations.

use axum::{
    Router,
    extract::State,
    routing::{MethodRouter, post, put},
};
use ontide_engine::{Action, Token};
use ontide_runtime::{Runtime, now};
use ontide_store::{
    Condition, Operator,
    schema::{JOBS, token},
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{
    Placed, TokenKind,
    filter::{Argument, Filtered, instance_sort, of_token},
    list::{Listing, nothing_implied},
    perform,
};
use crate::http::{ApiError, Body, Number, PathId, Reply};

pub(super) fn routes() -> Router<Runtime> {
    LIST.routes("/engine-rest/job")
        .route("/engine-rest/job/{id}", LIST.one(token::ID, "job"))
        .route(
            "/engine-rest/job/{id}/execute",
            post(async |State(runtime), PathId(id)| perform(&runtime, id, Action::RunJob).await),
        )
        .route("/engine-rest/job/{id}/retries", retries(TokenKind::Job))
}

static LIST: Listing<Token> = Listing {
    subject: &JOBS,
    filter,
    implied: nothing_implied,
    sort: |key| match key {
        "jobId" | "executionId" => Some(token::ID),
        "jobRetries" => Some(token::RETRIES),
        "jobDueDate" => Some(token::DUE),
        _ => instance_sort(key),
    },
    write: |page| page.each_placed(render),
};

fn filter(argument: &Argument<'_>) -> Filtered {
    let has_failed = !Condition::Null(token::ERROR);
    match argument.name {
        "jobId" | "jobIds" => argument.ids(token::ID),
        "timers" => argument.holds(token::IS_TIMER),
        "messages" => argument.when(!Condition::Holds(token::IS_TIMER)),
        "executable" => argument.when(Condition::All(vec![
            Condition::Holds(token::HAS_RETRIES),
            token::DUE.compared(Operator::AtMost, now()),
        ])),
        "withException" => argument.when(has_failed),
        "exceptionMessage" => argument.equals(token::ERROR),
        "failedActivityId" => Ok(Condition::All(vec![has_failed, argument.equals(token::ELEMENT)?])),
        _ => of_token(argument),
    }
}

fn render(&Placed { record: token, instance, definition }: &Placed<'_, Token>) -> Option<Json> {
    let job = token.job()?;
    Some(json!({
        "id": token.id,
        "jobDefinitionId": null,
        "dueDate": job.due,
        "createTime": token.started,
        "processInstanceId": instance.id,
        "executionId": token.id,
        "processDefinitionId": definition.info.id,
        "processDefinitionKey": definition.info.key,
        "retries": job.attempts.retries,
        "exceptionMessage": job.attempts.error_message,
        "failedActivityId": job.attempts.error_message.as_ref().map(|_| &token.element),
        "suspended": token.suspended,
        "priority": 0,
        "tenantId": null,
        "batchId": null,
    }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Retries {
    retries: Number,
    due_date: Option<String>,
}

pub(super) fn retries(kind: TokenKind) -> MethodRouter<Runtime> {
    put(async move |State(runtime): State<Runtime>, PathId(id), Body(body): Body<Retries>| -> Reply {
        if body.due_date.is_some() {
            return Err(ApiError::unsupported("'dueDate' when setting retries"));
        }
        if body.retries.0 < 0.0 {
            return Err(ApiError::invalid("'retries' must be zero or more"));
        }
        runtime.read(move |snapshot| kind.find(snapshot, id)).await?;
        perform(&runtime, id, Action::SetRetries(body.retries.0 as u32)).await
    })
}
