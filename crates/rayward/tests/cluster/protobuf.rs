//! What the API server says in protobuf is read as what it says in JSON.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kube::api::{Patch, PatchParams};
use kube_lifecycle::{ApiError, Cache, Scope, Watch};
use rayward_plan::Pod;
use serde_json::{Value, json};

use crate::rig::{Rig, eventually};

static READ: AtomicUsize = AtomicUsize::new(0);

/// In JSON, and in protobuf.
async fn caches(rig: &Rig<'_>) -> [Cache<Pod>; 2] {
    let counted = |bytes| {
        READ.fetch_add(1, SeqCst);
        Pod::from_protobuf(bytes)
    };
    let scope = Scope::Namespaces([rig.namespace.clone()].into());
    let caches = [Watch::all(), Watch::all().protobuf_as_read_by(counted)]
        .map(|watch| watch.start(rig.client.clone(), &scope));
    for cache in &caches {
        cache.started().await;
    }
    caches
}

/// No scheduler or node touches it.
fn pod(rig: &Rig<'_>) -> Value {
    let owner = json!({"apiVersion": "example.com/v1", "kind": "Owner", "name": "o", "uid": "1", "controller": true, "blockOwnerDeletion": false});
    let container = |name| json!({"name": name, "image": "ray"});
    json!({
        "metadata": {
            "name": "a", "namespace": rig.namespace, "ownerReferences": [owner], "finalizers": ["example.com/keep"],
            "labels": {"ray.io/node-type": "head", "ray.io/empty": "", "app": "x"},
            "annotations": {"rayward.dev/note": "é\n\u{0}\""},
        },
        "spec": {
            "schedulingGates": [{"name": "example.com/gate"}], "restartPolicy": "Never",
            "initContainers": [container("wait")], "containers": [container("ray"), container("logs")],
        },
    })
}

fn status() -> Value {
    let exit = json!({"terminated": {"exitCode": -7, "reason": "OOMKilled", "message": "bye", "finishedAt": "2026-01-02T03:04:05Z"}});
    let waiting = json!({"waiting": {"reason": "CrashLoopBackOff", "message": "later"}});
    let container = |name, state: &Value, last: &Value| json!({"name": name, "image": "", "imageID": "", "ready": false, "restartCount": 3, "state": state, "lastState": last});
    json!({"status": {
        "phase": "Running", "reason": "Evicted", "podIP": "10.0.0.1",
        "conditions": [
            {"type": "Ready", "status": "False", "reason": "ContainersNotReady", "message": "ray"},
            {"type": "PodScheduled", "status": "Unknown"},
            {"type": "Initialized", "status": "True"},
        ],
        "initContainerStatuses": [container("wait", &json!({"terminated": {"exitCode": 0}}), &json!({}))],
        "containerStatuses": [container("logs", &json!({"running": {}}), &json!({})), container("ray", &waiting, &exit)],
    }})
}

/// Waits until both caches show the same version, with this text in it.
async fn assert_alike(caches: &[Cache<Pod>; 2], sign: &str) {
    let shown = async || {
        let (json, protobuf) = (caches[0].all().pop()?, caches[1].all().pop()?);
        let both = [&json, &protobuf].map(|pod| format!("{pod:#?}"));
        (json.meta().resource_version == protobuf.meta().resource_version && both[0].contains(sign))
            .then_some(both)
    };
    let [json, protobuf] = eventually(sign, shown).await;
    assert_eq!(json, protobuf);
}

#[tokio::test]
async fn a_pod_is_the_same_in_answers_watches_and_lists() {
    let rig = Rig::idle().await;
    let (watching, pods) = (caches(&rig).await, rig.api::<k8s_openapi::api::core::v1::Pod>());
    let created = watching[1].create(&pod(&rig)).await.unwrap().object;
    assert_alike(&watching, "node-type=head").await;
    pods.patch_status("a", &PatchParams::default(), &Patch::Merge(status())).await.unwrap();
    assert_alike(&watching, "OOMKilled").await;

    let read = READ.load(SeqCst);
    assert_alike(&caches(&rig).await, "OOMKilled").await;
    assert!(READ.load(SeqCst) > read, "the server sent no protobuf");

    watching[1].delete(&created).await.unwrap();
    assert_alike(&watching, "deletion_timestamp: Some").await;
    let let_go = Patch::Merge(json!({"metadata": {"finalizers": null}}));
    pods.patch("a", &PatchParams::default(), &let_go).await.unwrap();
    eventually("the pod to go", async || watching[1].all().is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_refusal_is_the_same() {
    let rig = Rig::idle().await;
    let mut invalid = pod(&rig);
    invalid["spec"]["restartPolicy"] = "Sometimes".into();
    let mut refusals = Vec::new();
    for cache in caches(&rig).await {
        let Err(ApiError::Refused(status)) = cache.create(&invalid).await else { panic!("made") };
        refusals.push((status.code, status.reason, status.message, status.details.unwrap()));
    }
    assert_eq!(refusals[0].3.causes[0].field, "spec.restartPolicy");
    assert_eq!(refusals[0], refusals[1]);
}
