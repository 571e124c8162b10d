//! Options behind feature gates that are off by default.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Embedded;
use crate::lenient::is_default;
use crate::schema::shapes;

/// Mutual TLS between Ray's nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct TlsOptions {
    /// Encrypts traffic between nodes with certificates from cert-manager.
    #[serde(skip_serializing_if = "is_default")]
    pub enabled: bool,
}

impl TlsOptions {
    /// The volume that holds a pod's certificate.
    pub const VOLUME: &str = "ray-tls";
    /// Where it is mounted.
    pub const MOUNT_PATH: &str = "/etc/ray/tls";
}

/// NetworkPolicies for a cluster's pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct NetworkPolicy {
    /// Which directions of traffic are denied, other than between the cluster's own pods.
    pub mode: NetworkPolicyMode,
    /// More traffic to allow for the head.
    #[serde(skip_serializing_if = "is_default")]
    pub head: Option<NetworkRules>,
    /// More traffic to allow for workers whose group is not in `workerGroups`.
    #[serde(skip_serializing_if = "is_default")]
    pub worker: Option<NetworkRules>,
    /// More traffic to allow for single groups, in place of `worker`.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["groupName"]))]
    #[serde(skip_serializing_if = "is_default")]
    pub worker_groups: Vec<GroupNetworkRules>,
}

/// The directions of traffic that are denied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum NetworkPolicyMode {
    /// Both.
    #[default]
    DenyAll,
    /// Incoming.
    DenyAllIngress,
    /// Outgoing.
    DenyAllEgress,
}

impl NetworkPolicyMode {
    /// Whether incoming traffic needs a rule.
    pub fn denies_ingress(self) -> bool {
        self != Self::DenyAllEgress
    }

    /// Whether outgoing traffic needs a rule.
    pub fn denies_egress(self) -> bool {
        self != Self::DenyAllIngress
    }
}

/// Traffic to allow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct NetworkRules {
    /// Incoming traffic to allow, as in a NetworkPolicy.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::ingress_rules")]
    pub ingress_rules: Vec<Embedded>,
    /// Outgoing traffic to allow, as in a NetworkPolicy.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::egress_rules")]
    pub egress_rules: Vec<Embedded>,
}

/// Traffic to allow for one worker group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["groupName"]))]
pub struct GroupNetworkRules {
    /// The worker group that these rules are for.
    #[schemars(transform = shapes::without_default)]
    pub group_name: String,
    /// Incoming traffic to allow, as in a NetworkPolicy.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::ingress_rules")]
    pub ingress_rules: Vec<Embedded>,
    /// Outgoing traffic to allow, as in a NetworkPolicy.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::egress_rules")]
    pub egress_rules: Vec<Embedded>,
}

/// Collection of logs and events for Ray's history server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryServerOptions {
    /// The collector container that is added to each pod.
    #[serde(skip_serializing_if = "is_default")]
    pub collector_options: Option<CollectorOptions>,
}

/// The container that uploads a pod's logs and events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct CollectorOptions {
    /// The container's image.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<String>,
    /// The container's image pull policy.
    #[serde(skip_serializing_if = "is_default")]
    pub image_pull_policy: Option<String>,
    /// The container's requests and limits.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::resources")]
    pub resources: Option<Embedded>,
    /// The container's environment variables, which choose and configure the storage to upload to.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::env")]
    pub env: Vec<Embedded>,
}

impl CollectorOptions {
    /// The container's name.
    pub const CONTAINER: &str = "ray-history-collector";
}
