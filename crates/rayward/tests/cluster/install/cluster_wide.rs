//! Installs that serve every namespace, one after another in a sandbox that starts with no CRDs.

use rayward_sandbox::Tool::{Helm3, Helm4};
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};

use super::objects::{self, cluster, cluster_spec, idle_spec, job_on, object};
use super::site::InstallFixture;
use super::{CLUSTER_OVERLAY, argocd};
use crate::rig::{RAYWARD, eventually, merged};

const GATEWAY_CRDS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/service/gateway-crds.yaml");
const GATES: &str = "featureGates[0].name=GCSFaultToleranceEmbeddedStorage,featureGates[0].enabled=true,\
    featureGates[1].name=RayCronJob,featureGates[1].enabled=true";

#[tokio::test]
async fn cluster_wide_installs() {
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).start().await.unwrap();
    let (mut home, tenant) =
        tokio::join!(InstallFixture::on(&sandbox), InstallFixture::on(&sandbox));
    // KubeRay's release, which is still there during a switch, has this role.
    let theirs = ["create", "clusterrole", "rayjob-editor-role", "--verb=get", "--resource=pods"];
    home.kubectl(&theirs).await.unwrap();
    home.kubectl(&["apply", "-f", GATEWAY_CRDS]).await.unwrap();
    let notes = home.install(Helm4, GATES).await;
    assert!(notes.contains("uninstall.drain is none"), "{notes}");
    home.kubectl(&["get", "clusterrole", "rayjob-viewer-role"]).await.unwrap();
    Box::pin(all_kinds_run(&tenant)).await;
    nothing_was_forbidden(&home).await;

    let (key, pods) = (tenant.running("demo").await, tenant.ray_pods("demo").await);
    let objects = tenant.ray_objects().await;
    let said = home.uninstall(Helm4).await;
    assert!(said.contains("Objects deleted: 0.") && !said.contains("warning:"), "{said}");
    assert_eq!(tenant.ray_objects().await, objects);

    home.install(Helm3, &format!("{GATES},uninstall.drain=all,useKubernetesProxy=true")).await;
    tenant.add(&[job_on("demo", "by-proxy", "true")]).await;
    tenant.shows("RayJob", "by-proxy", "/status/jobStatus", "SUCCEEDED").await;
    nothing_was_forbidden(&home).await;
    assert_eq!(tenant.ray_pods("demo").await, pods);
    let said = home.uninstall(Helm3).await;
    assert!(!said.contains("LEFT") && !said.contains("warning:"), "{said}");
    assert!(
        tenant.ray_objects().await.is_empty() && tenant.pods("ray.io/cluster").await.is_empty()
    );
    assert!(!tenant.redis.has(&key));
    parents_went_first(&sandbox);

    "default".clone_into(&mut home.rig.namespace);
    the_overlay_comes_and_goes(&home, &tenant).await;
    drop((home, tenant));
    sandbox.stop().await;
}

