//! Turns one filter of a request into a condition. A filter that is not known is an error, never a wider result.

mod shared;

use ontide_engine::{Held, Id};
use ontide_expr::{Time, Value};
use ontide_store::{Cell, Column, Condition, Operator, Relation, schema::variable};
use serde_json::{Map, Value as Json};

pub(super) use self::shared::{instance_sort, of_instance, of_tenant, of_token};
use crate::http::{ApiError, flag};

pub(super) type Filtered = Result<Condition, ApiError>;

const MAX_TEXT_BYTES: usize = 32_000;
const MAX_LIST_ITEMS: usize = 10_000;
const MAX_VARIABLE_FILTERS: usize = 100;
const OPERATORS: [(&str, Operator); 8] = [
    ("eq", Operator::Equal),
    ("neq", Operator::NotEqual),
    ("gt", Operator::Greater),
    ("gteq", Operator::AtLeast),
    ("lt", Operator::Less),
    ("lteq", Operator::AtMost),
    ("like", Operator::Like),
    ("notLike", Operator::NotLike),
];

/// Whether a flag is among the arguments, and true.
pub(super) fn is_true(arguments: &Map<String, Json>, name: &str) -> Result<bool, ApiError> {
    arguments.get(name).map_or(Ok(false), |value| Argument { name, value }.is_true())
}

/// From a query string the value is always text; from a body it may be any JSON.
pub(super) struct Argument<'a> {
    pub(super) name: &'a str,
    pub(super) value: &'a Json,
}

