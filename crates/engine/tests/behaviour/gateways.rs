use ontide_engine::*;
use serde_json::json;

use crate::harness::*;

#[test]
fn an_exclusive_gateway_takes_the_first_flow_that_holds_and_else_its_default() {
    let flows = ["start > x", "x > other", "x > small ? n < 10", "x > medium ? n < 100"];
    let model = process("p", r#"<exclusiveGateway id="x" default="x-other"/>"#, &flows);
    for (n, task) in [(1, "small"), (50, "medium"), (500, "other")] {
        assert_eq!(Engine::started(&model, json!({"n": n})).waiting(), task);
    }
}

#[test]
fn a_step_that_finds_no_flow_fails_and_names_the_gateway() {
    let model =
        process("p", r#"<exclusiveGateway id="x"/>"#, &["start > ask > x", "x > yes ? ok", "x > never ? false"]);
    let mut engine = Engine::started(&model, json!({}));
    let error = engine.try_complete("ask", json!({"ok": false})).unwrap_err();
    assert!(matches!(&error, Error::Failed { element, .. } if element == "x"), "{error}");
    assert!(engine.try_complete("ask", json!({})).unwrap_err().to_string().contains("'ok'"));
    engine.try_complete("ask", json!({"ok": true})).unwrap();
    assert_eq!(engine.waiting(), "yes");
}

#[test]
fn a_parallel_join_needs_a_token_on_each_flow() {
    let gateways = r#"<parallelGateway id="fork"/><exclusiveGateway id="merge"/><parallelGateway id="join"/>"#;
    let flows = ["start > fork > a > merge > join > after", "fork > b > merge", "fork > c > join"];
    let mut engine = Engine::started(&process("p", gateways, &flows), json!({}));
    engine.complete("a b");
    assert_eq!(engine.waiting(), "c join join");
    engine.complete("c");
    assert_eq!(engine.waiting(), "after join");
}

const INCLUSIVE: &str = r#"<inclusiveGateway id="split"/><inclusiveGateway id="join"/>"#;

#[test]
fn an_inclusive_join_waits_for_the_branches_that_were_taken() {
    let flows =
        ["start > split", "split > a > join ? a", "split > b > join ? b", "split > c > join ? c", "join > after"];
    let mut engine = Engine::started(&process("p", INCLUSIVE, &flows), json!({"a": true, "b": false, "c": true}));
    engine.complete("a");
    assert_eq!(engine.waiting(), "c join");
    engine.complete("c");
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn an_inclusive_join_fires_when_a_branch_leaves_through_an_error() {
    let boundary = r#"<boundaryEvent id="caught" attachedToRef="b"><errorEventDefinition/></boundaryEvent>"#;
    let flows = ["start > split > a > join > after", "split > b > join", "caught > aside"];
    let mut engine =
        Engine::started(&process("p", &format!("{INCLUSIVE}{}{boundary}", external("b")), &flows), json!({}));
    engine.complete("a");
    engine.lock("b", "w", 1000).unwrap();
    engine
        .report("b", "w", Report::Error(BusinessError { code: "any".into(), message: None, variables: vec![] }))
        .unwrap();
    assert_eq!(engine.waiting(), "after aside");
}

#[test]
fn an_inclusive_join_waits_for_a_branch_that_could_also_take_a_filled_flow() {
    let others = r#"<exclusiveGateway id="merge"/><boundaryEvent id="caught" attachedToRef="a"><errorEventDefinition/></boundaryEvent>"#;
    let flows = ["start > split > a > join > after", "split > b > merge > join", "caught > merge"];
    let mut engine = Engine::started(&process("p", &format!("{INCLUSIVE}{others}"), &flows), json!({}));
    engine.complete("b");
    assert_eq!(engine.waiting(), "a join");
    engine.complete("a");
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn an_inclusive_join_waits_for_a_branch_that_is_in_a_loop_of_its_own() {
    let others = r#"<exclusiveGateway id="while" default="while-join"/>"#;
    let flows = ["start > split > a > join > after", "split > while > join", "while > b > while ? again"];
    let mut engine = Engine::started(&process("p", &format!("{INCLUSIVE}{others}"), &flows), json!({"again": true}));
    engine.complete("a b");
    assert_eq!(engine.waiting(), "b join");
    engine.try_complete("b", json!({"again": false})).unwrap();
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn an_inclusive_join_does_not_wait_for_the_next_round_of_a_loop() {
    let others = r#"<exclusiveGateway id="top"/><parallelGateway id="fork"/><parallelGateway id="sync"/>"#;
    let flows = [
        "start > top > fork > split",
        "split > a > join > after > sync > again > top",
        "split > b > join ? false",
        "fork > beside > sync",
    ];
    let mut engine = Engine::started(&process("p", &format!("{INCLUSIVE}{others}"), &flows), json!({}));
    engine.complete("a");
    assert_eq!(engine.waiting(), "after beside");
}

#[test]
fn a_cycle_runs_while_its_condition_holds() {
    let elements = r#"<exclusiveGateway id="x" default="x-done"/>
        <serviceTask id="count" c:expression="${n + 1}" c:resultVariable="n"/>"#;
    let engine =
        Engine::started(&process("p", elements, &["start > count > x > done", "x > count ? n < 5"]), json!({"n": 0}));
    assert_eq!((engine.variables(engine.root), engine.times_completed("count")), (json!({"n": 5}), 5));
}

#[test]
fn a_standard_loop_tests_before_or_after_and_stops_at_its_maximum() {
    for (attributes, condition, rounds) in [
        ("", "false", 1),
        (r#"testBefore="true""#, "false", 0),
        (r#"testBefore="true""#, "loopCounter lt 3", 3),
        (r#"loopMaximum="4""#, "true", 4),
    ] {
        let task = format!(
            r#"<task id="t"><standardLoopCharacteristics {attributes}><loopCondition>${{{condition}}}</loopCondition>
            </standardLoopCharacteristics></task>"#
        );
        let engine = Engine::started(&process("p", &task, &["start > t > after"]), json!({}));
        assert_eq!((engine.times_completed("t"), engine.waiting()), (rounds, "after".into()), "{task}");
    }
}
