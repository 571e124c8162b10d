//! Reads the events of one open watch: lines of JSON, or frames of protobuf.

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use kube::client::Body;
use kube::core::{ObjectMeta, Status};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::value::RawValue;

use super::frames::{Frames, Framing};
use crate::encoding::{Encoding, salvage, text};
use crate::{ApiError, Kind, Object, protobuf};

pub(super) enum Event<K> {
    Stored(Object<K>),
    Deleted(Object<K>),
    /// Everything up to this version has been delivered.
    Bookmark(String),
}

pub(super) struct Feed<'a, K> {
    frames: Frames,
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
    /// `kind` is for the log.
    pub(super) fn new(
        response: http::Response<Body>,
        encoding: &'a Encoding<K>,
        kind: &'a str,
    ) -> Self {
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let framing = match media_type {
            Some(it) if it.starts_with(protobuf::MEDIA_TYPE) => Framing::Lengths,
            _ => Framing::Lines,
        };
        Self { frames: Frames::new(response.into_body(), framing), encoding, kind }
    }

    /// Nothing, once the server has ended the watch.
    pub(super) async fn next(&mut self) -> Result<Option<Event<K>>, ApiError> {
        while let Some(frame) =
            self.frames.next().await.map_err(|error| ApiError::transport(&error))?
        {
            let event = match self.frames.framing {
                Framing::Lines => self.read_line(text(&frame)?)?,
                Framing::Lengths => self.read_frame(frame)?,
            };
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    fn read_line(&self, line: &str) -> Result<Option<Event<K>>, ApiError> {
        if let Some(object) = usual_change(line) {
            return Ok(Some(Event::Stored(object)));
        }
        let Line { kind, object } = serde_json::from_str(line)?;
        Ok(match kind {
            EventKind::Added | EventKind::Modified => salvage(object, self.kind).map(Event::Stored),
            EventKind::Deleted => salvage(object, self.kind).map(Event::Deleted),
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
                return Err(ApiError::Refused(protobuf::refusal(envelope)?.boxed()));
            }
        })
    }
}

/// Reads nearly every line, without first scanning it for the end of its object.
fn usual_change<K: Kind>(line: &str) -> Option<Object<K>> {
    let openings = [r#"{"type":"MODIFIED","object":"#, r#"{"type":"ADDED","object":"#];
    let rest = openings.into_iter().find_map(|opening| line.strip_prefix(opening))?;
    Object::decode(rest.trim_end().strip_suffix('}')?).ok().filter(|object| object.body().is_ok())
}

#[cfg(test)]
mod tests;
