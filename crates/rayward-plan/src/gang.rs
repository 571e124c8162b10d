//! Gang scheduling: what each scheduler needs on pods, and the objects that it needs beside them.
//!
//! A [`Scheduler`] only describes. `GangPlan` decides, for a cluster and a job alike.

mod demand;
mod kai;
mod kind;
pub(crate) mod plan;
mod plugins;
mod volcano;
mod workload;
mod yunikorn;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::{Gate, RayCluster, RayClusterSpec, keys};
use serde_json::Value;

pub use self::kind::GangKind;
use crate::json::JsonExt;
use crate::parent::{Parent, label};
use crate::{BatchScheduler, Settings};

/// The group of a RayJob's submitter, beside the head's and the workers'.
pub(crate) const SUBMITTER_GROUP: &str = "submittergroup";

/// Pods that are placed together.
#[derive(Clone, Copy)]
pub(crate) struct Gang<'a> {
    /// The cluster or job whose labels configure the scheduler, and which owns the scheduler's
    /// objects.
    pub(crate) owner: Parent<'a>,
    pub(crate) spec: &'a RayClusterSpec,
    /// The template of a pod that comes once the others run, and needs room kept for it.
    pub(crate) submitter: Option<&'a Value>,
}

/// An object that a gang needs, without its name and owner.
pub(crate) struct Wanted {
    kind: GangKind,
    body: Value,
    /// Why it cannot be created. One that exists is still updated.
    flaw: Option<String>,
}

pub(crate) trait Scheduler {
    /// The kinds of its objects, each after those that it refers to.
    fn kinds(&self) -> &'static [GangKind] {
        &[]
    }

    /// The objects that must exist before a pod of the gang does, in the same order.
    fn objects(&self, _gang: &Gang) -> Vec<Wanted> {
        Vec::new()
    }

    /// Hands a pod to this scheduler, and to the queue that `owner` names.
    fn route(&self, _owner: &ObjectMeta, _pod: &mut Value) {}

    /// Makes a pod of `group` a member of the gang.
    fn enrol(&self, _gang: &Gang, _group: &str, _pod: &mut Value) {}

    /// Routes and enrols a submitter's pod. On a shared cluster it has no gang.
    fn place_submitter(&self, job: &ObjectMeta, gang: Option<&Gang>, pod: &mut Value) {
        self.route(job, pod);
        if let Some(gang) = gang {
            self.enrol(gang, SUBMITTER_GROUP, pod);
        }
    }

    /// Adds to a job's cluster what the scheduler must know of the gang, and the cluster's spec
    /// does not say.
    fn brief(&self, _gang: &Gang, _cluster: &mut Value) {}
}

/// The scheduler that the operator was started with.
pub(crate) fn scheduler(settings: &Settings) -> Option<&'static dyn Scheduler> {
    match settings.batch_scheduler {
        Some(BatchScheduler::Volcano) => Some(&volcano::Volcano),
        Some(BatchScheduler::YuniKorn) => Some(&yunikorn::YuniKorn),
        Some(BatchScheduler::Kai) => Some(&kai::Kai),
        Some(BatchScheduler::SchedulerPlugins) => Some(&plugins::Coscheduling),
        None if settings.gates.is_enabled(Gate::KubernetesWas) => Some(&workload::WorkloadApi),
        None => None,
    }
}

/// Gives a pod of one of the cluster's groups all that the scheduler reads.
pub(crate) fn place(settings: &Settings, cluster: &RayCluster, group: &str, pod: &mut Value) {
    if let Some(scheduler) = scheduler(settings) {
        scheduler.route(&cluster.metadata, pod);
        scheduler.enrol(&Gang::of(cluster), group, pod);
    }
}

impl<'a> Gang<'a> {
    pub(crate) fn of(cluster: &'a RayCluster) -> Self {
        Self { owner: Parent::cluster_itself(cluster), spec: &cluster.spec, submitter: None }
    }

    fn label(&self, key: &str) -> Option<&'a str> {
        label(self.owner.metadata, key).filter(|value| !value.is_empty())
    }

    /// Whether the owner has the gang scheduling label. As under KubeRay, any value counts.
    fn has_opted_in(&self) -> bool {
        label(self.owner.metadata, keys::GANG_SCHEDULING_ENABLED).is_some()
    }
}

fn set_scheduler(pod: &mut Value, name: &str) {
    pod.set_at(&["spec", "schedulerName"], name);
}

fn copy_label(owner: &ObjectMeta, from: &str, pod: &mut Value, to: &str) {
    if let Some(value) = label(owner, from).filter(|value| !value.is_empty()) {
        pod.set_at(&["metadata", "labels", to], value);
    }
}
