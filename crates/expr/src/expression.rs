//! An expression of any language, checked and ready to evaluate.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::{
    Error, Host, Name, Reach, SyntaxError, Value,
    javascript::{Script, Wanted},
    juel, limits,
};

#[derive(Clone, Debug)]
pub struct Expression(Arc<Parsed>);

#[derive(Debug)]
struct Parsed {
    source: Arc<str>,
    kind: Kind,
    /// How many lists and maps lie inside one another here.
    nesting: usize,
}

#[derive(Debug)]
enum Kind {
    Constant(Value),
    /// The variable that the source names.
    Variable,
    Juel(juel::Node),
    Script(Script),
    /// A script that is run only for what it does.
    Statements(Script),
    List(Vec<Expression>),
    Map(Vec<(Expression, Expression)>),
    /// Stands in for a list or map that would overflow the stack.
    TooDeep,
}

impl Expression {
    pub fn constant(value: Value) -> Self {
        Self::new(&value.to_string(), Kind::Constant(value))
    }

    /// The variable of that name, whatever characters the name holds. Null if it is not set.
    pub fn variable(name: &str) -> Self {
        Self::new(name, Kind::Variable)
    }

    /// Text with JUEL in `${..}` or `#{..}`. One such part with nothing around it keeps the type of its value.
    pub fn template(text: &str) -> Result<Self, SyntaxError> {
        let kind = match juel::parse_template(text)? {
            juel::Template::Plain(text) => Kind::Constant(Value::String(text)),
            juel::Template::Computed(node) => Kind::Juel(node),
        };
        Ok(Self::new(text, kind))
    }

