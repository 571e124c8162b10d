//! Gang schedulers and Kueue. None of them runs here: the tests read what they would read, and make
//! the edits that they would make. `neighbours` runs the real ones.

mod gangs;
mod kueue;

use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, merged};

/// A namespace whose operator has these flags, and a fake in Ray's place.
async fn operated(flags: &[&str]) -> Rig<'static> {
    let mut rig = Rig::idle().await;
    Proxy::start(&rig).await.restart_operator(&mut rig, flags);
    rig
}

/// Installs a CRD that takes any fields.
async fn install_crd(rig: &Rig<'_>, kind: &str, group: &str, version: &str) {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    });
    rig.apply(&crd).await.unwrap();
}

fn job(patch: Value) -> Value {
    let spec = json!({"entrypoint": "true", "shutdownAfterJobFinishes": true, "rayClusterSpec": cluster(json!({}))["spec"]});
    merged(
        json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "train"}, "spec": spec}),
        patch,
    )
}

/// `object` is as kubectl names it, such as `rayjob/train`.
pub(crate) async fn patch(rig: &Rig<'_>, object: &str, patch: Value) {
    rig.kubectl(&["patch", object, "--type=merge", "-p", &patch.to_string()]).await.unwrap();
}

/// Waits until what a JSONPath finds in an object, or in all of a kind, reads so.
pub(crate) async fn shows(rig: &Rig<'_>, object: &str, path: &str, expected: &str) {
    let output = format!("-o=jsonpath={{{path}}}");
    eventually(&format!("{path} of {object} to be {expected:?}"), async || {
        rig.kubectl(&["get", object, &output]).await.ok().filter(|found| found == expected)
    })
    .await;
}
