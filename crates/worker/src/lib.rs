//! The client of a running server.

use std::time::Duration;

use serde_json::Value as Json;
use ureq::{Agent, Body, http::Response};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot reach {server} ({cause}); start `ontide serve`, or name the server with --server")]
    Unreachable { server: String, cause: ureq::Error },
    /// With the server's own message.
    #[error("{message}")]
    Refused { status: u16, message: String },
    #[error("{server} answered {status}, but not as an Ontide server would")]
    Foreign { server: String, status: u16 },
}

/// Paths are from the root of the server, such as `/engine-rest/task`. A reply without a body is `null`.
pub struct Client {
    agent: Agent,
    server: String,
}

impl Client {
    /// Takes the address with or without `/engine-rest`.
    pub fn new(server: &str) -> Self {
        let config =
            Agent::config_builder().http_status_as_error(false).proxy(None).timeout_connect(Some(CONNECT_TIMEOUT));
        let server = server.trim_end_matches('/').trim_end_matches("/engine-rest");
        let scheme = if server.contains("://") { "" } else { "http://" };
        Self { agent: config.build().into(), server: format!("{scheme}{server}") }
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Json, Error> {
        self.read(self.agent.get(self.url(path)).query_pairs(query.iter().copied()).call())
    }

    pub fn delete(&self, path: &str, query: &[(&str, &str)]) -> Result<Json, Error> {
        self.read(self.agent.delete(self.url(path)).query_pairs(query.iter().copied()).call())
    }

    pub fn post(&self, path: &str, body: &Json) -> Result<Json, Error> {
        self.read(self.agent.post(self.url(path)).content_type("application/json").send(body.to_string()))
    }

    pub fn put(&self, path: &str, body: &Json) -> Result<Json, Error> {
        self.read(self.agent.put(self.url(path)).content_type("application/json").send(body.to_string()))
    }

    /// Posts a multipart form of text fields and named files.
    pub fn post_form(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Result<Json, Error> {
        let boundary = format!("{:032x}", fastrand::u128(..));
        let texts = fields.iter().map(|(name, text)| (format!("name=\"{name}\""), text.as_bytes()));
        let files = files.iter().map(|(name, content)| {
            let name = name.replace(['"', '\\', '\r', '\n'], "_");
            (format!("name=\"data\"; filename=\"{name}\""), *content)
        });
        let mut body = Vec::new();
        for (names, content) in texts.chain(files) {
            body.extend_from_slice(
                format!("--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n").as_bytes(),
            );
            body.extend_from_slice(content);
            body.extend_from_slice(b"\r\n");
        }
        body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
        let content_type = format!("multipart/form-data; boundary={boundary}");
        self.read(self.agent.post(self.url(path)).content_type(content_type).send(body))
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server)
    }

    fn read(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Json, Error> {
        let unreachable = |cause| Error::Unreachable { server: self.server.clone(), cause };
        let mut response = response.map_err(unreachable)?;
        let status = response.status().as_u16();
        let body = response.body_mut().with_config().read_to_vec().map_err(unreachable)?;
        let foreign = || Error::Foreign { server: self.server.clone(), status };
        let json: Json =
            if status == 204 { Json::Null } else { serde_json::from_slice(&body).map_err(|_| foreign())? };
        if response.status().is_success() {
            return Ok(json);
        }
        Err(json["message"].as_str().map_or_else(foreign, |message| Error::Refused { status, message: message.into() }))
    }
}

/// Text as one segment of a path.
pub fn segment(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}
