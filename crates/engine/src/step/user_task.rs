//! User tasks: open → assigned ⇄ delegated → completed. Anyone may complete one, as in Camunda 7.

use ontide_expr::{Expression, Name, Reach, Time, Value};

use super::{Place, Step, check_name, require_active};
use crate::{Assignment, Delegation, Error, Event, Id, Token, UserTask, Wait};

const DEFAULT_PRIORITY: i64 = 50;

impl Step<'_> {
    pub(super) fn open_user_task(
        &mut self,
        place: &Place,
        token: Id,
        task: &ontide_model::UserTask,
    ) -> Result<Wait, Error> {
        let node = place.node();
        let assignee = self.text(place, token, task.assignee.as_ref())?.filter(|name| !name.is_empty()).map(Name::from);
        if let Some(name) = &assignee {
            check_name("assignee", name).map_err(|message| place.failed(message))?;
            self.record(token, Event::Assigned { assignee: assignee.clone() });
        }
        Ok(Wait::Person(Box::new(UserTask {
            name: self.text(place, token, task.name.as_ref())?.unwrap_or_else(|| node.label().to_string()),
            description: self.text(place, token, task.description.as_ref())?.or_else(|| node.documentation.clone()),
            assignee,
            candidate_users: self.candidates(place, token, &task.candidate_users)?,
            candidate_groups: self.candidates(place, token, &task.candidate_groups)?,
            due: self.date(place, token, task.due.as_ref())?,
            follow_up: self.date(place, token, task.follow_up.as_ref())?,
            priority: self.priority(place, token, task.priority.as_ref())?.unwrap_or(DEFAULT_PRIORITY),
            form_key: self.text(place, token, task.form_key.as_ref())?,
            owner: None,
            delegation: None,
            updated: None,
        })))
    }

    fn candidates(&mut self, place: &Place, token: Id, lists: &[Expression]) -> Result<Vec<Name>, Error> {
        let mut names = Vec::new();
        for list in lists {
            match self.evaluate(place, token, list)?.to_json() {
                serde_json::Value::Null => {}
                serde_json::Value::Array(items) => {
                    names.extend(items.into_iter().map(|item| Name::from(Value::from_json(item).to_string())));
                }
                other => names.extend(Value::from_json(other).to_string().split(',').map(|name| name.trim().into())),
            }
        }
        names.retain(|name| !name.is_empty());
        names.iter().try_for_each(|name| check_name("candidate", name)).map_err(|message| place.failed(message))?;
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn date(&mut self, place: &Place, token: Id, expression: Option<&Expression>) -> Result<Option<Time>, Error> {
        let Some(expression) = expression else { return Ok(None) };
        let value = self.evaluate(place, token, expression)?;
        self.time_of(place, value)
    }

    pub(super) fn claim(&mut self, id: Id, user: &Name) -> Result<(), Error> {
        match self.user_task(id)?.user_task().and_then(|task| task.assignee.as_ref()) {
            Some(other) if other != user => Err(Error::Claimed(format!("the task {id} is claimed by '{other}'"))),
            _ => self.assign(id, Some(user)),
        }
    }

    pub(super) fn assign(&mut self, id: Id, user: Option<&Name>) -> Result<(), Error> {
        user.map_or(Ok(()), |user| check_name("user id", user)).map_err(Error::Refused)?;
        self.update_user_task(id, |task| {
            task.assignee = user.cloned();
            Event::Assigned { assignee: user.cloned() }
        })
    }

    pub(super) fn delegate(&mut self, id: Id, user: &Name) -> Result<(), Error> {
        check_name("user id", user).map_err(Error::Refused)?;
        self.update_user_task(id, |task| {
            let previous = task.assignee.replace(user.clone());
            task.owner = task.owner.take().or(previous);
            task.delegation = Some(Delegation::Pending);
            Event::Delegated { assignee: user.clone() }
        })
    }

    pub(super) fn hand_back(&mut self, id: Id, variables: &[Assignment]) -> Result<(), Error> {
        self.update_user_task(id, |task| {
            if task.delegation.replace(Delegation::Resolved) == Some(Delegation::Pending) {
                task.assignee = task.owner.clone();
            }
            Event::HandedBack { assignee: task.assignee.clone() }
        })?;
        let instance = self.token_mut(id)?.instance;
        self.assign_all(instance, id, variables, Reach::Visible)
    }

    pub(super) fn complete_user_task(&mut self, id: Id, variables: &[Assignment], as_form: bool) -> Result<(), Error> {
        let token = self.user_task(id)?;
        self.open_root()?;
        if as_form {
            let place = self.place_of(&token)?;
            self.submit_form(&place, id, &place.node().fields, variables)?;
        } else {
            self.assign_all(token.instance, id, variables, Reach::Visible)?;
        }
        self.resume(&token)
    }

    fn update_user_task(&mut self, id: Id, update: impl FnOnce(&mut UserTask) -> Event) -> Result<(), Error> {
        let mut token = self.user_task(id)?;
        self.open_root()?;
        if let Wait::Person(task) = &mut token.wait {
            task.updated = Some(self.context.now);
            self.record(id, update(task));
        }
        self.put(token);
        Ok(())
    }

    fn user_task(&self, id: Id) -> Result<Token, Error> {
        let token = self.target(id, "open task", |token| token.user_task().is_some())?;
        require_active(&token).map(|()| token)
    }
}
