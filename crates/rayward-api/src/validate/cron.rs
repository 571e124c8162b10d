//! The rules for a RayCronJob.

use jiff::tz::TimeZone;
use kube_core::ObjectMeta;

use super::job::check_job_spec;
use super::{MAX_PARENT_NAME, Problems, check_name, name_of};
use crate::job::ConcurrencyPolicy;
use crate::{FeatureGates, Problem, RayCronJob};

/// The longest ending that a RayJob's name gets.
const TICK: &str = "-0000000000";

/// Everything that is wrong with the cron job. None means that it is valid.
pub fn validate_cron_job(cron_job: &RayCronJob, gates: &FeatureGates) -> Vec<Problem> {
    let RayCronJob { metadata, spec, .. } = cron_job;
    let mut report = Problems(Vec::new());
    check_name(metadata, MAX_PARENT_NAME - TICK.len(), &mut report);
    report.0.extend(spec.ticks(&TimeZone::UTC).err());
    if let Some(ConcurrencyPolicy::Other(_)) = spec.concurrency_policy {
        let remedy = "use Allow, Forbid or Replace";
        report.add("spec.concurrencyPolicy", "there is no such policy", remedy);
    }
    for (field, value) in [
        ("startingDeadlineSeconds", spec.starting_deadline_seconds),
        ("successfulJobsHistoryLimit", spec.successful_jobs_history_limit),
        ("failedJobsHistoryLimit", spec.failed_jobs_history_limit),
    ] {
        report.require_not_negative(format!("spec.{field}"), value.unwrap_or_default());
    }
    let job = ObjectMeta { name: Some(name_of(metadata) + TICK), ..ObjectMeta::default() };
    check_job_spec(&job, "spec.jobTemplate", &spec.job_template, gates, &mut report);
    report.0
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The fields at fault in a valid cron job, after one value is set.
    fn faults(path: &str, value: Value) -> Vec<String> {
        let job = json!({"entrypoint": "true", "clusterSelector": {"ray.io/cluster": "shared"}});
        let mut cron_job =
            json!({"metadata": {"name": "a"}, "spec": {"schedule": "@daily", "jobTemplate": job}});
        *path.split('.').fold(&mut cron_job, |value, key| &mut value[key]) = value;
        let cron_job = serde_json::from_value(cron_job).unwrap();
        let problems = validate_cron_job(&cron_job, &FeatureGates::default());
        problems.into_iter().map(|it| it.field).collect()
    }

    #[test]
    fn each_fault_is_named_by_its_path_in_the_cron_job() {
        assert_eq!(faults("metadata.name", json!("a".repeat(36))), [""; 0]);
        for (path, value) in [
            ("metadata.name", json!("a".repeat(37))),
            ("spec.schedule", json!("often")),
            ("spec.timeZone", json!("Paris")),
            ("spec.concurrencyPolicy", json!("Queue")),
            ("spec.startingDeadlineSeconds", json!(-1)),
            ("spec.successfulJobsHistoryLimit", json!(-1)),
            ("spec.failedJobsHistoryLimit", json!(-1)),
            ("spec.jobTemplate.submissionMode", json!("Post")),
        ] {
            assert_eq!(faults(path, value), [path]);
        }
    }
}
