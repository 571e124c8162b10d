//! A head whose pod is still Terminating long after its grace period.
//!
//! Its kubelet may hang while Ray runs on. Ray has no fencing, so beside a second head the workers
//! would stay with the first, and new work would hang. A lost head is therefore replaced only when
//! it has stopped, or no longer answers. A firewall can silence a head that runs, so unless a worker
//! answers the same probe, the workers are replaced too.

use std::collections::BTreeMap;

use rayward_api::keys;
use serde_json::json;

use super::build::AGENT_PORT;
use super::members::Members;
use super::{Observed, Plan, Planner, PollRequest, PollResult};
use crate::pod::Pod;
use crate::{Endpoint, Host, Part};

/// How many workers are probed beside a lost head. Some may have been on its node.
const WORKERS_PROBED: usize = 3;

pub(super) fn plan(planner: &Planner, observed: &Observed, members: &Members, plan: &mut Plan) {
    for head in members.heads.iter().filter(|head| is_selected(head.pod)) {
        let pod = head.pod;
        let Some(due) = pod.due_to_go() else { continue };
        // The probes start when the grace period ends, so they have results when the head counts as lost.
        if planner.now < due {
            plan.wake_by(due);
            continue;
        }
        let may_run = agent_of(planner, pod).is_some();
        let attached: Vec<_> =
            members.live_workers().filter(|worker| may_run && worker.created() < due).collect();
        let running = attached.iter().copied().filter(|it| agent_of(planner, it).is_some());
        let probed: Vec<_> = running.take(WORKERS_PROBED).collect();
        for pod in probed.iter().chain([&pod]) {
            let probe = agent_of(planner, pod).map(PollRequest::Probe);
            plan.polls.extend(probe.map(|probe| (pod.uid().to_owned(), probe)));
        }
        if !head.is_lost() || may_serve(planner, observed, pod) {
            continue;
        }
        let results: Vec<_> = probed.iter().map(|it| observed.polls.get(it.uid())).collect();
        let can_reach_workers =
            results.contains(&Some(&PollResult::Reachable)) && !is_isolated(planner);
        if can_reach_workers || attached.is_empty() {
            // The head Service publishes unready pods too, and would send workers to the dead address.
            plan.patch(pod, json!({"labels": {keys::IDENTIFIER: null}}));
        } else if !results.contains(&None) {
            let why = format!("they may still be attached to the lost head {}", pod.name());
            plan.delete(Part::WorkerPod, &why, attached);
        }
    }
}

/// Whether a lost head may still be running Ray. Once it is out of its Service, it has been
/// abandoned.
pub(super) fn may_serve(planner: &Planner, observed: &Observed, head: &Pod) -> bool {
    is_selected(head)
        && agent_of(planner, head).is_some()
        && observed.polls.get(head.uid()) != Some(&PollResult::Unreachable)
}

fn is_selected(head: &Pod) -> bool {
    head.label(keys::IDENTIFIER).is_some()
}

/// Ray's agent in a pod, or `None` if the pod's status shows that Ray is not running.
fn agent_of(planner: &Planner, pod: &Pod) -> Option<Endpoint> {
    let ip = pod.ip().filter(|_| pod.is_running() && !pod.has_ended())?;
    let port = start_params(planner, pod).and_then(|it| it.get("dashboard-agent-listen-port"));
    Some(Endpoint {
        namespace: planner.cluster.metadata.namespace.clone()?,
        host: Host::Pod { name: pod.name().to_owned(), ip: ip.to_owned() },
        port: port.and_then(|text| text.parse().ok()).unwrap_or(AGENT_PORT),
    })
}

fn start_params<'a>(planner: &Planner<'a>, pod: &Pod) -> Option<&'a BTreeMap<String, String>> {
    let spec = &planner.cluster.spec;
    if pod.is_head() {
        return Some(&spec.head_group_spec.ray_start_params);
    }
    let mut groups = spec.worker_group_specs.iter();
    Some(&groups.find(|it| pod.label(keys::GROUP) == Some(&it.group_name))?.ray_start_params)
}

/// Whether the cluster's own NetworkPolicy may be what silences the head.
fn is_isolated(planner: &Planner) -> bool {
    planner.cluster.spec.network_policy.as_ref().is_some_and(|it| it.mode.denies_ingress())
}
