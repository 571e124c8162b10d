//! Reads the events of one open watch: lines of JSON, or frames of protobuf.

use std::io;
use std::pin::Pin;

use futures::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, TryStreamExt};
use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use kube::client::Body;
use kube::core::{ObjectMeta, Status};
use prost::Message;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::value::RawValue;

use crate::encoding::{Encoding, salvage, text};
use crate::{ApiError, Kind, Object, protobuf};

/// No more than this is kept of the room that a long event took.
const USUAL_EVENT: usize = 32 << 10;

pub(super) enum Event<K> {
    Stored(Object<K>),
    Deleted(Object<K>),
    /// Everything up to this version has been delivered.
    Bookmark(String),
}

#[derive(Clone, Copy)]
enum Framing {
    Lines,
    /// Each frame starts with its length, in four bytes.
    Lengths,
}

pub(super) struct Feed<'a, K> {
    stream: Pin<Box<dyn AsyncBufRead + Send>>,
    framing: Framing,
    buffer: Vec<u8>,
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
        let stream = response.into_body().into_data_stream().map_err(io::Error::other);
        Self {
            stream: Box::pin(stream.into_async_read()),
            framing,
            buffer: Vec::new(),
            encoding,
            kind,
        }
    }

    /// Nothing, once the server has ended the watch.
    pub(super) async fn next(&mut self) -> Result<Option<Event<K>>, ApiError> {
        loop {
            self.buffer.clear();
            self.buffer.shrink_to(USUAL_EVENT);
            if self.fill().await.map_err(|error| ApiError::transport(&error))? == 0 {
                return Ok(None);
            }
            let event = match self.framing {
                Framing::Lines => self.read_line()?,
                Framing::Lengths => self.read_frame()?,
            };
            if event.is_some() {
                return Ok(event);
            }
        }
    }

    async fn fill(&mut self) -> io::Result<usize> {
        let Self { stream, buffer, framing, .. } = self;
        match framing {
            Framing::Lines => stream.read_until(b'\n', buffer).await,
            Framing::Lengths if stream.fill_buf().await?.is_empty() => Ok(0),
            Framing::Lengths => {
                let mut length = [0; 4];
                stream.read_exact(&mut length).await?;
                let length = u32::from_be_bytes(length).into();
                // Room is made as bytes come, whatever the length claims.
                let read = stream.take(length).read_to_end(buffer).await?;
                if read as u64 == length {
                    Ok(read)
                } else {
                    Err(io::ErrorKind::UnexpectedEof.into())
                }
            }
        }
    }

    fn read_line(&self) -> Result<Option<Event<K>>, ApiError> {
        let line = text(&self.buffer)?;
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

    fn read_frame(&self) -> Result<Option<Event<K>>, ApiError> {
        let frame = protobuf::Frame::decode(&self.buffer[..]).map_err(|_| protobuf::garbled())?;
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