    /// JUEL without the `${..}` around it.
    pub fn juel(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self::new(text, Kind::Juel(juel::parse(text)?)))
    }

    /// A script, whose value is that of its last statement. Only its syntax is checked here.
    pub fn javascript(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self::new(text, Kind::Script(Script::parse(text)?)))
    }

    /// For a script whose value is not used: it gives null, and stores what it does to the writable variables.
    /// Any other expression stays as it is.
    #[must_use]
    pub fn for_effects(self, is_writable: impl Fn(&str) -> bool) -> Self {
        match &self.0.kind {
            Kind::Script(script) => Self::new(self.source(), Kind::Statements(script.writing(is_writable))),
            _ => self,
        }
    }

    pub fn list(items: Vec<Expression>) -> Self {
        let source = format!("[{}]", items.iter().map(Self::source).collect::<Vec<_>>().join(", "));
        let inner = items.iter().map(|item| item.0.nesting).max();
        Self::structure(source, inner, Kind::List(items))
    }

    /// Keys are turned into text. Of two equal keys, the later wins.
    pub fn map(entries: Vec<(Expression, Expression)>) -> Self {
        let pairs: Vec<_> = entries.iter().map(|(key, item)| format!("{}: {}", key.source(), item.source())).collect();
        let inner = entries.iter().map(|(key, item)| key.0.nesting.max(item.0.nesting)).max();
        Self::structure(format!("{{{}}}", pairs.join(", ")), inner, Kind::Map(entries))
    }

    fn new(source: &str, kind: Kind) -> Self {
        Self(Arc::new(Parsed { source: source.into(), kind, nesting: 0 }))
    }

    fn structure(source: String, inner_nesting: Option<usize>, kind: Kind) -> Self {
        let nesting = inner_nesting.unwrap_or(0) + 1;
        let (source, kind) = if nesting > limits::NESTING { ("…".into(), Kind::TooDeep) } else { (source, kind) };
        Self(Arc::new(Parsed { source: source.into(), kind, nesting }))
    }

    pub fn as_constant(&self) -> Option<&Value> {
        match &self.0.kind {
            Kind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The name given to [`Expression::variable`]. `${name}` does not count.
    pub fn as_variable(&self) -> Option<&str> {
        matches!(self.0.kind, Kind::Variable).then(|| self.source())
    }

    /// The variable whose value it gives unchanged, if that exists: as [`Self::as_variable`], or a lone `${name}`.
    pub fn copied_variable(&self) -> Option<&str> {
        match &self.0.kind {
            Kind::Juel(node @ juel::Node::Identifier(name)) if !node.is_execution() => Some(name),
            _ => self.as_variable(),
        }
    }

    /// The text that it was made from, for messages.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    pub fn is_script(&self) -> bool {
        matches!(self.0.kind, Kind::Script(_) | Kind::Statements(_))
    }

    /// What only a JVM could supply: unknown functions, and names on which an unknown method is called.
    pub fn beans(&self) -> Vec<Name> {
        let mut names = match &self.0.kind {
            Kind::Juel(node) => juel::beans(node),
            Kind::List(items) => items.iter().flat_map(Self::beans).collect(),
            Kind::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).flat_map(Self::beans).collect(),
            _ => Vec::new(),
        };
        let mut seen = std::collections::BTreeSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }

    pub fn evaluate(&self, host: &mut dyn Host) -> Result<Value, Error> {
        let value = match &self.0.kind {
            Kind::Constant(value) => value.clone(),
            Kind::Variable => host.variable(self.source(), Reach::Visible)?.unwrap_or_default(),
            Kind::Juel(node) => return juel::evaluate(node, host),
            Kind::Script(script) => return script.run(Wanted::Value, host),
            Kind::Statements(script) => return script.run(Wanted::Effects, host),
            Kind::List(_) | Kind::Map(_) | Kind::TooDeep => Value::from_json(self.to_json(host, &mut 0)?),
        };
        host.spend(limits::copying(value.content_size()))?;
        Ok(value)
    }

    /// Evaluates it as a condition. A script's value counts by its truthiness; any other must be a boolean.
    pub fn test(&self, host: &mut dyn Host) -> Result<bool, Error> {
        let value = match &self.0.kind {
            Kind::Script(script) => script.run(Wanted::Truthiness, host)?,
            _ => self.evaluate(host)?,
        };
        match value {
            Value::Boolean(holds) => Ok(holds),
            other => Err(Error::Failed(format!("a condition must give a Boolean, not {}", other.type_name()))),
        }
    }

    /// `size` counts the bytes gathered so far, in all the lists and maps around this one.
    fn to_json(&self, host: &mut dyn Host, size: &mut usize) -> Result<Json, Error> {
        match &self.0.kind {
            Kind::List(items) => items.iter().map(|item| item.to_json(host, size)).collect(),
            Kind::Map(entries) => entries
                .iter()
                .map(|(key, item)| Ok((key.evaluate_item(host, size)?.to_string(), item.to_json(host, size)?)))
                .collect(),
            Kind::TooDeep => Err(Error::Failed(format!("lists and maps may nest {} deep at most", limits::NESTING))),
            _ => Ok(self.evaluate_item(host, size)?.to_json()),
        }
    }

    fn evaluate_item(&self, host: &mut dyn Host, size: &mut usize) -> Result<Value, Error> {
        let value = self.evaluate(host)?;
        *size += value.content_size();
        limits::check_size(*size)?;
        host.spend(limits::converting(&value))?;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::TestHost;

    fn template(text: &str) -> Expression {
        Expression::template(text).unwrap()
    }

    #[test]
    fn a_variable_may_have_any_name() {
        let mut host = TestHost::default();
        host.outer.insert("first name-${".into(), Value::Short(3));
        let variable = Expression::variable("first name-${");
        assert_eq!(variable.evaluate(&mut host), Ok(Value::Short(3)));
        assert_eq!(variable.as_variable(), Some("first name-${"));
        assert_eq!(Expression::variable("unset").evaluate(&mut host), Ok(Value::Null));
        assert_eq!(template("${n}").as_variable(), None);
    }

    #[test]
    fn only_plain_text_is_constant() {
        assert_eq!(template("a $ b {c}").as_constant(), Some(&"a $ b {c}".into()));
        assert_eq!(template("").as_constant(), Some(&"".into()));
        assert_eq!(template("${n}").as_constant(), None);
    }

    #[test]
    fn lists_and_maps_hold_the_values_of_their_parts() {
        let list = Expression::list(vec![template("a"), template("${n + 1}"), template("${tags}")]);
        let map = Expression::map(vec![(template("${n}"), list), (template("b"), template("${null}"))]);
        let expected = json!({"7": ["a", 8, ["a", "b"]], "b": null});
        assert_eq!(map.evaluate(&mut TestHost::stocked()), Ok(Value::from_json(expected)));
        assert_eq!(map.source(), "{${n}: [a, ${n + 1}, ${tags}], b: ${null}}");
        assert_eq!(Expression::list(vec![template("${a.run()}"), template("${a.stop()}")]).beans(), ["a"]);
    }

    #[test]
    fn lists_nested_too_deeply_fail_without_overflowing_the_stack() {
        let deep = (0..100_000).fold(template("a"), |inner, _| Expression::list(vec![inner]));
        assert!(deep.evaluate(&mut TestHost::default()).unwrap_err().to_string().contains("nest"));
    }

    #[test]
    fn only_scripts_test_by_truthiness() {
        let host = &mut TestHost::stocked();
        assert_eq!(template("${n > 3}").test(host), Ok(true));
        for text in ["${n}", "${nothing}", "${'true'}", "true"] {
            assert!(template(text).test(host).unwrap_err().to_string().contains("must give a Boolean"), "{text}");
        }
        for (text, holds) in [("n", true), ("nothing", false), ("''", false), ("[]", true), ("(() => 0)", true)] {
            assert_eq!(Expression::javascript(text).unwrap().test(host), Ok(holds), "{text}");
        }
    }

    #[test]
    fn random_input_never_panics() {
        let pieces: Vec<_> = r#"${ #{ } ( ) ( ) [ ] . , ? : + - * / % == < ! && || ' " \ ; = 0 1 1.5 1e999 -1
            9223372036854775807 n big word 金额 tags order due nothing execution empty div null true 'a' '😀' now()
            .substring( .indexOf( .split( .get( .subList( .plusYears( .charAt( .replace( .equals( .compareTo( .size()
            .getVariable( .length"#
            .split_whitespace()
            .collect();
        let mut random = fastrand::Rng::with_seed(7);
        let mut evaluated = 0;
        for round in 0..40_000 {
            let text: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let script = (round % 50 == 0).then(|| Expression::javascript(&text));
            for expression in [Expression::juel(&text), Expression::template(&text)].into_iter().chain(script).flatten()
            {
                expression.beans();
                if expression.as_constant().is_none() {
                    evaluated += usize::from(expression.evaluate(&mut TestHost::stocked()).is_ok());
                }
            }
        }
        assert!(evaluated > 1000, "only {evaluated} inputs had a value");
    }
}
