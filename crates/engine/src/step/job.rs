//! Jobs: timers and asynchronous continuations.
//!
//! scheduled → run, or failed → scheduled again while retries last → incident

use ontide_expr::{Period, Time, Value};
use ontide_model::Timer;

use super::{Place, Step, require_active};
use crate::{Attempts, Error, Event, Id, Job, Outcome, Purpose, View, Wait};

const DEFAULT_ATTEMPTS: u32 = 3;

impl Step<'_> {
    pub(super) fn start_timer(&mut self, place: &Place, token: Id, timer: &Timer) -> Result<Wait, Error> {
        let due = self.due_time(place, token, timer)?;
        self.record(token, Event::JobScheduled { element: place.node().id.clone(), due });
        Ok(new_job(place, Purpose::Timer, due))
    }

    pub(super) fn schedule(&mut self, place: &Place, purpose: Purpose, due: Time) -> Result<(), Error> {
        let token = self.new_token(place, new_job(place, purpose, due))?;
        self.record(token.id, Event::JobScheduled { element: token.element, due });
        Ok(())
    }

    pub(super) fn due_time(&mut self, place: &Place, scope: Id, timer: &Timer) -> Result<Time, Error> {
        let (Timer::After(expression) | Timer::At(expression)) = timer;
        let value = self.evaluate(place, scope, expression)?;
        self.time_of(place, value)?.ok_or_else(|| place.failed(format!("the timer '{}' is empty", expression.source())))
    }

    /// Reads a date, or a duration that counts from now.
    pub(super) fn time_of(&self, place: &Place, value: Value) -> Result<Option<Time>, Error> {
        let text = match value {
            Value::Null => return Ok(None),
            Value::Date(time) => return Ok(Some(time)),
            other => other.to_string(),
        };
        if !text.trim_start().starts_with(['P', 'p', '-']) {
            return (!text.is_empty()).then(|| text.parse()).transpose().map_err(|error| place.failed(error));
        }
        let period: Period = text.parse().map_err(|error| place.failed(error))?;
        self.context.now.plus(period).map(Some).ok_or_else(|| place.failed(format!("'{text}' is too far away")))
    }

    pub(super) fn wake(&mut self, id: Id) -> Result<(), Error> {
        match self.state.token(id)?.filter(|token| token.wakes_at().is_some_and(|time| time <= self.context.now)) {
            Some(token) if token.job().is_some() => self.run_job(id),
            Some(token) => {
                self.offer_again(token);
                Ok(())
            }
            None => Ok(()),
        }
    }

    pub(super) fn run_job(&mut self, id: Id) -> Result<(), Error> {
        let token = self.target(id, "job", |token| token.job().is_some())?;
        require_active(&token)?;
        self.open_root()?;
        let purpose = match token.job().map(|job| job.purpose.clone()) {
            None | Some(Purpose::Timer) => return self.resume(&token),
            Some(purpose) => purpose,
        };
        let place = self.place_of(&token)?;
        self.end_token(token, Outcome::Completed)?;
        match purpose {
            Purpose::Before(flow) => {
                let graph = place.graph();
                let mut incoming = graph.incoming(place.index).iter().copied();
                self.stirred.insert((place.instance, place.scope));
                self.join(&place, flow.and_then(|id| incoming.find(|&flow| graph[flow].id == id)))
            }
            Purpose::BoundaryTimer => self.fire_boundary_timer(&place),
            Purpose::Timer | Purpose::After => self.leave(&place),
        }
    }

    pub(super) fn fail_job(&mut self, id: Id, error: &Error, may_retry: bool) -> Result<(), Error> {
        let mut token = self.state.existing_token(id)?;
        self.open_root()?;
        let (now, place) = (self.context.now, self.place_of(&token).ok());
        let delays = place.as_ref().and_then(|place| place.node().retries.as_ref()).map(|retries| &retries.delays);
        let Wait::Job(job) = &mut token.wait else { return Err(error.clone()) };
        let delay = delays.and_then(|delays| delays.get(job.attempts.failures as usize).or(delays.last()));
        let retries = job.attempts.retries.filter(|_| may_retry).map_or(0, |retries| retries.saturating_sub(1));
        if retries > 0 {
            job.due = delay.and_then(|&delay| now.plus(delay)).unwrap_or(now);
        }
        self.fail(token, Some(&error.to_string()), None, retries)
    }
}

fn new_job(place: &Place, purpose: Purpose, due: Time) -> Wait {
    let attempts = place.node().retries.as_ref().map_or(DEFAULT_ATTEMPTS, |retries| retries.attempts.max(1));
    Wait::Job(Box::new(Job { purpose, due, attempts: Attempts { retries: Some(attempts), ..Attempts::default() } }))
}
