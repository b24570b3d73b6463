//! Tests of the real binary, as users and their clients reach it.

mod clients;
mod command_line;
mod corpus;
mod crash;
mod deployments;
mod external_tasks;
mod files;
mod instances;
mod protocol;
mod run;
mod stored;
mod support;
mod user_tasks;
mod variables;
