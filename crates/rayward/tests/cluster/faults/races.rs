//! Someone else acts between two of the operator's looks, or during one of its writes.

use kube::ResourceExt;
use kube::api::{DeleteParams, PostParams};
use rayward_api::{RayCluster, RayJob};
use serde_json::{Value, json};

use super::stage::{FaultFixture, KUBERAYS_FINALIZER, SUBJECT};
use crate::proxy::{Call, Mischief, Target};
use crate::rig::{eventually, groups, merged};
use crate::specs::{cluster_spec, is_settled, job_spec, object, service_spec};

impl FaultFixture {
    async fn settles(&self) {
        eventually("everything to settle", async || {
            let all = self.rig.everything().await;
            all.iter().all(|it| is_settled(it, &all)).then_some(())
        })
        .await;
    }

    fn trap(&self, label: &str, mischief: Mischief) {
        self.proxy.trap.set(Target { label: label.to_owned(), nth: 1 }, mischief);
    }

    async fn adopts(&self, child: &str) {
        let owner = ["get", child, "-o=jsonpath={.metadata.ownerReferences[0].name}"];
        let is_ours = async || (self.rig.kubectl(&owner).await.unwrap() == SUBJECT).then_some(());
        eventually("the adoption", is_ours).await;
    }

    async fn springs(&self) {
        eventually("the request", async || self.proxy.trap.has_sprung().then_some(())).await;
    }
}

#[tokio::test]
async fn wishes_that_were_taken_back_before_the_operator_looked_cost_no_pod() {
    let stage = FaultFixture::set(Vec::new()).await;
    stage.create("RayCluster", SUBJECT, &cluster_spec(2, None)).await;
    stage.settles().await;
    let (rig, pods) = (&stage.rig, stage.rig.pods("").await);
    stage.proxy.watches.stall("rayclusters");
    rig.edit(json!({"spec": {"suspend": true}})).await;
    rig.edit(groups([json!({"scaleStrategy": {"workersToDelete": rig.workers().await}})])).await;
    rig.edit(merged(groups([json!({"replicas": 3})]), json!({"spec": {"suspend": false}}))).await;
    stage.proxy.watches.resume();
    stage.settles().await;
    let now = rig.pods("").await;
    assert!(now.len() == 4 && pods.iter().all(|pod| now.contains(pod)), "{pods:?} {now:?}");
}

#[tokio::test]
async fn no_head_starts_on_a_pinned_storage_namespace_while_the_ledger_cannot_be_listed() {
    let mut stage = FaultFixture::set(Vec::new()).await;
    stage.proxy.trap.set_for_all("list-secrets", Mischief::Refuse(503));
    stage.restart_operator().await;
    let pinned = json!({"gcsFaultToleranceOptions": {"externalStorageNamespace": "pinned"}});
    stage.create("RayCluster", SUBJECT, &merged(cluster_spec(0, Some(&stage.redis)), pinned)).await;
    eventually("the cluster to say what it waits for", async || {
        let cluster = stage.rig.api::<RayCluster>().get(SUBJECT).await.unwrap();
        json!(cluster.status).to_string().contains("to list the ledger").then_some(())
    })
    .await;
    assert_eq!(stage.rig.pods("").await, [""; 0]);
    stage.proxy.trap.clear();
    stage.settles().await;
}

#[tokio::test]
async fn finalizers_that_come_and_go_during_our_patch_are_left_as_they_are() {
    let stage = FaultFixture::set(Vec::new()).await;
    stage.trap("patch-rayclusters", Mischief::Hold);
    stage.create("RayCluster", SUBJECT, &cluster_spec(0, Some(&stage.redis))).await;
    stage.springs().await;
    stage
        .rig
        .edit(json!({"metadata": {"finalizers": ["example.com/new", KUBERAYS_FINALIZER]}}))
        .await;
    stage.proxy.trap.clear();
    let left = eventually("KubeRay's finalizer to go", async || {
        let finalizers =
            stage.rig.api::<RayCluster>().get(SUBJECT).await.unwrap().finalizers().to_vec();
        finalizers.iter().all(|it| it != KUBERAYS_FINALIZER).then_some(finalizers)
    });
    assert_eq!(left.await, ["example.com/new"]);
}

