//! One command on its way through the commit loop.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use ontide_engine::{
    Action, Catalog, Changes, Command, Context, Definition, Error, Held, Id, Instance, View, visible_variables,
};
use ontide_expr::Name;
use tokio::sync::oneshot;

/// What the caller wants to see of the state just after its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Nothing,
    /// The instance that is the command's target.
    Instance,
    /// That too, if the target is one, and the variables that the target sees.
    Variables,
}

#[derive(Debug, Default)]
pub struct Receipt {
    pub instance: Option<(Instance, Arc<Definition>)>,
    pub variables: Vec<(Name, Held)>,
}

pub(crate) struct Work {
    pub(crate) command: Command,
    wanted: Wanted,
    /// `None` for what the engine does by itself.
    reply: Option<oneshot::Sender<Result<Receipt, Error>>>,
    /// Set when it comes back from a side thread.
    pub(crate) prepared: Option<Box<Prepared>>,
}

/// The outcome of a step that ran outside the transaction.
pub(crate) struct Prepared {
    /// Of the root that it read. `None` if it made the root.
    pub(crate) revision: Option<u64>,
    pub(crate) outcome: Result<Changes, Error>,
}

impl Work {
    pub(crate) fn new(command: Command, wanted: Wanted, reply: oneshot::Sender<Result<Receipt, Error>>) -> Self {
        Self { command, wanted, reply: Some(reply), prepared: None }
    }

    pub(crate) fn unasked(target: Id, action: Action) -> Self {
        Self { command: Command { target, action }, wanted: Wanted::Nothing, reply: None, prepared: None }
    }

    pub(crate) fn root(&self) -> Id {
        self.command.target.root()
    }

    /// A bug that one instance provokes must not stop the others.
    pub(crate) fn step(&self, context: Context<'_>) -> Result<Changes, Error> {
        let crashed = |_| Err(Error::storage("the step met a bug in Ontide, which the server's log shows"));
        catch_unwind(AssertUnwindSafe(|| ontide_engine::step(context, &self.command))).unwrap_or_else(crashed)
    }

    pub(crate) fn receipt(&self, after: &dyn View, catalog: &dyn Catalog) -> Result<Receipt, Error> {
        let target = self.command.target;
        let instance = if self.wanted == Wanted::Nothing { None } else { after.instance(target)? };
        let variables = match (self.wanted, &instance) {
            (Wanted::Variables, Some(_)) => after.variables(target)?,
            (Wanted::Variables, None) => visible_variables(after, &after.existing_token(target)?)?,
            _ => Vec::new(),
        };
        let instance = instance
            .map(|found| catalog.definition(found.definition).map(|definition| (found, definition)))
            .transpose()?;
        Ok(Receipt {
            instance,
            variables: variables.into_iter().map(|variable| (variable.name, variable.value)).collect(),
        })
    }

    pub(crate) fn answer(self, result: Result<Receipt, Error>) {
        if let Some(reply) = self.reply {
            // A caller that has left misses nothing that it could not read later.
            let _ = reply.send(result);
        }
    }
}

pub(crate) fn revision(view: &dyn View, root: Id) -> Result<Option<u64>, Error> {
    Ok(view.instance(root)?.map(|instance| instance.revision))
}
