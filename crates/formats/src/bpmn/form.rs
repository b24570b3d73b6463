//! Fields: Camunda's `formData`, Activiti's `formProperty` and `ontide:field`.

use ontide_expr::Expression;
use ontide_model::{Code, Field, FieldType};

use super::Reader;
use crate::xml::{Element, Mark, Vocabulary};

impl<'a> Reader<'a> {
    pub(super) fn form(&mut self, owner: Element<'a>) -> Vec<Field> {
        let declared = owner.extensions("formData").flat_map(|form| form.children("formField"));
        let mut fields: Vec<_> = declared.filter_map(|field| self.form_field(field)).collect();
        fields.extend(owner.extensions("formProperty").filter_map(|property| self.form_property(property)));
        fields
    }

    pub(super) fn ontide_fields(&mut self, owner: Element<'a>) -> Vec<Field> {
        let declared = owner.extensions_in(Vocabulary::Ontide, "field");
        declared.filter_map(|field| self.field(field, "label", "defaultValue")).collect()
    }

    fn form_field(&mut self, element: Element<'a>) -> Option<Field> {
        let mut field = self.field(element, "label", "defaultValue")?;
        for constraint in element.list("validation", "constraint") {
            let is_on = constraint.attribute("config") != Some("false");
            match constraint.attribute("name").unwrap_or_default() {
                "required" => field.required = is_on,
                "readonly" => field.read_only = is_on,
                other => {
                    let fix = "remove it, and check the value in the form or after the task";
                    self.report.unsupported(constraint, format_args!("the form constraint '{other}'"), fix);
                }
            }
        }
        Some(field)
    }

    fn form_property(&mut self, element: Element<'a>) -> Option<Field> {
        let mut field = self.field(element, "name", "default")?;
        if let Some(variable) = element.attribute("variable") {
            field.name = variable.into();
        }
        field.required = self.report.flag(element, "required") == Some(true);
        field.read_only = self.report.flag(element, "writable") == Some(false);
        // The expression of a writable property is assigned to, which only a Java object allows.
        if let Some(shown) = field.read_only.then(|| element.attribute("expression")).flatten() {
            field.default = Some(self.template(element, shown));
        }
        Some(field)
    }

    fn field(&mut self, element: Element<'a>, label: &str, default: &str) -> Option<Field> {
        let Some(name) = self.report.required(element, "id") else {
            element.set_mark(Mark::Settled);
            return None;
        };
        let kind = self.field_type(element);
        let default =
            element.verbatim_in(Vocabulary::Standard, default).map(|text| self.default_value(element, &kind, text));
        Some(Field {
            name: name.into(),
            label: element.attribute(label).map(Into::into),
            kind,
            default,
            ..Field::default()
        })
    }

    fn default_value(&mut self, field: Element, kind: &FieldType, text: &str) -> Expression {
        let expression = self.template(field, text);
        match expression.as_constant().map(|value| kind.convert(value.clone())) {
            None => expression,
            Some(Ok(value)) => Expression::constant(value),
            Some(Err(reason)) => {
                let finding =
                    field.fault(Code::InvalidValue, format!("the default {reason}"), "correct the default or the type");
                // Camunda deploys such a form, and minds only when the default is used.
                self.report.findings.push(if field.vocabulary() == Vocabulary::Ontide {
                    finding
                } else {
                    finding.as_warning()
                });
                crate::report::stand_in()
            }
        }
    }

    fn field_type(&mut self, field: Element<'a>) -> FieldType {
        match field.attribute("type") {
            None => FieldType::Any,
            Some("string") => FieldType::String,
            Some("boolean") => FieldType::Boolean,
            Some("long") => FieldType::Long,
            Some("double") => FieldType::Double,
            Some("date") => FieldType::Date,
            Some("enum") if field.vocabulary() == Vocabulary::Camunda => {
                FieldType::Choice(field.children("value").filter_map(|value| value.id().map(Into::into)).collect())
            }
            Some(other) => {
                let fix = "use string, boolean, long, double or date";
                if field.vocabulary() == Vocabulary::Ontide {
                    self.report.error(field, Code::InvalidValue, format!("'{other}' is not a type of field"), fix);
                } else {
                    self.report.warn(
                        field,
                        Code::Unsupported,
                        format!("the custom type '{other}' is not checked"),
                        fix,
                    );
                }
                FieldType::Any
            }
        }
    }
}
