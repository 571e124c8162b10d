//! Decisions for a RayCluster.
//!
//! A [`Planner`] serves one reconcile of one cluster. The controller asks it for a [`Plan`],
//! applies that, reads the children again, and asks for the status.

mod backoff;
mod build;
mod children;
mod claim;
mod expiry;
mod gang;
mod head;
mod kueue;
mod lost_head;
mod members;
mod plan;
mod poll;
mod protection;
mod replicas;
mod rolling;
mod safeguards;
mod start;
mod status;
mod suspension;
mod upgrade;
mod workers;

#[cfg(test)]
pub(crate) mod fixtures;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use rayward_api::{Problem, RayCluster, RayClusterStatus, validate_cluster};
use serde_json::Value;

pub(crate) use self::build::{Blueprint, Container, OWN_RELEASE, env, spec_hash};
pub use self::build::{Store, TOKEN_KEY, tagged_version};
use self::expiry::Expiry;
pub use self::expiry::{
    EXPIRED, EXPIRING, FinishedJob, IDLE, NOTICES, RAY_NOT_ANSWERING, expiry_problems, has_expired,
};
pub(crate) use self::head::{NOT_REPLACED, has_lost_head};
pub use self::kueue::Workloads;
use self::members::Members;
pub use self::members::{Observed, ObservedPod};
pub use self::plan::Plan;
pub use self::poll::{Activity, PollRequest, PollResult};
use self::protection::Protection;
use self::rolling::Progress;
use self::safeguards::Safeguards;
use self::start::MayStart;
pub use self::status::{ExtraStatusFields, status_patch};
pub(crate) use self::status::{HEAD_READY, PROVISIONED, why_not_ready};
use self::suspension::Suspension;
use crate::child::Ownership;
use crate::parent::Parent;
use crate::{Event, PodProblem, Settings, Written, pause};

/// Decides one reconcile of one RayCluster.
pub struct Planner<'a> {
    cluster: &'a RayCluster,
    settings: &'a Settings,
    /// What to build, or why nothing can be built.
    blueprint: Result<Blueprint<'a>, Vec<Problem>>,
    now: Timestamp,
}

impl<'a> Planner<'a> {
    /// Validates the cluster. `unreadable` names a field that could not be decoded; `cluster` then
    /// holds only what could.
    pub fn new(
        cluster: &'a RayCluster,
        unreadable: Option<Problem>,
        settings: &'a Settings,
        now: Timestamp,
    ) -> Self {
        let problems = unreadable
            .map_or_else(|| validate_cluster(cluster, &settings.gates), |problem| vec![problem]);
        let blueprint =
            if problems.is_empty() { Ok(Blueprint::new(cluster, settings)) } else { Err(problems) };
        // Kubernetes keeps whole seconds, and what we write must equal what we read back.
        let now = Timestamp::from_second(now.as_second()).unwrap_or(now);
        Self { cluster, settings, blueprint, now }
    }

    /// Plans the next writes and polls.
    pub fn plan(&self, observed: &Observed) -> Plan {
        let mut plan = Plan::default();
        claim::release(self, observed, &mut plan);
        safeguards::adopt_secrets(self, observed, &mut plan);
        // The garbage collector deletes the children, so creating one now would only fight it.
        if self.is_deleting() {
            Protection::plan_deletion(self, observed, &mut plan);
            return plan;
        }
        let members = Members::sort(self, observed);
        plan.wake_at =
            members.next_loss().into_iter().chain(backoff::next_review(self, &members)).min();
        Expiry::of(self, observed, &members).plan(&mut plan);
        if pause::is_paused(&self.cluster.metadata) {
            // Nothing would let a held pod go.
            Protection::plan_deletion(self, observed, &mut plan);
            return plan;
        }
        members.adopt_orphans(self, &mut plan);
        kueue::plan(self, observed, &mut plan);
        let protection = Protection::of(self, observed, &members);
        self.plan_children(observed, &members, &protection, &mut plan);
        // A hold has to end on time even while the spec is invalid.
        protection.plan(self, observed, &members, &mut plan);
        plan
    }

