//! Finds the names in an expression that only a JVM could supply.

use super::{
    methods,
    tree::{Call, Node, Step},
};
use crate::{Name, execution};

pub fn beans(node: &Node) -> Vec<Name> {
    let mut names = Vec::new();
    collect(node, &mut names);
    names
}

fn collect(node: &Node, names: &mut Vec<Name>) {
    match node {
        Node::Literal(_) | Node::Identifier(_) => {}
        Node::Function(call) => {
            if methods::function(&call.name, call.arguments.len()).is_none() {
                names.push(call.name.clone());
            }
            collect_all(&call.arguments, names);
        }
        Node::Path(root, steps) => {
            if let Node::Identifier(name) | Node::Function(Call { name, .. }) = &**root
                && !is_implemented(root, steps)
            {
                names.push(name.clone());
            }
            collect(root, names);
            for step in steps {
                match step {
                    Step::Member(key) => collect(key, names),
                    Step::Method(call) => collect_all(&call.arguments, names),
                }
            }
        }
        Node::Prefixed(_, operand) => collect(operand, names),
        Node::Chain(first, rest) => collect_all([&**first].into_iter().chain(rest.iter().map(|(_, node)| node)), names),
        Node::Choice(cases, otherwise) => {
            collect_all(cases.iter().flat_map(|(condition, result)| [condition, result]).chain([&**otherwise]), names);
        }
        Node::Text(parts) => collect_all(parts, names),
    }
}

fn collect_all<'a>(nodes: impl IntoIterator<Item = &'a Node>, names: &mut Vec<Name>) {
    nodes.into_iter().for_each(|node| collect(node, names));
}

fn is_implemented(root: &Node, steps: &[Step]) -> bool {
    steps.iter().enumerate().all(|(position, step)| match step {
        Step::Member(_) => true,
        Step::Method(call) if position == 0 && root.is_execution() => {
            execution::Method::named(&call.name).is_some_and(|method| method.arity() == call.arguments.len())
        }
        // No method of ours takes the execution, so `registry.get(execution)` is not the `get` of a map.
        Step::Method(call) => {
            methods::exists(&call.name, call.arguments.len()) && !call.arguments.iter().any(Node::is_execution)
        }
    })
}
