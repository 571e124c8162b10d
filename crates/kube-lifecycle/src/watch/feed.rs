//! Reads the events of one open watch: lines of JSON, or frames of protobuf.

use std::io;

use bytes::{Bytes, BytesMut};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use kube::client::Body;
use kube::core::{ObjectMeta, Status};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::value::RawValue;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, LengthDelimitedCodec};
use tokio_util::io::StreamReader;

use crate::encoding::{Encoding, decode_or_skip, text};
use crate::{ApiError, Kind, Object, protobuf};

/// No event is longer than this, since etcd stores no object that is.
const LONGEST_EVENT: usize = 64 << 20;

pub(super) enum Event<K> {
    Stored(Object<K>),
    Deleted(Object<K>),
    /// Everything up to this `resourceVersion` has been delivered.
    Bookmark(String),
}

pub(super) struct Feed<'a, K> {
    frames: BoxStream<'static, io::Result<Bytes>>,
    is_protobuf: bool,
    encoding: &'a Encoding<K>,
    kind: &'a str,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: EventKind,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EventKind {
    Added,
    Modified,
    Deleted,
    Bookmark,
    Error,
}

#[derive(Deserialize)]
struct Bookmark {
    metadata: ObjectMeta,
}

impl<'a, K: Kind> Feed<'a, K> {
    /// Wraps the response of a watch. `kind` is for the log.
    pub(super) fn new(
        response: http::Response<Body>,
        encoding: &'a Encoding<K>,
        kind: &'a str,
    ) -> Self {
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let is_protobuf = media_type.is_some_and(|it| it.starts_with(protobuf::MEDIA_TYPE));
        let body =
            StreamReader::new(response.into_body().into_data_stream().map_err(io::Error::other));
        let frames = if is_protobuf {
            let codec = LengthDelimitedCodec::builder().max_frame_length(LONGEST_EVENT).new_codec();
            FramedRead::new(body, codec).map_ok(BytesMut::freeze).boxed()
        } else {
            let codec =
                AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), LONGEST_EVENT);
            FramedRead::new(body, codec).map_err(io::Error::other).boxed()
        };
        Self { frames, is_protobuf, encoding, kind }
    }

    /// Reads the next event, or returns `None` once the server has ended the watch.
    pub(super) async fn next(&mut self) -> Result<Option<Event<K>>, ApiError> {
        while let Some(frame) =
            self.frames.try_next().await.map_err(|error| ApiError::transport(&error))?
        {
            let event = if self.is_protobuf {
                self.read_frame(frame)?
            } else {
                self.read_line(text(&frame)?)?
            };
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    fn read_line(&self, line: &str) -> Result<Option<Event<K>>, ApiError> {
        let Line { kind, object } = serde_json::from_str(line)?;
        Ok(match kind {
            EventKind::Added | EventKind::Modified => {
                decode_or_skip(object, self.kind).map(Event::Stored)
            }
            EventKind::Deleted => decode_or_skip(object, self.kind).map(Event::Deleted),
            EventKind::Bookmark => {
                let Bookmark { metadata } = serde_json::from_str(object.get())?;
                metadata.resource_version.map(Event::Bookmark)
            }
            EventKind::Error => {
                return Err(ApiError::Refused(serde_json::from_str::<Box<Status>>(object.get())?));
            }
        })
    }

    fn read_frame(&self, frame: Bytes) -> Result<Option<Event<K>>, ApiError> {
        let frame: protobuf::Frame = protobuf::decode(frame)?;
        let kind = EventKind::deserialize(frame.kind.as_str().into_deserializer());
        let envelope = &frame.object.envelope;
        Ok(match kind.map_err(|_: serde::de::value::Error| protobuf::garbled())? {
            EventKind::Added | EventKind::Modified => {
                Some(Event::Stored(self.encoding.object(envelope)?))
            }
            EventKind::Deleted => Some(Event::Deleted(self.encoding.object(envelope)?)),
            EventKind::Bookmark => {
                let protobuf::Bookmark { metadata } = protobuf::decode(protobuf::open(envelope)?)?;
                metadata.version.map(Event::Bookmark)
            }
            EventKind::Error => {
                return Err(ApiError::Refused(protobuf::decode_error(envelope)?.boxed()));
            }
        })
    }
}

#[cfg(test)]
mod tests;
