//! External tasks, which workers fetch by topic.
//!
//! offered → locked → completed, or failed → paused → offered, or expired → offered (which costs no retry)

use ontide_expr::{Name, Reach};

use super::{Place, Step, check_name, require_active};
use crate::{Attempts, Error, Event, ExternalTask, Id, Report, Results, Token, View, Wait};

impl Step<'_> {
    pub(super) fn open_external_task(
        &mut self,
        place: &Place,
        token: Id,
        task: &ontide_model::ExternalTask,
    ) -> Result<Wait, Error> {
        Ok(Wait::Worker(Box::new(ExternalTask {
            topic: self.name(place, token, "topic", &task.topic)?,
            priority: self.priority(place, token, task.priority.as_ref())?.unwrap_or(0),
            worker: None,
            lock_until: None,
            withheld: false,
            attempts: Attempts::default(),
        })))
    }

    pub(super) fn lock(&mut self, id: Id, worker: &Name, millis: u64) -> Result<(), Error> {
        check_name("worker id", worker).map_err(Error::Refused)?;
        let mut token = self.open_task(id)?;
        require_active(&token)?;
        let (now, task) = (self.context.now, task_mut(&mut token));
        let is_locked = task.withheld && task.lock_until > Some(now);
        if let Some(other) = task.worker.as_ref().filter(|other| is_locked && *other != worker) {
            return Err(Error::Refused(format!("the external task {id} is locked by the worker '{other}'")));
        }
        let until = now.plus_millis(millis);
        (task.worker, task.lock_until, task.withheld) = (Some(worker.clone()), Some(until), true);
        self.record(id, Event::Locked { worker: worker.clone(), until });
        self.put(token);
        Ok(())
    }

    pub(super) fn unlock(&mut self, id: Id, only_from: Option<&Name>) -> Result<(), Error> {
        let mut token = self.open_task(id)?;
        let task = task_mut(&mut token);
        if task.worker.is_some() && only_from.is_none_or(|worker| task.worker.as_ref() == Some(worker)) {
            (task.worker, task.lock_until, task.withheld) = (None, None, false);
            self.record(id, Event::Unlocked);
            self.put(token);
        }
        Ok(())
    }

    pub(super) fn offer_again(&mut self, mut token: Token) {
        task_mut(&mut token).withheld = false;
        self.record(token.id, Event::OfferedAgain);
        self.put(token);
    }

    pub(super) fn report(&mut self, id: Id, worker: &Name, report: &Report) -> Result<(), Error> {
        let mut token = self.open_task(id)?;
        match &task_mut(&mut token).worker {
            Some(holder) if holder == worker => require_active(&token)?,
            holder => {
                let holder = holder.as_ref().map_or_else(|| "nobody".into(), |holder| format!("'{holder}'"));
                return Err(Error::Refused(format!("the external task {id} is locked by {holder}, not by '{worker}'")));
            }
        }
        match report {
            Report::StillWorking { millis } => self.extend_lock(token, *millis),
            Report::Completed(results) => {
                self.open_root()?;
                self.resume(&token)?;
                self.put_results(token, results)
            }
            Report::Error(error) => self.open_root().and_then(|()| self.throw(token, error)),
            Report::Failed(failure) => {
                self.open_root()?;
                let task = task_mut(&mut token);
                task.lock_until = Some(self.context.now.plus_millis(failure.pause_millis));
                task.withheld = failure.pause_millis > 0;
                self.put_results(token, &failure.results)?;
                let token = self.state.existing_token(id)?;
                self.fail(token, failure.message.as_deref(), failure.details.as_deref(), failure.retries)
            }
        }
    }

    fn extend_lock(&mut self, mut token: Token, millis: u64) -> Result<(), Error> {
        let (id, now, task) = (token.id, self.context.now, task_mut(&mut token));
        if !task.withheld || task.lock_until < Some(now) {
            return Err(Error::Refused(format!("the lock on the external task {id} has expired")));
        }
        let until = now.plus_millis(millis);
        task.lock_until = Some(until);
        self.record(id, Event::LockExtended { until });
        self.put(token);
        Ok(())
    }

    fn put_results(&mut self, token: Token, results: &Results) -> Result<(), Error> {
        let (instance, id) = (token.instance, token.id);
        self.put(token);
        self.assign_all(instance, id, &results.variables, Reach::Visible)?;
        self.assign_all(instance, id, &results.local_variables, Reach::Local)
    }

    fn open_task(&self, id: Id) -> Result<Token, Error> {
        self.target(id, "open external task", |token| token.external_task().is_some())
    }
}

fn task_mut(token: &mut Token) -> &mut ExternalTask {
    let Wait::Worker(task) = &mut token.wait else { unreachable!("only external tasks come here") };
    task
}
