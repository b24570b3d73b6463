//! Extractors. They accept the loose input that real clients send, and refuse the rest with a JSON error.

use std::{collections::BTreeMap, str::FromStr};

use axum::{
    body::to_bytes,
    extract::{DefaultBodyLimit, FromRequest, FromRequestParts, RawPathParams, Request},
    http::request::Parts,
};
use ontide_engine::{Error, Id};
use ontide_expr::Name;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value as Json;

use super::ApiError;

pub(crate) const MAX_BODY_BYTES: usize = 64 << 20;

/// For a route that reads a multipart form.
pub(crate) fn upload_limit() -> DefaultBodyLimit {
    DefaultBodyLimit::max(MAX_BODY_BYTES)
}

/// A JSON body, whatever its Content-Type. No body counts as `{}`.
pub(crate) struct Body<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        // It also fails if the client has gone, but then nobody reads the reply.
        let bytes = to_bytes(request.into_body(), MAX_BODY_BYTES).await.map_err(|_| ApiError::too_large())?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        let text = if matches!(text, b"" | b"null") { b"{}" } else { text };
        serde_json::from_slice(text)
            .map(Self)
            .map_err(|error| ApiError::invalid(format!("the body is not valid: {error}")))
    }
}

/// The query string. An empty value counts as none. The values of a repeated name are joined with commas, as a list is.
pub(crate) struct Parameters(pub(crate) BTreeMap<String, String>);

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let mut all = BTreeMap::<String, String>::new();
        for (name, value) in form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
            .filter(|(_, value)| !value.is_empty())
        {
            all.entry(name.into()).and_modify(|list| list.extend([",", &value])).or_insert_with(|| value.to_string());
        }
        Ok(Self(all))
    }
}

impl Parameters {
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(crate) fn flag(&self, name: &str, default: bool) -> Result<bool, ApiError> {
        self.get(name).map_or(Ok(default), |text| flag(name, text))
    }

    pub(crate) fn count(&self, name: &str) -> Result<Option<usize>, ApiError> {
        let wrong = |_| ApiError::invalid(format!("'{name}' must be a whole number, zero or more"));
        self.get(name).map(str::parse).transpose().map_err(wrong)
    }

    /// Whether objects are wanted as structures, as they are unless the caller says otherwise.
    pub(crate) fn deserializes(&self) -> Result<bool, ApiError> {
        Ok(self.flag("deserializeValues", true)? && self.flag("deserializeValue", true)?)
    }
}

pub(crate) fn flag(name: &str, text: &str) -> Result<bool, ApiError> {
    text.trim()
        .to_lowercase()
        .parse()
        .map_err(|_| ApiError::invalid(format!("'{name}' must be true or false, not '{text}'")))
}

/// The first parameter of the path.
pub(crate) struct PathId(pub(crate) Id);

impl<S: Send + Sync> FromRequestParts<S> for PathId {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let path = RawPathParams::from_request_parts(parts, state).await.map_err(ApiError::invalid)?;
        let text = path.iter().next().map_or("", |(_, text)| text);
        Ok(Self(text.parse().map_err(|_| Error::not_found("resource", text))?))
    }
}

/// A single value, whichever JSON type a client gives it: the Python worker sends its id as a number, and a worker
/// that is set up from the environment sends numbers as text.
pub(crate) struct Loose<T>(pub(crate) T);

pub(crate) type Text = Loose<Name>;
pub(crate) type Number = Loose<f64>;
pub(crate) type Flag = Loose<bool>;

impl<'de, T: FromStr> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(input)?;
        let parsed = match &json {
            Json::String(text) => text.parse().or_else(|_| text.trim().to_lowercase().parse()).ok(),
            Json::Number(_) | Json::Bool(_) => json.to_string().parse().ok(),
            _ => None,
        };
        parsed
            .map(Self)
            .ok_or_else(|| serde::de::Error::custom(format!("{json} is not of the type that its field needs")))
    }
}

/// Whether an optional flag is there and true.
pub(crate) fn is_set(flag: &Option<Flag>) -> bool {
    flag.as_ref().is_some_and(|flag| flag.0)
}
