//! What a tenant does at random.

use fastrand::Rng;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use super::tenant::{SHARED, Tenant};
use crate::rig::merged;
use crate::specs::{
    application, cluster_spec, group, job_spec, object, service_spec, shared_job_spec,
};

/// Few names, so that each is used again and again.
const NAMES: [(&str, &str); 10] = [
    ("RayCluster", "cluster-a"),
    ("RayCluster", "cluster-b"),
    ("RayCluster", "cluster-c"),
    ("RayJob", "job-a"),
    ("RayJob", "job-b"),
    ("RayJob", "guest-a"),
    ("RayJob", "guest-b"),
    ("RayService", "service-a"),
    ("RayService", "service-b"),
    ("RayCronJob", "cron"),
];

impl Tenant<'_> {
    pub(super) async fn step(&mut self) {
        // However many numbers this step draws, the next gets the same ones in every run.
        let rng = &mut self.rng.fork();
        let (kind, name) = NAMES[rng.usize(..NAMES.len())];
        let api = self.rig.api_of(kind);
        let create = async |rng: &mut Rng| {
            let object = object(kind, name, &self.new_spec(rng, kind, name));
            api.create(&PostParams::default(), &object).await.map(|_| "creates")
        };
        let done = match rng.u8(..20) {
            0 => Ok(self.evict_a_pod(rng).await),
            1 | 2 => Ok(self.end_jobs(rng).await),
            _ if api.get_opt(name).await.unwrap().is_none() => create(rng).await,
            3..=5 => api.delete(name, &DeleteParams::background()).await.map(|_| "deletions"),
            6 | 7 => api.delete(name, &DeleteParams::foreground()).await.map(|_| "deletions"),
            8 | 9 => match api.delete(name, &DeleteParams::background()).await {
                Ok(_) => create(rng).await.map(|_| "replacements"),
                Err(error) => Err(error),
            },
            _ => {
                let patch = Patch::Merge(edit(rng, kind, name));
                api.patch(name, &PatchParams::default(), &patch).await.map(|_| "edits")
            }
        };
        let done = match done {
            // An earlier deletion has just ended, or has not yet.
            Err(kube::Error::Api(status)) if [404, 409].contains(&status.code) => "misses",
            done => done.unwrap(),
        };
        *self.tally.entry(done).or_default() += 1;
    }

    fn new_spec(&self, rng: &mut Rng, kind: &str, name: &str) -> Value {
        let cluster = cluster_spec(rng.u8(..3), (rng.u8(..3) > 0).then_some(&*self.redis));
        match kind {
            "RayCluster" => {
                let strategy = rng.choice(["None", "Recreate", "RollingUpdate"]);
                merged(cluster, json!({"upgradeStrategy": {"type": strategy}}))
            }
            "RayJob" if name.starts_with("guest") => shared_job_spec(SHARED),
            "RayJob" => merged(job_spec(&cluster), json!({"backoffLimit": rng.u8(..2)})),
            "RayService" => service_spec(&cluster),
            _ => json!({
                "schedule": "@every 10s", "concurrencyPolicy": "Forbid", "jobTemplate": job_spec(&cluster),
                "successfulJobsHistoryLimit": 1, "failedJobsHistoryLimit": 1,
            }),
        }
    }

    async fn evict_a_pod(&self, rng: &mut Rng) -> &'static str {
        let pods = self.rig.pods(&format!("ray.io/cluster!={SHARED}")).await;
        let Some(pod) = rng.choice(pods) else { return "misses" };
        let evicted = self.rig.api_of("Pod").delete(&pod, &DeleteParams::default()).await;
        evicted.map_or("misses", |_| "evictions")
    }

    /// Only jobs that have a RayJob, so that one which was left running stays so.
    async fn end_jobs(&self, rng: &mut Rng) -> &'static str {
        let jobs = self.rig.api_of("RayJob").list(&kube::api::ListParams::default()).await.unwrap();
        for status in jobs.iter().map(|job| &job.data["status"]) {
            if let (Some(cluster), Some(id)) =
                (status["rayClusterName"].as_str(), status["jobId"].as_str())
                && status["jobStatus"] == "RUNNING"
                && let Some(end) = [Some("SUCCEEDED"), Some("FAILED"), None][rng.usize(..3)]
            {
                self.proxy.ray.cluster(cluster, |it| it.jobs.set(id, end));
            }
        }
        "rounds of job endings"
    }
}

fn edit(rng: &mut Rng, kind: &str, name: &str) -> Value {
    let workers = group(rng.u8(..4), ["2.56.0", "2.57.0"][rng.usize(..2)]);
    let spec = match (kind, rng.u8(..3)) {
        _ if name.starts_with("guest") => {
            return json!({"metadata": {"labels": {"edit": rng.u8(..).to_string()}}});
        }
        ("RayCluster", 1..) => workers,
        ("RayService", 1) => json!({"rayClusterConfig": workers}),
        ("RayService", 2) => application(&format!("v{}:app", rng.u8(..))),
        _ => json!({"suspend": rng.u8(..3) == 0}),
    };
    json!({"spec": spec})
}
