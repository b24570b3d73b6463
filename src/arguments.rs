//! The commands and their options. The doc comments are the help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use serde_json::Value as Json;

/// The workflow engine that keeps deadlines
#[derive(Parser)]
#[command(version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON object per line
    #[arg(long, global = true, help_heading = "Global options")]
    pub(crate) json: bool,
    /// The server that a command works with [default: http://127.0.0.1:8080]
    #[arg(long, global = true, env = "ONTIDE_SERVER", value_name = "URL", help_heading = "Global options")]
    pub(crate) server: Option<String>,
    /// A TOML file with defaults for listen, db and server
    #[arg(long, global = true, env = "ONTIDE_CONFIG", value_name = "FILE", help_heading = "Global options")]
    pub(crate) config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the engine and its HTTP API
    Serve {
        /// A loopback address [default: 127.0.0.1:8080]
        #[arg(long, env = "ONTIDE_LISTEN", value_name = "ADDRESS")]
        listen: Option<String>,
        /// The SQLite file, made if absent [default: ontide.db]
        #[arg(long, env = "ONTIDE_DB", value_name = "FILE")]
        db: Option<PathBuf>,
    },
    /// Run a process to its end, without a server
    Run(RunOptions),
    /// Say whether models can be read and run, and why not
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    #[command(flatten)]
    Remote(RemoteCommand),
}

#[derive(Args)]
pub(crate) struct RunOptions {
    /// The model, and any that it calls
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) variables: Variables,
    /// Complete tasks with their defaults instead of asking, and skip timer waits
    #[arg(long)]
    pub(crate) auto: bool,
    /// The process to run [default: the first]
    #[arg(long, value_name = "KEY")]
    pub(crate) process: Option<String>,
    /// Keep the run in this SQLite file, where `serve` can go on with it
    #[arg(long, value_name = "FILE")]
    pub(crate) db: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum RemoteCommand {
    /// Deploy files to a server; unchanged ones make no new version
    Deploy {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The name of the deployment [default: the first file's]
        #[arg(long)]
        name: Option<String>,
    },
    /// Start an instance of the newest version of a process
    Start {
        key: String,
        #[command(flatten)]
        variables: Variables,
        #[arg(long, value_name = "TEXT")]
        business_key: Option<String>,
    },
    /// List running instances, newest first
    Instances {
        /// Ended ones too
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        list: ListOptions,
    },
    /// List open user tasks
    Tasks {
        #[arg(long, value_name = "USER")]
        assignee: Option<String>,
        /// Only unassigned tasks that this group may take
        #[arg(long)]
        group: Option<String>,
        #[command(flatten)]
        list: ListOptions,
    },
    /// Complete a user task; fields left out take their defaults
    Complete {
        task: String,
        #[command(flatten)]
        variables: Variables,
    },
    /// Cancel an instance
    Cancel {
        instance: String,
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Hold an instance: no task is handed out and no timer fires
    Suspend { instance: String },
    /// Let a suspended instance go on
    Resume { instance: String },
    /// List tasks and jobs that have run out of retries
    Incidents {
        #[command(flatten)]
        list: ListOptions,
    },
    /// Close an incident by giving its task or job another try
    Retry {
        incident: String,
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
        retries: u32,
    },
    /// Show all that has happened to an instance
    Audit { instance: String },
}

#[derive(Args)]
pub(crate) struct ListOptions {
    /// Only those of this process
    #[arg(long, value_name = "KEY")]
    pub(crate) process: Option<String>,
    #[arg(long, default_value_t = 100)]
    pub(crate) limit: u32,
}

#[derive(Args)]
pub(crate) struct Variables {
    /// Set a variable. A value that is JSON has that type, and any other is text
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub(crate) all: Vec<(String, Json)>,
}

pub(crate) fn variable(text: &str) -> Result<(String, Json), String> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value_of(value)))
}

pub(crate) fn value_of(text: &str) -> Json {
    // Digits past 64 bits, such as a parcel number, would be rounded as a number.
    let is_exact = |json: &Json| !json.is_number() || json.is_i64() || text.contains(['.', 'e', 'E']);
    serde_json::from_str(text).ok().filter(is_exact).unwrap_or_else(|| text.into())
}
