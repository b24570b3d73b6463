//! `form-variables`: the fields of a form with their values, and the other variables that it could show.

use axum::extract::State;
use ontide_engine::{View, visible_variables};
use ontide_expr::{Name, Value};
use ontide_runtime::Runtime;

use super::{TokenKind, definition::Selected, value::RenderedMap};
use crate::http::{Parameters, PathId, Reply, json_reply};

/// Without an instance, only a default that is a constant is known.
pub(super) async fn of_start(
    State(runtime): State<Runtime>,
    Selected(selector): Selected,
    parameters: Parameters,
) -> Reply {
    let definition = runtime.read(move |snapshot| snapshot.catalog.select(&selector)).await?;
    let fields = definition.process.start_form().iter();
    reply(fields.map(|field| (field.name.clone(), field.constant_default())).collect(), &parameters)
}

pub(super) async fn of_task(State(runtime): State<Runtime>, PathId(id): PathId, parameters: Parameters) -> Reply {
    let read = runtime.read(move |snapshot| {
        let token = TokenKind::UserTask.find(snapshot, id)?;
        let fields = ontide_engine::form(snapshot.context(), &token)?;
        let mut variables: Vec<_> = fields.into_iter().map(|(field, value)| (field.name, value)).collect();
        let field_count = variables.len();
        for variable in visible_variables(snapshot.store, &token)? {
            if variables[..field_count].iter().all(|(name, _)| *name != variable.name) {
                variables.push((variable.name, snapshot.store.value(variable.value)?));
            }
        }
        Ok(variables)
    });
    reply(read.await?, &parameters)
}

fn reply(mut variables: Vec<(Name, Value)>, parameters: &Parameters) -> Reply {
    if let Some(wanted) = parameters.get("variableNames") {
        variables.retain(|(name, _)| wanted.split(',').any(|wanted| wanted == name));
    }
    json_reply(&RenderedMap { variables, deserialize: parameters.deserializes()? })
}
