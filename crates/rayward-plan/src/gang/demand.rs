//! How much a gang needs before any of it may start.

use std::collections::BTreeMap;

use rayward_api::pod::PodView;
use rayward_api::{Quantity, WorkerGroupSpec};
use serde_json::{Value, json};

use super::Gang;

pub(super) type Resources = BTreeMap<String, Quantity>;

impl Gang<'_> {
    /// Counts the head and the workers. A submitter waits for them, so they must not wait for it.
    pub(super) fn members(&self) -> i32 {
        let groups = self.spec.worker_group_specs.iter();
        groups.map(|group| self.workers(group)).fold(1, i32::saturating_add)
    }

    /// The two fields that the PodGroups of Volcano and scheduler-plugins share.
    pub(super) fn minimum(&self) -> Value {
        let mut total = Resources::new();
        add(&mut total, &self.spec.head_group_spec.template.to_value(), 1);
        for group in &self.spec.worker_group_specs {
            add(&mut total, &group.template.to_value(), self.workers(group));
        }
        if let Some(submitter) = self.submitter {
            add(&mut total, submitter, 1);
        }
        total.retain(|_, amount| !amount.is_zero());
        json!({"minMember": self.members(), "minResources": total})
    }

    fn workers(&self, group: &WorkerGroupSpec) -> i32 {
        if self.spec.is_autoscaling() {
            fewest_workers(group)
        } else {
            group.wanted_replicas().saturating_mul(group.hosts())
        }
    }
}

pub(super) fn fewest_workers(group: &WorkerGroupSpec) -> i32 {
    if group.suspend { 0 } else { group.min_replicas.max(0).saturating_mul(group.hosts()) }
}

/// Adds the resources that `pods` pods of a template request.
pub(super) fn add(total: &mut Resources, template: &Value, pods: i32) {
    for container in PodView::of(template).containers {
        // As in Kubernetes, a limit stands in for a missing request.
        let mut asked = container.limits;
        asked.extend(container.requests);
        for (name, each) in asked {
            let sum = total.entry(name).or_default();
            *sum = sum.saturating_add(each.saturating_mul(pods.into()));
        }
    }
}
