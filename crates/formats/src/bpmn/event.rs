//! Events, by their place in the flow and their trigger.

use ontide_expr::Name;
use ontide_model::{Boundary, Code, Ending, Kind, Node, Timer, Trigger};

use super::{Reader, local_part};
use crate::draft::{LINK_CATCH, LINK_THROW};
use crate::xml::{Element, Mark, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn event(&mut self, event: Element<'a>, node: &mut Node) {
        let definitions = self.definitions_of(event);
        let definition = definitions.first().copied().unwrap_or(event);
        let trigger = match definitions[..] {
            [] => "none",
            [only] => only.name().trim_end_matches("EventDefinition"),
            _ => "multiple",
        };
        (node.type_name, node.kind) = match (event.name(), trigger) {
            ("startEvent", "none") => ("startEvent", Kind::Start),
            ("endEvent", "none") => ("noneEndEvent", Kind::End(Ending::Path)),
            ("endEvent", "terminate") => ("terminateEndEvent", Kind::End(Ending::Terminate)),
            ("endEvent", "error") => ("errorEndEvent", self.thrown_error(definition)),
            ("endEvent", "message") => ("messageEndEvent", self.thrown_message(event, definition)),
            ("intermediateThrowEvent", "none") => ("intermediateNoneThrowEvent", Kind::Pass),
            ("intermediateThrowEvent", "link") => (LINK_THROW, Kind::Pass),
            ("intermediateThrowEvent", "message") => {
                ("intermediateMessageThrowEvent", self.thrown_message(event, definition))
            }
            ("intermediateCatchEvent", "link") => (LINK_CATCH, Kind::Pass),
            ("intermediateCatchEvent", "timer") => {
                ("intermediateTimer", self.timer(definition).map_or(Kind::Unsupported, Kind::Timer))
            }
            ("boundaryEvent", "timer") => {
                let trigger = self.timer(definition).map_or(Trigger::Unsupported, Trigger::Timer);
                ("boundaryTimer", self.boundary(event, trigger))
            }
            ("boundaryEvent", "error") => {
                let trigger = self.caught_error(definition);
                ("boundaryError", self.boundary(event, trigger))
            }
            _ => {
                definitions.iter().for_each(|definition| definition.set_mark(Mark::Settled));
                self.unsupported_event(event, trigger)
            }
        };
        if event.is("startEvent") {
            node.fields = self.form(event);
        }
    }

    fn unsupported_event(&mut self, event: Element, trigger: &str) -> (&'static str, Kind) {
        const WAIT_FIX: &str = "wait with a timer, an external task or a user task";
        let (type_name, what, fix) = match event.name() {
            "startEvent" => {
                ("startEvent", "a start event", "use a plain start event, and start instances through the API")
            }
            "endEvent" => ("endEvent", "an end event", "use a plain, terminate or error end event"),
            "boundaryEvent" => ("boundaryEvent", "a boundary event", "use a timer or error boundary event"),
            "intermediateCatchEvent" => ("intermediateCatchEvent", "a catching event", WAIT_FIX),
            _ => ("intermediateThrowEvent", "a throwing event", super::WORKER_FIX),
        };
        let kind = match trigger {
            "none" => {
                self.report.error(event, Code::Missing, format!("{what} needs a trigger, and this has none"), fix);
                Kind::Unsupported
            }
            "multiple" => self.report.refuse(event, format_args!("{what} with several triggers"), fix),
            _ => self.report.refuse(event, format_args!("{what} of type {trigger}"), fix),
        };
        (type_name, if event.is("boundaryEvent") { self.boundary(event, Trigger::Unsupported) } else { kind })
    }

    /// Its event definitions, whether written in place or referred to.
    fn definitions_of(&mut self, event: Element<'a>) -> Vec<Element<'a>> {
        let is_definition =
            |it: &Element| it.name().ends_with("EventDefinition") && it.vocabulary() == Vocabulary::Standard;
        let mut definitions: Vec<_> = event.elements().filter(is_definition).map(Element::read).collect();
        for reference in event.children("eventDefinitionRef").filter(|reference| !reference.text().is_empty()) {
            match self.declaration(&reference.text()) {
                Some(definition) if is_definition(&definition) => definitions.push(definition),
                other => {
                    let id = reference.text();
                    let message = match other {
                        Some(other) => format!("'{id}' is a <{}>, not an event definition", other.spell(None)),
                        None => format!("the event definition '{id}' is not declared in this file"),
                    };
                    self.report.error(
                        reference,
                        Code::UnknownReference,
                        message,
                        "define the trigger inside the event",
                    );
                }
            }
        }
        definitions
    }

    /// Some tools name only the event, and not its definition.
    pub(super) fn link_name(&mut self, event: Element<'a>) -> Option<&'a str> {
        self.definitions_of(event).first()?.attribute("name").or_else(|| event.attribute("name"))
    }

    fn boundary(&mut self, event: Element, trigger: Trigger) -> Kind {
        let Some(host) = self.report.required(event, "attachedToRef") else { return Kind::Unsupported };
        // An error ends its activity, whatever the event says.
        let interrupting =
            self.report.flag(event, "cancelActivity") != Some(false) || matches!(trigger, Trigger::Error { .. });
        Kind::Boundary(Box::new(Boundary { host: local_part(host).into(), interrupting, trigger }))
    }

    fn timer(&mut self, definition: Element<'a>) -> Option<Timer> {
        let [date, cycle, duration] = ["timeDate", "timeCycle", "timeDuration"]
            .map(|name| definition.child(name).filter(|element| !element.text().is_empty()));
        match (date, cycle, duration) {
            (Some(date), ..) => return Some(Timer::At(self.formal_value(date))),
            (_, Some(cycle), _) => {
                self.report.unsupported(cycle, "a timer cycle", "use a timeDuration, and loop back to it")
            }
            (.., Some(duration)) => return Some(Timer::After(self.formal_value(duration))),
            _ => self.report.error(
                definition,
                Code::Missing,
                "the timer has no duration or date",
                "give it a timeDuration or a timeDate",
            ),
        }
        None
    }

    /// The declared error, if any, and its code. As in Camunda, a reference to nothing serves as the code.
    fn error(&mut self, definition: Element<'a>) -> (Option<Element<'a>>, Option<Name>) {
        let reference = definition.attribute("errorRef");
        let declared = reference.and_then(|id| self.declaration(id)).filter(|declared| declared.is("error"));
        (declared, declared.map_or(reference, |error| error.attribute("errorCode")).map(Into::into))
    }

    fn thrown_error(&mut self, definition: Element<'a>) -> Kind {
        let (declared, Some(code)) = self.error(definition) else {
            self.report.error(
                definition,
                Code::Missing,
                "the error that it throws has no code",
                "refer to an error with an errorCode",
            );
            return Kind::Unsupported;
        };
        let message = declared.and_then(|error| self.camunda_template(error, "errorMessage"));
        Kind::End(Ending::Error { code, message })
    }

    fn caught_error(&mut self, definition: Element<'a>) -> Trigger {
        let variable = |name| definition.camunda(name).map(Name::from);
        Trigger::Error {
            code: self.error(definition).1,
            code_variable: variable("errorCodeVariable"),
            message_variable: variable("errorMessageVariable"),
        }
    }

    fn thrown_message(&mut self, event: Element, definition: Element<'a>) -> Kind {
        let fix = "set camunda:type=\"external\" and a camunda:topic on its definition, and let a worker send it";
        self.implementation(definition).unwrap_or_else(|| self.report.refuse(event, "throwing a message", fix))
    }
}
