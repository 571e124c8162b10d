//! Failures explain themselves: in conditions, events, `rayward status` and `rayward doctor`.
//! The failures that only real Ray can have are in `real_ray`.

mod real_ray;

use rayward_api::job::AttemptCause;
use rayward_api::keys;
use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, groups, merged, template};

const TROUBLESHOOTING: &str = include_str!("../../../../docs/troubleshooting.md");

/// Waits until `rayward status` gives this reason, these words and a next step.
async fn explains(rig: &Rig<'_>, object: &str, reason: &str, words: &str) {
    assert!(
        TROUBLESHOOTING.contains(&format!("`{reason}`")),
        "docs/troubleshooting.md lacks {reason}"
    );
    let last = std::sync::Mutex::new(String::new());
    let probe = async || {
        let (code, screen) = rig.tool(&["status", object]).await;
        assert!(screen.lines().all(|line| line.chars().count() <= 120), "{screen}");
        let summary = screen.split("\n\n").next()?.split_whitespace().collect::<Vec<_>>().join(" ");
        if std::mem::replace(&mut *last.lock().unwrap(), screen.clone()).lines().nth(1)
            != screen.lines().nth(1)
        {
            println!("{screen}");
        }
        let names_it = summary.contains(&format!(": {reason} ")) && summary.contains(words);
        (code == 1 && names_it && screen.contains("\nNext: ")).then_some(())
    };
    eventually(&format!("{reason} and {words:?} for {object}"), probe).await;
}

fn named(name: &str, patch: Value) -> Value {
    cluster(merged(merged(groups([]), json!({"metadata": {"name": name}})), patch))
}

fn head(container: Value) -> Value {
    json!({"spec": {"headGroupSpec": {"template": template(container)}}})
}

pub(crate) fn service(import_path: &str, cluster: &Value) -> Value {
    let config = format!("applications: [{{name: till, import_path: '{import_path}'}}]");
    let spec = json!({"rayClusterConfig": cluster["spec"], "serveConfigV2": config});
    json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "shop"}, "spec": spec})
}

/// Writes into a pod's status what a kubelet or the node controller would.
async fn report(rig: &Rig<'_>, pod: &str, status: Value) {
    let patch = json!({"status": status}).to_string();
    rig.kubectl(&["patch", "pod", pod, "--subresource=status", "-p", &patch]).await.unwrap();
}

async fn evict_slowly(rig: &Rig<'_>, pod: &str) {
    rig.simulate(pod, &Simulate::StuckTerminating).await;
    crate::drains::evict(rig, pod).await.unwrap();
}

