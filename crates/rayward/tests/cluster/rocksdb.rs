//! The claim of the RocksDB backend, under the real garbage collector.

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use kube::ResourceExt;
use serde_json::{Value, json};

use crate::rig::{Rig, eventually};

const CLAIM: &str = "demo-gcs-pvc";

async fn with_the_gate_on() -> Rig<'static> {
    let mut rig = Rig::idle().await;
    rig.start_operator_with(|command| {
        command.arg("--feature-gates=GCSFaultToleranceEmbeddedStorage=true");
    });
    rig
}

fn policy(policy: &str) -> Value {
    let options = json!({"backend": "rocksdb", "storage": {"deletionPolicy": policy}});
    json!({"spec": {"gcsFaultToleranceOptions": options}})
}

async fn claim(rig: &Rig<'_>) -> Option<PersistentVolumeClaim> {
    rig.api().get_opt(CLAIM).await.unwrap()
}

/// In the foreground, so that the garbage collector has finished when this returns.
async fn delete_cluster(rig: &Rig<'_>) {
    rig.kubectl(&["delete", "raycluster", "demo", "--cascade=foreground"]).await.unwrap();
}

#[tokio::test]
async fn the_claim_stays_or_goes_as_the_latest_policy_says() {
    let rig = with_the_gate_on().await;
    rig.create(policy("DeleteWithCluster")).await;
    rig.reaches("Running").await;
    let made = claim(&rig).await.unwrap();
    assert_eq!(made.owner_references().len(), 1);

    rig.edit(policy("Retain")).await;
    rig.reaches("Running").await;
    delete_cluster(&rig).await;
    let kept = claim(&rig).await.unwrap();
    assert_eq!((kept.uid(), &kept.metadata.deletion_timestamp), (made.uid(), &None));

    // A namesake that names no policy takes the data up, and leaves it retained.
    rig.create(json!({"spec": {"gcsFaultToleranceOptions": {"backend": "rocksdb"}}})).await;
    rig.reaches("Running").await;
    assert_eq!(claim(&rig).await.unwrap().owner_references(), []);
    rig.edit(policy("DeleteWithCluster")).await;
    rig.reaches("Running").await;
    assert_eq!(claim(&rig).await.unwrap().uid(), made.uid());
    delete_cluster(&rig).await;
    eventually("the claim to go", async || claim(&rig).await.is_none().then_some(())).await;
}

#[tokio::test]
async fn a_claim_without_the_label_is_adopted_once_no_other_controller_owns_it() {
    let rig = with_the_gate_on().await;
    let uid = rig.kubectl(&["get", "sa", "default", "-o=jsonpath={.metadata.uid}"]).await.unwrap();
    let owner = json!({"apiVersion": "v1", "kind": "ServiceAccount", "name": "default", "uid": uid, "controller": true});
    let existing = json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": CLAIM, "ownerReferences": [owner]},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    rig.apply(&existing).await.unwrap();
    rig.create(policy("DeleteWithCluster")).await;
    let failure = rig.condition("ChildFailure", "True").await;
    assert!(
        failure.reason == "FailedToCreatePVC" && failure.message.contains("claimName"),
        "{failure:?}"
    );
    assert_eq!(rig.pods("ray.io/node-type=head").await, [""; 0]);

    let disown = r#"{"metadata": {"ownerReferences": null}}"#;
    rig.kubectl(&["patch", "pvc", CLAIM, "--type=merge", "-p", disown]).await.unwrap();
    rig.reaches("Running").await;
    assert_eq!(claim(&rig).await.unwrap().owner_references()[0].kind, "RayCluster");
}
