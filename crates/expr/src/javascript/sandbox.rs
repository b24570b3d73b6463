//! The world of one script: a new runtime, with the variables, `execution`, time and chance of its host.
//!
//! No callback here may own a JavaScript value. The collector cannot see into it, so the runtime would leak.

use std::{cell::RefCell, rc::Rc};

use rquickjs::{
    Coerced, Context, Ctx, Exception, Function, Object, Proxy, Result,
    function::{Rest, This},
    object::Accessor,
    proxy::{ProxyHandler, ProxyProperty, ProxyReceiver, ProxyTarget},
};

use super::{
    Wanted, convert, describe, new_context, run_source,
    thread::{Job, Link},
    variables,
};
use crate::{
    Error, Time, Value,
    execution::{self, Method},
    limits,
};

type JsValue<'js> = rquickjs::Value<'js>;

pub const STACK_BYTES: usize = 2 << 20;
/// QuickJS interrupts after 10,000 jumps and calls, each with a few instructions before it.
const INTERRUPT_OPERATIONS: u64 = 40_000;
const DATE_OPERATIONS: u64 = 20_000;
/// More than any budget, but far from overflowing a sum.
const LARGEST_CHARGE: f64 = 1e12;
/// Any other unknown member of `execution` is refused by name.
const PROBED_BY_CONVERSIONS: [&str; 3] = ["toJSON", "getTime", "has"];

pub struct Sandbox {
    context: Context,
    link: Rc<Link>,
}

impl Sandbox {
    /// Does all that can be done before the script is known.
    pub fn new(link: &Rc<Link>) -> Result<Self> {
        let context = new_context(STACK_BYTES)?;
        context.with(|ctx| {
            install_prices(&ctx, link.clone())?;
            ctx.eval::<(), _>(include_str!("java.js"))?;
            install_execution(&ctx, link.clone())?;
            install_random(&ctx, link.clone())?;
            install_silent_output(&ctx)
        })?;
        let payer = link.clone();
        context.runtime().set_interrupt_handler(Some(Box::new(move || payer.pay(INTERRUPT_OPERATIONS).is_err())));
        Ok(Self { context, link: link.clone() })
    }

    pub fn run(&self, job: Job) -> std::result::Result<Value, Error> {
        self.context.with(|ctx| {
            self.complete(&ctx, job).map_err(|error| {
                Error::Failed(if error.is_exception() { describe(&ctx, ctx.catch()) } else { error.to_string() })
            })
        })
    }

    fn complete(&self, ctx: &Ctx<'_>, job: Job) -> Result<Value> {
        install_date(ctx, self.link.clone(), job.now)?;
        let touched = variables::install(ctx, &self.link, job.source.clone(), &job.names)?;
        let completion = run_source(ctx, &job.source)?;
        match job.wanted {
            Wanted::Effects => touched.write_back(ctx, &self.link).map(|()| Value::Null),
            Wanted::Truthiness => Ok(Value::Boolean(completion.get::<Coerced<bool>>()?.0)),
            Wanted::Value => Ok(from_script(ctx, &self.link, completion)?.unwrap_or_default()),
        }
    }
}

/// A script can catch this even if the host has stopped it, but by then nobody is listening to it.
pub fn thrown(ctx: &Ctx<'_>, error: &Error) -> rquickjs::Error {
    Exception::throw_message(ctx, &error.to_string())
}

pub fn pay(ctx: &Ctx<'_>, link: &Link, operations: u64) -> Result<()> {
    link.pay(operations).map_err(|error| thrown(ctx, &error))
}

pub fn to_script<'js>(ctx: &Ctx<'js>, link: &Link, value: &Value) -> Result<JsValue<'js>> {
    pay(ctx, link, 2 * limits::converting(value))?;
    convert::to_script(ctx, value)
}

pub fn from_script(ctx: &Ctx<'_>, link: &Link, value: JsValue<'_>) -> Result<Option<Value>> {
    convert::from_script(value, &|operations| pay(ctx, link, operations))
}

pub fn storable(ctx: &Ctx<'_>, link: &Link, value: JsValue<'_>) -> Result<Value> {
    from_script(ctx, link, value)?
        .ok_or_else(|| Exception::throw_type(ctx, "a value contains itself or nests too deeply"))
}

fn install_prices<'js>(ctx: &Ctx<'js>, link: Rc<Link>) -> Result<()> {
    let charge =
        move |ctx: Ctx<'js>, operations: Coerced<f64>| pay(&ctx, &link, operations.0.clamp(0.0, LARGEST_CHARGE) as u64);
    ctx.eval::<Function, _>(include_str!("prices.js"))?.call((Function::new(ctx.clone(), charge)?,))
}

