//! Watches that lag, break or expire.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::Body;
use futures::{StreamExt, stream};
use tokio::sync::watch;

use super::framing::Framing;

#[derive(Default)]
pub(crate) struct Watches {
    flow: watch::Sender<Flow>,
    /// Each value that is sent ends the watches of that resource which are open at the time.
    expiries: watch::Sender<Option<&'static str>>,
    has_met_an_event: Arc<AtomicBool>,
}

#[derive(Clone, Copy, Default)]
enum Flow {
    #[default]
    Free,
    Stalled(&'static str),
    Brittle(&'static str),
}

impl Watches {
    /// They deliver nothing for now.
    pub(crate) fn stall(&self, resource: &'static str) {
        self.flow.send_replace(Flow::Stalled(resource));
    }

    /// Each connection delivers one event, and breaks in place of the next.
    pub(crate) fn make_brittle(&self, resource: &'static str) {
        self.flow.send_replace(Flow::Brittle(resource));
    }

    pub(crate) fn resume(&self) {
        self.flow.send_replace(Flow::Free);
    }

    /// What was stalled is lost, the watches end with a 410, and lists come one object a page.
    pub(crate) fn expire(&self, resource: &'static str) {
        self.expiries.send_replace(Some(resource));
        self.resume();
    }

    /// Whether any event was held up.
    pub(crate) fn has_met_an_event(&self) -> bool {
        self.has_met_an_event.load(Ordering::SeqCst)
    }

    pub(super) fn has_expired(&self, resource: &str) -> bool {
        *self.expiries.borrow() == Some(resource)
    }

    pub(super) fn carry(&self, resource: String, framing: Framing, events: Body) -> Body {
        let events = Box::pin(framing.split(events).enumerate());
        let connection = Connection {
            resource,
            flow: self.flow.subscribe(),
            has_met_an_event: self.has_met_an_event.clone(),
        };
        let open = Some((events, connection, self.expiries.subscribe()));
        Body::from_stream(stream::unfold(open, move |open| async move {
            let (mut events, mut connection, mut expiries) = open?;
            let resource = connection.resource.clone();
            let expiry = async {
                while expiries.changed().await.is_ok() && *expiries.borrow() != Some(&*resource) {}
            };
            let event = async {
                let (index, bytes) = events.next().await?;
                Some(connection.pass(index).await.and(bytes))
            };
            let bytes = tokio::select! {
                biased;
                () = expiry => return Some((Ok(framing.expiry()), None)),
                bytes = event => bytes?,
            };
            Some((bytes, Some((events, connection, expiries))))
        }))
    }
}

struct Connection {
    resource: String,
    flow: watch::Receiver<Flow>,
    has_met_an_event: Arc<AtomicBool>,
}

impl Connection {
    /// Waits until the event with this index may pass, or breaks.
    async fn pass(&mut self, index: usize) -> std::io::Result<()> {
        loop {
            let flow = *self.flow.borrow_and_update();
            match flow {
                Flow::Stalled(resource) if resource == self.resource => {
                    self.has_met_an_event.store(true, Ordering::SeqCst);
                    self.flow.changed().await.map_err(std::io::Error::other)?;
                }
                Flow::Brittle(resource) if resource == self.resource && index > 0 => {
                    self.has_met_an_event.store(true, Ordering::SeqCst);
                    // Time for the first event to leave the buffers, or none might ever arrive.
                    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
                    return Err(std::io::ErrorKind::ConnectionReset.into());
                }
                _ => return Ok(()),
            }
        }
    }
}
