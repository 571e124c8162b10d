//! The coscheduling plugin of Kubernetes' scheduler-plugins.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::{Gang, GangKind, Scheduler, Wanted, set_scheduler};
use crate::json::JsonExt;

const KIND: GangKind = GangKind::PluginsGroup;

pub(super) struct Coscheduling;

impl Scheduler for Coscheduling {
    fn kinds(&self) -> &'static [GangKind] {
        &[KIND]
    }

    fn objects(&self, gang: &Gang) -> Vec<Wanted> {
        let group = || Wanted { kind: KIND, body: json!({"spec": gang.minimum()}), flaw: None };
        Vec::from_iter(gang.has_opted_in().then(group))
    }

    fn route(&self, _owner: &ObjectMeta, pod: &mut Value) {
        set_scheduler(pod, "scheduler-plugins-scheduler");
    }

    fn enrol(&self, gang: &Gang, _group: &str, pod: &mut Value) {
        if gang.has_opted_in() {
            let name = KIND.name(gang.owner.metadata);
            pod.set_at(&["metadata", "labels", "scheduling.x-k8s.io/pod-group"], name);
        }
    }

    /// Routes the submitter without enrolling it. As a member, it would wait for room for a second
    /// whole cluster.
    fn place_submitter(&self, job: &ObjectMeta, _gang: Option<&Gang>, pod: &mut Value) {
        self.route(job, pod);
    }
}
