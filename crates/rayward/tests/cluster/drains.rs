//! Evictions, PodDisruptionBudgets and `kubectl drain`, on the real API server.

mod client;
mod real_ray;

use rayward_api::keys;
use rayward_sandbox::{Sandbox, Simulate};
use serde_json::{Value, json};

use crate::rig::{CRDS, RAYWARD, Rig, eventually, groups, merged};

/// Runs `kubectl drain`, which returns when the node is empty.
pub(crate) async fn drain_node(rig: &Rig<'_>, node: &str) {
    let drain = ["drain", node, "--delete-emptydir-data", "--force", "--timeout=5m"];
    rig.kubectl(&drain).await.unwrap();
}

pub(crate) async fn evict(rig: &Rig<'_>, pod: &str) -> Result<String, String> {
    let path = format!("/api/v1/namespaces/{}/pods/{pod}/eviction", rig.namespace);
    let eviction =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}});
    rig.kubectl_with_input(&["create", "--raw", &path, "-f", "-"], &eviction.to_string()).await
}

/// Waits until Kubernetes has counted this many ready pods under the only budget.
pub(crate) async fn budget_covers(rig: &Rig<'_>, pods: usize) {
    let counts = "jsonpath={.items[*].spec.minAvailable} {.items[*].status.currentHealthy}";
    let probe = async || {
        let counts = rig.kubectl(&["get", "pdb", "-o", counts]).await.unwrap();
        (counts == format!("{pods} {pods}")).then_some(())
    };
    eventually("the budget", probe).await;
}

async fn budgets(rig: &Rig<'_>) -> String {
    rig.kubectl(&["get", "pdb", "-o=name"]).await.unwrap()
}

pub(crate) fn protect_for(limit: &str) -> Value {
    json!({"metadata": {"annotations": {keys::PROTECT_FOR: limit}}})
}

fn rolling(cpus: &str) -> Value {
    let strategy = json!({"spec": {"upgradeStrategy": {"type": "RollingUpdate"}}});
    merged(groups([json!({"replicas": 2, "rayStartParams": {"num-cpus": cpus}})]), strategy)
}

#[tokio::test]
async fn an_evicted_workers_successor_does_not_wait_for_it() {
    let rig = Rig::running(json!({})).await;
    let old = rig.workers().await.remove(0);
    rig.simulate(&old, &Simulate::StuckTerminating).await;
    evict(&rig, &old).await.unwrap();
    let both = async || {
        let all =
            rig.kubectl(&["get", "pods", "-l=ray.io/node-type=worker", "-o=name"]).await.unwrap();
        (all.lines().count() == 3).then_some(all)
    };
    assert!(eventually("a successor", both).await.contains(&old));
    rig.simulate(&old, &Simulate::Ready).await;
}

#[tokio::test]
async fn a_users_budget_stalls_a_rolling_update_and_a_surge_ends_the_stall() {
    let rig = Rig::running(rolling("1")).await;
    let old = rig.workers().await;
    let selector = "--selector=ray.io/node-type=worker";
    rig.kubectl(&["create", "pdb", "mine", selector, "--min-available=2"]).await.unwrap();
    budget_covers(&rig, 2).await;
    rig.edit(rolling("2")).await;
    let names_it = |it: &rayward_api::RayClusterStatus| {
        it.conditions
            .iter()
            .any(|it| it.reason == "RollingUpdateStalled" && it.message.contains("budget mine"))
    };
    rig.status_where("a stall that names the budget", names_it).await;
    assert_eq!(rig.workers().await, old);

    rig.edit(json!({"spec": {"upgradeStrategy": {"maxSurge": 1, "maxUnavailable": 0}}})).await;
    rig.condition("WorkersUpToDate", "True").await;
    assert!(rig.workers().await.iter().all(|name| !old.contains(name)));
    assert_eq!(rig.count_writes("delete pods"), 0);
}

#[tokio::test]
async fn our_own_budget_refuses_evictions_but_not_a_rolling_update() {
    let rig = Rig::running(merged(rolling("1"), protect_for("1h"))).await;
    let old = rig.workers().await;
    budget_covers(&rig, 3).await;
    assert!(evict(&rig, &old[0]).await.unwrap_err().contains("disruption budget"));
    rig.edit(rolling("2")).await;
    let is_new = async || rig.workers().await.iter().all(|it| !old.contains(it)).then_some(());
    eventually("new workers", is_new).await;
    rig.edit(json!({"metadata": {"annotations": {keys::PROTECT_FOR: null}}})).await;
    eventually("the budget to go", async || budgets(&rig).await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_drain_ends_with_the_hold_and_no_budget_outlives_the_operator() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator();
    // The head is placed on the second node, and the workers on the first.
    rig.kubectl(&["cordon", "sandbox"]).await.unwrap();
    rig.create(merged(groups([json!({"replicas": 0})]), protect_for("1h"))).await;
    budget_covers(&rig, 1).await;
    rig.kubectl(&["uncordon", "sandbox"]).await.unwrap();
    rig.edit(groups([json!({"replicas": 2})])).await;
    budget_covers(&rig, 3).await;
    drain_node(&rig, "sandbox").await;
    assert!(rig.events("DeletedWorkerPod").await[0].contains("their node is draining"));
    budget_covers(&rig, 3).await;

    // No dashboard answers here, so the head counts as busy to the end.
    rig.kubectl(&["uncordon", "sandbox"]).await.unwrap();
    rig.edit(protect_for("3s")).await;
    drain_node(&rig, "sandbox-2").await;
    assert!(rig.events("HoldExpired").await.iter().any(|it| it.contains("-head-")));
    budget_covers(&rig, 3).await;

    rayward_sandbox::terminate(rig.operator()).unwrap();
    rig.operator().wait().await.unwrap();
    assert_eq!(budgets(&rig).await, "");

    // An operator that is itself being evicted leaves the budget to its successor.
    rig.start_operator_with(|operator| _ = operator.env("RAYWARD_NODE_NAME", "sandbox-2"));
    budget_covers(&rig, 3).await;
    rayward_sandbox::terminate(rig.operator()).unwrap();
    rig.operator().wait().await.unwrap();
    assert_ne!(budgets(&rig).await, "");

    let (code, found) = rig.tool(&["doctor"]).await;
    assert!(code == 1 && found.contains("demo-protect"), "{found}");
    let folder = tempfile::tempdir().unwrap();
    let (code, said) =
        rig.tool(&["unstick", "--yes", "--save-to", folder.path().to_str().unwrap()]).await;
    assert_eq!((code, budgets(&rig).await.as_str()), (0, ""), "{said}");
}