#[tokio::test]
async fn replicas_that_the_autoscaler_sets_during_our_write_are_kept() {
    let stage = FaultFixture::set(Vec::new()).await;
    let config = |most: u8| {
        let spec = groups([json!({"replicas": 1, "maxReplicas": most})])["spec"].take();
        service_spec(&merged(
            merged(cluster_spec(0, None), spec),
            json!({"enableInTreeAutoscaling": true}),
        ))
    };
    stage.create("RayService", SUBJECT, &config(5)).await;
    stage.settles().await;
    stage.trap("patch-rayclusters", Mischief::Hold);
    stage.edit("RayService", &json!({"spec": config(9)})).await;
    stage.springs().await;
    let name = stage.rig.kubectl(&["get", "rayclusters", "-o", "name"]).await.unwrap();
    let scale = r#"[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 3}]"#;
    stage.rig.kubectl(&["patch", name.trim(), "--type=json", "-p", scale]).await.unwrap();
    stage.proxy.trap.clear();
    let group = eventually("the new bound", async || {
        let all = stage.rig.everything().await;
        let mut groups = all.iter().map(|it| &it["spec"]["workerGroupSpecs"][0]);
        groups.find(|group| group["maxReplicas"] == 9).cloned()
    });
    assert_eq!(group.await["replicas"], 3);
}

#[tokio::test]
async fn a_head_that_lands_after_its_cluster_has_gone_leaves_no_keys() {
    let stage = FaultFixture::set(Vec::new()).await;
    stage.trap("create-pods", Mischief::Hold);
    stage.create("RayCluster", SUBJECT, &cluster_spec(0, Some(&stage.redis))).await;
    stage.springs().await;
    stage.delete("RayCluster", SUBJECT).await;
    stage.rig.declines_to_pay(SUBJECT).await;
    stage.proxy.trap.clear();
    eventually("the head", async || stage.proxy.storage_namespaces().pop_first()).await;
    eventually("the keys to go", async || (stage.redis.count_keys() == 0).then_some(())).await;
}

#[tokio::test]
async fn a_conflict_is_not_taken_for_a_deletion_or_for_a_name_in_use() {
    let stage = FaultFixture::set(Vec::new()).await;
    stage.trap("create-rayclusters", Mischief::Refuse(409));
    stage.create("RayJob", SUBJECT, &job_spec(&cluster_spec(0, None))).await;
    let notes = stage.rig.events("FailedToCreateRayCluster").await;
    assert_eq!(notes, ["refused by the proxy"]);
    stage.settles().await;

    stage.trap("delete-rayclusters", Mischief::Refuse(409));
    stage.edit("RayJob", &json!({"spec": {"suspend": true}})).await;
    stage.springs().await;
    stage.settles().await;
}

#[tokio::test]
async fn an_edit_that_admission_answers_with_a_conflict_is_tried_again() {
    let stage = FaultFixture::set(Vec::new()).await;
    stage.create("RayCluster", SUBJECT, &cluster_spec(0, None)).await;
    stage.settles().await;
    let head = stage.rig.kubectl(&["get", "pods", "-o=name"]).await.unwrap();
    stage.trap("patch-pods", Mischief::Refuse(409));
    let disown = r#"--patch={"metadata":{"ownerReferences":null}}"#;
    stage.rig.kubectl(&["patch", head.trim(), "--type=merge", disown]).await.unwrap();
    assert_eq!(stage.rig.events("FailedToUpdatePod").await, ["refused by the proxy"]);
    stage.adopts(head.trim()).await;
}

