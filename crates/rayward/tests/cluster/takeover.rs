//! Taking over what KubeRay has made, with no pod restarted and no job submitted again.

mod estate;

use std::sync::Arc;

use rayward_sandbox::Simulate;
use serde_json::{Value, json};

use self::estate::{EARLIER, TakeoverFixture, child_of, condition, owned};
use crate::proxy::Proxy;
use crate::rig::{Rig, cluster, eventually, merged, template};

/// A namespace with no operator, and the way to start one.
async fn vacated() -> (Rig<'static>, Arc<Proxy>) {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    rig.operator().kill().await.unwrap();
    (rig, proxy)
}

async fn read(rig: &Rig<'_>, objects: &str, path: &str) -> String {
    rig.kubectl(&["get", objects, "-o", &format!("jsonpath={{{path}}}")]).await.unwrap()
}

async fn becomes(rig: &Rig<'_>, objects: &str, path: &str, expected: &str) {
    let what = format!("{path} of {objects} to be {expected:?}");
    eventually(&what, async || (read(rig, objects, path).await == expected).then_some(())).await;
}

fn assert_no_pod_was_touched(rig: &Rig<'_>) {
    let touches = ["create pods", "delete pods", "create rayclusters", "create jobs"];
    assert_eq!(touches.map(|write| rig.count_writes(write)), [0; 4], "{:?}", rig.writes());
}

#[tokio::test]
async fn clusters_keep_their_pods_and_one_that_is_stuck_on_its_cleanup_job_goes() {
    let (mut rig, proxy) = vacated().await;
    let estate = TakeoverFixture(&rig);
    let tolerant = json!({
        "metadata": {"finalizers": ["ray.io/gcs-ft-redis-cleanup-finalizer"]},
        "spec": {"gcsFaultToleranceOptions": {"redisAddress": "redis:6379"}},
    });
    estate.cluster("demo", json!({"spec": {"upgradeStrategy": {"type": "Recreate"}}})).await;
    estate.cluster("scaled", json!({"spec": {"enableInTreeAutoscaling": true}})).await;
    estate.cluster("tolerant", tolerant.clone()).await;
    let uids = read(&rig, "pods", ".items[*].metadata.uid").await;
    let stuck = merged(cluster(tolerant), json!({"metadata": {"name": "stuck"}}));
    let stuck = estate.put("ray.io/v1", "RayCluster", stuck).await;
    let labels = json!({"ray.io/cluster": "stuck", "ray.io/group": "headgroup", "ray.io/node-type": "redis-cleanup"});
    estate.batch_job(owned(&stuck, "stuck-redis-cleanup", labels)).await;
    rig.kubectl(&["delete", "raycluster/stuck", "--wait=false"]).await.unwrap();

    proxy.restart_operator(&mut rig, &["--redis-cleanup=direct"]);
    becomes(&rig, "rayclusters", ".items[*].status.phase", "Running Running Running").await;
    becomes(&rig, "rayclusters", ".items[*].metadata.finalizers", "").await;
    becomes(&rig, "jobs", ".items[*].metadata.name", "").await;
    becomes(&rig, "pods", ".items[*].metadata.uid", &uids).await;
    let debts =
        rig.kubectl(&["get", "secrets", "-l", "rayward.dev/redis-debt", "-o", "name"]).await;
    assert_eq!(debts.unwrap().lines().count(), 2);
    assert_no_pod_was_touched(&rig);

    // With its own version on the head, KubeRay would trust a hash that we do not keep up.
    let version = r".metadata.annotations.ray\.io/kuberay-version";
    assert_eq!(read(&rig, "pod/demo-head-aaaaa", version).await, "v1.7.0+rayward");
    rig.edit(json!({"spec": {"rayVersion": "2.56.0"}})).await;
    let is_new =
        async || rig.pods("ray.io/cluster=demo").await.iter().all(|pod| !pod.contains("aaaa"));
    eventually("an edit to replace the pods", async || is_new().await.then_some(())).await;
}