impl Argument<'_> {
    pub(super) fn equals(&self, column: Column) -> Filtered {
        Ok(column.is(self.text()?))
    }

    pub(super) fn like(&self, column: Column) -> Filtered {
        Ok(column.compared(Operator::Like, self.text()?))
    }

    pub(super) fn in_any_case(&self, lower_case: Column, operator: Operator) -> Filtered {
        Ok(lower_case.compared(operator, self.text()?.to_lowercase()))
    }

    /// As in Camunda, an empty list is no filter.
    pub(super) fn among(&self, column: Column) -> Filtered {
        let texts = self.texts()?;
        Ok(if texts.is_empty() {
            Condition::ALWAYS
        } else {
            Condition::In(column, texts.into_iter().map(Cell::from).collect())
        })
    }

    pub(super) fn not_among(&self, column: Column) -> Filtered {
        Ok(!Condition::In(column, self.texts()?.into_iter().map(Cell::from).collect()))
    }

    /// For one id or a list of them. Text that is no id matches nothing, and so does an empty list.
    pub(super) fn ids(&self, column: Column) -> Filtered {
        Ok(Condition::In(
            column,
            self.texts()?.iter().filter_map(|text| text.parse::<Id>().ok()).map(Cell::from).collect(),
        ))
    }

    pub(super) fn number(&self, column: Column, operator: Operator) -> Filtered {
        Ok(column.compared(operator, self.text()?.parse::<i64>().map_err(|_| self.wrong("a whole number"))?))
    }

    pub(super) fn date(&self, column: Column, operator: Operator) -> Filtered {
        Ok(column.compared(operator, self.time(&self.text()?)?))
    }

    /// As in Camunda, false is no filter.
    pub(super) fn when(&self, condition: Condition) -> Filtered {
        Ok(if self.is_true()? { condition } else { Condition::ALWAYS })
    }

    pub(super) fn holds(&self, column: Column) -> Filtered {
        self.when(Condition::Holds(column))
    }

    /// `name_operator_value,…` or `[{name, operator, value}]`
    pub(super) fn variables(&self, relation: Relation) -> Filtered {
        let tests = self.variable_tests()?;
        Ok(Condition::All(tests.into_iter().map(|test| relation.such_that(test)).collect()))
    }

    pub(super) fn variable_tests(&self) -> Result<Vec<Condition>, ApiError> {
        let wrong = || self.wrong("a list of name, operator (eq, neq, gt, gteq, lt, lteq, like or notLike) and value");
        let operator = |word: &str| OPERATORS.iter().find(|(known, _)| *known == word).map(|&(_, operator)| operator);
        let from_json = |test: &Json| {
            Some((test["name"].as_str()?.to_owned(), operator(test["operator"].as_str()?)?, test["value"].clone()))
        };
        let from_text = |test: &String| {
            let splits = OPERATORS
                .iter()
                .filter_map(|&(word, operator)| Some((test.split_once(&format!("_{word}_"))?, operator)));
            let ((name, value), operator) = splits.min_by_key(|((name, _), _)| name.len())?;
            Some((name.to_owned(), operator, value.into()))
        };
        let tests: Option<Vec<_>> = match self.value {
            Json::Array(tests) => tests.iter().map(from_json).collect(),
            _ => self.texts()?.iter().map(from_text).collect(),
        };
        let tests = tests.ok_or_else(wrong)?;
        if tests.len() > MAX_VARIABLE_FILTERS {
            return Err(self.wrong(&format!("at most {MAX_VARIABLE_FILTERS} comparisons")));
        }
        let named = |(name, operator, value)| {
            Ok(Condition::All(vec![variable::NAME.is(name), self.value_test(operator, value)?]))
        };
        tests.into_iter().map(named).collect()
    }

    pub(super) fn value_test(&self, operator: Operator, value: Json) -> Filtered {
        let value = Value::from_json(value);
        let test = Condition::variable_value(operator, &value).filter(|_| value.content_size() <= Held::INLINE_BYTES);
        test.ok_or_else(|| {
            self.wrong(&format!("a comparison with a number, a flag, or text of up to {} bytes", Held::INLINE_BYTES))
        })
    }

    /// Clients send flags and lists that they do not use as false or empty.
    pub(super) fn unsupported(&self) -> Filtered {
        match self.value {
            Json::Array(items) if items.is_empty() => Ok(Condition::ALWAYS),
            _ if matches!(self.is_true(), Ok(false)) => Ok(Condition::ALWAYS),
            _ => Err(ApiError::unsupported(format!("the filter '{}' on this list", self.name))),
        }
    }

    fn is_true(&self) -> Result<bool, ApiError> {
        flag(self.name, &self.text()?)
    }

    pub(super) fn count(&self) -> Result<usize, ApiError> {
        self.text()?.parse().map_err(|_| self.wrong("a whole number, zero or more"))
    }

    pub(super) fn text(&self) -> Result<String, ApiError> {
        match self.value {
            Json::String(text) if text.len() > MAX_TEXT_BYTES => {
                Err(self.wrong(&format!("at most {MAX_TEXT_BYTES} bytes long")))
            }
            Json::String(text) => Ok(text.clone()),
            Json::Array(_) | Json::Object(_) => Err(self.wrong("a single value")),
            scalar => Ok(scalar.to_string()),
        }
    }

    pub(super) fn texts(&self) -> Result<Vec<String>, ApiError> {
        let texts: Vec<_> = match self.value {
            Json::Array(items) => {
                items.iter().map(|value| Argument { name: self.name, value }.text()).collect::<Result<_, _>>()?
            }
            _ => self.text()?.split(',').filter(|item| !item.is_empty()).map(String::from).collect(),
        };
        if texts.len() > MAX_LIST_ITEMS {
            Err(self.wrong(&format!("at most {MAX_LIST_ITEMS} items")))
        } else {
            Ok(texts)
        }
    }

    fn time(&self, text: &str) -> Result<Time, ApiError> {
        // The plus of an offset becomes a space when a client forgets to escape it.
        text.parse().or_else(|_| text.replace(' ', "+").parse()).map_err(|_| self.wrong("an ISO 8601 date"))
    }

    fn wrong(&self, expected: &str) -> ApiError {
        ApiError::invalid(format!("'{}' must be {expected}", self.name))
    }
}
