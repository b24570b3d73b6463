//! Walks a tree, paying for each node and for the data that it touches.

use super::{
    methods,
    operand::Operand,
    operators,
    tree::{Call, Node, Operator, Step},
};
use crate::{Error, Host, Reach, Value, execution, limits};

const NODE_OPERATIONS: u64 = 3;

pub fn evaluate(node: &Node, host: &mut dyn Host) -> Result<Value, Error> {
    let operand = operand(node, host)?;
    match operand {
        Operand::Tree(_) => host.spend(operand.operations())?,
        Operand::Value(Value::Double(number)) => limits::check_finite(number)?,
        _ => {}
    }
    Ok(operand.into_value())
}

/// Leaves JSON unparsed, so that a variable that is only passed along comes out as it went in.
fn operand(node: &Node, host: &mut dyn Host) -> Result<Operand, Error> {
    host.spend(NODE_OPERATIONS)?;
    match node {
        Node::Literal(value) => host.spend(limits::copying(value.content_size())).map(|()| value.clone().into()),
        Node::Identifier(name) => identifier(name, host),
        Node::Function(call) => function(call, host),
        Node::Path(root, steps) => path(root, steps, host),
        Node::Prefixed(prefix, inner) => operators::prefixed(*prefix, &opened(inner, host)?),
        Node::Chain(first, rest) => chain(first, rest, host),
        Node::Choice(cases, otherwise) => choice(cases, otherwise, host),
        Node::Text(parts) => text(parts, host),
    }
}

/// An operand that is about to be looked into.
fn opened(node: &Node, host: &mut dyn Host) -> Result<Operand, Error> {
    let operand = operand(node, host)?.opened(host)?;
    host.spend(operand.operations())?;
    Ok(operand)
}

fn arguments(call: &Call, host: &mut dyn Host) -> Result<Vec<Operand>, Error> {
    call.arguments.iter().map(|argument| opened(argument, host)).collect()
}

fn identifier(name: &str, host: &mut dyn Host) -> Result<Operand, Error> {
    if name == execution::NAME {
        return Err(Error::Failed("'execution' is not a value; use one of its methods or properties".into()));
    }
    let value = execution::variable(host, name, Reach::Visible)?;
    value.map(Operand::Value).ok_or_else(|| Error::Failed(format!("cannot resolve identifier '{name}'")))
}

fn function(call: &Call, host: &mut dyn Host) -> Result<Operand, Error> {
    let function = methods::function(&call.name, call.arguments.len()).ok_or_else(|| {
        Error::Failed(format!("there is no function {}", methods::signature(&call.name, call.arguments.len())))
    })?;
    let arguments = arguments(call, host)?;
    function(host, &arguments)
}

fn path(root: &Node, steps: &[Step], host: &mut dyn Host) -> Result<Operand, Error> {
    let (mut current, steps) = match steps {
        [first, rest @ ..] if root.is_execution() => (on_execution(first, host)?.into(), rest),
        _ => (operand(root, host)?, steps),
    };
    for step in steps {
        current = current.opened(host)?;
        current = match step {
            _ if current.is_null() => break,
            Step::Member(key) => methods::member(current, &opened(key, host)?)?,
            Step::Method(call) => {
                let arguments = arguments(call, host)?;
                host.spend(NODE_OPERATIONS + current.operations())?;
                let result = methods::call(current, &call.name, &arguments)?;
                host.spend(result.operations())?;
                result
            }
        };
    }
    Ok(current)
}

fn on_execution(step: &Step, host: &mut dyn Host) -> Result<Value, Error> {
    let missing = |what: &str, name: &str| Error::Failed(format!("execution has no {what} '{name}'"));
    match step {
        Step::Member(key) => {
            let name = limits::excerpt(&opened(key, host)?.to_text(), 80);
            host.fact(execution::property(&name).ok_or_else(|| missing("property", &name))?)
        }
        Step::Method(call) => {
            let method = execution::Method::named(&call.name).ok_or_else(|| missing("method", &call.name))?;
            let arguments = call.arguments.iter().map(|node| evaluate(node, host)).collect::<Result<_, _>>()?;
            method.call(host, arguments)
        }
    }
}

fn chain(first: &Node, rest: &[(Operator, Node)], host: &mut dyn Host) -> Result<Operand, Error> {
    let mut left = opened(first, host)?;
    for (operator, right) in rest {
        left = match operator {
            Operator::Or if left.to_boolean()? => true.into(),
            Operator::And if !left.to_boolean()? => false.into(),
            _ => operators::apply(*operator, &left, &opened(right, host)?)?,
        };
    }
    host.spend(rest.len() as u64)?;
    Ok(left)
}

fn choice(cases: &[(Node, Node)], otherwise: &Node, host: &mut dyn Host) -> Result<Operand, Error> {
    for (condition, result) in cases {
        if opened(condition, host)?.to_boolean()? {
            return operand(result, host);
        }
    }
    operand(otherwise, host)
}

fn text(parts: &[Node], host: &mut dyn Host) -> Result<Operand, Error> {
    let mut joined = String::new();
    for part in parts {
        let part = operand(part, host)?;
        host.spend(part.operations())?;
        let text = part.to_text();
        limits::check_size(joined.len() + text.len())?;
        joined.push_str(&text);
    }
    Ok(joined.into())
}
