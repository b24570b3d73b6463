use serde_json::json;

use crate::support::*;

#[test]
fn both_bookshops_take_the_same_paths() {
    let asked = "start askForTitle checkStock isInStock";
    let paying =
        format!("{asked} fillInOrder confirmOrder isReserved recordDeliveryNote confirmDeliveryNote whichPayment");
    for (variable, path) in [
        ("title=1984", format!("{paying} chargeCard paid shipOrder shipped")),
        ("payment=transfer", format!("{paying} confirmTransfer paid shipOrder shipped")),
        ("inStock=false", format!("{asked} readOutOfStock notSold")),
    ] {
        let [xpdl, bpmn] = BOOKSHOPS.map(|model| ontide(&["run", model, "--auto", "--json", "--var", variable]));
        let activities: Vec<_> = path.split(' ').collect();
        assert_has(&xpdl.json(), json!({"state": "completed", "activities": activities}));
        assert_has(
            &bpmn.json(),
            json!({"state": "completed", "activities": activities, "variables": xpdl.json()["variables"]}),
        );
        assert!(xpdl.json()["variables"]["title"].is_string());
        assert_eq!((xpdl.status, bpmn.status), (0, 0));
    }
}

#[test]
fn it_asks_for_each_field_and_again_after_a_wrong_answer() {
    let ran = finish(&mut command(&["run", BOOKSHOPS[0], "--json"]), "红楼梦\r\nperhaps\nno\n\n\n\n");
    assert_eq!(ran.json()["state"], "completed", "{}", ran.err);
    assert_has(&ran.json()["variables"], json!({"title": "红楼梦", "inStock": false}));
    assert!(
        ran.err.contains("Title [Pride and Prejudice]:") && ran.err.contains("'perhaps' is not true or false"),
        "{}",
        ran.err
    );
}

#[test]
fn a_run_that_lacks_an_answer_waits_and_a_server_can_go_on_with_it() {
    let folder = Folder::new();
    let ran = ontide(&["run", BOOKSHOPS[1], "--json", "--db", &folder.path("ontide.db")]);
    assert_eq!((ran.status, &ran.json()["state"]), (1, &json!("waiting")));
    let task = Server::start_in(folder).get("/task")[0].take();
    assert_has(&task, json!({"taskDefinitionKey": "askForTitle", "processInstanceId": ran.json()["instance"]}));
}

#[test]
fn timers_are_waited_for_unless_automatic() {
    let folder = Folder::new();
    for (duration, options) in [("P30D", &["--auto"][..]), ("PT0.05S", &[])] {
        let caller =
            folder.file("caller.bpmn", bpmn(&sequence("p", &[r#"<callActivity id="call" calledElement="child"/>"#])));
        let child = folder.file("child.bpmn", bpmn(&sequence("child", &[&timer("wait", duration)])));
        let ran = finish(command(&["run", &caller, &child, "--json"]).args(options), "");
        assert_has(&ran.json(), json!({"state": "completed", "activities": ["start", "start", "wait", "call"]}));
    }
}

#[test]
fn a_run_that_cannot_end_says_why() {
    let folder = Folder::new();
    let flow = |from, to| format!(r#"<sequenceFlow id="{from}{to}" sourceRef="{from}" targetRef="{to}"/></process>"#);
    let deadlock =
        sequence("p", &[r#"<parallelGateway id="join"/>"#, "later"]).replace("</process>", &flow("later", "join"));
    let circle = sequence("p", &["again"]).replace("</process>", &flow("again", "again"));
    for (model, state, reason) in [
        (sequence("p", &["work", r#"<serviceTask id="s" c:expression="${absent}"/>"#]), "failed", "'absent'"),
        (
            sequence("p", &[r#"<serviceTask id="s" c:expression="${absent}" c:asyncBefore="true"/>"#]),
            "failed",
            "'absent'",
        ),
        (
            sequence("p", &[r#"<endEvent id="e"><errorEventDefinition errorRef="E1"/></endEvent>"#]),
            "failed",
            "nothing caught",
        ),
        (sequence("p", &[r#"<serviceTask id="s" c:class="Ship"/>"#]), "failed", "error[unsupported]"),
        (deadlock, "waiting", "'join' waits for a token that can never come"),
        (circle, "waiting", "came round"),
    ] {
        let ran = ontide(&["run", &folder.file("model.bpmn", bpmn(&model)), "--auto", "--json"]);
        assert_eq!((ran.status, text(&ran.json()["state"])), (1, state), "{model}");
        assert!(text(&ran.json()["reason"]).contains(reason) && ran.err.contains(reason), "{}", ran.err);
    }
}
