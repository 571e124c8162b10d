//! As much of SPDY/3.1 as Kubernetes' clients use: streams that the client opens, with no flow control.
//!
//! The API server translates kubectl's WebSockets into this. No kept crate speaks it.

mod headers;

use std::{collections::HashMap, future::pending};

use anyhow::{Context, Result, ensure};
use axum::{
    extract::Request,
    http::{
        StatusCode,
        header::{CONNECTION, UPGRADE},
    },
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, ReadHalf},
    sync::mpsc,
};

const SPDY: &str = "SPDY/3.1";
const PROTOCOL: &str = "x-stream-protocol-version";

// A frame's first word. That of a data frame is its stream's id, which lacks the top bit.
const SYN_STREAM: u32 = 0x8003_0001;
const SYN_REPLY: u32 = 0x8003_0002;
const RST_STREAM: u32 = 0x8003_0003;
const PING: u32 = 0x8003_0006;
/// The flag of the last frame that one side sends on a stream.
const FIN: u8 = 1;

const CHUNK: usize = 32 * 1024;

pub(super) type Streams = mpsc::UnboundedReceiver<Stream>;

pub(super) struct Stream {
    headers: HashMap<String, String>,
    pub(super) data: DuplexStream,
}

impl Stream {
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

/// Accepts a request to switch to SPDY, and runs `session` until it ends or the client leaves.
pub(super) fn upgrade<F: Future<Output = Result<()>> + Send>(
    request: Request,
    protocol: &'static str,
    session: impl FnOnce(Streams) -> F + Send + 'static,
) -> Result<Response> {
    let offers = |name, wanted| {
        let values = request.headers().get_all(name).iter().filter_map(|value| value.to_str().ok());
        values.flat_map(|value| value.split(',')).any(|value| value.trim() == wanted)
    };
    ensure!(
        offers(UPGRADE.as_str(), SPDY) && offers(PROTOCOL, protocol),
        "the sandbox's node speaks only {protocol} over {SPDY}; use kubectl"
    );
    tokio::spawn(async move {
        let Ok(connection) = hyper::upgrade::on(request).await else { return };
        let (reader, writer) = io::split(TokioIo::new(connection));
        let (opened, streams) = mpsc::unbounded_channel();
        let (frames, outbox) = mpsc::channel(4);
        // After a session, its last frames must still go out. The client hangs up once it has them.
        let session = async {
            session(streams).await?;
            pending().await
        };
        let outcome = tokio::select! {
            outcome = receive(reader, opened, frames) => outcome,
            outcome = send(writer, outbox) => outcome,
            outcome = session => outcome,
        };
        if let Err(error) = outcome {
            tracing::info!("a {protocol} session failed: {error:#}");
        }
    });
    let headers = [(CONNECTION, "Upgrade"), (UPGRADE, SPDY)];
    Ok((StatusCode::SWITCHING_PROTOCOLS, headers, [(PROTOCOL, protocol)]).into_response())
}

struct Frame {
    kind: u32,
    flags: u8,
    payload: Vec<u8>,
}

impl Frame {
    async fn read(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<Self> {
        let kind = reader.read_u32().await?;
        let [flags, length @ ..] = reader.read_u32().await?.to_be_bytes();
        let mut payload = vec![0; length.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte))];
        reader.read_exact(&mut payload).await?;
        Ok(Self { kind, flags, payload })
    }

    fn bytes(&self) -> Vec<u8> {
        let [.., high, middle, low] = self.payload.len().to_be_bytes();
        [&self.kind.to_be_bytes()[..], &[self.flags, high, middle, low], &self.payload].concat()
    }

    /// The stream that a control frame is about.
    fn stream(&self) -> Result<u32> {
        Ok(u32::from_be_bytes(*self.payload.first_chunk().context("a frame names no stream")?))
    }
}

async fn receive(
    mut reader: impl AsyncRead + Unpin,
    opened: mpsc::UnboundedSender<Stream>,
    frames: mpsc::Sender<Frame>,
) -> Result<()> {
    let mut codec = headers::Codec::new()?;
    let mut inputs = HashMap::new();
    while let Ok(frame) = Frame::read(&mut reader).await {
        let ended = match frame.kind {
            SYN_STREAM => {
                let id = frame.stream()?;
                // Two ids and a priority come first.
                let headers = codec.decode(frame.payload.get(10..).unwrap_or_default())?;
                let payload = [&id.to_be_bytes()[..], &codec.encode_none()].concat();
                frames.send(Frame { kind: SYN_REPLY, flags: 0, payload }).await?;
                let (ours, data) = io::duplex(CHUNK);
                let (output, input) = io::split(ours);
                inputs.insert(id, input);
                tokio::spawn(frame_output(id, output, frames.clone()));
                let _ = opened.send(Stream { headers, data });
                (frame.flags & FIN != 0).then_some(id)
            }
            RST_STREAM => Some(frame.stream()?),
            PING => {
                frames.send(frame).await?;
                None
            }
            id => {
                if let Some(input) = inputs.get_mut(&id) {
                    // What nobody reads any more is dropped.
                    let _ = input.write_all(&frame.payload).await;
                }
                (frame.flags & FIN != 0).then_some(id)
            }
        };
        if let Some(mut input) = ended.and_then(|id| inputs.remove(&id)) {
            input.shutdown().await?;
        }
    }
    Ok(())
}

async fn frame_output(
    id: u32,
    mut output: ReadHalf<DuplexStream>,
    frames: mpsc::Sender<Frame>,
) -> Result<()> {
    loop {
        let mut payload = Vec::with_capacity(CHUNK);
        let flags = if output.read_buf(&mut payload).await? == 0 { FIN } else { 0 };
        frames.send(Frame { kind: id, flags, payload }).await?;
        if flags == FIN {
            return Ok(());
        }
    }
}

async fn send(
    mut writer: impl AsyncWrite + Unpin,
    mut outbox: mpsc::Receiver<Frame>,
) -> Result<()> {
    while let Some(frame) = outbox.recv().await {
        writer.write_all(&frame.bytes()).await?;
        writer.flush().await?;
    }
    Ok(())
}
