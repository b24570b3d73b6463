use std::{io::Write, net::TcpStream, thread};

use serde_json::{Value as Json, json};

use crate::support::*;

fn poll(topic: &str) -> Json {
    json!({"workerId": "poller", "maxTasks": 1, "asyncResponseTimeout": 100_000, "topics": [{"topicName": topic, "lockDuration": 600_000}]})
}

fn path(task: &Json, action: &str) -> String {
    format!("/external-task/{}/{action}", text(&task["id"]))
}

#[test]
fn a_task_goes_from_lock_through_failure_and_incident_to_completion() {
    let server = Server::with(&sequence("p", &["work"]));
    let instance = server.start_instance("p", "key", json!({"n": 1}));
    let task = server.fetch("1", "work", json!({}))[0].take();
    assert_has(
        &task,
        json!({"activityId": "work", "processInstanceId": instance, "businessKey": "key", "retries": null, "errorDetails": null}),
    );
    assert_eq!(server.fetch("2", "work", json!({})), json!([]));
    assert_eq!(
        (server.count("/external-task", "locked=true&workerId=1"), server.count("/external-task", "notLocked=true")),
        (1, 0)
    );
    assert_refused(server.try_post(&path(&task, "complete"), json!({"workerId": "2"})), 400, "locked by '1'");
    assert_refused(server.try_post(&path(&task, "extendLock"), json!({"workerId": "1"})), 400, "newDuration");
    server.post(&path(&task, "extendLock"), json!({"workerId": "1", "newDuration": 1000}));

    let details = "trace\n".repeat(5000);
    server.post(&path(&task, "failure"), json!({"workerId": "1", "errorMessage": "broken", "errorDetails": details}));
    let incident = server.get("/incident")[0].take();
    assert_has(
        &incident,
        json!({"incidentType": "failedExternalTask", "incidentMessage": "broken", "configuration": task["id"]}),
    );
    assert_eq!(
        (server.count("/process-instance", "withIncident=true"), server.count("/incident", "activityId=work")),
        (1, 1)
    );
    assert_refused(server.delete(&format!("/incident/{}", text(&incident["id"]))), 400, "retries");
    assert_eq!(server.fetch("2", "work", json!({})), json!([]));

    assert_refused(server.put(&format!("/job/{}/retries", text(&task["id"])), json!({"retries": 2})), 404, "no job");
    server.put(&path(&task, "retries"), json!({"retries": "2"})).unwrap();
    assert_has(
        &server.fetch("1", "work", json!({}))[0],
        json!({"retries": 2, "errorMessage": "broken", "errorDetails": details}),
    );
    server.post(&path(&task, "unlock"), Json::Null);
    server.post(&path(&task, "lock"), json!({"workerId": "3", "lockDuration": 1000}));
    server.post(&path(&task, "complete"), json!({"workerId": 3, "variables": null, "unknown": true}));
    assert_refused(server.try_post(&path(&task, "complete"), json!({"workerId": "3"})), 404, "no open external task");
    assert_eq!(
        (server.count("/incident", ""), server.count("/history/process-instance", "finished=true&withIncidents=true")),
        (0, 1)
    );
}

#[test]
fn a_long_poll_is_answered_by_a_new_task_an_expired_lock_or_its_timeout() {
    let server = Server::with(&sequence("p", &[&timer("pause", "PT0.2S"), "work"]));
    let instance = server.start_instance("p", "", json!({}));
    let mut brief = poll("work");
    brief["topics"][0]["lockDuration"] = 100.into();
    let first = server.post("/external-task/fetchAndLock", brief);
    let second = server.post("/external-task/fetchAndLock", poll("work"));
    assert_has(&second[0], json!({"id": first[0]["id"], "processInstanceId": instance, "retries": null}));

    let mut impatient = poll("work");
    impatient["asyncResponseTimeout"] = 50.into();
    assert_eq!(server.post("/external-task/fetchAndLock", impatient.clone()), json!([]));
    impatient["asyncResponseTimeout"] = 1_800_001.into();
    assert_refused(server.try_post("/external-task/fetchAndLock", impatient), 400, "1800000");
}

#[test]
fn a_filtered_long_poll_passes_over_other_tasks_until_its_own_comes() {
    let server = Server::with(&sequence("p", &[&timer("pause", "PT${seconds}S"), "work"]));
    for (key, seconds) in [("early", 0.0), ("meanwhile", 0.2), ("mine", 0.4)] {
        server.start_instance("p", key, json!({"seconds": seconds}));
    }
    let mut filtered = poll("work");
    filtered["topics"][0]["businessKey"] = "mine".into();
    assert_eq!(each(&server.post("/external-task/fetchAndLock", filtered), "businessKey"), json!(["mine"]));
}

