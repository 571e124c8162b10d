//! Says why a pod is not ready.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use crate::Event;
use crate::conditions::{self, Conditions};
use crate::output::{last_error_line, redacted};
use crate::pod::{Container, Exit, Pod};

/// The condition that a cluster, and the job or service above it, has while one of its pods has a problem.
pub const POD_PROBLEM: &str = "PodProblem";
pub(crate) const CRASH_LOOP: &str = "CrashLoopBackOff";
pub(crate) const OUT_OF_MEMORY: &str = "OOMKilled";

/// What Ray 2.61 and later print when they refuse to start.
const NO_TOKEN: &str = "no authentication token was found";
const NO_TOKEN_REMEDY: &str = "Ray refuses to start without an authentication token, as it does from 2.61 on. \
     Set spec.rayVersion to the image's Ray version so that a token is generated, \
     or set spec.authOptions.mode to disabled to run without authentication";
/// How long after a container's exit its kubelet may take to mark the pod unready.
const KUBELET_DELAY: SignedDuration = SignedDuration::from_secs(10);

/// A container or pod that has stopped or cannot start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodProblem {
    /// One word, as `kubectl get pods` would show it.
    pub reason: String,
    /// A sentence that names the pod and the cause.
    pub message: String,
}

impl PodProblem {
    fn new(reason: &str, message: String) -> Self {
        Self { reason: reason.to_owned(), message }
    }

    /// Returns any problem of a pod: one of its own, or one that Kubernetes has with it.
    pub fn any(pod: &Pod, now: Timestamp) -> Option<Self> {
        let name = pod.name();
        if pod.is_lost(now) {
            let message =
                format!("pod {name} is stuck terminating, on a lost node or held by a finalizer");
            return Some(Self::new("PodLost", message));
        }
        // Its containers exit because it was deleted, which is no problem in itself.
        if pod.due_to_go().is_some() {
            return Self::of_disruption(pod);
        }
        let own = Self::of(pod).filter(|_| !pod.is_ready() || pod.has_ended());
        own.or_else(|| {
            let scheduler =
                pod.unscheduled().filter(|it| it.reason.as_deref() == Some("Unschedulable"));
            scheduler.map(|_| Self::new("Unschedulable", waiting_for(pod)))
        })
    }

    /// Returns the problem of a pod that was evicted or preempted, or whose node is not ready.
    pub(crate) fn of_disruption(pod: &Pod) -> Option<Self> {
        let name = pod.name();
        let detail = |text: Option<&str>| text.map(|it| format!(": {it}")).unwrap_or_default();
        if let Some(reason) = pod.stop_reason().filter(|_| pod.has_ended()) {
            let detail = detail(pod.stop_message());
            return Some(Self::new(reason, format!("pod {name} was stopped ({reason}){detail}")));
        }
        if pod.has_silent_kubelet() && !pod.has_ended() {
            let message = format!("pod {name} is on node {}, which is not ready", pod.node());
            return Some(Self::new("NodeNotReady", message));
        }
        let disruption = pod.disruption().filter(|_| pod.due_to_go().is_some())?;
        let why = disruption.reason.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        Some(Self::new("Evicted", format!("pod {name} was evicted from node {}{why}", pod.node())))
    }

    /// Returns the problem of a pod that has been placed, or `None` if it is healthy or still starting.
    pub(crate) fn of(pod: &Pod) -> Option<Self> {
        if let Some(disruption) = Self::of_disruption(pod) {
            return Some(disruption);
        }
        let name = pod.name();
        let culprit = pod
            .init_containers()
            .find(|it| it.has_failed())
            .or_else(|| pod.containers().find(|it| it.is_down()))
            .or_else(|| pod.ray_container().filter(|it| is_between_crashes(pod, it)));
        match culprit {
            Some(container) => Some(Self::of_container(name, container)),
            None => pod.has_ended().then(|| Self::new("Error", format!("pod {name} has ended"))),
        }
    }

    fn of_container(pod: &str, container: &Container) -> Self {
        let subject = format!("container {} of pod {pod}", container.name);
        let obstacle = container.obstacle().filter(|it| it.reason != CRASH_LOOP);
        if let Some(waiting) = obstacle {
            // A kubelet alternates between the two, and each change would be reported.
            let reason =
                if waiting.reason == "ErrImagePull" { "ImagePullBackOff" } else { &waiting.reason };
            let why = if waiting.message.is_empty() { reason } else { &waiting.message };
            return Self::new(reason, format!("{subject} cannot start: {}", redacted(why)));
        }
        let Some(exit) = container.latest_exit() else {
            return Self::new(CRASH_LOOP, format!("{subject} keeps exiting"));
        };
        let has_restarted = container.obstacle().is_some() || container.restart_count > 0;
        let reason = match exit.reason.as_deref() {
            Some(OUT_OF_MEMORY) => OUT_OF_MEMORY,
            _ if has_restarted => CRASH_LOOP,
            reason => reason.unwrap_or("Error"),
        };
        Self::new(reason, format!("{subject} {}", describe(exit)))
    }

