//! Scales and repairs each worker group, on its own, so that one in trouble holds up no other.

mod scale_down;
mod surge;

use std::collections::BTreeMap;

use jiff::SignedDuration;
use rayward_api::{Gate, WorkerGroupSpec, keys};

use super::build::{Blueprint, WorkerSlot};
use super::members::{self, Member, Members, PodState};
use super::plan::BATCH;
use super::protection::Protection;
use super::replicas::{self, Replica};
use super::start::MayStart;
use super::status::REPLICA_FAILURE;
use super::{Observed, Plan, Planner, backoff, upgrade};
use crate::pod::Pod;
use crate::{Change, Part, conditions};

/// The bytes of pod JSON after which a plan creates no more. The other groups follow in the next
/// reconcile. Fields that every group shares could otherwise multiply past the memory limit.
const POD_BYTES_PER_PLAN: usize = 8 << 20;
/// How long before a failure is stored the pods of the same batch may have been made.
const BATCH_DURATION: SignedDuration = SignedDuration::from_mins(1);

pub(super) fn plan(
    planner: &Planner,
    blueprint: &Blueprint,
    observed: &Observed,
    members: &Members,
    may_start: &MayStart,
    protection: &Protection,
    plan: &mut Plan,
) {
    let mut by_group = BTreeMap::<&str, Vec<Member>>::new();
    for worker in &members.workers {
        by_group.entry(worker.group()).or_default().push(*worker);
    }
    let mut room = POD_BYTES_PER_PLAN;
    for spec in &planner.cluster.spec.worker_group_specs {
        let own = by_group.remove(spec.group_name.as_str()).unwrap_or_default();
        let group = Group {
            planner,
            blueprint,
            observed,
            protection,
            cluster: members,
            spec,
            members: &own,
            may_start,
        };
        let slots = group.plan(plan);
        if !slots.is_empty() && room > 0 {
            let write = blueprint.create_workers(spec, &slots);
            if let Change::CreatePods(batch) = &write.change {
                room = room.saturating_sub(batch.pod_size());
            }
            plan.writes.push(write);
        }
    }
    for removed in by_group.values() {
        plan.delete(
            Part::WorkerPod,
            "their worker group is no longer in the spec",
            members::live(removed),
        );
    }
}

struct Group<'a> {
    planner: &'a Planner<'a>,
    blueprint: &'a Blueprint<'a>,
    observed: &'a Observed<'a>,
    protection: &'a Protection<'a>,
    cluster: &'a Members<'a>,
    spec: &'a WorkerGroupSpec,
    members: &'a [Member<'a>],
    may_start: &'a MayStart,
}

/// A replica that stays, with the places that it has yet to fill.
type Staying<'r, 'p> = (&'r Replica<'p>, Vec<WorkerSlot>);

enum ReplicaAction {
    Keep,
    Finish(Vec<WorkerSlot>),
    Remove(&'static str),
}

impl Group<'_> {
    /// Plans the group's deletions, and returns the places that new workers should fill.
    fn plan(&self, plan: &mut Plan) -> Vec<WorkerSlot> {
        let (hosts, wanted) = (self.hosts(), self.replicas(self.spec.wanted_replicas()));
        let replicas = Replica::assemble(self.members, hosts);
        let mut removals = BTreeMap::<&str, Vec<&Pod>>::new();
        let mut staying = Vec::new();
        for replica in &replicas {
            match self.judge(replica, plan) {
                ReplicaAction::Keep => staying.push((replica, Vec::new())),
                ReplicaAction::Finish(vacancies) => staying.push((replica, vacancies)),
                ReplicaAction::Remove(why) => {
                    removals.entry(why).or_default().extend(members::live(&replica.members))
                }
            }
        }
        for (why, pods) in removals {
            plan.delete(Part::WorkerPod, why, pods);
        }
        let surge = self.surge(&staying, wanted);
        self.scale_down(&mut staying, wanted, surge, plan);
        self.evict_replaced(&staying, wanted, surge, plan);

        if !self.may_start.group(&self.spec.group_name) {
            return Vec::new();
        }
        let vacancies: Vec<_> = staying.into_iter().flat_map(|(_, vacancies)| vacancies).collect();
        if vacancies.is_empty() { self.new_slots(replicas, wanted, surge) } else { vacancies }
    }

