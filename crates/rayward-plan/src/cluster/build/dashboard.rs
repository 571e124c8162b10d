//! The Ingress or OpenShift Route that leads to Ray's dashboard.

use rayward_api::cluster::PathType;
use serde_json::{Value, json};

use super::group::NodeType;
use super::{Blueprint, names, non_empty, ports};
use crate::json::JsonExt;
use crate::settings::DashboardExposure;

const INGRESS_CLASS: &str = "kubernetes.io/ingress.class";

/// An annotation that is never copied: kubectl's copy of the RayCluster's whole manifest, with any
/// password that is in it.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

impl Blueprint<'_> {
    pub(crate) fn ingress(&self) -> Option<Value> {
        if !self.is_exposed_by(DashboardExposure::Ingress) {
            return None;
        }
        let options = self.cluster.spec.head_group_spec.ingress_options.clone().unwrap_or_default();
        let mut rule = json!({"http": {"paths": [{
            "path": non_empty(options.path.as_deref()).unwrap_or("/"),
            "pathType": options.path_type.unwrap_or(PathType::Prefix),
            "backend": {"service": {"name": self.head_service_name(), "port": {"number": self.dashboard_port()["port"]}}},
        }]}});
        if let Some(host) = non_empty(options.host.as_deref()) {
            rule.set_at(&["host"], host);
        }
        let name = names::shortened(&format!("{}-head-ingress", self.name));
        let metadata = self.exposure_metadata(&name, &[LAST_APPLIED, INGRESS_CLASS]);
        let mut ingress = json!({"metadata": metadata, "spec": {"rules": [rule]}});
        if let Some(class) = non_empty(self.annotation(INGRESS_CLASS)) {
            ingress.set_at(&["spec", "ingressClassName"], class);
        }
        if !options.tls.is_empty() {
            ingress.set_at(&["spec", "tls"], json!(options.tls));
        }
        Some(self.child("networking.k8s.io/v1", "Ingress", ingress))
    }

    pub(crate) fn route(&self) -> Option<Value> {
        if !self.is_exposed_by(DashboardExposure::Route) {
            return None;
        }
        // A Route reads a number as a port of the pod, not of the Service.
        let port = self.dashboard_port();
        let target = match &port["targetPort"] {
            Value::String(_) => &port["name"],
            number if number.as_u64() > Some(0) => number,
            _ => &port["port"],
        };
        let route = json!({
            "metadata": self.exposure_metadata(&names::route(self.name, self.namespace), &[LAST_APPLIED]),
            "spec": {
                "to": {"kind": "Service", "name": self.head_service_name(), "weight": 100},
                "port": {"targetPort": target},
                "wildcardPolicy": "None",
            },
        });
        Some(self.child("route.openshift.io/v1", "Route", route))
    }

    fn is_exposed_by(&self, exposure: DashboardExposure) -> bool {
        self.cluster.spec.head_group_spec.enable_ingress
            && self.settings.dashboard_exposure == exposure
    }

    fn dashboard_port(&self) -> Value {
        let declared =
            self.head_ports().into_iter().find(|port| ports::name(port) == ports::DASHBOARD.name);
        declared.unwrap_or_else(|| json!({"port": ports::DASHBOARD.number}))
    }

    /// Builds the metadata of an Ingress or a Route. The cluster's annotations are copied, since
    /// ingress controllers are configured by annotation.
    fn exposure_metadata(&self, name: &str, withheld: &[&str]) -> Value {
        let mut metadata = json!({"name": name, "labels": self.identifying_labels(NodeType::Head)});
        for (key, value) in self.cluster.metadata.annotations.iter().flatten() {
            let is_state =
                [crate::service::SERVE_CONFIG, rayward_api::keys::EXPIRY].contains(&key.as_str());
            if !withheld.contains(&key.as_str()) && !is_state {
                metadata.set_at(&["annotations", key], value.as_str());
            }
        }
        metadata
    }
}
