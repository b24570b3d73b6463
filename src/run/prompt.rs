//! Asks at the terminal for what a person or a worker would supply. `None` means that the input has ended.

use std::io::{self, Write};

use ontide_engine::{Assignment, Token};
use ontide_expr::Value;
use ontide_model::{Field, FieldType};

use crate::{
    arguments::{value_of, variable},
    output::{diagnose, harmless},
};

type Answers = io::Result<Option<Vec<Assignment>>>;

pub(super) fn introduce(task: &Token, label: &str) {
    let performers = match (task.user_task(), task.external_task()) {
        (Some(task), _) => task
            .assignee
            .iter()
            .chain(&task.candidate_users)
            .chain(&task.candidate_groups)
            .map(ToString::to_string)
            .collect(),
        (_, task) => Vec::from_iter(task.map(|task| format!("a worker on '{}'", task.topic))),
    };
    let whom = if performers.is_empty() { String::new() } else { format!(", for {}", performers.join(", ")) };
    diagnose(format!("\n{label}{whom}"));
}

/// A task that declares nothing to supply, or could not go on with its fields alone, takes any variables.
pub(super) fn ask_task(form: &[(Field, Value)], has_failed: bool) -> Answers {
    let Some(mut answers) = ask_fields(form)? else { return Ok(None) };
    while has_failed || form.iter().all(|(field, _)| field.read_only) {
        let Some(line) = read_line("  NAME=VALUE, or Enter to complete: ")? else { return Ok(None) };
        match variable(&line) {
            _ if line.is_empty() => break,
            Ok(given) => answers.extend(super::assignments([given])),
            Err(advice) => diagnose(format!("  {advice}")),
        }
    }
    Ok(Some(answers))
}

pub(super) fn ask_fields(form: &[(Field, Value)]) -> Answers {
    let mut answers = Vec::new();
    for (field, current) in form {
        let label = field.label.as_deref().unwrap_or(&field.name);
        if field.read_only {
            diagnose(format!("  {label}: {current}"));
            continue;
        }
        let Some(value) = ask(field, label, current)? else { return Ok(None) };
        answers.push(Assignment::new(field.name.clone(), value));
    }
    Ok(Some(answers))
}

fn ask(field: &Field, label: &str, current: &Value) -> io::Result<Option<Value>> {
    let kind = if matches!(field.kind, FieldType::Any | FieldType::String) {
        String::new()
    } else {
        format!(" ({})", field.kind)
    };
    let default = if *current == Value::Null { String::new() } else { format!(" [{current}]") };
    while let Some(line) = read_line(&format!("  {label}{kind}{default}: "))? {
        let answer = match field.kind {
            _ if line.is_empty() => Ok(current.clone()),
            FieldType::Any => Ok(Value::from_json(value_of(&line))),
            _ => field.kind.convert(Value::String(line)),
        };
        match answer {
            Ok(Value::Null) if field.required => diagnose("  this field is required"),
            Ok(value) => return Ok(Some(value)),
            Err(reason) => diagnose(format!("  {reason}")),
        }
    }
    Ok(None)
}

fn read_line(question: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{}", harmless(question))?;
    let line = io::stdin().lines().next().transpose()?;
    // Only a terminal echoes the end of the line.
    if line.is_none() || !io::IsTerminal::is_terminal(&io::stdin()) {
        diagnose("");
    }
    Ok(line.map(|line| line.trim().into()))
}
