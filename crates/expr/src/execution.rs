//! The `execution` object, which is the same in every language.

use crate::{Error, Fact, Host, Reach, Value, limits};

pub const NAME: &str = "execution";

/// A host finds a variable by walking up its scopes.
const LOOKUP_OPERATIONS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Get(Reach),
    Has(Reach),
    Set(Reach),
    Remove(Reach),
    Tell(Fact),
}

/// The fact that `execution.<name>` stands for.
pub fn property(name: &str) -> Option<Fact> {
    Some(match name {
        "id" => Fact::ExecutionId,
        "processInstanceId" => Fact::InstanceId,
        "businessKey" | "processBusinessKey" => Fact::BusinessKey,
        "processDefinitionId" => Fact::DefinitionId,
        "currentActivityId" | "activityId" => Fact::ActivityId,
        "currentActivityName" => Fact::ActivityName,
        _ => return None,
    })
}

/// The property that a Java getter reads: `price` for `getPrice`, but `URL` for `getURL`.
pub fn property_of_getter(method: &str) -> Option<String> {
    let name = method.strip_prefix("get").or_else(|| method.strip_prefix("is"))?;
    let mut letters = name.chars();
    let first = letters.next().filter(|letter| letter.is_uppercase())?;
    let is_acronym = letters.as_str().starts_with(char::is_uppercase);
    Some(if is_acronym { name.into() } else { first.to_lowercase().chain(letters).collect() })
}

pub fn variable(host: &mut dyn Host, name: &str, reach: Reach) -> Result<Option<Value>, Error> {
    let value = host.variable(name, reach)?;
    host.spend(LOOKUP_OPERATIONS + limits::copying(value.as_ref().map_or(0, Value::content_size)))?;
    Ok(value)
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        let (stem, reach) = name.strip_suffix("Local").map_or((name, Reach::Visible), |stem| (stem, Reach::Local));
        Some(match stem {
            "getVariable" => Self::Get(reach),
            "hasVariable" => Self::Has(reach),
            "setVariable" => Self::Set(reach),
            "removeVariable" => Self::Remove(reach),
            _ => Self::Tell(property(&property_of_getter(name)?)?),
        })
    }

    pub fn arity(self) -> usize {
        match self {
            Self::Tell(_) => 0,
            Self::Get(_) | Self::Has(_) | Self::Remove(_) => 1,
            Self::Set(_) => 2,
        }
    }

    pub fn call(self, host: &mut dyn Host, mut arguments: Vec<Value>) -> Result<Value, Error> {
        match (self, arguments.as_mut_slice()) {
            (Self::Tell(fact), []) => host.fact(fact),
            (Self::Get(reach), [Value::String(name)]) => Ok(variable(host, name, reach)?.unwrap_or_default()),
            (Self::Has(reach), [Value::String(name)]) => Ok(Value::Boolean(variable(host, name, reach)?.is_some())),
            (Self::Remove(reach), [Value::String(name)]) => {
                host.spend(LOOKUP_OPERATIONS)?;
                host.remove_variable(name, reach).map(|()| Value::Null)
            }
            (Self::Set(reach), [Value::String(name), value]) => {
                if let Value::Double(number) = value {
                    limits::check_finite(*number)?;
                }
                host.spend(LOOKUP_OPERATIONS + limits::scanning(name.len() + value.content_size()))?;
                host.set_variable(name, std::mem::take(value), reach).map(|()| Value::Null)
            }
            _ => {
                let expected = ["no arguments", "a variable's name", "a variable's name and a value"][self.arity()];
                Err(Error::Failed(format!("this method of execution takes {expected}")))
            }
        }
    }
}
