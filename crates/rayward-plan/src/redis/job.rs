//! The Job that pays a debt from inside the cluster's namespace, where the operator may not or cannot.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Storage;
use crate::json::JsonExt;

/// How long a pod gets to start before the Job counts as stalled.
const START_DEADLINE: SignedDuration = SignedDuration::from_mins(3);
const RUN_DEADLINE: SignedDuration = SignedDuration::from_mins(5);
/// How long a failed Job stays, with its log. No other is created meanwhile.
const KEPT_SECONDS: u32 = 600;
const LABEL: &str = "rayward.dev/redis-cleanup-job";
const NEVER_STARTED: &str = "rayward.dev/never-started";
const ORDER_KEY: &str = "order";

/// The names and objects of one debt's Job.
pub struct CleanupJob<'a> {
    storage: &'a Storage,
    /// The name of the Job, and of the Secret that holds its input.
    pub name: String,
}

/// The state of a cleanup Job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JobProgress {
    /// It may yet succeed.
    Underway,
    /// Its script ended with this code.
    Exited(i32),
    /// Its pod does not start. Apply this patch, which ends the Job.
    Stalled(Value),
    /// It ended without its script having run.
    NeverStarted,
    /// It ended, and there is no telling how far it came.
    Lost,
}

impl<'a> CleanupJob<'a> {
    /// The Job for the debt of this name.
    pub fn new(storage: &'a Storage, cluster: &str, debt: &str) -> Self {
        let hash = Sha256::digest(debt)
            .iter()
            .take(5)
            .fold(0_u64, |number, byte| number << 8 | u64::from(*byte));
        let stem = cluster[..cluster.floor_char_boundary(36)].trim_end_matches(['-', '.']);
        Self { storage, name: format!("{stem}-redis-cleanup-{hash:010x}") }
    }

    /// Selects its pods.
    pub fn selector(&self) -> String {
        format!("{LABEL}={}", self.name)
    }

    /// The latest that a Job's script may erase anything, should it outlive the Job.
    pub fn not_after(job: &Value) -> Timestamp {
        let created = Timestamp::deserialize(&job["metadata"]["creationTimestamp"]).ok();
        created.and_then(|created| created.checked_add(RUN_DEADLINE).ok()).unwrap_or_default()
    }

