//! `rayward.dev/protect-for`: holds up the drain of a node until the cluster's work is safe.
//!
//! A PodDisruptionBudget refuses every eviction of the cluster's pods. A pod is let go by a label
//! that the budget's selector excludes. That happens when its work is safe, or when its node has been
//! draining for the annotation's duration. The start of that time is stored on the pod.

mod budget;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rayward_api::{duration_annotation, keys};
use serde_json::json;

use super::members::{Member, Members, later};
use super::plan::BATCH;
use super::{Observed, Plan, Planner, PollResult, poll};
use crate::conditions::Conditions;
use crate::parent::label;
use crate::pod::Pod;
use crate::{DrainingNodes, Event, Part, Write};

const PROTECTED: &str = "Protected";
/// The condition names this many held pods.
const PODS_NAMED: usize = 3;

pub(super) enum Protection<'a> {
    Off,
    /// It is asked for and cannot be given, with a reason and a message.
    Unavailable(&'static str, String),
    On {
        limit: Duration,
        nodes: &'a DrainingNodes,
        /// The node of the head, while the budget covers the head.
        head_node: Option<&'a str>,
    },
}

impl<'a> Protection<'a> {
    pub(super) fn of(planner: &Planner, observed: &Observed<'a>, members: &Members<'a>) -> Self {
        let head = members.head().filter(|it| it.is_live() && !is_evictable(it.pod));
        match (duration_annotation(&planner.cluster.metadata, keys::PROTECT_FOR), observed.draining_nodes) {
            (Ok(None), _) => Self::Off,
            (Err(problem), _) => Self::Unavailable("InvalidDuration", problem.to_string()),
            // A budget could never let a pod go, so there is none.
            (Ok(Some(_)), None) => Self::Unavailable(
                "NodesNotWatched",
                "the operator may not watch Nodes and manage PodDisruptionBudgets, so evictions are \
                 not held; set the chart's value watchNodes to true"
                    .to_owned(),
            ),
            (Ok(Some(limit)), Some(nodes)) => Self::On { limit, nodes, head_node: head.map(|it| it.pod.node()) },
        }
    }

    /// Whether a worker has to leave its node. Beside a held head it stays, since the node stays.
    pub(super) fn is_moving(&self, pod: &Pod) -> bool {
        self.hold(pod).is_some() && !self.is_beside_head(pod)
    }

    fn is_beside_head(&self, pod: &Pod) -> bool {
        matches!(self, Self::On { head_node, .. } if *head_node == Some(pod.node()))
    }

    /// Deletes the budget of a cluster that is paused or being deleted. After `--cascade=orphan` nothing else would.
    pub(super) fn plan_deletion(planner: &Planner, observed: &Observed, plan: &mut Plan) {
        plan.writes.extend(budget::write(planner, observed, None));
    }

