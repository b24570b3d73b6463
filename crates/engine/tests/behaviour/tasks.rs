use ontide_engine::*;
use serde_json::json;

use crate::harness::*;

fn one_external_task() -> Engine {
    Engine::started(&process("p", &external("work"), &["start > work > after"]), json!({}))
}

fn completed() -> Report {
    Report::Completed(Results::default())
}

fn failed(retries: u32, pause_millis: u64) -> Report {
    Report::Failed(WorkerFailure { message: Some("broken".into()), retries, pause_millis, ..WorkerFailure::default() })
}

fn is_offered(engine: &Engine) -> bool {
    engine.at("work").offered_topic().is_some()
}

#[test]
fn only_the_last_worker_to_lock_may_report() {
    let mut engine = one_external_task();
    assert!(matches!(engine.report("work", "first", completed()), Err(Error::Refused(_))));
    engine.lock("work", "first", 1000).unwrap();
    assert!(matches!(engine.lock("work", "second", 1000), Err(Error::Refused(_))));
    engine.pass(1000);
    engine.lock("work", "second", 1000).unwrap();
    assert!(matches!(engine.report("work", "first", completed()), Err(Error::Refused(_))));
    let task = engine.at("work").id;
    engine.report("work", "second", completed()).unwrap();
    assert!(matches!(
        engine.apply(task, Action::Report { worker: "second".into(), report: completed() }),
        Err(Error::NotFound(_))
    ));
}

#[test]
fn an_expired_lock_costs_no_retry_and_cannot_be_extended_but_may_be_completed() {
    let mut engine = one_external_task();
    engine.lock("work", "w", 1000).unwrap();
    engine.pass(900);
    engine.report("work", "w", Report::StillWorking { millis: 1000 }).unwrap();
    engine.pass(999);
    assert!(!is_offered(&engine));
    engine.pass(1);
    assert!(is_offered(&engine));
    assert_eq!(engine.at("work").attempts().unwrap().retries, None);
    assert!(matches!(engine.report("work", "w", Report::StillWorking { millis: 1000 }), Err(Error::Refused(_))));
    engine.report("work", "w", completed()).unwrap();
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn a_failure_pauses_the_task_and_the_last_one_raises_an_incident() {
    let mut engine = one_external_task();
    engine.lock("work", "w", 60_000).unwrap();
    engine.report("work", "w", failed(1, 500)).unwrap();
    assert!(!is_offered(&engine));
    engine.pass(500);
    assert!(is_offered(&engine));
    engine.report("work", "w", failed(0, 0)).unwrap();
    engine.pass(1_000_000);
    assert_eq!((is_offered(&engine), engine.open_incidents()), (false, vec!["work"]));
    engine.apply(engine.at("work").id, Action::SetRetries(2)).unwrap();
    assert_eq!((is_offered(&engine), engine.open_incidents()), (true, vec![]));
}

#[test]
fn a_user_task_takes_its_people_and_dates_from_expressions() {
    let task = r#"<userTask id="t" name="Review ${n}" c:candidateGroups="b, a, ${extra}" c:dueDate="PT1H" c:priority="${n}"/>"#;
    let engine = Engine::started(&process("p", task, &["start > t"]), json!({"n": 7, "extra": "c"}));
    let token = engine.at("t");
    let task = token.user_task().unwrap();
    assert_eq!((task.name.as_str(), task.priority, task.candidate_groups.join(" ")), ("Review 7", 7, "a b c".into()));
    assert_eq!(task.due, Some(engine.now.plus_millis(3_600_000)));
}

#[test]
fn a_delegated_task_returns_to_whoever_claimed_it() {
    let mut engine = Engine::started(&process("p", "", &["start > t"]), json!({}));
    let task = engine.at("t").id;
    engine.apply(task, Action::Claim("clerk".into())).unwrap();
    assert!(matches!(engine.apply(task, Action::Claim("other".into())), Err(Error::Claimed(_))));
    engine.apply(task, Action::Delegate("helper".into())).unwrap();
    engine.apply(task, Action::HandBack(assignments(json!({"checked": true})))).unwrap();
    assert_eq!(engine.at("t").user_task().unwrap().assignee.as_deref(), Some("clerk"));
    assert_eq!(engine.variables(engine.root), json!({"checked": true}));
}

#[test]
fn a_form_converts_checks_and_fills_in_its_fields() {
    let task = r#"<userTask id="t"><extensionElements><c:formData>
        <c:formField id="copies" type="long" defaultValue="1"/>
        <c:formField id="size" type="enum"><c:value id="S"/><c:value id="L"/>
          <c:validation><c:constraint name="required"/></c:validation></c:formField>
        <c:formField id="price" type="long"><c:validation><c:constraint name="readonly"/></c:validation></c:formField>
        <c:formField id="gift" type="boolean"/>
        </c:formData></extensionElements></userTask>"#;
    let mut engine = Engine::started(&process("p", task, &["start > t"]), json!({"price": 5}));
    let task = engine.at("t").id;
    let mut submit =
        |given| engine.apply(task, Action::CompleteUserTask { variables: assignments(given), as_form: true });
    for (given, complaint) in [
        (json!({}), "'size' is required"),
        (json!({"size": "M"}), "one of S, L"),
        (json!({"size": "S", "copies": "many"}), "a whole number"),
        (json!({"size": "S", "price": 1}), "'price' is read-only"),
    ] {
        let message = submit(given).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
    submit(json!({"size": "L", "gift": "true"})).unwrap();
    assert_eq!(engine.variables(engine.root), json!({"copies": 1, "gift": true, "price": 5, "size": "L"}));
}

#[test]
fn an_xpdl_result_goes_out_with_its_type_and_only_if_it_was_written() {
    let flag = r#"<DataType><BasicType Type="BOOLEAN"/></DataType>"#;
    let model = format!(
        r#"<Package xmlns="http://www.wfmc.org/2002/XPDL1.0" Id="package">
        <Applications><Application Id="judge"><FormalParameters>
          <FormalParameter Id="verdict" Mode="OUT">{flag}</FormalParameter></FormalParameters></Application></Applications>
        <WorkflowProcesses><WorkflowProcess Id="main"><DataFields><DataField Id="ok">{flag}</DataField></DataFields>
          <Activities><Activity Id="work"><Implementation><Tool Id="judge"><ActualParameters>
            <ActualParameter>ok</ActualParameter></ActualParameters></Tool></Implementation></Activity></Activities>
        </WorkflowProcess></WorkflowProcesses></Package>"#
    );
    for (given, expected) in [
        (json!({"verdict": "false"}), Some(false)),
        (json!({"ok": true}), Some(true)),
        (json!({"verdict": "maybe"}), None),
    ] {
        let mut engine = Engine::reading(&model);
        engine.start(json!({})).unwrap();
        engine.lock("work", "w", 1000).unwrap();
        let result = engine.report(
            "work",
            "w",
            Report::Completed(Results { variables: assignments(given), ..Results::default() }),
        );
        assert_eq!((result.is_ok(), engine.variables(engine.root)), (expected.is_some(), json!({"ok": expected})));
    }
}
