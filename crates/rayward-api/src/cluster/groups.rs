//! The head group and the worker groups.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lenient::{self, is_default, open_enum};
use crate::schema::shapes;
use crate::{Embedded, PodTemplate};

/// The head pod and the ways to reach it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["template"]))]
pub struct HeadGroupSpec {
    /// The head pod. Its first container runs Ray.
    #[schemars(transform = shapes::without_default)]
    pub template: PodTemplate,
    /// Flags for `ray start`, without the leading dashes. "true" gives a bare flag and "false" leaves it out.
    // Written even when empty, and defaulted in the schema: older autoscalers fail when the key is missing.
    pub ray_start_params: BTreeMap<String, String>,
    /// The resources that the node offers to Ray, such as CPU, GPU, memory or a name of your own, as quantities.
    /// They do not change what the container asks of Kubernetes.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: BTreeMap<String, String>,
    /// Labels for both the Ray node and its pod. They win over the template's labels.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// The type of the head Service. Unset or ClusterIP gives a headless Service, unless the operator is configured
    /// otherwise.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub service_type: Option<ServiceType>,
    /// A Service to use as the base of the head Service. Its selector and namespace are replaced, and the head's
    /// ports are added.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::service")]
    pub head_service: Option<Embedded>,
    /// Exposes the dashboard through an Ingress, or a Route on OpenShift.
    #[serde(skip_serializing_if = "is_default")]
    pub enable_ingress: bool,
    /// Settings for the Ingress that `enableIngress` creates.
    #[serde(skip_serializing_if = "is_default")]
    pub ingress_options: Option<Box<IngressOptions>>,
}

open_enum! {
    /// The type of a Kubernetes Service.
    ServiceType {
        /// Reachable inside the Kubernetes cluster.
        ClusterIp = "ClusterIP",
        /// Reachable on a port of each node.
        NodePort = "NodePort",
        /// Reachable through a load balancer.
        LoadBalancer = "LoadBalancer",
        /// An alias in DNS.
        ExternalName = "ExternalName",
    }
}

/// Settings for the dashboard's Ingress.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct IngressOptions {
    /// The host name to answer for. The default is any.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub host: Option<String>,
    /// The path that leads to the dashboard. The default is `/`.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::non_empty")]
    pub path: Option<String>,
    /// How the path is matched. The default is `Prefix`.
    #[serde(skip_serializing_if = "is_default")]
    pub path_type: Option<PathType>,
    /// The Ingress's TLS hosts and their certificates.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "shapes::ingress_tls")]
    pub tls: Vec<Embedded>,
}

/// How an Ingress matches a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum PathType {
    /// The whole path.
    Exact,
    /// Its leading segments.
    Prefix,
    /// As the ingress controller sees fit.
    ImplementationSpecific,
}

/// A group of like workers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[schemars(extend("required" = ["groupName", "maxReplicas", "minReplicas", "template"]))]
pub struct WorkerGroupSpec {
    /// The group's name, unique in the cluster. It becomes part of pod names and the `ray.io/group` label.
    #[schemars(transform = shapes::without_default)]
    pub group_name: String,
    /// The worker pod. Its first container runs Ray.
    #[schemars(transform = shapes::without_default)]
    pub template: PodTemplate,
    /// The number of replicas wanted. A value outside `minReplicas` to `maxReplicas` acts as the nearer of the two.
    #[serde(deserialize_with = "lenient::int")]
    pub replicas: i32,
    /// The fewest replicas that the group may have.
    #[serde(deserialize_with = "lenient::int")]
    pub min_replicas: i32,
    /// The most replicas that the group may have.
    #[serde(deserialize_with = "lenient::int")]
    pub max_replicas: i32,
    /// The number of pods in each replica, for accelerators that span hosts. They are created and deleted together.
    #[serde(deserialize_with = "lenient::int")]
    pub num_of_hosts: i32,
    /// Flags for `ray start`, without the leading dashes. "true" gives a bare flag and "false" leaves it out.
    // Written even when empty, and defaulted in the schema: older autoscalers fail when the key is missing.
    pub ray_start_params: BTreeMap<String, String>,
    /// The resources that each node offers to Ray, such as CPU, GPU, memory or a name of your own, as quantities.
    /// They do not change what the container asks of Kubernetes.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: BTreeMap<String, String>,
    /// Labels for both the Ray nodes and their pods. They win over the template's labels.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// Deletes this group's pods. Not allowed with autoscaling.
    #[serde(skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// How long a worker of this group may idle before the autoscaler removes it. Needs autoscaler v2.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "lenient::optional_int")]
    pub idle_timeout_seconds: Option<i32>,
    /// Among groups that fit a demand equally well, the autoscaler prefers the one with the higher priority. Needs
    /// autoscaler v2 and Ray 2.56 or later.
    #[serde(deserialize_with = "lenient::int")]
    pub priority: i32,
    /// Which workers go when the group shrinks.
    #[serde(skip_serializing_if = "is_default")]
    pub scale_strategy: ScaleStrategy,
}

/// The schema's defaults.
impl Default for WorkerGroupSpec {
    fn default() -> Self {
        Self {
            group_name: String::new(),
            template: PodTemplate::default(),
            replicas: 0,
            min_replicas: 0,
            max_replicas: i32::MAX,
            num_of_hosts: 1,
            ray_start_params: BTreeMap::new(),
            resources: BTreeMap::new(),
            labels: BTreeMap::new(),
            suspend: false,
            idle_timeout_seconds: None,
            priority: 0,
            scale_strategy: ScaleStrategy::default(),
        }
    }
}

impl WorkerGroupSpec {
    /// `replicas` within the group's bounds, or zero while the group is suspended. Never negative.
    pub fn wanted_replicas(&self) -> i32 {
        // Not `clamp`, which panics on the crossed bounds of an invalid spec.
        if self.suspend {
            0
        } else {
            self.replicas.max(self.min_replicas).min(self.max_replicas).max(0)
        }
    }

    /// The number of pods in a replica. Never negative.
    pub fn hosts(&self) -> i32 {
        self.num_of_hosts.max(0)
    }
}

/// Which workers go when a group shrinks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScaleStrategy {
    /// The names of pods of this group to delete. Lower `replicas` in the same change, or they are replaced.
    #[serde(skip_serializing_if = "is_default")]
    pub workers_to_delete: Vec<String>,
    /// Marks that tell Ray's autoscaler that the group cannot grow now, so that it falls back to another. Controllers
    /// such as Kueue each add and remove their own. The operator does not read them.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub scale_gate: Vec<ScaleGate>,
}

/// One controller's mark that a worker group cannot grow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScaleGate {
    /// The gate's name, with its controller's domain as a prefix.
    pub name: String,
}
