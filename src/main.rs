//! The command line: parse, call, print.

mod arguments;
mod check;
mod files;
mod output;
mod remote;
mod run;
mod serve;
mod settings;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::{
    arguments::{Arguments, Command},
    output::{Output, diagnose},
    settings::{Settings, UsageError},
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        // The reader has all that it wants, as `head` does.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::FAILURE
        }
        Err(error) => {
            diagnose(format!("error: {error:#}"));
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

/// False if the input is faulty or the run did not reach its end, which the command has already said.
fn execute(arguments: Arguments) -> Result<bool> {
    let settings = Settings::load(arguments.config.as_deref())?;
    let output = Output { is_json: arguments.json };
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match arguments.command {
        Command::Serve { listen, db } => serve::serve(&settings.listen(listen), &settings.db(db)?).map(|()| true),
        Command::Run(options) => run::run(&options, output),
        Command::Check { files } => check::check(&files, output),
        Command::Remote(command) => remote::perform(command, &settings.server(arguments.server), output).map(|()| true),
    }
}
