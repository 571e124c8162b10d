//! Requests to exit: SIGTERM and SIGINT.

use std::io;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

pub(crate) struct Signals {
    count: watch::Receiver<u32>,
    _listener: AbortOnDropHandle<()>,
}

impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let (sender, count) = watch::channel(0);
        let listener = tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = terminate.recv() => sender.send_modify(|count| *count = 1.max(*count)),
                    _ = interrupt.recv() => sender.send_modify(|count| *count += 1),
                }
            }
        });
        Ok(Self { count, _listener: AbortOnDropHandle::new(listener) })
    }

    pub(crate) async fn exit(&self) {
        self.reaches(1).await;
    }

    /// Resolves on a Ctrl-C during the exit. A repeated SIGTERM does not count: kubelets and
    /// supervisors send those.
    pub(crate) async fn forced_exit(&self) {
        self.reaches(2).await;
    }

    async fn reaches(&self, wanted: u32) {
        drop(self.count.clone().wait_for(|count| *count >= wanted).await);
    }
}
