//! The autoscaler example on real Ray: scaling, idleness, a rolling update and the token.

use std::process::{Output, Stdio};

use rayward_api::RayCluster;
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::rig::{CRDS, RAYWARD, Rig, eventually, merged, turn_for_real_ray};

const EXAMPLE: &str = include_str!("../../../../examples/raycluster-autoscaler.yaml");

/// The head has no CPU, so this waits for a worker.
const ONE_TASK: &str = "
import os, ray
print('ran on', ray.get(ray.remote(lambda: os.environ['RAY_CLOUD_INSTANCE_ID']).remote()))
";

/// Keeps both workers busy, and checks each result, until both are of the new template.
const WORKLOAD: &str = "
import os, time, ray

@ray.remote
def square(n: int) -> tuple[int, str, str]:
    time.sleep(0.5)
    return n * n, os.environ.get('EDITION', 'old'), os.environ['RAY_CLOUD_INSTANCE_ID']

ray.init(log_to_driver=False)
print('started', flush=True)
updated: set[str] = set()
done = 0
while len(updated) < 2:
    numbers = range(done, done + 4)
    for n, (result, edition, pod) in zip(numbers, ray.get([square.remote(n) for n in numbers])):
        assert result == n * n
        if edition == 'new':
            updated.add(pod)
    done += len(numbers)
print(done, 'tasks', flush=True)
";

async fn start(sandbox: &Sandbox, spec: Value) -> Rig<'_> {
    let mut rig = Rig::on(sandbox).await;
    rig.start_operator();
    let example = serde_saphyr::from_str(EXAMPLE).unwrap();
    let cluster = merged(
        example,
        json!({"metadata": {"name": "demo"}, "spec": {"autoscalerOptions": {"idleTimeoutSeconds": 1}}}),
    );
    let mut patch = json!({});
    patch["spec"] = spec;
    rig.apply(&merged(cluster, patch)).await.unwrap();
    rig.reaches("Running").await;
    rig
}

async fn on_head(rig: &Rig<'_>, argv: &[&str]) -> Command {
    let argv = ["timeout", "300"].iter().chain(argv);
    rig.sandbox.exec(&rig.namespace, &rig.head().await, None, argv).await.unwrap()
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into_owned()
}

async fn scales_from_zero_and_back(rig: &Rig<'_>) {
    assert_eq!(rig.workers().await, [""; 0]);
    let output = on_head(rig, &["python", "-c", ONE_TASK]).await.output().await.unwrap();
    assert!(text(&output).contains("ran on demo-cpu-worker-"), "{}", text(&output));
    rig.status_where("no workers wanted", |status| status.desired_worker_replicas == 0).await;
    eventually("no workers", async || rig.workers().await.is_empty().then_some(())).await;
}

async fn runs_autoscaler_v2(rig: &Rig<'_>) -> bool {
    let log = rig.kubectl(&["logs", &rig.head().await, "-c", "autoscaler"]).await.unwrap();
    log.contains("Update instance")
}

async fn refuses_a_client_without_the_token(rig: &Rig<'_>) {
    let list = ["ray", "job", "list", "--address=http://demo-head-svc:8265"];
    let without =
        [["env", "-u", "RAY_AUTH_TOKEN", "RAY_AUTH_MODE=disabled"].as_slice(), &list].concat();
    let refused = on_head(rig, &without).await.output().await.unwrap();
    assert!(
        !refused.status.success() && text(&refused).contains("token is missing"),
        "{}",
        text(&refused)
    );
    let served = on_head(rig, &list).await.output().await.unwrap();
    assert!(served.status.success(), "{}", text(&served));
}

async fn patch_group(rig: &Rig<'_>, field: &str, value: Value) {
    let patch =
        json!([{"op": "add", "path": format!("/spec/workerGroupSpecs/0/{field}"), "value": value}]);
    rig.kubectl(&["patch", "raycluster/demo", "--type=json", "-p", &patch.to_string()])
        .await
        .unwrap();
}

async fn rolls_under_load(rig: &Rig<'_>) {
    patch_group(rig, "minReplicas", json!(2)).await;
    rig.status_where("two workers", |status| status.ready_worker_replicas == 2).await;
    let (head, old) = (rig.head().await, rig.workers().await);
    let mut driver = on_head(rig, &["python", "-c", WORKLOAD]).await;
    let mut driver = driver.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
    assert_eq!(lines.next_line().await.unwrap().as_deref(), Some("started"));

    patch_group(
        rig,
        "template/spec/containers/0/env",
        json!([{"name": "EDITION", "value": "new"}]),
    )
    .await;
    rig.reaches("Updating").await;
    rig.condition("WorkersUpToDate", "True").await;
    assert!(driver.wait().await.unwrap().success(), "a task failed");
    while let Some(line) = lines.next_line().await.unwrap() {
        println!("{line}");
    }
    assert!(rig.workers().await.iter().all(|worker| !old.contains(worker)));
    assert_eq!((rig.head().await, rig.reaches("Running").await.restarts), (head, Some(0)));
}

async fn end_when_idle(rig: &Rig<'_>, policy: &str) {
    rig.edit(json!({"spec": {"idleTerminationOptions": {"timeoutSeconds": 1, "policy": policy}}}))
        .await;
}

#[tokio::test]
async fn real_rays_autoscalers_scale_from_zero_and_back_roll_under_load_and_end_idle_clusters() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let first = async {
        let v1 = json!({"autoscalerOptions": {"version": "v1"}, "idleTerminationOptions": null});
        let rig = start(&sandbox, v1).await;
        scales_from_zero_and_back(&rig).await;
        assert!(!runs_autoscaler_v2(&rig).await);
        refuses_a_client_without_the_token(&rig).await;
        rig.kubectl(&["delete", "raycluster/demo"]).await.unwrap();

        let rig = start(&sandbox, json!({})).await;
        end_when_idle(&rig, "Suspend").await;
        rig.reaches("Suspended").await;
        assert_eq!(rig.pods("").await, [""; 0]);
    };
    let second = async {
        let rig = start(&sandbox, json!({})).await;
        scales_from_zero_and_back(&rig).await;
        assert!(runs_autoscaler_v2(&rig).await);
        rolls_under_load(&rig).await;

        end_when_idle(&rig, "Delete").await;
        rig.events("IdleTermination").await;
        let is_gone = async || {
            rig.api::<RayCluster>().get_opt("demo").await.unwrap().is_none()
                && rig.pods("").await.is_empty()
        };
        eventually("the cluster to go", async || is_gone().await.then_some(())).await;
    };
    tokio::join!(Box::pin(first), Box::pin(second));
}
