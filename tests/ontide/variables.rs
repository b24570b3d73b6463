use serde_json::json;

use crate::support::*;

fn instance() -> (Server, String) {
    let server = Server::with(&sequence("p", &[r#"<userTask id="t"/>"#, "work"]));
    let path = format!("/process-instance/{}/variables", server.start_instance("p", "", json!({})));
    (server, path)
}

#[test]
fn every_type_comes_back_as_it_was_sent_also_after_a_restart() {
    let java = json!({"objectTypeName": "com.example.Order", "serializationDataFormat": "application/x-java-serialized-object"});
    let cases = [
        (
            json!({"value": "文\u{0}本", "type": "string"}),
            json!({"type": "String", "value": "文\u{0}本", "valueInfo": {}}),
        ),
        (json!({"value": true, "type": null}), json!({"type": "Boolean", "value": true})),
        (json!({"value": 7, "type": "Short"}), json!({"type": "Short", "value": 7})),
        (json!({"value": "7", "type": "integer"}), json!({"type": "Integer", "value": 7})),
        (json!({"value": i64::MAX}), json!({"type": "Long", "value": i64::MAX})),
        (json!({"value": 0.1}), json!({"type": "Double", "value": 0.1})),
        (json!({"value": null}), json!({"type": "Null", "value": null})),
        (
            json!({"value": "2030-01-31T09:00:00.000+0800", "type": "Date"}),
            json!({"type": "Date", "value": "2030-01-31T01:00:00.000+0000"}),
        ),
        (json!({"value": "AAEC", "type": "Bytes"}), json!({"type": "Bytes", "value": "AAEC"})),
        (json!({"value": "{\"b\": 1.0}", "type": "json"}), json!({"type": "Json", "value": "{\"b\": 1.0}"})),
        (json!({"value": "<a/>", "type": "Xml"}), json!({"type": "Xml", "value": "<a/>"})),
        (json!({"value": {"z": [1], "a": null}}), json!({"type": "Object", "value": {"z": [1], "a": null}})),
        (
            json!({"value": "rO0=", "type": "Object", "valueInfo": java}),
            json!({"type": "Object", "value": "rO0=", "valueInfo": java}),
        ),
        (
            json!({"value": "e30=", "type": "File", "valueInfo": {"filename": "a.json"}}),
            json!({"type": "File", "value": null}),
        ),
        (json!({"value": "x".repeat(1 << 20)}), json!({"type": "String", "value": "x".repeat(1 << 20)})),
    ];
    let (server, path) = instance();
    for (number, (sent, _)) in cases.iter().enumerate() {
        server.put(&format!("{path}/v{number}"), sent.clone()).unwrap();
    }
    let server = server.restarted();
    let (all, history) = (server.get(&path), server.get("/history/variable-instance"));
    for (number, (_, expected)) in cases.into_iter().enumerate() {
        let name = format!("v{number}");
        assert_has(&all[&name], expected.clone());
        assert_has(items(&history).iter().find(|variable| variable["name"] == name).unwrap(), expected);
    }
    assert_eq!(server.get(&format!("{path}/v11?deserializeValue=false"))["value"], r#"{"z":[1],"a":null}"#);
    assert_eq!(server.get(&format!("{path}/v13/data")), json!({}));
}

#[test]
fn a_wrong_value_is_refused_by_name_and_its_request_changes_nothing() {
    let (server, path) = instance();
    for wrong in [
        json!({"value": 1u64 << 40, "type": "Integer"}),
        json!({"value": u64::MAX}),
        json!({"id": 7, "total": 9}),
        json!({"value": "yesterday", "type": "Date"}),
        json!({"value": "{", "type": "Json"}),
        json!({"value": "!", "type": "Bytes"}),
        json!({"value": 1, "type": "Decimal"}),
        json!({"value": "x".repeat((32 << 20) + 1)}),
    ] {
        assert_refused(
            server.try_post(&path, json!({"modifications": {"good": {"value": 1}, "wrong": wrong}})),
            400,
            "'wrong'",
        );
    }
    assert_refused(server.try_post(&path, json!({"modifications": {"bare": 1}})), 400, "a variable such as");
    assert_eq!(server.get(&path), json!({}));
}

#[test]
fn task_variables_are_local_and_deleted_ones_stay_in_the_history() {
    let (server, path) = instance();
    let task = format!("/task/{}", text(&server.get("/task")[0]["id"]));
    server.post(&path, json!({"modifications": untyped(json!({"x": "outer", "gone": 1}))}));
    server.put(&format!("{task}/localVariables/x"), json!({"value": "inner"})).unwrap();
    server.delete(&format!("{task}/variables/gone")).unwrap();
    assert_eq!(server.get(&format!("{task}/variables"))["x"]["value"], "inner");
    assert_eq!(server.count("/task", "taskVariables=x_eq_inner&processVariables=x_eq_outer"), 1);
    assert_refused(
        server.put(&format!("{}/variables/x", task.replace("task", "process-instance")), json!({"value": 1})),
        404,
        "instance",
    );
    assert_refused(server.try_get(&format!("{path}/gone")), 404, "'gone'");
    server.post(&format!("{task}/complete"), json!({}));
    assert_eq!(
        server.fetch("w", "work", json!({}))[0]["variables"],
        json!({"x": {"type": "String", "value": "outer", "valueInfo": {}}})
    );
    assert_eq!(
        each(&server.get("/history/variable-instance?includeDeleted=true"), "state"),
        json!(["DELETED", "CREATED", "CREATED"])
    );
}

#[test]
fn a_file_can_be_uploaded() {
    let (server, path) = instance();
    let content = json!("x".repeat(3 << 20)).to_string();
    server
        .client
        .post_form(
            &format!("/engine-rest{path}/note/data"),
            &[("valueType", "File")],
            &[("单.json", content.as_bytes())],
        )
        .unwrap();
    assert_eq!(server.get(&format!("{path}/note"))["valueInfo"]["filename"], "单.json");
    assert!(server.get(&format!("{path}/note/data")) == "x".repeat(3 << 20));
}
