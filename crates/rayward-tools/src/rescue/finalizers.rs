//! The finalizers that the tools know: whose each is, where it belongs, and what it stands for.

use rayward_api::keys;

use super::kinds::Kind;

/// kopf's default, whichever operator is built on it.
pub(crate) const KOPF: &str = "kopf.zalando.org/KopfFinalizerMarker";

/// A known finalizer is one whose controller and purpose the tools know, on one kind.
#[derive(Debug, PartialEq, Eq)]
pub struct Known {
    pub(crate) name: &'static str,
    pub(crate) group: &'static str,
    pub(crate) kind: &'static str,
    /// This controller should remove it.
    pub owner: FinalizerOwner,
    pub(crate) work: Work,
    /// What the finalizer waits for, as the end of the sentence "It waits until ...".
    pub(crate) waits_until: &'static str,
}

/// The controller that should remove a finalizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FinalizerOwner {
    /// A running Rayward removes these too.
    KubeRay,
    /// Ray's autoscaler adds it, and leaves its removal to a KubeRay later than v1.7.0.
    RayAutoscaler,
    Rayward,
    /// The kopf operator of Ray 1.x.
    LegacyOperator,
}

/// What must be done before a finalizer is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    CleanRedis,
    StopJob,
    /// The garbage collector does all that it stood for.
    Nothing,
}

pub(crate) const KNOWN: [Known; 7] = [
    Known {
        name: keys::REDIS_FINALIZER,
        group: "ray.io",
        kind: "RayCluster",
        owner: FinalizerOwner::KubeRay,
        work: Work::CleanRedis,
        waits_until: "the head is gone and the cluster's keys are erased from Redis",
    },
    Known {
        name: keys::JOB_FINALIZER,
        group: "ray.io",
        kind: "RayJob",
        owner: FinalizerOwner::KubeRay,
        work: Work::StopJob,
        waits_until: "Ray has been asked to stop the job",
    },
    Known {
        name: keys::SERVICE_FINALIZER,
        group: "ray.io",
        kind: "RayService",
        owner: FinalizerOwner::KubeRay,
        work: Work::Nothing,
        waits_until: "the service's RayClusters are gone",
    },
    Known {
        name: keys::IDLE_FINALIZER,
        group: "ray.io",
        kind: "RayCluster",
        owner: FinalizerOwner::RayAutoscaler,
        work: Work::Nothing,
        waits_until: "an operator has noted that the cluster was deleted for being idle",
    },
    Known {
        name: keys::CLEANUP_FINALIZER,
        group: "ray.io",
        kind: "RayCluster",
        owner: FinalizerOwner::Rayward,
        work: Work::CleanRedis,
        waits_until: "the cluster's keys are erased from Redis, or the deadline has passed",
    },
    Known {
        name: keys::CLEANUP_FINALIZER,
        group: "ray.io",
        kind: "RayJob",
        owner: FinalizerOwner::Rayward,
        work: Work::StopJob,
        waits_until: "the job has stopped on its shared cluster, or the deadline has passed",
    },
    Known {
        name: KOPF,
        group: "cluster.ray.io",
        kind: "RayCluster",
        owner: FinalizerOwner::LegacyOperator,
        work: Work::Nothing,
        waits_until: "the autoscaler in the operator's own pod has stopped",
    },
];

/// Looks up what a finalizer means on a kind. On another kind the same name is not known.
pub fn known(kind: &Kind, finalizer: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|it| it.name == finalizer && kind.is(it.group, it.kind))
}

impl FinalizerOwner {
    /// Gives the controller's name, for a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::KubeRay => "KubeRay",
            Self::RayAutoscaler => "Ray's autoscaler",
            Self::Rayward => "Rayward",
            Self::LegacyOperator => "the legacy Ray operator",
        }
    }
}
