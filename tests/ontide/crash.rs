//! `kill -9` at random moments under load. What a client was told must be there after each restart.

use std::{collections::BTreeMap, sync::Mutex, thread, time::Duration};

use ontide_worker::{Client, Error};
use serde_json::{Value as Json, json};

use crate::support::*;

/// Set `ONTIDE_TEST_KILLS` for a longer run.
const KILLS: u64 = 12;
const STEPS: [&str; 4] = ["start", "reserve", "pause", "ship"];

#[derive(Default)]
struct Acknowledged {
    starts: Vec<String>,
    /// As they were fetched.
    locks: Vec<Json>,
    completions: Vec<Json>,
    /// Locked, and left so on purpose.
    held: Vec<Json>,
}

fn start_instances(client: &Client, told: &Mutex<Acknowledged>) -> Result<(), Error> {
    loop {
        let instance = client.post("/engine-rest/process-definition/key/order/start", &json!({}))?;
        told.lock().unwrap().starts.push(text(&instance["id"]).into());
        thread::sleep(Duration::from_millis(2));
    }
}

fn fetch(client: &Client, worker: &str) -> Result<Json, Error> {
    let topics = ["reserve", "ship"].map(|topic| json!({"topicName": topic, "lockDuration": 3_600_000}));
    client.post(
        "/engine-rest/external-task/fetchAndLock",
        &json!({"workerId": worker, "maxTasks": 5, "asyncResponseTimeout": 1000, "topics": topics}),
    )
}

/// Leaves a variable, named after the activity, that says which task wrote it.
fn complete(client: &Client, task: &Json) -> Result<Json, Error> {
    let body = json!({"workerId": task["workerId"], "variables": {text(&task["activityId"]): {"value": task["id"]}}});
    client.post(&format!("/engine-rest/external-task/{}/complete", text(&task["id"])), &body)
}

fn work(client: &Client, worker: &str, mut random: fastrand::Rng, told: &Mutex<Acknowledged>) -> Result<(), Error> {
    loop {
        let tasks = fetch(client, worker)?;
        told.lock().unwrap().locks.extend_from_slice(items(&tasks));
        for task in items(&tasks) {
            if random.u32(..10) == 0 {
                told.lock().unwrap().held.push(task.clone());
            } else {
                complete(client, task)?;
                told.lock().unwrap().completions.push(task.clone());
            }
        }
    }
}

fn load_until_killed(server: &mut Server, seed: u64) -> Acknowledged {
    let (told, mut random) = (Mutex::default(), fastrand::Rng::with_seed(seed));
    thread::scope(|scope| {
        let (told, url) = (&told, server.url.as_str());
        let clients: Vec<_> = (0..6)
            .map(|number| {
                let (client, worker, random) = (Client::new(url), format!("worker-{seed}-{number}"), random.fork());
                scope.spawn(move || {
                    if number < 2 { start_instances(&client, told) } else { work(&client, &worker, random, told) }
                })
            })
            .collect();
        eventually("the load to begin", || told.lock().unwrap().completions.first().map(drop));
        thread::sleep(Duration::from_micros(random.u64(..300_000)));
        server.process.0.kill().unwrap();
        for client in clients {
            let ending = client.join().unwrap();
            assert!(matches!(ending, Err(Error::Unreachable { .. })), "seed {seed}: {ending:?}");
        }
    });
    told.into_inner().unwrap()
}

fn check_survived(server: &Server, told: &Acknowledged) {
    let found = server.post("/history/process-instance/count", json!({"processInstanceIds": told.starts}));
    assert_eq!(found["count"], told.starts.len());
    for task in &told.locks {
        let is_this_lock = |event: &Json| {
            (&event["subject"], &event["worker"], &event["until"])
                == (&task["id"], &task["workerId"], &task["lockExpirationTime"])
        };
        assert!(
            items(&server.audit(text(&task["processInstanceId"]))).iter().any(is_this_lock),
            "lost the lock on {task}"
        );
    }
    for task in &told.held {
        let expected = json!({"workerId": task["workerId"], "lockExpirationTime": task["lockExpirationTime"]});
        assert_has(&server.get(&format!("/external-task/{}", text(&task["id"]))), expected);
    }
    for task in &told.completions {
        assert!(
            server.get(&format!("/history/activity-instance/{}", text(&task["id"])))["endTime"].is_string(),
            "lost {task}"
        );
        let filter = json!({"processInstanceId": task["processInstanceId"], "variableName": task["activityId"]});
        assert_eq!(each(&server.post("/history/variable-instance", filter), "value"), json!([task["id"]]));
    }
}

#[test]
fn nothing_acknowledged_is_lost_and_no_step_happens_twice() {
    let kills = std::env::var("ONTIDE_TEST_KILLS").map_or(KILLS, |kills| kills.parse().unwrap());
    let mut server = Server::with(&sequence("order", &["reserve", &timer("pause", "PT0.15S"), "ship"]));
    let (mut handed_out, mut starts, mut completions) = (BTreeMap::new(), 0, 0);
    for seed in 0..kills {
        println!("seed {seed}");
        let told = load_until_killed(&mut server, seed);
        server = server.restarted();
        check_survived(&server, &told);
        for task in &told.locks {
            let earlier = handed_out.insert(text(&task["id"]).to_owned(), task["workerId"].clone());
            assert_eq!(earlier, None, "{task} was handed out while locked");
        }
        (starts, completions) = (starts + told.starts.len(), completions + told.completions.len());
    }

    // The locked tasks include those whose reply was lost. Timers must fire for the instances to end.
    items(&server.get("/external-task?locked=true"))
        .iter()
        .for_each(|task| drop(complete(&server.client, task).unwrap()));
    eventually("every instance to end", || {
        let tasks = ["reserve", "ship"].map(|topic| server.fetch("last", topic, json!({})));
        tasks.iter().flat_map(items).for_each(|task| drop(complete(&server.client, task).unwrap()));
        (server.get("/process-instance/count")["count"] == 0).then_some(())
    });
    let instances = server.get("/history/process-instance?completed=true");
    assert!(items(&instances).len() >= starts);
    for id in items(&instances).iter().map(|instance| text(&instance["id"])) {
        assert_eq!(
            each(&server.get(&format!("/history/activity-instance?processInstanceId={id}")), "activityId"),
            json!(STEPS)
        );
        let audit = server.audit(id);
        let ended: Vec<_> = items(&audit)
            .iter()
            .filter(|event| event["type"] == "ActivityEnded")
            .map(|event| text(&event["element"]))
            .collect();
        assert_eq!(ended, STEPS);
    }
    let database = rusqlite::Connection::open(server.folder.path("ontide.db")).unwrap();
    assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    println!("{kills} kills: {starts} starts, {} locks and {completions} completions acknowledged", handed_out.len());
}
