//! Wedges within one namespace.

use serde_json::{Value, json};

use super::{HOLD, config_map, delete, doctor, finds, fix, report};
use crate::rig::{Rig, cluster, eventually, merged, template};

pub(super) async fn nothing_stuck(rig: &Rig<'_>) {
    rig.apply(&config_map("calm", &[HOLD])).await.unwrap();
    let output = doctor(rig, &[]).await;
    let expected = format!("No problem found in namespace {}.\n", rig.namespace);
    assert_eq!(
        (output.status.code(), str::from_utf8(&output.stdout).unwrap()),
        (Some(0), &*expected)
    );
    assert_eq!(finds(rig, &["cm/calm"], "notDeleted").await.0, "ConfigMap");
    for (target, complaint) in [
        ("cm/absent", "there is no configmaps/absent"),
        ("namespace/absent", "there is no namespace absent"),
        ("gadget/x", "no kind gadget"),
    ] {
        let output = doctor(rig, &[target]).await;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(complaint), "{output:?}");
    }
}

pub(super) async fn lost_node(rig: &Rig<'_>) {
    let lost = json!({"conditions": [{"type": "Ready", "status": "Unknown"}]});
    let node =
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "lost"}, "status": lost});
    rig.apply(&node).await.unwrap();
    rig.apply(&config_map("owner", &[])).await.unwrap();
    let uid = rig.kubectl(&["get", "cm/owner", "-o", "jsonpath={.metadata.uid}"]).await.unwrap();
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid, "blockOwnerDeletion": true});
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim",
        "metadata": {"name": "data", "ownerReferences": [owner]},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "user", "annotations": {"sandbox.rayward.dev/simulate": "stuck-terminating"}},
        "spec": {"nodeName": "lost", "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]},
    });
    rig.apply(&claim).await.unwrap();
    rig.apply(&merged(template(json!({})), pod)).await.unwrap();

    delete(rig, &["cm/owner", "--cascade=foreground"]).await;
    let (_, in_use) = finds(rig, &["cm/owner"], "inUse").await;
    assert_eq!(in_use["blockers"][0]["subject"]["name"], "user", "{in_use}");

    delete(rig, &["namespace", &rig.namespace]).await;
    let (path, finding) = finds(rig, &[], "nodeLost").await;
    assert_eq!(
        path,
        "Namespace > ConfigMap > Finalizer > PersistentVolumeClaim > Finalizer > Pod > Node"
    );
    fix(rig, &finding).await;
    eventually("the pod to go", async || rig.pods("").await.is_empty().then_some(())).await;
}

pub(super) async fn controller(rig: &Rig<'_>) {
    rig.create(json!({"metadata": {"finalizers": ["ray.io/gcs-ft-redis-cleanup-finalizer"]}}))
        .await;
    delete(rig, &["raycluster/demo"]).await;
    let (path, missing) = finds(rig, &[], "controllerMissing").await;
    assert_eq!(path, "RayCluster > Finalizer");
    let unstick = format!("rayward unstick rayclusters.ray.io/demo -n {}", rig.namespace);
    assert_eq!(missing["fixes"][0]["command"], unstick);
    assert!(
        missing["evidence"].to_string().contains("kubectl-client-side-apply added it"),
        "{missing}"
    );

    let labels = json!({"app": "operator"});
    let pod = merged(
        template(json!({"image": "kuberay/operator:v1.7.0"})),
        json!({"metadata": {"labels": labels}}),
    );
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "operator"},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    });
    rig.apply(&deployment).await.unwrap();
    let (_, barred) = finds(rig, &[], "controllerStuck").await;
    assert!(barred["evidence"].to_string().contains("no role lets"), "{barred}");

    let account = format!("--serviceaccount={}:default", rig.namespace);
    rig.kubectl(&["create", "role", "op", "--verb=update", "--resource=rayclusters"])
        .await
        .unwrap();
    rig.kubectl(&["create", "rolebinding", "op", "--role=op", &account]).await.unwrap();
    finds(rig, &["--patience=1h"], "controllerSlow").await;
    finds(rig, &["--patience=0s"], "controllerStuck").await;

    rig.kubectl(&["scale", "deployment/operator", "--replicas=0"]).await.unwrap();
    let (_, stopped) = finds(rig, &[], "controllerMissing").await;
    let scale = format!("kubectl scale deployment/operator --replicas=1 -n {}", rig.namespace);
    assert_eq!(stopped["fixes"][0]["command"], scale);
    assert!(rig.writes().is_empty());
}

