use serde_json::json;

use crate::support::*;

#[test]
fn each_deployment_makes_a_version_and_running_instances_keep_theirs() {
    let server = Server::with(&sequence("p", &["old"]));
    server.start_instance("p", "", json!({}));
    let second =
        bpmn(&sequence("p", &["new"]).replace("isExecutable", r#"name="Second" c:versionTag="2.0" isExecutable"#));
    let reply =
        server.deploy(&[("deployment-name", "next")], &[("p.bpmn", second.as_bytes()), ("ask.form", b"{}")]).unwrap();
    assert_has(&reply, json!({"name": "next", "tenantId": null, "deployedDecisionDefinitions": null}));
    let (id, definition) = reply["deployedProcessDefinitions"].as_object().unwrap().iter().next().unwrap();
    assert_has(
        definition,
        json!({"id": id, "key": "p", "version": 2, "versionTag": "2.0", "resource": "p.bpmn", "category": "urn:test"}),
    );

    let server = server.restarted();
    server.start_instance("p", "", json!({}));
    let first = server.get("/process-definition?version=1")[0]["id"].take();
    server.post(&format!("/process-definition/{}/start", text(&first)), json!({}));
    assert_eq!(each(&server.get("/external-task"), "topicName"), json!(["old", "new", "old"]));
    assert_eq!(server.get("/process-definition/key/p"), *definition);
    assert_eq!(server.get(&format!("/process-definition/{id}/xml"))["bpmn20Xml"], second);
    for (query, count) in
        [("", 2), ("latestVersion=true", 1), ("key=p&versionTagLike=2%25", 1), ("key=P", 0), ("tenantIdIn=a", 0)]
    {
        assert_eq!(server.count("/process-definition", query), count, "{query}");
    }
    assert_eq!((server.count("/deployment", "name=next"), server.get("/deployment?maxResults=0")), (1, json!([])));
    let resources = format!("/deployment/{}/resources", text(&reply["id"]));
    assert_eq!(each(&server.get(&resources), "name"), json!(["ask.form", "p.bpmn"]));
    assert_eq!(server.get(&format!("{resources}/{}/data", text(&server.get(&resources)[0]["id"]))), json!({}));
}

#[test]
fn duplicate_filtering_skips_what_has_not_changed() {
    let server = Server::start();
    let [a, b, changed_b] = [("a", "x"), ("b", "x"), ("b", "y")].map(|(key, topic)| bpmn(&sequence(key, &[topic])));
    let deploy = |option, b: &str| {
        server.deploy(&[(option, "True")], &[("a.bpmn", a.as_bytes()), ("b.bpmn", b.as_bytes())]).unwrap()
    };
    let versions = || each(&server.get("/process-definition?latestVersion=true&sortBy=key&sortOrder=asc"), "version");
    let first = deploy("enable-duplicate-filtering", &b);
    assert_has(
        &deploy("enable-duplicate-filtering", &b),
        json!({"id": first["id"], "deployedProcessDefinitions": null}),
    );
    deploy("deploy-changed-only", &changed_b);
    assert_eq!(versions(), json!([1, 2]));
    deploy("enable-duplicate-filtering", &b);
    assert_eq!(versions(), json!([2, 3]));
}

#[test]
fn a_call_can_be_bound_to_the_version_deployed_with_it() {
    let calls = [
        r#"<callActivity id="bound" calledElement="child" c:calledElementBinding="deployment"/>"#,
        r#"<callActivity id="latest" calledElement="child"/>"#,
    ];
    let server = Server::with(&(sequence("p", &calls) + &sequence("child", &[])));
    server.deploy(&[], &[("child.bpmn", bpmn(&sequence("child", &[])).as_bytes())]).unwrap();
    let root = server.start_instance("p", "", json!({}));
    let called = server.get(&format!("/history/process-instance?superProcessInstanceId={root}"));
    assert_eq!(each(&called, "processDefinitionVersion"), json!([1, 2]));
}
