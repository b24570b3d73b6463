use std::{
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use ontide_worker::{Client, Error};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub const BOOKSHOPS: [&str; 2] = ["examples/bookshop/bookshop.xpdl", "examples/bookshop/bookshop.bpmn"];

pub fn bpmn(processes: &str) -> String {
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn"
        targetNamespace="urn:test">{processes}</definitions>"#
    )
}

/// A process whose elements follow one another. A bare name is an external task on that topic.
pub fn sequence(key: &str, elements: &[&str]) -> String {
    let mut xml = format!(r#"<process id="{key}" isExecutable="true"><startEvent id="start"/>"#);
    let mut previous = "start";
    for element in elements {
        let id = element.split('"').nth(1).unwrap_or(element);
        xml += &if id == *element {
            format!(r#"<serviceTask id="{id}" c:type="external" c:topic="{id}"/>"#)
        } else {
            (*element).into()
        };
        xml += &format!(r#"<sequenceFlow id="to-{id}" sourceRef="{previous}" targetRef="{id}"/>"#);
        previous = id;
    }
    xml + "</process>"
}

pub fn timer(id: &str, duration: &str) -> String {
    let definition = format!("<timerEventDefinition><timeDuration>{duration}</timeDuration></timerEventDefinition>");
    format!(r#"<intermediateCatchEvent id="{id}">{definition}</intermediateCatchEvent>"#)
}

/// Plain JSON as variables without a type.
pub fn untyped(variables: Json) -> Json {
    variables.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), json!({"value": value}))).collect()
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_else(|| panic!("{json} is not text"))
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list"))
}

/// One field of each item.
pub fn each(list: &Json, field: &str) -> Json {
    items(list).iter().map(|item| item[field].clone()).collect()
}

/// Each field of `expected` is in `actual`, with the same value.
#[track_caller]
pub fn assert_has(actual: &Json, expected: Json) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(name), Some(value), "'{name}' in {actual}");
    }
}

#[track_caller]
pub fn assert_refused(result: Result<Json, Error>, expected_status: u16, expected_text: &str) {
    match result {
        Err(Error::Refused { status, message }) if status == expected_status && message.contains(expected_text) => {}
        other => panic!("expected {expected_status} with '{expected_text}', got {other:?}"),
    }
}

/// The patience is not a measure of speed. It only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json_lines(&self) -> Json {
        self.out.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ontide"));
    std::env::vars().filter(|(name, _)| name.starts_with("ONTIDE_")).for_each(|(name, _)| _ = command.env_remove(name));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(command: &mut Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap_or_else(|| panic!("killed: {err}")), out, err }
}

pub fn ontide(arguments: &[&str]) -> Ran {
    finish(&mut command(arguments), "")
}

/// Killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub process: Process,
    pub url: String,
    pub client: Client,
    pub folder: Folder,
}

impl Server {
    pub fn start() -> Self {
        Self::start_in(Folder::new())
    }

    pub fn start_in(folder: Folder) -> Self {
        Self::spawn(command(&["serve", "--listen", "127.0.0.1:0", "--db", &folder.path("ontide.db")]), folder)
    }

    pub fn spawn(mut command: Command, folder: Folder) -> Self {
        let mut process = Process(command.spawn().unwrap());
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = log.next().unwrap();
        let url =
            first.split(' ').find(|word| word.starts_with("http://")).unwrap_or_else(|| panic!("{first}")).to_owned();
        std::thread::spawn(move || log.for_each(|line| eprintln!("server: {line}")));
        Self { process, client: Client::new(&url), url, folder }
    }

    pub fn with(processes: &str) -> Self {
        let server = Self::start();
        server.deploy(&[], &[("model.bpmn", bpmn(processes).as_bytes())]).unwrap();
        server
    }

    /// As after a crash.
    pub fn restarted(self) -> Self {
        drop(self.process);
        Self::start_in(self.folder)
    }

    pub fn ontide(&self, arguments: &[&str]) -> Ran {
        finish(command(arguments).args(["--server", &self.url]), "")
    }

    pub fn deploy(&self, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Result<Json, Error> {
        self.client.post_form("/engine-rest/deployment/create", fields, files)
    }

    pub fn try_get(&self, path: &str) -> Result<Json, Error> {
        self.client.get(&format!("/engine-rest{path}"), &[])
    }

    pub fn try_post(&self, path: &str, body: Json) -> Result<Json, Error> {
        self.client.post(&format!("/engine-rest{path}"), &body)
    }

    pub fn put(&self, path: &str, body: Json) -> Result<Json, Error> {
        self.client.put(&format!("/engine-rest{path}"), &body)
    }

    pub fn delete(&self, path: &str) -> Result<Json, Error> {
        self.client.delete(&format!("/engine-rest{path}"), &[])
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Json {
        self.try_get(path).unwrap()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Json) -> Json {
        self.try_post(path, body).unwrap()
    }

    /// The length of a list, on which the list and its `/count` must agree.
    #[track_caller]
    pub fn count(&self, list: &str, query: &str) -> usize {
        let length = items(&self.get(&format!("{list}?{query}"))).len();
        assert_eq!(self.get(&format!("{list}/count?{query}")), json!({"count": length}), "{list}?{query}");
        length
    }

    #[track_caller]
    pub fn start_instance(&self, key: &str, business_key: &str, variables: Json) -> String {
        let body = json!({"businessKey": business_key, "variables": untyped(variables)});
        text(&self.post(&format!("/process-definition/key/{}/start", ontide_worker::segment(key)), body)["id"]).into()
    }

    /// `options` are added to the topic.
    pub fn fetch(&self, worker: &str, topic: &str, mut options: Json) -> Json {
        options["topicName"] = topic.into();
        options["lockDuration"] = options.get("lockDuration").cloned().unwrap_or(json!(600_000));
        self.post("/external-task/fetchAndLock", json!({"workerId": worker, "maxTasks": 100, "topics": [options]}))
    }

    pub fn audit(&self, instance: &str) -> Json {
        self.client.get(&format!("/api/instances/{instance}/audit"), &[]).unwrap()["events"].take()
    }

    pub fn wait_for_end(&self, instance: &str) {
        eventually("the end", || {
            (self.get(&format!("/history/process-instance/{instance}"))["state"] == "COMPLETED").then_some(())
        });
    }
}

/// The public corpus lies beside the checkout. Without it a test is skipped, except in CI.
pub fn corpus() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    if !folder.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "CI needs the corpus at {}", folder.display());
        // Unlike `eprintln!`, this is not captured, so a passing run shows it.
        let _ = writeln!(std::io::stderr(), "skipped: there is no corpus at {}", folder.display());
    }
    folder.is_dir().then_some(folder)
}
