//! The audit trail of an instance, in pages.

use axum::extract::State;
use ontide_engine::{Error, Event, Held, Id, View};
use ontide_expr::Time;
use ontide_runtime::Runtime;
use serde_json::{Value as Json, json};

use crate::http::{Parameters, PathId, Reply, json_reply};

const COMMITS_PER_PAGE: usize = 1000;

pub(super) async fn page(State(runtime): State<Runtime>, PathId(id): PathId, parameters: Parameters) -> Reply {
    let after = parameters.count("after")?.map_or(0, |after| after.try_into().unwrap_or(i64::MAX));
    let read = runtime.read(move |snapshot| {
        snapshot.store.instance(id)?.ok_or_else(|| Error::not_found("process instance", id))?;
        let commits = snapshot.store.audit(id.root(), after, COMMITS_PER_PAGE)?;
        let next = commits.last().filter(|_| commits.len() == COMMITS_PER_PAGE).map(|(batch, _)| *batch);
        let entries = commits.iter().flat_map(|(_, entries)| entries);
        let events =
            entries.flat_map(|entry| entry.events(id).map(|(subject, event)| render(entry.at, subject, event)));
        Ok(json!({"events": events.collect::<Vec<_>>(), "next": next}))
    });
    json_reply(&read.await?)
}

fn render(at: Time, subject: Id, event: &Event) -> Json {
    let tagged = match event {
        Event::VariableSet { name, value: held } => {
            let value = if let Held::Inline(value) = held { value.to_json() } else { Json::Null };
            json!({"VariableSet": {"name": name, "valueType": held.type_name(), "value": value, "bytes": held.bytes()}})
        }
        _ => json!(event),
    };
    // An event without fields is just its name.
    let (name, fields) = match tagged {
        Json::Object(tagged) => {
            tagged.into_iter().next().map(|(name, fields)| (name.into(), fields)).unwrap_or_default()
        }
        name => (name, Json::Null),
    };
    let mut rendered = json!({"time": at, "subject": subject, "type": name});
    if let (Json::Object(all), Json::Object(fields)) = (&mut rendered, fields) {
        all.extend(fields);
    }
    rendered
}
