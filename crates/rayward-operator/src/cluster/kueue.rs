//! Reads a cluster's Kueue Workloads. Few clusters need them, so they are not watched.

use kube::Client;
use kube::api::ListParams;
use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::{Object, Objects};
use rayward_api::{RayCluster, keys};
use rayward_plan::cluster::Workloads;

pub(super) fn workloads(client: &Client, namespace: Option<&str>) -> Objects {
    let kind = GroupVersionKind::gvk("kueue.x-k8s.io", "v1beta2", "Workload");
    Objects::new(client, ApiResource::from_gvk(&kind), namespace)
}

pub(super) async fn read(client: &Client, cluster: &Object<RayCluster>) -> Workloads {
    let selector = format!("{}={}", keys::KUEUE_JOB_UID, cluster.uid().as_str());
    let params = ListParams::default().labels(&selector);
    match workloads(client, cluster.namespace()).list(&params).await {
        // The cluster has Kueue's label, but Kueue is not installed.
        Err(error) if error.code() == Some(404) => Ok(Vec::new()),
        answer => answer.map_err(|error| error.to_string()),
    }
}
