//! Builds the objects that make up a RayCluster. Whether and when to create them is decided
//! elsewhere.
//!
//! Objects are JSON. A user's template is the base, and only the paths that Rayward owns are
//! edited, so fields newer than any type in this program still reach the API server.

mod auth;
mod autoscaler;
mod collector;
mod command;
mod container;
mod dashboard;
mod defaults;
mod draft;
mod drain;
mod env;
mod fault_tolerance;
mod flags;
mod group;
mod image;
mod names;
mod network_policy;
mod pods;
mod ports;
mod probes;
mod ray_resources;
mod reach;
mod rocksdb;
mod services;
mod spec_hash;
#[cfg(test)]
mod tests;
mod tls;
mod volumes;

use std::borrow::Cow;
use std::sync::OnceLock;

use rayward_api::{RayCluster, RayVersion, WorkerGroupSpec, keys};
use serde_json::{Value, json};

pub use self::auth::TOKEN_KEY;
pub(crate) use self::autoscaler::MAY_DELETE;
pub(crate) use self::container::{Container, env};
use self::group::NodeType;
pub use self::image::tagged_version;
pub(crate) use self::pods::{HostSlot, WorkerSlot};
pub(crate) use self::ports::AGENT_PORT;
pub(crate) use self::ray_resources::is_gpu;
pub use self::rocksdb::Store;
pub(crate) use self::spec_hash::{group_hash, spec_hash};
pub(crate) use self::tls::{CERTIFICATE_WAIT, LIFE_HOURS, RENEWAL_HOURS};
use crate::Child;
use crate::json::{JsonExt, is_true};
use crate::parent::Parent;
use crate::settings::Settings;

/// Annotation on every pod: the [`spec_hash`] of the spec that it was built from.
pub(crate) const SPEC_HASH: &str = "rayward.dev/spec-hash";

/// Annotation on a worker: the [`group_hash`] of the group that it was built from.
pub(crate) const GROUP_HASH: &str = "rayward.dev/group-hash";

/// Annotation on a head pod: the cluster's restart count when the pod was created.
pub(crate) const EARLIER_RESTARTS: &str = "rayward.dev/earlier-restarts";

/// The KubeRay release whose conventions the objects follow.
const KUBERAY_RELEASE: &str = "v1.7.0";

/// The value of the `ray.io/kuberay-version` annotation. When KubeRay finds a release other than
/// its own there, it rewrites its hash and restarts nothing.
pub(crate) const OWN_RELEASE: &str = "v1.7.0+rayward";

/// Makes the children of one RayCluster, each whole and ready to create.
///
/// The spec should have passed validation. One that has not gives objects that the API server may
/// refuse, but never a panic.
#[derive(Clone)]
pub(crate) struct Blueprint<'a> {
    cluster: &'a RayCluster,
    settings: &'a Settings,
    name: &'a str,
    namespace: &'a str,
    head_template: Value,
    /// The user's `headService`, or null.
    own_head_service: Value,
    /// The name of the head's Service, once there is one.
    existing_head_service: Option<String>,
    spec_hash: OnceLock<String>,
    /// The hash of each worker group, in the spec's order.
    group_hashes: OnceLock<Vec<String>>,
}

impl<'a> Blueprint<'a> {
    pub(crate) fn new(cluster: &'a RayCluster, settings: &'a Settings) -> Self {
        let head = &cluster.spec.head_group_spec;
        Self {
            cluster,
            settings,
            name: cluster.metadata.name.as_deref().unwrap_or_default(),
            namespace: cluster.metadata.namespace.as_deref().unwrap_or_default(),
            head_template: head.template.to_value(),
            own_head_service: json!(head.head_service),
            existing_head_service: None,
            spec_hash: OnceLock::new(),
            group_hashes: OnceLock::new(),
        }
    }

