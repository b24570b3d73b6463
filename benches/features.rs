//! Times each feature through the real binary, at a usual size and at ten times that, so that growth shows.
//! `cargo bench --bench features -- WORD` runs only the groups whose name contains the word.

#[allow(dead_code)]
#[path = "../tests/ontide/support.rs"]
mod support;

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Instant,
};

use ontide_worker::Client;
use serde_json::{Value as Json, json};

use crate::support::*;

type Group = (&'static str, usize, fn(usize));

const GROUPS: [Group; 6] = [
    ("command-line", 1000, command_line),
    ("wide", 1000, wide),
    ("scripts", 500, scripts),
    ("timers", 10_000, timers),
    ("values", 1, values),
    ("lists", 20_000, lists),
];
const CALLERS: usize = 32;

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("| What | Size | ms |\n|---|---|---|");
    for (_, size, group) in GROUPS.iter().filter(|(name, ..)| name.contains(&word)) {
        group(*size);
        group(size * 10);
    }
}

fn time<T>(what: &str, size: usize, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("| {what} | {size} | {:.1} |", start.elapsed().as_secs_f64() * 1000.0);
    result
}

/// Makes `count` requests from many callers at once.
fn post_all(server: &Server, count: usize, request: impl Fn(usize) -> (String, Json) + Sync) {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..CALLERS {
            scope.spawn(|| {
                let client = Client::new(&server.url);
                while let Some(number) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < count) {
                    let (path, body) = request(number);
                    client.post(&format!("/engine-rest{path}"), &body).unwrap();
                }
            });
        }
    });
}

fn start_all(server: &Server, key: &str, count: usize, variables: Json) {
    post_all(server, count, |number| {
        let mut variables = variables.clone();
        variables["n"] = number.into();
        (
            format!("/process-definition/key/{key}/start"),
            json!({"businessKey": format!("key-{number}"), "variables": untyped(variables)}),
        )
    });
}

fn command_line(size: usize) {
    let tasks: Vec<_> = (0..size).map(|number| format!("t{number}")).collect();
    let (server, tasks) = (Server::start(), tasks.iter().map(String::as_str).collect::<Vec<_>>());
    let file = server.folder.file("long.bpmn", bpmn(&sequence("long", &tasks)));
    let succeed = |ran: Ran| assert_eq!(ran.status, 0, "{}", ran.err);
    time("`check`, tasks in a row", size, || succeed(ontide(&["check", &file])));
    time("`deploy`, tasks in a row", size, || succeed(server.ontide(&["deploy", &file])));
    time("`run --auto`, tasks in a row", size, || succeed(ontide(&["run", "--auto", &file])));
    time("`run --auto`, the bookshop", 1, || succeed(ontide(&["run", "--auto", BOOKSHOPS[0]])));
}

