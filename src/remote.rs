//! The commands that work with a running server.

use std::path::PathBuf;

use anyhow::Result;
use ontide_worker::{Client, segment};
use serde_json::{Map, Value as Json, json};

use crate::{
    arguments::{ListOptions, RemoteCommand, Variables},
    files,
    output::{Output, diagnose, plain},
};

const INSTANCES: &[(&str, &str)] = &[
    ("INSTANCE", "id"),
    ("PROCESS", "processDefinitionKey"),
    ("VERSION", "processDefinitionVersion"),
    ("STATE", "state"),
    ("STARTED", "startTime"),
    ("BUSINESS KEY", "businessKey"),
];
const TASKS: &[(&str, &str)] =
    &[("TASK", "id"), ("NAME", "name"), ("ASSIGNEE", "assignee"), ("DUE", "due"), ("INSTANCE", "processInstanceId")];
const INCIDENTS: &[(&str, &str)] = &[
    ("INCIDENT", "id"),
    ("INSTANCE", "processInstanceId"),
    ("ACTIVITY", "activityId"),
    ("MESSAGE", "incidentMessage"),
];

pub(crate) fn perform(command: RemoteCommand, server: &str, output: Output) -> Result<()> {
    let remote = Remote { client: Client::new(server), output };
    match command {
        RemoteCommand::Deploy { files, name } => remote.deploy(&files, name),
        RemoteCommand::Start { key, variables, business_key } => remote.start(&key, variables, business_key),
        RemoteCommand::Instances { all, list } => {
            let filter = json!({"unfinished": !all, "sortBy": "instanceId", "sortOrder": "desc"});
            remote.list("history/process-instance", filter, list, INSTANCES)
        }
        RemoteCommand::Tasks { assignee, group, list } => {
            remote.list("task", json!({"assignee": assignee, "candidateGroup": group}), list, TASKS)
        }
        RemoteCommand::Incidents { list } => remote.list("incident", json!({}), list, INCIDENTS),
        RemoteCommand::Complete { task, variables } => {
            remote.client.post(&path("task", &task, "/submit-form"), &json!({"variables": typed(variables)}))?;
            remote.confirm(&task, "completed")
        }
        RemoteCommand::Cancel { instance, reason } => {
            let query = reason.as_deref().map(|reason| ("deleteReason", reason));
            remote.client.delete(&path("process-instance", &instance, ""), query.as_slice())?;
            remote.confirm(&instance, "canceled")
        }
        RemoteCommand::Suspend { instance } => remote.set_suspended(&instance, true),
        RemoteCommand::Resume { instance } => remote.set_suspended(&instance, false),
        RemoteCommand::Retry { incident, retries } => remote.retry(&incident, retries),
        RemoteCommand::Audit { instance } => remote.audit(&instance),
    }
}

struct Remote {
    client: Client,
    output: Output,
}

impl Remote {
    fn deploy(&self, paths: &[PathBuf], name: Option<String>) -> Result<()> {
        let resources = files::resources(paths)?;
        let name = name.unwrap_or_else(|| resources[0].name.clone());
        let fields =
            [("deployment-name", &*name), ("deployment-source", "ontide"), ("enable-duplicate-filtering", "true")];
        let files: Vec<_> =
            resources.iter().map(|resource| (resource.name.as_str(), resource.content.as_slice())).collect();
        let deployment = self.client.post_form("/engine-rest/deployment/create", &fields, &files)?;
        deployment["warnings"].as_array().into_iter().flatten().for_each(|warning| diagnose(plain(warning)));
        if deployment["deployedProcessDefinitions"].is_null() {
            diagnose("no new version was made");
        }
        let definitions =
            self.client.get("/engine-rest/process-definition", &[("deploymentId", &plain(&deployment["id"]))])?;
        let columns = [("PROCESS", "key"), ("VERSION", "version"), ("NAME", "name"), ("FILE", "resource")];
        Ok(self.output.list(items(&definitions), &columns)?)
    }

    fn start(&self, key: &str, variables: Variables, business_key: Option<String>) -> Result<()> {
        let body = json!({"variables": typed(variables), "businessKey": business_key});
        let instance = self.client.post(&path("process-definition/key", key, "/submit-form"), &body)?;
        Ok(self.output.result(&instance, plain(&instance["id"]))?)
    }

    fn list(&self, resource: &str, mut filter: Json, options: ListOptions, columns: &[(&str, &str)]) -> Result<()> {
        filter["processDefinitionKey"] = options.process.into();
        let (limit, one_more) = (options.limit as usize, u64::from(options.limit) + 1);
        let found = self.client.post(&format!("/engine-rest/{resource}?maxResults={one_more}"), &filter)?;
        let found = items(&found);
        self.output.list(&found[..found.len().min(limit)], columns)?;
        if found.len() > limit {
            diagnose(format!("these are the first {limit}; raise --limit to see more"));
        }
        Ok(())
    }

    fn set_suspended(&self, instance: &str, suspended: bool) -> Result<()> {
        self.client.put(&path("process-instance", instance, "/suspended"), &json!({"suspended": suspended}))?;
        self.confirm(instance, if suspended { "suspended" } else { "resumed" })
    }

    fn retry(&self, id: &str, retries: u32) -> Result<()> {
        let shown = self.client.get(&path("incident", id, ""), &[])?;
        let incident = self.client.get(&path("incident", &plain(&shown["rootCauseIncidentId"]), ""), &[])?;
        let resource = if incident["incidentType"] == "failedJob" { "job" } else { "external-task" };
        self.client
            .put(&path(resource, &plain(&incident["configuration"]), "/retries"), &json!({"retries": retries}))?;
        self.confirm(id, "retried")
    }

    fn audit(&self, instance: &str) -> Result<()> {
        let (path, mut events, mut after) =
            (format!("/api/instances/{}/audit", segment(instance)), Vec::new(), json!(0));
        while !after.is_null() {
            let mut page = self.client.get(&path, &[("after", &after.to_string())])?;
            events.extend_from_slice(items(&page["events"]));
            after = page["next"].take();
        }
        if !self.output.is_json {
            events.iter_mut().for_each(|event| event["details"] = details(event).into());
        }
        Ok(self
            .output
            .list(&events, &[("TIME", "time"), ("SUBJECT", "subject"), ("EVENT", "type"), ("", "details")])?)
    }

    fn confirm(&self, id: &str, done: &str) -> Result<()> {
        Ok(self.output.result(&json!({"id": id, "result": done}), format!("{done} {id}"))?)
    }
}

fn path(resource: &str, id: &str, rest: &str) -> String {
    format!("/engine-rest/{resource}/{}{rest}", segment(id))
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn typed(variables: Variables) -> Map<String, Json> {
    variables.all.into_iter().map(|(name, value)| (name, json!({"value": value}))).collect()
}

fn details(event: &Json) -> String {
    let fields = event.as_object().into_iter().flatten();
    let telling =
        fields.filter(|(name, _)| !["time", "subject", "type", "valueType", "bytes"].contains(&name.as_str()));
    telling.map(|(name, value)| format!("{name}={}", plain(value))).collect::<Vec<_>>().join(" ")
}
