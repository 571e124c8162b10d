//! Disruptions on real Ray. `--nocapture` shows what each cost, and `PEER_OPERATOR` names another
//! operator's binary to measure in Rayward's place.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rayward_api::{RayJob, keys};
use rayward_sandbox::{Forward, Node, Sandbox, Target, Version};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Child;

use super::client::SteadyClient;
use super::{budget_covers, drain_node, evict, protect_for};
use crate::rig::{CRDS, RAYWARD, Rig, cluster, groups, merged, template, turn_for_real_ray};

/// Starts a task on the worker of each group that has the highest index, and says how each ended.
/// The tasks outlast the 30 seconds that Ray and Kubernetes allow by default.
const DRIVER: &str = r#"
import ray, time
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as On
ray.init()
node_of = {n["NodeManagerAddress"]: n["NodeID"] for n in ray.nodes() if n["Alive"]}
nap = ray.remote(num_cpus=1, max_retries=0)(lambda seconds: time.sleep(seconds))
start = lambda seconds: {g: nap.options(scheduling_strategy=On(node_of[ip], False)).remote(seconds) for g, ip in PLACES.items()}
ray.get(list(start(0).values()))
tasks = start(45)
time.sleep(3)
print("running", flush=True)
for group, task in tasks.items():
    try:
        ray.get(task)
    except Exception:
        print("lost", group)
print("done")
"#;

async fn start_sandbox(ray: Version) -> Sandbox {
    Sandbox::builder(RAYWARD).node(Node::Process).ray([ray]).crds(CRDS).start().await.unwrap()
}

/// Starts Rayward, or else returns the peer's process.
fn start_operator(rig: &mut Rig<'_>) -> Option<Child> {
    let Ok(peer) = std::env::var("PEER_OPERATOR") else {
        rig.start_operator_on_node(&[]);
        return None;
    };
    let mut peer = rig.sandbox.on_node(peer).unwrap();
    peer.arg("--leader-election-namespace=default").env("KUBECONFIG", rig.sandbox.kubeconfig());
    let log = std::fs::File::create(rig.log_path()).unwrap();
    Some(peer.stdout(log.try_clone().unwrap()).stderr(log).kill_on_drop(true).spawn().unwrap())
}

/// Ray 2.61 does not start without a token, and KubeRay generates one only on request.
fn with_token(ray: Version) -> Value {
    if ray == Version::RAY { json!({"authOptions": {"mode": "token"}}) } else { json!({}) }
}

