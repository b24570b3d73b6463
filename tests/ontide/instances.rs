use serde_json::json;

use crate::support::*;

#[test]
fn lists_filter_sort_page_and_count() {
    let server = Server::with(&(sequence("p", &["work"]) + &sequence("q", &["other"]) + &sequence("instant", &[])));
    let first = server.start_instance("p", "b_1", json!({"size": 10, "the_name": "x_eq_y"}));
    server.start_instance("p", "a_2", json!({"size": 2.5}));
    server.start_instance("q", "cx3", json!({"size": "10"}));
    assert_has(
        &server.post("/process-definition/key/instant/start", json!({})),
        json!({"ended": true, "businessKey": null}),
    );
    for (query, count) in [
        ("", 3),
        ("processDefinitionKey=p", 2),
        ("processDefinitionKeyNotIn=p,q", 0),
        ("businessKeyLike=%25%5C_%25", 2),
        ("businessKey=%27%20OR%201%3D1--", 0),
        ("activityIdIn=other", 1),
        ("variables=the_name_eq_x_eq_y", 1),
        ("variables=size_eq_10", 1),
        ("active=&_=1&suspended=False&withIncident=false&variableNamesIgnoreCase=false", 3),
        (&format!("processInstanceIds={first},nonsense"), 1),
    ] {
        assert_eq!(server.count("/process-instance", query), count, "{query}");
    }
    let larger = json!({"variables": [{"name": "size", "operator": "gt", "value": 2}], "businessKey": null, "sorting": [{"sortBy": "businessKey", "sortOrder": "asc"}]});
    assert_eq!(each(&server.post("/process-instance", larger), "businessKey"), json!(["a_2", "b_1"]));
    let page = server.get("/process-instance?sortBy=businessKey&sortOrder=desc&firstResult=1&maxResults=1");
    assert_eq!(each(&page, "businessKey"), json!(["b_1"]));
    for (list, query, count) in [
        ("/history/process-instance", "", 4),
        ("/history/process-instance", "finished=true", 1),
        ("/history/process-instance", "startedAfter=2001-01-01T00:00:00.000+0100&unfinished=true", 3),
        ("/history/activity-instance", "activityType=startEvent", 4),
        ("/history/activity-instance", &format!("processInstanceId={first}&unfinished=true"), 1),
        ("/history/variable-instance", "variableName=size&variableTypeIn=double,integer", 2),
        ("/variable-instance", &format!("processInstanceIdIn={first}"), 2),
    ] {
        assert_eq!(server.count(list, query), count, "{list}?{query}");
    }
    assert_refused(server.try_get("/process-instance?businesKey=a"), 400, "'businesKey'");
    assert_refused(server.try_post("/task", json!({"orQueries": [{}]})), 400, "'orQueries'");
    assert_refused(server.try_get("/process-instance?sortBy=id;DROP"), 400, "sorting");
    assert_refused(server.try_get("/process-instance?maxResults=-1"), 400, "maxResults");
    assert_refused(server.try_post("/task", json!({"sorting": "name"})), 400, "'sorting'");
    let many = vec!["x"; 10_000];
    let filter =
        json!({"assigneeIn": many, "assigneeNotIn": many, "candidateGroups": many, "taskDefinitionKeyIn": many});
    assert_refused(server.try_post("/task/count", filter), 400, "values at most");
}

