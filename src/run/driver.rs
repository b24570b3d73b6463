//! Does whatever one root instance waits for, until it ends or nothing more can be done.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use anyhow::{Context, Result};
use ontide_engine::{Action, Assignment, Command, Error, Id, Purpose, Report, Results, Start, Token, View};
use ontide_expr::{Name, Value};
use ontide_runtime::{Runtime, Wanted, now};
use ontide_store::{
    Operator, Query,
    schema::{LIVE_TOKENS, token},
};

use super::{prompt, trail::Trail};
use crate::output::diagnose;

const WORKER: Name = Name::new_static("ontide-run");
const LOCK_MILLIS: u64 = 60_000;
/// Defaults give the same answer every time, so a loop that needs another answer would never end.
const MAX_AUTOMATIC_VISITS: u32 = 1000;
const PAUSE: Duration = Duration::from_millis(2);

pub(super) enum Ending {
    Completed,
    Failed(String),
    Waiting(String),
}

pub(super) struct Driver<'a> {
    runtime: &'a Runtime,
    is_automatic: bool,
    visits: HashMap<Name, u32>,
    pub(super) root: Id,
    pub(super) trail: Trail,
}

impl<'a> Driver<'a> {
    pub(super) async fn start(runtime: &'a Runtime, start: Start, is_automatic: bool) -> Result<Self> {
        let (instance, _) =
            runtime.start_instance(start, Wanted::Instance).await?.instance.context("nothing started")?;
        Ok(Self { runtime, is_automatic, visits: HashMap::new(), root: instance.id, trail: Trail::new(instance.id) })
    }

    pub(super) async fn drive(&mut self) -> Result<Ending> {
        loop {
            let root = self.root;
            let in_root = [
                token::SCOPE.compared(Operator::AtLeast, root),
                token::SCOPE.compared(Operator::AtMost, root.last_of_root()),
            ];
            let mut tokens =
                self.runtime.read(|snapshot| snapshot.store.list(&LIVE_TOKENS, &Query::matching(in_root))).await?;
            tokens.sort_by_key(|token| token.id);
            self.trail.catch_up(self.runtime).await?;
            if let Some(ending) = self.advance(&tokens).await? {
                self.trail.catch_up(self.runtime).await?;
                return Ok(ending);
            }
        }
    }

    pub(super) async fn variables(&self) -> Result<Vec<(Name, Value)>> {
        let root = self.root;
        let variables = self.runtime.read(move |snapshot| snapshot.store.variables(root)).await?;
        Ok(self.runtime.load(variables.into_iter().map(|variable| (variable.name, variable.value)).collect()).await?)
    }

    /// Work that is due comes first, then tasks, and timers only when nothing else is left.
    async fn advance(&mut self, tokens: &[Token]) -> Result<Option<Ending>> {
        if tokens.is_empty() {
            return Ok(Some(self.trail.uncaught_error.take().map_or(Ending::Completed, Ending::Failed)));
        }
        if let Some(attempts) = tokens.iter().filter_map(Token::attempts).find(|attempts| attempts.incident.is_some()) {
            return Ok(Some(Ending::Failed(attempts.error_message.clone().unwrap_or_default())));
        }
        let next_job = tokens.iter().filter_map(|token| Some((token.job()?, token))).min_by_key(|(job, _)| job.due);
        if next_job.is_some_and(|(job, _)| job.due <= now()) {
            tokio::time::sleep(PAUSE).await;
            return Ok(None);
        }
        let tasks: Vec<_> =
            tokens.iter().filter(|token| token.user_task().is_some() || token.external_task().is_some()).collect();
        // Many tasks at one element in the same round are branches, not a loop.
        let elements: BTreeMap<_, _> =
            tasks.iter().filter(|_| self.is_automatic).map(|&task| (&task.element, task)).collect();
        for task in elements.into_values() {
            if let Some(ending) = self.count_visit(task).await? {
                return Ok(Some(ending));
            }
        }
        for task in &tasks {
            if let Some(ending) = self.perform(task).await? {
                return Ok(Some(ending));
            }
        }
        match next_job {
            _ if !tasks.is_empty() => Ok(None),
            Some((_, token)) if self.is_automatic => match self.count_visit(token).await? {
                None => settled(self.execute(token, Action::RunJob).await),
                ending => Ok(ending),
            },
            Some((job, token)) => {
                let what =
                    if matches!(job.purpose, Purpose::Timer | Purpose::BoundaryTimer) { "timer" } else { "retry of" };
                diagnose(format!("waiting until {} for the {what} '{}'", job.due, token.element));
                tokio::time::sleep(Duration::from_millis((job.due.0 - now().0).try_into().unwrap_or(0)) + PAUSE).await;
                Ok(None)
            }
            None => {
                let join = tokens.iter().find(|token| token.join_flow().is_some()).unwrap_or(&tokens[0]);
                Ok(Some(Ending::Waiting(format!("'{}' waits for a token that can never come", join.element))))
            }
        }
    }

