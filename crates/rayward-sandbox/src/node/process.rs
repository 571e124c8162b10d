//! The process node, which runs a pod's real commands.

mod container;
mod downward;
pub(super) mod endpoint;
mod env;
mod image;
mod launch;
mod network;
mod probes;
mod shutdown;
mod sources;
mod volumes;

use std::{net::Ipv4Addr, path::PathBuf, pin::pin, time::Duration};

use anyhow::Result;
use futures::future::join_all;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Container, Pod};
use tokio::{sync::watch, time::sleep};

use self::{container::RestartPolicy, network::PodNetwork, shutdown::Shutdown, volumes::Volumes};
use super::{
    pod::PodHandle,
    status::{self, Containers, Exit, Health, KILLED, Record, State, Wait},
};
use crate::supervisor::Cluster;

/// How soon to look again for something that a pod lacks, such as a Secret.
const RETRY: Duration = Duration::from_secs(1);

pub(super) async fn tend(cluster: Cluster, mut handle: PodHandle) {
    if handle.schedule(|_| None).await.is_err() {
        return;
    }
    let (containers, mut progress) = watch::channel(Containers::new());
    let pod = LocalPod { cluster, object: handle.latest(), address: handle.address, containers };
    let folder = pod.folder();
    let shutdown = Shutdown::default();
    let mut work = pin!(tokio::spawn(run(pod, shutdown.clone())));

    let mut is_running = true;
    loop {
        let containers = progress.borrow_and_update().clone();
        handle.report(&containers).await;
        let latest = handle.latest();
        // As under a kubelet that hangs, the containers of a stuck pod run on.
        let is_stuck =
            matches!(super::simulated::wish(&latest), Ok(crate::Simulate::StuckTerminating));
        if let Some(grace) = latest.metadata.deletion_grace_period_seconds.filter(|_| !is_stuck) {
            shutdown.within(seconds(grace));
            if !is_running {
                handle.finish_deletion().await;
                break;
            }
        }
        tokio::select! {
            _ = &mut work, if is_running => is_running = false,
            Ok(()) = progress.changed() => {}
            change = handle.changed() => if change.is_err() { break },
        }
    }
    if is_running {
        shutdown.within(Duration::ZERO);
        let _ = work.await;
    }
    let _ = tokio::fs::remove_dir_all(folder).await;
}

fn seconds(count: impl Into<i64>) -> Duration {
    Duration::from_secs(count.into().try_into().unwrap_or(0))
}

/// A pod on this node, as it was when it was bound.
struct LocalPod {
    cluster: Cluster,
    object: Pod,
    address: Ipv4Addr,
    containers: watch::Sender<Containers>,
}

/// What a pod's containers share. Dropping it takes it all down.
struct Shared {
    network: PodNetwork,
    volumes: Volumes,
}

impl LocalPod {
    fn folder(&self) -> PathBuf {
        self.cluster.state.pod(&super::uid(&self.object))
    }

    fn update(&self, container: &Container, change: impl FnOnce(&mut Record)) {
        self.containers.send_modify(|containers| {
            change(containers.entry(container.name.clone()).or_default());
        });
    }

    fn set_state(&self, container: &Container, state: State) {
        self.update(container, |record| record.state = state);
    }

    /// Resolves once a container runs and has passed its startup probe.
    async fn started(&self, container: &Container) {
        let has_started = |containers: &Containers| {
            let state = containers.get(&container.name).map(|record| &record.state);
            matches!(state, Some(State::Running(_, Health::Unready | Health::Ready)))
        };
        let _ = self.containers.subscribe().wait_for(has_started).await;
    }
}

async fn run(pod: LocalPod, shutdown: Shutdown) {
    if let Some(shared) = shutdown.unless_requested(prepare(&pod)).await {
        tokio::select! {
            () = Box::pin(run_containers(&pod, &shared, &shutdown)) => {}
            () = Box::pin(shared.volumes.keep_current(&pod)) => {}
        }
    }
    if shutdown.is_requested() {
        for container in status::all_containers(&pod.object) {
            pod.update(container, |record| abandon(record, Timestamp::now()));
        }
    }
}

async fn prepare(pod: &LocalPod) -> Shared {
    let attempt = async || -> Result<Shared> {
        Ok(Shared {
            volumes: Volumes::set_up(pod).await?,
            network: PodNetwork::set_up(pod.address).await?,
        })
    };
    loop {
        match attempt().await {
            Ok(shared) => {
                pod.containers.send_replace(Containers::new());
                return shared;
            }
            Err(error) => {
                for container in status::all_containers(&pod.object) {
                    pod.set_state(
                        container,
                        State::Waiting(Wait::ContainerCreating, format!("{error:#}")),
                    );
                }
            }
        }
        sleep(RETRY).await;
    }
}

/// Init containers take turns, then the pod's own run together. Sidecars stop last.
async fn run_containers(pod: &LocalPod, shared: &Shared, shutdown: &Shutdown) {
    let policy = RestartPolicy::of(&pod.object);
    let sidecar_shutdown = Shutdown::default();
    let sidecars: Vec<_> = status::init_containers(&pod.object)
        .iter()
        .filter(|init| status::is_sidecar(init))
        .map(|sidecar| (sidecar, tokio::sync::Notify::new()))
        .collect();

    let run_sidecars = join_all(sidecars.iter().map(async |(sidecar, turn)| {
        sidecar_shutdown.unless_requested(turn.notified()).await?;
        container::keep_running(pod, shared, sidecar, RestartPolicy::Always, &sidecar_shutdown)
            .await
    }));
    let run_the_rest = async {
        for init in status::init_containers(&pod.object) {
            if let Some((_, turn)) = sidecars.iter().find(|(sidecar, _)| sidecar.name == init.name)
            {
                turn.notify_one();
                shutdown.unless_requested(pod.started(init)).await?;
            } else {
                container::keep_running(pod, shared, init, policy.for_init(), shutdown)
                    .await
                    .filter(|&code| code == 0)?;
            }
        }
        let containers = status::spec(&pod.object).containers.iter();
        Some(
            join_all(
                containers.map(|one| container::keep_running(pod, shared, one, policy, shutdown)),
            )
            .await,
        )
    };
    tokio::join!(run_sidecars, async {
        run_the_rest.await;
        sidecar_shutdown.within(shutdown.remaining().unwrap_or(grace_period(&pod.object)));
    });
}

fn grace_period(pod: &Pod) -> Duration {
    seconds(status::spec(pod).termination_grace_period_seconds.unwrap_or(30))
}

/// Closes the record of a container that was not running when its pod was deleted.
fn abandon(record: &mut Record, now: Timestamp) {
    if !matches!(record.state, State::Ended(_)) {
        let never_ran = Exit { run: 0, code: KILLED, message: None, started: None, finished: now };
        record.state = State::Ended(record.last_exit.take().unwrap_or(never_ran));
    }
}
