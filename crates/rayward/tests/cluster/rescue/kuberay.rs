//! Objects that are left with KubeRay's finalizers.

use rayward_api::keys;
use serde_json::{Value, json};

use super::REDIS_FINALIZER;
use crate::cleanup::site::CleanupFixture;
use crate::doctor::doctor;
use crate::proxy::Proxy;
use crate::rig::{RAYWARD, Rig, cluster, groups, merged};

const JOB_FINALIZER: &str = "ray.io/rayjob-finalizer";

#[tokio::test]
async fn a_real_redis_is_cleaned_directly_by_a_job_and_by_the_janitor() {
    let mut site = CleanupFixture::new(&[]).await;
    let (direct, by_job, bystander) = tokio::join!(
        site.run("direct", json!({})),
        site.run("by-job", json!({})),
        site.run("bystander", json!({}))
    );
    site.await_markers(3).await;
    site.kill_operator().await;
    let on_node = || site.sandbox.on_node(RAYWARD).unwrap();

    let by_hand = async {
        site.wedge(
            "raycluster/direct",
            &[REDIS_FINALIZER, "ray.io/idle-termination-cleanup-finalizer"],
        )
        .await;
        assert!(
            site.unstick(on_node(), &[]).await.freed("done").starts_with("delete its head pod")
        );
        assert!(!site.still_has("raycluster/direct").await && !site.has_keys(&direct).await);
        site.await_markers(2).await;

        // With the wrong suffix, Redis's name is as unknown as on a laptop.
        site.wedge("raycluster/by-job", &["rayward.dev/cleanup"]).await;
        let run = site.unstick(on_node(), &["--cluster-domain=none.cluster.local"]).await;
        assert!(run.freed("done").contains("by a Job"), "{:?}", run.items);
        assert!(!site.has_keys(&by_job).await);
    };
    tokio::join!(by_hand, janitor_cleans(&site));
    assert!(site.has_keys(&bystander).await && site.still_has("raycluster/bystander").await);
}

async fn janitor_cleans(site: &CleanupFixture) {
    let rig = Rig::on(site.sandbox).await;
    let address = format!("redis.{}.svc.cluster.local:6379", site.namespace);
    let pinned = format!("pinned-{}", rig.namespace);
    let spec = cluster(groups([]))["spec"].take();
    let held = |kind: &str, name: &str, finalizer: &str, spec: Value| json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": name, "finalizers": [finalizer]}, "spec": spec});
    let with_redis = |name, options: Value| {
        let password = json!({"valueFrom": {"secretKeyRef": {"name": "gone", "key": "password"}}});
        let options = merged(json!({"redisAddress": address, "redisPassword": password}), options);
        held(
            "RayCluster",
            name,
            REDIS_FINALIZER,
            merged(spec.clone(), json!({"gcsFaultToleranceOptions": options})),
        )
    };
    let items = [
        with_redis("plain", json!({})),
        with_redis("pinned", json!({"externalStorageNamespace": pinned})),
        with_redis("refused", json!({"redisAddress": format!("redis.{}:6379", site.namespace)})),
        with_redis("beside", json!({"redisAddress": "redis:6379"})),
        held("RayJob", "job", JOB_FINALIZER, json!({"entrypoint": "true", "rayClusterSpec": spec})),
        held(
            "RayService",
            "service",
            "ray.io/rayservice-finalizer",
            json!({"rayClusterConfig": spec}),
        ),
    ];
    rig.apply(&json!({"apiVersion": "v1", "kind": "List", "items": items})).await.unwrap();
    let plain = rig.field("raycluster/plain", ".metadata.uid").await;
    for name in [&plain, &pinned] {
        site.redis(&["HSET", &format!("RAY{name}@KV"), "field", "value"]).await;
    }
    rig.wedge_namespace().await;
    let explained = doctor(&rig, &[]).await;
    let tree = String::from_utf8(explained.stdout).unwrap();
    for finalizer in [REDIS_FINALIZER, JOB_FINALIZER, "ray.io/rayservice-finalizer"] {
        assert!(tree.contains(finalizer), "{tree}");
    }

    let values = format!(
        "watchNamespace={},janitor.after=1s,janitor.extraArgs={{--interval=1s}},\
        janitor.redis.address={address},janitor.redis.passwordSecret=redis",
        rig.namespace
    );
    site.install_janitor(&values).await;
    rig.loses_its_namespace().await;

    assert!(!site.has_keys(&plain).await && site.has_keys(&pinned).await);
    let leaks = json!(site.rescue_records("leak", 3).await).to_string();
    assert!(
        leaks.contains(&format!("rayward sweep {address} --storage-namespace={pinned}")),
        "{leaks}"
    );
    assert!(leaks.contains("Redis needs a password"), "{leaks}");
    assert!(leaks.contains("where that led is not known"), "{leaks}");
    site.rescue_records("copy", 3).await;
    assert!(!site.events("FreedWithLeak").await.is_empty());
    let log = site.kubectl(&["logs", "deployment/rayward-janitor"]).await.unwrap();
    assert!(!log.contains("hunter2") && !log.contains("forbidden"), "{log}");

    let account = format!("--as=system:serviceaccount:{}:rayward-janitor", site.namespace);
    for right in [
        ["list", "secrets"],
        ["patch", "pods"],
        ["delete", "rayclusters"],
        ["patch", "raycronjobs"],
    ] {
        let answer = site.kubectl(&["auth", "can-i", right[0], right[1], &account]).await;
        assert!(answer.is_err(), "{right:?}");
    }
    site.kubectl(&["auth", "can-i", "patch", "rayclusters", &account]).await.unwrap();
    site.kubectl(&["delete", "deployment/rayward-janitor"]).await.unwrap();
}