#[tokio::test]
async fn jobs_in_every_mode_are_followed_to_their_end_and_a_cron_job_repeats_no_tick() {
    let (mut rig, proxy) = vacated().await;
    let estate = TakeoverFixture(&rig);
    let spec = cluster(json!({}))["spec"].take();
    let modes = [
        ("http", "HTTPMode"),
        ("interactive", "InteractiveMode"),
        ("k8s", "K8sJobMode"),
        ("sidecar", "SidecarMode"),
    ];
    for (name, mode) in modes {
        let own = format!("{name}-aaaaa");
        let job = json!({
            "metadata": {"name": name, "finalizers": ["ray.io/rayjob-finalizer"]},
            "spec": {"submissionMode": mode, "entrypoint": "python train.py", "jobId": name, "rayClusterSpec": spec},
            "status": {
                "jobDeploymentStatus": "Running", "jobStatus": "PENDING", "jobId": name, "rayClusterName": own,
                "dashboardURL": format!("{own}-head-svc:8265"), "startTime": EARLIER,
            },
        });
        let job = estate.put("ray.io/v1", "RayJob", job).await;
        let mut head = template(json!({}));
        if mode == "SidecarMode" {
            let submitter = json!({"name": "ray-job-submitter", "image": "rayproject/ray:2.56.0"});
            head["spec"]["containers"].as_array_mut().unwrap().push(submitter);
            head["spec"]["restartPolicy"] = "Never".into();
        }
        estate.cluster_of(&job, &own, json!({"spec": {"headGroupSpec": {"template": head}}})).await;
        proxy.ray.cluster(&own, |it| it.jobs.set(name, "RUNNING"));
        if mode == "K8sJobMode" {
            estate.batch_job(child_of(&job, name)).await;
        }
    }
    let tick = format!("{:.0}", jiff::Timestamp::now());
    let cron_job = json!({
        "metadata": {"name": "daily"},
        "spec": {"schedule": "@every 24h", "jobTemplate": {"entrypoint": "true", "rayClusterSpec": spec}},
        "status": {"lastScheduleTime": tick},
    });
    estate.put("ray.io/v1", "RayCronJob", cron_job).await;

    proxy.restart_operator(&mut rig, &[]);
    becomes(&rig, "rayjobs", ".items[*].status.jobStatus", &["RUNNING"; 4].join(" ")).await;
    becomes(&rig, "rayjobs", ".items[*].metadata.finalizers", "").await;
    becomes(&rig, "raycronjob/daily", ".status.conditions[0].reason", "Scheduled").await;
    assert_eq!(read(&rig, "raycronjob/daily", ".status.lastScheduleTime").await, tick);
    for (name, _) in modes {
        proxy.ray.cluster(&format!("{name}-aaaaa"), |it| it.jobs.set(name, "SUCCEEDED"));
    }
    let submitter =
        eventually("the submitter", async || rig.pods("job-name=k8s").await.pop()).await;
    rig.simulate(&submitter, &Simulate::Exited(0)).await;
    becomes(&rig, "rayjobs", ".items[*].status.jobStatus", &["SUCCEEDED"; 4].join(" ")).await;
    for name in ["http", "interactive", "k8s"] {
        becomes(&rig, &format!("rayjob/{name}"), ".status.jobDeploymentStatus", "Complete").await;
    }
    for (name, _) in modes {
        assert!(proxy.ray.cluster(&format!("{name}-aaaaa"), |it| it.jobs.started.is_empty()));
    }
    assert_no_pod_was_touched(&rig);
}

#[tokio::test]
async fn an_upgrade_is_finished_with_the_same_clusters_and_a_stuck_service_goes() {
    let (mut rig, proxy) = vacated().await;
    let estate = TakeoverFixture(&rig);
    let newer = json!({"spec": {"headGroupSpec": {"template": template(json!({"image": "rayproject/ray:2.56.1"}))}}});
    let service = |name: &str, status: Value| {
        json!({
            "metadata": {"name": name, "finalizers": ["ray.io/rayservice-finalizer"]},
            "spec": {
                "rayClusterConfig": cluster(newer.clone())["spec"],
                "serveConfigV2": "applications: [{name: till, import_path: 'v2:app'}]",
            },
            "status": merged(json!({"observedGeneration": 1, "serviceStatus": "Running"}), status),
        })
    };
    let upgrading = json!({
        "activeServiceStatus": {"rayClusterName": "shop-old"},
        "pendingServiceStatus": {"rayClusterName": "shop-new"},
        "conditions": [condition("Ready"), condition("UpgradeInProgress")],
    });
    let shop = estate.put("ray.io/v1", "RayService", service("shop", upgrading)).await;
    estate.cluster_of(&shop, "shop-old", json!({})).await;
    estate.cluster_of(&shop, "shop-new", newer.clone()).await;
    let running = json!({"applications": [{"name": "till", "import_path": "v1:app"}]});
    proxy.ray.cluster("shop-old", |it| it.serve.config = running.clone());
    proxy.ray.cluster("shop-new", |it| it.hangs = true);
    let front = json!({"selector": {"ray.io/cluster": "shop-old", "ray.io/serve": "true"}, "ports": [{"name": "serve", "port": 8000}]});
    let front = estate
        .put("v1", "Service", json!({"metadata": child_of(&shop, "shop-serve-svc"), "spec": front}))
        .await;
    let uids = read(&rig, "pods", ".items[*].metadata.uid").await;
    let active = json!({"activeServiceStatus": {"rayClusterName": "stuck-old"}});
    let stuck = estate.put("ray.io/v1", "RayService", service("stuck", active)).await;
    estate.cluster_of(&stuck, "stuck-old", newer.clone()).await;
    rig.kubectl(&["delete", "rayservice/stuck", "--wait=false"]).await.unwrap();

    proxy.restart_operator(&mut rig, &[]);
    becomes(&rig, "rayclusters", ".items[*].metadata.name", "shop-new shop-old").await;
    becomes(&rig, "pods", ".items[*].metadata.uid", &uids).await;
    // Were KubeRay to return now, this would have it keep the pending cluster.
    let count = r".metadata.annotations.ray\.io/num-worker-groups";
    becomes(&rig, "raycluster/shop-new", count, "").await;

    proxy.ray.cluster("shop-new", |it| it.hangs = false);
    becomes(&rig, "service/shop-serve-svc", r".spec.selector.ray\.io/cluster", "shop-new").await;
    becomes(&rig, "raycluster/shop-new", count, "1").await;
    assert_eq!(
        read(&rig, "service/shop-serve-svc", ".spec.clusterIP").await,
        front["spec"]["clusterIP"]
    );
    assert_eq!(proxy.ray.cluster("shop-old", |it| it.serve.config.clone()), running);
    assert_no_pod_was_touched(&rig);
}
