//! What the unread parts of a BPMN file mean for a run.

use super::WORKER_FIX;
use crate::leftovers::{Judge, Verdict};
use crate::xml::{Attribute, Element, Vocabulary};

const REMOVE_FIX: &str = "remove it, or model its effect with tasks and gateways";
const ZEEBE: Verdict = Verdict::Refused("use the Camunda 7 extension that does the same");
const ONTIDE: Verdict = Verdict::Refused("remove it; Ontide reads ontide:field on a process or a task");

pub(super) const IN_PROCESS: Judge = Judge { element, attribute };

/// Declarations matter only to the elements that use them, and those have had their findings.
pub(super) const BESIDE_PROCESSES: Judge = Judge {
    element: |element| match element.vocabulary() {
        Vocabulary::Ontide => ONTIDE,
        Vocabulary::Standard => Verdict::Container,
        _ => Verdict::Descriptive,
    },
    attribute: |_, attribute| if attribute.vocabulary == Vocabulary::Ontide { ONTIDE } else { Verdict::Descriptive },
};

fn element(element: Element) -> Verdict {
    match element.vocabulary() {
        Vocabulary::Standard => standard_element(element),
        Vocabulary::Camunda => camunda_element(element),
        Vocabulary::Zeebe if matches!(element.name(), "properties" | "userTaskForm" | "versionTag") => {
            Verdict::Descriptive
        }
        Vocabulary::Zeebe => ZEEBE,
        Vocabulary::Ontide => ONTIDE,
        // The scripts of jBPM.
        Vocabulary::Foreign if element.name().starts_with("onEntry-") || element.name().starts_with("onExit-") => {
            Verdict::Refused("move the script to a script task")
        }
        Vocabulary::Foreign => Verdict::Descriptive,
    }
}

fn standard_element(element: Element) -> Verdict {
    match element.name() {
        "multiInstanceLoopCharacteristics" => Verdict::Refused("repeat the activity with a standard loop or a gateway"),
        "choreographyTask" | "callChoreography" | "subChoreography" | "implicitThrowEvent" => {
            Verdict::Refused(REMOVE_FIX)
        }
        // Camunda reads none of these either.
        "assignment"
        | "transformation"
        | "resourceRef"
        | "resourceParameterBinding"
        | "resourceAssignmentExpression"
        | "standardLoopCharacteristics"
        | "correlationSubscription" => Verdict::Ignored,
        "documentation"
        | "incoming"
        | "outgoing"
        | "text"
        | "flowNodeRef"
        | "activationCondition"
        | "completionCondition"
        | "auditing"
        | "monitoring"
        | "categoryValueRef"
        | "rendering"
        | "supports"
        | "ioBinding"
        | "dataState"
        | "sourceRef"
        | "targetRef"
        | "source"
        | "target"
        | "operationRef"
        | "ioSpecification"
        | "dataInput"
        | "dataOutput"
        | "inputSet"
        | "outputSet"
        | "partitionElement" => Verdict::Descriptive,
        "extensionElements"
        | "laneSet"
        | "childLaneSet"
        | "lane"
        | "dataObject"
        | "dataObjectReference"
        | "dataStoreReference"
        | "property"
        | "dataInputAssociation"
        | "dataOutputAssociation"
        | "association"
        | "group"
        | "textAnnotation"
        | "performer"
        | "humanPerformer"
        | "potentialOwner"
        | "resourceRole" => Verdict::Container,
        _ if element.parent().is_some_and(|parent| parent.is("extensionElements")) => Verdict::Descriptive,
        _ => Verdict::Refused("correct its name or its place, or remove it"),
    }
}

fn camunda_element(element: Element) -> Verdict {
    let owner = element.parent().and_then(Element::parent);
    match element.name() {
        "executionListener" | "taskListener" | "eventListener" | "connector" => Verdict::Refused(WORKER_FIX),
        "errorEventDefinition" | "mapException" => Verdict::Refused("let the worker report a BPMN error"),
        "in" | "out" | "inputOutput" | "eventType" | "triggerEventType" | "variableListenerEventDefinition" => {
            Verdict::Refused(REMOVE_FIX)
        }
        "value" if owner.is_some_and(|owner| owner.is("dataObject")) => {
            Verdict::Refused("declare it with ontide:field")
        }
        "field"
        | "formData"
        | "formProperty"
        | "potentialStarter"
        | "customResource"
        | "failedJobRetryTimeCycle"
        | "historyLevel" => Verdict::Ignored,
        // Flowable's modeller keeps its own settings in this namespace, under ever new names.
        _ if element.parent().is_some_and(|parent| parent.is("extensionElements")) => Verdict::Descriptive,
        "properties" | "value" => Verdict::Descriptive,
        _ => Verdict::Ignored,
    }
}

fn attribute(element: Element, attribute: Attribute) -> Verdict {
    let vocabulary =
        if attribute.vocabulary == Vocabulary::Standard { element.vocabulary() } else { attribute.vocabulary };
    match vocabulary {
        Vocabulary::Ontide => ONTIDE,
        Vocabulary::Camunda => camunda_attribute(element, attribute),
        _ => Verdict::Descriptive,
    }
}

fn camunda_attribute(element: Element, attribute: Attribute) -> Verdict {
    match attribute.name {
        _ if matches!(attribute.value.trim(), "" | "false") => Verdict::Descriptive,
        // The jobs of one instance never run at the same time, whatever `exclusive` says.
        "id" | "name" | "readable" | "exclusive" | "formFieldValidation" | "diagramRelationId" | "category" => {
            Verdict::Descriptive
        }
        name if name.starts_with("modelerTemplate") => Verdict::Descriptive,
        "resource" => Verdict::Refused("write the script into the model"),
        "variableMappingClass" | "variableMappingDelegateExpression" => {
            Verdict::Refused("use camunda:in and camunda:out")
        }
        "expression" if element.name() == "formProperty" => Verdict::Refused("name a variable instead"),
        "skipExpression"
        | "triggerable"
        | "autoStoreVariables"
        | "calledElementTenantId"
        | "inheritBusinessKey"
        | "businessKey"
        | "terminateAll"
        | "terminateMultiInstance"
        | "businessCalendarName"
        | "endDate"
        | "useLocalScopeForResultVariable"
        | "useLocalScopeForOutParameters"
        | "storeResultVariableAsTransient" => Verdict::Refused(REMOVE_FIX),
        "calledElementType" if attribute.value == "key" => Verdict::Descriptive,
        "calledElementType" => Verdict::Refused("call the process by its key"),
        _ => Verdict::Ignored,
    }
}