#[test]
fn a_suspended_instance_hands_out_nothing_and_a_canceled_one_leaves_only_history() {
    let server = Server::with(&sequence("p", &["work"]));
    let id = server.start_instance("p", "", json!({"n": 1}));
    let instance = format!("/process-instance/{id}");
    server.put(&format!("{instance}/suspended"), json!({"suspended": true})).unwrap();
    assert_eq!(
        (server.fetch("w", "work", json!({})), server.count("/external-task", "suspended=true")),
        (json!([]), 1)
    );
    assert_eq!(server.get(&format!("/history{instance}"))["state"], "SUSPENDED");
    server.put(&format!("{instance}/suspended"), json!({"suspended": false})).unwrap();
    let task = server.fetch("w", "work", json!({}))[0]["id"].take();

    server.delete(&instance).unwrap();
    assert_refused(server.try_get(&instance), 404, "no running process instance");
    assert_refused(server.delete(&instance), 404, "no running process instance");
    server.delete(&format!("{instance}?failIfNotExists=false")).unwrap();
    assert_refused(
        server.try_post(&format!("/external-task/{}/complete", text(&task)), json!({"workerId": "w"})),
        404,
        "",
    );
    assert_eq!((server.count("/variable-instance", ""), server.count("/history/variable-instance", "")), (0, 1));
    let story = "InstanceStarted VariableSet ActivityStarted ActivityEnded ActivityStarted Suspended Resumed Locked ActivityEnded InstanceEnded";
    assert_eq!(each(&server.audit(&id), "type"), json!(story.split(' ').collect::<Vec<_>>()));
}

#[test]
fn the_tree_and_the_history_show_scopes_and_calls() {
    let sub = r#"<subProcess id="sub" name="Inside"><callActivity id="call" calledElement="child"/></subProcess>"#;
    let server = Server::with(&(sequence("p", &[sub]) + &sequence("child", &["work"])));
    let root = server.start_instance("p", "", json!({}));
    let tree = server.get(&format!("/process-instance/{root}/activity-instances"));
    let sub = &tree["childActivityInstances"][0];
    assert_has(
        sub,
        json!({"activityId": "sub", "activityName": "Inside", "activityType": "subProcess", "parentActivityInstanceId": root}),
    );
    let child = server.get(&format!("/process-instance?superProcessInstance={root}"))[0]["id"].take();
    let call = server.get(&format!("/history/activity-instance/{}", text(&sub["childActivityInstances"][0]["id"])));
    assert_has(
        &call,
        json!({"calledProcessInstanceId": child, "parentActivityInstanceId": sub["id"], "endTime": null}),
    );
    assert_eq!(each(&server.get("/process-instance?leafProcessInstances=true"), "id"), json!([child]));
    assert_eq!(
        each(&server.get(&format!("/process-instance?subProcessInstance={}", text(&child))), "id"),
        json!([root])
    );

    let task = server.get("/external-task")[0]["id"].take();
    server.put(&format!("/external-task/{}/retries", text(&task)), json!({"retries": 0})).unwrap();
    let above = server.get(&format!("/incident?processInstanceId={root}"))[0].take();
    assert_eq!(server.get(&format!("/incident/{}", text(&above["rootCauseIncidentId"])))["configuration"], task);
}

#[test]
fn jobs_can_be_listed_run_early_and_retried() {
    let failing = r#"<serviceTask id="s" c:expression="${absent}" c:asyncBefore="true"/>"#;
    let server = Server::with(&sequence("p", &[&timer("wait", "P1D"), failing]));
    let instance = server.start_instance("p", "", json!({}));
    assert_eq!((server.count("/job", "timers=true&activityId=wait"), server.count("/job", "executable=true")), (1, 0));
    server.post(&format!("/job/{}/execute", text(&server.get("/job")[0]["id"])), json!({}));
    let incident =
        eventually("an incident", || items(&server.get("/incident?incidentType=failedJob")).first().cloned());
    assert_eq!(items(&server.audit(&instance)).iter().filter(|event| event["type"] == "Failed").count(), 3);
    server.put(&format!("/process-instance/{instance}/variables/absent"), json!({"value": 1})).unwrap();
    server.put(&format!("/job/{}/retries", text(&incident["configuration"])), json!({"retries": 1})).unwrap();
    server.wait_for_end(&instance);
}

#[test]
fn a_timer_that_came_due_while_the_server_was_down_fires() {
    let mut server = Server::with(&sequence("p", &[&timer("wait", "PT0.3S")]));
    let instance = server.start_instance("p", "", json!({}));
    server.process.0.kill().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(400));
    server.restarted().wait_for_end(&instance);
}
