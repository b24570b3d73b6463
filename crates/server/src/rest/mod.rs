//! `/engine-rest`: the API of Camunda 7 and Operaton. Null fields are written out, because some clients need every key.

mod activity_tree;
mod definition;
mod deployment;
mod external_task;
mod fetch;
mod filter;
mod form;
mod history;
mod incident;
mod instance;
mod job;
mod list;
mod task;
mod value;
mod variables;

use axum::{Router, routing::get};
use ontide_engine::{Action, Command, Definition, Error, Id, Instance, Token, View};
use ontide_runtime::{Runtime, Snapshot, Wanted};
use serde_json::json;

use crate::http::{Reply, json_reply, no_content};

/// Paths are written in full, because nesting routers would rewrite the URI of every request.
pub(crate) fn routes() -> Router<Runtime> {
    Router::new()
        .route("/engine-rest/version", get(async || json_reply(&json!({"version": env!("CARGO_PKG_VERSION")}))))
        .route("/engine-rest/engine", get(async || json_reply(&json!([{"name": "default"}]))))
        .merge(deployment::routes())
        .merge(definition::routes())
        .merge(instance::routes())
        .merge(variables::routes())
        .merge(external_task::routes())
        .merge(task::routes())
        .merge(job::routes())
        .merge(incident::routes())
        .merge(history::routes())
}

/// A command whose reply is 204.
async fn perform(runtime: &Runtime, target: Id, action: Action) -> Reply {
    runtime.execute(Command { target, action }, Wanted::Nothing).await?;
    no_content()
}

/// A record with the instance and definition that it belongs to.
struct Placed<'a, T> {
    record: &'a T,
    instance: &'a Instance,
    definition: &'a Definition,
}

/// Tasks and jobs are all tokens, but a path for one kind must not reach another.
#[derive(Clone, Copy)]
enum TokenKind {
    ExternalTask,
    UserTask,
    Job,
}

impl TokenKind {
    fn find(self, snapshot: &Snapshot<'_>, id: Id) -> Result<Token, Error> {
        let token = snapshot.store.token(id)?.filter(Token::is_live);
        let (what, token) = match self {
            Self::ExternalTask => ("open external task", token.filter(|token| token.external_task().is_some())),
            Self::UserTask => ("open task", token.filter(|token| token.user_task().is_some())),
            Self::Job => ("job", token.filter(|token| token.job().is_some())),
        };
        token.ok_or_else(|| Error::not_found(what, id))
    }
}
