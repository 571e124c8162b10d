//! The rules for a RayJob.

mod deletion;
#[cfg(test)]
mod tests;

use kube_core::ObjectMeta;

use super::{MAX_PARENT_NAME, Problems, check_name, check_nested, size};
use crate::job::{RayJobSpec, SubmissionMode};
use crate::{FeatureGates, Problem, RayJob, keys};

/// Everything that is wrong with the job. None means that it is valid.
pub fn validate_job(job: &RayJob, gates: &FeatureGates) -> Vec<Problem> {
    let mut report = Problems(Vec::new());
    check_name(&job.metadata, MAX_PARENT_NAME, &mut report);
    check_job_spec(&job.metadata, "spec", &job.spec, gates, &mut report);
    report.0
}

/// Checks the job spec at `path`. `job` is the metadata that the RayJob has or will have.
pub(super) fn check_job_spec(
    job: &ObjectMeta,
    path: &str,
    spec: &RayJobSpec,
    gates: &FeatureGates,
    report: &mut Problems,
) {
    let mut nested = Problems(Vec::new());
    check_placement(spec, &mut nested);
    check_submission(spec, &mut nested);
    check_limits(spec, &mut nested);
    deletion::check(spec, gates, &mut nested);
    if let Some(cluster) = &spec.ray_cluster_spec {
        check_nested(job, "spec.rayClusterSpec", cluster, gates, &mut nested);
    }
    report.adopt(nested, path);
}

fn check_placement(spec: &RayJobSpec, report: &mut Problems) {
    if spec.cluster_selector.is_empty() {
        if spec.ray_cluster_spec.is_none() {
            let remedy = "describe one here, or name one in clusterSelector";
            report.add("spec.rayClusterSpec", "the job has no cluster to run on", remedy);
        }
        return;
    }
    if spec.selected_cluster().is_none() {
        let remedy = format!("give a RayCluster's name under the key {}", keys::CLUSTER);
        report.add("spec.clusterSelector", "it names no cluster", remedy);
    }
    for (is_set, field, cause) in [
        (spec.suspend, "spec.suspend", "suspending deletes the job's cluster"),
        (spec.backoff_limit > 0, "spec.backoffLimit", "each retry needs a new cluster"),
        (
            spec.submission_mode == SubmissionMode::Sidecar,
            "spec.submissionMode",
            "a sidecar needs a new head pod",
        ),
    ] {
        if is_set {
            let cause = format!("{cause}, and clusterSelector names a shared one");
            report.add(field, cause, "remove this field, or use rayClusterSpec");
        }
    }
}

fn check_submission(spec: &RayJobSpec, report: &mut Problems) {
    report.0.extend(spec.runtime_env().err());
    if spec.is_submitted_from_spec() {
        report.0.extend(spec.resources().err());
    }
    match spec.submission_mode {
        SubmissionMode::K8sJob => {
            if let Some(template) = &spec.submitter_pod_template
                && size::check_template("spec.submitterPodTemplate", template, report)
                && template.view().containers.is_empty()
            {
                report.add(
                    "spec.submitterPodTemplate.spec.containers",
                    "there is no container to submit the job",
                    "add one with Ray's image, or remove the template",
                );
            }
            let retries = spec.submitter_config.as_ref().and_then(|it| it.backoff_limit);
            let field = "spec.submitterConfig.backoffLimit".to_owned();
            report.require_not_negative(field, retries.unwrap_or_default());
        }
        SubmissionMode::Sidecar => check_sidecar(spec, report),
        SubmissionMode::Interactive if spec.backoff_limit > 0 => report.add(
            "spec.backoffLimit",
            "in InteractiveMode nobody would submit the job again",
            "remove the field",
        ),
        SubmissionMode::Interactive | SubmissionMode::Http => {}
        SubmissionMode::Other(_) => report.add(
            "spec.submissionMode",
            "there is no such mode",
            "use K8sJobMode, HTTPMode, SidecarMode or InteractiveMode",
        ),
    }
}

fn check_sidecar(spec: &RayJobSpec, report: &mut Problems) {
    for (is_set, field) in [
        (spec.submitter_pod_template.is_some(), "spec.submitterPodTemplate"),
        (spec.submitter_config.is_some(), "spec.submitterConfig"),
    ] {
        if is_set {
            report.add(field, "SidecarMode has no submitter pod", "remove the field");
        }
    }
    let head = spec.ray_cluster_spec.as_ref().map(|it| it.head_group_spec.template.view());
    if head.and_then(|head| head.restart_policy).is_some_and(|policy| policy != "Never") {
        report.add(
            "spec.rayClusterSpec.headGroupSpec.template.spec.restartPolicy",
            "in SidecarMode a restart would submit the job again",
            "remove the field, or set it to Never",
        );
    }
}

fn check_limits(spec: &RayJobSpec, report: &mut Problems) {
    report.require_not_negative("spec.backoffLimit".to_owned(), spec.backoff_limit);
    for (seconds, field) in [
        (spec.active_deadline_seconds, "spec.activeDeadlineSeconds"),
        (spec.pre_running_deadline_seconds, "spec.preRunningDeadlineSeconds"),
    ] {
        if seconds.is_some_and(|seconds| seconds < 1) {
            report.add(field, "it is not positive", "use 1 or more, or remove the field");
        }
    }
    if spec.suspend && !spec.shutdown_after_job_finishes && spec.cluster_selector.is_empty() {
        report.add(
            "spec.suspend",
            "suspending deletes the cluster, which this job is meant to keep",
            "set shutdownAfterJobFinishes to true",
        );
    }
}
