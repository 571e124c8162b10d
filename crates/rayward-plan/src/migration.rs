//! Reads the statuses that release 0.1.0 stored.
//!
//! That release recorded two states in a message alone. Its texts are frozen here as a stored format,
//! and the next write of the status gives each state its reason. No other decision reads a message.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use rayward_api::job::RayJobStatus;

const HEAD_NOT_REPLACED: &str =
    "the head is gone, and the annotation ray.io/disable-provisioned-head-restart forbids another";
const REFUSED_BY_KUBERAY: &str = "KubeRay refused this job for good. Its spec is valid now; edit \
                                  the spec, or create the RayJob again, to run it.";

/// The reason of a RayCluster's `HeadPodReady` condition.
pub(crate) fn head_ready_reason(condition: &Condition) -> &str {
    match condition.message.as_str() {
        HEAD_NOT_REPLACED => crate::cluster::NOT_REPLACED,
        _ => &condition.reason,
    }
}

/// The `status.reason` of a RayJob.
pub(crate) fn job_reason(status: &RayJobStatus) -> Option<&str> {
    match status.message.as_deref() {
        Some(REFUSED_BY_KUBERAY) => Some(crate::job::REFUSED_BY_KUBERAY),
        _ => status.reason.as_deref(),
    }
}
