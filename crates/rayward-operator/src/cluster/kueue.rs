//! Reads and writes a cluster's Kueue Workloads. Few clusters need them, so they are not watched.

use kube::Client;
use kube::api::ListParams;
use kube::core::{ApiResource, GroupVersionKind};
use kube_lifecycle::{Object, Objects};
use rayward_api::{RayCluster, keys};
use rayward_plan::cluster::Workloads;
use rayward_plan::{Change, Write, Written};

use crate::apply;

/// The versions of Kueue's API, newest first. A Kueue before 0.15 serves only `v1beta1`.
const VERSIONS: [&str; 2] = ["v1beta2", "v1beta1"];

fn workloads(client: &Client, version: &str, namespace: Option<&str>) -> Objects {
    let kind = GroupVersionKind::gvk("kueue.x-k8s.io", version, "Workload");
    Objects::new(client, ApiResource::from_gvk(&kind), namespace)
}

pub(super) async fn read(client: &Client, cluster: &Object<RayCluster>) -> Workloads {
    let selector = format!("{}={}", keys::KUEUE_JOB_UID, cluster.uid().as_str());
    let params = ListParams::default().labels(&selector);
    for version in VERSIONS {
        match workloads(client, version, cluster.namespace()).list(&params).await {
            Err(error) if error.is_not_found() => {}
            answer => return answer.map_err(|error| error.to_string()),
        }
    }
    // The cluster has Kueue's label, but Kueue is not installed.
    Ok(Vec::new())
}

/// Writes a Workload back in the API version in which it was read.
pub(super) async fn write(client: &Client, namespace: Option<&str>, write: Write) -> Written {
    let api_version = match &write.change {
        Change::Replace(workload) => workload["apiVersion"].as_str(),
        _ => None,
    };
    let version = api_version.and_then(|it| it.rsplit('/').next()).unwrap_or(VERSIONS[0]);
    apply::to_unwatched(&workloads(client, version, namespace), write).await
}
