//! RayCronJobs on the real API server.

use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::api::{ListParams, Patch, PatchParams};
use rayward_api::{RayCronJob, RayJob, keys};
use rayward_sandbox::Sandbox;
use serde_json::{Value, json};

use crate::proxy::Proxy;
use crate::rig::{CRDS, RAYWARD, Rig, eventually, groups, merged};
use crate::scheduling::shows;

const CRD: &str = "raycronjobs.ray.io";
const LONG_AGO: &str = "2001-01-01T00:00:00Z";
/// Counted from [`LONG_AGO`], it has ticked twice, and will next in 2037.
const RARELY: &str = "@every 105192h";
const LATEST_TICK: &str = "2025-01-01T00:00:00Z";

impl Rig<'_> {
    /// The operator leaves the jobs of this template alone, unless the patch says otherwise.
    async fn add_cron_job(&self, name: &str, patch: Value) {
        let template = json!({"entrypoint": "true", "clusterSelector": {keys::CLUSTER: "absent"}, "managedBy": "kueue.x-k8s.io/multikueue"});
        let spec = json!({"schedule": RARELY, "jobTemplate": template});
        let plain = json!({"apiVersion": "ray.io/v1", "kind": "RayCronJob", "metadata": {"name": name}, "spec": spec});
        self.apply(&merged(plain, patch)).await.unwrap();
    }

    async fn edit_cron_job(&self, name: &str, spec: Value) {
        let patch = Patch::Merge(Value::from_iter([("spec", spec)]));
        self.api::<RayCronJob>().patch(name, &PatchParams::default(), &patch).await.unwrap();
    }

    async fn backdate(&self, name: &str) {
        let patch = Patch::Merge(json!({"status": {"lastScheduleTime": LONG_AGO}}));
        self.api::<RayCronJob>().patch_status(name, &PatchParams::default(), &patch).await.unwrap();
    }

    /// Waits for a condition with this reason that is about the current spec, and gives the status.
    async fn cron_job_says(&self, name: &str, reason: &str) -> Value {
        eventually(reason, async || {
            let cron_job = self.api::<RayCronJob>().get(name).await.unwrap();
            let status = cron_job.status?;
            let is_current = status.observed_generation == cron_job.metadata.generation;
            (is_current && status.conditions.iter().any(|it| it.reason == reason))
                .then(|| json!(status))
        })
        .await
    }

    async fn runs(&self, name: &str) -> Vec<RayJob> {
        let params = ListParams::default().labels(&format!("ray.io/cronjob-name={name}"));
        self.api::<RayJob>().list(&params).await.unwrap().items
    }

    /// Waits for a run whose name sorts after this one, and gives the newest.
    async fn run_after(&self, name: &str, earlier: &str) -> String {
        eventually("a new run", async || {
            self.runs(name).await.pop().map(|run| run.name_any()).filter(|run| **run > *earlier)
        })
        .await
    }

    async fn await_runs(&self, name: &str, expected: &[&str]) {
        eventually(&format!("the runs {expected:?}"), async || {
            let runs = self.runs(name).await;
            runs.iter().map(ResourceExt::name_any).eq(expected.iter().copied()).then_some(())
        })
        .await;
    }
}

#[tokio::test]
async fn runs_follow_the_concurrency_policy_and_history_is_pruned() {
    let mut rig = Rig::idle().await;
    let proxy = Proxy::start_operator(&mut rig).await;
    rig.create(groups([])).await;
    let template = json!({"managedBy": null, "submissionMode": "HTTPMode", "clusterSelector": {keys::CLUSTER: "demo"}});
    let spec = json!({"schedule": "@every 2s", "concurrencyPolicy": "Forbid", "successfulJobsHistoryLimit": 1, "jobTemplate": template});
    let labels = json!({"kueue.x-k8s.io/queue-name": "batch"});
    rig.add_cron_job("etl", json!({"metadata": {"labels": labels}, "spec": spec})).await;
    let status = async |run: &str| rig.api::<RayJob>().get(run).await.unwrap().status;
    let id_in_ray = async |run: &str| {
        eventually("a job in Ray", async || {
            status(run).await.filter(|it| it.job_status.is_some())?.job_id
        })
        .await
    };
    let succeed = async |run: &str| {
        let id = id_in_ray(run).await;
        proxy.ray.cluster("demo", |it| it.jobs.set(&id, "SUCCEEDED"));
    };
    let first = rig.run_after("etl", "").await;
    assert_eq!(rig.cron_job_says("etl", "PreviousRunActive").await["active"][0]["name"], first);
    let [only] = &rig.runs("etl").await[..] else { panic!("two runs at once") };
    assert_eq!(only.labels()["kueue.x-k8s.io/queue-name"], "batch");

    succeed(&first).await;
    let second = rig.run_after("etl", &first).await;
    succeed(&second).await;
    let third = rig.run_after("etl", &second).await;
    rig.await_runs("etl", &[&second, &third]).await;

    let replaced = id_in_ray(&third).await;
    rig.edit_cron_job("etl", json!({"concurrencyPolicy": "Replace"})).await;
    rig.run_after("etl", &third).await;
    rig.edit_cron_job("etl", json!({"suspend": true})).await;
    assert_eq!(
        rig.cron_job_says("etl", "SuspendedRayCronJob").await["lastSuccessfulTime"],
        json!(status(&second).await.unwrap().end_time.unwrap())
    );
    eventually("the replaced job to stop", async || {
        proxy.ray.cluster("demo", |it| it.jobs.states[&replaced] == "STOPPED").then_some(())
    })
    .await;
    assert!(rig.api::<RayJob>().get_opt(&third).await.unwrap().is_none());
    assert_eq!(rig.runs("etl").await[0].name_any(), second);
    rig.kubectl(&["delete", "raycronjob", "etl"]).await.unwrap();
    rig.await_runs("etl", &[]).await;
}

