//! Ray's ports, and the Service ports that a container's ports become.

use serde_json::{Value, json};

use crate::json::JsonExt;

/// A port by its conventional name and default number.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub(super) name: &'static str,
    pub(super) number: u16,
}

pub(super) const CLIENT: Port = Port { name: "client", number: 10001 };
pub(super) const DASHBOARD: Port = Port { name: "dashboard", number: 8265 };
pub(super) const GCS: Port = Port { name: "gcs-server", number: 6379 };
pub(super) const METRICS: Port = Port { name: "metrics", number: 8080 };
pub(super) const SERVE: Port = Port { name: "serve", number: 8000 };

/// Where each node's dashboard agent answers health checks. No Service exposes it.
pub(crate) const AGENT_PORT: u16 = 52365;

impl Port {
    pub(super) fn on_container(self) -> Value {
        json!({"name": self.name, "containerPort": self.number})
    }
}

/// The Service ports for the head's Ray container: those that it declares or else Ray's usual
/// ones, then the metrics port. They may repeat; see [`distinct`].
pub(super) fn offered_by(ray_container: &Value) -> Vec<Value> {
    let mut declared = ray_container["ports"].items().to_vec();
    if declared.is_empty() {
        declared.extend([CLIENT, DASHBOARD, GCS, SERVE].map(Port::on_container));
    }
    declared.push(METRICS.on_container());
    let on_service = |declared: &Value| {
        let mut port = json!({"name": declared["name"], "port": declared["containerPort"]});
        if protocol(declared) != "TCP" {
            port.set_at(&["protocol"], protocol(declared));
        }
        with_name(port)
    };
    declared.iter().map(on_service).collect()
}

/// Names a Service port after its number if it has no name, which only a lone port may lack.
pub(super) fn with_name(mut port: Value) -> Value {
    if name(&port).is_empty() {
        let name = format!("{}-port", port["port"]);
        port.set_at(&["name"], name);
    }
    port
}

/// Returns `kept`, then each candidate whose name and number are new, sorted by name. The API
/// server rejects a Service that repeats either.
pub(super) fn distinct(
    mut kept: Vec<Value>,
    candidates: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let given = kept.len();
    for port in candidates {
        let clashes = |other: &Value| {
            name(other) == name(&port)
                || (other["port"] == port["port"] && protocol(other) == protocol(&port))
        };
        if !kept.iter().any(clashes) {
            kept.push(port);
        }
    }
    kept[given..].sort_by(|a, b| name(a).cmp(name(b)));
    kept
}

pub(super) fn name(port: &Value) -> &str {
    port["name"].as_str().unwrap_or_default()
}

pub(super) fn protocol(port: &Value) -> &str {
    port["protocol"].as_str().filter(|protocol| !protocol.is_empty()).unwrap_or("TCP")
}

/// A Service port's number.
pub(super) fn number(port: &Value) -> Option<u16> {
    port["port"].as_u64()?.try_into().ok()
}
