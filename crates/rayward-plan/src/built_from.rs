//! Keeps a Service or a Route as its template describes it.
//!
//! An annotation records what the object was last built from. Only a change to that is written, so
//! edits by other controllers stay.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::json::JsonExt;
use crate::parent::annotation;
use crate::{Child, Part, Write};

const BUILT_FROM: &str = "rayward.dev/built-from";
const FORMAT: u32 = 1;
/// The condition that names a child which cannot be updated to match the spec.
pub(crate) const CHILD_OUTDATED: &str = "ChildOutdated";
pub(crate) const NEEDS_RECREATION: &str = "ServiceNeedsRecreation";

/// How a stored object differs from its template.
pub(crate) enum Drift {
    None,
    Patch(Write),
    /// It cannot be patched to match. The message says why, and what to do.
    Outdated(String),
}

impl Drift {
    pub(crate) fn write(self) -> Option<Write> {
        if let Self::Patch(write) = self { Some(write) } else { None }
    }
}

/// The value of the [`BUILT_FROM`] annotation. This is a stored format.
#[derive(PartialEq, Serialize, Deserialize)]
struct BuiltFrom {
    version: u32,
    digest: String,
    /// The keys that were set, so that one which leaves the template is removed.
    labels: Vec<String>,
    annotations: Vec<String>,
    spec: Vec<String>,
}

impl BuiltFrom {
    fn of(model: &Value) -> Self {
        let mut editable = editable(model);
        editable.sort_all_objects();
        let digest = Sha256::digest(editable.to_string());
        let start = digest.iter().take(8).fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        let keys = |part: &Value| part.fields().map(|(key, _)| key.clone()).collect();
        Self {
            version: FORMAT,
            digest: format!("{start:016x}"),
            labels: keys(&editable["metadata"]["labels"]),
            annotations: keys(&editable["metadata"]["annotations"]),
            spec: keys(&editable["spec"]),
        }
    }

    fn stamp(&self, service: &mut Value) {
        service.set_at(&["metadata", "annotations", BUILT_FROM], json!(self).to_string());
    }
}

pub(crate) fn stamped(model: &Value) -> Value {
    let mut service = model.clone();
    BuiltFrom::of(model).stamp(&mut service);
    service
}

pub(crate) fn drift(part: Part, child: &Child, model: &Value) -> Drift {
    let (metadata, today) = (&child.metadata, BuiltFrom::of(model));
    let stored = annotation(metadata, BUILT_FROM).and_then(|text| serde_json::from_str(text).ok());
    let Some(stored) = stored.filter(|it: &BuiltFrom| it.version == FORMAT) else {
        return take_over(part, child, model, &today);
    };
    if let Some(cause) = address_conflict(&child.spec(), &model["spec"]) {
        return outdated(child, cause);
    }
    if stored.digest == today.digest {
        return Drift::None;
    }
    let mut patch = editable(model);
    for (part, keys) in [("labels", &stored.labels), ("annotations", &stored.annotations)] {
        for key in keys {
            patch.default_at(&["metadata", part, key], Value::Null);
        }
    }
    for key in &stored.spec {
        patch.default_at(&["spec", key], Value::Null);
    }
    today.stamp(&mut patch);
    Drift::Patch(Write::patch(part, metadata, patch).because("its template changed"))
}

/// Starts tracking an object that lacks our annotation. It may have been edited by hand, so its
/// spec is never overwritten. It does get the annotations that it lacks, since they may be what
/// keeps a load balancer private.
fn take_over(part: Part, child: &Child, model: &Value, today: &BuiltFrom) -> Drift {
    let mut patch = Value::Null;
    for (key, value) in model["metadata"]["annotations"].fields() {
        if annotation(&child.metadata, key).is_none() {
            patch.set_at(&["metadata", "annotations", key], value.clone());
        }
    }
    let differs = |(key, value): (&String, &Value)| {
        annotation(&child.metadata, key).is_some_and(|stored| value != stored)
    };
    let mut annotations = model["metadata"]["annotations"].fields();
    let conflict =
        annotations.any(differs).then_some("has an annotation that differs from its template");
    match conflict.or_else(|| spec_conflict(&child.spec(), &model["spec"])) {
        None => today.stamp(&mut patch),
        Some(cause) if patch.is_null() => return outdated(child, cause),
        Some(_) => {}
    }
    Drift::Patch(Write::patch(part, &child.metadata, patch))
}

fn spec_conflict(stored: &Value, wanted: &Value) -> Option<&'static str> {
    let lacks_port = |has: &Value, wants: &Value| {
        let has = |port: &Value| has["ports"].items().iter().any(|it| it["port"] == port["port"]);
        !wants["ports"].items().iter().all(has)
    };
    // The API server fills in defaults, and Go clients write unset fields as empty ones.
    let differs = |(key, value): (&String, &Value)| {
        let is_set = value.as_str().is_some_and(|it| !it.is_empty()) || !value.items().is_empty();
        is_set && !["ports", "clusterIP", "clusterIPs"].contains(&&**key) && stored[key] != *value
    };
    if service_type(stored) != service_type(wanted) {
        Some("has a type that differs from its template")
    } else if lacks_port(stored, wanted) {
        Some("lacks a port of its template")
    } else if lacks_port(wanted, stored) {
        Some("has a port that its template lacks")
    } else if wanted.fields().any(differs) {
        Some("has a spec that differs from its template")
    } else {
        address_conflict(stored, wanted)
    }
}

/// Explains why a Service needs another `clusterIP`, which no patch may change. Rayward does not
/// delete the Service for that, since its replacement could be rejected.
fn address_conflict(stored: &Value, wanted: &Value) -> Option<&'static str> {
    let fixed = wanted["clusterIP"].as_str().filter(|ip| !["", "None"].contains(ip));
    if stored["clusterIP"] == "None" && service_type(wanted) != "ClusterIP" {
        Some("is headless, so Kubernetes cannot give it another type")
    } else if fixed.is_some_and(|ip| stored["clusterIP"] != ip) {
        Some("has a clusterIP that differs from its template, and Kubernetes cannot change that")
    } else {
        None
    }
}

fn service_type(spec: &Value) -> &str {
    spec["type"].as_str().filter(|name| !name.is_empty()).unwrap_or("ClusterIP")
}

fn outdated(service: &Child, cause: &str) -> Drift {
    let name = service.metadata.name.as_deref().unwrap_or_default();
    Drift::Outdated(format!(
        "Service {name} {cause}; run `kubectl delete service {name}` to have it recreated from the spec"
    ))
}

/// Returns the part of a Service that is patched. Its address cannot change, and its selector is
/// patched separately.
fn editable(model: &Value) -> Value {
    let mut service = model.clone();
    service.remove_at(&["metadata", "ownerReferences"]);
    for field in ["selector", "clusterIP", "clusterIPs"] {
        service.remove_at(&["spec", field]);
    }
    service
}
