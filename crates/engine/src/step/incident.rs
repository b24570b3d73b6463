//! Retries and incidents, alike for jobs and external tasks. An incident is open exactly while no retries are left.

use super::Step;
use crate::{Error, Event, Id, Incident, IncidentKind, Token, View, view::required};

/// Messages are shown in lists. Details have no such limit.
const MAX_MESSAGE_BYTES: usize = 4000;

impl Step<'_> {
    pub(super) fn fail(
        &mut self,
        mut token: Token,
        message: Option<&str>,
        details: Option<&str>,
        retries: u32,
    ) -> Result<(), Error> {
        let message = message.map(shortened);
        let details = details.map(|text| self.hold("error details", text.into())).transpose()?;
        self.record(token.id, Event::Failed { message: message.clone(), retries });
        if let Some(attempts) = token.attempts_mut() {
            attempts.failures = attempts.failures.saturating_add(1);
            attempts.error_message = message;
            attempts.error_details = details;
        }
        self.leave_retries(token, retries)
    }

    pub(super) fn set_retries(&mut self, id: Id, retries: u32) -> Result<(), Error> {
        let token = self.target(id, "external task or job", |token| token.attempts().is_some())?;
        self.open_root()?;
        self.record(id, Event::RetriesSet { retries });
        self.leave_retries(token, retries)
    }

    fn leave_retries(&mut self, mut token: Token, retries: u32) -> Result<(), Error> {
        token.attempts_mut().into_iter().for_each(|attempts| attempts.retries = Some(retries));
        if retries == 0 {
            self.open_incident(&mut token)?;
        } else {
            self.close_incident(&mut token)?;
        }
        self.put(token);
        Ok(())
    }

    fn open_incident(&mut self, token: &mut Token) -> Result<(), Error> {
        let kind = if token.job().is_some() { IncidentKind::Job } else { IncidentKind::ExternalTask };
        let Some(attempts) = token.attempts_mut().filter(|attempts| attempts.incident.is_none()) else { return Ok(()) };
        let id = self.new_id()?;
        attempts.incident = Some(id);
        let mut incident = Incident {
            id,
            message: attempts.error_message.clone(),
            instance: token.instance,
            token: token.id,
            element: token.element.clone(),
            kind,
            opened: self.context.now,
            closed: None,
            cause: id,
            root_cause: id,
            effect: None,
        };
        loop {
            let caller = self.state.existing_instance(incident.instance)?.caller;
            let call = caller.map(|caller| self.state.existing_token(caller.token)).transpose()?;
            incident.effect = call.as_ref().map(|_| self.new_id()).transpose()?;
            self.record(incident.token, Event::IncidentOpened { incident: incident.id });
            self.state.changes.incidents.insert(incident.id, incident.clone());
            let (Some(Token { id: token, instance, element, .. }), Some(id)) = (call, incident.effect) else {
                return Ok(());
            };
            incident = Incident { id, instance, token, element, cause: incident.id, ..incident };
        }
    }

    pub(super) fn close_incident(&mut self, token: &mut Token) -> Result<(), Error> {
        let mut next = token.attempts_mut().and_then(|attempts| attempts.incident.take());
        while let Some(id) = next {
            let incident = Incident { closed: Some(self.context.now), ..required(self.state.incident(id)?, id)? };
            next = incident.effect;
            self.record(incident.token, Event::IncidentClosed { incident: id });
            self.state.changes.incidents.insert(id, incident);
        }
        Ok(())
    }
}

pub(super) fn shortened(message: &str) -> String {
    message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into()
}
