//! What becomes of the jobs that KubeRay was done with.

use super::*;

impl JobFixture {
    /// Replaces the status with one that KubeRay wrote.
    fn inherits(&mut self, status: Value) -> String {
        let old = &self.job["status"];
        let names = json!({"jobId": old["jobId"], "rayClusterName": old["rayClusterName"], "dashboardURL": "head:8265"});
        self.job["status"] = merged(names, status);
        self.job["metadata"]["annotations"] = json!({});
        self.writes.clear();
        self.settle()
    }
}

fn ended(state: &str, in_ray: &str) -> Value {
    json!({"jobDeploymentStatus": state, "jobStatus": in_ray, "endTime": "2026-01-01T00:00:00Z"})
}

fn late() -> Value {
    merged(ended("Failed", "RUNNING"), json!({"reason": "DeadlineExceeded"}))
}

fn shared() -> Value {
    json!({"clusterSelector": {"ray.io/cluster": "demo"}})
}

#[test]
fn a_job_that_ran_past_its_deadline_is_not_stopped() {
    for (spec, command, debts) in [(json!({}), None, 0), (shared(), Some(Command::Watch), 1)] {
        let mut fixture = JobFixture::ready(spec);
        fixture.hears(known(JobStatus::Running));
        assert_eq!(fixture.inherits(late()), "Failed/RUNNING/DeadlineExceeded");
        assert_eq!((&fixture.command, fixture.debts.len()), (&command, debts));

        assert_eq!(fixture.hears(known(JobStatus::Stopped)), "Failed/RUNNING/DeadlineExceeded");
        assert_eq!((fixture.writes.len(), fixture.debts.len()), (0, 0));
        assert_eq!(fixture.job["status"]["observedGeneration"], Value::Null);
    }
}

#[test]
fn only_what_kuberay_would_have_deleted_is_deleted() {
    let rule = |condition| json!({"deletionStrategy": {"deletionRules": [{"policy": "DeleteCluster", "condition": condition}]}});
    let policies = |policy| json!({"deletionStrategy": {"onSuccess": {"policy": policy}, "onFailure": {"policy": policy}}});
    let shutdown = json!({"shutdownAfterJobFinishes": true});
    for (spec, status, is_deleted) in [
        (shutdown.clone(), late(), true),
        (shutdown, ended("ValidationFailed", "SUCCEEDED"), false),
        (rule(json!({"jobDeploymentStatus": "Failed"})), late(), true),
        (rule(json!({"jobStatus": "FAILED"})), late(), false),
        (rule(json!({"jobStatus": "FAILED"})), ended("Complete", "STOPPED"), false),
        (policies("DeleteCluster"), ended("Failed", "FAILED"), true),
        (policies("DeleteCluster"), ended("Complete", "SUCCEEDED"), true),
        (policies("DeleteCluster"), late(), false),
        (merged(policies("DeleteSelf"), shared()), ended("Complete", "SUCCEEDED"), false),
    ] {
        let mut fixture = JobFixture::ready(spec.clone());
        fixture.inherits(status.clone());
        assert_eq!(
            fixture.writes,
            Vec::from_iter(is_deleted.then_some("delete Cluster")),
            "{spec} {status}"
        );
    }
}

#[test]
fn a_job_that_kuberay_refused_starts_only_after_an_edit() {
    let mut fixture = JobFixture::new(json!({}));
    fixture.cluster = None;
    fixture.job["status"] =
        json!({"jobDeploymentStatus": "ValidationFailed", "reason": "ValidationFailed"});
    assert_eq!(fixture.settle(), "ValidationFailed//RefusedByKubeRay");
    // The first release stored this state in the message alone.
    fixture.job["status"]["reason"] = "ValidationFailed".into();
    assert_eq!(fixture.settle(), "ValidationFailed//RefusedByKubeRay");
    assert!(fixture.cluster.is_none());
    let edit = json!({"metadata": {"generation": 2}, "spec": {"entrypoint": "date"}});
    assert_eq!(fixture.edits(edit), "Initializing//");
}
