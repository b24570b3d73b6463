//! A step costs what it changes, and never more than its budget. Cost is counted in records, not timed.

use std::{cell::Cell, sync::Arc};

use ontide_engine::*;
use ontide_expr::Value;
use serde_json::json;

use crate::harness::*;

struct Counting<'a> {
    state: &'a Changes,
    records: Cell<usize>,
}

impl Counting<'_> {
    fn count<T>(&self, records: Result<T, Error>, size: fn(&T) -> usize) -> Result<T, Error> {
        records.inspect(|records| self.records.set(self.records.get() + size(records)))
    }
}

impl View for Counting<'_> {
    fn instance(&self, id: Id) -> Result<Option<Instance>, Error> {
        self.count(self.state.instance(id), |_| 1)
    }

    fn token(&self, id: Id) -> Result<Option<Token>, Error> {
        self.count(self.state.token(id), |_| 1)
    }

    fn tokens(&self, scope: Id) -> Result<Vec<Token>, Error> {
        self.count(self.state.tokens(scope), |tokens| tokens.len() + 1)
    }

    fn next_on_flow(&self, scope: Id, flow: &str, after: Id) -> Result<Option<Token>, Error> {
        self.count(self.state.next_on_flow(scope, flow, after), |_| 1)
    }

    fn variable(&self, scope: Id, name: &str) -> Result<Option<Variable>, Error> {
        self.count(self.state.variable(scope, name), |_| 1)
    }

    fn variables(&self, scope: Id) -> Result<Vec<Variable>, Error> {
        self.count(self.state.variables(scope), |variables| variables.len() + 1)
    }

    fn incident(&self, id: Id) -> Result<Option<Incident>, Error> {
        self.count(self.state.incident(id), |_| 1)
    }

    fn large_value(&self, _: Id) -> Result<Option<Arc<Value>>, Error> {
        panic!("nothing here uses the large value")
    }
}

#[test]
fn finishing_a_branch_does_not_read_or_write_the_others() {
    const BRANCHES: usize = 1000;
    for gateway in ["parallelGateway", "inclusiveGateway"] {
        let flows: Vec<_> = (0..BRANCHES).map(|branch| format!("fork > t{branch} > join")).collect();
        let flows: Vec<_> = flows.iter().map(String::as_str).chain(["start > fork"]).collect();
        let model = process("p", &format!(r#"<{gateway} id="fork"/><{gateway} id="join"/>"#), &flows);
        let mut engine = Engine::started(&model, json!({"large": "x".repeat(100_000)}));
        let (mut read, mut written) = (0, 0);
        for task in engine.live().map(|token| token.id).collect::<Vec<_>>() {
            let view = Counting { state: &engine.state, records: Cell::new(0) };
            let completion = Action::CompleteUserTask { variables: assignments(json!({"last": 1})), as_form: false };
            let changes = engine.step_on(&view, task, completion).unwrap();
            read += view.records.get();
            written += changes.all_tokens().count();
            engine.absorb(changes);
        }
        assert_eq!(engine.outcome(), Some(Outcome::Completed));
        assert!(read < 30 * BRANCHES && written < 4 * BRANCHES, "{gateway}: {read} read, {written} written");
    }
}

#[test]
fn an_endless_cycle_asks_for_the_full_budget_and_then_fails() {
    let mut engine = Engine::with(&process("p", r#"<task id="a"/><task id="b"/>"#, &["start > a > b > a"]));
    engine.budget = Budget::Inline;
    assert_eq!(engine.start(json!({})), Err(Error::OverBudget));
    engine.budget = Budget::Full;
    assert!(engine.start(json!({})).unwrap_err().to_string().contains("endless loop"));
}

#[test]
fn a_cycle_that_floods_a_join_or_copies_data_is_stopped() {
    let gateways = r#"<task id="t"/><parallelGateway id="fork"/><parallelGateway id="join"/>"#;
    let flood = process("p", gateways, &["start > t > fork > join", "fork > t", "never > join"]);
    assert!(Engine::with(&flood).start(json!({})).unwrap_err().to_string().contains("endless loop"));

    let call = r#"<callActivity id="call" calledElement="child"><extensionElements><c:in variables="all"/></extensionElements></callActivity>"#;
    let copying = process("p", call, &["start > call > call"]) + &process("child", "", &[]);
    assert!(Engine::with(&copying).start(json!({"text": "x".repeat(3900)})).unwrap_err().to_string().contains("MiB"));
}

#[test]
fn a_mapping_passes_a_large_value_by_reference() {
    let task = r#"<task id="t"><extensionElements><c:inputOutput><c:inputParameter name="inner">${large}</c:inputParameter>
        <c:outputParameter name="copy">${inner}</c:outputParameter></c:inputOutput></extensionElements></task>"#;
    let engine = Engine::started(&process("p", task, &["start > t"]), json!({"large": "x".repeat(100_000)}));
    assert_eq!((engine.state.variables.len(), engine.state.large_values.len()), (3, 1));
}
