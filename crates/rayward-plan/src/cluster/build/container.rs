//! A container, carried as JSON.

use serde_json::{Value, json};

use crate::json::JsonExt;

/// One container of a pod that is being built.
pub(crate) struct Container(pub(crate) Value);

impl Container {
    pub(crate) fn has_env(&self, name: &str) -> bool {
        self.0["env"].named(name).is_some()
    }

    /// Appends a variable. Kubernetes lets the last entry of a name win, so this beats the user's.
    pub(crate) fn force_env(&mut self, variable: Value) {
        self.0.push_at(&["env"], variable);
    }

    /// Appends a variable, unless the user set one of that name.
    pub(crate) fn default_env(&mut self, variable: Value) {
        if !variable["name"].as_str().is_some_and(|name| self.has_env(name)) {
            self.force_env(variable);
        }
    }

    pub(super) fn mount_at(&self, path: &str) -> Option<&Value> {
        let is_at_path = |mount: &&Value| {
            mount["mountPath"].as_str().map(|at| at.trim_end_matches('/')) == Some(path)
        };
        self.0["volumeMounts"].items().iter().find(is_at_path)
    }

    pub(super) fn mount(&mut self, mount: Value) {
        self.0.push_at(&["volumeMounts"], mount);
    }

    /// The limit on a resource, or else the request for it.
    pub(super) fn limit_or_request(&self, resource: &str) -> Option<&Value> {
        ["limits", "requests"]
            .iter()
            .map(|side| &self.0["resources"][side][resource])
            .find(|amount| !amount.is_null())
    }

    /// Copies those of `fields` that `other` has.
    pub(super) fn inherit(&mut self, other: &Self, fields: &[&str]) {
        for field in fields {
            if let Some(value) = other.0.get(field) {
                self.0.set_at(&[field], value.clone());
            }
        }
    }
}

/// A variable with a literal value.
pub(crate) fn env(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

/// A variable that holds a field of the pod.
pub(super) fn field_env(name: &str, field_path: &str) -> Value {
    json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": field_path}}})
}

/// A variable that holds a label of the pod.
pub(super) fn label_env(name: &str, label: &str) -> Value {
    field_env(name, &format!("metadata.labels['{label}']"))
}

/// Requests that equal the limits, so that a container of ours never lowers the pod's QoS class.
pub(super) fn guaranteed(cpu: &str, memory: &str) -> Value {
    let amounts = json!({"cpu": cpu, "memory": memory});
    json!({"limits": amounts, "requests": amounts})
}
