//! What must hold after every step, whatever the model.

use std::collections::{BTreeMap, BTreeSet};

use ontide_engine::*;

use crate::harness::Engine;

pub fn check(engine: &Engine) {
    let state = &engine.state;
    for token in engine.live() {
        let instance = &state.instances[&token.instance];
        assert!(instance.end.is_none(), "{token:?} outlives its instance");
        assert_eq!(token.suspended, instance.suspended, "{token:?}");
        assert!(
            token.scope == token.instance || state.existing_token(token.scope).unwrap().is_live(),
            "{token:?} is an orphan"
        );
        match &token.wait {
            Wait::Nothing => panic!("{token:?} waits for nothing"),
            Wait::SubProcess(scope) => check_counters(state, token.id, scope),
            Wait::Call(called) => {
                assert!(state.instances[called].end.is_none(), "{token:?} waits for an ended instance")
            }
            _ => {}
        }
        if let Some(attempts) = token.attempts() {
            assert_eq!(attempts.incident.is_some(), attempts.retries == Some(0), "{token:?}");
        }
    }
    for instance in state.instances.values().filter(|instance| instance.end.is_none()) {
        check_counters(state, instance.id, &instance.scope);
        assert!(instance.caller.is_none_or(|caller| state.existing_token(caller.token).unwrap().is_live()));
    }
    for incident in state.incidents.values().filter(|incident| incident.closed.is_none()) {
        assert!(state.existing_token(incident.token).unwrap().is_live(), "{incident:?} is an orphan");
    }
    check_audit(engine);
}

fn check_counters(state: &Changes, id: Id, scope: &Scope) {
    let mut tokens = state.tokens(id).unwrap();
    tokens.retain(|token| token.job().is_none_or(|job| job.purpose != Purpose::BoundaryTimer));
    assert!(!tokens.is_empty(), "the scope {id} is empty, but has not ended");
    assert_eq!(scope.tokens as usize, tokens.len());
    let mut filled = BTreeMap::<_, BTreeSet<_>>::new();
    for token in &tokens {
        token.join_flow().into_iter().for_each(|flow| _ = filled.entry(&token.element).or_default().insert(flow));
    }
    let counted: BTreeMap<_, _> = scope.joins.iter().map(|join| (&join.element, join.filled as usize)).collect();
    assert_eq!(counted, filled.into_iter().map(|(element, flows)| (element, flows.len())).collect());
}

/// The trail starts and ends each activity once, as its record has it.
fn check_audit(engine: &Engine) {
    let mut told = BTreeMap::<Id, (u32, u32)>::new();
    for (subject, event) in engine.state.audit[&engine.root].iter().flat_map(|entry| entry.events(engine.root)) {
        match event {
            Event::ActivityStarted { .. } => told.entry(subject).or_default().0 += 1,
            Event::ActivityEnded { .. } => told.entry(subject).or_default().1 += 1,
            _ => {}
        }
    }
    let activities = engine.state.all_tokens().filter(|token| token.is_activity());
    assert_eq!(told, activities.map(|token| (token.id, (1, u32::from(!token.is_live())))).collect());
}
