//! A job on a shared cluster is a debt.

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::{ListParams, Patch, PatchParams};
use rayward_api::RayJob;
use serde_json::{Value, json};
use tokio::process::Command;

use super::lab::{JobFixture, shared};
use crate::rig::{RAYWARD, eventually, groups};

impl JobFixture<'_> {
    async fn debts(&self, args: &[&str]) -> std::process::Output {
        let mut command = Command::new(RAYWARD);
        command.arg("debts").args(args).args(["-n", &self.namespace, "-o", "json"]);
        command.arg("--kubeconfig").arg(self.sandbox.kubeconfig()).output().await.unwrap()
    }

    async fn owes(&self, count: usize) {
        let params = ListParams::default().labels("rayward.dev/job-debt");
        let stored =
            async || self.api::<Secret>().list_metadata(&params).await.unwrap().items.len();
        eventually(&format!("{count} debts"), async || (stored().await == count).then_some(()))
            .await;
    }

    async fn finalizers(&self, name: &str) -> Vec<String> {
        self.api::<RayJob>().get(name).await.unwrap().finalizers().to_vec()
    }
}

#[tokio::test]
async fn a_deletion_waits_for_no_operator_and_stops_only_that_job() {
    let mut lab = JobFixture::sharing().await;
    let (deleted, finished, inherited, forgiven) = tokio::join!(
        lab.running("deleted", shared(json!({}))),
        lab.running("finished", shared(json!({}))),
        lab.running("inherited", shared(json!({"jobId": "nightly"}))),
        lab.running("forgiven", shared(json!({"jobId": "precious"}))),
    );
    lab.owes(4).await;
    lab.ray_says(&finished, "SUCCEEDED");
    lab.owes(3).await;

    lab.kill_operator().await;
    lab.kubectl(&["delete", "rayjobs", "--all"]).await.unwrap();
    lab.submit("heir", shared(json!({"jobId": "nightly"}))).await;
    let listed: Value = serde_json::from_slice(&lab.debts(&[]).await.stdout).unwrap();
    let debt =
        listed["debts"].as_array().unwrap().iter().find(|it| it["jobId"] == "precious").unwrap();
    assert_eq!([&debt["rayJob"]["name"], &debt["cluster"]["name"]], ["forgiven", "demo"]);
    assert!(
        lab.debts(&["forgive", "--yes", debt["name"].as_str().unwrap()]).await.status.success()
    );
    lab.restart_operator(&[]).await;

    lab.is_stopped(&deleted).await;
    lab.is("heir", "Running/RUNNING").await;
    lab.owes(1).await;
    assert_eq!([lab.in_ray(&inherited), lab.in_ray(&forgiven)], [Some("RUNNING"); 2]);
    assert_eq!(lab.started(&inherited).len(), 4);

    // A cluster of the same name has other people's jobs.
    lab.kill_operator().await;
    lab.kubectl(&["delete", "rayjob/heir", "raycluster/demo"]).await.unwrap();
    lab.create(groups([])).await;
    lab.restart_operator(&[]).await;
    lab.owes(0).await;
    assert_eq!(lab.in_ray(&inherited), Some("RUNNING"));
}

#[tokio::test]
async fn a_debt_from_a_backup_is_held_until_a_person_says_to_pay() {
    let mut lab = JobFixture::sharing().await;
    let job = lab.running("train", shared(json!({}))).await;
    lab.kill_operator().await;
    lab.kubectl(&["delete", "rayjob/train", "secret/rayward-installation"]).await.unwrap();
    lab.restart_operator(&[]).await;
    eventually("a held debt", async || {
        (lab.debts(&[]).await.status.code() == Some(1)).then_some(())
    })
    .await;
    assert_eq!(lab.in_ray(&job), Some("RUNNING"));
    assert!(
        lab.debts(&["pay", "--yes", &format!("{}/train", lab.namespace)]).await.status.success()
    );
    assert_eq!(lab.in_ray(&job), Some("STOPPED"));
}

#[tokio::test]
async fn with_finalizers_a_deletion_returns_once_the_job_has_stopped() {
    let mut lab = JobFixture::sharing().await;
    lab.restart_operator(&["--finalizers=persistent"]).await;
    let (job, _) = tokio::join!(
        lab.running("train", shared(json!({}))),
        lab.running("left", shared(json!({})))
    );
    for name in ["train", "left"] {
        eventually("a finalizer", async || lab.finalizers(name).await.pop()).await;
    }
    lab.kubectl(&["delete", "rayjob/train"]).await.unwrap();
    assert_eq!(lab.in_ray(&job), Some("STOPPED"));

    lab.restart_operator(&[]).await;
    eventually("no finalizer", async || lab.finalizers("left").await.is_empty().then_some(()))
        .await;
}

#[tokio::test]
async fn kuberays_jobs_are_taken_over_and_its_finalizer_becomes_a_debt() {
    let mut lab = JobFixture::sharing().await;
    lab.reaches("Running").await;
    lab.kill_operator().await;
    let cases = [
        ("running", "Running", json!({})),
        ("deleted", "Running", json!({})),
        ("spoilt", "ValidationFailed", json!({"suspend": true})),
        ("late", "Failed", json!({"activeDeadlineSeconds": 1})),
        ("elsewhere", "Running", json!({"managedBy": "kueue.x-k8s.io/multikueue"})),
    ];
    for (name, state, spec) in &cases {
        lab.submit(name, shared(spec.clone())).await;
        lab.change_job(name, json!({"metadata": {"finalizers": ["ray.io/rayjob-finalizer"]}}))
            .await;
        let patch = Patch::Merge(json!({"status": {
            "jobDeploymentStatus": state, "jobStatus": "RUNNING", "jobId": name,
            "rayClusterName": "demo", "dashboardURL": "demo-head-svc:8265",
            "reason": (*state == "Failed").then_some("DeadlineExceeded"),
        }}));
        lab.api::<RayJob>().patch_status(name, &PatchParams::default(), &patch).await.unwrap();
        lab.proxy.ray.cluster("demo", |it| it.jobs.set(name, "RUNNING"));
    }
    let deleted = lab.is("deleted", "Running").await;
    lab.kubectl(&["delete", "rayjob/deleted", "--wait=false"]).await.unwrap();
    lab.restart_operator(&[]).await;

    lab.loses::<RayJob>("deleted").await;
    lab.is_stopped(&deleted).await;
    for name in ["running", "spoilt", "late", "elsewhere"] {
        eventually("no finalizer", async || lab.finalizers(name).await.is_empty().then_some(()))
            .await;
    }
    lab.owes(4).await;
    for name in ["running", "spoilt"] {
        lab.ray_says(&lab.waits(name, "JobRunning").await, "SUCCEEDED");
        lab.is(name, "Complete/SUCCEEDED").await;
    }
    assert_eq!(lab.started(&deleted), [Value::Null; 0]);

    // What KubeRay let run past its deadline ends only with its RayJob.
    let late = lab.is("late", "Failed/RUNNING").await;
    assert_eq!((lab.in_ray(&late), late.observed_generation), (Some("RUNNING"), None));
    lab.kubectl(&["delete", "rayjob/late"]).await.unwrap();
    lab.is_stopped(&late).await;
}
