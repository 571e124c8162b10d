//! Runs a future that is not trusted to yield.
//!
//! One future that blocks would take a runtime thread with it, and on two cores two of them would
//! stop the Lease from being renewed. So each poll runs on Tokio's blocking pool. A future holds a
//! thread only while it is being polled, and thousands can wait at no cost.

use std::any::Any;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use futures::future::BoxFuture;
use tokio::sync::Notify;
use tokio::task::{JoinHandle, spawn_blocking};

/// The message of a panic.
#[derive(Debug)]
pub(crate) struct Panic(pub(crate) String);

pub(crate) struct Isolated<T> {
    /// The future, between polls. Exactly one of `waiting` and `polling` is set until it ends.
    waiting: Option<BoxFuture<'static, T>>,
    polling: Option<JoinHandle<(BoxFuture<'static, T>, Poll<T>)>>,
    woken: Arc<Woken>,
}

#[derive(Default)]
struct Woken(Notify);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

impl<T: Send + 'static> Isolated<T> {
    pub(crate) fn new(future: BoxFuture<'static, T>) -> Self {
        let woken = Arc::<Woken>::default();
        woken.0.notify_one();
        Self { waiting: Some(future), polling: None, woken }
    }

    /// Drives the future to its end. If this is dropped early, it can be called again.
    pub(crate) async fn finish(&mut self) -> Result<T, Panic> {
        loop {
            if let Some(polling) = &mut self.polling {
                let polled = polling.await;
                self.polling = None;
                match polled.map_err(|error| Panic::from(error.try_into_panic().ok()))? {
                    (_, Poll::Ready(output)) => return Ok(output),
                    (future, Poll::Pending) => self.waiting = Some(future),
                }
            }
            self.woken.0.notified().await;
            let waker = Waker::from(self.woken.clone());
            self.polling = self.waiting.take().map(|mut future| {
                spawn_blocking(move || {
                    let poll = future.as_mut().poll(&mut Context::from_waker(&waker));
                    (future, poll)
                })
            });
        }
    }

    /// Drops the future, which has to wait for a poll that is under way.
    pub(crate) async fn cancel(self) {
        let future = match self.polling {
            Some(polling) => polling.await.ok().map(|(future, _)| future),
            None => self.waiting,
        };
        // A destructor can block or panic too.
        let _ = spawn_blocking(move || drop(future)).await;
    }
}

impl From<Option<Box<dyn Any + Send>>> for Panic {
    fn from(payload: Option<Box<dyn Any + Send>>) -> Self {
        let text = payload.as_deref().and_then(|payload| {
            payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or_else(|| payload.downcast_ref::<&str>().copied())
        });
        Self(text.unwrap_or("no message").to_owned())
    }
}
