//! The one way in which a user's code is run and stopped: signal, cancel, abandon.

use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::isolated::{Isolated, Panic};
use crate::stop::Stop;
use crate::{Failure, StopReason};

/// How long each stage of stopping lasts at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopping {
    /// From the signal until the work is cancelled.
    pub(crate) signal: Duration,
    /// From then until it is abandoned.
    pub(crate) cancel: Duration,
}

impl Default for Stopping {
    fn default() -> Self {
        Self { signal: Duration::from_secs(3), cancel: Duration::from_secs(2) }
    }
}

/// How a piece of work ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Succeeded,
    Failed(Failure),
    /// It was cut short by a request to stop.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TaskState {
    Running,
    /// It blocks its thread. Nothing waits for it, but it is not started again while it lives.
    Abandoned,
    Ended(Ending),
}

/// The owner's side of some running work. Dropping it asks the work to stop.
pub(crate) struct Task {
    stop: Stop,
    state: watch::Receiver<TaskState>,
}

/// The running work's side of a [`Task`].
#[derive(Clone)]
pub(crate) struct Supervisor {
    pub(crate) stop: Stop,
    state: watch::Sender<TaskState>,
    on_change: Arc<dyn Fn(&TaskState) + Send + Sync>,
}

impl Task {
    /// Starts a task. `work` is our own code, which runs the user's through [`Supervisor::attempt`].
    pub(crate) fn spawn<Work>(
        work: impl FnOnce(Supervisor) -> Work,
        on_change: impl Fn(&TaskState) + Send + Sync + 'static,
    ) -> Self
    where
        Work: Future<Output = Ending> + Send + 'static,
    {
        let (stop, (sender, state)) = (Stop::default(), watch::channel(TaskState::Running));
        let supervisor =
            Supervisor { stop: stop.clone(), state: sender, on_change: Arc::new(on_change) };
        let work = work(supervisor.clone());
        tokio::spawn(
            async move { supervisor.enter(&TaskState::Ended(work.await)) }.in_current_span(),
        );
        Self { stop, state }
    }

    pub(crate) fn stop(&self, reason: StopReason) {
        self.stop.request(reason);
    }

    pub(crate) fn state(&self) -> TaskState {
        self.state.borrow().clone()
    }

    /// Resolves once the work has ended or been abandoned.
    pub(crate) fn quiet(&self) -> impl Future<Output = ()> + use<> {
        let mut state = self.state.clone();
        async move { drop(state.wait_for(|state| *state != TaskState::Running).await) }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.stop(StopReason::Paused);
    }
}

impl Supervisor {
    /// Runs the user's future until it ends, outlasts `limit`, or outlasts a request to stop.
    pub(crate) async fn attempt(
        &self,
        future: BoxFuture<'static, Result<(), Failure>>,
        limit: Option<Duration>,
        stopping: Stopping,
    ) -> Ending {
        let mut isolated = Isolated::new(future);
        let out_of_time = async {
            let Some(limit) = limit else { return pending().await };
            sleep(limit).await;
            Ending::Failed(Failure::temporary(format_args!("it did not finish within {limit:?}")))
        };
        let signal_ignored = async {
            self.stop.requested().await;
            sleep(stopping.signal).await;
            Ending::Stopped
        };
        let ending = tokio::select! {
            biased;
            ending = out_of_time => ending,
            ending = signal_ignored => ending,
            output = isolated.finish() => return match output {
                Ok(Ok(())) => Ending::Succeeded,
                Ok(Err(failure)) => Ending::Failed(failure),
                Err(Panic(message)) => Ending::Failed(Failure::temporary(format_args!("it panicked: {message}"))),
            },
        };
        let mut cancelled = pin!(isolated.cancel());
        if timeout(stopping.cancel, &mut cancelled).await.is_err() {
            self.enter(&TaskState::Abandoned);
            cancelled.await;
            self.enter(&TaskState::Running);
        }
        ending
    }

    fn enter(&self, state: &TaskState) {
        self.state.send_replace(state.clone());
        (self.on_change)(state);
    }
}

#[cfg(test)]
mod tests;
