//! A host with two scopes, for tests.

use std::collections::BTreeMap;

use serde_json::json;

use crate::{Error, Fact, Host, Reach, Time, Value};

#[derive(Default)]
pub struct TestHost {
    pub outer: BTreeMap<String, Value>,
    pub local: BTreeMap<String, Value>,
    /// The names that were asked for, in order.
    pub loaded: Vec<String>,
    pub spent: u64,
    pub budget: Option<u64>,
    pub seed: u64,
}

pub fn date(text: &str) -> Value {
    Value::Date(text.parse().unwrap())
}

impl TestHost {
    pub fn stocked() -> Self {
        let order = json!({"price": 250, "paid": true, "lines": [{"sku": "x1"}], "id": 9007199254740993i64});
        let variables = [
            ("n", Value::Integer(7)),
            ("big", Value::Long(9_007_199_254_740_993)),
            ("half", Value::Double(0.5)),
            ("yes", Value::Boolean(true)),
            ("word", "Card".into()),
            ("金额", Value::Short(12)),
            ("nothing", Value::Null),
            ("due", date("2030-01-31T09:00Z")),
            ("tags", Value::from_json(json!(["a", "b"]))),
            ("order", Value::from_json(order)),
            ("document", Value::Json(r#"{ "a": {"b": [1, 2.5]} }"#.into())),
        ];
        Self { outer: variables.into_iter().map(|(name, value)| (name.into(), value)).collect(), ..Self::default() }
    }

    /// With the budget that a step has on the commit thread.
    pub fn frugal() -> Self {
        Self { budget: Some(500_000), ..Self::stocked() }
    }

    fn scope(&mut self, name: &str, reach: Reach) -> &mut BTreeMap<String, Value> {
        if reach == Reach::Local || self.local.contains_key(name) { &mut self.local } else { &mut self.outer }
    }
}

impl Host for TestHost {
    fn variable(&mut self, name: &str, reach: Reach) -> Result<Option<Value>, Error> {
        self.loaded.push(name.into());
        Ok(self.scope(name, reach).get(name).cloned())
    }

    fn set_variable(&mut self, name: &str, value: Value, reach: Reach) -> Result<(), Error> {
        match name {
            "refused" => return Err(Error::Failed("the host refuses".into())),
            "stopping" => return Err(Error::Stopped),
            _ => self.scope(name, reach).insert(name.into(), value),
        };
        Ok(())
    }

    fn remove_variable(&mut self, name: &str, reach: Reach) -> Result<(), Error> {
        self.scope(name, reach).remove(name);
        Ok(())
    }

    fn fact(&mut self, fact: Fact) -> Result<Value, Error> {
        Ok(Value::String(format!("{fact:?}")))
    }

    fn now(&self) -> Time {
        "2030-01-01T12:00Z".parse().unwrap()
    }

    fn random(&mut self) -> u64 {
        self.seed += 1;
        self.seed
    }

    fn spend(&mut self, operations: u64) -> Result<(), Error> {
        self.spent += operations;
        if self.budget.is_some_and(|budget| self.spent > budget) { Err(Error::Stopped) } else { Ok(()) }
    }
}
