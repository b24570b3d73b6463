//! `ontide run`: the same runtime as the server's, with the terminal as its only worker.

mod driver;
mod prompt;
mod trail;

use anyhow::{Context, Result, anyhow};
use ontide_engine::{Assignment, Selector, Start};
use ontide_expr::Value;
use ontide_runtime::{NewDeployment, Runtime};
use ontide_store::Sqlite;
use serde_json::{Map, Value as Json, json};

use self::driver::{Driver, Ending};
use crate::{
    arguments::RunOptions,
    files,
    output::{Output, counted, diagnose, table},
    settings::database_file,
};

pub(crate) fn run(options: &RunOptions, output: Output) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let db = database_file(options.db.clone().unwrap_or_else(|| scratch.path().join("run.db")))?;
    let runtime = Runtime::start(Sqlite::open(&db)?)?;
    let executor = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let started =
        executor.block_on(async { Driver::start(&runtime, prepare(&runtime, options).await?, options.auto).await });
    let (ending, instance, activities, variables) = match started {
        Ok(mut driver) => {
            let ending = executor.block_on(driver.drive())?;
            let variables = executor.block_on(driver.variables())?;
            (ending, Some(driver.root), driver.trail.completed, variables)
        }
        Err(error) => (Ending::Failed(format!("{error:#}")), None, Vec::new(), Vec::new()),
    };
    let (state, reason) = match &ending {
        Ending::Completed => ("completed", None),
        Ending::Failed(reason) => ("failed", Some(reason)),
        Ending::Waiting(reason) => ("waiting", Some(reason)),
    };
    reason.into_iter().for_each(diagnose);
    let values: Map<_, _> = variables.iter().map(|(name, value)| (name.to_string(), value.to_json())).collect();
    let rows = variables.iter().map(|(name, value)| vec![format!("  {name}"), value.to_string()]);
    let text = format!("{state} after {}\n{}", counted(activities.len(), "step", "steps"), table(rows));
    let json =
        json!({"state": state, "activities": activities, "variables": values, "instance": instance, "reason": reason});
    output.result(&json, text.trim_end())?;
    Ok(reason.is_none())
}

async fn prepare(runtime: &Runtime, options: &RunOptions) -> Result<Start> {
    let resources = files::resources(&options.files)?;
    let deployment = NewDeployment { source: Some("ontide run".into()), resources, ..NewDeployment::default() };
    let deployed = runtime.deploy(deployment).await?;
    for report in &deployed.warnings {
        report.findings.iter().for_each(|finding| diagnose(finding.describe(&report.file)));
    }
    let mut definitions = deployed.definitions.iter();
    let definition = match &options.process {
        Some(key) => {
            definitions.find(|found| found.info.key == key).ok_or_else(|| anyhow!("no file has the process '{key}'"))?
        }
        None => definitions.next().context("no file has an executable process")?,
    };
    let mut variables = assignments(options.variables.all.iter().cloned());
    if !options.auto {
        let open = definition
            .process
            .start_form()
            .iter()
            .filter(|field| variables.iter().all(|given| given.name != field.name));
        let form: Vec<_> = open.map(|field| (field.clone(), field.constant_default())).collect();
        variables.extend(prompt::ask_fields(&form)?.unwrap_or_default());
    }
    Ok(Start { definition: Selector::Id(definition.info.id.clone()), business_key: None, variables, as_form: true })
}

fn assignments(variables: impl IntoIterator<Item = (String, Json)>) -> Vec<Assignment> {
    variables.into_iter().map(|(name, json)| Assignment::new(name, Value::from_json(json))).collect()
}
