//! Mutual TLS and network policies, under the rights that the chart gives for them.

pub(crate) mod cert_manager;
mod real_ray;

use k8s_openapi::api::core::v1::{Pod, Secret};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::ListParams;
use serde_json::{Value, json};

use crate::rig::{Rig, eventually, groups};

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/helm/rayward/rules");

fn role(name: &str, rules: &Value) -> Value {
    json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": name}, "rules": rules})
}

async fn with_gate(gate: &str, rules: &str) -> Rig<'static> {
    let mut rig = Rig::idle().await;
    let read = |file| std::fs::read_to_string(format!("{RULES}/{file}.yaml")).unwrap();
    let rules = serde_saphyr::from_str(&["watched", rules].map(read).concat()).unwrap();
    rig.apply(&role("operator", &rules)).await.unwrap();
    let bind = ["create", "rolebinding", "operator", "--role=operator", "--user=operator"];
    rig.kubectl(&bind).await.unwrap();
    let kubeconfig = rig.kubeconfig_as("operator").await;
    rig.start_operator_with(|command| {
        command.env("KUBECONFIG", kubeconfig).arg(format!("--feature-gates={gate}=true"));
    });
    rig
}

async fn says(rig: &Rig<'_>, kind: &str, reason: &str) {
    rig.status_where(reason, |status| {
        status.conditions.iter().any(|it| it.type_ == kind && it.reason == reason)
    })
    .await;
}

#[tokio::test]
async fn pods_wait_for_cert_manager_and_its_secrets_go_with_the_cluster() {
    let rig = with_gate("RayClusterMTLS", "mtls").await;
    rig.create(json!({"spec": {"tlsOptions": {"enabled": true}}})).await;
    let failure = rig.condition("ChildFailure", "True").await.message;
    assert!(failure.contains("has no kind Issuer in cert-manager.io/v1"), "{failure}");
    cert_manager::install_crds(&rig).await;
    says(&rig, "TLSReady", "NotIssued").await;
    assert_eq!(rig.count_writes("create pods"), 0);

    let secrets = async || {
        let ours = ListParams::default().labels("ray.io/cluster=demo");
        rig.api::<Secret>().list(&ours).await.unwrap().items
    };
    cert_manager::beside(&rig, async {
        rig.reaches("Running").await;
        for name in rig.workers().await {
            let ip = json!(rig.api::<Pod>().get(&name).await.unwrap().status.unwrap().pod_ip);
            eventually("the worker's address in its Certificate", async || {
                let certificates = cert_manager::api(&rig, "Certificate");
                let spec =
                    certificates.get("ray-worker-cert-demo").await.unwrap().data["spec"].take();
                spec["ipAddresses"].as_array()?.contains(&ip).then_some(())
            })
            .await;
        }
        says(&rig, "TLSReady", "Issued").await;
        eventually("three Secrets with owners and keys", async || {
            let is_whole = |it: &&Secret| it.owner_references().len() == 1 && it.data.is_some();
            (secrets().await.iter().filter(is_whole).count() == 3).then_some(())
        })
        .await;
    })
    .await;

    rig.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    eventually("the Secrets to go", async || secrets().await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn policies_follow_the_spec_and_no_pod_starts_without_its_own() {
    let rig = with_gate("RayClusterNetworkPolicy", "network-policy").await;
    let policies = async || {
        let all = rig.api::<NetworkPolicy>().list(&ListParams::default()).await.unwrap();
        all.iter().map(ResourceExt::name_any).collect::<Vec<_>>()
    };
    let egress_to = |cidr: &str| {
        // The server drops what is empty here, and fills in the protocol.
        let to = json!([{"ipBlock": {"cidr": cidr, "except": []}}, {"podSelector": {"matchLabels": {}}}]);
        let rules =
            json!([{"to": to, "ports": [{"port": 53}]}, {"to": [], "ports": [{"port": 443}]}]);
        json!({"spec": {"networkPolicy": {"worker": {"egressRules": rules}}}})
    };
    rig.create(egress_to("no network")).await;
    assert_eq!(rig.condition("ChildFailure", "True").await.reason, "FailedToCreateNetworkPolicy");
    rig.condition("HeadPodReady", "True").await;
    assert_eq!(rig.workers().await, [""; 0]);

    rig.edit(egress_to("10.0.0.0/8")).await;
    rig.reaches("Running").await;
    says(&rig, "NetworkPolicyReady", "Applied").await;
    assert_eq!(rig.count_writes("update networkpolicies"), 0);

    let open = r#"{"spec": {"ingress": [{}]}}"#;
    rig.kubectl(&["patch", "networkpolicy", "demo-head", "--type=merge", "-p", open])
        .await
        .unwrap();
    eventually("the edit to be undone", async || {
        let policy = rig.api::<NetworkPolicy>().get("demo-head").await.unwrap();
        policy.spec?.ingress?.pop()?.from
    })
    .await;

    rig.edit(groups([json!({"groupName": "large"})])).await;
    let renamed = async || (policies().await == ["demo-head", "demo-workers-large"]).then_some(());
    eventually("the new group's policy alone", renamed).await;
    rig.edit(json!({"spec": {"networkPolicy": null}})).await;
    eventually("the policies to go", async || policies().await.is_empty().then_some(())).await;
}
