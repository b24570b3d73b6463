//! What the unread parts of an XPDL file mean for a run.

use crate::leftovers::{Judge, Verdict};
use crate::xml::{Attribute, Element, Vocabulary};

const APPLICATION_FIX: &str = "let an application do it, in an activity of its own";
const LOOP_FIX: &str = "repeat the activity with a standard loop, or a transition back to it";
const PARAMETER_FIX: &str = "pass the data as actual parameters";
const ONTIDE: Verdict =
    Verdict::Refused("remove it; Ontide reads ontide:topic on an application or an activity that a worker does");

pub(super) const JUDGE: Judge = Judge { element, attribute };

fn element(element: Element) -> Verdict {
    let is_blank = element.elements().next().is_none() && element.text().is_empty();
    match (element.vocabulary(), element.name()) {
        (Vocabulary::Ontide, _) => ONTIDE,
        (Vocabulary::Standard, "ExtendedAttribute") => extended_attribute(element),
        (Vocabulary::Standard, "TaskSend" | "TaskReceive" | "TaskReference" | "TaskBusinessRule" | "Reference") => {
            Verdict::Refused(APPLICATION_FIX)
        }
        (Vocabulary::Standard, "LoopMultiInstance" | "Loop") => Verdict::Refused(LOOP_FIX),
        (Vocabulary::Standard, "DataMapping") => Verdict::Refused(PARAMETER_FIX),
        (_, "EventHandler") => Verdict::Refused("attach a timer or an error event to the activity"),
        _ if is_blank => Verdict::Descriptive,
        (Vocabulary::Standard, _) => standard_element(element),
        // TIBCO's own ways to pass data and to run scripts.
        (_, "InputMappings" | "OutputMappings" | "AuditEvent") => Verdict::Refused(PARAMETER_FIX),
        (_, "DataMapping" | "DataMappings" | "DataFlow") => Verdict::Ignored,
        _ => Verdict::Container,
    }
}

fn standard_element(element: Element) -> Verdict {
    match element.name() {
        "Deadline" => Verdict::Refused("attach a timer event to the activity"),
        "Assignment" => Verdict::Refused("assign the value in a script task"),
        "Transaction" => Verdict::Refused("use an ordinary block activity"),
        "DataField" => {
            Verdict::Refused("move it to the DataFields of the package, a process, an activity set or an activity")
        }
        "Limit" if element.text() == "0" => Verdict::Descriptive,
        "Limit" | "ValidFrom" | "ValidTo" => Verdict::Unenforced,
        "ActivitySet" | "IORules" | "WebServiceOperation" => Verdict::Ignored,
        "Pools"
        | "MessageFlows"
        | "Artifacts"
        | "Associations"
        | "Pages"
        | "SchemaType"
        | "NodeGraphicsInfos"
        | "ConnectorGraphicsInfos"
        | "SimulationInformation" => Verdict::Descriptive,
        _ => Verdict::Container,
    }
}

/// Most hold layout, or settings for the program behind an application. Bonita's hold behaviour.
fn extended_attribute(attribute: Element) -> Verdict {
    let owner = attribute.parent().and_then(Element::parent);
    match attribute.attribute("Name").unwrap_or_default() {
        "ontide:topic" if owner.is_some_and(|owner| owner.is("Application")) => Verdict::Descriptive,
        name if name.starts_with("ontide:") => ONTIDE,
        "hook" => Verdict::Refused(APPLICATION_FIX),
        "Iteration" | "MultiInstantiation" => Verdict::Refused(LOOP_FIX),
        "property" | "PerformerAssign" | "Mapper" => Verdict::Ignored,
        _ => Verdict::Container,
    }
}

fn attribute(_: Element, attribute: Attribute) -> Verdict {
    match (attribute.vocabulary, attribute.name, attribute.value) {
        (Vocabulary::Ontide, ..) => ONTIDE,
        (Vocabulary::Standard, "AdHoc" | "IsATransaction" | "TriggeredByEvent" | "IsForCompensation", "true" | "1") => {
            Verdict::Refused("remove it, and order the work with transitions")
        }
        (Vocabulary::Standard, "StartActivitySetId" | "StartActivityId" | "DefaultStartActivitySetId", value)
            if !value.is_empty() =>
        {
            Verdict::Refused("start the process at its beginning")
        }
        _ => Verdict::Descriptive,
    }
}
