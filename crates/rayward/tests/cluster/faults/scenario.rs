//! What a user does to the object `demo` while a fault lies in wait. Its clusters are fault-tolerant.

use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::stage::{BYSTANDER, FaultFixture, SUBJECT};
use crate::rig::merged;
use crate::specs::{cluster_spec, group, job_spec, service_spec, shared_job_spec, title};

const NEW_TAG: &str = "2.57.0";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scenario {
    Create,
    Grow,
    Shrink,
    Suspend,
    Resume,
    Recreate,
    Roll,
    UpgradeService,
    Job,
    Tick,
    Delete,
    /// With `--finalizers=persistent`.
    DeleteAndWait,
    /// A job on a shared cluster.
    DeleteGuest,
    /// Delete it, and create another of its name.
    Replace,
    /// Nothing changes but the operator's process.
    Restart,
}

use Scenario::{
    Create, Delete, DeleteAndWait, DeleteGuest, Grow, Job, Recreate, Replace, Restart, Resume,
    Roll, Shrink, Suspend, Tick, UpgradeService,
};

impl Scenario {
    pub(super) const ALL: [Self; 15] = [
        Create,
        Grow,
        Shrink,
        Suspend,
        Resume,
        Recreate,
        Roll,
        UpgradeService,
        Job,
        Tick,
        Delete,
        DeleteAndWait,
        DeleteGuest,
        Replace,
        Restart,
    ];

    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            DeleteAndWait => &["--finalizers=persistent", "--finalizer-deadline=1m"],
            _ => &[],
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            UpgradeService => "RayService",
            Job | DeleteGuest => "RayJob",
            Tick => "RayCronJob",
            _ => "RayCluster",
        }
    }

    /// The resources whose watches matter.
    pub(super) fn watched(self) -> &'static [&'static str] {
        match self {
            UpgradeService => &["rayservices", "rayclusters", "pods", "services", "secrets"],
            Job => &["rayjobs", "rayclusters", "pods", "services", "secrets"],
            DeleteGuest => &["rayjobs", "secrets"],
            Tick => &["raycronjobs", "rayjobs"],
            Create | Replace => &["rayclusters", "pods", "services", "secrets"],
            Delete | DeleteAndWait => &["rayclusters", "pods", "secrets"],
            Restart => &[],
            _ => &["rayclusters", "pods"],
        }
    }

    pub(super) async fn prepare(self, stage: &FaultFixture) {
        let cluster = |workers| cluster_spec(workers, Some(&stage.redis));
        let upgraded = |how| merged(cluster(2), json!({"upgradeStrategy": {"type": how}}));
        let spec = match self {
            Create | Job => return,
            Shrink => cluster(3),
            Resume => merged(cluster(1), json!({"suspend": true})),
            Recreate => upgraded("Recreate"),
            Roll => upgraded("RollingUpdate"),
            UpgradeService => service_spec(&cluster(1)),
            DeleteGuest => shared_job_spec(BYSTANDER),
            // It ticks every twelve years, and the operator leaves its runs alone.
            Tick => {
                let elsewhere = json!({"managedBy": "kueue.x-k8s.io/multikueue"});
                json!({"schedule": "@every 105192h", "jobTemplate": merged(shared_job_spec(BYSTANDER), elsewhere)})
            }
            _ => cluster(1),
        };
        stage.create(self.kind(), SUBJECT, &spec).await;
    }

    pub(super) async fn play(self, stage: &mut FaultFixture) {
        let (kind, cluster) = (self.kind(), cluster_spec(1, Some(&stage.redis)));
        let edit = match self {
            Create => return stage.create(kind, SUBJECT, &cluster).await,
            Job => return stage.create(kind, SUBJECT, &job_spec(&cluster)).await,
            Delete | DeleteAndWait | DeleteGuest => return stage.delete(kind, SUBJECT).await,
            Replace => {
                stage.delete(kind, SUBJECT).await;
                return stage.create(kind, SUBJECT, &cluster).await;
            }
            Restart => return stage.restart_operator().await,
            Tick => {
                let due =
                    Patch::Merge(json!({"status": {"lastScheduleTime": "2001-01-01T00:00:00Z"}}));
                let api = stage.rig.api_of(kind);
                api.patch_status(SUBJECT, &PatchParams::default(), &due).await.unwrap();
                return;
            }
            Grow => group(3, "2.56.0"),
            Shrink => group(1, "2.56.0"),
            Suspend | Resume => json!({"suspend": self == Suspend}),
            Recreate | Roll => group(2, NEW_TAG),
            UpgradeService => json!({"rayClusterConfig": group(1, NEW_TAG)}),
        };
        stage.edit(kind, &json!({"spec": edit})).await;
    }

    /// What shows that it has taken effect, where a settled object does not.
    pub(super) fn has_happened(self, all: &[Value]) -> bool {
        let mut jobs = all.iter().filter(|it| it["kind"] == "RayJob");
        match self {
            Recreate | Roll | UpgradeService => {
                let mut workers = all.iter().filter(|it| title(it).contains("-worker-"));
                workers.all(|it| it["spec"]["containers"][0]["image"].to_string().contains(NEW_TAG))
            }
            Job => jobs.any(|it| it["status"]["jobDeploymentStatus"] == "Complete"),
            Tick => all.iter().any(|it| it["status"]["active"].is_array()),
            _ => true,
        }
    }
}
