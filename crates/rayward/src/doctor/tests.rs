//! Diagnoses of made-up clusters, in which it is noon and the namespace is `ml`.

mod chains;
mod controllers;
mod ray;
mod text;

use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};

use super::case::Case;
use super::finding::Finding;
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

fn ago(seconds: i64) -> Timestamp {
    "2026-01-01T12:00:00Z".parse::<Timestamp>().unwrap() - SignedDuration::from_secs(seconds)
}

/// `id` is `[GROUP/]Kind/name`, and its name is also its UID.
fn object(id: &str, patch: Value) -> Value {
    let (kind, name) = id.rsplit_once('/').unwrap();
    let (group, kind) = kind.split_once('/').unwrap_or(("", kind));
    let metadata =
        json!({"namespace": "ml", "name": name, "uid": name, "creationTimestamp": ago(9000)});
    merged(json!({"group": group, "kind": kind, "metadata": metadata}), patch)
}

fn deleted(id: &str, seconds: i64, finalizers: &[&str]) -> Value {
    object(id, json!({"metadata": {"deletionTimestamp": ago(seconds), "finalizers": finalizers}}))
}

#[expect(clippy::needless_pass_by_value, reason = "callers pass literals")]
fn merged(mut target: Value, patch: Value) -> Value {
    json_patch::merge(&mut target, &patch);
    target
}

fn snapshot(objects: &[Value]) -> Snapshot {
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

fn diagnose(seen: &Snapshot) -> Vec<Finding> {
    let shell = Shell { program: "rayward", flags: Vec::new() };
    Case::new(seen, SignedDuration::from_mins(5), &shell).explain_all()
}

/// Such as `web:Deleting(example.com/hold:ControllerMissing)`.
fn outline(findings: &[Finding]) -> String {
    let one = |it: &Finding| {
        let below = outline(&it.blockers);
        let below = if below.is_empty() { below } else { format!("({below})") };
        format!("{}:{:?}{below}", it.subject.name, it.cause)
    };
    findings.iter().map(one).collect::<Vec<_>>().join(" ")
}

fn outline_of(objects: &[Value]) -> String {
    outline(&diagnose(&snapshot(objects)))
}
