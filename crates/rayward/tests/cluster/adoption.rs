//! Children without an owner, as a restore or `--cascade=orphan` leaves them. The API server polices
//! owner references as OpenShift's does, and the operator has the chart's rights alone.

use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{CRDS, RAYWARD, Rig, cluster, eventually};
use crate::security::cert_manager;

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/helm/rayward/rules");

async fn listed(rig: &Rig<'_>, kinds: &str, selector: &str) -> Vec<Value> {
    let list = rig.kubectl(&["get", kinds, "-l", selector, "-o", "json"]).await.unwrap();
    serde_json::from_value(serde_json::from_str::<Value>(&list).unwrap()["items"].take()).unwrap()
}

#[tokio::test]
async fn the_charts_rights_suffice_for_mtls_and_for_every_adoption() {
    let sandbox = rayward_sandbox::Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    cert_manager::install_crds(&rig).await;
    let read = |name| std::fs::read_to_string(format!("{RULES}/{name}.yaml")).unwrap();
    let rules: Value = serde_saphyr::from_str(&["watched", "mtls"].map(read).concat()).unwrap();
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "chart"}, "rules": rules});
    rig.apply(&role).await.unwrap();
    rig.kubectl(&["create", "rolebinding", "chart", "--role=chart", "--user=chart"]).await.unwrap();
    let pull = r#"{"imagePullSecrets": [{"name": "registry"}]}"#;
    rig.kubectl(&["patch", "serviceaccount", "default", "-p", pull]).await.unwrap();
    let kubeconfig = rig.kubeconfig_as("chart").await;
    rig.start_operator_with(|it| {
        it.env("KUBECONFIG", kubeconfig).arg("--feature-gates=RayClusterMTLS=true");
    });

    let spec = json!({"spec": {"enableInTreeAutoscaling": true, "tlsOptions": {"enabled": true}, "headGroupSpec": {"enableIngress": true}}});
    let kinds =
        "pods,services,serviceaccounts,roles,rolebindings,ingresses,issuers,certificates,secrets";
    let all_are_owned = async || {
        let children = listed(&rig, kinds, "ray.io/cluster=demo").await;
        children.iter().all(|it| it["metadata"]["ownerReferences"].is_array()).then_some(children)
    };
    cert_manager::beside(&rig, async {
        rig.create(spec.clone()).await;
        rig.reaches("Running").await;
        let children = eventually("owners", all_are_owned).await;
        assert_eq!(children[0]["spec"]["imagePullSecrets"], json!([{"name": "registry"}]));

        rig.kubectl(&["delete", "raycluster", "demo", "--cascade=orphan"]).await.unwrap();
        rig.apply(&cluster(spec)).await.unwrap();
        assert_eq!(eventually("the adoptions", all_are_owned).await.len(), children.len());
    })
    .await;
}

#[tokio::test]
async fn a_restored_job_removes_its_restored_children_and_runs() {
    let (mut original, mut restored) = tokio::join!(Rig::idle(), Rig::idle());
    let _proxy = Proxy::start_operator(&mut original).await;
    original.submit("train", json!({"submissionMode": "K8sJobMode"})).await;
    let cluster = original.is("train", "Running").await.ray_cluster_name.unwrap();
    for mut object in listed(&original, "jobs,rayclusters,rayjobs", "!none").await {
        let stored = object["metadata"].take();
        object["metadata"] = json!({"name": stored["name"], "labels": stored["labels"], "annotations": stored["annotations"]});
        if object["kind"] == "Job" {
            object["spec"]["manualSelector"] = true.into();
        }
        restored.kubectl_with_input(&["create", "-f", "-"], &object.to_string()).await.unwrap();
    }

    let _proxy = Proxy::start_operator(&mut restored).await;
    assert_ne!(restored.is("train", "Running").await.ray_cluster_name.unwrap(), cluster);
    let children = listed(&restored, "jobs,rayclusters", "!none").await;
    let owners: Vec<_> =
        children.iter().map(|it| &it["metadata"]["ownerReferences"][0]["name"]).collect();
    assert_eq!(owners, ["train"; 2]);
}
