//! HTTP: the Camunda 7 API under `/engine-rest`, Ontide's own under `/api`, and `/health`.

mod api;
mod http;
mod rest;

use std::io;

use axum::{
    Router, ServiceExt,
    extract::{Request, State},
    http::{Method, StatusCode, Uri},
    response::IntoResponse,
    routing::get,
    serve::ListenerExt,
};
use ontide_runtime::Runtime;
use serde_json::json;
use tokio::net::TcpListener;
use tower::Service;

use crate::http::{ApiError, Reply, guard, json_reply};

/// Serves until `shutdown` resolves, and then until the requests under way are answered.
pub async fn serve(
    listener: TcpListener,
    runtime: Runtime,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let router = router(runtime.clone());
    let released = async move {
        shutdown.await;
        runtime.release_polls();
    };
    // Around the router, the guard costs less than as a layer in it.
    let guarded = tower::service_fn(move |request: Request| {
        let routed = guard(&request).map(|()| router.clone().call(request));
        async move {
            match routed {
                Ok(reply) => reply.await,
                Err(refusal) => Ok(refusal.into_response()),
            }
        }
    });
    axum::serve(listener, guarded.into_make_service()).with_graceful_shutdown(released).await
}

fn router(runtime: Runtime) -> Router {
    Router::new()
        .merge(rest::routes())
        .merge(api::routes())
        .route("/health", get(health))
        .fallback(async |method: Method, uri: Uri| unsupported(StatusCode::NOT_FOUND, &method, &uri))
        .method_not_allowed_fallback(async |method: Method, uri: Uri| {
            unsupported(StatusCode::METHOD_NOT_ALLOWED, &method, &uri)
        })
        .with_state(runtime)
}

async fn health(State(runtime): State<Runtime>) -> Reply {
    runtime.health().await?;
    json_reply(&json!({"status": "UP"}))
}

fn unsupported(status: StatusCode, method: &Method, uri: &Uri) -> ApiError {
    ApiError::new(status, "InvalidRequestException", format!("Ontide does not support {method} {}", uri.path()))
}
