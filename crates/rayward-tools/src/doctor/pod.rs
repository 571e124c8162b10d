//! Why a pod is stuck terminating, and which PersistentVolumeClaims it holds up.

use k8s_openapi::jiff::SignedDuration;

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject, brief};
use super::snapshot::Object;

/// How long after the grace period a kubelet may take to kill and unmount.
const KUBELET_SLACK: SignedDuration = SignedDuration::from_mins(1);

impl<'a> Diagnoser<'a> {
    /// The finding for a terminating pod's node. A pod goes only once its node's kubelet has said
    /// that its containers have stopped.
    pub(super) fn kubelet(&self, pod: &Object) -> DoctorFinding {
        let name = self.seen.pods.get(&pod.uid).and_then(|it| it.node.as_deref());
        let subject = Subject::new("Node", None, name.unwrap_or("(unknown)"));
        let node = name.and_then(|name| self.seen.nodes.get(name));
        let force = self.shell.kubectl_on("delete", pod, &["--grace-period=0", "--force"]);
        let lost = |summary: String, since| {
            DoctorFinding::new(subject.clone(), Severity::Problem, Cause::NodeLost, summary)
                .dated(since, self.seen.now)
                .fixed_by(
                    force.clone(),
                    "force-deletes the pod; be sure that the machine is off, or its containers run on",
                )
        };
        let evidence = match node {
            Some(node) if node.ready != "True" => {
                let summary = "is not ready, so nothing confirms that the pod has stopped";
                return lost(summary.into(), node.since.or(pod.deleted))
                    .because([format!("its Ready condition is {}", node.ready)]);
            }
            None if name.is_some() && self.seen.has_all(&["Node"]) => {
                let summary = "no longer exists, so nothing confirms that the pod has stopped";
                return lost(summary.into(), pod.deleted);
            }
            Some(_) => "the node is ready",
            None => "the node could not be read, so it may be lost",
        };
        let end = pod.deleted.and_then(|start| start.checked_add(pod.grace).ok());
        if end.is_none_or(|end| end > self.seen.now) {
            let summary = format!("gives the containers {} to stop", brief(pod.grace));
            let finding =
                DoctorFinding::new(subject, Severity::Waiting, Cause::GracePeriod, summary);
            return self.just_wait(finding.dated(pod.deleted, self.seen.now), pod);
        }
        let summary = "has not finished with the pod, although the grace period is over";
        let mut finding =
            self.wait(subject, Cause::Kubelet, summary, end).because([evidence.into()]);
        if self.age(end) < KUBELET_SLACK.min(self.patience) {
            return self.just_wait(finding, pod);
        }
        finding.severity = Severity::Problem;
        finding.fixed_by(
            force,
            "force-deletes the pod; its containers and mounts may stay on the node",
        )
    }

    /// The pods that use a PersistentVolumeClaim. A pod that has ended still counts, but one that
    /// never reached a node does not.
    pub(super) fn users_of_claim(&self, claim: &'a Object) -> Vec<&'a Object> {
        let uses = |object: &&Object| {
            let is_ephemeral = claim.owners.iter().any(|owner| owner.uid == object.uid);
            let is_finished = is_ephemeral && object.deleted.is_some() && object.grace.is_zero();
            let pod = self.seen.pods.get(&object.uid).filter(|_| !is_finished);
            pod.is_some_and(|pod| pod.node.is_some() && pod.claims.contains(&claim.name))
        };
        self.contents(claim.namespace.as_deref()).iter().copied().filter(uses).collect()
    }

    pub(super) fn claim_in_use(&self, claim: &Object, pod: &Object) -> DoctorFinding {
        let summary = "uses the claim, and is not being deleted";
        DoctorFinding::new(pod.subject(), Severity::Problem, Cause::InUse, summary)
            .dated(claim.deleted, self.seen.now)
            .blocked_by(self.dead_webhooks("DELETE", pod))
            .fixed_by(
                self.shell.kubectl_on("delete", pod, &[]),
                "stops the pod; the claim then goes, and its data may too",
            )
    }
}
