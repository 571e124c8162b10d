//! The kinds of object that schedulers read.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube_core::GroupVersionKind;
use rayward_api::keys;

use crate::Settings;
use crate::parent::label;

/// A kind of object that describes a gang. They are found by name, since KubeRay's have no labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GangKind {
    /// Volcano's PodGroup.
    VolcanoGroup,
    /// The PodGroup of scheduler-plugins.
    PluginsGroup,
    /// Kubernetes' Workload.
    Workload,
    /// Kubernetes' PodGroup, which refers to a Workload.
    WorkloadGroup,
}

impl GangKind {
    /// The kinds that an operator with these settings makes.
    pub fn in_use(settings: &Settings) -> &'static [Self] {
        super::scheduler(settings).map_or(&[], super::Scheduler::kinds)
    }

    /// The Kubernetes kind.
    pub fn gvk(self) -> GroupVersionKind {
        let (group, version) = match self {
            Self::VolcanoGroup => ("scheduling.volcano.sh", "v1beta1"),
            Self::PluginsGroup => ("scheduling.x-k8s.io", "v1alpha1"),
            Self::Workload | Self::WorkloadGroup => ("scheduling.k8s.io", "v1alpha2"),
        };
        GroupVersionKind::gvk(group, version, self.noun())
    }

    /// The name of the object of this kind for this cluster or job.
    pub fn name(self, owner: &ObjectMeta) -> String {
        let own = owner.name.as_deref().unwrap_or_default();
        match self {
            Self::VolcanoGroup => {
                let job = label(owner, keys::ORIGINATED_FROM_CR_NAME)
                    .filter(|_| label(owner, keys::ORIGINATED_FROM_CRD) == Some("RayJob"));
                format!("ray-{}-pg", job.unwrap_or(own))
            }
            Self::PluginsGroup | Self::Workload => own.to_owned(),
            Self::WorkloadGroup => format!("{own}-{}", super::workload::TEMPLATE),
        }
    }

    /// Whether it takes room in a queue even with no pods. A RayJob then manages it for its
    /// cluster, so as to reserve room for its submitter too.
    pub fn reserves_capacity(self) -> bool {
        self == Self::VolcanoGroup
    }

    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Workload { "Workload" } else { "PodGroup" }
    }

    /// The JSON pointer to the gang's size, for a kind whose spec is immutable.
    pub(super) fn fixed_size(self) -> Option<&'static str> {
        match self {
            Self::VolcanoGroup | Self::PluginsGroup => None,
            Self::Workload => Some("/podGroupTemplates/0/schedulingPolicy/gang/minCount"),
            Self::WorkloadGroup => Some("/schedulingPolicy/gang/minCount"),
        }
    }
}
