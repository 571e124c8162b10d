//! Ownership, and the children that RayServices and RayJobs both make.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use rayward_api::{RayCluster, RayClusterSpec, keys};
use serde_json::{Value, json};

use crate::child::Ownership;
use crate::cluster::Blueprint;
use crate::job::BINDING;
use crate::json::JsonExt;
use crate::{Child, Part, Settings, Write, merge_patch};

/// Annotations that a cluster does not inherit, since they describe the object that they are on.
const PRIVATE_ANNOTATIONS: [&str; 4] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "rayward.dev/handler-progress",
    BINDING,
    keys::PAUSED,
];

/// An object of a `ray.io` kind, as the owner of others.
#[derive(Clone, Copy)]
pub(crate) struct Parent<'a> {
    pub(crate) kind: &'static str,
    pub(crate) metadata: &'a ObjectMeta,
}

impl<'a> Parent<'a> {
    pub(crate) fn cluster_itself(cluster: &'a RayCluster) -> Self {
        Self { kind: "RayCluster", metadata: &cluster.metadata }
    }

    pub(crate) fn name(self) -> &'a str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub(crate) fn ownership(self, child: &ObjectMeta) -> Ownership {
        Ownership::of(child, self.kind, self.metadata)
    }

    /// Whether a child that carries this parent's name is its own, or is an orphan for it to adopt.
    pub(crate) fn claims(self, child: &ObjectMeta) -> bool {
        match self.ownership(child) {
            Ownership::Ours => true,
            Ownership::Nobody => label(child, keys::ORIGINATED_FROM_CRD) == Some(self.kind),
            Ownership::Predecessor | Ownership::SomeoneElse => false,
        }
    }

    /// The patch to a child's metadata that makes it this parent's.
    pub(crate) fn adoption(self, child: &ObjectMeta) -> Value {
        let ours = self.reference();
        let others = child.owner_references.iter().flatten().filter(|it| it.uid != ours.uid);
        json!({"ownerReferences": others.chain([&ours]).collect::<Vec<_>>()})
    }

    /// Makes `body` an object of `kind` that the parent owns, in the parent's namespace.
    pub(crate) fn child(self, api_version: &str, kind: &str, mut body: Value) -> Value {
        body.set_at(&["apiVersion"], api_version);
        body.set_at(&["kind"], kind);
        body.set_at(
            &["metadata", "namespace"],
            self.metadata.namespace.as_deref().unwrap_or_default(),
        );
        body.set_at(&["metadata", "ownerReferences"], json!([self.reference()]));
        body
    }

    /// Adds the labels by which the parent's children are found.
    pub(crate) fn mark(self, child: &mut Value) {
        child.set_at(&["metadata", "labels", keys::ORIGINATED_FROM_CR_NAME], self.name());
        child.set_at(&["metadata", "labels", keys::ORIGINATED_FROM_CRD], self.kind);
    }

    /// Builds a cluster with the parent's labels and annotations.
    pub(crate) fn cluster(self, name: &str, spec: &RayClusterSpec) -> Value {
        let mut cluster = json!({"metadata": {"name": name}, "spec": spec});
        // It is the parent that decides when a cluster is replaced.
        cluster.remove_at(&["spec", "upgradeStrategy"]);
        for (part, entries) in
            [("labels", &self.metadata.labels), ("annotations", &self.metadata.annotations)]
        {
            let inherited = entries
                .iter()
                .flatten()
                .filter(|(key, _)| !PRIVATE_ANNOTATIONS.contains(&key.as_str()));
            for (key, value) in inherited {
                cluster.set_at(&["metadata", part, key], value.as_str());
            }
        }
        self.mark(&mut cluster);
        self.child("ray.io/v1", "RayCluster", cluster)
    }

    /// The patch that gives a cluster the parent's `rayward.dev/protect-for`, or takes that away once
    /// there is nothing left to protect.
    pub(crate) fn pass_on_protection(self, cluster: &ObjectMeta, is_needed: bool) -> Option<Write> {
        let wanted = annotation(self.metadata, keys::PROTECT_FOR).filter(|_| is_needed);
        let patch = json!({"metadata": {"annotations": {keys::PROTECT_FOR: wanted}}});
        (wanted != annotation(cluster, keys::PROTECT_FOR) && cluster.deletion_timestamp.is_none())
            .then(|| Write::patch(Part::Cluster, cluster, patch))
    }

    /// The Service under the parent's name that leads to this cluster's head.
    pub(crate) fn head_service(self, cluster: &RayCluster, settings: &Settings) -> Value {
        let name = self.name();
        let mut own = Blueprint::new(cluster, settings).head_service();
        let mut spec = own["spec"].take();
        let template = json!(cluster.spec.head_group_spec.head_service);
        // The cluster's own Service holds whatever addresses its template asks for.
        if spec["clusterIP"] != "None" {
            spec.remove_at(&["clusterIP"]);
            spec.remove_at(&["clusterIPs"]);
        }
        spec.remove_at(&["loadBalancerIP"]);
        for port in spec.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten() {
            port.remove_at(&["nodePort"]);
        }
        let labels = json!({keys::NODE_TYPE: "head", keys::IDENTIFIER: format!("{name}-head")});
        let mut service = json!({"metadata": {"name": format!("{name}-head-svc"), "labels": labels}, "spec": spec});
        // The annotations are copied, since they may be what keeps a load balancer private.
        for (key, value) in own["metadata"]["annotations"].fields() {
            service.set_at(&["metadata", "annotations", key], value.clone());
        }
        // With the cluster's label, the cluster would take this Service for its own.
        for (key, value) in
            template["metadata"]["labels"].fields().filter(|it| it.0 != keys::CLUSTER)
        {
            service.default_at(&["metadata", "labels", key], value.clone());
        }
        self.mark(&mut service);
        self.child("v1", "Service", service)
    }

    fn reference(self) -> OwnerReference {
        OwnerReference {
            api_version: "ray.io/v1".to_owned(),
            kind: self.kind.to_owned(),
            name: self.name().to_owned(),
            uid: self.metadata.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }
}

/// Points a Service at the cluster that `model` leads to. The switch has a patch of its own, so
/// that no other edit can block it by being rejected.
pub(crate) fn repoint(service: &Child, model: &Value, with_ports: bool) -> Option<Write> {
    let selector = merge_patch::between(&service.spec()["selector"], &model["spec"]["selector"])?;
    let cluster = model["spec"]["selector"][keys::CLUSTER].as_str()?;
    let mut spec = json!({"selector": selector});
    if with_ports && !leads_to(service, cluster) {
        // A node port may need a type that the Service has yet to be given.
        let without_node_port = |mut port: Value| {
            port.remove_at(&["nodePort"]);
            port
        };
        spec["ports"] =
            model["spec"]["ports"].items().iter().cloned().map(without_node_port).collect();
    }
    let write = Write::patch(Part::Service, &service.metadata, json!({"spec": spec}));
    Some(write.because(format!("it now selects RayCluster {cluster}")))
}

pub(crate) fn leads_to(service: &Child, cluster: &str) -> bool {
    service.spec()["selector"][keys::CLUSTER] == cluster
}

pub(crate) fn label<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.labels.as_ref()?.get(key).map(String::as_str)
}

pub(crate) fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

/// Whether an object is under Kueue.
pub(crate) fn is_queued(metadata: &ObjectMeta) -> bool {
    metadata.labels.iter().flatten().any(|(key, _)| key.starts_with(keys::KUEUE_PREFIX))
}
