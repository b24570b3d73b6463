//! A workflow process: its header, data and participants.

use foldhash::{HashMap, HashSet};
use ontide_expr::Name;
use ontide_model::{Parameter, Participant, Process};

use super::parameters::direction;
use super::{Declarations, Declared, Reader};
use crate::draft::not_executable;
use crate::xml::Element;

impl<'a> Reader<'a> {
    pub(super) fn process(&mut self, element: Element<'a>) -> Process {
        self.process = Declarations::of(element);
        let id = self.report.identify(element).unwrap_or_default();
        let header_text = |header, name| Some(element.child(header)?.child_text(name)?.into_owned());
        let (draft, mut performs) = self.scopes(element);
        let mut process = Process {
            id,
            name: element.attribute("Name").map(Into::into),
            documentation: header_text("ProcessHeader", "Description"),
            position: element.position(),
            executable: !draft.nodes.is_empty() || !draft.flows.is_empty(),
            version_tag: header_text("RedefinableHeader", "Version"),
            startable_in_tasklist: element.word("AccessLevel") != Some("PRIVATE"),
            participants: self.participants(&mut performs),
            parameters: element.formal_parameters().into_iter().filter_map(parameter).collect(),
            ..Process::default()
        };
        let data = self.visible(Declared::Datum, |declarations| &declarations.data);
        process.data = data.into_iter().filter_map(|datum| self.field(datum)).collect();
        // Drawing tools add an empty process for the pool that is not shown.
        if !process.executable {
            self.report.findings.push(not_executable(&process, "it is empty", "add activities to it, or remove it"));
        }
        process.graph = draft.link(&mut self.report.findings);
        process
    }

    /// The package's declarations and then the process's, each id once.
    fn visible(
        &mut self,
        kind: Declared,
        of: for<'d> fn(&'d Declarations<'a>) -> &'d Vec<Element<'a>>,
    ) -> Vec<Element<'a>> {
        let inherited = of(&self.package).iter().map_while(|&element| self.report.follow(element));
        let all: Vec<_> = inherited.chain(of(&self.process).iter().copied()).collect();
        let mut seen = HashSet::default();
        let prevailing = |element: Element<'a>| match element.id() {
            Some(id) => self.declared(kind, id).filter(|_| seen.insert(id)),
            None => Some(element),
        };
        all.into_iter().filter_map(prevailing).collect()
    }

    fn participants(&mut self, performs: &mut HashMap<Name, Vec<Name>>) -> Vec<Participant> {
        let declared = self.visible(Declared::Participant, |declarations| &declarations.participants);
        let participant = |element: Element| {
            let id = element.id()?;
            let performs = performs.remove(id).unwrap_or_default();
            Some(Participant { id: id.into(), name: element.attribute("Name").map(Into::into), performs })
        };
        declared.into_iter().filter_map(participant).collect()
    }
}

fn parameter(formal: Element) -> Option<Parameter> {
    Some(Parameter { name: formal.id()?.into(), direction: direction(formal) })
}
