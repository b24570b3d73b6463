//! JavaScript, run by QuickJS.
//!
//! A script gets a runtime of its own on another thread (`thread`, `sandbox`). A plain condition, which can
//! change nothing, takes a short cut through a runtime that stays warm on the caller's thread (`condition`).

mod condition;
mod convert;
mod names;
mod sandbox;
mod shape;
#[cfg(test)]
mod tests;
mod thread;
mod tokens;
mod variables;

use std::sync::Arc;

use rquickjs::{
    Coerced, Context, Ctx, Runtime,
    context::{EvalOptions, intrinsic},
};

use crate::{Error, Host, SyntaxError, Value, limits};
use names::Names;
use shape::Condition;
pub use tokens::{Token, TokenKind};
pub use variables::RESERVED_NAMES;

const SOURCE_BYTES: usize = 1 << 20;
const MEMORY_BYTES: usize = 128 << 20;
/// Syntax is checked on the caller's stack, most of which must stay free.
const PARSER_STACK_BYTES: usize = 256 << 10;

/// No clock, weak references or buffers. Promises are here because `async` cannot be compiled without them.
type Intrinsics = (
    intrinsic::Eval,
    intrinsic::RegExp,
    intrinsic::Json,
    intrinsic::Date,
    intrinsic::MapSet,
    intrinsic::Proxy,
    intrinsic::Promise,
);

#[derive(Debug)]
pub struct Script {
    source: Arc<str>,
    names: Arc<Names>,
    condition: Option<Condition>,
}

/// What to make of the completion value.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Value,
    Truthiness,
    /// Nothing, but what the script did to its writable variables is stored.
    Effects,
}

impl Script {
    pub fn parse(source: &str) -> Result<Self, SyntaxError> {
        if source.len() > SOURCE_BYTES {
            return Err(SyntaxError(format!("a script may be {} MiB long at most", SOURCE_BYTES >> 20)));
        }
        let context = new_context(PARSER_STACK_BYTES).map_err(|error| SyntaxError(error.to_string()))?;
        context.with(|ctx| {
            // The whole text is compiled before its first statement runs, and that statement ends the run.
            let _ = run_source(&ctx, &format!("throw 0;{source}"));
            let thrown = ctx.catch();
            if thrown.is_int() { Ok(()) } else { Err(SyntaxError(describe(&ctx, thrown))) }
        })?;
        Ok(Self { source: source.into(), names: Names::of(source).into(), condition: Condition::recognise(source) })
    }

    pub fn writing(&self, is_writable: impl Fn(&str) -> bool) -> Self {
        let mut names = Names::of(&self.source);
        names.writable = names.used.iter().filter(|name| is_writable(name)).cloned().collect();
        Self { source: self.source.clone(), names: names.into(), condition: Condition::recognise(&self.source) }
    }

    pub fn run(&self, wanted: Wanted, host: &mut dyn Host) -> Result<Value, Error> {
        if let Some(condition) = &self.condition
            && let Some(value) = condition::evaluate(condition, wanted, host)?
        {
            return Ok(value);
        }
        thread::run(self, wanted, host)
    }
}

/// A context in a runtime of its own. A stack size of zero means no check.
fn new_context(stack_bytes: usize) -> rquickjs::Result<Context> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(stack_bytes);
    Context::custom::<Intrinsics>(&runtime)
}

/// In sloppy mode, since models assign to names that they never declare.
fn run_source<'js>(ctx: &Ctx<'js>, source: &str) -> rquickjs::Result<rquickjs::Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some("script".into());
    ctx.eval_with_options(source, options)
}

/// What was thrown, with the line of the script if that is known.
fn describe<'js>(ctx: &Ctx<'js>, thrown: rquickjs::Value<'js>) -> String {
    let stack = thrown.as_exception().and_then(|exception| exception.stack()).unwrap_or_default();
    let line = stack.split_once("script:").and_then(|(_, rest)| rest.split(':').next()?.parse::<u32>().ok());
    let message = match thrown.get::<Coerced<String>>() {
        // Where not even the error can be allocated, QuickJS throws null.
        _ if thrown.is_null() => "the script threw null or ran out of memory".into(),
        Ok(text) => limits::excerpt(&text, 500),
        Err(_) => {
            ctx.catch();
            "the script threw a value that cannot be shown".into()
        }
    };
    line.map_or_else(|| message.clone(), |line| format!("{message} (line {line})"))
}