#[test]
fn a_worker_that_dies_in_a_long_poll_does_not_keep_the_next_task() {
    let server = Server::with(&sequence("p", &[&timer("pause", "PT0.5S"), "work"]));
    let mut dying = TcpStream::connect(server.url.split('/').nth(2).unwrap()).unwrap();
    let body = poll("work").to_string();
    let head = "POST /engine-rest/external-task/fetchAndLock HTTP/1.1\r\nhost: localhost";
    write!(dying, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    server.start_instance("p", "", json!({}));
    drop(dying);
    assert_eq!(items(&server.post("/external-task/fetchAndLock", poll("work"))).len(), 1);
}

#[test]
fn a_fetch_filters_tasks_and_chooses_variables() {
    let task = r#"<serviceTask id="t" c:type="external" c:topic="work" c:taskPriority="${n}"><extensionElements>
        <c:inputOutput><c:inputParameter name="local">here</c:inputParameter></c:inputOutput>
        <c:properties><c:property name="colour" value="red"/></c:properties></extensionElements></serviceTask>"#;
    let server = Server::with(&(sequence("p", &[task]) + &sequence("q", &[task])));
    for (key, n) in [("p", 1), ("p", 3), ("q", 2)] {
        server.start_instance(key, &format!("{key}{n}"), json!({"n": n, "other": true}));
    }
    let peek = |options: Json| {
        let tasks = server.fetch("worker", "work", options);
        items(&tasks).iter().for_each(|task| drop(server.post(&path(task, "unlock"), json!({}))));
        tasks
    };
    for (options, expected) in [
        (
            json!({"processVariables": {}, "tenantIdIn": [], "businessKey": null, "withoutTenantId": true}),
            json!(["p3", "q2", "p1"]),
        ),
        (json!({"businessKey": "p1"}), json!(["p1"])),
        (json!({"processDefinitionKeyIn": ["q"]}), json!(["q2"])),
        (json!({"processVariables": {"n": 3, "other": {"value": true}, "local": "here"}}), json!(["p3"])),
        (json!({"processDefinitionVersionTag": "none"}), json!([])),
        (json!({"tenantIdIn": ["a"]}), json!([])),
    ] {
        assert_eq!(each(&peek(options.clone()), "businessKey"), expected, "{options}");
    }
    let names = |options| peek(options)[0]["variables"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(names(json!({})), ["local", "n", "other"]);
    assert_eq!(names(json!({"variables": ["n", "absent"]})), ["n"]);
    assert_eq!(names(json!({"localVariables": true})), ["local"]);
    assert_eq!(peek(json!({"includeExtensionProperties": true}))[0]["extensionProperties"], json!({"colour": "red"}));
}

#[test]
fn parallel_branches_that_finish_together_all_succeed() {
    let branches = (0..24).map(|n| {
        format!(
            r#"<serviceTask id="t{n}" c:type="external" c:topic="work"/>
            <sequenceFlow id="in{n}" sourceRef="start" targetRef="t{n}"/><sequenceFlow id="out{n}" sourceRef="t{n}" targetRef="join"/>"#
        )
    });
    let content = format!(r#"<parallelGateway id="join"/>{}</process>"#, branches.collect::<String>());
    let server = Server::with(&sequence("p", &[]).replace("</process>", &content));
    let instance = server.start_instance("p", "", json!({}));
    let tasks = server.fetch("worker", "work", json!({}));
    thread::scope(|scope| {
        for task in items(&tasks) {
            scope.spawn(|| server.post(&path(task, "complete"), json!({"workerId": "worker"})));
        }
    });
    server.wait_for_end(&instance);
    assert_eq!(server.count("/history/activity-instance", "activityId=join"), 1);
}

#[test]
fn a_business_error_is_caught_and_a_failing_step_changes_nothing() {
    let catching = r#"<boundaryEvent id="caught" attachedToRef="work"><errorEventDefinition c:errorMessageVariable="why"/></boundaryEvent>
        <userTask id="mend"/><sequenceFlow id="f" sourceRef="caught" targetRef="mend"/></process>"#;
    let server = Server::with(
        &sequence("p", &["work", r#"<serviceTask id="s" c:expression="${absent}"/>"#]).replace("</process>", catching),
    );
    let instance = server.start_instance("p", "", json!({}));
    let task = server.fetch("w", "work", json!({}))[0].take();
    let before = server.audit(&instance);
    let completion = json!({"workerId": "w", "variables": untyped(json!({"n": 1}))});
    assert_refused(server.try_post(&path(&task, "complete"), completion), 500, "cannot continue at 's'");
    assert_eq!((server.audit(&instance), server.count("/history/variable-instance", "")), (before, 0));

    server.post(&path(&task, "bpmnError"), json!({"workerId": "w", "errorCode": "E", "errorMessage": "no stock"}));
    assert_eq!(server.get(&format!("/process-instance/{instance}/variables/why"))["value"], "no stock");
    assert_eq!(each(&server.get("/history/activity-instance?canceled=true"), "activityId"), json!(["work"]));
}
