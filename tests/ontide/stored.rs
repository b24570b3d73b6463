//! What a released version stored must open, whole, in every later one.

use serde_json::json;

use crate::support::*;

#[test]
fn a_database_of_schema_1_is_read_and_its_instance_runs_to_its_end() {
    let folder = Folder::new();
    let dump = include_str!("fixtures/schema_1.sql");
    rusqlite::Connection::open(folder.path("ontide.db")).unwrap().execute_batch(dump).unwrap();
    let server = Server::start_in(folder);
    let canceled = server.get("/history/process-instance?processInstanceBusinessKey=canceled")[0].take();
    assert_has(&canceled, json!({"state": "EXTERNALLY_TERMINATED", "deleteReason": "withdrawn"}));
    let id = server.get("/process-instance?businessKey=running&suspended=true")[0]["id"].take();
    let instance = format!("/process-instance/{}", text(&id));

    let variables = server.get(&format!("{instance}/variables"));
    let values = variables.as_object().unwrap().iter().map(|(name, typed)| (name.clone(), typed["value"].clone()));
    let expected = json!({
        "text": "红楼梦", "flag": true, "short": 1, "integer": 2, "long": 3, "double": 4.5, "null": null,
        "date": "2030-01-31T09:00:00.000+0000", "bytes": "AAEC", "json": "[1]", "xml": "<a/>", "object": {"a": 1},
        "file": null, "large": "x".repeat(4001),
    });
    assert_eq!(values.collect::<serde_json::Value>(), expected);
    assert_eq!(each(&server.get("/incident?sortBy=activityId"), "activityId"), json!(["broken", "call", "job"]));
    assert_eq!(items(&server.audit(text(&id))).last().unwrap()["type"], "Suspended");
    let task = server.get("/task")[0].take();
    assert_has(&task, json!({"assignee": "second", "owner": "first", "delegationState": "PENDING"}));

    server.put(&format!("{instance}/suspended"), json!({"suspended": false})).unwrap();
    server.put(&format!("{instance}/variables/repaired"), json!({"value": true})).unwrap();
    server.post(&format!("/task/{}/complete", text(&task["id"])), json!({}));
    for task in items(&server.get("/external-task")) {
        server.post(&format!("/external-task/{}/complete", text(&task["id"])), json!({"workerId": "worker"}));
    }
    for job in items(&server.get("/job")) {
        server.post(&format!("/job/{}/execute", text(&job["id"])), json!({}));
    }
    server.wait_for_end(text(&id));
    let times = |activity: &str| server.count("/history/activity-instance", &format!("activityId={activity}"));
    assert_eq!((times("twice"), times("join"), server.count("/incident", "")), (2, 1, 0));
}
