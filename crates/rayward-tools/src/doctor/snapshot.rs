//! What was read from the cluster, cut down to what a diagnosis needs.

mod json;
mod object;
mod rbac;
mod serving;
mod workloads;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

pub(super) use self::object::{Namespace, Object, RayService, Warning};
pub(super) use self::rbac::{Binding, Role};
pub(super) use self::serving::{ApiService, Place, Service, Webhook};
pub(super) use self::workloads::{Lease, Node, Pod, Workload};
use crate::health::Health;
use crate::leader::Leader;

#[derive(Default)]
pub(super) struct Snapshot {
    /// When the reading began.
    pub(super) now: Timestamp,
    /// The metadata of everything in scope.
    pub(super) objects: Vec<Object>,
    /// The namespaces by name, or `None` if they could not be read.
    pub(super) namespaces: Option<BTreeMap<String, Namespace>>,
    /// The pods, by UID.
    pub(super) pods: BTreeMap<String, Pod>,
    pub(super) nodes: HashMap<String, Node>,
    pub(super) workloads: Vec<Workload>,
    pub(super) leases: Vec<Lease>,
    /// The Roles and ClusterRoles, by namespace (`None` for a ClusterRole) and name.
    pub(super) roles: HashMap<(Option<String>, String), Role>,
    pub(super) bindings: Vec<Binding>,
    /// The warning events, by the UID of the object that they are about.
    pub(super) warnings: HashMap<String, Vec<Warning>>,
    pub(super) webhooks: Vec<Webhook>,
    pub(super) services: BTreeMap<Place, Service>,
    /// The Services that have a ready endpoint.
    pub(super) served: BTreeSet<Place>,
    pub(super) dead_apis: BTreeMap<String, ApiService>,
    pub(super) ray_services: BTreeMap<Place, RayService>,
    /// Ray's CRDs, and those of the kinds in `broken`, by name.
    pub(super) crds: BTreeMap<String, Value>,
    /// The kinds that the server failed to list, with the error.
    pub(super) broken: BTreeMap<String, String>,
    /// The kinds of evidence that were read wherever they matter, so that an absence means something.
    pub(super) complete: BTreeSet<&'static str>,
    pub(super) abandoned_budgets: Vec<crate::budgets::Budget>,
    /// The health of the Ray objects, by UID.
    pub(super) health: HashMap<String, Health>,
    pub(super) leader: Leader,
    pub(super) unread: Vec<Unread>,
}

/// This is something that could not be read from the cluster.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unread {
    /// This is the cause.
    pub why: String,
    /// This names what could not be read.
    pub what: String,
}

/// What one object adds to a snapshot, beyond its metadata.
pub(super) enum Fact {
    Pod(String, Pod),
    Node(String, Node),
    Workload(Workload),
    Lease(Lease),
    Role(Option<String>, String, Role),
    Binding(Binding),
    Warning(String, Warning),
    Webhook(Webhook),
    Service(Place, Service),
    Served(Place),
    DeadApi(String, ApiService),
    RayService(Place, RayService),
}

impl Fact {
    pub(super) fn read(kind: &str, object: &Value) -> Vec<Self> {
        let metadata = &object["metadata"];
        let (name, place) = (json::text(&metadata["name"]), Place::read(metadata));
        let fact = match kind {
            "Pod" => {
                let pod = Self::Pod(json::text(&metadata["uid"]), Pod::read(object));
                let is_bare = metadata["ownerReferences"][0].is_null();
                let workload = is_bare.then(|| Self::Workload(Workload::read("Pod", object)));
                return workload.into_iter().chain([pod]).collect();
            }
            "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => {
                return Webhook::read_all(kind, object).map(Self::Webhook).collect();
            }
            "Node" => Some(Self::Node(name, Node::read(object))),
            "Deployment" | "StatefulSet" | "DaemonSet" => {
                Some(Self::Workload(Workload::read(kind, object)))
            }
            "Lease" => Some(Self::Lease(Lease::read(object))),
            "Role" | "ClusterRole" => {
                Some(Self::Role(json::maybe(&metadata["namespace"]), name, Role::read(object)))
            }
            "RoleBinding" | "ClusterRoleBinding" => Some(Self::Binding(Binding::read(object))),
            "Event" => {
                let about = json::text(&object["involvedObject"]["uid"]);
                Some(Self::Warning(about, Warning::read(object)))
            }
            "Service" => Some(Self::Service(place, Service::read(object))),
            "EndpointSlice" => Place::served_by(object).map(Self::Served),
            "APIService" => ApiService::read_dead(object).map(|api| Self::DeadApi(name, api)),
            "RayService" => Some(Self::RayService(place, RayService::read(object))),
            _ => None,
        };
        fact.into_iter().collect()
    }
}

impl Snapshot {
    pub(super) fn add(&mut self, fact: Fact) {
        match fact {
            Fact::Pod(uid, pod) => _ = self.pods.insert(uid, pod),
            Fact::Node(name, node) => _ = self.nodes.insert(name, node),
            Fact::Workload(workload) => self.workloads.push(workload),
            Fact::Lease(lease) => self.leases.push(lease),
            Fact::Role(namespace, name, role) => _ = self.roles.insert((namespace, name), role),
            Fact::Binding(binding) => self.bindings.push(binding),
            Fact::Warning(uid, warning) => self.warnings.entry(uid).or_default().push(warning),
            Fact::Webhook(webhook) => self.webhooks.push(webhook),
            Fact::Service(place, service) => _ = self.services.insert(place, service),
            Fact::Served(place) => _ = self.served.insert(place),
            Fact::DeadApi(name, api) => _ = self.dead_apis.insert(name, api),
            Fact::RayService(place, service) => _ = self.ray_services.insert(place, service),
        }
    }

    pub(super) fn has_all(&self, kinds: &[&str]) -> bool {
        kinds.iter().all(|kind| self.complete.contains(kind))
    }

    pub(super) fn namespace_of(&self, object: &Object) -> Option<&Namespace> {
        self.namespaces.as_ref()?.get(object.namespace.as_ref()?)
    }

    /// The warnings about an object since its deletion, oldest first.
    pub(super) fn warnings_about(&self, object: &Object) -> Vec<&Warning> {
        let all = self.warnings.get(&object.uid).into_iter().flatten();
        let mut recent: Vec<_> = all.filter(|it| it.last_seen >= object.deleted).collect();
        recent.sort_by_key(|it| it.last_seen);
        recent
    }

    /// Why nothing answers at a Service, if that is certain.
    pub(super) fn why_dead(&self, place: &Place) -> Option<String> {
        match self.services.get(place) {
            None => self.has_all(&["Service"]).then(|| format!("Service {place} does not exist")),
            Some(service) if service.is_external || self.served.contains(place) => None,
            Some(_) => self
                .has_all(&["EndpointSlice"])
                .then(|| format!("Service {place} has no ready endpoint")),
        }
    }
}
