//! The incremental upgrade and its rollback, through Traefik.

use std::fs::File;

use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, ResourceExt};
use rayward_sandbox::{Target, Version};
use serde_json::{Value, json};
use tokio::process::Child;

use super::stage::{self, ServeFixture};
use crate::rig::Rig;

const GATEWAY_CRDS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/service/gateway-crds.yaml");
/// In percentage points. Traefik takes backends in turn, not at random, so only the ends of a sample are off.
const TOLERANCE: usize = 1;

#[tokio::test]
async fn traffic_follows_the_route_there_and_back_and_no_request_fails() {
    let (_turn, sandbox) = stage::sandbox().await;
    let mut stage = ServeFixture::new(&sandbox, "rayservice-incremental.yaml").await;
    let ray = Version::RAY.to_string();
    let _traefik = start_traefik(&stage.rig).await;
    stage.rig.start_operator_on_node(&[]);
    stage
        .apply(json!({"upgradeStrategy": {"clusterUpgradeOptions": {"intervalSeconds": 3}}}))
        .await;
    stage.start_client(&Target::Node { port: 80 }).await;
    let first = stage.settled().await.name_any();
    stage.serves("an autoscaled worker's answers", |answer| answer.pod.contains("-worker-")).await;

    stage.release("2", &ray).await;
    let mut share = follow(&mut stage, &first, 0, |share| share >= 50).await;
    assert!(share < 100, "nothing is left to roll back");
    assert_eq!(stage.report("Half an upgrade"), ["1", "2"]);

    stage.release("1", &ray).await;
    share = follow(&mut stage, &first, share, |share| share == 0).await;
    assert_eq!(stage.settled().await.name_any(), first);
    stage.report("Rollback");

    stage.release("3", &ray).await;
    follow(&mut stage, &first, share, |share| share == 100).await;
    assert_ne!(stage.settled().await.name_any(), first);
    stage.serves("release 3", |answer| answer.release == "3").await;
    assert_eq!(stage.report("Whole upgrade"), ["1", "3"]);
}

/// Measures the split at each step, until the share that is routed away from `old` meets the goal.
///
/// The operator is dead during each measurement. That holds the step however slow the machine is, and shows that any step survives a restart.
async fn follow(
    stage: &mut ServeFixture<'_>,
    old: &str,
    mut share: usize,
    goal: fn(usize) -> bool,
) -> usize {
    while !goal(share) {
        let has_moved = async || (routed_away(&stage.rig, old).await != share).then_some(());
        stage.until("the next step", has_moved).await;
        stage.kill_operator().await;
        // Traefik takes a moment to follow the route, so a sample may have to be repeated.
        let probe = async || {
            let routed = routed_away(&stage.rig, old).await;
            let sample = stage.sample(100).await;
            let measured = sample.iter().filter(|answer| !answer.pod.starts_with(old)).count();
            println!(
                "        routed to the new cluster: {routed}%, answered by it: {measured} of 100"
            );
            (measured.abs_diff(routed) <= TOLERANCE).then_some(routed)
        };
        share = stage.until("traffic to follow the route", probe).await;
        stage.rig.start_operator_on_node(&[]);
    }
    share
}

/// The percentage of traffic that the HTTPRoute sends elsewhere than to this cluster.
async fn routed_away(rig: &Rig<'_>, cluster: &str) -> usize {
    let kind = GroupVersionKind::gvk("gateway.networking.k8s.io", "v1", "HTTPRoute");
    let routes = Api::<DynamicObject>::namespaced_with(
        rig.client.clone(),
        &rig.namespace,
        &ApiResource::from_gvk(&kind),
    );
    let route = routes.get("gradual-httproute").await.unwrap().data;
    let backends = route["spec"]["rules"][0]["backendRefs"].as_array().unwrap();
    let weight = |backend: &Value| usize::try_from(backend["weight"].as_u64().unwrap()).unwrap();
    let others = backends.iter().filter(|it| it["name"] != format!("{cluster}-serve-svc"));
    100 * others.map(weight).sum::<usize>() / backends.iter().map(weight).sum::<usize>()
}

/// Installs the Gateway API, and serves the class `traefik` on the node's port 80.
async fn start_traefik(rig: &Rig<'_>) -> Child {
    rig.kubectl(&["apply", "-f", GATEWAY_CRDS]).await.unwrap();
    let established = ["wait", "--for=condition=Established", "--timeout=2m", "-f", GATEWAY_CRDS];
    rig.kubectl(&established).await.unwrap();
    let class = json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "GatewayClass",
        "metadata": {"name": "traefik"},
        "spec": {"controllerName": "traefik.io/gateway-controller"},
    });
    rig.apply(&class).await.unwrap();

    let log = File::create(rig.sandbox.log_folder().join("traefik.log")).unwrap();
    let mut traefik =
        rig.sandbox.on_node(rayward_sandbox::traefik_program().await.unwrap()).unwrap();
    traefik.args([
        "--providers.kubernetesgateway",
        "--entrypoints.web.address=:80",
        "--global.checknewversion=false",
    ]);
    traefik.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
}