#[tokio::test]
async fn a_tick_outlasts_a_refusal_and_runs_once_whatever_becomes_of_its_job() {
    let mut rig = Rig::idle().await;
    let name = format!("etl-{}", LATEST_TICK.parse::<Timestamp>().unwrap().as_second() / 60);
    let spec = json!({"managedBy": "kueue.x-k8s.io/multikueue"});
    let squatter = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": name}, "spec": spec});
    rig.apply(&squatter).await.unwrap();
    rig.add_cron_job("etl", json!({})).await;
    rig.backdate("etl").await;
    rig.start_operator();
    assert_eq!(
        rig.cron_job_says("etl", "FailedToCreateRayJob").await["lastScheduleTime"],
        LONG_AGO
    );
    rig.kubectl(&["delete", "rayjob", &name]).await.unwrap();
    rig.await_runs("etl", &[&name]).await;
    // Until its tick is stored a job has not started, and one that is deleted is rightly made again.
    shows(&rig, "raycronjob/etl", ".status.lastScheduleTime", LATEST_TICK).await;

    rig.operator().kill().await.unwrap();
    rig.kubectl(&["delete", "rayjob", &name]).await.unwrap();
    rig.edit_cron_job("etl", json!({"timeZone": "Asia/Tokyo"})).await;
    rig.start_operator();
    assert_eq!(rig.cron_job_says("etl", "Scheduled").await["lastScheduleTime"], LATEST_TICK);
    assert!(rig.runs("etl").await.is_empty());
    rig.assert_at_rest("raycronjobs").await;
}

#[tokio::test]
async fn no_job_is_made_for_a_tick_that_cannot_be_stored() {
    let mut rig = Rig::idle().await;
    rig.add_cron_job("etl", json!({})).await;
    rig.backdate("etl").await;
    let kinds = "--resource=raycronjobs.ray.io,rayjobs.ray.io";
    rig.kubectl(&["create", "role", "mute", "--verb=*", kinds]).await.unwrap();
    rig.kubectl(&["create", "rolebinding", "mute", "--role=mute", "--user=mute"]).await.unwrap();
    let kubeconfig = rig.kubeconfig_as("mute").await;
    rig.start_operator_with(|operator| {
        operator.env("KUBECONFIG", kubeconfig);
    });
    eventually("a refusal", async || {
        rig.operator_log().contains("raycronjobs/status").then_some(())
    })
    .await;
    assert!(rig.runs("etl").await.is_empty());
}

#[tokio::test]
async fn a_cron_job_that_makes_nothing_says_why() {
    let mut rig = Rig::idle().await;
    let idle = [
        ("never", json!({"schedule": "0 0 30 2 *"}), "ScheduleNeverOccurs"),
        ("invalid", json!({"timeZone": "Mars/Olympus"}), "InvalidRayCronJobSpec"),
        ("late", json!({"startingDeadlineSeconds": 60}), "MissedSchedule"),
    ];
    for (name, spec, _) in &idle {
        rig.add_cron_job(name, json!({"spec": spec})).await;
        rig.backdate(name).await;
    }
    rig.add_cron_job("going", json!({"metadata": {"finalizers": ["example.com/slow"]}})).await;
    rig.backdate("going").await;
    rig.kubectl(&["delete", "raycronjob", "going", "--wait=false"]).await.unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/raycronjob.yaml");
    rig.kubectl(&["apply", "-f", example]).await.unwrap();
    rig.edit_cron_job("nightly", json!({"suspend": true})).await;

    rig.start_operator_with(|operator| {
        operator.arg("--feature-gates=RayCronJob=false");
    });
    rig.cron_job_says("late", "FeatureGateOff").await;
    rig.operator().kill().await.unwrap();
    rig.start_operator();
    let idle = idle.map(|(name, _, reason)| (name, reason));
    for (name, reason) in idle.into_iter().chain([("nightly", "SuspendedRayCronJob")]) {
        rig.cron_job_says(name, reason).await;
        rig.events(reason).await;
    }
    rig.assert_at_rest("raycronjobs").await;
    assert_eq!(rig.count_writes("create rayjobs"), 0);
}

#[tokio::test]
async fn a_missing_crd_harms_nothing_and_one_that_drops_new_fields_causes_no_loop() {
    let sandbox = Sandbox::builder(RAYWARD).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.kubectl(&["delete", "crd", CRD]).await.unwrap();
    rig.start_operator();
    rig.create(json!({})).await;
    rig.reaches("Running").await;
    rig.kubectl(&["delete", "raycluster", "demo", "--cascade=foreground"]).await.unwrap();

    let crd = rayward_api::crds().into_iter().find(|crd| crd.name_any() == CRD);
    let mut crd = json!(crd);
    let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
    let kuberays = ["jobTemplate", "schedule", "suspend", "timeZone", "lastScheduleTime"];
    for part in ["spec", "status"] {
        let fields = schema[part]["properties"].as_object_mut().unwrap();
        fields.retain(|key, _| kuberays.contains(&key.as_str()));
    }
    rig.apply(&crd).await.unwrap();
    eventually("the CRD", async || rig.kubectl(&["get", CRD]).await.ok()).await;
    rig.add_cron_job("etl", json!({})).await;
    rig.backdate("etl").await;
    let run = rig.run_after("etl", "").await;
    rig.edit_cron_job("etl", json!({"suspend": true})).await;
    rig.events("SuspendedRayCronJob").await;
    rig.assert_at_rest("raycronjobs").await;
    rig.await_runs("etl", &[&run]).await;
    assert_eq!(rig.operator_log().matches("RayCronJob CRD drops").count(), 1);
}
