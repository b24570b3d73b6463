//! Definitions, read from their stored files when first needed. A definition never changes, so it can be kept.

use std::{
    cell::RefCell,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use foldhash::HashMap;
use ontide_engine::{Catalog, Definition, DefinitionNumber, Error, Selector};
use ontide_store::{
    Query, Transaction,
    schema::{DEFINITIONS, definition},
};

const MAX_KEPT: usize = 20_000;

#[derive(Default)]
pub(crate) struct Definitions(Mutex<HashMap<DefinitionNumber, Arc<Definition>>>);

impl Definitions {
    /// Only for definitions that have been committed.
    pub(crate) fn keep(&self, definitions: Vec<Definition>) -> Vec<Arc<Definition>> {
        let definitions: Vec<_> = definitions.into_iter().map(Arc::new).collect();
        let mut kept = self.kept();
        if kept.len() >= MAX_KEPT {
            kept.retain(|_, _| fastrand::bool());
        }
        kept.extend(definitions.iter().map(|definition| (definition.info.number, Arc::clone(definition))));
        definitions
    }

    pub(crate) fn within<'a>(&'a self, store: &'a Transaction<'a>) -> StoredCatalog<'a> {
        StoredCatalog { definitions: self, store, selected: RefCell::default() }
    }

    fn kept(&self) -> MutexGuard<'_, HashMap<DefinitionNumber, Arc<Definition>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The catalog as one transaction sees it.
pub(crate) struct StoredCatalog<'a> {
    definitions: &'a Definitions,
    store: &'a Transaction<'a>,
    selected: RefCell<HashMap<Selector, Arc<Definition>>>,
}

impl Catalog for StoredCatalog<'_> {
    fn definition(&self, number: DefinitionNumber) -> Result<Arc<Definition>, Error> {
        if let Some(definition) = self.definitions.kept().get(&number) {
            return Ok(Arc::clone(definition));
        }
        let missing = |what: &str| Error::Storage(format!("the {what} of definition {} is missing", number.0));
        let info = self.store.definition(number)?.ok_or_else(|| missing("record"))?;
        let file = self.store.resource(info.deployment, &info.resource)?.ok_or_else(|| missing("file"))?;
        // Findings are not looked at: what was once deployed is never refused by later validation.
        let package =
            ontide_formats::read(&file).map_err(|finding| Error::Storage(finding.describe(&info.resource)))?;
        // The others of the file are kept too, since a process often calls them.
        let executable = package.processes.into_iter().filter(|process| process.executable);
        let mut processes: HashMap<_, _> = executable.map(|process| (process.id.clone(), process)).collect();
        let of_file =
            Query::matching([definition::DEPLOYMENT.is(info.deployment), definition::RESOURCE.is(info.resource)]);
        let infos = self.store.list(&DEFINITIONS, &of_file)?.into_iter();
        let read = infos.filter_map(|info| Some(Definition { process: processes.remove(&info.key)?, info }));
        self.definitions
            .keep(read.collect())
            .into_iter()
            .find(|found| found.info.number == number)
            .ok_or_else(|| missing("process"))
    }

    fn select(&self, selector: &Selector) -> Result<Arc<Definition>, Error> {
        if let Some(definition) = self.selected.borrow().get(selector) {
            return Ok(Arc::clone(definition));
        }
        let unknown = || Error::NotFound(format!("there is no process definition with {selector}"));
        let definition = self.definition(self.store.select_definition(selector)?.ok_or_else(unknown)?.number)?;
        self.selected.borrow_mut().insert(selector.clone(), Arc::clone(&definition));
        Ok(definition)
    }
}
