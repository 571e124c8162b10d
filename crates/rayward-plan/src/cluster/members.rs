//! Sorts the pods that carry a cluster's label by whose they are and whether they still count.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use rayward_api::keys;

use super::plan::BATCH;
use super::{FinishedJob, Plan, Planner, PollResult, lost_head};
use crate::child::Ownership;
use crate::pod::Pod;
use crate::redis::Cleanup;
use crate::{Child, ChildKind, DrainingNodes};

/// The lost pods that a group may replace, or its desired size if that is larger. Beyond that they
/// count as members again, or pods that never finish terminating would pile up without end.
const LOST_ALLOWANCE: usize = 10;

/// The objects that carry one cluster's name in their labels.
#[derive(Default)]
pub struct Observed<'a> {
    /// The pods.
    pub pods: Vec<ObservedPod<'a>>,
    /// Everything else.
    pub children: Vec<(ChildKind, &'a Child)>,
    /// The state of the cluster's Redis debt.
    pub cleanup: Option<&'a Cleanup>,
    /// The latest results of the plan's polls.
    pub polls: BTreeMap<String, PollResult>,
    /// The nodes that are draining, or `None` if Nodes are not watched.
    pub draining_nodes: Option<&'a DrainingNodes>,
    /// The labels of the cluster's namespace, or `None` if they are not known.
    pub namespace_labels: Option<&'a BTreeMap<String, String>>,
    /// The RayJob that owns the cluster, if that has finished.
    pub finished_job: Option<FinishedJob>,
    /// The cluster's Kueue Workloads, if the planner needs them.
    pub workloads: Option<&'a super::Workloads>,
}

/// A pod, and what we know of it beyond its fields.
pub struct ObservedPod<'a> {
    /// The pod.
    pub pod: &'a Pod,
    /// Whether we have deleted it, which the watch may not show yet.
    pub deleted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PodState {
    Live,
    /// Deleted, and expected to go soon. It keeps its place until then.
    Terminating,
    Lost,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub(super) pod: &'a Pod,
    pub(super) state: PodState,
}

pub(super) struct Members<'a> {
    /// The head pods, normally one. The one to keep comes first.
    pub(super) heads: Vec<Member<'a>>,
    pub(super) workers: Vec<Member<'a>>,
    /// The head or token of an earlier cluster with this name, which new pods would take for ours.
    pub(super) leftover: Option<Leftover<'a>>,
    /// Why the claim that a new head would mount is not fit for it.
    pub(super) unfit_claim: Option<String>,
    /// A lost head that may still be running Ray.
    pub(super) serving_lost_head: Option<&'a Pod>,
}

#[derive(Clone, Copy)]
pub(super) enum Leftover<'a> {
    Head(Member<'a>),
    Token(&'a Child),
}

impl<'a> Member<'a> {
    fn new(observed: &ObservedPod<'a>, now: Timestamp) -> Self {
        let state = match observed.pod.lost_at() {
            Some(lost_at) if lost_at <= now => PodState::Lost,
            None if !observed.deleted => PodState::Live,
            _ => PodState::Terminating,
        };
        Self { pod: observed.pod, state }
    }

    pub(super) fn is_live(&self) -> bool {
        self.state == PodState::Live
    }

    pub(super) fn is_lost(&self) -> bool {
        self.state == PodState::Lost
    }

    pub(super) fn group(&self) -> &'a str {
        self.pod.label(keys::GROUP).unwrap_or_default()
    }
}

impl<'a> Members<'a> {
    pub(super) fn sort(planner: &Planner, observed: &Observed<'a>) -> Self {
        let is_inherited = |child: &Child| {
            planner.ownership(&child.metadata) == Ownership::Predecessor
                && planner
                    .blueprint
                    .as_ref()
                    .is_ok_and(|blueprint| blueprint.token_secret().is_some())
        };
        let token = observed
            .children
            .iter()
            .find(|(kind, child)| *kind == ChildKind::TokenSecret && is_inherited(child));
        let mut members = Self {
            heads: Vec::new(),
            workers: Vec::new(),
            leftover: token.map(|(_, secret)| Leftover::Token(secret)),
            unfit_claim: super::claim::holds_up_head(planner, observed),
            serving_lost_head: None,
        };
        for member in observed.pods.iter().map(|pod| Member::new(pod, planner.now)) {
            match (planner.ownership(member.pod.metadata()), member.pod.label(keys::NODE_TYPE)) {
                (Ownership::Ours | Ownership::Nobody, Some("head")) => members.heads.push(member),
                (Ownership::Ours | Ownership::Nobody, Some("worker")) => {
                    members.workers.push(member)
                }
                (Ownership::Predecessor, Some("head")) if !member.is_lost() => {
                    members.leftover = Some(Leftover::Head(member));
                }
                _ => {}
            }
        }
        let known_head =
            planner.cluster.status.as_ref().and_then(|status| status.head.pod_name.as_deref());
        members.heads.sort_by_key(|head| {
            let pod = head.pod;
            (
                !head.is_live(),
                !pod.is_ready(),
                Some(pod.name()) != known_head,
                pod.created(),
                pod.name(),
            )
        });
        let mut lost = members.heads.iter().filter(|head| head.is_lost()).map(|head| head.pod);
        members.serving_lost_head = lost.find(|pod| lost_head::may_serve(planner, observed, pod));
        members.workers.sort_by_key(|worker| (worker.pod.created(), worker.pod.name()));
        members
    }

    /// The current head pod, which may be terminating.
    pub(super) fn head(&self) -> Option<Member<'a>> {
        self.heads.iter().copied().find(|head| !head.is_lost())
    }

    /// Every pod, workers before heads, which is the order to delete them in.
    pub(super) fn all(&self) -> impl Iterator<Item = Member<'a>> {
        self.workers.iter().chain(&self.heads).copied()
    }

    pub(super) fn live_workers(&self) -> impl Iterator<Item = &'a Pod> {
        live(&self.workers)
    }

    /// When the next terminating pod will count as lost.
    pub(super) fn next_loss(&self) -> Option<Timestamp> {
        let inherited = self
            .leftover
            .and_then(|it| if let Leftover::Head(head) = it { Some(head) } else { None });
        self.all()
            .chain(inherited)
            .filter(|member| !member.is_lost())
            .filter_map(|member| member.pod.lost_at())
            .min()
    }

    /// Adopts the cluster's pods that have no owner, so that they are deleted with it. They are
    /// left by `--cascade=orphan`, or restored from a backup.
    pub(super) fn adopt_orphans(&self, planner: &Planner, plan: &mut Plan) {
        let orphans = self
            .all()
            .filter(|it| it.is_live() && planner.ownership(it.pod.metadata()) == Ownership::Nobody);
        for Member { pod, .. } in orphans.take(BATCH) {
            plan.patch(pod, planner.adoption(pod.metadata()));
        }
    }
}

pub(super) fn live<'a>(members: &[Member<'a>]) -> impl Iterator<Item = &'a Pod> {
    members.iter().filter(|member| member.is_live()).map(|member| member.pod)
}

/// How many of a group's lost pods keep their place, given how many pods it wants.
pub(super) fn lost_beyond_allowance(members: &[Member], wanted: usize) -> usize {
    members
        .iter()
        .filter(|member| member.is_lost())
        .count()
        .saturating_sub(wanted.max(LOST_ALLOWANCE))
}

pub(super) fn later(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.checked_add(by).unwrap_or(Timestamp::MAX)
}
