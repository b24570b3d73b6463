use ontide_engine::*;
use ontide_expr::Reach;
use serde_json::json;

use crate::harness::*;

fn waiting_for(definition: &str) -> String {
    process(
        "p",
        &format!(r#"<intermediateCatchEvent id="wait">{definition}</intermediateCatchEvent>"#),
        &["start > wait > after"],
    )
}

#[test]
fn a_timer_fires_at_its_time_and_not_before() {
    let at = "<timerEventDefinition><timeDate>${when}</timeDate></timerEventDefinition>";
    for model in [waiting_for(&timer("PT${seconds}S")), waiting_for(at)] {
        let mut engine = Engine::with(&model);
        engine.start(json!({"seconds": 5, "when": engine.now.plus_millis(5000).to_string()})).unwrap();
        engine.pass(4999);
        engine.apply(engine.at("wait").id, Action::Wake).unwrap();
        assert_eq!(engine.waiting(), "wait");
        engine.pass(1);
        assert_eq!(engine.waiting(), "after");
    }
}

#[test]
fn a_suspended_timer_fires_once_resumed() {
    let mut engine = Engine::started(&waiting_for(&timer("PT1S")), json!({}));
    engine.apply(engine.root, Action::SetSuspended(true)).unwrap();
    engine.pass(10_000);
    assert_eq!(engine.waiting(), "wait");
    engine.apply(engine.root, Action::SetSuspended(false)).unwrap();
    engine.pass(0);
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn boundary_timers_remind_interrupt_and_end_with_their_activity() {
    let events = format!(
        r#"<boundaryEvent id="soon" attachedToRef="t" cancelActivity="false">{}</boundaryEvent>
        <boundaryEvent id="late" attachedToRef="t">{}</boundaryEvent>"#,
        timer("PT1S"),
        timer("PT2S")
    );
    let model = process("p", &events, &["start > t > after", "soon > remind", "late > escalate"]);
    let mut engine = Engine::started(&model, json!({}));
    engine.pass(1000);
    assert_eq!(engine.waiting(), "late remind t");
    engine.pass(1000);
    assert_eq!(engine.waiting(), "escalate remind");
    engine.start(json!({})).unwrap();
    engine.complete("t");
    assert_eq!(engine.waiting(), "after");
}

#[test]
fn a_failing_job_is_retried_on_its_cycle_and_then_raises_an_incident() {
    let task = r#"<serviceTask id="s" c:expression="${missing}" c:asyncBefore="true"><extensionElements>
        <c:failedJobRetryTimeCycle>R2/PT1M</c:failedJobRetryTimeCycle></extensionElements></serviceTask>"#;
    let mut engine = Engine::started(&process("p", task, &["start > s > after"]), json!({}));
    engine.pass(0);
    assert_eq!(engine.at("s").wakes_at(), Some(engine.now.plus_millis(60_000)));
    engine.pass(60_000);
    assert_eq!(engine.open_incidents(), ["s"]);
    assert!(engine.at("s").attempts().unwrap().error_message.as_ref().unwrap().contains("missing"));

    let repair =
        Action::ChangeVariables { set: assignments(json!({"missing": 1})), delete: vec![], reach: Reach::Local };
    engine.apply(engine.root, repair).unwrap();
    engine.apply(engine.at("s").id, Action::SetRetries(1)).unwrap();
    engine.pass(0);
    assert_eq!((engine.waiting(), engine.open_incidents(), engine.times_completed("s")), ("after".into(), vec![], 1));
}