#[tokio::test]
async fn an_edit_of_an_unwatched_claim_that_someone_overtakes_is_tried_again() {
    let stage =
        FaultFixture::set(vec!["--feature-gates=GCSFaultToleranceEmbeddedStorage=true"]).await;
    let rocksdb = json!({"gcsFaultToleranceOptions": {"backend": "rocksdb", "storage": {"deletionPolicy": "DeleteWithCluster"}}});
    stage.create("RayCluster", SUBJECT, &merged(cluster_spec(0, None), rocksdb)).await;
    stage.settles().await;
    let (rig, claim) = (&stage.rig, "pvc/demo-gcs-pvc");
    stage.trap("patch-persistentvolumeclaims", Mischief::Hold);
    let disown = r#"--patch={"metadata":{"labels":null,"ownerReferences":null}}"#;
    rig.kubectl(&["patch", claim, "--type=merge", disown]).await.unwrap();
    stage.springs().await;
    rig.kubectl(&["annotate", claim, "example.com/first=yes"]).await.unwrap();
    stage.proxy.trap.clear();
    stage.adopts(claim).await;
}

#[tokio::test]
async fn a_namespace_that_is_slow_to_go_fails_no_job_and_is_not_asked_for_pods_again() {
    let stage = FaultFixture::set(Vec::new()).await;
    let rig = &stage.rig;
    stage.create("RayJob", SUBJECT, &job_spec(&cluster_spec(0, None))).await;
    let cluster = object("RayCluster", "plain", &cluster_spec(1, None));
    rig.api_of("RayCluster").create(&PostParams::default(), &cluster).await.unwrap();
    stage.settles().await;
    let policy = policy_that_spares_the_parents(&rig.namespace).to_string();
    rig.kubectl_with_input(&["create", "--validate=false", "-f", "-"], &policy).await.unwrap();
    let rehearsal = DeleteParams::default().dry_run();
    let is_refused = async || rig.api_of("RayJob").delete(SUBJECT, &rehearsal).await.err();
    eventually("the policy", is_refused).await;

    rig.kubectl(&["delete", "namespace", &rig.namespace, "--wait=false"]).await.unwrap();
    let refused = || {
        stage.proxy.count(|it| {
            it.label() == "create-pods" && !it.has_succeeded() && it.name.starts_with("plain-head")
        })
    };
    eventually("a refusal", async || (refused() > 0).then_some(())).await;
    let status = async || rig.api::<RayJob>().get(SUBJECT).await.unwrap().status.unwrap();
    // The namespace's own controller may have been quicker.
    drop(
        rig.api_of("RayCluster")
            .delete(&status().await.ray_cluster_name.unwrap(), &DeleteParams::default())
            .await,
    );
    let has_asked = |call: &Call| {
        call.label() == "rehearse-events"
            || (call.name == "demo-head-svc" && call.verb == "create" && !call.has_succeeded())
    };
    let has_decided =
        async || (stage.proxy.count(has_asked) > 0 || status().await.failed > 0).then_some(());
    eventually("the job's pass", has_decided).await;
    for _ in 0..3 {
        rig.reconcile_all("rayclusters").await;
    }
    assert_eq!((status().await.failed, refused()), (0, 1));
}

fn policy_that_spares_the_parents(namespace: &str) -> Value {
    let rule = json!({"apiGroups": ["ray.io"], "apiVersions": ["*"], "operations": ["DELETE"], "resources": ["*"]});
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}});
    let policy = json!({
        "matchConstraints": {"resourceRules": [rule], "namespaceSelector": selector},
        "validations": [{"expression": format!("!(oldObject.metadata.name in ['{SUBJECT}', 'plain'])")}],
    });
    let binding = json!({"policyName": namespace, "validationActions": ["Deny"]});
    let items = [("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)].map(|(kind, spec)| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": namespace}, "spec": spec})
    });
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}