#[tokio::test]
async fn what_a_pod_knows_reaches_its_cluster_with_one_warning() {
    let rig = Rig::running(json!({})).await;
    assert_eq!(rig.tool(&["status", "raycluster/demo"]).await.0, 0);
    let workers = rig.workers().await;
    let unready = json!({"type": "Ready", "status": "False"});
    report(&rig, &workers[1], json!({"conditions": [unready]})).await;
    explains(&rig, "raycluster/demo", "NodeNotReady", "node sandbox, which is not ready").await;
    evict_slowly(&rig, &workers[1]).await;
    report(&rig, &workers[1], json!({"conditions": [{"type": "Ready", "status": "True"}]})).await;
    explains(&rig, "raycluster/demo", "Evicted", "EvictionByEvictionAPI").await;
    rig.simulate(&workers[1], &Simulate::Ready).await;

    let killed = json!({
        "name": "ray", "image": "ray", "imageID": "", "ready": false, "restartCount": 1,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
    });
    let conditions = json!([unready, {"type": "ContainersReady", "status": "False"}]);
    report(
        &rig,
        &rig.head().await,
        json!({"conditions": conditions, "containerStatuses": [killed]}),
    )
    .await;
    explains(&rig, "raycluster/demo", "OOMKilled", "ran out of memory").await;

    rig.apply(&named("image", head(json!({"image": "ray:missing"})))).await.unwrap();
    explains(&rig, "raycluster/image", "ImagePullBackOff", "ray:missing").await;
    let pending = json!({"metadata": {"annotations": Simulate::Pending.annotations()}});
    let group = json!({"replicas": 1, "template": merged(template(json!({})), pending)});
    rig.apply(&named("big", groups([group]))).await.unwrap();
    explains(&rig, "raycluster/big", "Unschedulable", "0/1 nodes are available").await;
    rig.apply(&named("mount", json!({}))).await.unwrap();
    let pod = eventually("a head", async || rig.pods("ray.io/cluster=mount").await.pop()).await;
    rig.kubectl(&["wait", "raycluster/mount", "--for=condition=Ready"]).await.unwrap();
    report(&rig, &pod, json!({"podIP": null, "podIPs": null, "conditions": conditions})).await;
    let about = json!({"kind": "Pod", "namespace": rig.namespace, "name": pod});
    let event = json!({"apiVersion": "v1", "kind": "Event", "metadata": {"name": "mount"}, "involvedObject": about});
    rig.apply(&merged(
        event,
        json!({"reason": "FailedMount", "message": "secret \"absent\" not found"}),
    ))
    .await
    .unwrap();
    explains(&rig, "raycluster/mount", "FailedMount", "absent").await;
    rig.kubectl(&["create", "quota", "none", "--hard=pods=0"]).await.unwrap();
    rig.kubectl(&["wait", "quota/none", "--for=jsonpath={.status.hard.pods}=0"]).await.unwrap();
    rig.apply(&named("poor", json!({}))).await.unwrap();
    explains(&rig, "raycluster/poor", "FailedCreateHeadPod", "exceeded quota").await;

    rig.reconcile_all("rayclusters").await;
    for reason in ["NodeNotReady", "Evicted", "OOMKilled", "ImagePullBackOff", "Unschedulable"] {
        assert_eq!(rig.events(reason).await.len(), 1, "{reason}");
    }
    let (code, found) = rig.tool(&["doctor"]).await;
    assert!(code == 1 && found.matches("does not work").count() == 4, "{found}");
}

#[tokio::test]
async fn a_job_and_a_service_say_what_keeps_them_from_working() {
    let mut rig = Rig::idle().await;
    let _proxy = Proxy::start_operator(&mut rig).await;
    let submitter = template(json!({"image": "ray:missing"}));
    rig.submit("train", json!({"submissionMode": "K8sJobMode", "submitterPodTemplate": submitter}))
        .await;
    rig.apply(&service("v1:app", &named("", json!({})))).await.unwrap();
    let job = json!({"entrypoint": "hunter2", "rayClusterSpec": named("", json!({}))["spec"]});
    let spec = json!({"schedule": "@yearly", "jobTemplate": job});
    let cron = json!({"apiVersion": "ray.io/v1", "kind": "RayCronJob", "metadata": {"name": "rare"}, "spec": spec});
    rig.apply(&cron).await.unwrap();
    explains(&rig, "rayjob/train", "ImagePullBackOff", "ray:missing").await;

    rig.kubectl(&["wait", "rayservice/shop", "--for=condition=Ready"]).await.unwrap();
    rig.apply(&service("broken:app", &named("", json!({})))).await.unwrap();
    rig.kubectl(&["wait", "rayservice/shop", "--for=condition=Degraded"]).await.unwrap();
    explains(&rig, "rayservice/shop", "ApplicationFailed", "No module named 'broken'").await;
    assert_eq!(rig.events("ApplicationFailed").await.len(), 1);

    for kind in ["rayclusters", "rayjobs", "rayservices", "raycronjobs"] {
        let table = rig.kubectl(&["get", kind]).await.unwrap();
        let cells = |line: &str| line.split("  ").filter(|it| !it.is_empty()).count();
        let heading = table.lines().next().unwrap();
        assert!(
            heading.contains("AGE") && table.lines().all(|it| cells(it) == cells(heading)),
            "{table}"
        );
    }
    let (code, bundle) = rig.tool(&["report"]).await;
    assert!(code == 0 && bundle.contains("ray:missing") && !bundle.contains("hunter2"), "{bundle}");
}

