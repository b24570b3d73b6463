use ontide_engine::*;
use ontide_expr::Reach;
use serde_json::json;

use crate::harness::*;

fn sub_process(extensions: &str, elements: &str, flows: &[&str]) -> String {
    let content = scope(&format!(r#"<startEvent id="in"/>{elements}"#), flows);
    format!(r#"<subProcess id="sub"><extensionElements>{extensions}</extensionElements>{content}</subProcess>"#)
}

#[test]
fn a_sub_process_completes_when_its_last_token_is_gone() {
    let sub = sub_process("", "", &["in > a", "in > b"]);
    let mut engine = Engine::started(&process("p", &sub, &["start > sub > after"]), json!({}));
    engine.complete("a");
    assert_eq!(engine.waiting(), "b sub");
    engine.complete("b after");
    assert_eq!(engine.outcome(), Some(Outcome::Completed));
}

#[test]
fn a_write_goes_to_the_nearest_scope_that_has_the_name() {
    let mappings = r#"<c:inputOutput><c:inputParameter name="x">${x + 1}</c:inputParameter>
        <c:outputParameter name="result">${x}</c:outputParameter></c:inputOutput>"#;
    let model = process("p", &sub_process(mappings, "", &["in > a > b"]), &["start > sub > after"]);
    let mut engine = Engine::started(&model, json!({"x": 1}));
    assert_eq!(engine.variables(engine.at("sub").id), json!({"x": 2}));
    engine.try_complete("a", json!({"x": 7, "y": 8})).unwrap();
    let seen = visible_variables(&engine.state, &engine.at("b")).unwrap();
    assert_eq!(seen.iter().map(|variable| variable.scope).collect::<Vec<_>>(), [engine.at("sub").id, engine.root]);
    engine.complete("b");
    assert_eq!(engine.variables(engine.root), json!({"result": 7, "x": 1, "y": 8}));
}

#[test]
fn deleting_a_local_variable_uncovers_the_outer_one() {
    let mut engine = Engine::started(&process("p", "", &["start > a"]), json!({"x": "outer"}));
    let task = engine.at("a").id;
    let change = |set, delete: &[&str]| Action::ChangeVariables {
        set: assignments(set),
        delete: delete.iter().map(|&name| name.into()).collect(),
        reach: Reach::Local,
    };
    engine.apply(task, change(json!({"x": "inner"}), &[])).unwrap();
    engine.apply(task, change(json!({}), &["x"])).unwrap();
    assert_eq!(visible_variables(&engine.state, &engine.at("a")).unwrap()[0].scope, engine.root);
    engine.try_complete("a", json!({"x": "written"})).unwrap();
    assert_eq!(engine.variables(engine.root), json!({"x": "written"}));
}

#[test]
fn a_transient_variable_decides_the_step_and_is_not_stored() {
    let model =
        process("p", r#"<exclusiveGateway id="x"/>"#, &["start > a > x", "x > yes ? secret", "x > no ? !secret"]);
    let mut engine = Engine::started(&model, json!({}));
    let variables = vec![Assignment { transient: true, ..assignments(json!({"secret": true})).remove(0) }];
    engine.apply(engine.at("a").id, Action::CompleteUserTask { variables, as_form: false }).unwrap();
    assert_eq!(engine.waiting(), "yes");
    assert!(!format!("{:?}", engine.state).contains("secret"));
}

#[test]
fn terminate_ends_its_own_scope_only() {
    let stop = r#"<endEvent id="stop"><terminateEventDefinition/></endEvent>"#;
    let sub = sub_process("", stop, &["in > a > stop", "in > b"]);
    let mut engine = Engine::started(&process("p", &sub, &["start > sub > after", "start > beside"]), json!({}));
    engine.complete("a");
    assert_eq!(engine.waiting(), "after beside");
}

#[test]
fn terminate_stops_a_branch_that_has_not_set_out() {
    let stop = r#"<endEvent id="stop"><terminateEventDefinition/></endEvent>"#;
    let engine = Engine::started(&process("p", stop, &["start > stop", "start > late"]), json!({}));
    assert_eq!((engine.waiting(), engine.outcome()), (String::new(), Some(Outcome::Completed)));
}

#[test]
fn an_error_prefers_the_event_that_names_its_code() {
    let sub = sub_process(
        "",
        r#"<endEvent id="fail"><errorEventDefinition errorRef="E1"/></endEvent>"#,
        &["in > a > fail", "in > b"],
    );
    let events = r#"<boundaryEvent id="any" attachedToRef="sub"><errorEventDefinition/></boundaryEvent>
        <boundaryEvent id="named" attachedToRef="sub"><errorEventDefinition errorRef="E1" c:errorCodeVariable="code"/></boundaryEvent>"#;
    let flows = ["start > sub > after", "any > general", "named > special"];
    let mut engine = Engine::started(&process("p", &format!("{sub}{events}"), &flows), json!({}));
    engine.complete("a");
    assert_eq!((engine.waiting(), engine.variables(engine.root)), ("special".into(), json!({"code": "E1"})));
}

#[test]
fn a_script_reads_and_writes_variables() {
    let script = r#"<scriptTask id="s" scriptFormat="javascript" c:resultVariable="总价">
        <script>execution.setVariable("count", items.length); items.reduce((sum, item) => sum + item.price, 0)</script></scriptTask>"#;
    let engine = Engine::started(&process("p", script, &["start > s"]), json!({"items": [{"price": 2}, {"price": 3}]}));
    let variables = engine.variables(engine.root);
    assert_eq!((&variables["count"], &variables["总价"]), (&json!(2), &json!(5)));
}
