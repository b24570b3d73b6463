//! What all routes share: reading requests, writing replies and errors, and keeping web pages out.

mod guard;
mod input;
mod reply;

pub(crate) use self::{
    guard::guard,
    input::{Body, MAX_BODY_BYTES, Parameters, PathId, Text, flag, upload_limit},
    reply::{ApiError, Reply, download, json_reply, no_content, raw_json_reply},
};
