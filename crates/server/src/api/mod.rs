//! `/api`: what only Ontide has.

mod audit;

use axum::{Router, routing::get};
use ontide_runtime::Runtime;

use crate::http::raw_json_reply;

pub(crate) fn routes() -> Router<Runtime> {
    Router::new()
        .route("/api/openapi.json", get(async || raw_json_reply(include_bytes!("openapi.json").to_vec())))
        .route("/api/instances/{id}/audit", get(audit::page))
}
