//! What clients need of the bytes on the wire.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value as Json, json};

use crate::support::*;

/// Gives the head of the reply in lower case, and its body.
fn exchange(server: &Server, line: &str, headers: &str, body: &str) -> (String, String) {
    let mut stream = TcpStream::connect(server.url.split('/').nth(2).unwrap()).unwrap();
    let host = if headers.contains("host:") { "" } else { "host: localhost\r\n" };
    let length =
        if headers.contains("content-length:") { String::new() } else { format!("content-length: {}\r\n", body.len()) };
    stream
        .write_all(format!("{line} HTTP/1.1\r\n{host}{headers}{length}connection: close\r\n\r\n{body}").as_bytes())
        .unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (head.to_lowercase() + "\r\n", body.into())
}

#[test]
fn json_has_no_charset_and_a_command_has_no_content_type() {
    let server = Server::with(&sequence("p", &["work"]));
    let (head, body) = exchange(&server, "POST /engine-rest/process-definition/key/p/start", "", "");
    assert!(head.starts_with("http/1.1 200") && head.contains("content-type: application/json\r\n"), "{head}");
    let id = serde_json::from_str::<Json>(&body).unwrap()["id"].take();
    assert_eq!(text(&id).split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert_eq!(exchange(&server, "GET /engine-rest/process-instance/count", "", "{}").1, r#"{"count":1}"#);
    let (head, _) = exchange(&server, &format!("DELETE /engine-rest/process-instance/{}", text(&id)), "", "{}");
    assert!(head.starts_with("http/1.1 204") && !head.contains("content-type"), "{head}");
    let time = server.get("/history/process-instance")[0]["endTime"].take();
    assert_eq!(text(&time).replace(|c: char| c.is_ascii_digit(), "0"), "0000-00-00T00:00:00.000+0000");
}

#[test]
fn every_error_is_json_with_a_message() {
    let server = Server::start();
    for (line, headers, body, status) in [
        ("GET /engine-rest/nothing", "", "", 404),
        ("GET /engine-rest/process-instance/not-an-id", "", "", 404),
        ("PUT /engine-rest/task", "", "", 405),
        ("POST /engine-rest/external-task/fetchAndLock", "", "{", 400),
        ("POST /engine-rest/external-task/fetchAndLock", "", "{}", 400),
        ("POST /engine-rest/deployment/create", "", "{}", 400),
        ("POST /engine-rest/task", "content-length: 99999999999\r\n", "", 413),
        ("GET /engine-rest/task", "host: shop.example\r\n", "", 403),
        ("POST /engine-rest/task", "origin: http://shop.example\r\n", "", 403),
        ("POST /engine-rest/task", "origin: null\r\n", "", 403),
    ] {
        let (head, body) = exchange(&server, line, headers, body);
        let error: Json = serde_json::from_str(&body).unwrap();
        assert!(head.starts_with(&format!("http/1.1 {status}")), "{line} {headers}: {head}");
        assert!(error["type"].is_string() && error["message"].is_string() && error["code"].is_number(), "{error}");
    }
    assert_eq!(
        exchange(&server, "GET /health", "host: [::1]:80\r\norigin: http://[::1]:80\r\n", "").1,
        r#"{"status":"UP"}"#
    );
}

#[test]
fn a_refused_deployment_lists_its_problems_by_file() {
    let model = bpmn(&sequence("p", &[r#"<serviceTask id="ship" c:type="external"/>"#]));
    let form = format!(
        "--cut\r\nContent-Disposition: form-data; name=\"any\"; filename=\"p.bpmn\"\r\n\r\n{model}\r\n--cut--\r\n"
    );
    let (_, body) = exchange(
        &Server::start(),
        "POST /engine-rest/deployment/create",
        "content-type: multipart/form-data; boundary=cut\r\n",
        &form,
    );
    let error: Json = serde_json::from_str(&body).unwrap();
    assert_has(
        &error["details"]["p.bpmn"]["errors"][0],
        json!({"line": 2, "mainElementId": "ship", "elementIds": ["ship"]}),
    );
}

#[test]
fn the_name_of_a_file_stays_text_in_its_header() {
    let server = Server::with(&sequence("p", &["work"]));
    let path = format!("/process-instance/{}/variables/f", server.start_instance("p", "", json!({})));
    let info = json!({"filename": "a\"\r\nx-injected: 单.html", "mimetype": "text/html\r\nx-injected: 1"});
    server.put(&path, json!({"type": "File", "value": "", "valueInfo": info})).unwrap();
    let (head, _) = exchange(&server, &format!("GET /engine-rest{path}/data"), "", "");
    assert!(head.contains("attachment; filename=\"a%22%0d%0a") && !head.contains("\nx-injected"), "{head}");
}

#[test]
fn the_probes_of_tools_are_answered() {
    let server = Server::start();
    assert_eq!(server.get("/version")["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(server.get("/engine"), json!([{"name": "default"}]));
    assert!(server.client.get("/api/openapi.json", &[]).unwrap()["paths"]["/api/instances/{id}/audit"].is_object());
}
