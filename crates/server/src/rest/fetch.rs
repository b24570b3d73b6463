//! `/external-task/fetchAndLock`, with long polling.

use std::{collections::BTreeMap, time::Duration};

use axum::extract::State;
use ontide_engine::check_name;
use ontide_expr::{Name, Value};
use ontide_runtime::{Fetch, LockedTask, Runtime, Subscription};
use ontide_store::{Condition, schema::token};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::{
    Placed,
    external_task::{ExternalTaskJson, lock_millis, required},
    filter::{Argument, Filtered, of_token},
    value::RenderedMap,
};
use crate::http::{ApiError, Body, Flag, Number, Reply, Text, is_set, json_reply};

const MAX_WAIT: Duration = Duration::from_secs(30 * 60);
const MAX_TOPICS: usize = 1000;
const FILTERS: [&str; 8] = [
    "businessKey",
    "processDefinitionId",
    "processDefinitionIdIn",
    "processDefinitionKey",
    "processDefinitionKeyIn",
    "processDefinitionVersionTag",
    "tenantIdIn",
    "processVariables",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct FetchBody {
    worker_id: Option<Text>,
    max_tasks: Option<Number>,
    use_priority: Option<Flag>,
    async_response_timeout: Option<Number>,
    sorting: Option<Vec<Json>>,
    topics: Option<Vec<Topic>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Topic {
    topic_name: Option<Text>,
    lock_duration: Option<Number>,
    variables: Option<Vec<Name>>,
    local_variables: Option<Flag>,
    deserialize_values: Option<Flag>,
    include_extension_properties: Option<Flag>,
    #[serde(flatten)]
    others: Map<String, Json>,
}

pub(super) async fn fetch_and_lock(State(runtime): State<Runtime>, Body(mut body): Body<FetchBody>) -> Reply {
    let patience = Duration::from_millis(body.async_response_timeout.as_ref().map_or(0, |millis| millis.0 as u64));
    let mut topics = body.topics.take().unwrap_or_default();
    if patience > MAX_WAIT || topics.len() > MAX_TOPICS {
        let limits = format!("a fetch may wait {} ms and name {MAX_TOPICS} topics at most", MAX_WAIT.as_millis());
        return Err(ApiError::invalid(limits));
    }
    let subscriptions = topics.iter_mut().map(Topic::subscription).collect::<Result<_, _>>()?;
    let mut tasks = runtime.fetch_and_lock(body.fetch(subscriptions)?, patience).await?;
    let mut loaded = Vec::with_capacity(tasks.len());
    for task in &mut tasks {
        let details = task.token.attempts().and_then(|attempts| attempts.error_details.clone());
        let details = runtime.load(details.map(|held| (Name::default(), held)).into_iter().collect()).await?.pop();
        loaded.push((runtime.load(std::mem::take(&mut task.variables)).await?, details.map(|(_, details)| details)));
    }
    let rendered =
        tasks.iter().zip(loaded).map(|(task, loaded)| LockedTaskJson::new(task, &topics[task.subscription], loaded));
    json_reply(&rendered.collect::<Vec<_>>())
}

impl FetchBody {
    fn fetch(self, subscriptions: Vec<Subscription>) -> Result<Fetch, ApiError> {
        let worker = required(self.worker_id, "workerId")?;
        // Locking would refuse it too, but only once there is a task.
        check_name("worker id", &worker).map_err(ApiError::invalid)?;
        let sorting = self.sorting.unwrap_or_default();
        if let Some(other) = sorting.iter().find(|order| order["sortBy"] != "createTime") {
            return Err(ApiError::unsupported(format!("sorting a fetch by {}", other["sortBy"])));
        }
        Ok(Fetch {
            worker,
            max_tasks: self.max_tasks.ok_or_else(|| ApiError::invalid("'maxTasks' is missing"))?.0 as usize,
            // A worker that asks for no order at all is best served by priority too.
            by_priority: is_set(&self.use_priority) || sorting.is_empty(),
            newest_first: sorting.first().is_some_and(|order| order["sortOrder"] == "desc"),
            subscriptions,
        })
    }
}

impl Topic {
    fn subscription(&mut self) -> Result<Subscription, ApiError> {
        let filters = self.others.iter().filter(|(name, value)| FILTERS.contains(&name.as_str()) && !value.is_null());
        let mut conditions: Vec<_> = filters.map(|(name, value)| condition(name, value)).collect::<Result<_, _>>()?;
        conditions.retain(|condition| *condition != Condition::ALWAYS);
        Ok(Subscription {
            topic: required(self.topic_name.take(), "topicName")?,
            lock_millis: lock_millis(self.lock_duration.take(), "lockDuration")?,
            conditions,
            variable_names: self.variables.take(),
            only_local_variables: is_set(&self.local_variables),
        })
    }
}

fn condition(name: &str, value: &Json) -> Filtered {
    if name == "businessKey" {
        return Ok(token::INSTANCE.such_that(of_token(&Argument { name, value })?));
    }
    // Unlike a list, a fetch gives `processVariables` as a map of names to the values that they must equal.
    // One client wraps those as it would a variable.
    let Json::Object(wanted) = value else { return of_token(&Argument { name, value }) };
    let tests = wanted
        .iter()
        .map(|(name, value)| json!({"name": name, "operator": "eq", "value": value.get("value").unwrap_or(value)}))
        .collect();
    of_token(&Argument { name, value: &tests })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LockedTaskJson<'a> {
    #[serde(flatten)]
    task: Option<ExternalTaskJson<'a>>,
    error_details: Option<String>,
    variables: RenderedMap,
    extension_properties: BTreeMap<&'a str, &'a str>,
}

impl<'a> LockedTaskJson<'a> {
    fn new(task: &'a LockedTask, topic: &Topic, (variables, details): (Vec<(Name, Value)>, Option<Value>)) -> Self {
        let LockedTask { token, instance, definition, .. } = task;
        let node =
            definition.process.graph.node(&token.element).filter(|_| is_set(&topic.include_extension_properties));
        let properties = node.into_iter().flat_map(|node| &node.properties);
        Self {
            task: ExternalTaskJson::new(&Placed { record: token, instance, definition }),
            error_details: details.map(|details| details.to_string()),
            variables: RenderedMap { variables, deserialize: is_set(&topic.deserialize_values) },
            extension_properties: properties.map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        }
    }
}
