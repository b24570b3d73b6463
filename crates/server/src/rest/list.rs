//! What every list has: filters from the query string or a JSON body, sorting, paging, and `/count`.

use axum::{
    Router,
    extract::State,
    http::Method,
    routing::{MethodRouter, get},
};
use ontide_engine::Error;
use ontide_runtime::{Runtime, Snapshot};
use ontide_store::{Column, Condition, Order, Query, Subject};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value as Json, json};

use super::{
    Placed,
    filter::{Argument, Filtered},
};
use crate::http::{ApiError, Body, Parameters, PathId, Reply, json_reply, raw_json_reply};

/// The last is what browsers' libraries add to get past a cache.
const NOT_FILTERS: [&str; 7] =
    ["firstResult", "maxResults", "sortBy", "sortOrder", "sorting", "deserializeValues", "_"];
const MAX_SORT_KEYS: usize = 16;

pub(super) struct Listing<T: 'static> {
    pub(super) subject: &'static Subject<T>,
    pub(super) filter: fn(&Argument<'_>) -> Filtered,
    /// Conditions that depend on several arguments, or on the absence of one.
    pub(super) implied: fn(&Map<String, Json>) -> Filtered,
    pub(super) sort: fn(&str) -> Option<Column>,
    pub(super) write: fn(&mut Page<'_, T>) -> Result<(), Error>,
}

pub(super) fn nothing_implied(_: &Map<String, Json>) -> Filtered {
    Ok(Condition::ALWAYS)
}

/// A page of a list, while it is being written.
pub(super) struct Page<'a, T> {
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) deserialize: bool,
    subject: &'a Subject<T>,
    query: &'a Query,
    json: Vec<u8>,
}

impl<T: DeserializeOwned> Page<'_, T> {
    pub(super) fn each<R: Serialize>(&mut self, render: impl Fn(&T) -> R) -> Result<(), Error> {
        self.snapshot.store.list(self.subject, self.query)?.iter().try_for_each(|record| self.push(&render(record)))
    }

    pub(super) fn each_placed<R: Serialize>(&mut self, render: impl Fn(&Placed<'_, T>) -> R) -> Result<(), Error> {
        self.try_each_placed(|page, placed| page.push(&render(placed)))
    }

    pub(super) fn try_each_placed(
        &mut self,
        write: impl Fn(&mut Self, &Placed<'_, T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for (record, instance) in self.snapshot.store.list_with_instances(self.subject, self.query)? {
            let definition = self.snapshot.catalog.definition(instance.definition)?;
            write(self, &Placed { record: &record, instance: &instance, definition: &definition })?;
        }
        Ok(())
    }

    pub(super) fn push(&mut self, item: &impl Serialize) -> Result<(), Error> {
        if self.json.len() > 1 {
            self.json.push(b',');
        }
        serde_json::to_writer(&mut self.json, item).map_err(Error::storage)
    }
}

impl<T: DeserializeOwned> Listing<T> {
    pub(super) fn routes(&'static self, path: &str) -> Router<Runtime> {
        let list = move |State(runtime), method, parameters, Body(body)| self.list(runtime, method, parameters, body);
        let count = move |State(runtime), method, parameters, Body(body)| self.count(runtime, method, parameters, body);
        Router::new().route(path, get(list).post(list)).route(&format!("{path}/count"), get(count).post(count))
    }

    /// The one record whose `key` is the id in the path.
    pub(super) fn one(&'static self, key: Column, what: &'static str) -> MethodRouter<Runtime> {
        get(async move |State(runtime): State<Runtime>, PathId(id), parameters: Parameters| -> Reply {
            let list = self.page(&runtime, Query::matching([key.is(id)]), parameters.deserializes()?).await?;
            match &list[1..list.len() - 1] {
                [] => Err(Error::not_found(what, id).into()),
                record => Ok(raw_json_reply(record.to_vec())),
            }
        })
    }

    async fn list(
        &'static self,
        runtime: Runtime,
        method: Method,
        parameters: Parameters,
        body: Map<String, Json>,
    ) -> Reply {
        let query = self.query(&method, &parameters, body)?;
        Ok(raw_json_reply(self.page(&runtime, query, parameters.deserializes()?).await?))
    }

    async fn count(
        &'static self,
        runtime: Runtime,
        method: Method,
        parameters: Parameters,
        body: Map<String, Json>,
    ) -> Reply {
        let query = self.query(&method, &parameters, body)?;
        let count = runtime.read(move |snapshot| snapshot.store.count(self.subject, &query)).await?;
        json_reply(&json!({"count": count}))
    }

    async fn page(&'static self, runtime: &Runtime, query: Query, deserialize: bool) -> Result<Vec<u8>, Error> {
        let read = runtime.read(move |snapshot| {
            let mut page = Page { snapshot, deserialize, subject: self.subject, query: &query, json: vec![b'['] };
            (self.write)(&mut page)?;
            page.json.push(b']');
            Ok(page.json)
        });
        read.await
    }

    fn query(&self, method: &Method, parameters: &Parameters, body: Map<String, Json>) -> Result<Query, ApiError> {
        let mut arguments = if method == Method::POST { body } else { Map::new() };
        arguments.extend(parameters.0.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
        arguments.retain(|_, value| !value.is_null());
        let filters = arguments.iter().filter(|(name, _)| !NOT_FILTERS.contains(&name.as_str()));
        let conditions = filters.map(|(name, value)| (self.filter)(&Argument { name, value }));
        let count = |name| arguments.get(name).map(|value| Argument { name, value }.count()).transpose();
        Ok(Query {
            conditions: conditions.chain([(self.implied)(&arguments)]).collect::<Result<_, _>>()?,
            order: self.order(&arguments)?,
            skip: count("firstResult")?.unwrap_or(0),
            limit: count("maxResults")?,
        })
    }

    fn order(&self, arguments: &Map<String, Json>) -> Result<Vec<Order>, ApiError> {
        let listed = match arguments.get("sorting") {
            Some(Json::Array(several)) => several.as_slice(),
            one => one.map_or(&[][..], std::slice::from_ref),
        };
        let listed: Option<Vec<_>> = listed.iter().map(Json::as_object).collect();
        let wrong = || {
            ApiError::invalid(format!("'sorting' must list up to {MAX_SORT_KEYS} objects with sortBy and sortOrder"))
        };
        let listed = listed.filter(|listed| listed.len() <= MAX_SORT_KEYS).ok_or_else(wrong)?;
        let mut order = Vec::new();
        for sorting in listed.into_iter().chain([arguments]) {
            let field = |name| sorting.get(name).and_then(Json::as_str);
            // No record has a tenant, so they are all equal in that.
            let Some(key) = field("sortBy").filter(|&key| key != "tenantId") else { continue };
            let column =
                (self.sort)(key).ok_or_else(|| ApiError::unsupported(format!("sorting this list by '{key}'")))?;
            let descending = match field("sortOrder") {
                None | Some("asc") => false,
                Some("desc") => true,
                Some(other) => return Err(ApiError::invalid(format!("sortOrder must be asc or desc, not '{other}'"))),
            };
            order.push(Order { column, descending });
        }
        Ok(order)
    }
}
