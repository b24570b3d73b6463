//! Who does an activity, and the user task that it becomes when that is a person.

use foldhash::HashSet;
use ontide_expr::Expression;
use ontide_model::{Code, Field, Kind, Node, UserTask};

use super::{Declared, Reader};
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// A person starts or finishes it.
    Manual,
    Automatic,
    Unstated,
}

enum Performer {
    Person,
    Group,
    Machine,
    /// A data field or an expression gives the person.
    Computed,
    Undeclared,
}

impl<'a> Element<'a> {
    pub(super) fn performers(self) -> Vec<Self> {
        let named = |holder: Self| {
            let all = holder.children("Performer").chain(holder.list("Performers", "Performer"));
            all.filter(|performer| !performer.text().is_empty())
        };
        let of_task = self.list("Implementation", "Task").flat_map(|task| task.children("TaskUser")).flat_map(named);
        // TIBCO fills the task's list with a note between hyphens that points to the activity's.
        let of_task: Vec<_> = of_task.filter(|performer| !performer.text().starts_with('-')).collect();
        let own: Vec<_> = named(self).collect();
        if own.is_empty() { of_task } else { own }
    }

    pub(super) fn mode(self) -> Mode {
        let stated = ["StartMode", "FinishMode"]
            .map(|side| self.word(side).or_else(|| Some(self.child(side)?.elements().next()?.name())));
        match stated {
            [Some("Manual"), _] | [_, Some("Manual")] => Mode::Manual,
            [None, None] => Mode::Unstated,
            _ => Mode::Automatic,
        }
    }
}

impl<'a> Reader<'a> {
    fn performer(&mut self, name: &str) -> Performer {
        if let Some(participant) = self.declared(Declared::Participant, name) {
            let kind = self.report.follow(participant).and_then(|it| it.child("ParticipantType")?.word("Type"));
            return match kind {
                Some("HUMAN") => Performer::Person,
                Some("SYSTEM" | "RESOURCE" | "RESOURCE_SET") => Performer::Machine,
                _ => Performer::Group,
            };
        }
        let is_computed = self.declared(Declared::Datum, name).is_some() || name.contains(['(', '"', '\'', '?']);
        if is_computed { Performer::Computed } else { Performer::Undeclared }
    }

    /// Anyone but a machine. Where there is no application, even an undeclared performer must be a person.
    pub(super) fn may_be_done_by_person(&mut self, activity: Element<'a>) -> bool {
        activity.performers().iter().any(|it| !matches!(self.performer(&it.text()), Performer::Machine))
    }

    pub(super) fn is_done_by_person(&mut self, activity: Element<'a>) -> bool {
        let is_person =
            |it: &Element| !matches!(self.performer(&it.text()), Performer::Machine | Performer::Undeclared);
        activity.mode() != Mode::Automatic && activity.performers().iter().any(is_person)
    }

    pub(super) fn user_task(&mut self, activity: Element<'a>, node: &mut Node) -> Kind {
        let description = node.documentation.as_deref().map(|text| Expression::constant(text.into()));
        let mut task = UserTask { description, priority: self.priority(activity), ..UserTask::default() };
        for element in activity.performers() {
            let name = element.text();
            let constant = Expression::constant((&*name).into());
            match self.performer(&name) {
                Performer::Person => task.candidate_users.push(constant),
                Performer::Computed => task.candidate_users.push(self.argument(element)),
                Performer::Group => task.candidate_groups.push(constant),
                Performer::Machine => {}
                Performer::Undeclared => {
                    let message =
                        format!("the participant '{name}' is not declared in this file, and is taken for a group");
                    self.report.warn(element, Code::UnknownReference, message, "declare it, with its type");
                    task.candidate_groups.push(constant);
                }
            }
        }
        if task.candidate_users.len() == 1 && task.candidate_groups.is_empty() {
            task.assignee = task.candidate_users.pop();
        }
        self.add_listed_fields(activity, &mut node.fields);
        Kind::UserTask(Box::new(task))
    }

    /// Shark and Together list the data that a performer sees or changes in extended attributes.
    fn add_listed_fields(&mut self, activity: Element<'a>, fields: &mut Vec<Field>) {
        let mut present: HashSet<_> = fields.iter().map(|field| field.name.clone()).collect();
        for (name, attribute) in activity.extended_attributes() {
            let Some(access) = name.strip_prefix("VariableToProcess_") else { continue };
            let Some(id) = attribute.attribute("Value").filter(|&id| present.insert(id.into())) else { continue };
            // CMDBuild and others list data that is declared outside the file.
            let declared = self.declared(Declared::Datum, id).and_then(|datum| self.report.follow(datum));
            let field = declared
                .and_then(|datum| self.field(datum))
                .unwrap_or_else(|| Field { name: id.into(), ..Field::default() });
            let (read_only, required) = (!access.starts_with("UPDATE"), access == "UPDATEREQUIRED");
            fields.push(Field { read_only, required, default: None, ..field });
        }
    }
}
