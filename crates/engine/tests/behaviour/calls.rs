use ontide_engine::*;
use serde_json::json;

use crate::harness::*;

fn caller(transfers: &str, flows: &[&str]) -> String {
    let call = format!(
        r#"<callActivity id="call" calledElement="child"><extensionElements>{transfers}</extensionElements></callActivity>"#
    );
    process("p", &call, flows)
}

fn child() -> String {
    process("child", &external("work"), &["start > inner", "start > work"])
}

#[test]
fn a_called_process_sees_and_returns_only_what_is_passed() {
    let transfers =
        r#"<c:in source="a" target="x"/><c:in sourceExpression="${a * 2}" target="y"/><c:out source="z" target="b"/>"#;
    let model = caller(transfers, &["start > call > after"]) + &process("child", "", &["start > inner"]);
    let mut engine = Engine::started(&model, json!({"a": 2, "hidden": true}));
    assert_eq!(engine.variables(engine.at("inner").instance), json!({"x": 2, "y": 4}));
    engine.try_complete("inner", json!({"z": 9, "kept": 1})).unwrap();
    assert_eq!(
        (engine.waiting(), engine.variables(engine.root)),
        ("after".into(), json!({"a": 2, "b": 9, "hidden": true}))
    );
}

#[test]
fn a_large_value_is_stored_once_however_often_it_is_passed() {
    let model = caller(r#"<c:in variables="all"/><c:out source="big" target="copy"/>"#, &["start > call"])
        + &process("child", "", &[]);
    let big = "x".repeat(100_000);
    let engine = Engine::started(&model, json!({"big": big}));
    assert_eq!(engine.variables(engine.root)["copy"], big);
    assert_eq!(engine.state.large_values.len(), 1);
}

#[test]
fn xpdl_parameters_are_matched_by_position() {
    let integer = r#"<DataType><BasicType Type="INTEGER"/></DataType>"#;
    let mut engine = Engine::reading(&format!(
        r#"<Package xmlns="http://www.wfmc.org/2002/XPDL1.0" Id="package"><WorkflowProcesses>
        <WorkflowProcess Id="main">
          <DataFields><DataField Id="total">{integer}<InitialValue>5</InitialValue></DataField></DataFields>
          <Activities><Activity Id="call"><Implementation><SubFlow Id="add" Execution="SYNCHR"><ActualParameters>
            <ActualParameter>total * 2</ActualParameter><ActualParameter>total</ActualParameter>
          </ActualParameters></SubFlow></Implementation></Activity></Activities></WorkflowProcess>
        <WorkflowProcess Id="add">
          <FormalParameters><FormalParameter Id="step" Mode="IN">{integer}</FormalParameter>
            <FormalParameter Id="sum" Mode="INOUT">{integer}</FormalParameter></FormalParameters>
          <Activities><Activity Id="ask"><Implementation><No/></Implementation><StartMode><Manual/></StartMode></Activity></Activities>
        </WorkflowProcess></WorkflowProcesses></Package>"#
    ));
    engine.start(json!({})).unwrap();
    assert_eq!(engine.variables(engine.at("ask").instance), json!({"step": 10, "sum": 5}));
    engine.try_complete("ask", json!({"sum": 15, "step": 0})).unwrap();
    assert_eq!((engine.variables(engine.root), engine.outcome()), (json!({"total": 15}), Some(Outcome::Completed)));
}

#[test]
fn calling_a_process_that_is_not_deployed_fails_the_step() {
    let error = Engine::with(&caller("", &["start > call"])).start(json!({})).unwrap_err();
    assert!(
        matches!(&error, Error::Failed { element, message } if element == "call" && message.contains("child")),
        "{error}"
    );
}

#[test]
fn canceling_reaches_down_into_calls_and_up_to_an_emptied_caller() {
    for cancels_child in [false, true] {
        let mut engine = Engine::started(&(caller("", &["start > call > after"]) + &child()), json!({}));
        let target = if cancels_child { engine.at("inner").instance } else { engine.root };
        engine.apply(target, Action::Cancel { reason: None }).unwrap();
        assert_eq!(engine.waiting(), "");
        assert!(engine.state.instances.values().all(|instance| instance.end.unwrap().outcome == Outcome::Canceled));
    }
    let mut engine = Engine::started(&(caller("", &["start > call", "start > beside"]) + &child()), json!({}));
    engine.apply(engine.at("inner").instance, Action::Cancel { reason: None }).unwrap();
    assert_eq!(engine.waiting(), "beside");
}

#[test]
fn suspending_reaches_into_calls() {
    let mut engine = Engine::started(&(caller("", &["start > call"]) + &child()), json!({}));
    engine.apply(engine.root, Action::SetSuspended(true)).unwrap();
    assert!(matches!(engine.try_complete("inner", json!({})), Err(Error::Refused(_))));
    assert_eq!(engine.at("work").offered_topic(), None);
    assert!(matches!(engine.apply(engine.at("inner").instance, Action::SetSuspended(false)), Err(Error::Refused(_))));
    engine.apply(engine.root, Action::SetSuspended(false)).unwrap();
    engine.complete("inner");
    assert_eq!(engine.at("work").offered_topic().unwrap(), "work");
}

#[test]
fn an_incident_shows_in_the_caller_until_it_is_resolved() {
    let mut engine = Engine::started(&(caller("", &["start > call"]) + &child()), json!({}));
    engine.apply(engine.at("work").id, Action::SetRetries(0)).unwrap();
    assert_eq!(engine.open_incidents(), ["work", "call"]);
    engine.apply(engine.at("work").id, Action::SetRetries(1)).unwrap();
    assert_eq!(engine.open_incidents(), [""; 0]);
}