    /// Builds the Job, which runs `script` with its input in `variable`.
    pub fn job(&self, script: &str, variable: &str, service_account: Option<&str>) -> Value {
        let runner = &self.storage.runner;
        let amounts = json!({"cpu": "100m", "memory": "128Mi"});
        let container = json!({
            "name": "cleanup",
            "image": runner.image,
            "imagePullPolicy": "IfNotPresent",
            // Kubernetes expands `$(NAME)` in arguments, and turns `$$` into `$`.
            "command": ["python", "-c", script.replace('$', "$$")],
            "env": [{"name": variable, "valueFrom": {"secretKeyRef": {"name": self.name, "key": ORDER_KEY}}}],
            "resources": {"requests": amounts, "limits": amounts},
            "securityContext": runner.security_context,
        });
        let mut labels = json!(runner.labels);
        labels.set_at(&[LABEL], self.name.as_str());
        // A mesh's proxy may keep the pod running, so progress is read from this container alone.
        let pod = json!({
            "metadata": {"labels": labels, "annotations": runner.annotations},
            "spec": {
                "containers": [container],
                "restartPolicy": "Never",
                "terminationGracePeriodSeconds": 1,
                "serviceAccountName": service_account,
                "automountServiceAccountToken": false,
                "imagePullSecrets": runner.image_pull_secrets,
                "securityContext": runner.pod_security_context,
                "dnsConfig": {"searches": self.storage.extra_search},
            },
        });
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": {"name": self.name, "namespace": self.storage.namespace, "labels": {LABEL: self.name}},
            "spec": {
                "backoffLimit": 0,
                "activeDeadlineSeconds": RUN_DEADLINE.as_secs(),
                "ttlSecondsAfterFinished": KEPT_SECONDS,
                "template": pod,
            },
        })
    }

    /// Builds the Secret that holds the script's input, credentials included. The stored `job` owns
    /// it.
    pub fn secret(&self, job: &Value, order: &str) -> Value {
        let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": self.name, "uid": job["metadata"]["uid"]});
        let metadata = json!({"name": self.name, "namespace": self.storage.namespace, "ownerReferences": [owner]});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {ORDER_KEY: order}})
    }

    /// Works out a Job's state. Only exit codes and reasons are read, since the image, and so all
    /// that it prints, is the tenant's.
    pub fn progress(job: &Value, pods: &[Value], now: Timestamp) -> JobProgress {
        let own = pods
            .iter()
            .filter(|pod| pod["metadata"]["ownerReferences"][0]["uid"] == job["metadata"]["uid"]);
        let states: Vec<_> = own
            .filter_map(|pod| Some(&pod["status"]["containerStatuses"].named("cleanup")?["state"]))
            .collect();
        let has_ended = |condition: &Value| {
            condition["status"] == "True"
                && (condition["type"] == "Failed" || condition["type"] == "Complete")
        };
        let age = Timestamp::deserialize(&job["metadata"]["creationTimestamp"])
            .map(|created| now.duration_since(created));
        let was_stalled = !job["metadata"]["annotations"][NEVER_STARTED].is_null();
        // A kubelet makes up an exit code for a command that cannot be run, and for a container
        // that was still waiting when its pod was ended.
        let never_ran = |state: &&Value| match state["terminated"]["reason"].as_str() {
            Some("StartError" | "ContainerCannotRun") => true,
            Some("ContainerStatusUnknown") => was_stalled,
            _ => false,
        };
        // A pod that has gone may have run, and the Job's condition comes only later.
        let tally = &job["status"];
        let has_lost_pod = tally["failed"].as_u64() > Some(0)
            || tally["terminating"].as_u64() > Some(0)
            || !tally["uncountedTerminatedPods"]["failed"].items().is_empty();
        if !states.is_empty() && states.iter().all(never_ran) {
            JobProgress::NeverStarted
        } else if let Some(code) =
            states.iter().find_map(|state| i32::deserialize(&state["terminated"]["exitCode"]).ok())
        {
            JobProgress::Exited(code)
        } else if tally["conditions"].items().iter().any(has_ended) {
            if was_stalled { JobProgress::NeverStarted } else { JobProgress::Lost }
        } else if age.is_ok_and(|age| age >= START_DEADLINE)
            && !has_lost_pod
            && states.iter().all(|state| state["running"].is_null())
        {
            JobProgress::Stalled(
                json!({"metadata": {"annotations": {NEVER_STARTED: "true"}}, "spec": {"activeDeadlineSeconds": 1}}),
            )
        } else {
            JobProgress::Underway
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::cluster::Planner;
    use crate::cluster::fixtures::{cluster, merged};
    use crate::redis::{Fetched, storage_of};

    #[test]
    fn the_job_takes_the_heads_identity_and_none_of_its_baggage() {
        let template = json!({
            "metadata": {"labels": {"team": "vision", "kueue.x-k8s.io/queue-name": "gpu"}, "annotations": {"linkerd.io/inject": "enabled", "other": "a"}, "finalizers": ["example.com/hold"]},
            "spec": {
                "containers": [{"name": "ray", "image": "corp/ray:1"}, {"name": "sidecar", "image": "corp/proxy"}],
                "initContainers": [{"name": "init", "image": "corp/init"}],
                "imagePullSecrets": [{"name": "pull"}],
                "securityContext": {"runAsNonRoot": true},
                "nodeSelector": {"gpu": "yes"},
                "schedulingGates": [{"name": "quota"}],
            },
        });
        let options = json!({"redisAddress": "redis:1", "redisPassword": {"value": "hunter2"}});
        let cluster = cluster(
            json!({"spec": {"gcsFaultToleranceOptions": options, "headGroupSpec": {"template": template}}}),
        );
        let head = Planner::new(&cluster, None, &Settings::default(), Timestamp::UNIX_EPOCH)
            .head_from_spec();
        let storage = storage_of(&head, &Fetched::new(), "cluster.local").unwrap().unwrap();
        insta::assert_json_snapshot!(CleanupJob::new(&storage, "demo", "debt").job(
            "print('$(HOME)')",
            "ORDER",
            Some("team")
        ));
    }

    #[test]
    fn progress_is_read_from_the_jobs_own_pod() {
        let job = json!({"metadata": {"uid": "j", "creationTimestamp": Timestamp::UNIX_EPOCH}});
        let pod = |owner: &str, state: &Value| json!({"metadata": {"ownerReferences": [{"uid": owner}]}, "status": {"containerStatuses": [{"name": "cleanup", "state": state}]}});
        let progress = |job: &Value, pod, minutes| {
            CleanupJob::progress(
                job,
                &[pod],
                Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minutes),
            )
        };
        let (waiting, exited) = (json!({"waiting": {}}), json!({"terminated": {"exitCode": 0}}));
        assert_eq!(progress(&job, pod("j", &exited), 0), JobProgress::Exited(0));
        assert_eq!(progress(&job, pod("earlier", &exited), 0), JobProgress::Underway);
        assert_eq!(progress(&job, pod("j", &json!({"running": {}})), 4), JobProgress::Underway);

        let JobProgress::Stalled(patch) = progress(&job, pod("j", &waiting), 4) else { panic!() };
        let ended = |reason: &str, code: i32| {
            let state = json!({"terminated": {"reason": reason, "exitCode": code}});
            pod("j", &state)
        };
        let (unknown, stalled) =
            (ended("ContainerStatusUnknown", 137), merged(job.clone(), patch.clone()));
        assert_eq!(progress(&job, ended("StartError", 128), 0), JobProgress::NeverStarted);
        assert_eq!(progress(&stalled, unknown.clone(), 4), JobProgress::NeverStarted);
        assert_eq!(progress(&job, unknown, 4), JobProgress::Exited(137));
        let evicted = merged(job.clone(), json!({"status": {"failed": 1}}));
        assert_eq!(progress(&evicted, Value::Null, 4), JobProgress::Underway);
        let failed =
            merged(job, json!({"status": {"conditions": [{"type": "Failed", "status": "True"}]}}));
        assert_eq!(progress(&failed, Value::Null, 6), JobProgress::Lost);
        assert_eq!(progress(&merged(failed, patch), Value::Null, 6), JobProgress::NeverStarted);
    }
}