pub(super) async fn narrow_rights(rig: &Rig<'_>) {
    let metadata = json!({"name": "key", "finalizers": [HOLD]});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"k": "hunter2"}});
    rig.apply(&secret).await.unwrap();
    delete(rig, &["secret/key"]).await;
    let readable = "--resource=secrets,deployments";
    rig.kubectl(&["create", "role", "look", "--verb=list", readable]).await.unwrap();
    rig.kubectl(&["create", "rolebinding", "look", "--role=look", "--user=tenant"]).await.unwrap();
    let flag = format!("--kubeconfig={}", rig.kubeconfig_as("tenant").await.display());
    let flags = [flag.as_str(), "--patience=0"];
    eventually("the role", async || {
        (doctor(rig, &flags).await.status.code() == Some(1)).then_some(())
    })
    .await;

    let (path, finding) = finds(rig, &flags, "controllerUnknown").await;
    assert_eq!(path, "Secret > Finalizer");
    assert!(finding["fixes"][0]["command"].as_str().unwrap().ends_with(&flag), "{finding}");
    let tree = String::from_utf8(doctor(rig, &flags).await.stdout).unwrap();
    for part in ["Could not read (forbidden): ", " nodes,", "deployments.apps in other namespaces"]
    {
        assert!(tree.contains(part) && !tree.contains("hunter2"), "{tree}");
    }
}

pub(super) async fn stray_cluster_and_old_crd(rig: &Rig<'_>) {
    let labels = json!({"ray.io/originated-from-crd": "RayService", "ray.io/originated-from-cr-name": "shop"});
    rig.create(json!({"metadata": {"labels": labels}})).await;
    let spec = json!({"rayClusterConfig": cluster(json!({}))["spec"], "rayClusterDeletionDelaySeconds": 3600});
    let service = json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "shop"}, "spec": spec});
    rig.apply(&service).await.unwrap();
    // No operator runs here, which is a finding of its own after a while.
    let findings = async || -> Value {
        let all = report(&doctor(rig, &["-o", "json"]).await)["findings"].take();
        all.as_array().unwrap().iter().filter(|it| it["cause"] != "notObserved").cloned().collect()
    };
    assert_eq!(findings().await, json!([]));
    let long_ago = "rayward.dev/retired-at=2020-01-01T00:00:00Z";
    rig.kubectl(&["annotate", "raycluster/demo", long_ago]).await.unwrap();
    fix(rig, &finds(rig, &[], "strayCluster").await.1).await;

    let field = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/suspend";
    let patch = json!([{"op": "remove", "path": field}]).to_string();
    rig.kubectl(&["patch", "crd/raycronjobs.ray.io", "--type=json", "-p", &patch]).await.unwrap();
    let (_, outdated) = finds(rig, &[], "outdatedCrd").await;
    assert_eq!(outdated["evidence"], json!(["raycronjobs.ray.io lacks spec.suspend"]));
    fix(rig, &outdated).await;
    assert_eq!(findings().await, json!([]));

    let spec = json!({"holderIdentity": "gone", "renewTime": "2020-01-01T00:00:00.000000Z"});
    let metadata = json!({"name": rayward_api::keys::LEASE});
    let lease = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": spec});
    rig.apply(&lease).await.unwrap();
    finds(rig, &[], "operatorNotRunning").await;
    delete(rig, &["lease", rayward_api::keys::LEASE]).await;
}
