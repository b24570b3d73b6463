//! Variables as the globals of a script.
//!
//! They are found behind the global object, so that an assignment hides one without changing it. A name that the
//! global object has or will get, as a built-in or through `var`, is given an accessor that leads there.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc, sync::Arc};

use rquickjs::{
    Ctx, Exception, Object, Proxy, Result,
    object::Accessor,
    proxy::{ProxyHandler, ProxyProperty, ProxyReceiver, ProxyTarget},
};

use super::{
    convert,
    names::Names,
    sandbox::{from_script, pay, storable, thrown, to_script},
    thread::Link,
};
use crate::{
    Name, Reach, Value,
    execution::{self, Method},
    limits,
};

type JsValue<'js> = rquickjs::Value<'js>;

/// No variable hides these.
pub const RESERVED_NAMES: [&str; 4] = [execution::NAME, "undefined", "NaN", "Infinity"];

/// The writable variables that the script has read or assigned.
#[derive(Clone, Default)]
pub struct Touched(Rc<RefCell<BTreeSet<Name>>>);

pub fn install(ctx: &Ctx<'_>, link: &Rc<Link>, source: Arc<str>, names: &Names) -> Result<Touched> {
    let (loaded, touched) = (Object::new(ctx.clone())?, Touched::default());
    for name in names.used.iter().filter(|name| !RESERVED_NAMES.contains(&name.as_str())) {
        let is_writable = names.writable.contains(name);
        let needs_accessor = if ctx.globals().contains_key(name.as_str())? {
            fetch(link, &loaded, name)?
        } else {
            is_writable || names.declared.contains(name)
        };
        if needs_accessor {
            install_accessor(ctx, name, is_writable.then(|| touched.clone()))?;
        }
    }
    install_lookup(loaded, link.clone(), source)?;
    Ok(touched)
}

fn install_accessor<'js>(ctx: &Ctx<'js>, name: &Name, touched: Option<Touched>) -> Result<()> {
    let (read, written, reading) = (name.clone(), name.clone(), touched.clone());
    let get = move |ctx: Ctx<'js>| -> Result<JsValue<'js>> {
        reading.iter().for_each(|touched| touched.note(&read));
        Ok(current(&ctx, &read)?.unwrap_or_else(|| JsValue::new_undefined(ctx)))
    };
    let set = move |ctx: Ctx<'js>, value: JsValue<'js>| match &touched {
        Some(touched) => {
            touched.note(&written);
            convert::define(&behind(&ctx)?, &written, value)
        }
        None => convert::define(&ctx.globals(), &written, value),
    };
    ctx.globals().prop(name.as_str(), Accessor::new(get, set).configurable())
}

fn behind<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    ctx.globals().get_prototype().ok_or_else(|| Exception::throw_type(ctx, "the script has detached its variables"))
}

fn current<'js>(ctx: &Ctx<'js>, name: &str) -> Result<Option<JsValue<'js>>> {
    let variables = behind(ctx)?;
    variables.contains_key(name)?.then(|| variables.get(name)).transpose()
}

impl Touched {
    fn note(&self, name: &Name) {
        self.0.borrow_mut().insert(name.clone());
    }

    /// Stores those that changed, by assignment or in place.
    pub fn write_back(&self, ctx: &Ctx<'_>, link: &Link) -> Result<()> {
        for name in self.0.take() {
            let Some(value) = current(ctx, &name)? else { continue };
            let value = storable(ctx, link, value)?;
            // Compared as the script would return it, since the trip alone changes a Long or a Double.
            let before = stored(ctx, link, &name)?.map(|before| from_script(ctx, link, to_script(ctx, link, &before)?));
            if before.transpose()?.flatten().as_ref() != Some(&value) {
                let arguments = vec![name.as_str().into(), value];
                link.ask(move |host| Method::Set(Reach::Visible).call(host, arguments).map(Some))
                    .map_err(|error| thrown(ctx, &error))?;
            }
        }
        Ok(())
    }
}

fn install_lookup<'js>(loaded: Object<'js>, link: Rc<Link>, source: Arc<str>) -> Result<()> {
    let (ctx, loader) = (loaded.ctx().clone(), link.clone());
    let has = move |loaded: ProxyTarget<'js>, key: ProxyProperty<'js>| load(&loader, &loaded.0, &key);
    let get = move |loaded: ProxyTarget<'js>, key: ProxyProperty<'js>, _: ProxyReceiver<'js>| -> Result<JsValue<'js>> {
        if !load(&link, &loaded.0, &key)? && key.is_string() {
            let (ctx, name) = (loaded.0.ctx(), key.to_string()?);
            pay(ctx, &link, limits::scanning(source.len()))?;
            if !asks_whether_defined(&source, &name) {
                return Err(Exception::throw_reference(ctx, &format!("{} is not defined", limits::excerpt(&name, 60))));
            }
        }
        loaded.0.get(key.0)
    };
    let handler = ProxyHandler::new(ctx.clone())?.with_has(has)?.with_getter(get)?;
    let variables = Proxy::new(ctx.clone(), loaded, handler)?;
    ctx.globals().set_prototype(Some(&variables))
}

/// Whether the name exists. A variable is kept once loaded, so that a list is the same list at its next mention.
fn load<'js>(link: &Link, loaded: &Object<'js>, key: &ProxyProperty<'js>) -> Result<bool> {
    let is_loaded = loaded.contains_key(key.0.clone())?;
    if is_loaded || !key.is_string() {
        return Ok(is_loaded);
    }
    fetch(link, loaded, &key.to_string()?)
}

fn fetch(link: &Link, loaded: &Object<'_>, name: &str) -> Result<bool> {
    let ctx = loaded.ctx();
    let Some(value) = stored(ctx, link, name)? else { return Ok(false) };
    convert::define(loaded, name, to_script(ctx, link, &value)?).map(|()| true)
}

fn stored(ctx: &Ctx<'_>, link: &Link, name: &str) -> Result<Option<Value>> {
    let name = Name::from(name);
    link.ask(move |host| execution::variable(host, &name, Reach::Visible)).map_err(|error| thrown(ctx, &error))
}

/// A proxy is not told whether it is read by `typeof name`, which must not throw, so the source has to say.
fn asks_whether_defined(source: &str, name: &str) -> bool {
    ["typeof", "this.", "globalThis."].iter().flat_map(|opening| source.split(opening).skip(1)).any(|rest| {
        let after = rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '(').strip_prefix(name);
        after.is_some_and(|after| !after.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'))
    })
}
