use serde_json::json;

use crate::support::*;

const REVIEW: &str = r#"<userTask id="review" name="Review" c:candidateGroups="clerk" c:candidateUsers="first" c:formKey="review.form">
    <extensionElements><c:formData><c:formField id="copies" type="long" defaultValue="1"/></c:formData></extensionElements></userTask>"#;

#[test]
fn a_task_is_found_claimed_delegated_and_completed() {
    let server = Server::with(&sequence("p", &[REVIEW, r#"<userTask id="unnamed"/>"#]));
    let instance = server.start_instance("p", "key", json!({"n": 1}));
    let found = server.get("/task?candidateGroup=clerk&nameLike=rev%25&processInstanceBusinessKey=key")[0].take();
    assert_has(
        &found,
        json!({"name": "Review", "assignee": null, "priority": 50, "formKey": "review.form", "processInstanceId": instance}),
    );
    let task = format!("/task/{}", text(&found["id"]));
    let act = |action: &str, body| server.try_post(&format!("{task}/{action}"), body);

    act("claim", json!({"userId": "first"})).unwrap();
    assert_refused(act("claim", json!({"userId": "second"})), 500, "claimed by 'first'");
    for (query, count) in
        [("assignee=first", 1), ("candidateGroups=a,clerk", 0), ("candidateUser=first&includeAssignedTasks=true", 1)]
    {
        assert_eq!(server.count("/task", query), count, "{query}");
    }
    act("delegate", json!({"userId": "second"})).unwrap();
    assert_has(&server.get(&task), json!({"assignee": "second", "owner": "first", "delegationState": "PENDING"}));
    assert_eq!(
        each(&server.get(&format!("{task}/identity-links")), "type"),
        json!(["assignee", "owner", "candidate", "candidate"])
    );
    act("resolve", json!({})).unwrap();
    act("unclaim", json!({})).unwrap();
    act("assignee", json!({"userId": "third"})).unwrap();

    let returned =
        act("complete", json!({"variables": untyped(json!({"ok": true})), "withVariablesInReturn": true})).unwrap();
    assert_eq!(
        (&returned["n"]["value"], &returned["ok"]["value"], returned.get("copies")),
        (&json!(1), &json!(true), None)
    );
    assert_refused(act("complete", json!({})), 500, "no open task");
    assert_refused(server.try_get(&task), 404, "no open task");
    assert_eq!(each(&server.get("/task"), "name"), json!(["unnamed"]));
    assert_has(
        &server.post("/history/task", json!({"finished": true}))[0],
        json!({"assignee": "third", "deleteReason": "completed"}),
    );
}

#[test]
fn forms_show_and_apply_their_defaults() {
    let start = r#"<startEvent id="start"><extensionElements><c:formData>
        <c:formField id="title" type="string" defaultValue="Emma"/></c:formData></extensionElements></startEvent>"#;
    let server = Server::with(&sequence("p", &[REVIEW, "work"]).replace(r#"<startEvent id="start"/>"#, start));
    assert_eq!(server.get("/process-definition/key/p/form-variables")["title"]["value"], "Emma");
    server.post("/process-definition/key/p/submit-form", json!({}));
    let task = format!("/task/{}", text(&server.get("/task")[0]["id"]));
    let form = server.get(&format!("{task}/form-variables"));
    assert_eq!(
        (&form["copies"]["type"], &form["copies"]["value"], &form["title"]["value"]),
        (&json!("Long"), &json!(1), &json!("Emma"))
    );
    assert_refused(
        server.try_post(&format!("{task}/submit-form"), json!({"variables": untyped(json!({"copies": "x"}))})),
        400,
        "copies",
    );
    server.post(&format!("{task}/submit-form"), json!({}));
    assert_eq!(server.fetch("w", "work", json!({}))[0]["variables"], form);
}