/// Makes the operator use its rights, and Argo CD judge the statuses that it writes.
async fn all_kinds_run(site: &InstallFixture<'_>) {
    let spec = |patch| merged(idle_spec(), patch);
    let equipped = spec(json!({
        "rayVersion": "2.61.0",
        "enableInTreeAutoscaling": true,
        "authOptions": {"mode": "token"},
        "gcsFaultToleranceOptions": {"backend": "rocksdb"},
        "headGroupSpec": {"enableIngress": true},
    }));
    let options = json!({"gatewayClassName": "any", "maxSurgePercent": 50, "stepSizePercent": 50, "intervalSeconds": 1});
    let strategy =
        json!({"type": "NewClusterWithIncrementalUpgrade", "clusterUpgradeOptions": options});
    let gradual =
        objects::service("gradual", &spec(json!({"enableInTreeAutoscaling": true})), "v1:app");
    let own = json!({"submissionMode": "HTTPMode", "entrypoint": "true", "shutdownAfterJobFinishes": true, "rayClusterSpec": cluster_spec(&site.redis, 0)});
    let submitter = idle_spec()["headGroupSpec"]["template"].take();
    let by_job = json!({"spec": {"submissionMode": "K8sJobMode", "submitterPodTemplate": merged(submitter, json!({"spec": {"restartPolicy": "Never"}}))}});
    let template = merged(job_on("demo", "", "true")["spec"].take(), json!({"jobId": null}));
    let cron = |name, schedule| {
        object(
            "RayCronJob",
            name,
            json!({"schedule": schedule, "jobTemplate": template, "successfulJobsHistoryLimit": 0}),
        )
    };
    site.add(&[
        cluster("demo", &site.redis),
        object("RayCluster", "equipped", equipped),
        object("RayCluster", "asleep", spec(json!({"suspend": true}))),
        objects::service("shop", &cluster_spec(&site.redis, 0), "v1:app"),
        merged(gradual, json!({"spec": {"upgradeStrategy": strategy}})),
        object("RayJob", "own", own),
        job_on("demo", "fails", "false"),
        job_on("demo", "runs", "sleep"),
        merged(job_on("demo", "submitted", "true"), by_job),
        cron("often", "@every 5s"),
        cron("never", "0 0 30 2 *"),
    ])
    .await;

    site.shows("RayJob", "runs", "/status/jobStatus", "RUNNING").await;
    for (kind, name, health) in [
        ("RayCluster", "demo", "Healthy"),
        ("RayCluster", "equipped", "Degraded"),
        ("RayCluster", "asleep", "Suspended"),
        ("RayJob", "own", "Healthy"),
        ("RayJob", "fails", "Degraded"),
        ("RayJob", "runs", "Progressing"),
        ("RayService", "shop", "Healthy"),
        ("RayService", "gradual", "Progressing"),
        ("RayCronJob", "often", "Healthy"),
        ("RayCronJob", "never", "Degraded"),
    ] {
        becomes(site, kind, name, health).await;
    }
    let has_written = async |writes: &[&str]| {
        for write in writes {
            eventually(write, async || (site.count_writes(write) > 0).then_some(())).await;
        }
    };
    has_written(&["create rayjobs", "delete rayjobs", "delete rayclusters", "create jobs"]).await;
    has_written(&["create secrets", "create roles", "create rolebindings", "create ingresses"])
        .await;
    has_written(&["create persistentvolumeclaims", "create gateways", "patch pods"]).await;

    site.add(&[objects::service("shop", &cluster_spec(&site.redis, 0), "broken:app")]).await;
    becomes(site, "RayService", "shop", "Degraded").await;
    for (kind, name) in [("RayService", "gradual"), ("RayCronJob", "often")] {
        let suspend = ["patch", kind, name, "--type=merge", "-p", r#"{"spec": {"suspend": true}}"#];
        site.kubectl(&suspend).await.unwrap();
        becomes(site, kind, name, "Suspended").await;
    }
    let has_settled = async || {
        let names = site.ray_objects().await;
        (!names.iter().any(|it| it.starts_with("often-") || it.starts_with("own-"))).then_some(())
    };
    eventually("what has finished to be deleted", has_settled).await;
}

async fn becomes(site: &InstallFixture<'_>, kind: &str, name: &str, health: &str) {
    let probe = async || {
        let object = json!(site.ray(kind).get(name).await.unwrap());
        let is_current = object["status"]["observedGeneration"] == object["metadata"]["generation"];
        (is_current && argocd::health(&object).await == health).then_some(())
    };
    eventually(&format!("Argo CD to find {kind} {name} {health}"), probe).await;
}

async fn nothing_was_forbidden(home: &InstallFixture<'_>) {
    let path = format!("/api/v1/namespaces/{}/services/rayward:http/proxy/metrics", home.namespace);
    let metrics = home.kubectl(&["get", "--raw", &path]).await.unwrap();
    let counts = |code| {
        let is_it = |it: &str| it.starts_with("rayward_api_requests_total") && it.contains(code);
        metrics.lines().any(is_it)
    };
    let log = home.kubectl(&["logs", "deployment/rayward"]).await.unwrap();
    assert!(counts("code=\"200\"") && !counts("code=\"403\""), "{metrics}\n{log}");
}

fn parents_went_first(sandbox: &Sandbox) {
    let log = std::fs::read_to_string(sandbox.audit_log()).unwrap();
    let entries = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let by_hook = entries.filter(|it| {
        it["verb"] == "delete"
            && it["user"]["username"].as_str().unwrap_or_default().ends_with(":rayward-drain")
    });
    let mut kinds: Vec<_> = by_hook.map(|mut it| it["objectRef"]["resource"].take()).collect();
    kinds.dedup();
    assert_eq!(kinds, ["raycronjobs", "rayservices", "rayjobs", "rayclusters"]);
}

async fn the_overlay_comes_and_goes(home: &InstallFixture<'_>, tenant: &InstallFixture<'_>) {
    home.kubectl(&["apply", "-k", CLUSTER_OVERLAY]).await.unwrap();
    // The head outlasts the operator's Lease, which it then has no right to renew.
    tenant.add(&[object("RayCluster", "slow", cluster_spec(&tenant.redis, 15))]).await;
    let key = tenant.running("slow").await;

    home.kubectl(&["delete", "-k", CLUSTER_OVERLAY]).await.unwrap();
    tenant.is_cleaned(&key).await;
    let pods_are_gone = async || {
        (home.pods("").await.is_empty() && tenant.pods("ray.io/cluster").await.is_empty())
            .then_some(())
    };
    eventually("the pods to go", pods_are_gone).await;
    assert!(!home.kubectl(&["get", "crds", "--output=name"]).await.unwrap().contains("ray.io"));
    home.installation_id().await;
}
