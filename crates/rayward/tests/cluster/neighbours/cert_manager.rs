//! Mutual TLS on real Ray, with cert-manager's certificates.

use rayward_sandbox::Node;
use serde_json::json;

use super::{apply_when_served, sandbox_with};
use crate::rig::{CRDS, Rig, groups, merged, template, turn_for_real_ray};
use crate::scheduling::shows;

#[tokio::test]
#[ignore = "it needs cert-manager, in the folder that CERT_MANAGER names"]
async fn real_ray_runs_under_its_certificates_and_they_go_with_the_cluster() {
    let _turn = turn_for_real_ray().await;
    let sandbox = sandbox_with("CERT_MANAGER", Node::Process, Some(CRDS)).await;
    let mut rig = Rig::on(&sandbox).await;
    let issuer = json!({"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": {"name": "mine"}, "spec": {"selfSigned": {}}});
    apply_when_served(&rig, &issuer).await;
    rig.start_operator_on_node(&["--feature-gates=RayClusterMTLS=true"]);

    let ray = template(json!({"image": "rayproject/ray:2.61.0"}));
    let head = json!({"rayStartParams": {"num-cpus": "0"}, "template": ray});
    let worker = json!({"replicas": 1, "rayStartParams": {"num-cpus": "1"}, "template": ray});
    let spec = json!({"spec": {"tlsOptions": {"enabled": true}, "headGroupSpec": head}});
    rig.create(merged(groups([worker]), spec)).await;
    // The second worker has an address that the first certificate lacks.
    for _ in 0..2 {
        let head = rig.reaches("Running").await.head.pod_name.unwrap();
        let task =
            "import ray, socket; print(ray.get(ray.remote(lambda: socket.gethostname()).remote()))";
        let said = rig.kubectl(&["exec", &head, "--", "python", "-c", task]).await.unwrap();
        let worker = rig.workers().await.remove(0);
        assert!(said.contains(&worker), "{said}");
        rig.kubectl(&["delete", "pod", &worker]).await.unwrap();
    }
    assert_eq!(rig.condition("TLSReady", "True").await.reason, "Issued");

    rig.kubectl(&["delete", "raycluster/demo"]).await.unwrap();
    shows(&rig, "certificates,issuers,secrets", ".items[*].metadata.name", "mine").await;
}
