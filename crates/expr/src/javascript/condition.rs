//! Evaluates plain conditions in a runtime that the calling thread keeps. They can share it, as they only read.

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use rquickjs::{Array, Coerced, Context, Ctx, Function, Persistent};

use super::{Wanted, convert, new_context, run_source, shape::Condition};
use crate::{Error, Host, Reach, Value, execution, limits};

const RUN_OPERATIONS: u64 = 50;
/// Nothing interrupts a condition, so its values must be too small to make it slow.
const MOST_VALUE_BYTES: usize = 1024;
const MOST_COMPILED: usize = 4096;

thread_local! {
    static WARM: RefCell<Option<Warm>> = RefCell::new(Warm::new().ok());
}

struct Warm {
    /// By body. Declared first, because functions must be dropped before their runtime.
    compiled: HashMap<Arc<str>, Option<Persistent<Function<'static>>>>,
    context: Context,
}

enum Progress {
    Done(Value),
    Needs(usize),
}

/// `None` leaves the condition to the sandbox, which handles built-ins, large values and dates, and words the errors.
///
/// A callback cannot borrow the host. So a run ends at the first variable that it lacks, and is repeated with it.
pub fn evaluate(condition: &Condition, wanted: Wanted, host: &mut dyn Host) -> Result<Option<Value>, Error> {
    let mut known = Vec::new();
    let mut operations = RUN_OPERATIONS + limits::scanning(condition.body.len());
    loop {
        host.spend(operations)?;
        let slot = match WARM.with_borrow_mut(|warm| warm.as_mut()?.run(condition, &known, wanted)) {
            Some(Progress::Done(value)) => return Ok(Some(value)),
            Some(Progress::Needs(slot)) => slot,
            None => return Ok(None),
        };
        let Some(value) = execution::variable(host, &condition.variables[slot], Reach::Visible)? else {
            return Ok(None);
        };
        if value.content_size() > MOST_VALUE_BYTES || matches!(value, Value::Date(_)) {
            return Ok(None);
        }
        operations += limits::converting(&value);
        known.push((slot, value));
    }
}

impl Warm {
    fn new() -> rquickjs::Result<Self> {
        // QuickJS would measure the stack from where it was created, and conditions are too short to need the check.
        let context = new_context(0)?;
        context.with(|ctx| ctx.eval::<(), _>(include_str!("java.js")))?;
        Ok(Self { compiled: HashMap::new(), context })
    }

    fn run(&mut self, condition: &Condition, known: &[(usize, Value)], wanted: Wanted) -> Option<Progress> {
        self.context.with(|ctx| {
            if self.compiled.len() > MOST_COMPILED {
                self.compiled.clear();
            }
            let function = self.compiled.entry(condition.body.clone()).or_insert_with(|| compile(&ctx, condition));
            match call(&ctx, function.clone()?, known, wanted) {
                Ok(value) => value.map(Progress::Done),
                Err(_) => {
                    let slot = usize::try_from(ctx.catch().as_int()?).ok()?;
                    (slot < condition.variables.len()).then_some(Progress::Needs(slot))
                }
            }
        })
    }
}

fn compile(ctx: &Ctx<'_>, condition: &Condition) -> Option<Persistent<Function<'static>>> {
    let read = "slot => { if (slot in known) return known[slot]; throw slot }";
    let function = run_source(ctx, &format!("known => {{ const read = {read}; return ({}) }}", condition.body));
    Some(Persistent::save(ctx, function.inspect_err(|_| drop(ctx.catch())).ok()?.into_function()?))
}

fn call(
    ctx: &Ctx<'_>,
    function: Persistent<Function<'static>>,
    known: &[(usize, Value)],
    wanted: Wanted,
) -> rquickjs::Result<Option<Value>> {
    let slots = Array::new(ctx.clone())?;
    for (slot, value) in known {
        slots.set(*slot, convert::to_script(ctx, value)?)?;
    }
    let result: rquickjs::Value = function.restore(ctx)?.call((slots,))?;
    match wanted {
        Wanted::Truthiness => Ok(Some(Value::Boolean(result.get::<Coerced<bool>>()?.0))),
        Wanted::Effects => Ok(Some(Value::Null)),
        Wanted::Value => convert::primitive(&result),
    }
}
