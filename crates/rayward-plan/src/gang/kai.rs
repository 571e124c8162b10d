//! NVIDIA's KAI Scheduler, which works out the gang from a pod's owners.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use super::{Gang, Scheduler, copy_label, set_scheduler};

const QUEUE: &str = "kai.scheduler/queue";

pub(super) struct Kai;

impl Scheduler for Kai {
    fn route(&self, owner: &ObjectMeta, pod: &mut Value) {
        set_scheduler(pod, "kai-scheduler");
        copy_label(owner, QUEUE, pod, QUEUE);
    }

    /// Leaves the submitter alone. KAI would count it in the job's gang, which has no place for it.
    fn place_submitter(&self, _job: &ObjectMeta, _gang: Option<&Gang>, _pod: &mut Value) {}
}
