//! The runtime on a real SQLite file, behind a connection that the tests can watch, stall and break.

mod commits;
mod dispatch;
mod opening;
mod rig;
