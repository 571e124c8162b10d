//! What the simulated and the process node share: the Node objects, and a task for each pod.

mod pod;
mod process;
mod simulated;
pub(crate) mod status;

use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
    net::Ipv4Addr,
    pin::pin,
};

use anyhow::{Context, Result, bail};
use futures::StreamExt;
use k8s_openapi::api::core::v1::{Node as NodeObject, Pod};
use kube::{
    Api, ResourceExt,
    api::PostParams,
    runtime::{WatchStreamExt, watcher, watcher::Event},
};
use serde_json::json;
use tokio::sync::watch;

use self::pod::PodHandle;
use crate::{
    Node,
    supervisor::{
        Cluster,
        credentials::Credentials,
        daemons::Daemons,
        network::{NODE_IP, pod_addresses},
    },
};

pub(crate) const NODE_NAME: &str = "sandbox";
/// The same machine stands behind both Nodes. The second gets pods only while the first is cordoned.
const NODE_NAMES: [&str; 2] = [NODE_NAME, "sandbox-2"];
const KUBELET_PORT: u16 = 10250;

pub(crate) async fn start(
    cluster: &Cluster,
    credentials: &Credentials,
    daemons: &mut Daemons,
) -> Result<()> {
    for name in NODE_NAMES {
        register(cluster, name).await.context("could not register the node")?;
    }
    let (sender, schedulable) = watch::channel(Some(NODE_NAME));
    daemons.spawn_task(follow_cordons(cluster.clone(), sender));
    daemons.spawn_task(process::endpoint::server(cluster.clone(), credentials).await?);
    daemons.spawn_task(dispatch(cluster.clone(), schedulable));
    Ok(())
}

/// What the node claims to have. It limits nothing, but stands in for the limits that a container leaves out.
fn capacity(resource: &str) -> Option<&'static str> {
    match resource {
        "cpu" => Some("64"),
        "memory" => Some("256Gi"),
        "ephemeral-storage" => Some("1Ti"),
        _ => None,
    }
}

async fn register(cluster: &Cluster, name: &str) -> Result<()> {
    let node = serde_json::from_value(json!({
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}},
        "status": {
            "addresses": [{"type": "InternalIP", "address": NODE_IP}],
            "capacity": {"cpu": capacity("cpu"), "memory": capacity("memory"), "ephemeral-storage": capacity("ephemeral-storage")},
            "conditions": [{"type": "Ready", "status": "True"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": KUBELET_PORT}},
            "nodeInfo": {"kubeletVersion": format!("v{}", cluster.settings.kubernetes), "operatingSystem": "linux"},
        },
    }))?;
    Api::<NodeObject>::all(cluster.client.clone()).create(&PostParams::default(), &node).await?;
    Ok(())
}

/// Keeps `schedulable` on the first Node that is not cordoned.
async fn follow_cordons(
    cluster: Cluster,
    schedulable: watch::Sender<Option<&'static str>>,
) -> Result<Infallible> {
    let nodes = watcher(Api::<NodeObject>::all(cluster.client.clone()), watcher::Config::default());
    let (mut nodes, mut is_cordoned) =
        (pin!(nodes.default_backoff().applied_objects()), HashMap::new());
    while let Some(node) = nodes.next().await {
        let Ok(node) = node else { continue };
        is_cordoned
            .insert(node.name_any(), node.spec.and_then(|spec| spec.unschedulable) == Some(true));
        schedulable.send_replace(
            NODE_NAMES.into_iter().find(|name| is_cordoned.get(*name) != Some(&true)),
        );
    }
    bail!("the watch on nodes ended")
}

/// Feeds each pod's task with its changes. Closing the feed tells the task that its pod is gone.
async fn dispatch(
    cluster: Cluster,
    schedulable: watch::Receiver<Option<&'static str>>,
) -> Result<Infallible> {
    let mut events = pin!(
        watcher(Api::<Pod>::all(cluster.client.clone()), watcher::Config::default())
            .default_backoff()
    );
    let mut feeds: HashMap<String, (Ipv4Addr, watch::Sender<Pod>)> = HashMap::new();
    let (mut listed, mut taken) = (HashSet::new(), HashSet::new());
    // Going round keeps a dead pod's address out of use for as long as possible.
    let mut addresses = pod_addresses().cycle();

    while let Some(event) = events.next().await {
        let pod = match event {
            Ok(Event::Apply(pod)) => pod,
            Ok(Event::InitApply(pod)) => {
                listed.insert(uid(&pod));
                pod
            }
            Ok(Event::Delete(pod)) => {
                if let Some((address, _)) = feeds.remove(&uid(&pod)) {
                    taken.remove(&address);
                }
                continue;
            }
            Ok(Event::Init) => {
                listed.clear();
                continue;
            }
            Ok(Event::InitDone) => {
                feeds.retain(|uid, _| listed.contains(uid));
                taken = feeds.values().map(|(address, _)| *address).collect();
                continue;
            }
            Err(error) => {
                tracing::warn!("the watch on pods failed: {error}");
                continue;
            }
        };
        if let Some((_, feed)) = feeds.get(&uid(&pod)) {
            feed.send_replace(pod);
        } else {
            let address = addresses
                .by_ref()
                .take(1 << 16)
                .find(|address| taken.insert(*address))
                .context("the node is out of addresses")?;
            let (key, (feed, changes)) = (uid(&pod), watch::channel(pod));
            feeds.insert(key, (address, feed));
            tokio::spawn(tend(
                cluster.clone(),
                PodHandle::new(cluster.client.clone(), changes, address, schedulable.clone()),
            ));
        }
    }
    bail!("the watch on pods ended")
}

fn uid(pod: &Pod) -> String {
    pod.uid().unwrap_or_default()
}

async fn tend(cluster: Cluster, pod: PodHandle) {
    match cluster.settings.node {
        Node::Simulated => simulated::tend(pod).await,
        Node::Process => process::tend(cluster, pod).await,
    }
}
