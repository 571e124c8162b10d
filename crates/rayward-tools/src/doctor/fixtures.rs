//! Made-up clusters for tests, in which it is noon on 1 January 2026 and the namespace is `ml`.
#![allow(clippy::unwrap_used, clippy::missing_panics_doc, reason = "this is test code")]

use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};

use super::diagnoser::Diagnoser;
use super::finding::DoctorFinding;
use super::shell::Shell;
use super::snapshot::{Fact, Namespace, Object, Snapshot};

const EVIDENCE: [&str; 11] = [
    "Node",
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
    "Service",
    "EndpointSlice",
    "RayService",
];

/// Gives the time so many seconds before noon.
pub fn ago(seconds: i64) -> Timestamp {
    Timestamp::constant(1_767_268_800, 0) - SignedDuration::from_secs(seconds)
}

/// Makes an object.
/// `id` is `[GROUP/]Kind/name`, and its name is also its UID.
pub fn object(id: &str, patch: Value) -> Value {
    let (kind, name) = id.rsplit_once('/').unwrap();
    let (group, kind) = kind.split_once('/').unwrap_or(("", kind));
    let metadata =
        json!({"namespace": "ml", "name": name, "uid": name, "creationTimestamp": ago(9000)});
    merged(json!({"group": group, "kind": kind, "metadata": metadata}), patch)
}

/// Makes an object that was deleted so many seconds ago, and has these finalizers.
pub fn deleted(id: &str, seconds: i64, finalizers: &[&str]) -> Value {
    object(id, json!({"metadata": {"deletionTimestamp": ago(seconds), "finalizers": finalizers}}))
}

/// Applies a JSON merge patch.
#[expect(clippy::needless_pass_by_value, reason = "callers pass literals")]
pub fn merged(mut target: Value, patch: Value) -> Value {
    json_patch::merge(&mut target, &patch);
    target
}

pub(super) fn snapshot(objects: &[Value]) -> Snapshot {
    let mut seen = Snapshot { now: ago(0), complete: EVIDENCE.into(), ..Snapshot::default() };
    for object in objects {
        let [group, kind] = ["group", "kind"].map(|key| object[key].as_str().unwrap());
        let resource = Arc::new(ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind)));
        if kind == "Namespace" {
            let object = merged(object.clone(), json!({"metadata": {"namespace": null}}));
            let namespace = Namespace::read(&resource, &object);
            seen.namespaces
                .get_or_insert_default()
                .insert(namespace.object.name.clone(), namespace);
            continue;
        }
        seen.objects.push(Object::read(&resource, &object["metadata"]));
        for fact in Fact::read(kind, object) {
            seen.add(fact);
        }
    }
    seen
}

pub(super) fn diagnose(seen: &Snapshot) -> Vec<DoctorFinding> {
    let shell = Shell { program: "rayward", flags: Vec::new() };
    Diagnoser::new(seen, SignedDuration::from_mins(5), &shell).explain_all()
}

/// Diagnoses a cluster that holds these objects.
pub fn findings(objects: &[Value]) -> Vec<DoctorFinding> {
    diagnose(&snapshot(objects))
}
