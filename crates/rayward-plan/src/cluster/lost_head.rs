//! A head whose pod is still Terminating long after its grace period.
//!
//! Its kubelet may hang while Ray runs on. Ray has no fencing, so beside a second head the workers
//! would stay with the first, and new work would hang. A lost head is therefore replaced only when
//! it has stopped, or no longer answers.

use rayward_api::keys;
use serde_json::json;

use super::build::AGENT_PORT;
use super::members::Members;
use super::{Observed, Pass, Plan, PollRequest, PollResult};
use crate::pod::Pod;
use crate::{Endpoint, Host, Part};

pub(super) fn plan(pass: &Pass, observed: &Observed, members: &Members, plan: &mut Plan) {
    for head in &members.heads {
        let pod = head.pod;
        let Some(due) = pod.due_to_go() else { continue };
        // The probe starts when the grace period ends, so it has a result when the head counts as lost.
        if pass.now < due {
            plan.wake_by(due);
        } else if let Some(endpoint) = probe_target(pass, pod).filter(|_| is_selected(pod)) {
            plan.polls.insert(pod.uid().to_owned(), PollRequest::Probe(endpoint));
        }
        if !head.is_lost() || may_serve(pass, observed, pod) {
            continue;
        }
        if is_selected(pod) {
            // The head Service publishes unready pods too, and would send workers to the dead address.
            plan.patch(pod, json!({"labels": {keys::IDENTIFIER: null}}));
        }
        if probe_target(pass, pod).is_some() && is_probe_blocked(pass) {
            let attached = members.live_workers().filter(|worker| worker.created() < due);
            let why = format!("they may still be attached to the lost head {}", pod.name());
            plan.delete(Part::WorkerPod, &why, attached);
        }
    }
}

/// Whether a lost head may still be running Ray. Once it is out of its Service, it has been given up.
pub(super) fn may_serve(pass: &Pass, observed: &Observed, head: &Pod) -> bool {
    is_selected(head)
        && probe_target(pass, head).is_some()
        && observed.polls.get(head.uid()) != Some(&PollResult::Unreachable)
}

fn is_selected(head: &Pod) -> bool {
    head.label(keys::IDENTIFIER).is_some()
}

/// Ray's agent on the head, or `None` if the pod's status shows that Ray is not running.
fn probe_target(pass: &Pass, head: &Pod) -> Option<Endpoint> {
    let ip = head.ip().filter(|_| head.is_running() && !head.has_ended())?;
    let params = &pass.cluster.spec.head_group_spec.ray_start_params;
    let port = params.get("dashboard-agent-listen-port").and_then(|text| text.parse().ok());
    Some(Endpoint {
        namespace: pass.cluster.metadata.namespace.clone()?,
        host: Host::Pod { name: head.name().to_owned(), ip: ip.to_owned() },
        port: port.unwrap_or(AGENT_PORT),
    })
}

/// Whether the cluster's own NetworkPolicy may be what silences the head.
fn is_probe_blocked(pass: &Pass) -> bool {
    pass.cluster.spec.network_policy.as_ref().is_some_and(|it| it.mode.denies_ingress())
}
