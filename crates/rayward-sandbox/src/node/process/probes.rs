//! A running container's probes and lifecycle hooks.

use std::{future::pending, net::Ipv4Addr, path::PathBuf, process::Stdio, sync::LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::{
    api::core::v1::{Container, ExecAction, HTTPGetAction, LifecycleHandler, Probe},
    apimachinery::pkg::util::intstr::IntOrString,
};
use tokio::{
    net::TcpStream,
    process::Command,
    time::{Instant, sleep, sleep_until, timeout},
};

use super::seconds;
use crate::{
    helper::{Role, enter::Place},
    node::status::Health,
    supervisor::daemons::run,
};

pub(super) struct Prober<'a> {
    pub(super) container: &'a Container,
    pub(super) address: Ipv4Addr,
    pub(super) process: PathBuf,
}

/// Counts like results in a row, against a probe's thresholds.
#[derive(Default)]
struct Streak {
    passing: bool,
    length: i32,
}

impl Streak {
    /// Whether the streak is now long enough to count.
    fn extend(&mut self, passed: bool, probe: &Probe) -> bool {
        self.length = if passed == self.passing { self.length.saturating_add(1) } else { 1 };
        self.passing = passed;
        self.length
            >= if passed {
                probe.success_threshold.unwrap_or(1)
            } else {
                probe.failure_threshold.unwrap_or(3)
            }
    }
}

/// One probe's schedule.
struct Rounds<'a> {
    probe: &'a Probe,
    next: Instant,
    streak: Streak,
}

impl Prober<'_> {
    /// Reports the container's health as it changes. Resolves, with the reason, when the container must be stopped.
    pub(super) async fn monitor(&self, set_health: impl Fn(Health)) -> anyhow::Error {
        let Container { startup_probe, readiness_probe, liveness_probe, lifecycle, .. } =
            self.container;
        let began = Instant::now();
        let [startup, readiness, liveness] =
            [startup_probe, readiness_probe, liveness_probe].map(|probe| {
                let probe = probe.as_ref()?;
                Some(Rounds {
                    probe,
                    next: began + seconds(probe.initial_delay_seconds.unwrap_or(0)),
                    streak: Streak::default(),
                })
            });

        if let Err(error) =
            self.hook(lifecycle.as_ref().and_then(|hooks| hooks.post_start.as_ref())).await
        {
            return error.context("its postStart hook failed");
        }
        if let Some(mut rounds) = startup
            && let Err(error) = self.verdict(&mut rounds).await
        {
            return error.context("its startup probe failed");
        }

        set_health(if readiness.is_some() { Health::Unready } else { Health::Ready });
        let report_readiness = async {
            let Some(mut rounds) = readiness else { return pending().await };
            loop {
                set_health(if self.verdict(&mut rounds).await.is_ok() {
                    Health::Ready
                } else {
                    Health::Unready
                });
            }
        };
        let await_death = async {
            let Some(mut rounds) = liveness else { return pending().await };
            loop {
                if let Err(error) = self.verdict(&mut rounds).await {
                    return error.context("its liveness probe failed");
                }
            }
        };
        tokio::select! {
            never = report_readiness => never,
            failure = await_death => failure,
        }
    }

    pub(super) async fn pre_stop(&self) {
        if let Err(error) = self
            .hook(self.container.lifecycle.as_ref().and_then(|hooks| hooks.pre_stop.as_ref()))
            .await
        {
            tracing::info!(
                "the preStop hook of container {} failed: {error:#}",
                self.container.name
            );
        }
    }

    /// Probes on schedule until a threshold is reached.
    async fn verdict(&self, rounds: &mut Rounds<'_>) -> Result<()> {
        let probe = rounds.probe;
        loop {
            sleep_until(rounds.next).await;
            rounds.next = Instant::now() + seconds(probe.period_seconds.unwrap_or(10));
            let attempt = timeout(seconds(probe.timeout_seconds.unwrap_or(1)), self.probe(probe));
            let outcome = attempt.await.unwrap_or_else(|_| Err(anyhow!("it timed out")));
            if rounds.streak.extend(outcome.is_ok(), probe) {
                return outcome;
            }
        }
    }

    async fn probe(&self, probe: &Probe) -> Result<()> {
        match probe {
            Probe { exec: Some(action), .. } => self.exec(action).await,
            Probe { http_get: Some(action), .. } => self.http_get(action).await,
            Probe { tcp_socket: Some(action), .. } => {
                Ok(TcpStream::connect(self.authority(action.host.as_deref(), &action.port)?)
                    .await
                    .map(drop)?)
            }
            _ => bail!("the sandbox supports only exec, httpGet and tcpSocket probes"),
        }
    }

    async fn hook(&self, handler: Option<&LifecycleHandler>) -> Result<()> {
        match handler {
            Some(LifecycleHandler { exec: Some(action), .. }) => self.exec(action).await?,
            Some(LifecycleHandler { http_get: Some(action), .. }) => self.http_get(action).await?,
            Some(LifecycleHandler { sleep: Some(action), .. }) => {
                sleep(seconds(action.seconds)).await;
            }
            _ => {}
        }
        Ok(())
    }

    async fn exec(&self, action: &ExecAction) -> Result<()> {
        let mut command = Command::from(
            Role::Enter(None, Place::Container(self.process.clone())).command_from_helper()?,
        );
        run(command.args(action.command.iter().flatten()).stdin(Stdio::null())).await
    }

    async fn http_get(&self, action: &HTTPGetAction) -> Result<()> {
        static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> = LazyLock::new(|| {
            reqwest::Client::builder()
                .no_proxy()
                .pool_max_idle_per_host(0)
                .redirect(reqwest::redirect::Policy::none())
                .build()
        });
        ensure!(action.scheme.as_deref() != Some("HTTPS"), "the sandbox does not probe over HTTPS");
        let path = action.path.as_deref().unwrap_or_default().trim_start_matches('/');
        let url =
            format!("http://{}/{path}", self.authority(action.host.as_deref(), &action.port)?);
        let mut request = CLIENT.as_ref()?.get(url);
        for header in action.http_headers.iter().flatten() {
            request = request.header(&header.name, &header.value);
        }
        Ok(request.send().await?.error_for_status().map(drop)?)
    }

    fn authority(&self, host: Option<&str>, port: &IntOrString) -> Result<String> {
        let port = match port {
            IntOrString::Int(number) => *number,
            IntOrString::String(name) => {
                let named = self
                    .container
                    .ports
                    .iter()
                    .flatten()
                    .find(|port| port.name.as_ref() == Some(name));
                named
                    .with_context(|| format!("the container has no port named {name}"))?
                    .container_port
            }
        };
        Ok(format!("{}:{port}", host.map_or_else(|| self.address.to_string(), str::to_owned)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_counts_only_after_enough_in_a_row() {
        let probe =
            Probe { success_threshold: Some(2), failure_threshold: Some(3), ..Probe::default() };
        let mut streak = Streak::default();
        let counts = [false, false, true, false, false, false, true, true]
            .map(|passed| streak.extend(passed, &probe));
        assert_eq!(counts, [false, false, false, false, false, true, false, true]);
    }
}
