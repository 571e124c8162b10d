//! A container, carried as JSON.

use serde_json::{Value, json};

use crate::json::JsonExt;

/// The fields of a `securityContext` that confine a container, or name its user.
const CONFINING: [&str; 6] = [
    "appArmorProfile",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "seLinuxOptions",
    "seccompProfile",
];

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
    pub(crate) fn inherit(&mut self, other: &Self, fields: &[&str]) {
        for field in fields {
            if let Some(value) = other.0.get(field) {
                self.0.set_at(&[field], value.clone());
            }
        }
    }

    /// Copies the restrictions in the `securityContext` of `other`, but none of its privileges.
    /// This container then meets any Pod Security Standard that `other` meets.
    pub(crate) fn confine_like(&mut self, other: &Self) {
        let context = &other.0["securityContext"];
        for (field, value) in context.fields() {
            let forbids = field == "allowPrivilegeEscalation" && *value == false;
            if forbids || (CONFINING.contains(&field.as_str()) && value["type"] != "Unconfined") {
                self.0.set_at(&["securityContext", field], value.clone());
            }
        }
        if let Some(dropped) = context["capabilities"].get("drop") {
            self.0.set_at(&["securityContext", "capabilities", "drop"], dropped.clone());
        }
    }

    /// Appends the container to a list of a pod's spec. If the template has one of the same name
    /// there, the two are merged in its place, and the template's fields win.
    pub(crate) fn add_to(mut self, pod_spec: &mut Value, list: &str) {
        let mut all = pod_spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        let Some(own) = all.find(|it| it["name"] == self.0["name"]) else {
            return pod_spec.push_at(&[list], self.0);
        };
        if !own["command"].items().is_empty() {
            self.0.remove_at(&["args"]);
        }
        for (field, value) in own.fields() {
            let key = match field.as_str() {
                "env" => "name",
                "volumeMounts" => "mountPath",
                // Go's encoder writes `resources: {}` for a container that has none.
                _ if *value == json!({}) || *value == json!([]) => continue,
                _ => {
                    self.0.set_at(&[field], value.clone());
                    continue;
                }
            };
            let is_ours_alone = |ours: &&Value| value.items().iter().all(|it| it[key] != ours[key]);
            let ours = self.0[field].items().iter().filter(is_ours_alone);
            let entries: Value = ours.chain(value.items()).cloned().collect();
            self.0.set_at(&[field], entries);
        }
        *own = self.0;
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
