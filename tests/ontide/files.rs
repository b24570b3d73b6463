//! Model files as people save them, and as they go wrong, through `check`, `run` and a deployment.

use ontide_worker::segment;
use serde_json::json;

use crate::support::*;

fn declared(encoding: &str, key: &str, name: &str) -> String {
    let elements = [
        format!(r#"<serviceTask id="算" c:expression="${{{name} + 1}}" c:resultVariable="{name}"/>"#),
        format!(r#"<userTask id="t" name="{key}"/>"#),
    ];
    let model = bpmn(&sequence(key, &[&elements[0].replace('算', &key[..key.ceil_char_boundary(1)]), &elements[1]]));
    format!(r#"<?xml version="1.0" encoding="{encoding}"?>{model}"#)
}

#[test]
fn encodings_prefixes_and_chinese_names_work_from_deployment_to_history() {
    let chinese = |encoding| declared(encoding, "订单", "数量");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", chinese("UTF-16")).encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let prefixed = chinese("UTF-8")
        .replace("xmlns=", "xmlns:模型=")
        .replace("<", "<模型:")
        .replace("<模型:/", "</模型:")
        .replace("<模型:?", "<?");
    let files = [
        (chinese("UTF-8").into_bytes(), "订单", "数量"),
        (format!("\u{feff}{}", chinese("UTF-8")).into_bytes(), "订单", "数量"),
        (prefixed.into_bytes(), "订单", "数量"),
        (utf16(u16::to_le_bytes), "订单", "数量"),
        (utf16(u16::to_be_bytes), "订单", "数量"),
        (encoding_rs::GBK.encode(&chinese("GBK")).0.into(), "订单", "数量"),
        (
            declared("ISO-8859-1", "Übergabe", "größe").chars().map(|character| character as u8).collect(),
            "Übergabe",
            "größe",
        ),
    ];
    let mut server = Server::start();
    for (content, key, variable) in files {
        let path = server.folder.file("模型.bpmn", content);
        let ran = ontide(&["run", &path, "--auto", "--json", "--var", &format!("{variable}=1")]);
        assert_has(&ran.json(), json!({"state": "completed", "variables": {variable: 2}}));
        assert_has(&server.ontide(&["deploy", &path, "--json"]).json(), json!({"key": key, "resource": "模型.bpmn"}));
        // The stored bytes are read again after a restart.
        server = server.restarted();
        let instance = server.start_instance(key, key, json!({variable: 41}));
        assert_eq!(server.get(&format!("/task?processInstanceId={instance}&name={}", segment(key)))[0]["name"], key);
        assert_eq!(server.get(&format!("/process-instance/{instance}/variables/{}", segment(variable)))["value"], 42);
        assert!(
            text(&server.get(&format!("/process-definition/key/{}/xml", segment(key)))["bpmn20Xml"]).contains(variable)
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_nothing_is_stored() {
    let good = bpmn(&sequence("good", &["work"]));
    let other = bpmn(&sequence("other", &["work"]));
    let cases = [
        (other[..other.len() / 2].to_owned(), "malformed-xml"),
        (format!(r#"<!DOCTYPE definitions [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>{other}"#), "dtd"),
        (bpmn(&format!("{}{}", "<a>".repeat(100_000), "</a>".repeat(100_000))), "limit"),
        (other.clone() + &" ".repeat(32 << 20), "limit"),
        (String::new(), "unknown-format"),
        ("<html/>".into(), "unknown-format"),
        (other.replace(r#"targetRef="work""#, r#"targetRef="wrok""#), "unknown-reference"),
        (bpmn(&sequence("other", &[r#"<serviceTask id="java" c:class="com.example.Ship"/>"#])), "unsupported"),
    ];
    let server = Server::start();
    for (content, code) in cases {
        let checked = ontide(&["check", "--json", &server.folder.file("bad.bpmn", &content)]);
        assert_eq!((checked.status, &checked.json()["executable"]), (1, &json!(false)));
        assert!(items(&each(&checked.json()["findings"], "code")).contains(&json!(code)), "{}", checked.out);
        let refusal = server.deploy(&[], &[("good.bpmn", good.as_bytes()), ("bad.bpmn", content.as_bytes())]);
        assert_refused(refusal, 400, &format!("error[{code}]"));
    }
    assert_refused(
        server.deploy(&[], &[("a.bpmn", good.as_bytes()), ("b.bpmn", good.as_bytes())]),
        400,
        "duplicate-id",
    );
    assert_refused(server.deploy(&[("tenant-id", "a")], &[("a.bpmn", good.as_bytes())]), 400, "tenant-id");
    assert_refused(server.deploy(&[("deployment-name", "empty")], &[]), 400, "no files");
    assert_eq!((server.count("/deployment", ""), server.count("/process-definition", "")), (0, 0));
    let database = rusqlite::Connection::open(server.folder.path("ontide.db")).unwrap();
    assert_eq!(database.query_row("SELECT COUNT(*) FROM resource", [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}

#[test]
fn check_points_at_file_line_and_element_and_suggests_a_fix() {
    let folder = Folder::new();
    let path = folder.file("shop.bpmn", bpmn(&sequence("p", &["\n<serviceTask id=\"ship\" c:type=\"external\"/>"])));
    let checked = ontide(&["check", &path, BOOKSHOPS[1], &folder.path("absent.bpmn")]);
    assert_eq!(checked.status, 1);
    let finding = format!("{path}:3:1: error[missing] 'ship': the external task has no topic; set camunda:topic");
    assert!(checked.out.starts_with(&finding), "{}", checked.out);
    assert!(checked.out.contains("bookshop.bpmn: can run") && checked.out.contains("absent.bpmn: cannot be read"));

    let topics = ["charge-card", "check-stock", "confirm-order", "record-delivery-note", "ship-order"];
    for model in BOOKSHOPS {
        let checked = ontide(&["check", "--json", model]);
        let expected = json!({"file": model, "readable": true, "executable": true, "topics": topics, "soundness": "unknown", "findings": []});
        assert_has(&checked.json(), expected);
        assert_eq!((checked.status, &checked.json()["counts"]["flows"]), (0, &json!(18)));
    }
}
