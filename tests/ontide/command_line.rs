use serde_json::json;

use crate::support::*;

#[test]
fn an_instance_can_be_run_and_managed_from_the_command_line() {
    let server = Server::start();
    let json = |arguments: &[&str]| server.ontide(&[arguments, &["--json"]].concat()).json_lines();
    for _ in 0..2 {
        assert_has(&json(&["deploy", BOOKSHOPS[0]])[0], json!({"key": "bookshop", "version": 1}));
    }
    let started = server.ontide(&["start", "bookshop", "--business-key", "红\u{1b}[2J", "--var", "address=12"]);
    let instance = started.out.trim();
    assert_eq!(server.get(&format!("/process-instance/{instance}/variables/address"))["value"], "12");
    let table = server.ontide(&["instances"]).out;
    assert!(table.starts_with("INSTANCE") && table.contains(instance) && !table.contains('\u{1b}'), "{table}");

    assert_eq!(json(&["tasks", "--group", "clerk"]), json!([]));
    let task = json(&["tasks", "--group", "customer"])[0]["id"].take();
    server.ontide(&["suspend", instance]);
    let refused = server.ontide(&["complete", text(&task)]);
    assert!(refused.status == 1 && refused.err.contains("suspended"), "{}", refused.err);
    server.ontide(&["resume", instance]);
    assert_eq!(server.ontide(&["complete", text(&task), "--var", "title=Emma"]).status, 0);

    let work = server.fetch("worker", "check-stock", json!({}))[0].take();
    assert_eq!(work["variables"]["title"]["value"], "Emma");
    server.post(
        &format!("/external-task/{}/failure", text(&work["id"])),
        json!({"workerId": "worker", "errorMessage": "offline"}),
    );
    let incident = json(&["incidents"])[0].take();
    assert_eq!(incident["incidentMessage"], "offline");
    server.ontide(&["retry", text(&incident["id"])]);
    assert_eq!(json(&["incidents"]), json!([]));

    assert_eq!(server.ontide(&["cancel", instance, "--reason", "withdrawn"]).status, 0);
    assert_eq!(json(&["instances"]), json!([]));
    assert_has(
        &json(&["instances", "--all"])[0],
        json!({"state": "EXTERNALLY_TERMINATED", "deleteReason": "withdrawn"}),
    );
    assert_eq!(json(&["audit", instance]), server.audit(instance));
    assert!(server.ontide(&["audit", instance]).out.contains("name=title value=Emma"));
}

#[test]
fn an_option_wins_over_a_variable_and_both_over_the_file() {
    for (option, variable, expected) in
        [(true, true, "option.db"), (false, true, "variable.db"), (false, false, "file.db")]
    {
        let folder = Folder::new();
        let mut serve =
            command(&["serve", "--config", &folder.file("ontide.toml", "listen = '127.0.0.1:0'\ndb = 'file.db'")]);
        serve.args(option.then(|| format!("--db={}", folder.path("option.db"))));
        serve.envs(variable.then(|| ("ONTIDE_DB", folder.path("variable.db"))));
        let server = Server::spawn(serve, folder);
        assert!(std::fs::exists(server.folder.path(expected)).unwrap(), "{expected}");
    }
}

#[test]
fn wrong_usage_exits_with_2_and_a_failure_with_1() {
    let server = Server::start();
    let (in_use, misspelt) = (server.folder.path("ontide.db"), server.folder.file("ontide.toml", "lisen = ''"));
    for (arguments, status, message) in [
        (&["run"][..], 2, "FILE"),
        (&["run", BOOKSHOPS[0], "--var", "title"], 2, "NAME=VALUE"),
        (&["serve", "--listen", "0.0.0.0:0"], 2, "loopback"),
        (&["serve", "--config", &misspelt], 2, "lisen"),
        (&["serve", "--listen", "127.0.0.1:0", "--db", &in_use], 1, "another Ontide process"),
        (&["start", "unknown", "--server", &server.url], 1, "no process definition with key 'unknown'"),
    ] {
        let ran = ontide(arguments);
        assert!(ran.status == status && ran.err.contains(message), "{arguments:?}: {} {}", ran.status, ran.err);
    }
}

#[test]
fn a_signal_stops_the_server_cleanly() {
    let mut server = Server::with(&sequence("p", &["work"]));
    server.start_instance("p", "", json!({}));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", server.process.0.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(server.process.0.wait().unwrap().success());
    assert!(!std::fs::exists(server.folder.path("ontide.db-wal")).unwrap(), "the one file must hold everything");
    assert_eq!(server.restarted().count("/process-instance", ""), 1);
}
