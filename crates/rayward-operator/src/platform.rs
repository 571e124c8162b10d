//! Tells OpenShift from plain Kubernetes.

use kube::Client;
use kube_lifecycle::Failure;

const OPENSHIFT_GROUPS: [&str; 3] =
    ["route.openshift.io", "security.openshift.io", "config.openshift.io"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Kubernetes,
    OpenShift,
}

pub(crate) async fn detect(client: &Client) -> Result<Platform, Failure> {
    let groups = client.list_api_groups().await?.groups;
    let is_openshift = groups.iter().any(|group| OPENSHIFT_GROUPS.contains(&group.name.as_str()));
    Ok(if is_openshift { Platform::OpenShift } else { Platform::Kubernetes })
}
