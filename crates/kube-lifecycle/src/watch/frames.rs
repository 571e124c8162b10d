//! Cuts the body of a watch into its events, with one copy of each.
//!
//! Tokio's codecs would make room for whatever length a frame claims.

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use http_body_util::BodyExt;
use kube::client::Body;

/// The room that a longer event took is not kept.
const USUAL_EVENT: usize = 32 << 10;
const LENGTH: usize = size_of::<u32>();

#[derive(Clone, Copy)]
pub(super) enum Framing {
    Lines,
    /// Each frame starts with its length, in four bytes.
    Lengths,
}

pub(super) struct Frames {
    body: Body,
    pub(super) framing: Framing,
    unread: BytesMut,
}

impl Frames {
    pub(super) fn new(body: Body, framing: Framing) -> Self {
        Self { body, framing, unread: BytesMut::new() }
    }

    /// Nothing, once the server has ended the watch.
    pub(super) async fn next(&mut self) -> io::Result<Option<Bytes>> {
        let mut searched = 0;
        loop {
            if let Some(frame) = self.whole_frame(searched) {
                if frame.len() > USUAL_EVENT {
                    self.unread = self.unread[..].into();
                }
                return Ok(Some(frame));
            }
            searched = self.unread.len();
            let Some(piece) = self.body.frame().await else { return self.remainder() };
            if let Some(data) = piece.map_err(io::Error::other)?.data_ref() {
                self.unread.extend_from_slice(data);
            }
        }
    }

    /// No line ends within the first `searched` bytes.
    fn whole_frame(&mut self, searched: usize) -> Option<Bytes> {
        let length = match self.framing {
            Framing::Lines => searched + memchr::memchr(b'\n', &self.unread[searched..])? + 1,
            Framing::Lengths => {
                let (length, rest) = self.unread.split_first_chunk::<LENGTH>()?;
                let length = rest.get(..u32::from_be_bytes(*length) as usize)?.len();
                self.unread.advance(LENGTH);
                length
            }
        };
        Some(self.unread.split_to(length).freeze())
    }

    fn remainder(&mut self) -> io::Result<Option<Bytes>> {
        match self.framing {
            _ if self.unread.is_empty() => Ok(None),
            Framing::Lines => Ok(Some(self.unread.split().freeze())),
            Framing::Lengths => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use http_body_util::{Full, StreamBody};
    use kube::Client;

    use super::*;

    /// Only a client makes a `Body` that comes in pieces.
    async fn in_pieces(bytes: &[u8], size: usize) -> Body {
        let mut pieces = Vec::new();
        for piece in bytes.chunks(size) {
            pieces.extend(Full::new(Bytes::copy_from_slice(piece)).frame().await);
        }
        let answer = move |_| {
            let body = StreamBody::new(futures::stream::iter(std::mem::take(&mut pieces)));
            std::future::ready(Ok::<_, Infallible>(http::Response::new(body)))
        };
        let client = Client::new(tower::service_fn(answer), "default");
        client.send(http::Request::new(Body::empty())).await.unwrap().into_body()
    }

    #[tokio::test]
    async fn events_are_whole_however_their_bytes_arrive() {
        let events =
            [2, USUAL_EVENT + 9, 1, 300].map(|size| [vec![b'x'; size], vec![b'\n']].concat());
        let with_length =
            |it: &Vec<u8>| [&u32::try_from(it.len()).unwrap().to_be_bytes(), &it[..]].concat();
        let bodies = [
            (Framing::Lines, events.concat()),
            (Framing::Lengths, events.iter().flat_map(with_length).collect()),
        ];
        for (framing, body) in bodies {
            for size in [1, 3, 7, 4096, body.len()] {
                let mut frames = Frames::new(in_pieces(&body, size).await, framing);
                for event in &events {
                    assert_eq!(frames.next().await.unwrap().as_deref(), Some(&event[..]));
                }
                assert_eq!(frames.next().await.unwrap(), None);
            }
        }
    }
}
