//! Kubernetes' own Workload API.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::keys;
use serde_json::{Value, json};

use super::{Gang, GangKind, Scheduler, Wanted, set_scheduler};
use crate::json::{JsonExt, is_true};

/// The Workload's one template, which covers the head and all workers.
pub(super) const TEMPLATE: &str = "cluster";

pub(super) struct WorkloadApi;

impl Scheduler for WorkloadApi {
    fn kinds(&self) -> &'static [GangKind] {
        &[GangKind::Workload, GangKind::WorkloadGroup]
    }

    fn objects(&self, gang: &Gang) -> Vec<Wanted> {
        if !applies_to(gang) {
            return Vec::new();
        }
        let (name, policy) = (gang.owner.name(), json!({"gang": {"minCount": gang.members()}}));
        let workload = json!({
            "controllerRef": {"apiGroup": "ray.io", "kind": gang.owner.kind, "name": name},
            "podGroupTemplates": [{"name": TEMPLATE, "schedulingPolicy": policy}],
        });
        let template = json!({"workloadName": name, "podGroupTemplateName": TEMPLATE});
        let group =
            json!({"podGroupTemplateRef": {"workload": template}, "schedulingPolicy": policy});
        [(GangKind::Workload, workload), (GangKind::WorkloadGroup, group)]
            .map(|(kind, spec)| Wanted { kind, body: json!({"spec": spec}), flaw: None })
            .into()
    }

    fn enrol(&self, gang: &Gang, _group: &str, pod: &mut Value) {
        if applies_to(gang) {
            set_scheduler(pod, "default-scheduler");
            let name = GangKind::WorkloadGroup.name(gang.owner.metadata);
            pod.set_at(&["spec", "schedulingGroup", "podGroupName"], name);
        }
    }

    fn place_submitter(&self, _job: &ObjectMeta, _gang: Option<&Gang>, _pod: &mut Value) {}
}

/// Whether a gang gets these objects. They cannot be resized, so an autoscaler would have them
/// replaced all the time.
fn applies_to(gang: &Gang) -> bool {
    is_true(gang.label(keys::GANG_SCHEDULING_ENABLED)) && !gang.spec.is_autoscaling()
}
