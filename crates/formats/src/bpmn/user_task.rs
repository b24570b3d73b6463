//! User tasks, and who may do them.

use ontide_expr::Expression;
use ontide_model::{Kind, Node, UserTask};

use super::Reader;
use super::expression::has_expression;
use crate::xml::Element;

impl<'a> Reader<'a> {
    pub(super) fn user_task(&mut self, element: Element<'a>, node: &mut Node) -> Kind {
        let mut task = UserTask {
            name: node.name.as_deref().filter(|name| has_expression(name)).map(|name| self.template(element, name)),
            description: node.documentation.as_deref().map(|text| self.template(element, text)),
            assignee: self.camunda_template(element, "assignee"),
            candidate_users: self.candidates(element, "candidateUsers"),
            candidate_groups: self.candidates(element, "candidateGroups"),
            due: self.camunda_template(element, "dueDate"),
            follow_up: self.camunda_template(element, "followUpDate"),
            priority: self.camunda_template(element, "priority"),
            form_key: self.camunda_template(element, "formKey"),
        };
        if let Some(performer) = assignments(element, "humanPerformer").next().filter(|_| task.assignee.is_none()) {
            task.assignee = Some(self.template(performer, &performer.text()));
        }
        for owners in assignments(element, "potentialOwner") {
            for owner in split_outside_expressions(&owners.text()) {
                let within = |kind: &str| owner.strip_prefix(kind)?.strip_suffix(')').map(str::trim);
                match within("user(") {
                    Some(user) => task.candidate_users.push(self.template(owners, user)),
                    None => task.candidate_groups.push(self.template(owners, within("group(").unwrap_or(owner))),
                }
            }
        }
        node.fields = self.form(element);
        Kind::UserTask(Box::new(task))
    }

    fn candidates(&mut self, task: Element, attribute: &str) -> Vec<Expression> {
        let list = task.camunda(attribute).unwrap_or_default();
        split_outside_expressions(list).map(|candidate| self.template(task, candidate)).collect()
    }
}

fn assignments<'a>(task: Element<'a>, role: &'a str) -> impl Iterator<Item = Element<'a>> {
    let assignments = task.list(role, "resourceAssignmentExpression");
    let expressions = assignments.filter_map(|it| it.child("formalExpression").or_else(|| it.child("expression")));
    expressions.filter(|expression| !expression.text().is_empty())
}

fn split_outside_expressions(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let parts = list.split(move |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}