#[tokio::test]
async fn a_disruption_is_retried_without_counting_and_each_attempt_keeps_its_log() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    rig.submit(
        "train",
        json!({"rayClusterSpec": cluster(json!({}))["spec"], "shutdownAfterJobFinishes": true}),
    )
    .await;
    rig.kubectl(&["annotate", "rayjob/train", &format!("{}=1", keys::DISRUPTION_RETRIES)])
        .await
        .unwrap();
    for (attempt, next) in [(1, "Running/RUNNING"), (2, "Failed")] {
        let is_running = async || {
            Some(rig.is("train", "Running/RUNNING").await).filter(|it| it.failed == attempt - 1)
        };
        let status = eventually("the attempt", is_running).await;
        let worker = rig.workers().await.remove(0);
        evict_slowly(&rig, &worker).await;
        let binding = async || {
            rig.kubectl(&["get", "rayjob/train", "-o=jsonpath={.metadata.annotations}"])
                .await
                .unwrap()
        };
        eventually("the incident", async || binding().await.contains(&worker).then_some(())).await;
        rig.simulate(&worker, &Simulate::Ready).await;
        rig.kubectl(&["wait", "--for=delete", "pod", &worker]).await.unwrap();
        let (name, id) = (status.ray_cluster_name.unwrap(), status.job_id.unwrap());
        proxy.ray.cluster(&name, |ray| ray.jobs.set(&id, "FAILED"));
        let has_failed =
            async || Some(rig.is("train", next).await).filter(|it| it.failed == attempt);
        let last = eventually(next, has_failed).await.attempts.pop().unwrap();
        assert_eq!(
            (last.number, last.cause, last.pod),
            (attempt, Some(AttemptCause::Disruption), Some(worker))
        );
    }
    explains(&rig, "rayjob/train", "Disruption", "was evicted").await;
    eventually("the cluster to go", async || rig.pods("").await.is_empty().then_some(())).await;
    assert_eq!(rig.tool(&["logs", "rayjob/train"]).await, (0, "first words\nlast words\n".into()));
    assert_eq!(
        rig.tool(&["logs", "rayjob/train", "--attempt=1", "--tail=1"]).await,
        (0, "last words\n".into())
    );
    assert_eq!(rig.tool(&["logs", "rayjob/train", "--attempt=3"]).await.0, 2);

    rig.kubectl(&["delete", "rayjob/train"]).await.unwrap();
    let secrets = async || rig.kubectl(&["get", "secrets", "-o=name"]).await.unwrap();
    eventually("the logs to go", async || secrets().await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_paused_object_keeps_its_children_as_they_are_and_can_still_be_deleted() {
    let mut rig = Rig::idle().await;
    let _proxy = Proxy::start_operator(&mut rig).await;
    rig.create(json!({})).await;
    rig.submit("train", json!({})).await;
    rig.apply(&service("v1:app", &named("", json!({})))).await.unwrap();
    rig.is("train", "Running/RUNNING").await;
    let on_all = async |verb: &str, last: &str| {
        rig.kubectl(&[verb, "raycluster/demo", "rayjob/train", "rayservice/shop", last])
            .await
            .unwrap();
    };
    rig.kubectl(&["wait", "raycluster/demo", "rayservice/shop", "--for=condition=Ready"])
        .await
        .unwrap();
    on_all("annotate", &format!("{}=true", keys::PAUSED)).await;
    on_all("wait", "--for=condition=Paused").await;

    let services = ["demo-head-svc", "train-head-svc", "shop-serve-svc"];
    rig.kubectl(&[&["delete", "service"], &services[..]].concat()).await.unwrap();
    rig.kubectl(&["delete", "pod", &rig.workers().await[0]]).await.unwrap();
    rig.reconcile_all("rayclusters,rayjobs,rayservices").await;
    let count = async || {
        let found = rig
            .kubectl(
                &[&["get", "service", "--ignore-not-found", "-o=name"], &services[..]].concat(),
            )
            .await;
        (found.unwrap().lines().count(), rig.workers().await.len())
    };
    assert_eq!(count().await, (0, 1));
    on_all("annotate", &format!("{}-", keys::PAUSED)).await;
    eventually("the children", async || (count().await == (3, 2)).then_some(())).await;

    on_all("annotate", &format!("{}=true", keys::PAUSED)).await;
    on_all("delete", "--wait").await;
    eventually("the pods to go", async || rig.pods("").await.is_empty().then_some(())).await;
}