    /// The blueprint for a cluster whose head Service exists, perhaps under a name that the spec no
    /// longer gives it.
    pub(crate) fn with_head_service(&self, service: Option<&Child>) -> Cow<'_, Self> {
        let name = service.and_then(|it| it.metadata.name.as_deref());
        match name.filter(|name| *name != self.head_service_name()) {
            Some(name) => {
                Cow::Owned(Self { existing_head_service: Some(name.to_owned()), ..self.clone() })
            }
            None => Cow::Borrowed(self),
        }
    }

    /// The [`spec_hash`] of the cluster's spec.
    pub(crate) fn spec_hash(&self) -> &str {
        self.spec_hash.get_or_init(|| spec_hash(&self.cluster.spec))
    }

    /// The [`group_hash`] of one of the cluster's groups.
    pub(crate) fn group_hash(&self, group: &WorkerGroupSpec) -> Option<&str> {
        let groups = &self.cluster.spec.worker_group_specs;
        let hashes = self.group_hashes.get_or_init(|| groups.iter().map(group_hash).collect());
        let place = groups.iter().position(|it| it.group_name == group.group_name)?;
        Some(&hashes[place])
    }

    /// Makes `body` an object of `kind` that the cluster owns, in the cluster's namespace.
    fn child(&self, api_version: &str, kind: &str, body: Value) -> Value {
        Parent::cluster_itself(self.cluster).child(api_version, kind, body)
    }

    /// The labels by which tools made for KubeRay recognise a cluster's children.
    fn standard_labels(&self) -> Value {
        json!({
            keys::APP_NAME: "kuberay",
            keys::CREATED_BY: "kuberay-operator",
            keys::CLUSTER: self.name,
        })
    }

    fn identifying_labels(&self, node_type: NodeType) -> Value {
        let mut labels = self.standard_labels();
        labels.set_at(&[keys::IDENTIFIER], format!("{}-{}", self.name, node_type.label()));
        labels
    }

    fn uid(&self) -> &str {
        self.cluster.metadata.uid.as_deref().unwrap_or_default()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.cluster.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    /// The kind of the object that the user wrote.
    fn origin(&self) -> Origin {
        let labels = self.cluster.metadata.labels.as_ref();
        match labels.and_then(|labels| labels.get(keys::ORIGINATED_FROM_CRD)).map(String::as_str) {
            Some("RayJob") => Origin::Job,
            Some("RayService") => Origin::Service,
            _ => Origin::Cluster,
        }
    }

    fn declared_version(&self) -> Option<RayVersion> {
        self.cluster.spec.ray_version.as_ref()?.parse().ok()
    }

    fn head_container(&self) -> &Value {
        &self.head_template["spec"]["containers"][0]
    }

    /// The GCS's port, as text, since a start parameter may be a variable for the shell to expand.
    fn gcs_port(&self) -> Cow<'_, str> {
        let param = self.cluster.spec.head_group_spec.ray_start_params.get("port");
        param.map_or_else(|| ports::GCS.number.to_string().into(), Cow::from)
    }

    fn head_host(&self) -> String {
        let (service, domain) = (self.head_service_name(), &self.settings.cluster_domain);
        format!("{service}.{}.svc.{domain}", self.namespace)
    }

    /// Where a node of this type finds the GCS.
    fn gcs_address(&self, from: NodeType) -> String {
        match from {
            NodeType::Head => format!("127.0.0.1:{}", self.gcs_port()),
            NodeType::Worker => format!("{}:{}", self.head_host(), self.gcs_port()),
        }
    }

    /// The GCS's address for a worker, as one shell word. The port is the user's own shell text.
    fn gcs_address_in_shell(&self) -> String {
        format!("{}:{}", flags::literal(&self.head_host()), self.gcs_port())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Cluster,
    Job,
    Service,
}

impl Origin {
    fn kind(self) -> &'static str {
        match self {
            Self::Cluster => "RayCluster",
            Self::Job => "RayJob",
            Self::Service => "RayService",
        }
    }
}

/// Treats an empty string as unset, which is how manifests made from Go types write it.
fn non_empty(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}
