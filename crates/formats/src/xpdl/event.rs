//! The events of XPDL 2.

use ontide_expr::{Expression, Period, Time};
use ontide_model::{Boundary, Code, Ending, Kind, Timer, Trigger};

use super::Reader;
use crate::draft::{LINK_CATCH, LINK_THROW};
use crate::xml::{Element, Mark};

impl<'a> Reader<'a> {
    pub(super) fn event(&mut self, holder: Element<'a>, is_entered: bool) -> (&'static str, Kind) {
        let Some(event) =
            ["StartEvent", "IntermediateEvent", "EndEvent"].into_iter().find_map(|name| holder.child(name))
        else {
            self.report.error(
                holder,
                Code::Missing,
                "the event has no type",
                "add a StartEvent, IntermediateEvent or EndEvent",
            );
            return ("intermediateCatchEvent", Kind::Unsupported);
        };
        let trigger = event.attribute("Trigger").or(event.attribute("Result")).unwrap_or("None");
        let outcome = match (event.name(), trigger, event.attribute("Target")) {
            ("StartEvent", "None", _) => ("startEvent", Kind::Start),
            ("StartEvent", ..) => ("startEvent", self.refuse_event(event, "a start event", trigger)),
            ("EndEvent", "None", _) => ("noneEndEvent", Kind::End(Ending::Path)),
            ("EndEvent", "Terminate", _) => ("terminateEndEvent", Kind::End(Ending::Terminate)),
            ("EndEvent", "Error", _) => ("errorEndEvent", self.thrown_error(event)),
            ("EndEvent", ..) => ("endEvent", self.refuse_event(event, "an end event", trigger)),
            (_, _, Some(host)) => self.attached_event(event, trigger, host),
            (_, "None", _) => ("intermediateNoneThrowEvent", Kind::Pass),
            (_, "Timer", _) => ("intermediateTimer", self.timer(event).map_or(Kind::Unsupported, Kind::Timer)),
            // `CatchThrow` is absent from XPDL 2.0 and often left at its default later, so the transitions decide.
            (_, "Link", _) => (if is_entered { LINK_THROW } else { LINK_CATCH }, Kind::Pass),
            _ => ("intermediateCatchEvent", self.refuse_event(event, "an intermediate event", trigger)),
        };
        // Tools keep the details of a trigger that is no longer chosen.
        event.elements().for_each(|details| details.set_mark(Mark::Settled));
        outcome
    }

    fn refuse_event(&mut self, event: Element, what: &str, trigger: &str) -> Kind {
        let fix = "use a plain event, and let an application send or await what it stands for";
        self.report.refuse(event, format_args!("{what} of type {trigger}"), fix)
    }

    fn thrown_error(&mut self, event: Element<'a>) -> Kind {
        let Some(code) = error_code(event) else {
            self.report.error(
                event,
                Code::Missing,
                "the error that it throws has no code",
                "add a ResultError with an ErrorCode",
            );
            return Kind::Unsupported;
        };
        Kind::End(Ending::Error { code: code.into(), message: None })
    }

    fn attached_event(&mut self, event: Element<'a>, trigger: &str, host: &str) -> (&'static str, Kind) {
        let interrupting = self.report.flag(event, "Interrupting") != Some(false) || trigger == "Error";
        let (type_name, trigger) = match trigger {
            "Timer" => ("boundaryTimer", self.timer(event).map_or(Trigger::Unsupported, Trigger::Timer)),
            "Error" => {
                let code = error_code(event).map(Into::into);
                ("boundaryError", Trigger::Error { code, code_variable: None, message_variable: None })
            }
            _ => {
                self.report.unsupported(
                    event,
                    format_args!("an attached event of type {trigger}"),
                    "attach a timer or an error event",
                );
                ("boundaryEvent", Trigger::Unsupported)
            }
        };
        (type_name, Kind::Boundary(Box::new(Boundary { host: host.into(), interrupting, trigger })))
    }

    /// XPDL has no element for a duration, so tools put that into `TimeCycle` or `TimeDate`.
    fn timer(&mut self, event: Element<'a>) -> Option<Timer> {
        let written = event.child("TriggerTimer").and_then(|timer| {
            ["TimeDate", "TimeCycle"]
                .into_iter()
                .find_map(|name| timer.attribute(name).map(Into::into).or_else(|| timer.child_text(name)))
        });
        let fix = "give an ISO 8601 duration such as PT15M, or a date such as 2030-01-31T09:00:00Z";
        let Some(text) = written else {
            self.report.error(event, Code::Missing, "the timer has no duration or date", fix);
            return None;
        };
        let constant = Expression::constant((&*text).into());
        if text.parse::<Period>().is_ok() {
            Some(Timer::After(constant))
        } else if text.parse::<Time>().is_ok() {
            Some(Timer::At(constant))
        } else {
            self.report.unsupported(event, format_args!("the time '{text}'"), fix);
            None
        }
    }
}

fn error_code(event: Element<'_>) -> Option<&str> {
    event.child("ResultError")?.attribute("ErrorCode")
}

pub(super) fn link_name(activity: Element<'_>) -> Option<&str> {
    let link = activity.list("Event", "IntermediateEvent").find_map(|event| event.child("TriggerResultLink"));
    link.and_then(|link| link.attribute("Name").or(link.attribute("LinkId"))).or(activity.attribute("Name"))
}
