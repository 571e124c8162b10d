//! The Kubernetes Job or the sidecar that submits a job, and how far it has come.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::job::SubmissionMode;
use rayward_api::{Gate, RayCluster, keys};
use serde::Deserialize;

use super::Step;
use super::build::{self, CONTAINER, RETRIES};
use super::ending::Failure;
use super::wait::Wait;
use crate::child::Ownership;
use crate::parent::label;
use crate::{Effect, Part, Pod, Write, Written};

/// A Kubernetes Job, as far as plans need to know it.
#[derive(Clone, Debug, Default, Deserialize, kube_derive::Resource)]
#[resource(inherit = k8s_openapi::api::batch::v1::Job, crates(kube_core = "::kube_core"))]
#[serde(default)]
pub struct Submitter {
    metadata: ObjectMeta,
    spec: Spec,
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    suspend: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    active: i32,
    ready: i32,
    terminating: i32,
    conditions: Vec<JobCondition>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct JobCondition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Absent,
    /// It has no running pod. `since` is when it was created.
    Starting {
        since: Timestamp,
    },
    Running,
    Ended,
    Failed(String),
}

impl Submitter {
    pub(super) fn metadata(&self) -> &ObjectMeta {
        &self.metadata
    }

    pub(super) fn is_suspended(&self) -> bool {
        self.spec.suspend
    }

    /// Whether it has yet to have a running pod.
    pub fn is_starting(&self) -> bool {
        matches!(self.progress(), Progress::Starting { .. })
    }

    /// Whether it has given up.
    pub fn has_failed(&self) -> bool {
        matches!(self.progress(), Progress::Failed(_))
    }

    pub(super) fn progress(&self) -> Progress {
        let Status { active, ready, terminating, conditions } = &self.status;
        let holds = |kind| conditions.iter().find(|it| it.kind == kind && it.status == "True");
        if let Some(failed) = holds("Failed") {
            let name = self.metadata.name.as_deref().unwrap_or_default();
            Progress::Failed(format!("{}; see `kubectl logs job/{name}`", failed.message))
        } else if holds("Complete").is_some() {
            Progress::Ended
        } else if holds("Suspended").is_some() && (*active, *terminating) == (0, 0) {
            Progress::Absent
        } else if *ready > 0 {
            Progress::Running
        } else {
            let created = self.metadata.creation_timestamp.as_ref();
            Progress::Starting { since: created.map_or(Timestamp::MAX, |time| time.0) }
        }
    }
}

impl<'a> Step<'a> {
    pub(super) fn submitter(&self) -> Progress {
        if let Some(job) = self.submitter_job() {
            return job.progress();
        }
        let head = self.head().filter(|_| self.has_sidecar());
        let Some(sidecar) = head.and_then(|head| head.container(CONTAINER)) else {
            return Progress::Absent;
        };
        let is_restarted = self.planner.settings.gates.is_enabled(Gate::SidecarSubmitterRestart);
        match sidecar.exit().map(|exit| exit.code) {
            Some(0) => Progress::Ended,
            _ if sidecar.restart_count >= RETRIES => {
                Progress::Failed(format!("container {CONTAINER} of the head pod keeps failing"))
            }
            Some(code) if !is_restarted => Progress::Failed(format!(
                "container {CONTAINER} of the head pod exited with code {code}"
            )),
            _ => Progress::Running,
        }
    }

    /// Whether the only head that a sidecar's cluster may have is gone.
    pub(super) fn has_lost_sidecar(&self) -> bool {
        self.has_sidecar() && self.head().is_none_or(Pod::has_ended)
    }

    pub(super) fn own_submitters(&self) -> impl Iterator<Item = &'a Submitter> + use<'a> {
        let parent = self.planner.parent();
        let jobs = self.seen.submitters.iter().copied();
        // A Job that was restored along with the status is this attempt's, and is about to be adopted.
        let has_submitted = self.planner.stored.dashboard_url.is_some();
        jobs.filter(move |job| {
            parent.ownership(&job.metadata) == Ownership::Ours
                || (has_submitted && parent.claims(&job.metadata))
        })
    }

    pub(super) fn submitter_job(&self) -> Option<&'a Submitter> {
        self.own_submitters().find(|job| job.metadata.deletion_timestamp.is_none())
    }

    /// Creates the submitter's Job. Every attempt's Job has the RayJob's name, so an earlier one
    /// must be gone first.
    pub(super) fn create_submitter(&mut self, cluster: &RayCluster) {
        let parent = self.planner.parent();
        let earlier = self.seen.submitters.iter().find(|job| {
            parent.claims(&job.metadata)
                || parent.ownership(&job.metadata) == Ownership::Predecessor
        });
        if let Some(earlier) = earlier
            && !self.ensure_deleted(
                Part::Submitter,
                &earlier.metadata,
                "it belongs to an earlier RayJob of this name",
            )
        {
            return self.wait_for(Wait::Deletion(parent.name().to_owned()));
        }
        let address = self.dashboard_url(cluster).unwrap_or_default();
        let session = self.binding.as_ref().and_then(|binding| binding.session.as_deref());
        let job = build::submitter_job(self.planner, cluster, self.head(), &address, session);
        if self.reserve_gang(None) {
            self.plan.writes.push(Write::create(Part::Submitter, job));
        }
        self.wait_for(Wait::Submission(SubmissionMode::K8sJob));
    }

    pub(super) fn note_taken_name(&mut self, written: &[Written]) {
        let is_taken =
            |it: &&Written| it.write.part == Part::Submitter && it.effect == Effect::NameTaken;
        if let Some(Written { write, .. }) = written.iter().find(is_taken) {
            self.fail(Failure::submitter(&format!(
                "the Job {} belongs to something else; delete it, or give the RayJob another name",
                write.name
            )));
        }
    }

    /// Whether the attempt uses a sidecar. The cluster's label decides, since the spec may have
    /// been edited.
    fn has_sidecar(&self) -> bool {
        let mode = self.own_cluster().and_then(|it| label(&it.metadata, keys::JOB_SUBMISSION_MODE));
        mode == Some(SubmissionMode::Sidecar.as_str())
    }

    fn head(&self) -> Option<&'a Pod> {
        self.seen.pods.iter().copied().find(|pod| pod.is_head() && pod.due_to_go().is_none())
    }
}