    fn plan_children(
        &self,
        observed: &Observed,
        members: &Members,
        protection: &Protection,
        plan: &mut Plan,
    ) {
        let gang = gang::gang_plan(self, observed);
        gang::plan(self, &gang, plan);

        // Suspension needs nothing of the spec, so it works for an invalid one too.
        Suspension::of(self).plan(members, plan);
        let blueprint = match &self.blueprint {
            Ok(blueprint) => blueprint,
            Err(problems) => {
                let (reason, message) = describe_problems(problems);
                plan.warnings.push(Event::warning("Validate", reason, message));
                return;
            }
        };

        let service = children::head_service(self, observed);
        let blueprint = &blueprint.with_head_service(service);
        children::plan(self, blueprint, observed, members, plan);
        claim::plan(self, blueprint, observed, plan);
        let safeguards = Safeguards::of(self, observed, members);
        let may_start = MayStart::of(self, observed, members, &safeguards, &gang);
        safeguards.plan(plan);
        if may_start.any && !upgrade::plan_recreate(self, blueprint, members, &may_start, plan) {
            lost_head::plan(self, observed, members, plan);
            head::plan(self, blueprint, members, service, &may_start, plan);
            workers::plan(self, blueprint, observed, members, &may_start, protection, plan);
            if let Some((Progress::Underway(_, Some(stalls_at)), _)) =
                Progress::of(self, members, None)
            {
                plan.wake_by(stalls_at);
            }
        }
    }

    /// Whether the caller must read the cluster's Kueue Workloads into [`Observed::workloads`].
    pub fn needs_workloads(&self) -> bool {
        kueue::needs_workloads(self)
    }

    /// Returns the head pod that [`plan`](Self::plan) would create. The caller records its Redis
    /// debt first, and passes the outcome to the plan as [`Observed::cleanup`].
    pub fn next_head(&self, observed: &Observed) -> Option<Value> {
        let members = Members::sort(self, observed);
        let blueprint = self.blueprint.as_ref().ok().filter(|_| members.head().is_none())?;
        let (safeguards, gang) =
            (Safeguards::of(self, observed, &members), gang::gang_plan(self, observed));
        let service = children::head_service(self, observed);
        MayStart::of(self, observed, &members, &safeguards, &gang)
            .head
            .then(|| head::build(self, &blueprint.with_head_service(service), &members, service))
    }

    /// Computes the status from the children as they are after the plan, and the results of its
    /// writes.
    pub fn status(&self, observed: &Observed, written: &[Written]) -> RayClusterStatus {
        status::compute(self, observed, written)
    }

    /// Returns the Warning event for a new problem of a pod that this status shows.
    pub fn warning(&self, status: &RayClusterStatus) -> Option<Event> {
        PodProblem::warning(self.conditions(), &status.conditions)
    }

    /// Returns the Warning events for what this status newly says about expiry.
    pub fn expiry_warnings(&self, status: &RayClusterStatus) -> Vec<Event> {
        expiry::events(self.conditions(), &status.conditions)
    }

    /// Returns the time until which writing this status may be put off, or `None` to write it now.
    pub fn defers(&self, status: &RayClusterStatus) -> Option<Timestamp> {
        status::deferred_until(self, status)
    }

    /// The UID of the current head pod.
    pub fn head<'o>(&self, observed: &Observed<'o>) -> Option<&'o str> {
        Some(Members::sort(self, observed).head()?.pod.uid())
    }

    /// Builds the head pod that the spec describes, even if the spec is invalid.
    pub fn head_from_spec(&self) -> Value {
        Blueprint::new(self.cluster, self.settings).head_pod(0)
    }

    fn is_deleting(&self) -> bool {
        self.cluster.metadata.deletion_timestamp.is_some()
    }

    /// The stored conditions, which are all the memory that plans have.
    fn conditions(&self) -> &'a [Condition] {
        self.cluster.status.as_ref().map_or(&[], |status| &status.conditions)
    }

    fn ownership(&self, child: &ObjectMeta) -> Ownership {
        Parent::cluster_itself(self.cluster).ownership(child)
    }

    /// The patch to a child's metadata that makes it this cluster's.
    fn adoption(&self, child: &ObjectMeta) -> Value {
        Parent::cluster_itself(self.cluster).adoption(child)
    }
}

/// The reason and the message under which problems are reported.
fn describe_problems(problems: &[Problem]) -> (&'static str, String) {
    let in_metadata = problems.first().is_some_and(Problem::is_in_metadata);
    let reason = if in_metadata { "InvalidRayClusterMetadata" } else { "InvalidRayClusterSpec" };
    (reason, problems.iter().map(Problem::to_string).collect::<Vec<_>>().join(". "))
}
