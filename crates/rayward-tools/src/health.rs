//! Says from a Ray object's status whether it works, why not, and what to do next.

use jiff::Timestamp;
use rayward_api::keys;
use rayward_plan::POD_PROBLEM;
use serde::Serialize;
use serde_json::Value;

use crate::ray_object::{items, text, time, true_condition};

/// The conditions that exist only while something is wrong. The earlier ones explain more.
const FAILURES: [&str; 7] = [
    "InvalidSpec",
    "InvalidServeConfig",
    "ReplicaFailure",
    "ChildFailure",
    POD_PROBLEM,
    "Degraded",
    "Overdue",
];

/// The health of one object.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// Whether it works.
    pub verdict: Verdict,
    /// The state, or what is wrong, in one word.
    pub reason: String,
    /// The details.
    pub message: String,
    /// Since when it has been so, where that is known.
    pub since: Option<Timestamp>,
    /// What a person can do about it.
    pub next_step: Option<&'static str>,
}

/// A verdict says whether an object works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// It runs, has completed, or is suspended on purpose.
    Fine,
    /// It does not work yet, and nothing is known to be wrong.
    Waiting,
    /// No operator has seen it, or its latest edit.
    Unobserved,
    /// Something is wrong.
    Broken,
}

impl Health {
    /// Reads the health of a RayCluster, RayJob, RayService or RayCronJob.
    pub fn of(object: &Value) -> Self {
        let (metadata, status) = (&object["metadata"], &object["status"]);
        let observed = &status["observedGeneration"];
        let is_paused = text(&metadata["annotations"][keys::PAUSED]).eq_ignore_ascii_case("true");
        if !is_paused
            && (status.is_null() || (!observed.is_null() && *observed != metadata["generation"]))
        {
            // The latest write by a user is as near as Kubernetes comes to the time of the edit.
            let edits =
                items(&metadata["managedFields"]).iter().filter(|it| it["subresource"].is_null());
            let since = edits
                .map(|it| time(&it["time"]))
                .chain([time(&metadata["creationTimestamp"])])
                .max();
            let message = "no operator has acted on its current spec";
            return Self::new(Verdict::Unobserved, "NotObserved", message, since.flatten());
        }
        match text(&status["jobDeploymentStatus"]) {
            "Failed" => return Self::of_failed_job(status),
            state @ ("Complete" | "Suspended") => {
                return Self::new(Verdict::Fine, state, "", time(&status["endTime"]));
            }
            _ => {}
        }
        let clusters = [status, &status["activeServiceStatus"], &status["pendingServiceStatus"]];
        let statuses = [status].into_iter().chain(clusters.map(|it| &it["rayClusterStatus"]));
        let mut failures =
            statuses.flat_map(|it| FAILURES.iter().filter_map(|kind| true_condition(it, kind)));
        if let Some(failure) = failures.find(|it| it["reason"] != "PreviousRunActive") {
            return Self::of_condition(Verdict::Broken, failure);
        }
        if is_paused {
            let message =
                "its children are left alone until the annotation rayward.dev/paused is removed";
            return Self::new(Verdict::Fine, "Paused", message, None);
        }
        let mut summaries = items(&status["conditions"]).iter();
        let Some(summary) =
            summaries.find(|it| it["type"] == "Ready" || it["type"] == "Progressing")
        else {
            // KubeRay writes neither condition on a cluster, and its CRD drops those of a job.
            let state = [&status["jobDeploymentStatus"], &status["state"]]
                .into_iter()
                .find_map(Value::as_str);
            let verdict = match state {
                Some("ValidationFailed") => Verdict::Broken,
                Some("Running") if status["jobStatus"].is_string() => Verdict::Fine,
                Some("ready" | "suspended") | None => Verdict::Fine,
                Some(_) => Verdict::Waiting,
            };
            return Self::new(verdict, state.unwrap_or("Unknown"), text(&status["message"]), None);
        };
        let verdict = match text(&summary["reason"]) {
            "JobRunning"
            | "Completed"
            | "Suspended"
            | "SuspendComplete"
            | "SuspendedRayCronJob" => Verdict::Fine,
            "ValidationFailed"
            | "InitializingTimeout"
            | "RayClusterNotFound"
            | "ScheduleNeverOccurs" => Verdict::Broken,
            _ if summary["type"] == "Ready" && summary["status"] == "True" => Verdict::Fine,
            _ => Verdict::Waiting,
        };
        Self::of_condition(verdict, summary)
    }

    fn of_failed_job(status: &Value) -> Self {
        let last = items(&status["attempts"]).last().unwrap_or(&Value::Null);
        let reason = last["cause"].as_str().unwrap_or(text(&status["reason"]));
        let output = || rayward_plan::output::last_error_line(text(&status["message"]));
        let message =
            last["message"].as_str().map(str::to_owned).or_else(output).unwrap_or_default();
        Self::new(Verdict::Broken, reason, &message, time(&status["endTime"]))
    }

    fn of_condition(verdict: Verdict, condition: &Value) -> Self {
        let since = time(&condition["lastTransitionTime"]);
        Self::new(verdict, text(&condition["reason"]), text(&condition["message"]), since)
    }

    pub(crate) fn new(
        verdict: Verdict,
        reason: &str,
        message: &str,
        since: Option<Timestamp>,
    ) -> Self {
        let next_step = (verdict != Verdict::Fine).then(|| next_step(verdict, reason));
        Self { verdict, reason: reason.to_owned(), message: message.to_owned(), since, next_step }
    }
}

fn next_step(verdict: Verdict, reason: &str) -> &'static str {
    match reason {
        "NotObserved" => "Check that the operator is running, and that it watches this namespace.",
        "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
            "Correct the image's name or its imagePullSecrets, and then delete the pod."
        }
        "CreateContainerConfigError" | "FailedMount" => {
            "Create the Secret or ConfigMap that is named. The pod then starts by itself."
        }
        "Unschedulable" => {
            "Add a node that fits, or change the pod's requests, nodeSelector or tolerations and delete it."
        }
        "OOMKilled" | "OutOfMemory" => {
            "Raise the container's memory limit, or run fewer tasks on it at once."
        }
        "Evicted" | "Disruption" => {
            "An evicted pod is replaced by itself. To lose no work, see the annotations rayward.dev/protect-for and \
             rayward.dev/disruption-retries."
        }
        "NodeNotReady" | "PodLost" => {
            "Repair the node. If it is off for good, delete the Node, and its pods are replaced."
        }
        "CrashLoopBackOff" | "Error" | "StartError" => {
            "Read the rest with `kubectl logs --previous POD`. Correct the spec, and then delete the pod."
        }
        "FailedCreateHeadPod" | "FailedCreateWorkerPod" => {
            "Raise the ResourceQuota or meet the policy that is named. Creation is retried by itself."
        }
        "ApplicationFailed" | "RejectedByRay" | "Malformed" => {
            "Correct serveConfigV2, or the code that it imports."
        }
        "Application" | "AppFailed" => "Read the job's output with `rayward logs rayjob/NAME`.",
        "HeadLost" => {
            "Set backoffLimit, so that the job is retried, and keep heads off spot nodes."
        }
        "Submission" | "SubmissionFailed" => {
            "Read the submitter's log with `kubectl logs job/NAME`, and correct the spec."
        }
        "Deadline" => "Raise the deadline, or remove what held the job up.",
        _ if verdict == Verdict::Waiting => {
            "Wait. If this lasts, `kubectl describe pod POD` shows what a pod waits for."
        }
        _ => "Correct what the message names. The operator tries again by itself.",
    }
}
