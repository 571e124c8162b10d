//! Volcano's scheduler, on simulated nodes of two CPUs each.

use rayward_sandbox::Node;
use serde_json::{Value, json};

use super::{folder, sandbox_with};
use crate::proxy::Proxy;
use crate::rig::{CRDS, Rig, cluster, eventually, groups, merged, template};

/// A cluster of three pods with one CPU each.
fn gang() -> Value {
    let pod = template(json!({"resources": {"requests": {"cpu": "1"}}}));
    cluster(merged(
        groups([json!({"template": pod})]),
        json!({"spec": {"headGroupSpec": {"template": pod}}}),
    ))
}

#[tokio::test]
#[ignore = "it needs Volcano's CRDs and its program `scheduler`, in the folder that VOLCANO names"]
async fn a_gang_gets_all_of_its_pods_placed_or_none() {
    let sandbox = sandbox_with("VOLCANO", Node::Simulated, Some(CRDS)).await;
    let mut rig = Rig::on(&sandbox).await;
    rig.kubectl(&["cordon", "sandbox", "sandbox-2"]).await.unwrap();
    let size = json!({"cpu": "2", "memory": "8Gi", "pods": "110"});
    for name in ["sandbox-a", "sandbox-b"] {
        let status = json!({"capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]});
        rig.apply(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status})).await.unwrap();
    }
    let config_folder = tempfile::tempdir().unwrap();
    let config = config_folder.path().join("scheduler.yaml");
    let plugins = ["gang", "predicates", "proportion"].map(|name| json!({"name": name}));
    std::fs::write(
        &config,
        json!({"actions": "enqueue,allocate", "tiers": [{"plugins": plugins}]}).to_string(),
    )
    .unwrap();
    let mut scheduler = sandbox.on_node(folder("VOLCANO").join("scheduler")).unwrap();
    scheduler.arg("--scheduler-conf").arg(config);
    let _scheduler = scheduler
        .arg("--kubeconfig")
        .arg(sandbox.kubeconfig())
        .arg("--leader-elect=false")
        .spawn()
        .unwrap();
    // Volcano's controller, which does not run here, would open the queue.
    let open = [
        "patch",
        "queue/default",
        "--subresource=status",
        "--type=merge",
        r#"-p={"status":{"state":"Open"}}"#,
    ];
    eventually("the default queue", async || rig.kubectl(&open).await.ok()).await;
    Proxy::start(&rig).await.restart_operator(&mut rig, &["--batch-scheduler=volcano"]);

    rig.apply(&gang()).await.unwrap();
    rig.reaches("Running").await;
    rig.submit("train", json!({"rayClusterSpec": gang()["spec"]})).await;
    let refusal = ["get", "podgroup/ray-train-pg", "-o=jsonpath={.status.conditions[*].type}"];
    eventually("a refusal", async || {
        rig.kubectl(&refusal).await.ok().filter(|it| it == "Unschedulable")
    })
    .await;
    let nodes = ["get", "pods", "-l=ray.io/cluster!=demo", "-o=jsonpath={.items[*].spec.nodeName}"];
    assert_eq!(
        rig.kubectl(&nodes).await.unwrap().trim(),
        "",
        "one CPU is free, and the job needs three"
    );

    rig.edit(json!({"spec": {"suspend": true}})).await;
    rig.is("train", "Running/RUNNING").await;
    rig.edit(json!({"spec": {"suspend": false}})).await;
    rig.reaches("Provisioning").await;
    rig.kubectl(&["delete", "rayjob/train"]).await.unwrap();
    rig.reaches("Running").await;
}