fn wide(size: usize) {
    for gateway in ["parallelGateway", "inclusiveGateway"] {
        let branches = (0..size).map(|n| {
            format!(
                r#"<serviceTask id="t{n}" c:type="external" c:topic="work"/>
                <sequenceFlow id="in{n}" sourceRef="start" targetRef="t{n}"/><sequenceFlow id="out{n}" sourceRef="t{n}" targetRef="join"/>"#
            )
        });
        let content = format!(r#"<{gateway} id="join"/>{}</process>"#, branches.collect::<String>());
        let server = Server::with(&sequence("wide", &[]).replace("</process>", &content));
        time(&format!("Fork, fetch, complete and join by {gateway}, branches"), size, || {
            let instance = server.start_instance("wide", "", json!({}));
            let fetched = std::iter::repeat_with(|| server.fetch("worker", "work", json!({})));
            let tasks: Vec<_> =
                fetched.take_while(|tasks| !items(tasks).is_empty()).flat_map(|tasks| items(&tasks).to_vec()).collect();
            post_all(&server, size, |n| {
                (format!("/external-task/{}/complete", text(&tasks[n]["id"])), json!({"workerId": "worker"}))
            });
            server.wait_for_end(&instance);
        });
    }
}

fn scripts(size: usize) {
    let juel = r#"<serviceTask id="s" c:expression="${n * 2}" c:resultVariable="twice"/>"#;
    let script = r#"<scriptTask id="s" scriptFormat="javascript"><script>execution.setVariable("twice", n * 2)</script></scriptTask>"#;
    let server = Server::with(&(sequence("juel", &[juel]) + &sequence("script", &[script])));
    time("Instances of one JUEL task", size, || start_all(&server, "juel", size, json!({})));
    time("Instances of one JavaScript task", size, || start_all(&server, "script", size, json!({})));
}

fn timers(size: usize) {
    let mut server = Server::with(&sequence("p", &[&timer("wait", "${delay}").replace("timeDuration", "timeDate")]));
    let due = ontide_runtime::now().plus_millis(1000 + size as u64 / 5);
    start_all(&server, "p", size, json!({"delay": due}));
    server.process.0.kill().unwrap();
    let left = u64::try_from(due.0 - ontide_runtime::now().0).expect("the timers came due before all were set");
    thread::sleep(std::time::Duration::from_millis(left));
    time("Restart after `kill -9` and fire overdue timers", size, || {
        let server = server.restarted();
        eventually("the timers", || items(&server.get("/process-instance?maxResults=1")).is_empty().then_some(()));
    });
}

fn values(megabytes: usize) {
    let (server, value) = (Server::with(&sequence("p", &["work"])), json!({"text": "x".repeat(megabytes << 20)}));
    time("Start with a large variable, MiB", megabytes, || server.start_instance("p", "", value));
    time("Fetch a large variable, MiB", megabytes, || server.fetch("worker", "work", json!({})));
}

fn lists(size: usize) {
    let waiting = sequence("waiting", &[r#"<userTask id="review" c:candidateGroups="clerk"/>"#]);
    let server =
        Server::with(&(sequence("ended", &[r#"<task id="done"/>"#]) + &waiting + &sequence("working", &["work"])));
    time("Start instances that end at once", size, || start_all(&server, "ended", size, json!({})));
    start_all(&server, "waiting", size / 2, json!({}));
    start_all(&server, "working", size / 2, json!({}));
    let id = server.start_instance("working", "last", json!({"n": -1}));
    let page = "maxResults=50";
    for path in [
        format!("/process-instance?{page}"),
        "/process-instance?businessKey=last".into(),
        "/process-instance/count".into(),
        "/process-instance?activityIdIn=none".into(),
        format!("/task?candidateGroup=clerk&{page}"),
        format!("/task?sortBy=created&sortOrder=desc&{page}"),
        "/task?assignee=nobody".into(),
        "/task?processInstanceBusinessKey=key-7".into(),
        format!("/external-task?{page}"),
        format!("/external-task?processDefinitionKey=working&{page}"),
        format!("/external-task?processInstanceId={id}"),
        "/job".into(),
        "/incident".into(),
        format!("/history/process-instance?sortBy=startTime&sortOrder=desc&{page}"),
        format!("/history/process-instance?unfinished=true&sortBy=instanceId&sortOrder=desc&{page}"),
        "/history/process-instance/count?finished=true".into(),
        format!("/history/activity-instance?processInstanceId={id}"),
        format!("/history/variable-instance?processInstanceId={id}"),
        format!("/variable-instance?{page}"),
    ] {
        time(&format!("`GET {}`", path.replace(&id, "ID")), 2 * size, || server.get(&path));
    }
    time("`GET /api/instances/ID/audit`", 2 * size, || server.audit(&id));
    time("Fetch 100 tasks", 2 * size, || server.fetch("worker", "work", json!({})));
    let filtered = json!({"topicName": "work", "lockDuration": 1, "processVariables": {"n": -2}});
    let poll = json!({"workerId": "idle", "maxTasks": 1, "asyncResponseTimeout": 2000, "topics": [filtered]});
    thread::scope(|scope| {
        scope.spawn(|| server.post("/external-task/fetchAndLock", poll));
        thread::sleep(std::time::Duration::from_secs(1));
        time("Start while a filtered poll waits on its topic", 2 * size, || {
            server.start_instance("working", "", json!({}))
        });
    });
    time("Fetch by business key", 2 * size, || server.fetch("worker", "work", json!({"businessKey": "last"})));
    time("Fetch by a process that has none", 2 * size, || {
        server.fetch("worker", "work", json!({"processDefinitionKey": "ended"}))
    });
}
