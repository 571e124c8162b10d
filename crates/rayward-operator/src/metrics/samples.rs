//! What one object shows in the metrics.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use rayward_api::job::{JobDeploymentStatus, RayJobStatus};
use rayward_api::{RayCluster, RayJob, RayService, keys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Metric {
    pub(super) name: &'static str,
    pub(super) help: &'static str,
}

const CLUSTER: Metric = Metric::new("kuberay_cluster_info", "A RayCluster.");
const PROVISIONED: Metric = Metric::new(
    "kuberay_cluster_condition_provisioned",
    "Whether all of a RayCluster's pods have been ready.",
);
const PROVISIONING: Metric = Metric::new(
    "kuberay_cluster_provisioned_duration_seconds",
    "Time from a RayCluster's creation until it was provisioned.",
);
const JOB: Metric = Metric::new("kuberay_job_info", "A RayJob.");
const JOB_STATUS: Metric = Metric::new("kuberay_job_deployment_status", "A RayJob's state.");
const ATTEMPT: Metric =
    Metric::new("kuberay_job_execution_duration_seconds", "Time that an attempt at a RayJob took.");
const SERVICE: Metric = Metric::new("kuberay_service_info", "A RayService.");
const READY: Metric =
    Metric::new("kuberay_service_condition_ready", "Whether a RayService is ready.");
const UPGRADING: Metric = Metric::new(
    "kuberay_service_condition_upgrade_in_progress",
    "Whether a RayService is being upgraded.",
);

#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub(super) metric: Metric,
    pub(super) labels: Vec<(&'static str, String)>,
    pub(super) value: f64,
}

impl Metric {
    pub(super) const ALL: [Self; 9] =
        [CLUSTER, PROVISIONED, PROVISIONING, JOB, JOB_STATUS, ATTEMPT, SERVICE, READY, UPGRADING];

    const fn new(name: &'static str, help: &'static str) -> Self {
        Self { name, help }
    }

    fn sample(self, labels: &[(&'static str, &str)], value: f64) -> Sample {
        let labels = labels.iter().map(|(label, value)| (*label, (*value).to_owned())).collect();
        Sample { metric: self, labels, value }
    }

    fn condition(self, holds: bool) -> Sample {
        self.sample(&[("condition", &holds.to_string())], 1.0)
    }
}

pub(super) fn of_cluster(cluster: &RayCluster) -> Vec<Sample> {
    let meta = &cluster.metadata;
    let owner = meta.labels.as_ref().and_then(|labels| labels.get(keys::ORIGINATED_FROM_CRD));
    let provisioned =
        cluster.status.as_ref().and_then(|it| true_since(&it.conditions, "RayClusterProvisioned"));
    let mut samples = vec![
        CLUSTER.sample(&[("owner_kind", owner.map_or("None", String::as_str))], 1.0),
        PROVISIONED.condition(provisioned.is_some()),
    ];
    if let (Some(created), Some(provisioned)) = (&meta.creation_timestamp, provisioned) {
        samples.push(PROVISIONING.sample(&[], seconds(created.0, provisioned)));
    }
    samples
}

pub(super) fn of_job(job: &RayJob) -> Vec<Sample> {
    let state = job.status.as_ref().and_then(|status| status.job_deployment_status.as_ref());
    let mut samples = vec![
        JOB.sample(&[], 1.0),
        JOB_STATUS
            .sample(&[("deployment_status", state.map_or("", JobDeploymentStatus::as_str))], 1.0),
    ];
    if let (Some(status), Some(JobDeploymentStatus::Complete | JobDeploymentStatus::Failed)) =
        (&job.status, state)
    {
        samples.extend(status.end_time.as_ref().and_then(|end| attempt(status, end.0)));
    }
    samples
}

/// Returns the duration of the attempt that has just failed, if the job will be retried.
pub(super) fn of_retry(status: &RayJobStatus, now: Timestamp) -> Option<Sample> {
    (status.job_deployment_status == Some(JobDeploymentStatus::Retrying))
        .then(|| attempt(status, now))?
}

pub(super) fn of_service(service: &RayService) -> Vec<Sample> {
    let holds =
        |kind| service.status.as_ref().is_some_and(|it| true_since(&it.conditions, kind).is_some());
    vec![
        SERVICE.sample(&[], 1.0),
        READY.condition(holds("Ready")),
        UPGRADING.condition(holds("UpgradeInProgress")),
    ]
}

fn attempt(status: &RayJobStatus, end: Timestamp) -> Option<Sample> {
    let state = status.job_deployment_status.as_ref()?;
    // `status.failed` already includes this attempt if it failed.
    let earlier =
        status.failed.saturating_sub((*state != JobDeploymentStatus::Complete).into()).max(0);
    let labels = [("job_deployment_status", state.as_str()), ("retry_count", &earlier.to_string())];
    Some(ATTEMPT.sample(&labels, seconds(status.start_time.as_ref()?.0, end)))
}

fn true_since(conditions: &[Condition], kind: &str) -> Option<Timestamp> {
    let condition = conditions.iter().find(|it| it.type_ == kind && it.status == "True")?;
    Some(condition.last_transition_time.0)
}

/// Returns the seconds between two times, at least zero, since they may come from different clocks.
fn seconds(from: Timestamp, to: Timestamp) -> f64 {
    to.duration_since(from).as_secs_f64().max(0.0)
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;

    fn object<K: DeserializeOwned>(status: &Value) -> K {
        let metadata = json!({"creationTimestamp": "2026-01-01T00:00:00Z"});
        serde_json::from_value(json!({"metadata": metadata, "spec": {}, "status": status})).unwrap()
    }

    fn conditions(kind: &str, status: &str) -> Value {
        let since = "2026-01-01T00:01:30Z";
        json!({"conditions": [{"type": kind, "status": status, "reason": "R", "message": "", "lastTransitionTime": since}]})
    }

    fn lines(samples: impl IntoIterator<Item = Sample>) -> Vec<String> {
        let line = |Sample { metric, labels, value }| {
            let labels: Vec<_> =
                labels.iter().map(|(label, value)| format!("{label}={value}")).collect();
            format!(
                "{}{{{}}} {value}",
                metric.name.trim_start_matches("kuberay_"),
                labels.join(",")
            )
        };
        samples.into_iter().map(line).collect()
    }

    #[test]
    fn a_cluster_has_a_duration_once_it_is_provisioned() {
        let shown =
            |status| lines(of_cluster(&object(&conditions("RayClusterProvisioned", status))));
        assert_eq!(
            shown("False"),
            ["cluster_info{owner_kind=None} 1", "cluster_condition_provisioned{condition=false} 1"]
        );
        assert_eq!(
            shown("True")[1..],
            [
                "cluster_condition_provisioned{condition=true} 1",
                "cluster_provisioned_duration_seconds{} 90"
            ]
        );
    }

    #[test]
    fn an_attempt_is_numbered_by_the_failures_before_it() {
        let status = |state| json!({"jobDeploymentStatus": state, "failed": 2, "startTime": "2026-01-01T00:00:10Z", "endTime": "2026-01-01T00:00:52Z"});
        let shown = |state| lines(of_job(&object(&status(state))));
        assert_eq!(
            shown("Running"),
            ["job_info{} 1", "job_deployment_status{deployment_status=Running} 1"]
        );
        assert_eq!(
            shown("Complete")[2],
            "job_execution_duration_seconds{job_deployment_status=Complete,retry_count=2} 42"
        );
        assert_eq!(
            shown("Failed")[2],
            "job_execution_duration_seconds{job_deployment_status=Failed,retry_count=1} 42"
        );

        let now = "2026-01-01T00:00:15Z".parse().unwrap();
        let retry = |state| lines(of_retry(&serde_json::from_value(status(state)).unwrap(), now));
        assert_eq!(
            retry("Retrying"),
            ["job_execution_duration_seconds{job_deployment_status=Retrying,retry_count=1} 5"]
        );
        assert_eq!(retry("Failed"), [""; 0]);
    }

    #[test]
    fn a_missing_condition_of_a_service_is_false() {
        assert_eq!(
            lines(of_service(&object(&conditions("Ready", "True")))),
            [
                "service_info{} 1",
                "service_condition_ready{condition=true} 1",
                "service_condition_upgrade_in_progress{condition=false} 1"
            ]
        );
    }
}
