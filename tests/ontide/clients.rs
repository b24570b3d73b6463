//! The public Python and JavaScript clients, unmodified, against a real server. They are installed on first use.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use serde_json::{Value as Json, json};

use crate::support::*;

const BUSY_CARD: &str = "4000 0000 0000 0119";
const DECLINED_CARD: &str = "4000 0000 0000 0002";

/// A copy of the example's workers with their packages, outside the source tree.
static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let (source, copy) = (Path::new("examples/bookshop"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("bookshop"));
    // Test runners that use a process for each test would otherwise install at the same time.
    let lock = fs::File::create(copy.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    for folder in ["", "python", "node"] {
        fs::create_dir_all(copy.join(folder)).unwrap();
        for file in
            fs::read_dir(source.join(folder)).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
        {
            let (content, target) = (fs::read(&file).unwrap(), copy.join(file.strip_prefix(source).unwrap()));
            if fs::read(&target).ok().as_ref() != Some(&content) {
                fs::write(target, content).unwrap();
            }
        }
    }
    let pins =
        ["python/requirements.txt", "node/package-lock.json"].map(|file| fs::read(copy.join(file)).unwrap()).concat();
    if fs::read(copy.join("installed")).ok().as_ref() != Some(&pins) {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(copy.join("venv")));
        succeed(
            Command::new(copy.join("venv/bin/pip"))
                .args(["install", "-q", "-r"])
                .arg(copy.join("python/requirements.txt")),
        );
        succeed(
            Command::new("npm").args(["ci", "--omit=dev", "--no-audit", "--no-fund"]).current_dir(copy.join("node")),
        );
        fs::write(copy.join("installed"), pins).unwrap();
    }
    copy
});

