//! The form in which the server is asked to send objects, and how each form is read.

use bytes::Bytes;
use http::HeaderValue;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{ApiError, Kind, Object, protobuf};

pub(crate) enum Encoding<K> {
    Json,
    /// JSON, of the metadata alone.
    Metadata,
    /// Protobuf, with the function that decodes one object.
    Protobuf(fn(Bytes) -> Option<K>),
}

pub(crate) struct Page<K> {
    pub(crate) objects: Vec<Object<K>>,
    pub(crate) version: Option<String>,
    pub(crate) continuation: Option<String>,
}

#[derive(Deserialize)]
struct JsonPage<'a> {
    metadata: kube::core::ListMeta,
    #[serde(borrow, default)]
    items: Option<Vec<&'a RawValue>>,
}

impl<K: Kind> Encoding<K> {
    /// The `Accept` header for a single object or a watch.
    pub(crate) fn media_types(&self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Json => "application/json",
            Self::Metadata => "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
            Self::Protobuf(_) => "application/vnd.kubernetes.protobuf, application/json",
        })
    }

    pub(crate) fn object(&self, body: &Bytes) -> Result<Object<K>, ApiError> {
        if protobuf::is_envelope(body) {
            return self.bare_protobuf(protobuf::open(body)?);
        }
        Ok(Object::decode(text(body)?)?)
    }

    /// Decodes one page of a list. `kind` is for the log.
    pub(crate) fn page(&self, body: &Bytes, kind: &str) -> Result<Page<K>, ApiError> {
        let (objects, version, continuation) = if protobuf::is_envelope(body) {
            let protobuf::List { metadata, items } = protobuf::decode(protobuf::open(body)?)?;
            let objects =
                items.into_iter().map(|it| self.bare_protobuf(it)).collect::<Result<_, _>>()?;
            (objects, Some(metadata.version), Some(metadata.continuation))
        } else {
            let JsonPage { metadata, items } = serde_json::from_str(text(body)?)?;
            let objects =
                items.into_iter().flatten().filter_map(|it| decode_or_skip(it, kind)).collect();
            (objects, metadata.resource_version, metadata.continue_)
        };
        Ok(Page { objects, version, continuation: continuation.filter(|it| !it.is_empty()) })
    }

    fn bare_protobuf(&self, bytes: Bytes) -> Result<Object<K>, ApiError> {
        let Self::Protobuf(read) = self else { return Err(protobuf::garbled()) };
        read(bytes).and_then(|body| Object::new(Ok(body))).ok_or_else(protobuf::garbled)
    }
}

/// Decodes one object of a list or watch. One with no readable metadata is skipped, and fails no other.
pub(crate) fn decode_or_skip<K: Kind>(json: &RawValue, kind: &str) -> Option<Object<K>> {
    let object = Object::<K>::decode(json.get());
    match &object {
        Err(_) => tracing::error!(kind, "skipping an object whose metadata cannot be read"),
        Ok(object) => {
            if let Err(undecodable) = object.body() {
                tracing::warn!(kind, %object, field = undecodable.path(), "cannot decode an object");
            }
        }
    }
    object.ok()
}

pub(crate) fn text(body: &[u8]) -> Result<&str, ApiError> {
    str::from_utf8(body).map_err(|_| ApiError::Garbled("it is not text".into()))
}