    /// Reads the condition [`POD_PROBLEM`].
    pub(crate) fn stored_in(conditions: &[Condition]) -> Option<Self> {
        conditions::find(conditions, POD_PROBLEM)
            .map(|it| Self::new(&it.reason, it.message.clone()))
    }

    /// Sets or removes the condition [`POD_PROBLEM`].
    pub(crate) fn report(problem: Option<&Self>, conditions: &mut Conditions) {
        conditions.flag(POD_PROBLEM, problem.map(|it| (it.reason.as_str(), it.message.as_str())));
    }

    /// Returns a Warning event if the condition has appeared, or has another reason.
    pub(crate) fn warning(before: &[Condition], after: &[Condition]) -> Option<Event> {
        let (old, new) = (Self::stored_in(before), Self::stored_in(after)?);
        // A container that exits is started again at once, and that is the same failure.
        old.is_none_or(|old| {
            old.reason != new.reason && (&*old.reason, &*new.reason) != ("Error", CRASH_LOOP)
        })
        .then(|| Event::warning("Observe", new.reason, new.message))
    }
}

/// Whether a container runs again after a failure, and its pod has not been ready since.
fn is_between_crashes(pod: &Pod, container: &Container) -> bool {
    let exited =
        container.latest_exit().filter(|exit| exit.code != 0).and_then(|it| it.finished_at);
    let unready_since = pod.unreadiness().and_then(|ready| ready.since);
    exited
        .zip(unready_since)
        .is_some_and(|(exited, since)| since.duration_since(exited) <= KUBELET_DELAY)
}

fn describe(exit: &Exit) -> String {
    if exit.reason.as_deref() == Some(OUT_OF_MEMORY) {
        return "ran out of memory; raise its limit, and delete the pod to apply that".to_owned();
    }
    let why = if exit.message.contains(NO_TOKEN) {
        Some(NO_TOKEN_REMEDY.to_owned())
    } else {
        last_error_line(&exit.message)
    };
    match (why, exit.reason.as_deref()) {
        (Some(why), _) => format!("exited with code {}: {why}", exit.code),
        (None, None | Some("Error" | "Completed")) => {
            format!("exited with code {}, and left no error message", exit.code)
        }
        (None, Some(reason)) => format!("exited with code {} ({reason})", exit.code),
    }
}

/// Describes what an unready pod waits for.
pub(crate) fn waiting_for(pod: &Pod) -> String {
    let name = pod.name();
    match (PodProblem::of(pod), pod.unscheduled()) {
        (Some(problem), _) => problem.message,
        (None, Some(scheduler)) => {
            format!(
                "pod {name} waits for a node: {}",
                scheduler.message.as_deref().unwrap_or("none fits")
            )
        }
        (None, None) => format!("pod {name} is not ready"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn reason_and_message(status: &Value) -> Option<String> {
        let spec = json!({"nodeName": "n1", "containers": [{"name": "ray"}]});
        let pod = json!({"metadata": {"name": "p"}, "spec": spec, "status": status});
        let problem = PodProblem::any(&serde_json::from_value(pod).unwrap(), Timestamp::MAX)?;
        Some(format!("{}: {}", problem.reason, problem.message))
    }

    #[test]
    fn a_crash_is_kept_until_the_pod_has_been_ready_again() {
        let unready_since = |time: &str| {
            let exit = json!({"exitCode": 2, "finishedAt": "2026-01-01T00:00:00Z", "message": "Error: no such option\n"});
            reason_and_message(&json!({
                "phase": "Running",
                "conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": time}],
                "containerStatuses": [{"name": "ray", "restartCount": 1, "lastState": {"terminated": exit}}],
            }))
        };
        assert_eq!(
            unready_since("2026-01-01T00:00:01Z").unwrap(),
            "CrashLoopBackOff: container ray of pod p exited with code 2: Error: no such option"
        );
        assert_eq!(unready_since("2026-01-01T01:00:00Z"), None);
    }

    #[test]
    fn a_closed_readiness_gate_is_not_taken_for_a_lost_node() {
        let with = |reason: Option<&str>| {
            let ready = json!({"type": "Ready", "status": "False", "reason": reason});
            let containers = json!({"type": "ContainersReady", "status": "True"});
            reason_and_message(&json!({"phase": "Running", "conditions": [ready, containers]}))
        };
        assert_eq!(with(None).unwrap(), "NodeNotReady: pod p is on node n1, which is not ready");
        assert_eq!(with(Some("ReadinessGatesNotReady")), None);
    }
}
