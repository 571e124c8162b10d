//! The life of one task: a single run of a change handler, or a daemon or timer until it stops.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::schedule::Run;
use super::{Context, Registered, Role, Schedule};
use crate::task::{Ending, Supervisor};
use crate::{Event, Failure, Kind};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(1);
/// How long a daemon must run to count as healthy, which resets its count of failures.
const HEALTHY_RUN: Duration = Duration::from_mins(10);

pub(super) async fn run<K, S>(
    registered: Arc<Registered<K, S>>,
    context: Context<K, S>,
    supervisor: Supervisor,
) -> Ending
where
    K: Kind<DynamicType = ()>,
    S: Send + Sync + 'static,
{
    let mut runner = Runner { registered, context, supervisor };
    if !runner.registered.role.is_background() {
        return runner.attempt().await;
    }
    if !runner.context.sleep(runner.registered.handler.initial_delay).await {
        return Ending::Stopped;
    }
    match runner.registered.role {
        Role::Timer(schedule) => runner.tick(schedule).await,
        _ => runner.retry().await,
    }
}

struct Runner<K, S> {
    registered: Arc<Registered<K, S>>,
    context: Context<K, S>,
    supervisor: Supervisor,
}

impl<K: Kind<DynamicType = ()>, S: Send + Sync + 'static> Runner<K, S> {
    async fn tick(&mut self, schedule: Schedule) -> Ending {
        let (started, mut last) = (Instant::now(), None);
        loop {
            let due = schedule.next(last, self.context.latest.borrow_and_update().changed, started);
            let firing = async {
                let Some(due) = due else { return pending().await };
                sleep_until(due).await;
                due
            };
            let due = tokio::select! {
                biased;
                _ = self.supervisor.stop.requested() => return Ending::Stopped,
                Ok(()) = self.context.latest.changed(), if schedule.minds_changes() => continue,
                due = firing => due,
            };
            match self.retry().await {
                Ending::Succeeded => last = Some(Run { due, ended: Instant::now() }),
                ending => return ending,
            }
        }
    }

    /// Tries until it succeeds, gives up or is stopped.
    async fn retry(&mut self) -> Ending {
        self.context.failures = 0;
        loop {
            let began = Instant::now();
            let failure = match self.attempt().await {
                _ if self.context.stop_reason().is_some() => return Ending::Stopped,
                Ending::Failed(failure) => failure,
                ending => return ending,
            };
            let earlier = if began.elapsed() < HEALTHY_RUN { self.context.failures } else { 0 };
            self.context.failures = earlier.saturating_add(1);
            let Some(pause) = self.registered.handler.pause_after(&failure, self.context.failures)
            else {
                return Ending::Failed(failure);
            };
            if self.supervisor.stop.unless_requested(sleep(pause)).await.is_err() {
                return Ending::Stopped;
            }
        }
    }

    async fn attempt(&self) -> Ending {
        let Registered { role, handler } = &*self.registered;
        let limit = handler.timeout.or((*role != Role::Daemon).then_some(DEFAULT_TIMEOUT));
        let ending = self
            .supervisor
            .attempt(handler.call(self.context.clone()), limit, handler.stopping)
            .await;
        let outcome = match &ending {
            Ending::Succeeded => "succeeded",
            Ending::Failed(_) => "failed",
            Ending::Stopped => "cancelled",
        };
        self.context.term.shared().metrics.count_run(&handler.name, outcome);
        if let Ending::Failed(failure) = &ending {
            self.report(failure);
        }
        ending
    }

    /// Publishes an event for a failure, in the background so that a slow API server cannot delay stopping.
    fn report(&self, failure: &Failure) {
        let handler = &self.registered.handler;
        let is_final =
            handler.pause_after(failure, self.context.failures.saturating_add(1)).is_none();
        let (reason, verb) = if is_final {
            ("HandlerGaveUp", "gave up")
        } else {
            ("HandlerFailed", "failed, and will try again")
        };
        let (context, event) = (
            self.context.clone(),
            Event::warning("Handle", reason, format!("{} {verb}: {failure}", handler.name)),
        );
        tokio::spawn(tracing::Instrument::in_current_span(
            async move { context.publish(&event).await },
        ));
    }
}

#[cfg(test)]
mod tests;
