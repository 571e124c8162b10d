//! The life of one container: runs, probes, graceful stops and restarts.

use std::{fs, time::Duration};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Container, Pod};
use tokio::time::{Instant, sleep};

use super::{
    LocalPod, RETRY, Shared, grace_period,
    launch::{self, Running},
    probes::Prober,
    shutdown::{LEAST_GRACE, Shutdown},
};
use crate::{
    helper::container::{Blueprint, START_ERROR},
    node::{
        status::{self, Exit, Health, State, Wait},
        uid,
    },
    state::RunDir,
    supervisor::daemons::last_lines,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RestartPolicy {
    Always,
    OnFailure,
    Never,
}

impl RestartPolicy {
    pub(super) fn of(pod: &Pod) -> Self {
        match status::spec(pod).restart_policy.as_deref() {
            Some("Never") => Self::Never,
            Some("OnFailure") => Self::OnFailure,
            _ => Self::Always,
        }
    }

    pub(super) fn for_init(self) -> Self {
        if self == Self::Always { Self::OnFailure } else { self }
    }

    fn restarts_after(self, code: i32) -> bool {
        self == Self::Always || (self == Self::OnFailure && code != 0)
    }
}

/// The kubelet's pauses between runs: none, then 10 s, doubling to five minutes. Ten good minutes start it over.
#[derive(Default)]
struct Backoff(Duration);

impl Backoff {
    fn pause_after(&mut self, ran_for: Duration) -> Duration {
        let pause = if ran_for >= Duration::from_mins(10) { Duration::ZERO } else { self.0 };
        self.0 = (pause * 2).clamp(Duration::from_secs(10), Duration::from_mins(5));
        pause
    }
}

/// Runs a container until it has ended for good, and gives its exit code; `None` if it was shut down between runs.
pub(super) async fn keep_running(
    pod: &LocalPod,
    shared: &Shared,
    container: &Container,
    policy: RestartPolicy,
    shutdown: &Shutdown,
) -> Option<i32> {
    let run_dir = |number| pod.cluster.state.run(&uid(&pod.object), &container.name, number);
    let mut backoff = Backoff::default();
    let mut number = 0;
    loop {
        let run = Run { pod, container, number, dir: run_dir(number) };
        let blueprint = shutdown.unless_requested(run.blueprint(shared)).await?;
        let began = Instant::now();
        let exit = run.execute(blueprint, shutdown).await;
        let code = exit.code;
        if shutdown.is_requested() || !policy.restarts_after(code) {
            pod.update(container, |record| {
                (record.state, record.restarts) = (State::Ended(exit), number);
            });
            return Some(code);
        }

        let pause = backoff.pause_after(began.elapsed());
        let waiting = if pause.is_zero() {
            State::Waiting(Wait::ContainerCreating, "restarting".into())
        } else {
            let message =
                format!("back-off {pause:?} restarting failed container={}", container.name);
            State::Waiting(Wait::CrashLoopBackOff, message)
        };
        pod.update(container, |record| {
            (record.state, record.last_exit, record.restarts) = (waiting, Some(exit), number);
        });
        let _ = tokio::fs::remove_dir_all(run.dir.root()).await;
        let _ = tokio::fs::remove_dir_all(run_dir(number - 2).path()).await;
        shutdown.unless_requested(sleep(pause)).await?;
        number += 1;
    }
}

struct Run<'a> {
    pod: &'a LocalPod,
    container: &'a Container,
    number: i32,
    dir: RunDir,
}

impl Run<'_> {
    async fn blueprint(&self, shared: &Shared) -> Blueprint {
        loop {
            match launch::blueprint(self.pod, shared, self.container, &self.dir).await {
                Ok(blueprint) => return blueprint,
                Err((reason, error)) => {
                    self.pod
                        .set_state(self.container, State::Waiting(reason, format!("{error:#}")));
                }
            }
            sleep(RETRY).await;
        }
    }

    async fn execute(&self, blueprint: Blueprint, shutdown: &Shutdown) -> Exit {
        let (code, message, started) = match launch::start(blueprint, &self.dir).await {
            Ok(running) => {
                let since = Timestamp::now();
                let code = self.watch_over(running, since, shutdown).await;
                let read = |path| fs::read(path).unwrap_or_default();
                let message = termination_message(
                    self.container,
                    code,
                    &read(self.dir.termination_log()),
                    || read(self.dir.log()),
                );
                (code, message, Some(since))
            }
            Err(error) => (START_ERROR, Some(format!("{error:#}")), None),
        };
        Exit { run: self.number, code, message, started, finished: Timestamp::now() }
    }

    async fn watch_over(&self, mut running: Running, since: Timestamp, shutdown: &Shutdown) -> i32 {
        let set_health = |health: Health| {
            self.pod.update(self.container, |record| {
                (record.state, record.restarts) = (State::Running(since, health), self.number);
            });
        };
        let prober = Prober {
            container: self.container,
            address: self.pod.address,
            process: self.dir.process(),
        };
        let terminate = running.terminator();
        let stop = async {
            let own_deadline = Shutdown::default();
            if let Some(failure) = shutdown.unless_requested(prober.monitor(set_health)).await {
                tracing::info!("stopping container {}: {failure:#}", self.container.name);
                own_deadline.within(grace_period(&self.pod.object));
            }
            let overdue = async || {
                tokio::select! {
                    () = shutdown.overdue() => {}
                    () = own_deadline.overdue() => {}
                }
            };
            tokio::select! {
                () = prober.pre_stop() => {}
                () = overdue() => {}
            }
            terminate();
            tokio::join!(overdue(), sleep(LEAST_GRACE));
        };
        set_health(Health::Starting);
        tokio::select! {
            () = running.exited() => {}
            () = stop => {}
        }
        running.finish().await
    }
}

fn termination_message(
    container: &Container,
    code: i32,
    written: &[u8],
    log: impl FnOnce() -> Vec<u8>,
) -> Option<String> {
    let end = |text: &[u8], limit: usize| {
        String::from_utf8_lossy(&text[text.len().saturating_sub(limit)..]).into_owned()
    };
    let falls_back = code != 0
        && container.termination_message_policy.as_deref() == Some("FallbackToLogsOnError");
    let message = if written.is_empty() && falls_back {
        end(last_lines(&log(), 80), 2048)
    } else {
        end(written, 4096)
    };
    Some(message).filter(|message| !message.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_five_minutes_and_a_long_run_resets_them() {
        let mut backoff = Backoff::default();
        let pauses = [1, 1, 1, 1, 1, 1, 1, 1, 600, 1]
            .map(|ran| backoff.pause_after(Duration::from_secs(ran)).as_secs());
        assert_eq!(pauses, [0, 10, 20, 40, 80, 160, 300, 300, 0, 10]);
    }

    #[test]
    fn the_log_is_the_message_only_on_request_after_a_silent_failure() {
        let plain = Container::default();
        let asking = Container {
            termination_message_policy: Some("FallbackToLogsOnError".into()),
            ..plain.clone()
        };
        let log = || b"log".to_vec();
        assert_eq!(termination_message(&asking, 1, b"", log).as_deref(), Some("log"));
        assert_eq!(termination_message(&asking, 1, b"written", log).as_deref(), Some("written"));
        assert_eq!(termination_message(&asking, 0, b"", log), None);
        assert_eq!(termination_message(&plain, 1, b"", log), None);
        assert_eq!(termination_message(&asking, 1, b"", || vec![b'x'; 9999]).unwrap().len(), 2048);
    }
}
