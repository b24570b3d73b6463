//! The methods of `java.util.List` and `java.util.Map` that change nothing.

use serde_json::{Map, Value as Json};

use super::{Method, Operand, index_or_minus_one, out_of_range, position, same};

pub fn find_for_list(name: &str, arity: usize) -> Option<Method<[Json]>> {
    Some(match (name, arity) {
        ("size", 0) => |list, _| Ok(list.len().into()),
        ("isEmpty", 0) => |list, _| Ok(list.is_empty().into()),
        ("get", 1) => |list, arguments| {
            let index = position(&arguments[0], usize::MAX)?;
            Ok(list.get(index).ok_or_else(|| out_of_range(index))?.clone().into())
        },
        ("contains", 1) => |list, arguments| Ok(list.iter().any(|item| is(item, &arguments[0])).into()),
        ("indexOf", 1) => {
            |list, arguments| Ok(index_or_minus_one(list.iter().position(|item| is(item, &arguments[0]))))
        }
        ("lastIndexOf", 1) => {
            |list, arguments| Ok(index_or_minus_one(list.iter().rposition(|item| is(item, &arguments[0]))))
        }
        ("subList", 2) => |list, arguments| {
            let end = position(&arguments[1], list.len())?;
            Ok(Json::from(&list[position(&arguments[0], end)?..end]).into())
        },
        _ => return None,
    })
}

pub fn find_for_map(name: &str, arity: usize) -> Option<Method<Map<String, Json>>> {
    Some(match (name, arity) {
        ("size", 0) => |map, _| Ok(map.len().into()),
        ("isEmpty", 0) => |map, _| Ok(map.is_empty().into()),
        ("get", 1) | ("getOrDefault", 2) => |map, arguments| {
            let found = map.get(&*arguments[0].to_text()).cloned().map(Operand::from);
            Ok(found.or_else(|| arguments.get(1).cloned()).unwrap_or(Operand::NULL))
        },
        ("containsKey", 1) => |map, arguments| Ok(map.contains_key(&*arguments[0].to_text()).into()),
        ("containsValue", 1) => |map, arguments| Ok(map.values().any(|item| is(item, &arguments[0])).into()),
        ("keySet", 0) => |map, _| Ok(map.keys().cloned().collect::<Json>().into()),
        ("values", 0) => |map, _| Ok(map.values().cloned().collect::<Json>().into()),
        _ => return None,
    })
}

fn is(item: &Json, sought: &Operand) -> bool {
    match (item, sought) {
        (_, Operand::Tree(tree)) => item == tree,
        (Json::String(text), _) => sought.as_text() == Some(text),
        (Json::Array(_) | Json::Object(_), _) => false,
        _ => same(&item.clone().into(), sought),
    }
}
