//! What all routes share: reading requests, writing replies and errors, and keeping web pages out.

mod guard;
mod input;
mod reply;

pub(crate) use self::{
    guard::guard,
    input::{Body, Flag, MAX_BODY_BYTES, Number, Parameters, PathId, Text, flag, is_set, upload_limit},
    reply::{ApiError, Reply, download, json_reply, no_content, raw_json_reply},
};