    /// The places for the replicas that the group lacks.
    fn new_slots(
        &self,
        mut replicas: Vec<Replica>,
        wanted: usize,
        surge: usize,
    ) -> Vec<WorkerSlot> {
        let hosts = self.hosts();
        // A terminating worker's successor starts at once, and takes over its index. The hosts of a
        // multi-host replica need the very machines that their predecessors hold.
        if self.may_start.surge && self.spec.hosts() == 1 {
            let is_terminating = |it: &mut Replica| it.members[0].state == PodState::Terminating;
            replicas.extract_if(.., is_terminating).take(wanted).for_each(drop);
        }
        let lost = members::lost_beyond_allowance(self.members, wanted.saturating_mul(hosts))
            .div_ceil(hosts);
        let count =
            (wanted + surge).saturating_sub(replicas.len() + lost).min((BATCH / hosts).max(1));
        replicas::new_slots(self.planner, &self.spec.group_name, &replicas, hosts, count)
    }

    fn judge(&self, replica: &Replica, plan: &mut Plan) -> ReplicaAction {
        let named = &self.spec.scale_strategy.workers_to_delete;
        if replica.pods().any(|pod| named.iter().any(|name| name == pod.name())) {
            return ReplicaAction::Remove("scaleStrategy.workersToDelete asks for it");
        }
        if self.may_start.successors
            && replica.pods().any(|pod| upgrade::replaces_worker(self.planner, self.blueprint, pod))
        {
            return ReplicaAction::Remove(upgrade::SPEC_CHANGED);
        }
        let broken =
            ReplicaAction::Remove("their replica's number of pods differs from numOfHosts");
        let was_multi_host = self.spec.hosts() == 1
            && replica.pods().any(|pod| pod.label(keys::REPLICA_NAME).is_some());
        if was_multi_host || !replica.members.iter().all(Member::is_live) {
            return broken;
        }
        let ended = replica.pods().filter(|pod| pod.has_ended());
        match ended.map(|pod| backoff::held_until(self.planner, pod)).min() {
            Some(None) => return ReplicaAction::Remove("Ray has exited"),
            Some(Some(time)) => plan.wake_by(time),
            None => {}
        }
        if replica.members.len() == self.hosts() {
            return ReplicaAction::Keep;
        }
        match replica.vacancies(self.hosts()) {
            Some(vacancies) if self.was_cut_short(replica) => ReplicaAction::Finish(vacancies),
            _ => broken,
        }
    }

    /// Whether a replica lacks hosts because their creation was rejected, such as by a quota,
    /// rather than lost. To tear it down would only start the same attempt again.
    fn was_cut_short(&self, replica: &Replica) -> bool {
        conditions::find(self.planner.conditions(), REPLICA_FAILURE).is_some_and(|failure| {
            let began = failure.last_transition_time.0;
            replica.pods().all(|pod| members::later(pod.created(), BATCH_DURATION) >= began)
        })
    }

    /// The pods in one replica. With the gate off, each host is a replica to itself.
    fn hosts(&self) -> usize {
        if self.planner.settings.gates.is_enabled(Gate::RayMultiHostIndexing) {
            size(self.spec.hosts()).max(1)
        } else {
            1
        }
    }

    /// Converts a count from the spec into replicas of [`Self::hosts`] pods.
    fn replicas(&self, in_spec: i32) -> usize {
        size(in_spec).saturating_mul(size(self.spec.hosts())) / self.hosts()
    }
}

fn size(count: i32) -> usize {
    usize::try_from(count).unwrap_or(0)
}
