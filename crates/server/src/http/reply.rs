//! Replies and errors, in the exact form that `engine-rest` clients need.

use std::fmt::Display;

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use ontide_engine::Error;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::MAX_BODY_BYTES;

pub(crate) type Reply = Result<Response, ApiError>;

pub(crate) fn json_reply(value: &impl Serialize) -> Reply {
    Ok(raw_json_reply(serde_json::to_vec(value).map_err(Error::storage)?))
}

/// With a charset after the media type, the JavaScript client would not parse it.
pub(crate) fn raw_json_reply(json: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], axum::body::Body::from(json))
        .into_response()
}

pub(crate) fn no_content() -> Reply {
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Users' bytes. A browser saves them, and never runs them as a page of this server.
pub(crate) fn download(content: Vec<u8>, media_type: Option<&str>, file_name: &str) -> Reply {
    let media_type = media_type.and_then(|text| HeaderValue::from_str(text).ok());
    let encoded: String = form_urlencoded::byte_serialize(file_name.as_bytes()).collect();
    let encoded = encoded.replace('+', "%20").replace('*', "%2A");
    let disposition = format!("attachment; filename=\"{encoded}\"; filename*=UTF-8''{encoded}");
    let headers = [
        (header::CONTENT_TYPE, media_type.unwrap_or(HeaderValue::from_static("application/octet-stream"))),
        (header::CONTENT_DISPOSITION, HeaderValue::try_from(disposition).map_err(Error::storage)?),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ];
    Ok((headers, axum::body::Body::from(content)).into_response())
}

#[derive(Debug)]
pub(crate) struct ApiError {
    pub(crate) status: StatusCode,
    /// The exception that Camunda would name.
    pub(crate) kind: &'static str,
    pub(crate) message: String,
    pub(crate) details: Option<Box<Json>>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, kind: &'static str, message: impl Display) -> Self {
        Self { status, kind, message: message.to_string(), details: None }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "InvalidRequestException", message)
    }

    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::invalid(format!("Ontide does not support {what}"))
    }

    pub(crate) fn too_large() -> Self {
        let message = format!("a request may have {} MiB at most", MAX_BODY_BYTES >> 20);
        Self { status: StatusCode::PAYLOAD_TOO_LARGE, ..Self::invalid(message) }
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let (status, kind) = match error {
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "InvalidRequestException"),
            Error::Refused(_) => (StatusCode::BAD_REQUEST, "InvalidRequestException"),
            // Camunda answers 500 here, and its clients look for that.
            Error::Claimed(_) => (StatusCode::INTERNAL_SERVER_ERROR, "TaskAlreadyClaimedException"),
            Error::Failed { .. } | Error::OverBudget => (StatusCode::INTERNAL_SERVER_ERROR, "ProcessEngineException"),
            Error::Storage(_) => (StatusCode::SERVICE_UNAVAILABLE, "ProcessEnginePersistenceException"),
        };
        Self::new(status, kind, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut body = json!({"type": self.kind, "message": self.message, "code": 0});
        if let Some(details) = self.details {
            body["details"] = *details;
        }
        (self.status, raw_json_reply(body.to_string().into_bytes())).into_response()
    }
}