#[tokio::test]
async fn a_job_on_a_shared_cluster_is_stopped_unless_another_rayjob_follows_it() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    rig.operator().kill().await.unwrap();
    rig.create(groups([])).await;
    let head =
        json!({"status": {"head": {"serviceName": "demo-head-svc", "serviceIP": "10.96.0.7"}}});
    rig.amend_status("raycluster/demo", &head).await;
    for (name, id) in [("train", "train"), ("old", "nightly"), ("heir", "nightly")] {
        let spec = json!({"entrypoint": "true", "clusterSelector": {keys::CLUSTER: "demo"}});
        rig.apply(&json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": name}, "spec": spec})).await.unwrap();
        let status = json!({"status": {"jobDeploymentStatus": "Running", "jobStatus": "RUNNING", "jobId": id, "rayClusterName": "demo"}});
        rig.amend_status(&format!("rayjob/{name}"), &status).await;
        proxy.ray.cluster("demo", |it| it.jobs.set(id, "RUNNING"));
    }
    let in_ray = |id: &str| proxy.ray.cluster("demo", |it| it.jobs.states[id]);
    let through_proxy = || {
        let mut command = rig.on_host();
        command.env("KUBECONFIG", &proxy.kubeconfig);
        command
    };

    rig.wedge("rayjob/old", &[JOB_FINALIZER]).await;
    assert!(rig.unstick(through_proxy(), &[]).await.freed("needless").contains("RayJob heir"));

    // The real API server finds no Service for the dashboard.
    rig.wedge("rayjob/train", &[JOB_FINALIZER]).await;
    assert!(rig.unstick(rig.on_host(), &[]).await.failure().contains("proxy says"));
    rig.unstick(through_proxy(), &[]).await.freed("done");
    assert_eq!([in_ray("train"), in_ray("nightly")], ["STOPPED", "RUNNING"]);

    rig.wedge("rayjob/heir", &[JOB_FINALIZER]).await;
    let skipped = rig.unstick(through_proxy(), &["--skip-cleanup"]).await;
    skipped.freed("leaked");
    let record = std::fs::read_to_string(skipped.items[0]["record"].as_str().unwrap()).unwrap();
    assert!(record.contains("ray job stop -- nightly"), "{record}");
    assert!(in_ray("nightly") == "RUNNING" && !rig.still_has("rayjob/heir").await);

    let spec = json!({"rayClusterConfig": cluster(groups([]))["spec"]});
    rig.apply(&json!({"apiVersion": "ray.io/v1", "kind": "RayService", "metadata": {"name": "shop"}, "spec": spec})).await.unwrap();
    rig.wedge("rayservice/shop", &["ray.io/rayservice-finalizer", "example.com/theirs"]).await;
    rig.unstick(rig.on_host(), &["rayservice/shop"]).await.freed("needless");
    assert_eq!(rig.field("rayservice/shop", ".metadata.finalizers[*]").await, "example.com/theirs");
}
