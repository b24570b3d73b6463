use std::sync::Arc;

use ontide_engine::*;
use ontide_expr::{Time, Value};
use serde_json::{Value as Json, json};

/// A BPMN process that starts at `start`. Each of `flows` is a path such as `a > b > c`, with `? condition` for its
/// first flow. The flow from `a` to `b` has the id `a-b`. Names that `elements` does not declare are user tasks.
pub fn process(id: &str, elements: &str, flows: &[&str]) -> String {
    format!(r#"<process id="{id}" isExecutable="true"><startEvent id="start"/>{}</process>"#, scope(elements, flows))
}

/// The content of a process or sub-process, written as for [`process`].
pub fn scope(elements: &str, flows: &[&str]) -> String {
    let mut xml = elements.to_owned();
    for line in flows {
        let (path, mut condition) =
            line.split_once('?').map_or((*line, None), |(path, test)| (path, Some(test.trim())));
        let names: Vec<_> = path.split('>').map(str::trim).collect();
        for name in &names {
            if *name != "start" && !xml.contains(&format!(r#" id="{name}""#)) {
                xml += &format!(r#"<userTask id="{name}"/>"#);
            }
        }
        for pair in names.windows(2) {
            let test = condition
                .take()
                .map(|test| format!("<conditionExpression><![CDATA[${{{test}}}]]></conditionExpression>"));
            let (from, to, test) = (pair[0], pair[1], test.unwrap_or_default());
            xml +=
                &format!(r#"<sequenceFlow id="{from}-{to}" sourceRef="{from}" targetRef="{to}">{test}</sequenceFlow>"#);
        }
    }
    xml
}

pub fn external(id: &str) -> String {
    format!(r#"<serviceTask id="{id}" c:type="external" c:topic="{id}"/>"#)
}

pub fn timer(duration: &str) -> String {
    format!("<timerEventDefinition><timeDuration>{duration}</timeDuration></timerEventDefinition>")
}

pub fn assignments(variables: Json) -> Vec<Assignment> {
    let variables = variables.as_object().into_iter().flatten();
    variables.map(|(name, value)| Assignment::new(name.as_str(), Value::from_json(value.clone()))).collect()
}

pub struct Engine {
    pub state: Changes,
    pub now: Time,
    /// The root that was started last.
    pub root: Id,
    pub budget: Budget,
    definitions: Vec<Arc<Definition>>,
    steps: u64,
}

impl Engine {
    pub fn with(processes: &str) -> Self {
        Self::reading(&format!(
            r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn">
            {processes}</definitions>"#
        ))
    }

    pub fn reading(file: &str) -> Self {
        let package = ontide_formats::read(file.as_bytes()).unwrap();
        assert_eq!(package.errors().map(|error| error.describe("model")).collect::<Vec<_>>(), [""; 0]);
        let now = Time(1_900_000_000_000);
        let definitions = package.processes.into_iter().zip(0..).map(|(process, number)| {
            let info = DefinitionInfo::new(&process, DefinitionNumber(number), 1, (Id::MIN, now, "model"));
            Arc::new(Definition { info, process })
        });
        Self {
            state: Changes::default(),
            now,
            root: Id::MIN,
            budget: Budget::Full,
            definitions: definitions.collect(),
            steps: 0,
        }
    }

    /// Starts the first process of the file.
    pub fn started(processes: &str, variables: Json) -> Self {
        let mut engine = Self::with(processes);
        engine.start(variables).unwrap();
        engine
    }

    pub fn start(&mut self, variables: Json) -> Result<(), Error> {
        self.root = Id::new_root(self.now, self.steps);
        let definition = Selector::Latest(self.definitions[0].info.key.clone());
        let start = Start { definition, business_key: None, variables: assignments(variables), as_form: false };
        self.apply(self.root, Action::Start(start))
    }

    pub fn apply(&mut self, target: Id, action: Action) -> Result<(), Error> {
        let changes = self.step_on(&self.state, target, action)?;
        self.absorb(changes);
        Ok(())
    }

    pub fn step_on(&self, view: &dyn View, target: Id, action: Action) -> Result<Changes, Error> {
        let context = Context { view, catalog: self, now: self.now, seed: self.steps, budget: self.budget };
        step(context, &Command { target, action })
    }

    pub fn absorb(&mut self, changes: Changes) {
        self.state.absorb(changes);
        self.steps += 1;
    }

    pub fn live(&self) -> impl Iterator<Item = &Token> {
        self.state.all_tokens().filter(|token| token.is_live() && token.id.root() == self.root)
    }

    pub fn at(&self, element: &str) -> Token {
        let token = self.live().filter(|token| token.element == element && !matches!(token.wait, Wait::Loop(_))).last();
        token.unwrap_or_else(|| panic!("no token is at {element}, only at {}", self.waiting())).clone()
    }

    /// The elements of all live tokens, sorted and separated by spaces.
    pub fn waiting(&self) -> String {
        let mut elements: Vec<_> = self.live().map(|token| token.element.as_str()).collect();
        elements.sort_unstable();
        elements.join(" ")
    }

    pub fn try_complete(&mut self, element: &str, variables: Json) -> Result<(), Error> {
        self.apply(self.at(element).id, Action::CompleteUserTask { variables: assignments(variables), as_form: false })
    }

    /// Completes user tasks, named with spaces between them.
    pub fn complete(&mut self, elements: &str) {
        elements.split(' ').for_each(|element| self.try_complete(element, json!({})).unwrap());
    }

    pub fn lock(&mut self, element: &str, worker: &str, millis: u64) -> Result<(), Error> {
        self.apply(self.at(element).id, Action::Lock { worker: worker.into(), millis })
    }

    pub fn report(&mut self, element: &str, worker: &str, report: Report) -> Result<(), Error> {
        self.apply(self.at(element).id, Action::Report { worker: worker.into(), report })
    }

    /// Moves the clock, and does all that is due by then.
    pub fn pass(&mut self, millis: u64) {
        self.now = self.now.plus_millis(millis);
        while let Some(id) = self.next_due() {
            self.apply(id, Action::Wake).unwrap();
        }
    }

    pub fn next_due(&self) -> Option<Id> {
        let wakes = self.state.all_tokens().filter_map(|token| Some((token.wakes_at()?, token.id)));
        wakes.min().filter(|(time, _)| *time <= self.now).map(|(_, id)| id)
    }

    pub fn variables(&self, scope: Id) -> Json {
        let variables = self.state.variables(scope).unwrap().into_iter();
        variables
            .map(|variable| (variable.name.to_string(), self.state.value(variable.value).unwrap().to_json()))
            .collect()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.state.instances[&self.root].end.map(|end| end.outcome)
    }

    pub fn open_incidents(&self) -> Vec<&str> {
        self.state
            .incidents
            .values()
            .filter(|incident| incident.closed.is_none())
            .map(|incident| incident.element.as_str())
            .collect()
    }

    pub fn times_completed(&self, element: &str) -> usize {
        let is_completed =
            |token: &&Token| token.is_activity() && token.end.is_some_and(|end| end.outcome == Outcome::Completed);
        self.state.all_tokens().filter(is_completed).filter(|token| token.element == element).count()
    }
}

impl Catalog for Engine {
    fn definition(&self, number: DefinitionNumber) -> Result<Arc<Definition>, Error> {
        Ok(Arc::clone(&self.definitions[number.0 as usize]))
    }

    fn select(&self, selector: &Selector) -> Result<Arc<Definition>, Error> {
        let (Selector::Latest(key) | Selector::Deployment(key, _)) = selector else { panic!("unexpected {selector}") };
        self.definitions
            .iter()
            .find(|found| found.info.key == *key)
            .cloned()
            .ok_or_else(|| Error::not_found("process", key))
    }
}
