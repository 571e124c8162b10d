//! Takes the snapshots of a release. Each scenario is played up to its middle, and the operator is
//! then killed.

use std::path::PathBuf;

use kube::api::PostParams;
use rayward_api::keys;
use serde_json::{Value, json};

use super::fixture::{Scenario, UpgradeFixture};
use super::{JOBS, snapshot};
use crate::rig::{eventually, merged};
use crate::specs::{
    application, cluster_spec, group, job_spec, object, service_spec, setting, shared_job_spec,
};

#[tokio::test]
#[ignore = "it is run once for each release, with RELEASE and RELEASED_OPERATOR set"]
async fn take_the_snapshots_of_a_release() {
    let release: String = setting("RELEASE").expect("RELEASE names the snapshots' folder");
    let program: PathBuf = setting("RELEASED_OPERATOR").expect("RELEASED_OPERATOR is its binary");
    for scenario in [Scenario::Clusters, Scenario::Jobs, Scenario::Service, Scenario::Finalizer] {
        let mut fixture = UpgradeFixture::new(scenario).await;
        fixture.start_operator(&program);
        match scenario {
            Scenario::Clusters => clusters(&mut fixture, &program).await,
            Scenario::Jobs => jobs(&mut fixture).await,
            Scenario::Service => service(&mut fixture).await,
            Scenario::Finalizer => finalizer(&mut fixture).await,
        }
        snapshot::save(&release, &fixture, &fixture.redis).await;
    }
}

impl UpgradeFixture {
    async fn add(&self, kind: &str, name: &str, spec: &Value) {
        self.api_of(kind).create(&PostParams::default(), &object(kind, name, spec)).await.unwrap();
    }

    async fn has_markers(&self, count: usize) {
        let probe =
            async || (self.redis.hashes().get("RAYWARD:markers")?.len() == count).then_some(());
        eventually("the markers", probe).await;
    }

    async fn delete_cluster(&self, name: &str) {
        self.kubectl(&["delete", "raycluster", name, "--cascade=foreground"]).await.unwrap();
    }
}

/// A patch to a cluster's spec, whose workers never become ready.
fn unready_workers(count: u8, tag: &str) -> Value {
    let mut patch = group(count, tag);
    patch["workerGroupSpecs"][0]["template"]["metadata"] =
        json!({"annotations": {"sandbox.rayward.dev/simulate": "never-ready"}});
    patch
}

async fn clusters(fixture: &mut UpgradeFixture, program: &PathBuf) {
    let tolerant = cluster_spec(0, Some(&fixture.redis));
    let strategy = |name: &str| json!({"upgradeStrategy": {"type": name}});
    let steady = merged(cluster_spec(1, Some(&fixture.redis)), strategy("Recreate"));
    fixture.add("RayCluster", "steady", &steady).await;
    let rolling = merged(cluster_spec(3, None), strategy("RollingUpdate"));
    fixture.add("RayCluster", "rolling", &rolling).await;
    for name in ["deleted", "kept"] {
        fixture.add("RayCluster", name, &tolerant).await;
    }
    for name in ["pinned", "pinned-deleted", "pinned-held"] {
        let pin = json!({"gcsFaultToleranceOptions": {"externalStorageNamespace": name}});
        fixture.add("RayCluster", name, &merged(tolerant.clone(), pin)).await;
    }
    fixture.becomes("rayclusters", ".items[*].status.phase", &["Running"; 7].join(" ")).await;
    fixture.has_markers(6).await;
    fixture.kill_operator().await;
    fixture.delete_cluster("pinned-held").await;
    fixture
        .kubectl(&["annotate", "raycluster/kept", "rayward.dev/redis-cleanup=keep"])
        .await
        .unwrap();

    fixture.start_operator(program);
    fixture.patch("raycluster/rolling", &json!({"spec": unready_workers(3, "2.56.1")})).await;
    let progress = r#".status.conditions[?(@.type=="WorkersUpToDate")].reason"#;
    fixture.becomes("raycluster/rolling", progress, "RollingUpdate").await;
    let images = ".items[*].spec.containers[0].image";
    let has_a_new_worker =
        async || fixture.read("pods", images).await.contains("2.56.1").then_some(());
    eventually("a new worker", has_a_new_worker).await;
    fixture.becomes("raycluster/rolling", ".status.availableWorkerReplicas", "3").await;
    let cleanup = r#".status.conditions[?(@.type=="RedisCleanup")].reason"#;
    fixture.becomes("raycluster/kept", cleanup, "Kept").await;
    let is_held = async || {
        fixture.read("secrets", ".items[*].metadata.labels").await.contains("held").then_some(())
    };
    eventually("a held debt", is_held).await;
    fixture.kill_operator().await;
    for name in ["deleted", "kept", "pinned-deleted"] {
        fixture.delete_cluster(name).await;
    }
}

