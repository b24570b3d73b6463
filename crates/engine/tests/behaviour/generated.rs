//! Random well-structured models under random commands. Such a model is sound, so every run must be able to end.

use fastrand::Rng;
use ontide_engine::*;
use serde_json::json;

use crate::{harness::*, invariants};

struct Generator {
    random: Rng,
    count: u32,
    called: String,
}

#[derive(Default)]
struct Draft {
    elements: String,
    flows: Vec<String>,
}

impl Draft {
    fn xml(&self) -> String {
        scope(&self.elements, &self.flows.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

impl Generator {
    fn node(&mut self, draft: &mut Draft, tag: &str, attributes: &str, content: &str) -> String {
        self.count += 1;
        let id = format!("n{}", self.count);
        let asynchronous = [r#"c:asyncBefore="true""#, r#"c:asyncAfter="true""#].get(self.random.usize(..12));
        let asynchronous = asynchronous.filter(|_| tag != "boundaryEvent").unwrap_or(&"");
        draft.elements += &format!(r#"<{tag} id="{id}" {attributes} {asynchronous}>{content}</{tag}>"#);
        id
    }

    /// Adds a piece with one way in and one way out, and gives those.
    fn block(&mut self, draft: &mut Draft, depth: u32) -> (String, String) {
        match self.random.u32(..if depth == 0 { 1 } else { 6 }) {
            0 | 1 => self.guarded_activity(draft, depth),
            2 => {
                let (first, second) = (self.block(draft, depth - 1), self.block(draft, depth - 1));
                draft.flows.push(format!("{} > {}", first.1, second.0));
                (first.0, second.1)
            }
            choice => {
                let tag = ["parallelGateway", "exclusiveGateway", "inclusiveGateway"][choice as usize - 3];
                let (split, join) = (self.node(draft, tag, "", ""), self.node(draft, tag, "", ""));
                for branch in (0..self.random.u32(2..4)).rev() {
                    let (entry, exit) = self.block(draft, depth - 1);
                    let condition =
                        if branch == 0 || choice == 3 { "" } else { ["? a", "? b", "? !a"][self.random.usize(..3)] };
                    draft.flows.extend([format!("{split} > {entry} {condition}"), format!("{exit} > {join}")]);
                }
                (split, join)
            }
        }
    }

    fn guarded_activity(&mut self, draft: &mut Draft, depth: u32) -> (String, String) {
        let activity = self.activity(draft, depth);
        let host = format!(r#"attachedToRef="{activity}""#);
        let event = match self.random.u32(..6) {
            0 => self.node(draft, "boundaryEvent", &host, &timer("PT3S")),
            1 => self.node(draft, "boundaryEvent", &host, "<errorEventDefinition/>"),
            2 => {
                self.node(draft, "boundaryEvent", &format!(r#"{host} cancelActivity="false""#), &timer("PT1S"));
                return (activity.clone(), activity);
            }
            _ => return (activity.clone(), activity),
        };
        let merge = self.node(draft, "exclusiveGateway", "", "");
        draft.flows.extend([format!("{activity} > {merge}"), format!("{event} > {merge}")]);
        (activity, merge)
    }

    fn activity(&mut self, draft: &mut Draft, depth: u32) -> String {
        let repeat = if self.random.u32(..6) == 0 { r#"<standardLoopCharacteristics loopMaximum="2"/>"# } else { "" };
        match self.random.u32(..if depth == 0 { 3 } else { 7 }) {
            0 => self.node(draft, "userTask", "", repeat),
            1 => self.node(draft, "serviceTask", r#"c:type="external" c:topic="work""#, repeat),
            2 => self.node(draft, "task", "", repeat),
            3 | 4 => {
                let content = self.content(depth - 1);
                self.node(draft, "subProcess", "", &format!("{repeat}{content}"))
            }
            _ => {
                let (content, key) = (self.content(depth - 1), format!("p{}", self.count));
                self.called += &format!(r#"<process id="{key}" isExecutable="true">{content}</process>"#);
                let inputs = r#"<extensionElements><c:in variables="all"/></extensionElements>"#;
                self.node(draft, "callActivity", &format!(r#"calledElement="{key}""#), &format!("{inputs}{repeat}"))
            }
        }
    }

    fn content(&mut self, depth: u32) -> String {
        let mut draft = Draft::default();
        let start = self.node(&mut draft, "startEvent", "", "");
        let (entry, exit) = self.block(&mut draft, depth);
        let ending =
            ["<terminateEventDefinition/>", r#"<errorEventDefinition errorRef="fault"/>"#].get(self.random.usize(..5));
        let end = self.node(&mut draft, "endEvent", "", ending.unwrap_or(&""));
        draft.flows.extend([format!("{start} > {entry}"), format!("{exit} > {end}")]);
        draft.xml()
    }
}

fn random_action(random: &mut Rng, token: &Token) -> (Id, Action) {
    let worker = || "worker".into();
    let report = |report| Action::Report { worker: worker(), report };
    let variables = assignments(
        json!({"a": random.bool(), "b": if random.u32(..8) == 0 { json!("no flag") } else { json!(true) }}),
    );
    let action = match random.u32(..40) {
        0 => return (token.instance, Action::SetSuspended(true)),
        1..=5 => return (token.instance, Action::SetSuspended(false)),
        6 if random.bool() => return (token.instance, Action::Cancel { reason: None }),
        7..=9 => Action::SetRetries(random.u32(..2)),
        10..=12 => {
            report(Report::Failed(WorkerFailure { retries: random.u32(..2), pause_millis: 500, ..Default::default() }))
        }
        13 => report(Report::Error(BusinessError { code: "fault".into(), message: None, variables })),
        14..=22 => Action::Lock { worker: worker(), millis: 1500 },
        23..=30 => report(Report::Completed(Results { variables, local_variables: Vec::new() })),
        _ if token.job().is_some() => Action::RunJob,
        _ => Action::CompleteUserTask { variables, as_form: false },
    };
    (token.id, action)
}

/// Does every task and job, with data that no condition fails on.
fn finish(engine: &mut Engine) {
    let _ = engine.apply(engine.root, Action::SetSuspended(false));
    loop {
        let next = engine.live().find(|token| token.attempts().is_some() || token.user_task().is_some()).cloned();
        let Some(token) = next else { return };
        for scope in engine.live().map(|token| token.instance).collect::<Vec<_>>() {
            let set = assignments(json!({"b": true}));
            engine
                .apply(scope, Action::ChangeVariables { set, delete: Vec::new(), reach: ontide_expr::Reach::Local })
                .unwrap();
        }
        let action = match token.wait {
            Wait::Job(_) => Action::RunJob,
            Wait::Person(_) => Action::CompleteUserTask { variables: Vec::new(), as_form: false },
            _ => {
                engine.apply(token.id, Action::Lock { worker: "worker".into(), millis: 1 }).unwrap();
                Action::Report { worker: "worker".into(), report: Report::Completed(Results::default()) }
            }
        };
        engine.apply(token.id, action).unwrap();
        invariants::check(engine);
    }
}

/// An error that nothing catches, or a canceled call, takes a token away, and a parallel join may then wait for ever.
fn has_lost_a_token(engine: &Engine) -> bool {
    let mut events = engine.state.audit[&engine.root].iter().flat_map(|entry| entry.events(engine.root));
    events.any(|(_, event)| {
        matches!(event, Event::ErrorThrown { caught: false, .. } | Event::InstanceEnded { outcome: Outcome::Canceled })
    })
}

#[test]
fn invariants_hold_and_every_run_can_end() {
    let mut completed = 0;
    for seed in 0..400 {
        println!("seed {seed}");
        let mut generator = Generator { random: Rng::with_seed(seed), count: 0, called: String::new() };
        let main = generator.content(3);
        let model = format!(r#"<process id="main" isExecutable="true">{main}</process>{}"#, generator.called);
        let (mut engine, mut random) =
            (Engine::started(&model, json!({"a": seed % 2 == 0, "b": true})), generator.random);
        for _ in 0..60 {
            invariants::check(&engine);
            let Some(token) = random.choice(engine.live().cloned().collect::<Vec<_>>()) else { break };
            let (target, action) = random_action(&mut random, &token);
            let result = engine.apply(target, action);
            assert!(!matches!(result, Err(Error::Storage(_) | Error::OverBudget)), "{result:?}");
            if random.u32(..4) == 0 {
                engine.pass(random.u64(..1500));
            }
        }
        finish(&mut engine);
        assert!(engine.outcome().is_some() || has_lost_a_token(&engine), "stuck at {}", engine.waiting());
        completed += usize::from(engine.outcome() == Some(Outcome::Completed));
    }
    assert!(completed > 200, "only {completed} runs completed, so the test shows little");
}
