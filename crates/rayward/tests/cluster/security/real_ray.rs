//! Real Ray under mutual TLS and Kubernetes tokens.

use rayward_sandbox::{Node, Sandbox};
use serde_json::json;

use super::cert_manager;
use crate::rig::{CRDS, RAYWARD, Rig, groups, merged, template, turn_for_real_ray};

#[tokio::test]
async fn ray_runs_a_task_and_refuses_clients_without_a_certificate_or_the_right() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    cert_manager::install_crds(&rig).await;
    rig.start_operator_with(|command| {
        command.arg("--feature-gates=RayClusterMTLS=true");
    });
    let kubectl =
        async |line: &str| rig.kubectl(&line.split(' ').collect::<Vec<_>>()).await.unwrap();
    let account = |name| format!("--serviceaccount={}:{name}", rig.namespace);
    let (nodes, ann) = (account("default"), account("ann"));
    let rule = json!({"apiGroups": ["ray.io"], "resources": ["rayclusters"], "resourceNames": ["demo"], "verbs": ["ray:write"]});
    rig.apply(&super::role("ray-user", &json!([rule]))).await.unwrap();
    for line in [
        "create serviceaccount ann",
        "create serviceaccount bob",
        &format!("create clusterrolebinding ray --clusterrole=system:auth-delegator {nodes}"),
        &format!("create rolebinding ray-user --role=ray-user {nodes} {ann}"),
    ] {
        kubectl(line).await;
    }

    let ray = template(json!({"image": "rayproject/ray:2.61.0"}));
    let spec = json!({"spec": {
        "rayVersion": "2.61.0",
        "tlsOptions": {"enabled": true},
        "authOptions": {"mode": "token", "enableK8sTokenAuth": true},
        "headGroupSpec": {"rayStartParams": {"num-cpus": "0"}, "template": ray},
    }});
    let worker = json!({"replicas": 1, "rayStartParams": {"num-cpus": "1"}, "template": ray});
    rig.create(merged(groups([worker]), spec)).await;
    cert_manager::beside(&rig, async {
        rig.condition("HeadPodReady", "True").await;
        rig.reaches("Running").await;
    })
    .await;

    let (ann, bob) = (kubectl("create token ann").await, kubectl("create token bob").await);
    let client = ["python", "-c", include_str!("client.py"), ann.trim(), bob.trim(), ""];
    let mut client = sandbox.exec(&rig.namespace, &rig.head().await, None, client).await.unwrap();
    let output = client.output().await.unwrap();
    let worker = &rig.workers().await[0];
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!(
            "task on {worker}\ncertificate accepted\nno certificate refused\ntokens 200 403 401\n"
        ),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