    /// What a held pod waits for, as the end of a sentence.
    fn awaited(&self, planner: &Planner, pod: &Pod) -> &'static str {
        match origin(planner) {
            _ if !self.is_beside_head(pod) => {
                "its successor is ready or, with no room for one, it is idle"
            }
            Some("RayJob") => "the job has ended",
            Some(_) => "a new cluster has taken over the service",
            None => "the cluster has no job, task or actor",
        }
    }

    /// Evicts workers. One that the cluster's own budget covers is taken out of that first, by [`Self::plan`].
    pub(super) fn evict<'p>(
        &self,
        planner: &Planner,
        why: &str,
        pods: impl Iterator<Item = &'p Pod>,
        plan: &mut Plan,
    ) {
        for pod in pods.take(BATCH) {
            plan.evicting.insert(pod.uid().to_owned());
            if !planner.settings.may_evict {
                plan.delete(Part::WorkerPod, why, [pod]);
            } else if !matches!(self, Self::On { .. }) || is_evictable(pod) {
                plan.writes.push(Write::evict(pod.metadata(), why));
            }
        }
    }

    /// Keeps the budget, and each pod's label and annotation. It comes after the workers' plan.
    pub(super) fn plan(
        &self,
        planner: &Planner,
        observed: &Observed,
        members: &Members,
        plan: &mut Plan,
    ) {
        let pods = || members.all().filter(Member::is_live).map(|member| member.pod);
        let covered = pods().filter(|pod| !is_evictable(pod)).count();
        let is_wanted = matches!(self, Self::On { .. }) && pods().next().is_some();
        plan.writes.extend(budget::write(planner, observed, is_wanted.then_some(covered)));
        if is_wanted && budget::is_miscounted(observed) {
            plan.wake_by(later(planner.now, SignedDuration::from_secs(2)));
        }
        if let Self::Unavailable(reason, message) = self {
            plan.warnings.push(Event::warning("Protect", *reason, message));
        }
        let patches: Vec<_> =
            pods().filter_map(|pod| self.patch(planner, observed, pod, plan)).take(BATCH).collect();
        plan.writes.extend(patches);
    }

    /// Sets the condition `Protected`.
    pub(super) fn report(
        &self,
        planner: &Planner,
        observed: &Observed,
        members: &Members,
        conditions: &mut Conditions,
    ) {
        let limit = match self {
            Self::Off => return conditions.remove(PROTECTED),
            Self::Unavailable(reason, message) => {
                return conditions.set(PROTECTED, false, reason, message);
            }
            Self::On { .. } if !budget::is_in_place(planner, observed) => {
                let message = "the cluster has no PodDisruptionBudget, so evictions are not held; \
                               it gets one with its first pod, unless it is paused or ChildFailure says why not";
                return conditions.set(PROTECTED, false, "NoBudget", message);
            }
            Self::On { limit, .. } => limit,
        };
        let held = members.all().filter(|it| it.is_live() && !is_evictable(it.pod));
        let describe = |Member { pod, .. }| {
            let (name, node, (_, end)) = (pod.name(), pod.node(), self.hold(pod)?);
            Some(format!(
                "pod {name} stays on node {node} until {}, or {end} at the latest",
                self.awaited(planner, pod)
            ))
        };
        let mut holds: Vec<_> = held.filter_map(describe).collect();
        // The head is last, and matters most.
        let holds = holds.split_off(holds.len().saturating_sub(PODS_NAMED));
        if holds.is_empty() {
            let message = format!("the drain of a node is held for up to {} s", limit.as_secs());
            conditions.set(PROTECTED, true, "NoDrainHeld", &message);
        } else {
            conditions.set(PROTECTED, true, "HoldingDrain", &holds.join("; "));
        }
    }

    /// The start and the end of a pod's hold, if its node is draining.
    ///
    /// A pod that was placed on a node already draining tolerates that, and so would its successor.
    /// It gets no hold, since moving it would never end.
    fn hold(&self, pod: &Pod) -> Option<(Timestamp, Timestamp)> {
        let Self::On { limit, nodes, .. } = self else { return None };
        let first_seen = *nodes.get(pod.node())?;
        let stored = pod.annotation(keys::HELD_SINCE).and_then(|text| text.parse().ok());
        let start: Timestamp = stored.or((pod.created() <= first_seen).then_some(first_seen))?;
        Some((start, start.checked_add(*limit).unwrap_or(Timestamp::MAX)))
    }

    fn patch(
        &self,
        planner: &Planner,
        observed: &Observed,
        pod: &Pod,
        plan: &mut Plan,
    ) -> Option<Write> {
        let hold = self.hold(pod);
        let is_expired = hold.is_some_and(|(_, end)| end <= planner.now);
        let may_go = match (self, hold) {
            // An operator that has lost its rights may have left a budget that it cannot see.
            (Self::Unavailable(..), _) => true,
            (Self::Off, _) => !planner.settings.may_protect && is_evictable(pod),
            _ if is_expired || plan.evicting.contains(pod.uid()) => true,
            (Self::On { nodes, .. }, None) => nodes.contains_key(pod.node()),
            (_, Some((_, end))) => {
                plan.wake_by(end);
                pod.is_head() && origin(planner).is_none() && is_idle(planner, observed, plan)
            }
        };
        let (name, node) = (pod.name(), pod.node());
        if is_expired && !is_evictable(pod) {
            let message = format!(
                "Pod {name} may now be evicted from node {node}, since {} ran out before {}",
                keys::PROTECT_FOR,
                self.awaited(planner, pod)
            );
            plan.warnings.push(Event::warning("Protect", "HoldExpired", message));
        }
        let since = hold.map(|(start, _)| start.to_string());
        if may_go == is_evictable(pod) && since.as_deref() == pod.annotation(keys::HELD_SINCE) {
            return None;
        }
        let metadata = json!({
            "labels": {keys::EVICTABLE: may_go.then_some("true")},
            "annotations": {keys::HELD_SINCE: since},
        });
        let write = Write::patch(Part::Pod, pod.metadata(), json!({"metadata": metadata}));
        Some(if hold.is_some() && !may_go {
            write.because(format!(
                "node {node} is draining, and the pod stays until {}",
                self.awaited(planner, pod)
            ))
        } else {
            write
        })
    }
}

fn is_evictable(pod: &Pod) -> bool {
    pod.label(keys::EVICTABLE).is_some()
}

/// The kind of the cluster's parent, which then decides when the head may go.
pub(super) fn origin<'p>(planner: &Planner<'p>) -> Option<&'p str> {
    label(&planner.cluster.metadata, keys::ORIGINATED_FROM_CRD)
}

/// Whether Ray says that nothing runs. Silence counts as work.
fn is_idle(planner: &Planner, observed: &Observed, plan: &mut Plan) -> bool {
    let result = poll::activity(planner, observed, plan);
    matches!(result, PollResult::Activity(it) if !it.has_job && it.work_by_ip.is_empty())
}
