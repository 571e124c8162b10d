//! The wrappings of Kubernetes' protobuf: envelopes, lists, watch events and errors. The objects
//! inside them are the caller's to read.

use bytes::Bytes;
use kube::core::response::{Status, StatusCause, StatusDetails};
use prost::Message;

use crate::ApiError;

pub(crate) const MEDIA_TYPE: &str = "application/vnd.kubernetes.protobuf";
const MAGIC: &[u8] = b"k8s\0";

#[derive(Message)]
struct Envelope {
    #[prost(bytes = "bytes", tag = 2)]
    content: Bytes,
}

#[derive(Message)]
pub(crate) struct List {
    #[prost(message, required, tag = 1)]
    pub(crate) metadata: ListMetadata,
    #[prost(bytes = "bytes", repeated, tag = 2)]
    pub(crate) items: Vec<Bytes>,
}

#[derive(Message)]
pub(crate) struct ListMetadata {
    #[prost(string, tag = 2)]
    pub(crate) version: String,
    #[prost(string, tag = 3)]
    pub(crate) continuation: String,
}

/// One frame of a watch. It has no envelope, but its object does.
#[derive(Message)]
pub(crate) struct Frame {
    #[prost(string, tag = 1)]
    pub(crate) kind: String,
    #[prost(message, required, tag = 2)]
    pub(crate) object: Embedded,
}

#[derive(Message)]
pub(crate) struct Embedded {
    #[prost(bytes = "bytes", tag = 1)]
    pub(crate) envelope: Bytes,
}

#[derive(Message)]
pub(crate) struct Bookmark {
    #[prost(message, required, tag = 1)]
    pub(crate) metadata: BookmarkMetadata,
}

#[derive(Message)]
pub(crate) struct BookmarkMetadata {
    #[prost(string, optional, tag = 6)]
    pub(crate) version: Option<String>,
}

#[derive(Message)]
struct ErrorStatus {
    /// The error's text. It is read as bytes, since it may quote input that is not UTF-8.
    #[prost(bytes, tag = 3)]
    message: Vec<u8>,
    #[prost(string, tag = 4)]
    reason: String,
    #[prost(message, optional, tag = 5)]
    details: Option<Details>,
    #[prost(uint32, tag = 6)]
    code: u32,
}

#[derive(Message)]
struct Details {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(string, tag = 2)]
    group: String,
    #[prost(string, tag = 3)]
    kind: String,
    #[prost(message, repeated, tag = 4)]
    causes: Vec<Cause>,
    #[prost(uint32, tag = 5)]
    retry_after_seconds: u32,
    #[prost(string, tag = 6)]
    uid: String,
}

#[derive(Message)]
struct Cause {
    #[prost(string, tag = 1)]
    reason: String,
    #[prost(bytes, tag = 2)]
    message: Vec<u8>,
    #[prost(string, tag = 3)]
    field: String,
}

/// Whether a body is protobuf. A server may answer in JSON, whatever it was asked for.
pub(crate) fn is_envelope(body: &[u8]) -> bool {
    body.starts_with(MAGIC)
}

pub(crate) fn open(envelope: &Bytes) -> Result<Bytes, ApiError> {
    let wrapped = envelope.strip_prefix(MAGIC).ok_or_else(garbled)?;
    Ok(decode::<Envelope>(envelope.slice_ref(wrapped))?.content)
}

pub(crate) fn decode<M: Message + Default>(bytes: Bytes) -> Result<M, ApiError> {
    M::decode(bytes).map_err(|_| garbled())
}

pub(crate) fn garbled() -> ApiError {
    ApiError::Garbled("unexpected protobuf".to_owned())
}

pub(crate) fn decode_error(envelope: &Bytes) -> Result<Status, ApiError> {
    let ErrorStatus { message, reason, details, code } = decode(open(envelope)?)?;
    let cause = |Cause { reason, message, field }| StatusCause {
        reason,
        message: String::from_utf8_lossy(&message).into_owned(),
        field,
    };
    let details = details.map(|Details { name, group, kind, causes, retry_after_seconds, uid }| {
        let causes = causes.into_iter().map(cause).collect();
        StatusDetails { name, group, kind, uid, causes, retry_after_seconds }
    });
    let status = Status::failure(&String::from_utf8_lossy(&message), &reason);
    Ok(Status { details, ..status.with_code(code.try_into().map_err(|_| garbled())?) })
}