    async fn perform(&mut self, task: &Token) -> Result<Option<Ending>> {
        let id = task.id;
        let read = self.runtime.read(move |snapshot| {
            let open = snapshot.store.token(id)?.filter(Token::is_live).ok_or_else(|| Error::not_found("task", id))?;
            let definition = snapshot.catalog.definition(open.definition)?;
            Ok((ontide_engine::form(snapshot.context(), &open)?, definition))
        });
        let (form, definition) = match read.await {
            Ok(found) => found,
            Err(error) => return settled(Err(error)),
        };
        if self.is_automatic {
            let defaults = form.into_iter().filter(|(field, value)| !field.read_only && *value != Value::Null);
            let defaults = defaults.map(|(field, value)| Assignment::new(field.name, value));
            return settled(self.complete(task, defaults.collect()).await);
        }
        self.trail.catch_up(self.runtime).await?;
        let label = definition.process.graph.node(&task.element).map_or(&task.element, |node| node.label());
        prompt::introduce(task, label);
        let mut has_failed = false;
        loop {
            let Some(answers) = prompt::ask_task(&form, has_failed)? else {
                return Ok(Some(Ending::Waiting(format!(
                    "'{label}' needs an answer; give one on standard input, or use --auto"
                ))));
            };
            match self.complete(task, answers).await {
                Err(error @ (Error::Failed { .. } | Error::Refused(_))) => diagnose(error),
                other => return settled(other),
            }
            has_failed = true;
        }
    }

    async fn count_visit(&mut self, token: &Token) -> Result<Option<Ending>> {
        let visits = self.visits.entry(token.element.clone()).or_default();
        *visits += 1;
        if *visits <= MAX_AUTOMATIC_VISITS {
            return Ok(None);
        }
        let number = token.definition;
        let definition = self.runtime.read(move |snapshot| snapshot.catalog.definition(number)).await?;
        let maximum = definition.process.graph.node(&token.element).and_then(|node| node.repeat.as_ref()?.maximum);
        let advice = "if its defaults do not leave the loop, set a variable with --var or run without --auto";
        let reason = format!("'{}' came round {} times; {advice}", token.element, *visits - 1);
        Ok(maximum.is_none_or(|maximum| *visits > maximum).then_some(Ending::Waiting(reason)))
    }

    async fn complete(&self, task: &Token, variables: Vec<Assignment>) -> Result<(), Error> {
        if task.user_task().is_some() {
            return self.execute(task, Action::CompleteUserTask { variables, as_form: false }).await;
        }
        self.execute(task, Action::Lock { worker: WORKER, millis: LOCK_MILLIS }).await?;
        let report = Report::Completed(Results { variables, local_variables: Vec::new() });
        self.execute(task, Action::Report { worker: WORKER, report }).await
    }

    async fn execute(&self, token: &Token, action: Action) -> Result<(), Error> {
        self.runtime.execute(Command { target: token.id, action }, Wanted::Nothing).await.map(drop)
    }
}

/// A task or job that has gone was overtaken by a timer or by another branch, and the run goes on.
fn settled(result: Result<(), Error>) -> Result<Option<Ending>> {
    match result {
        Ok(()) | Err(Error::NotFound(_)) => Ok(None),
        Err(error @ Error::Storage(_)) => Err(error.into()),
        Err(error) => Ok(Some(Ending::Failed(error.to_string()))),
    }
}
