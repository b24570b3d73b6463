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

fn live_token(snapshot: &Snapshot<'_>, id: Id, what: &str, is_kind: fn(&Token) -> bool) -> Result<Token, Error> {
    let token = snapshot.store.token(id)?.filter(|token| token.is_live() && is_kind(token));
    token.ok_or_else(|| Error::not_found(what, id))
}

fn running_instance(snapshot: &Snapshot<'_>, id: Id) -> Result<Instance, Error> {
    let instance = snapshot.store.instance(id)?.filter(|instance| instance.end.is_none());
    instance.ok_or_else(|| Error::not_found("running process instance", id))
}
