//! A process: its settings, lanes and data.

use ontide_model::{Code, Field, Participant, Process};

use super::Reader;
use crate::draft::not_executable;
use crate::xml::{Element, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn process(&mut self, element: Element<'a>, any_says_executable: bool) -> Process {
        let mut process = Process {
            id: self.report.identify(element).unwrap_or_default(),
            name: element.attribute("name").map(Into::into),
            documentation: element.documentation(),
            position: element.position(),
            category: self.definitions.attribute("targetNamespace").map(Into::into),
            version_tag: element.camunda("versionTag").map(Into::into),
            history_days: self.history_days(element),
            startable_in_tasklist: self.report.flag_in(element, Vocabulary::Camunda, "isStartableInTasklist")
                != Some(false),
            participants: lanes(element),
            data: self.ontide_fields(element),
            ..Process::default()
        };
        process.data.extend(self.initiator(element));
        self.default_priority = self.camunda_template(element, "taskPriority");
        let draft = self.scopes(element);
        let obstacle = match self.report.flag(element, "isExecutable") {
            Some(true) => None,
            Some(false) => Some("it says isExecutable=\"false\""),
            None if any_says_executable => Some("only other processes of the file are marked as executable"),
            None => draft.nodes.is_empty().then_some("it is empty"),
        };
        process.executable = obstacle.is_none();
        let fix = "to run it, set isExecutable=\"true\"";
        self.report.findings.extend(obstacle.map(|reason| not_executable(&process, reason, fix)));
        process.graph = draft.link(&mut self.report.findings);
        process
    }

    fn history_days(&mut self, process: Element) -> Option<u32> {
        let text = process.camunda("historyTimeToLive")?;
        let days = text.strip_prefix('P').and_then(|rest| rest.strip_suffix('D')).unwrap_or(text).parse().ok();
        if days.is_none() {
            let message = format!("historyTimeToLive is '{text}'");
            self.report.error(process, Code::InvalidValue, message, "write a number of days, such as 30 or P30D");
        }
        days
    }

    /// Camunda stores the authenticated user in this variable, or null where there is none.
    fn initiator(&mut self, process: Element) -> Option<Field> {
        let (start, name) =
            process.children("startEvent").find_map(|start| Some((start, start.camunda("initiator")?)))?;
        let message = format!("no user is signed in, so the initiator '{name}' starts as null");
        self.report.warn(start, Code::Unsupported, message, "pass that variable when starting an instance");
        Some(Field { name: name.into(), ..Field::default() })
    }
}

fn lanes(process: Element) -> Vec<Participant> {
    let participant = |lane: Element| {
        Some(Participant {
            id: lane.id().or_else(|| lane.attribute("name"))?.into(),
            name: lane.attribute("name").map(Into::into),
            performs: lane.children("flowNodeRef").map(|reference| reference.text().into()).collect(),
        })
    };
    process.descendants().filter(|element| element.name() == "lane").filter_map(participant).collect()
}
