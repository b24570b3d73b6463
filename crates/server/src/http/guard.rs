//! The server has no accounts and listens on loopback only, where the one stranger who can reach it is a web page.

use std::net::IpAddr;

use axum::{
    extract::Request,
    http::{StatusCode, header, uri::Authority},
};

use super::{ApiError, MAX_BODY_BYTES};

pub(crate) fn guard(request: &Request) -> Result<(), ApiError> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let forbidden = |message: &str| Err(ApiError::new(StatusCode::FORBIDDEN, "AuthorizationException", message));
    let host = header(header::HOST);
    // Another name that resolves to loopback is how a page gets round the same-origin rule.
    if host.is_some_and(|host| !is_loopback(host)) {
        return forbidden("the Host header must name localhost or a loopback address");
    }
    if header(header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").map(|(_, rest)| rest) != Some(host.unwrap_or_default()))
    {
        return forbidden("a page from another origin may not call this server");
    }
    if header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(MAX_BODY_BYTES) {
        return Err(ApiError::too_large());
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        name.eq_ignore_ascii_case("localhost")
            || name.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
