//! Where one event of a watch ends and the next begins.

use std::io;

use axum::body::Body;
use axum::http::{HeaderMap, header};
use futures::{AsyncBufReadExt, AsyncReadExt, Stream, TryStreamExt, stream};
use serde_json::json;

#[derive(Clone, Copy)]
pub(super) enum Framing {
    JsonLines,
    Protobuf,
}

impl Framing {
    pub(super) fn of(headers: &HeaderMap) -> Self {
        let media_type = headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        if media_type.is_some_and(|it| it.contains("protobuf")) {
            Self::Protobuf
        } else {
            Self::JsonLines
        }
    }

    /// Each event with its framing.
    pub(super) fn split(self, body: Body) -> impl Stream<Item = io::Result<Vec<u8>>> {
        let reader = body.into_data_stream().map_err(io::Error::other).into_async_read();
        stream::try_unfold(reader, move |mut reader| async move {
            let mut event = Vec::new();
            if let Self::JsonLines = self {
                reader.read_until(b'\n', &mut event).await?;
            } else if (&mut reader).take(4).read_to_end(&mut event).await? == 4 {
                let length = u32::from_be_bytes(event[..].try_into().unwrap());
                (&mut reader).take(length.into()).read_to_end(&mut event).await?;
            }
            Ok((!event.is_empty()).then_some((event, reader)))
        })
    }

    /// The event that ends a watch with a 410.
    pub(super) fn expiry(self) -> Vec<u8> {
        if let Self::JsonLines = self {
            let status = json!({"status": "Failure", "code": 410, "reason": "Expired", "message": "too old"});
            return format!("{}\n", json!({"type": "ERROR", "object": status})).into();
        }
        let code_410 = vec![6 << 3, 0x9a, 0x03];
        let status = [field(3, b"too old"), field(4, b"Expired"), code_410].concat();
        let envelope = [b"k8s\0".to_vec(), field(2, &status)].concat();
        let event = [field(1, b"ERROR"), field(2, &field(1, &envelope))].concat();
        [vec![0, 0, 0, event.len().try_into().unwrap()], event].concat()
    }
}

/// A protobuf field of under 128 bytes.
fn field(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag << 3 | 2, content.len().try_into().unwrap()], content].concat()
}
