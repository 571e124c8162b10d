//! What this Kubernetes is, and what it can do.

use kube::Client;
use kube_lifecycle::Failure;
use rayward_api::{FeatureGates, Gate};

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

/// Turns off the feature gates whose pods this Kubernetes version would reject.
pub(crate) async fn fit_gates(client: &Client, gates: &mut FeatureGates) -> Result<(), Failure> {
    if gates.is_enabled(Gate::SidecarSubmitterRestart) {
        let version = client.apiserver_version().await?;
        // A managed cluster may say "34+".
        if version.minor.trim_end_matches('+').parse().is_ok_and(|minor: u32| minor < 35) {
            tracing::warn!(
                "the feature gate SidecarSubmitterRestart stays off: it needs Kubernetes 1.35, and this is {}",
                version.git_version
            );
            gates.set(Gate::SidecarSubmitterRestart, false);
        }
    }
    Ok(())
}