/// Polls for longer than `eventually` does, since one wait may cover a whole upgrade.
async fn until(what: &str, probe: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(5);
    while !probe().await {
        assert!(Instant::now() < deadline, "time ran out while waiting for {what}");
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

async fn wait_for(rig: &Rig<'_>, condition: &str, object: &str) {
    rig.kubectl(&["wait", "--timeout=5m", &format!("--for={condition}"), object]).await.unwrap();
}

fn ray_cluster(ray: Version, workers: &Value) -> Value {
    let head = json!({"rayStartParams": {"num-cpus": "0"}, "template": ray_template(ray)});
    let spec =
        json!({"rayVersion": ray.to_string(), "headGroupSpec": head, "workerGroupSpecs": workers});
    cluster(json!({"spec": merged(spec, with_token(ray))}))
}

fn ray_template(ray: Version) -> Value {
    let resources = json!({"limits": {"cpu": "1", "memory": "2Gi"}});
    template(json!({"image": format!("rayproject/ray:{ray}"), "resources": resources}))
}

async fn no_task_is_lost(ray: Version) {
    let _turn = turn_for_real_ray().await;
    let sandbox = start_sandbox(ray).await;
    let mut rig = Rig::on(&sandbox).await;
    let peer = start_operator(&mut rig);
    let patient =
        merged(ray_template(ray), json!({"spec": {"terminationGracePeriodSeconds": 120}}));
    // This script does not pass SIGTERM on to Ray.
    let mut wrapped = patient.clone();
    wrapped["metadata"]["annotations"] = json!({keys::OVERWRITE_CONTAINER_CMD: "true"});
    let script = "trap : TERM; eval $KUBERAY_GEN_RAY_START_CMD; true";
    wrapped["spec"]["containers"][0]["command"] = json!(["bash", "-c", script]);
    let workers = groups([
        json!({"groupName": "evicted", "replicas": 1, "template": wrapped}),
        json!({"groupName": "rolled", "replicas": 1, "template": patient}),
        json!({"groupName": "shrunk", "template": ray_template(ray), "replicas": 2}),
    ]);
    let mut manifest = ray_cluster(ray, &workers["spec"]["workerGroupSpecs"]);
    if peer.is_none() {
        manifest["spec"]["upgradeStrategy"] = json!({"type": "RollingUpdate"});
    }
    rig.apply(&manifest).await.unwrap();
    wait_for(&rig, "jsonpath={.status.state}=ready", "raycluster/demo").await;

    let last_of = async |group: &str, field: &str| {
        let (selector, output) =
            (format!("-l=ray.io/group={group}"), format!("-o=jsonpath={{.items[-1:].{field}}}"));
        let by_index = r"--sort-by=.metadata.labels.ray\.io/worker-group-replica-index";
        rig.kubectl(&["get", "pods", &selector, by_index, &output]).await.unwrap()
    };
    let mut places = json!({});
    for group in ["evicted", "rolled", "shrunk"] {
        places[group] = last_of(group, "status.podIP").await.into();
    }
    let (head, script) = (rig.head().await, DRIVER.replace("PLACES", &places.to_string()));
    let mut driver =
        sandbox.exec(&rig.namespace, &head, None, ["python", "-c", &script]).await.unwrap();
    let mut driver = driver.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut said) = (BufReader::new(driver.stdout.take().unwrap()), String::new());
    output.read_line(&mut said).await.unwrap();
    assert_eq!(said, "running\n");

    let rolled = last_of("rolled", "metadata.name").await;
    evict(&rig, &last_of("evicted", "metadata.name").await).await.unwrap();
    manifest["spec"]["workerGroupSpecs"][1]["rayStartParams"] = json!({"num-gpus": "0"});
    manifest["spec"]["workerGroupSpecs"][2]["replicas"] = 1.into();
    rig.apply(&manifest).await.unwrap();
    if peer.is_some() {
        // KubeRay has no rolling update, so its users delete the pods.
        rig.kubectl(&["delete", "pod", &rolled, "--wait=false"]).await.unwrap();
    }
    output.read_to_string(&mut said).await.unwrap();
    println!("Tasks on Ray {ray}: {said:?}");
    let began = Instant::now();
    let count = async || rig.kubectl(&["get", "pods", "-o=name"]).await.unwrap().lines().count();
    until("the old workers to go", async || count().await == 4).await;
    println!("The old workers had gone {:.0?} after their tasks", began.elapsed());
    wait_for(&rig, "jsonpath={.status.readyWorkerReplicas}=3", "raycluster/demo").await;
    assert_ne!(last_of("rolled", "metadata.name").await, rolled);

    let began = Instant::now();
    rig.kubectl(&["delete", "raycluster", "demo"]).await.unwrap();
    until("the pods to go", async || count().await == 0).await;
    println!("Deleting the idle cluster took {:.0?}", began.elapsed());
    assert_eq!(said, "running\ndone\n");
}

#[tokio::test]
async fn an_eviction_a_rolling_update_and_a_scale_down_lose_no_task() {
    no_task_is_lost(Version::RAY).await;
}

#[tokio::test]
#[ignore = "it installs another Ray, which OLD_RAY names"]
async fn an_older_ray_loses_no_task_either() {
    no_task_is_lost(std::env::var("OLD_RAY").unwrap().parse().unwrap()).await;
}

/// Applies examples/rayservice.yaml, and returns once a client has its answers.
async fn serve(rig: &Rig<'_>, keeps_connections: bool) -> (SteadyClient, Forward) {
    let (code, example) =
        include_str!("../../../../../examples/rayservice.yaml").split_once("\n---").unwrap();
    let [code, example] = [code, example].map(|it| serde_saphyr::from_str::<Value>(it).unwrap());
    rig.apply(&code).await.unwrap();
    let spec =
        json!({"rayClusterDeletionDelaySeconds": 10, "rayClusterConfig": with_token(Version::RAY)});
    rig.apply(&merged(example, json!({"spec": spec}))).await.unwrap();
    wait_for(rig, "condition=Ready", "rayservice/greeter").await;
    let (namespace, name) = (rig.namespace.clone(), "greeter-serve-svc".to_owned());
    let forward =
        rig.sandbox.forward(&Target::Service { namespace, name, port: 8000 }, None).unwrap();
    let client = SteadyClient::start(forward.address(), keeps_connections);
    until("the first answers", async || client.is_served(|_| true)).await;
    client.take_failures("Before any disruption");
    (client, forward)
}

async fn change_service(rig: &Rig<'_>, patch: Value) {
    let patch = patch.to_string();
    rig.kubectl(&["patch", "rayservice", "greeter", "--type=merge", "-p", &patch]).await.unwrap();
}

async fn has_gone(rig: &Rig<'_>, pod: &str) -> bool {
    rig.kubectl(&["get", "pod", pod]).await.is_err()
}

#[tokio::test]
async fn a_service_answers_through_the_eviction_of_its_worker_and_the_drain_of_its_head() {
    let _turn = turn_for_real_ray().await;
    let sandbox = start_sandbox(Version::RAY).await;
    let mut rig = Rig::on(&sandbox).await;
    let peer = start_operator(&mut rig);
    let (client, _forward) = serve(&rig, false).await;

    let worker = rig.workers().await.remove(0);
    evict(&rig, &worker).await.unwrap();
    until("the worker to go", async || has_gone(&rig, &worker).await).await;
    until("the successor's answers", async || client.is_served(|it| !it.contains(&worker))).await;
    let mut failures = client.take_failures("The only worker is evicted");

    change_service(&rig, protect_for("10m")).await;
    if peer.is_none() {
        budget_covers(&rig, 2).await;
    }
    let began = Instant::now();
    drain_node(&rig, "sandbox").await;
    println!("The drain took {:.0?}", began.elapsed());
    tokio::time::sleep(Duration::from_secs(2)).await;
    until("the new head's answers", async || client.is_served(|_| true)).await;
    failures.extend(client.take_failures("The head's node is drained"));
    assert_eq!(failures.first(), None);
}

#[tokio::test]
#[ignore = "it measures a loss that Ray Serve's proxy causes"]
async fn an_upgrade_fails_only_what_is_in_flight_on_kept_connections() {
    let _turn = turn_for_real_ray().await;
    let sandbox = start_sandbox(Version::RAY).await;
    let mut rig = Rig::on(&sandbox).await;
    let _peer = start_operator(&mut rig);
    let (client, _forward) = serve(&rig, true).await;
    let (head, worker) = (rig.head().await, rig.workers().await.remove(0));
    let params = json!({"headGroupSpec": {"rayStartParams": {"num-gpus": "0"}}});
    change_service(&rig, json!({"spec": {"rayClusterConfig": params}})).await;
    until("the old cluster to go", async || {
        has_gone(&rig, &head).await && has_gone(&rig, &worker).await
    })
    .await;
    until("the new cluster's answers", async || client.is_served(|it| !it.contains(&worker))).await;
    let failures = client.take_failures("An upgrade under kept connections");
    println!("{failures:#?}");
    assert!(failures.len() < 20);
}

#[tokio::test]
async fn a_protected_job_completes_once_and_then_the_drain_ends() {
    let _turn = turn_for_real_ray().await;
    let sandbox = start_sandbox(Version::RAY).await;
    let mut rig = Rig::on(&sandbox).await;
    let peer = start_operator(&mut rig);
    let spec = json!({
        "entrypoint": "sleep 15", "submissionMode": "HTTPMode",
        "rayClusterSpec": ray_cluster(Version::RAY, &json!([]))["spec"],
    });
    let job = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "train"}, "spec": spec});
    rig.apply(&merged(job, protect_for("10m"))).await.unwrap();
    wait_for(&rig, "jsonpath={.status.jobStatus}=RUNNING", "rayjob/train").await;
    if peer.is_none() {
        budget_covers(&rig, 1).await;
    }
    let started = async || rig.api::<RayJob>().get("train").await.unwrap().status.unwrap();
    let first = started().await.ray_job_info.start_time;
    drain_node(&rig, "sandbox").await;
    until("the job to end", async || started().await.end_time.is_some()).await;
    let status = started().await;
    let is_first_run = status.ray_job_info.start_time == first;
    println!("The job ended as {:?}; in its first run: {is_first_run}", status.job_status);
    assert_eq!((status.succeeded, status.failed, is_first_run), (1, 0, true));
}
