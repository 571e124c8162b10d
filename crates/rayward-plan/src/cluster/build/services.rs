//! The Services in front of a cluster's pods.

use rayward_api::{Problem, keys};
use serde_json::{Value, json};

use super::group::{Group, NodeType};
use super::{Blueprint, Origin, non_empty, ports};
use crate::json::JsonExt;

impl Blueprint<'_> {
    /// The Service by which workers and users reach the head. The user's `headService` is its base.
    pub(crate) fn head_service(&self) -> Value {
        let mut service = self.child("v1", "Service", self.own_head_service.clone());
        service.remove_at(&["status"]);
        service.set_at(&["metadata", "name"], self.head_service_name());
        for (key, value) in &self.cluster.spec.head_service_annotations {
            service.set_at(&["metadata", "annotations", key], value.as_str());
        }

        let (labels, selector) = self.head_labels_and_selector();
        for (key, value) in labels.fields() {
            service.set_at(&["metadata", "labels", key], value.clone());
        }
        service.set_at(&["spec", "selector"], selector);
        service.set_at(&["spec", "ports"], self.head_ports());
        self.add_service_type(&mut service);

        let is_internal = matches!(service["spec"]["type"].as_str(), None | Some("ClusterIP"));
        if is_internal && self.own_head_service.is_null() && !self.settings.head_cluster_ip_service
        {
            service.set_at(&["spec", "clusterIP"], "None");
            service.set_at(&["spec", "publishNotReadyAddresses"], true);
        }
        service
    }

    /// The Service for Ray Serve, if the cluster's annotation asks for one.
    pub(crate) fn serve_service(&self) -> Option<Result<Value, Problem>> {
        if self.annotation(keys::ENABLE_SERVE_SERVICE) != Some("true") {
            return None;
        }
        let ports = self.serve_ports();
        if ports.is_empty() {
            return Some(Err(Problem::new(
                "spec.headGroupSpec.template.spec.containers[0].ports",
                "no port is named serve or serve-*, so there is nothing for the serve Service to expose",
                format!("add such a port, or remove the annotation {}", keys::ENABLE_SERVE_SERVICE),
            )));
        }
        let mut service = json!({
            "metadata": {
                "name": format!("{}-serve-svc", self.name),
                "labels": {
                    keys::ORIGINATED_FROM_CR_NAME: self.name,
                    keys::ORIGINATED_FROM_CRD: Origin::Cluster.kind(),
                    keys::SERVE: format!("{}-serve", self.name),
                },
            },
            "spec": {"selector": {keys::CLUSTER: self.name}, "ports": ports},
        });
        self.add_service_type(&mut service);
        Some(Ok(self.child("v1", "Service", service)))
    }

    /// The Service that gives workers DNS names, if the hosts of some replica must find each other.
    pub(crate) fn headless_service(&self) -> Option<Value> {
        self.cluster.spec.worker_group_specs.iter().any(|group| group.hosts() > 1).then(|| {
            let service = json!({
                "metadata": {
                    "name": format!("{}-headless", self.name),
                    "labels": {keys::HEADLESS_WORKER_SERVICE: self.name},
                },
                "spec": {
                    "type": "ClusterIP",
                    "clusterIP": "None",
                    "publishNotReadyAddresses": true,
                    "selector": {keys::CLUSTER: self.name, keys::NODE_TYPE: NodeType::Worker.label()},
                },
            });
            self.child("v1", "Service", service)
        })
    }

    pub(super) fn head_service_name(&self) -> String {
        let own = non_empty(self.own_head_service["metadata"]["name"].as_str());
        let name = self.existing_head_service.as_deref().or(own);
        name.map_or_else(|| format!("{}-head-svc", self.name), str::to_owned)
    }

    /// The ports in the user's `headService`, then the head container's.
    pub(super) fn head_ports(&self) -> Vec<Value> {
        let own =
            self.own_head_service["spec"]["ports"].items().iter().cloned().map(ports::with_name);
        let mut offered = ports::offered_by(self.head_container());
        for port in offered.iter_mut().filter(|port| ports::protocol(port) == "TCP") {
            port.set_at(&["appProtocol"], "tcp");
        }
        ports::distinct(own.collect(), offered)
    }

    /// Returns the head Service's labels and selector. The selector takes each value from the head
    /// pod, where the user may have overridden it. Of the Service's own labels only the
    /// application's name follows: tools find it by the rest.
    fn head_labels_and_selector(&self) -> (Value, Value) {
        let mut head = json!({"metadata": self.head_template["metadata"]});
        self.add_labels(&mut head, &Group::head(&self.cluster.spec.head_group_spec));
        let on_head = &head["metadata"]["labels"];

        let mut labels = self.identifying_labels(NodeType::Head);
        labels.set_at(&[keys::NODE_TYPE], NodeType::Head.label());
        let selector: Value = labels
            .fields()
            .map(|(key, value)| (key, on_head.get(key).unwrap_or(value).clone()))
            .collect();
        labels.set_at(&[keys::APP_NAME], selector[keys::APP_NAME].clone());
        (labels, selector)
    }

    fn add_service_type(&self, service: &mut Value) {
        let wanted = json!(self.cluster.spec.head_group_spec.service_type);
        let kind = non_empty(service["spec"]["type"].as_str()).or(non_empty(wanted.as_str()));
        if let Some(kind) = kind.map(str::to_owned) {
            service.set_at(&["spec", "type"], kind);
        }
    }
}
