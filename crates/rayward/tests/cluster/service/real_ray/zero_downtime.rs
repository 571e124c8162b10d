//! Upgrades behind the stable Service, with fault tolerance on a real Redis.

use std::collections::BTreeSet;

use kube::ResourceExt;
use rayward_api::RayCluster;
use rayward_api::service::RayServiceStatus;
use rayward_sandbox::{Target, Version};
use serde_json::json;

use super::stage::{self, EXAMPLES, ServeFixture};

#[tokio::test]
async fn no_request_fails_through_updates_bad_images_and_a_killed_operator() {
    let (_turn, sandbox) = stage::sandbox().await;
    let mut stage = ServeFixture::new(&sandbox, "rayservice.yaml").await;
    let ray = Version::RAY.to_string();
    stage.rig.kubectl(&["apply", "-f", &format!("{EXAMPLES}/redis.yaml")]).await.unwrap();
    stage.rig.start_operator_on_node(&[]);
    let durable = json!({"gcsFaultToleranceOptions": {"redisAddress": "redis:6379"}});
    stage.apply(json!({"excludeHeadPodFromServeSvc": true, "rayClusterConfig": durable})).await;
    let (namespace, name) = (stage.rig.namespace.clone(), "greeter-serve-svc".to_owned());
    stage.start_client(&Target::Service { namespace, name, port: 8000 }).await;
    let first = stage.settled().await;
    only_keys_of(&stage, &first).await;
    stage.serves("the worker's answers", |answer| answer.pod.contains("-worker-")).await;
    assert_eq!(stage.rig.pods("ray.io/serve=true").await, stage.rig.workers().await);

    let config = stage.manifest["spec"]["serveConfigV2"].as_str().unwrap().replace("Hello", "Hi");
    stage.apply(json!({"serveConfigV2": config})).await;
    stage.serves("the new greeting", |answer| answer.greeting == "Hi").await;
    assert_eq!(stage.settled().await.uid(), first.uid());
    assert_eq!(stage.report("Config update"), ["1"]);

    stage.release("2", &ray).await;
    stage.serves("release 2", |answer| answer.release == "2").await;
    assert_eq!(stage.report("Upgrade"), ["1", "2"]);

    // These come while the first cluster waits for its deletion. From here on a head serves alone, which starts sooner.
    let spec = &mut stage.manifest["spec"];
    spec["excludeHeadPodFromServeSvc"] = false.into();
    spec["rayClusterConfig"]["workerGroupSpecs"] = json!([]);
    spec["rayClusterConfig"]["headGroupSpec"]["rayStartParams"]["num-cpus"] = "1".into();
    let mut abandoned = None;
    for release in ["bad", "worse", "worst"] {
        stage.release(release, "missing").await;
        abandoned = Some(pending_reaches(&stage, abandoned, "ImagePullBackOff").await);
    }
    let status = stage.status_where("the status", |_| true).await;
    let application = &status.active_service_status.application_statuses["greeter"];
    assert_eq!(application.status.as_deref(), Some("RUNNING"));
    stage.release("3", &ray).await;
    stage.serves("release 3", |answer| answer.release == "3").await;
    assert_eq!(stage.report("Three images that never start, then a good one"), ["2", "3"]);

    // The second cluster's deletion is still to come, too.
    stage.release("4", &ray).await;
    let has_head = async || {
        let heads = stage.rig.pods("ray.io/node-type=head").await;
        let pending = pending(&stage.status_where("the status", |_| true).await)?;
        heads.iter().any(|head| head.starts_with(&pending)).then_some(pending)
    };
    let last = stage.until("the pending cluster's head", has_head).await;
    stage.kill_operator().await;
    assert!(stage.sample(100).await.iter().all(|answer| answer.release == "3"));
    assert_eq!(proxied_deployments(&stage), 0);
    stage.rig.start_operator_on_node(&["--use-kubernetes-proxy"]);
    stage.serves("release 4", |answer| answer.release == "4").await;
    assert_ne!(proxied_deployments(&stage), 0);

    let remaining = stage.settled().await;
    assert_eq!(remaining.name_any(), last, "the new operator finishes what the old one began");
    only_keys_of(&stage, &remaining).await;
    stage.serves("the last greeting", |answer| answer.greeting == "Hi").await;
    assert_eq!(stage.report("Upgrade with the operator killed, and cleanup"), ["3", "4"]);
}

fn pending(status: &RayServiceStatus) -> Option<String> {
    status.pending_service_status.ray_cluster_name.clone()
}

/// Waits for a pending cluster other than `previous` to reach the phase, and gives its name.
async fn pending_reaches(
    stage: &ServeFixture<'_>,
    previous: Option<String>,
    phase: &str,
) -> String {
    let probe = async || {
        let is_new = |status: &_| pending(status).is_some() && pending(status) != previous;
        let name = pending(&stage.status_where("a new pending cluster", is_new).await)?;
        let status = stage.rig.api::<RayCluster>().get_opt(&name).await.unwrap()?.status?;
        (status.phase? == phase).then_some(name)
    };
    stage.until(phase, probe).await
}

/// Waits until all of Ray's keys in Redis are this cluster's, and there are some.
async fn only_keys_of(stage: &ServeFixture<'_>, cluster: &RayCluster) {
    let probe = async || {
        let list = ["redis-cli", "--raw", "KEYS", "RAY*@*"];
        let mut command =
            stage.rig.sandbox.exec(&stage.rig.namespace, "redis", None, list).await.unwrap();
        let keys = String::from_utf8(command.output().await.unwrap().stdout).unwrap();
        let owners: BTreeSet<_> = keys.lines().filter_map(|key| key.split('@').next()).collect();
        owners.into_iter().eq([format!("RAY{}", cluster.uid()?)]).then_some(())
    };
    stage.until("one cluster's keys", probe).await;
}

/// How many Serve configs Ray has accepted by way of the API server.
fn proxied_deployments(stage: &ServeFixture<'_>) -> usize {
    stage.accepted_writes("/proxy/api/serve/applications").len()
}
