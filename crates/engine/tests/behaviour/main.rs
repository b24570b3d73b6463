//! The engine on an in-memory store, with a clock that the tests move.

mod calls;
mod cost;
mod gateways;
mod generated;
mod harness;
mod invariants;
mod scopes;
mod tasks;
mod timers;
