//! The fields of a Node that say whether it is about to go.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Taint;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

/// The taints that the cluster autoscaler, and Karpenter from and before 1.0, set before they drain.
const DRAIN_TAINTS: [&str; 3] =
    ["ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"];

/// The names of the nodes that are draining, each with the time at which that was first seen.
pub type DrainingNodes = BTreeMap<String, Timestamp>;

/// A Node, as far as plans need to know it.
#[derive(Clone, Debug, Default, Deserialize, kube_derive::Resource)]
#[resource(inherit = k8s_openapi::api::core::v1::Node, crates(kube_core = "::kube_core"))]
#[serde(default)]
pub struct Node {
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

impl Node {
    /// Whether the node is cordoned, or an autoscaler has marked it for removal.
    pub fn is_draining(&self) -> bool {
        self.spec.unschedulable
            || self.spec.taints.iter().any(|it| DRAIN_TAINTS.contains(&&*it.key))
    }
}
