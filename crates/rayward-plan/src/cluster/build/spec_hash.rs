//! A fingerprint of what a spec says about its pods.
//!
//! Under `Recreate`, a pod whose hash differs from the spec's is deleted. So the hash of a spec must
//! be the same in every release, and after every client or CRD that rewrites the spec without
//! changing its meaning. Where there is doubt a value does not count: a missed change can be made
//! good by deleting pods, and a needless restart cannot be undone.
//!
//! **The tables below are part of the format.** An entry may be added only for a field that no
//! earlier release could store.

use rayward_api::{Quantity, RayClusterSpec, WorkerGroupSpec};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::json::JsonExt;

const FORMAT: u32 = 1;

const IGNORED_IN_SPEC: &[&str] =
    &["idleSuspend", "idleTerminationOptions", "managedBy", "suspend", "upgradeStrategy"];
const IGNORED_IN_GROUP: &[&str] =
    &["maxReplicas", "minReplicas", "replicas", "scaleStrategy", "suspend"];
/// Storage fields that are not hashed, since they describe the PVC and reach no pod.
const IGNORED_IN_STORAGE: &[&str] = &["accessModes", "deletionPolicy", "size", "storageClassName"];
/// Pod fields that are not hashed, since Kueue edits them when it admits a cluster.
const IGNORED_IN_POD: &[&str] = &["schedulingGates", "tolerations"];

/// Fields where `0`, `false` or `{}` means something other than leaving the field out.
#[rustfmt::skip]
const EMPTY_COUNTS: &[&str] = &[
    "allocateLoadBalancerNodePorts", "allowPrivilegeEscalation", "authOptions",
    "automountServiceAccountToken", "defaultMode", "enableServiceLinks", "fsGroup",
    "gcsFaultToleranceOptions", "headService", "hostUsers", "idleTimeoutSeconds", "labelSelector",
    "mode", "namespaceSelector", "numOfHosts", "podSelector", "runAsGroup", "runAsNonRoot",
    "runAsUser", "terminationGracePeriodSeconds",
];

/// Maps whose keys are the user's text, not fields.
#[rustfmt::skip]
const TEXT_MAPS: &[&str] = &[
    "annotations", "headServiceAnnotations", "labels", "matchLabels", "nodeSelector", "options",
    "rayStartParams", "volumeAttributes",
];
const QUANTITY_MAPS: &[&str] = &["limits", "overhead", "requests"];
const QUANTITIES: &[&str] = &["divisor", "size", "sizeLimit"];

/// What CRDs and Go's encoder fill in, as the enclosing field, the field and its normal value.
const DEFAULTS: &[(&str, &str, &str)] = &[
    ("azureDisk", "cachingMode", "ReadWrite"),
    ("azureDisk", "fsType", "ext4"),
    ("iscsi", "iscsiInterface", "default"),
    ("ports", "protocol", "TCP"),
    ("rbd", "keyring", "/etc/ceph/keyring"),
    ("rbd", "pool", "rbd"),
    ("rbd", "user", "admin"),
    ("resourceFieldRef", "divisor", "0"),
    ("scaleIO", "fsType", "xfs"),
    ("scaleIO", "storageMode", "ThinProvisioned"),
];

/// The format's version, a colon, and the first 128 bits of the normalised spec's SHA-256.
pub(crate) fn spec_hash(spec: &RayClusterSpec) -> String {
    let mut spec = json!(spec);
    remove_ignored(&mut spec);
    hash(spec)
}

/// Hashes what one group says about its pods. Tolerations count here, since they are a reason to
/// roll, and Kueue edits them only while there are no pods.
pub(crate) fn group_hash(group: &WorkerGroupSpec) -> String {
    let WorkerGroupSpec { template, ray_start_params, resources, labels, .. } = group;
    let mut group = json!({
        "template": template, "rayStartParams": ray_start_params, "resources": resources, "labels": labels,
    });
    group.remove_at(&["template", "spec", "schedulingGates"]);
    hash(group)
}

fn hash(spec: Value) -> String {
    let mut spec = normalised("spec", spec);
    spec.sort_all_objects();
    let digest = Sha256::digest(spec.to_string());
    let start = digest.iter().take(16).fold(0, |bits, byte| bits << 8 | u128::from(*byte));
    format!("{FORMAT}:{start:032x}")
}

fn remove_ignored(spec: &mut Value) {
    let from_group = |group: &mut Value| {
        for field in IGNORED_IN_GROUP {
            group.remove_at(&[field]);
        }
        for field in IGNORED_IN_POD {
            group.remove_at(&["template", "spec", field]);
        }
        if group["numOfHosts"] == 1 {
            group.remove_at(&["numOfHosts"]);
        }
    };
    for field in IGNORED_IN_SPEC {
        spec.remove_at(&[field]);
    }
    for field in IGNORED_IN_STORAGE {
        spec.remove_at(&["gcsFaultToleranceOptions", "storage", field]);
    }
    spec.get_mut("headGroupSpec").into_iter().for_each(from_group);
    spec.get_mut("workerGroupSpecs")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(from_group);
}

/// The normal form of the `value` of `field`. A list's elements all stay, however empty.
fn normalised(field: &str, value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| normalised(field, item)).collect(),
        Value::Object(entries) if TEXT_MAPS.contains(&field) => entries.into(),
        Value::Object(entries) if QUANTITY_MAPS.contains(&field) => {
            entries.into_iter().map(|(name, quantity)| (name, amount(quantity))).collect()
        }
        Value::Object(fields) => normalised_fields(field, fields),
        quantity if QUANTITIES.contains(&field) => amount(quantity),
        other => other,
    }
}

fn normalised_fields(parent: &str, fields: Map<String, Value>) -> Value {
    let normal = fields.into_iter().map(|(field, value)| {
        // The strings directly under `resources` are the amounts of a group's Ray resources.
        let value = if parent == "resources" && value.is_string() {
            amount(value)
        } else {
            normalised(&field, value)
        };
        (field, value)
    });
    normal.filter(|(field, value)| counts(parent, field, value)).collect()
}

fn counts(parent: &str, field: &str, value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty() && !DEFAULTS.contains(&(parent, field, text)),
        Value::Array(items) => !items.is_empty(),
        _ if EMPTY_COUNTS.contains(&field) => true,
        Value::Bool(is_on) => *is_on,
        Value::Number(_) => *value != 0,
        Value::Object(fields) => !fields.is_empty(),
    }
}

/// A quantity as a plain decimal, however it was spelt.
fn amount(quantity: Value) -> Value {
    Quantity::deserialize(&quantity).map_or(quantity, |amount| amount.to_f64().to_string().into())
}
