//! A transaction: the engine's view of stored state, and the way to change it.

use std::{collections::BTreeMap, sync::Arc};

use ontide_engine::{AuditEntry, Changes, Error, Id, Incident, Instance, Token, Variable, View};
use ontide_expr::{Time, Value};
use serde::de::DeserializeOwned;

use crate::{
    Access, Cell, Claim, Connection,
    rows::{self, decode, encode},
    schema::IS_LIVE,
};

/// Rolls back if dropped.
pub struct Transaction<'a> {
    pub(crate) connection: &'a dyn Connection,
    /// Written last, as one row for each root.
    audit: BTreeMap<Id, Vec<AuditEntry>>,
    is_committed: bool,
}

impl<'a> Transaction<'a> {
    pub fn begin(connection: &'a mut dyn Connection, access: Access) -> Result<Self, Error> {
        connection.begin(access)?;
        Ok(Self { connection, audit: BTreeMap::new(), is_committed: false })
    }

    /// Must come before the roots are read. Returns those that another writer holds.
    pub fn claim_roots(&self, roots: &[Id]) -> Result<Vec<Id>, Error> {
        self.connection.claim_roots(roots)
    }

    pub fn write(&mut self, changes: Changes) -> Result<(), Error> {
        rows::write(self.connection, &changes)?;
        for (root, entries) in changes.audit {
            self.audit.entry(root).or_default().extend(entries);
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<(), Error> {
        if !self.audit.is_empty() {
            let batch = self.connection.next_batch()?;
            let trail = self.audit.iter().map(|(&root, entries)| [root.into(), batch.into(), encode(entries)]);
            rows::upsert(self.connection, &rows::AUDIT, trail)?;
        }
        self.connection.commit()?;
        self.is_committed = true;
        Ok(())
    }

    /// The tokens that the engine must act on by itself, earliest first.
    pub fn next_wakes(&self, limit: usize) -> Result<Vec<(Time, Id)>, Error> {
        let sql = "SELECT wakes, id FROM token WHERE wakes IS NOT NULL ORDER BY wakes, id LIMIT $1";
        self.rows(sql, &[count(limit)], |row| Ok((Time(row[0].integer()?), row[1].id()?)))
    }

    /// What happened in a root, by batch, after the batch `after`.
    pub fn audit(&self, root: Id, after: i64, limit: usize) -> Result<Vec<(i64, Vec<AuditEntry>)>, Error> {
        let sql = "SELECT batch, body FROM audit WHERE root = $1 AND batch > $2 ORDER BY batch LIMIT $3";
        self.rows(sql, &[root.into(), after.into(), count(limit)], |row| Ok((row[0].integer()?, decode(&row[1])?)))
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        parameters: &[Cell<'_>],
        read: impl Fn(&[Cell<'_>]) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.claimed_rows(sql, parameters, Claim::Nothing, read)
    }

    pub(crate) fn claimed_rows<T>(
        &self,
        sql: &str,
        parameters: &[Cell<'_>],
        claim: Claim,
        read: impl Fn(&[Cell<'_>]) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut found = Vec::new();
        self.connection.select(sql, parameters, claim, &mut |row| read(row).map(|item| found.push(item)))?;
        Ok(found)
    }

    pub(crate) fn bodies<T: DeserializeOwned>(&self, sql: &str, parameters: &[Cell<'_>]) -> Result<Vec<T>, Error> {
        self.rows(sql, parameters, |row| decode(&row[0]))
    }

    pub(crate) fn body<T: DeserializeOwned>(&self, sql: &str, parameters: &[Cell<'_>]) -> Result<Option<T>, Error> {
        Ok(self.bodies(sql, parameters)?.pop())
    }
}

pub(crate) fn count(number: usize) -> Cell<'static> {
    Cell::Integer(number.try_into().unwrap_or(i64::MAX))
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if !self.is_committed {
            self.connection.rollback();
        }
    }
}

impl View for Transaction<'_> {
    fn instance(&self, id: Id) -> Result<Option<Instance>, Error> {
        self.body("SELECT body FROM instance WHERE id = $1", &[id.into()])
    }

    fn token(&self, id: Id) -> Result<Option<Token>, Error> {
        let sql = "SELECT body FROM token t WHERE t.id = $1";
        Ok(self.claimed_rows(sql, &[id.into()], Claim::Tokens, |row| decode(&row[0]))?.pop())
    }

    fn tokens(&self, scope: Id) -> Result<Vec<Token>, Error> {
        let sql = format!("SELECT body FROM token t WHERE t.scope = $1 AND {IS_LIVE}");
        let mut tokens: Vec<Token> = self.claimed_rows(&sql, &[scope.into()], Claim::Tokens, |row| decode(&row[0]))?;
        // An ORDER BY would tempt the planner to walk the whole table in that order.
        tokens.sort_by_key(|token| token.id);
        Ok(tokens)
    }

    fn next_on_flow(&self, scope: Id, flow: &str, after: Id) -> Result<Option<Token>, Error> {
        let sql = "SELECT body FROM token WHERE kind = 'join' AND scope = $1 AND flow = $2 AND id > $3 \
                   AND ended IS NULL ORDER BY id LIMIT 1";
        self.body(sql, &[scope.into(), flow.into(), after.into()])
    }

    fn variable(&self, scope: Id, name: &str) -> Result<Option<Variable>, Error> {
        self.body("SELECT body FROM variable WHERE scope = $1 AND name = $2", &[scope.into(), name.into()])
    }

    fn variables(&self, scope: Id) -> Result<Vec<Variable>, Error> {
        self.bodies("SELECT body FROM variable WHERE scope = $1 AND deleted = 0 ORDER BY name", &[scope.into()])
    }

    fn incident(&self, id: Id) -> Result<Option<Incident>, Error> {
        self.body("SELECT body FROM incident WHERE id = $1", &[id.into()])
    }

    fn large_value(&self, id: Id) -> Result<Option<Arc<Value>>, Error> {
        self.body("SELECT body FROM large_value WHERE id = $1", &[id.into()])
    }
}
