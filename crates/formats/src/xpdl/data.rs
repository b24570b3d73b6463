//! Data fields and formal parameters, with their types and initial values.

use ontide_expr::Expression;
use ontide_model::{Code, Field, FieldType};

use super::{Declared, Reader};
use crate::xml::Element;

/// A longer chain of type declarations is taken for a circle, and its data for untyped.
const MAX_TYPE_ALIASES: usize = 16;

impl<'a> Reader<'a> {
    pub(super) fn field(&mut self, datum: Element<'a>) -> Option<Field> {
        let name = self.report.identify(datum)?;
        let is_array = self.report.flag(datum, "IsArray") == Some(true);
        let kind = datum
            .child("DataType")
            .filter(|_| !is_array)
            .and_then(|holder| self.field_type(holder))
            .unwrap_or_default();
        let initial = datum.child("InitialValue").filter(|initial| !initial.text().is_empty());
        Some(Field {
            name,
            label: datum.attribute("Name").map(Into::into).or_else(|| datum.child_text("Description").map(Into::into)),
            default: initial.and_then(|initial| self.initial_value(initial, &kind)),
            kind,
            ..Field::default()
        })
    }

    pub(super) fn field_type(&mut self, mut holder: Element<'a>) -> Option<FieldType> {
        for _ in 0..MAX_TYPE_ALIASES {
            let Some(alias) = holder.child("DeclaredType") else { break };
            holder = self.report.follow(self.declared(Declared::Type, alias.id()?)?)?;
        }
        if let Some(enumeration) = holder.child("EnumerationType") {
            let options = enumeration.children("EnumerationValue").filter_map(|value| value.attribute("Name"));
            return Some(FieldType::Choice(options.map(Into::into).collect()));
        }
        match holder.child("BasicType")?.word("Type")? {
            "STRING" | "PERFORMER" => Some(FieldType::String),
            "BOOLEAN" => Some(FieldType::Boolean),
            "INTEGER" => Some(FieldType::Long),
            "FLOAT" => Some(FieldType::Double),
            "DATE" | "DATETIME" => Some(FieldType::Date),
            _ => None,
        }
    }

    /// A literal of the field's type, unless it names a script language or spells out a list or structure.
    fn initial_value(&mut self, initial: Element<'a>, kind: &FieldType) -> Option<Expression> {
        let text = initial.text();
        if text == "null" && *kind != FieldType::String {
            return None;
        }
        if initial.attribute("ScriptType").is_some() {
            return Some(self.expression(initial, &text));
        }
        if *kind == FieldType::Any
            && text.starts_with(['[', '{'])
            && let Ok(structure) = Expression::javascript(&format!("({text})"))
        {
            return Some(structure);
        }
        // Most tools write text bare, but the standard makes this an expression.
        let quoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote)));
        let value = kind.convert(quoted.unwrap_or(&text).into()).inspect_err(|reason| {
            let message = format!("the initial value {reason}, so the field starts as null");
            self.report.warn(initial, Code::InvalidValue, message, "correct the value or the type");
        });
        value.ok().map(Expression::constant)
    }
}