async fn jobs(fixture: &mut UpgradeFixture) {
    fixture.add("RayCluster", "shared", &cluster_spec(0, None)).await;
    let own = job_spec(&cluster_spec(0, None));
    for (name, mode) in JOBS {
        let base = if name == "guest" { shared_job_spec("shared") } else { own.clone() };
        fixture
            .add("RayJob", name, &merged(base, json!({"submissionMode": mode, "jobId": name})))
            .await;
        let cluster = fixture.cluster_of(name).await;
        // In the other modes a submitter or a person gives the job to Ray.
        if mode != "HTTPMode" {
            fixture.proxy.ray.cluster(&cluster, |ray| ray.jobs.set(name, "RUNNING"));
        }
    }
    fixture
        .add("RayJob", "deleted", &merged(shared_job_spec("shared"), json!({"jobId": "deleted"})))
        .await;
    fixture.becomes("rayjobs", ".items[*].status.jobStatus", &["RUNNING"; 6].join(" ")).await;

    // Its cluster never becomes ready, and its sidecar may have submitted the job all the same.
    let unready = merged(cluster_spec(0, None), unready_workers(1, "2.56.0"));
    let spec =
        json!({"submissionMode": "SidecarMode", "entrypoint": "true", "rayClusterSpec": unready});
    fixture.add("RayJob", "headless", &spec).await;
    let cluster = fixture.cluster_of("headless").await;
    let head_is_ready = r#".status.conditions[?(@.type=="HeadPodReady")].status"#;
    fixture.kubectl(&["wait", "--for=create", "raycluster", &cluster]).await.unwrap();
    fixture.becomes(&format!("raycluster/{cluster}"), head_is_ready, "True").await;
    let head = format!("{}={cluster},{}=head", keys::CLUSTER, keys::NODE_TYPE);
    fixture.kubectl(&["delete", "pod", "-l", &head]).await.unwrap();
    fixture.becomes(&format!("raycluster/{cluster}"), ".status.head.podName", "").await;

    let daily = json!({"schedule": "@every 24h", "jobTemplate": own});
    fixture.add("RayCronJob", "daily", &daily).await;
    fixture.becomes("raycronjob/daily", ".status.conditions[0].reason", "Scheduled").await;
    fixture.kill_operator().await;
    fixture.kubectl(&["delete", "rayjob/deleted"]).await.unwrap();
}

async fn service(fixture: &mut UpgradeFixture) {
    fixture.add("RayService", "shop", &service_spec(&cluster_spec(1, Some(&fixture.redis)))).await;
    fixture.becomes("rayservice/shop", ".status.serviceStatus", "Running").await;
    // The new cluster's application is deployed only once its Ray answers.
    fixture.proxy.trap.set_for_all("tell-ray", crate::proxy::Mischief::Hang);
    let upgrade = merged(application("v2:app"), json!({"rayClusterConfig": group(1, "2.56.1")}));
    fixture.patch("rayservice/shop", &json!({"spec": upgrade})).await;
    fixture.becomes("rayclusters", ".items[*].status.phase", "Running Running").await;
    fixture.has_markers(2).await;
    eventually("a deployment", async || fixture.proxy.trap.has_sprung().then_some(())).await;
    fixture.kill_operator().await;
}

async fn finalizer(fixture: &mut UpgradeFixture) {
    fixture.add("RayCluster", "waiting", &cluster_spec(0, Some(&fixture.redis))).await;
    fixture.becomes("raycluster/waiting", ".metadata.finalizers[*]", "rayward.dev/cleanup").await;
    fixture.has_markers(1).await;
    fixture.redis.go_down();
    fixture.kubectl(&["delete", "raycluster/waiting", "--wait=false"]).await.unwrap();
    fixture.owes(&["waiting failing"]).await;
    let progress = r".metadata.annotations.rayward\.dev/handler-progress";
    let has_failed = async || {
        fixture.read("raycluster/waiting", progress).await.contains("failing").then_some(())
    };
    eventually("the handler's progress", has_failed).await;
    fixture.kill_operator().await;
}