fn succeed(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("these tests need Python 3, Node.js and npm: {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn python() -> Command {
    let mut command = Command::new(INSTALLED.join("venv/bin/python"));
    command.current_dir(INSTALLED.join("python")).env("NO_PROXY", "127.0.0.1");
    command
}

fn node() -> Command {
    let mut command = Command::new("node");
    command.current_dir(INSTALLED.join("node"));
    command
}

struct Shop {
    server: Server,
    _workers: [Process; 2],
}

impl Shop {
    /// Packing outlasts the lock. Without an extension, the second worker would be handed the parcel too.
    fn open(model: &str, interpreter: fn() -> Command, script: &str) -> Self {
        let server = Server::start();
        assert_eq!(server.ontide(&["deploy", model]).status, 0);
        let options = [
            "--server",
            &server.url,
            "--db",
            &server.folder.path("shop.db"),
            "--lock-ms",
            "2000",
            "--packing-ms",
            "2500",
        ];
        let workers =
            [(); 2].map(|()| Process(interpreter().arg(script).args(options).stderr(Stdio::null()).spawn().unwrap()));
        Self { server, _workers: workers }
    }

    fn fill_in(&self, instance: &str, key: &str, answers: Json) -> Json {
        let path = format!("/task?processInstanceId={instance}&taskDefinitionKey={key}");
        let task = eventually(key, || {
            items(&self.server.get(&path)).first().map(|task| format!("/task/{}", text(&task["id"])))
        });
        let form = self.server.get(&format!("{task}/form-variables"));
        self.server.post(&format!("{task}/submit-form"), json!({"variables": untyped(answers)}));
        form
    }

    fn ask_for(&self, title: &str) -> String {
        let instance = self.server.start_instance("bookshop", title, json!({}));
        self.fill_in(&instance, "askForTitle", json!({"title": title}));
        instance
    }

    fn order(&self, title: &str, payment: Json) -> String {
        let instance = self.ask_for(title);
        self.fill_in(&instance, "fillInOrder", json!({"address": "北京市 1 号"}));
        self.fill_in(&instance, "confirmDeliveryNote", payment);
        instance
    }

    /// The types of the audit events of one activity.
    fn story(&self, instance: &str, activity: &str) -> Vec<String> {
        let audit = self.server.audit(instance);
        let subject = &items(&audit).iter().find(|event| event["element"] == activity).unwrap()["subject"];
        let events =
            items(&audit).iter().filter(|event| event["subject"] == *subject && event["type"] != "VariableSet");
        events.map(|event| text(&event["type"]).to_owned()).collect()
    }

    fn ledger(&self, sql: &str) -> String {
        let database = rusqlite::Connection::open(self.server.folder.path("shop.db")).unwrap();
        database.query_row(&format!("SELECT group_concat(line, '; ') FROM ({sql})"), [], |row| row.get(0)).unwrap()
    }
}

fn run_the_bookshop(model: &str, interpreter: fn() -> Command, script: &str) {
    let shop = Shop::open(model, interpreter, script);
    let sold_out = shop.ask_for("Moby-Dick");
    assert_eq!(shop.fill_in(&sold_out, "readOutOfStock", json!({}))["title"]["value"], "Moby-Dick");
    shop.server.wait_for_end(&sold_out);

    let retried = shop.order("红楼梦", json!({"cardNumber": BUSY_CARD}));
    shop.server.wait_for_end(&retried);
    assert_eq!(
        shop.story(&retried, "chargeCard"),
        ["ActivityStarted", "Locked", "Failed", "OfferedAgain", "Locked", "ActivityEnded"]
    );
    assert_eq!(shop.story(&retried, "shipOrder"), ["ActivityStarted", "Locked", "LockExtended", "ActivityEnded"]);

    let declined = shop.order("Pride and Prejudice", json!({"cardNumber": DECLINED_CARD}));
    let by_transfer = shop.order("Frankenstein", json!({"payment": "transfer"}));
    assert_eq!(shop.fill_in(&by_transfer, "confirmTransfer", json!({}))["priceCents"]["value"], 750);
    let incident = eventually("an incident", || items(&shop.server.get("/incident")).first().cloned());
    assert_has(
        &incident,
        json!({"processInstanceId": declined, "incidentMessage": "the payment gateway answered: declined"}),
    );
    let card = format!("/execution/{}/localVariables/cardNumber", text(&incident["executionId"]));
    shop.server.put(&card, json!({"value": "4242 4242 4242 4242"})).unwrap();
    assert_eq!(shop.server.ontide(&["retry", text(&incident["id"])]).status, 0);
    shop.server.wait_for_end(&declined);
    shop.server.wait_for_end(&by_transfer);

    let stock = shop.ledger("SELECT title || ' ' || copies AS line FROM stock ORDER BY title");
    assert_eq!(stock, "Frankenstein 0; Moby-Dick 0; Pride and Prejudice 99; 红楼梦 19");
    let orders = shop.ledger("SELECT price_cents || ' ' || status || ' ' || address AS line FROM orders JOIN delivery_notes USING (instance_id) ORDER BY number");
    assert_eq!(orders, "2450 shipped 北京市 1 号; 899 shipped 北京市 1 号; 750 shipped 北京市 1 号");
    assert_eq!(
        shop.ledger("SELECT outcome AS line FROM card_attempts ORDER BY id"),
        "busy; charged; declined; declined; declined; charged"
    );
}

#[test]
fn the_python_worker_runs_the_xpdl_bookshop() {
    run_the_bookshop(BOOKSHOPS[0], python, "worker.py");
}

#[test]
fn the_python_worker_runs_the_bpmn_bookshop() {
    run_the_bookshop(BOOKSHOPS[1], python, "worker.py");
}

#[test]
fn the_node_worker_runs_the_xpdl_bookshop() {
    run_the_bookshop(BOOKSHOPS[0], node, "worker.js");
}

#[test]
fn the_node_worker_runs_the_bpmn_bookshop() {
    run_the_bookshop(BOOKSHOPS[1], node, "worker.js");
}

#[test]
fn the_python_client_gets_its_structures_back() {
    let server = Server::with(&sequence("p", &["work"]));
    let script = r#"
import json, sys
from camunda.client.engine_client import EngineClient
from camunda.client.external_task_client import ExternalTaskClient
from camunda.external_task.external_task import ExternalTask
from camunda.process_definition.process_definition_client import ProcessDefinitionClient
engine, url = EngineClient(sys.argv[1]), sys.argv[1]
instance = engine.start_process("p", {"order": {"书": [1, 2.5]}, "n": 7, "who": "me"})["id"]
client = ExternalTaskClient(1, url)
task = ExternalTask(client.fetch_and_lock("work")[0])
found = [i["id"] == instance for i in engine.get_process_instance("p", ["who_eq_me"])]
data = engine.get_process_instance_variable(instance, "n").strip()
versions = [d["version"] for d in ProcessDefinitionClient(url).get_process_definitions("p", None, None)]
print(json.dumps([task.get_variable("order"), found, data, versions, client.complete(task.get_task_id(), {"list": [1]})]))
"#;
    let printed: Json = serde_json::from_str(&succeed(python().args(["-c", script, &server.url]))).unwrap();
    assert_eq!(printed, json!([{"书": [1, 2.5]}, [true], "Nw==", [1], true]));
}

#[test]
fn the_javascript_client_gets_its_dates_documents_and_files_back() {
    let server = Server::with(&sequence("p", &["write", "read"]));
    let instance = server.start_instance("p", "", json!({}));
    let script = r#"
import { Client, File, Variables } from "camunda-external-task-client-js";
const client = new Client({ baseUrl: process.argv[1], asyncResponseTimeout: 5000, interval: 10 });
client.subscribe("write", async ({ task, taskService }) => {
  const file = await new File({ localPath: process.argv[2] }).load();
  await taskService.complete(task, new Variables().setAll({ file, when: new Date(86400123), doc: { a: [1] }, big: 2 ** 40 }));
});
client.subscribe("read", async ({ task, taskService }) => {
  const { file, when, doc, big } = task.variables.getAll();
  const content = (await file.load()).content.toString();
  await taskService.complete(task);
  process.stdout.write(JSON.stringify([file.filename, content, when.getTime(), doc, big]), () => process.exit(0));
});
setTimeout(() => process.exit(1), 100000);
"#;
    let file = server.folder.file("note.txt", "送货单");
    let printed: Json =
        serde_json::from_str(&succeed(node().args(["--input-type=module", "-e", script, &server.url, &file]))).unwrap();
    assert_eq!(printed, json!(["note.txt", "送货单", 86_400_123, {"a": [1]}, 1u64 << 40]));
    server.wait_for_end(&instance);
}