fn install_random<'js>(ctx: &Ctx<'js>, link: Rc<Link>) -> Result<()> {
    let generator = RefCell::new(None);
    let random = move |ctx: Ctx<'js>| -> Result<f64> {
        let mut generator = generator.borrow_mut();
        if generator.is_none() {
            let seed = link.ask(|host| Ok(Some(Value::Long(host.random().cast_signed()))));
            let seed = seed.map_err(|error| thrown(&ctx, &error))?.as_ref().and_then(Value::as_whole);
            *generator = seed.map(|seed| fastrand::Rng::with_seed(seed.cast_unsigned()));
        }
        Ok(generator.as_mut().map_or(0.0, fastrand::Rng::f64))
    };
    ctx.globals().get::<_, Object>("Math")?.set("random", Function::new(ctx.clone(), random)?)
}

fn install_silent_output(ctx: &Ctx<'_>) -> Result<()> {
    let ignore = Function::new(ctx.clone(), || ())?;
    let console = Object::new(ctx.clone())?;
    ["log", "debug", "info", "warn", "error"].into_iter().try_for_each(|level| console.set(level, ignore.clone()))?;
    ctx.globals().set("console", console)?;
    ctx.globals().set("print", ignore)
}

/// Few scripts use `Date`, so its replacement is compiled at the first mention.
fn install_date<'js>(ctx: &Ctx<'js>, link: Rc<Link>, now: Time) -> Result<()> {
    let replace = move |ctx: Ctx<'js>, native: JsValue<'js>| -> Result<JsValue<'js>> {
        pay(&ctx, &link, DATE_OPERATIONS)?;
        let date = ctx.eval::<Function, _>(include_str!("date.js"))?.call::<_, JsValue>((native, now.0 as f64))?;
        convert::define(&ctx.globals(), convert::DATE, date.clone())?;
        Ok(date)
    };
    let replace = Function::new(ctx.clone(), replace)?;
    let native: JsValue = ctx.globals().get("Date")?;
    let getter: Function = replace.get::<_, Function>("bind")?.call((This(replace), (), native))?;
    ctx.globals().get::<_, Function>("__defineGetter__")?.call::<_, ()>((
        This(ctx.globals()),
        convert::DATE,
        getter,
    ))?;
    let get = |ctx: Ctx<'js>| ctx.globals().get::<_, JsValue>(convert::DATE);
    let set = |ctx: Ctx<'js>, value| convert::define(&ctx.globals(), "Date", value);
    ctx.globals().prop("Date", Accessor::new(get, set).configurable())
}

fn install_execution<'js>(ctx: &Ctx<'js>, link: Rc<Link>) -> Result<()> {
    let get = move |target: ProxyTarget<'js>, key: ProxyProperty<'js>, _: ProxyReceiver<'js>| {
        let ctx = target.0.ctx();
        let name = if key.is_string() { key.to_string()? } else { String::new() };
        if let Some(fact) = execution::property(&name) {
            call_execution(ctx, &link, Method::Tell(fact), Vec::new())
        } else if let Some(method) = Method::named(&name) {
            let link = link.clone();
            let call =
                move |ctx: Ctx<'js>, arguments: Rest<JsValue<'js>>| call_execution(&ctx, &link, method, arguments.0);
            Ok(Function::new(ctx.clone(), call)?.into_value())
        } else if !key.is_string() || target.0.contains_key(&name)? || PROBED_BY_CONVERSIONS.contains(&name.as_str()) {
            target.0.get(key.0)
        } else {
            Err(Exception::throw_type(ctx, &format!("execution has no member '{}'", limits::excerpt(&name, 60))))
        }
    };
    let handler = ProxyHandler::new(ctx.clone())?.with_getter(get)?;
    ctx.globals().set(execution::NAME, Proxy::new(ctx.clone(), Object::new(ctx.clone())?, handler)?)
}

fn call_execution<'js>(
    ctx: &Ctx<'js>,
    link: &Link,
    method: Method,
    arguments: Vec<JsValue<'js>>,
) -> Result<JsValue<'js>> {
    // One argument too many is enough for the method to refuse the call.
    let arguments = arguments.into_iter().take(method.arity() + 1);
    let values = arguments.map(|argument| storable(ctx, link, argument));
    let values = values.collect::<Result<Vec<_>>>()?;
    if let (Method::Set(_) | Method::Remove(_), Some(Value::String(name))) = (method, values.first())
        && let Some(loaded) = ctx.globals().get_prototype()
    {
        loaded.remove(name.as_str())?;
    }
    let answer = link.ask(move |host| method.call(host, values).map(Some)).map_err(|error| thrown(ctx, &error))?;
    to_script(ctx, link, &answer.unwrap_or_default())
}
