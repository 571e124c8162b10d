//! What users, the garbage collector and faults do.

use std::time::Duration;

use kube_lifecycle::machine::State;
use rayward_plan::redis::Request;

use super::payment::RETENTION;
use super::world::{Cluster, Desk, Each, Head, Job, Life, NOW, Seat, Site, Turn, World};
use super::{Histories, Moves, Rule, Step};
use crate::rules::Arrival;

/// A fault, or a rare action by a person. Each uses up some of a history's budget, and most affect
/// one cluster or its debt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Surprise {
    /// The leader dies, and the next one remembers nothing.
    Crash,
    /// The leader is paused and replaced, and may wake at any time.
    Pause,
    /// Half a minute passes, however much there is to do.
    Stall,
    /// Three minutes pass.
    Delay,
    WriteFails,
    /// A write is applied, and answered with an error.
    AnswerIsLost,
    RedisFails,
    /// Redis refuses one command, and takes the next.
    RedisRefuses,
    /// Redis fails, and has for the whole retention.
    GiveUp,
    /// A user suspends the cluster, or resumes it.
    Suspend,
    /// A deletion with `--cascade=orphan`.
    Orphan,
    /// A person says to pay a retained debt, or a held one whose keys nothing elsewhere uses.
    Approve,
    /// A person forgives a debt that is due, however far its payment has come.
    Forgive,
    /// The first site's ledger is restored as the second's, and the first carries on.
    Restore,
    /// The same, but the first site is lost.
    Disaster,
}

impl Histories {
    pub(super) fn users(&self, moves: &mut Moves) {
        let world = moves.from;
        if self.may_create(world) {
            moves.attempt(Step::Create(world.made), |world| self.create(world));
        }
        for cluster in 0..world.made {
            if world.clusters[cluster].exists() {
                moves.attempt(Step::Delete(cluster), |world| self.delete(world, cluster));
            } else if world.clusters[cluster].head != Head::None {
                moves.attempt(Step::HeadGoes(cluster), |world| {
                    world.clusters[cluster].head = Head::None
                });
            }
        }
    }

    pub(super) fn surprises(&self, moves: &mut Moves) {
        let world = moves.from;
        for &surprise in self.surprises.iter().filter(|_| world.surprises_left > 0) {
            for target in (0..world.made).filter(|it| self.may_befall(world, surprise, *it)) {
                moves.attempt(Step::Surprise(surprise, target), |changed| {
                    self.befall(changed, surprise, target);
                    changed.surprises_left -= u8::from(changed != world);
                });
            }
        }
    }

    fn may_create(&self, world: &World) -> bool {
        let Some(role) = self.cast.get(world.made) else { return false };
        let is_namesake =
            |it: usize| (self.cast[it].site, self.cast[it].name) == (role.site, role.name);
        let awaits_restore = role.site == world.sites.len()
            && role.site > 0
            && self.surprises.iter().any(|it| matches!(it, Surprise::Restore | Surprise::Disaster));
        !awaits_restore && !(0..world.made).any(|it| is_namesake(it) && world.clusters[it].exists())
    }

    fn create(&self, world: &mut World) {
        let (cluster, role) = (world.made, self.cast[world.made]);
        world.sites.resize(world.sites.len().max(role.site + 1), Site::new());
        let is_neighbour =
            |it: &usize| self.cast[*it].site == role.site && world.clusters[*it].exists();
        let neighbours: Vec<_> = self.sharers(cluster).filter(is_neighbour).collect();
        world.clusters[cluster] = Cluster {
            life: if role.starts_suspended { Life::Suspended } else { Life::Active },
            has_data: neighbours.iter().any(|it| world.clusters[*it].has_data),
            ..Cluster::default()
        };
        let arrival = if neighbours.is_empty() { Arrival::Alone } else { Arrival::Shared };
        for cluster in neighbours.into_iter().chain([cluster]) {
            world.desk_mut(Seat::leader(role.site), cluster).arrival = Some(arrival);
        }
        world.made += 1;
    }

    fn delete(&self, world: &mut World, cluster: usize) {
        let (role, Cluster { head, markers, has_data, .. }) =
            (self.cast[cluster], world.clusters[cluster]);
        let is_recorded = world.debt(role.site, cluster).is_some();
        world.is_kept |= role.request == Request::Keep
            && has_data
            && is_recorded
            && world.tables[self.store(cluster)] != 0;
        world.clusters[cluster] = Cluster { head, markers, ..Cluster::default() };
        world.desk_mut(Seat::leader(role.site), cluster).arrival = None;
    }

    /// Replaces a site's leader, and returns what the old one remembered. A new leader's first list
    /// shows which clusters share a storage namespace, but not who came first.
    fn restart(&self, world: &mut World, site: usize) -> Each<Desk> {
        let former = std::mem::take(&mut world.sites[site].processes[0]);
        let is_here = |it: &usize| {
            self.cast[*it].site == site && self.cast[*it].is_pinned && world.clusters[*it].exists()
        };
        let sharers: Vec<_> = (0..world.made).filter(is_here).collect();
        for cluster in sharers.iter().filter(|_| sharers.len() > 1) {
            world.desk_mut(Seat::leader(site), *cluster).arrival = Some(Arrival::Shared);
        }
        former
    }

    /// Whether a surprise can happen now. `target` is a site if it affects an operator, and
    /// otherwise a cluster.
    fn may_befall(&self, world: &World, surprise: Surprise, target: usize) -> bool {
        let turns = || world.seats().filter_map(|seat| world.desk(seat, target).turn.as_ref());
        match surprise {
            Surprise::Crash => target < world.sites.len(),
            Surprise::Pause => world.sites.get(target).is_some_and(|site| {
                site.processes.len() == 1 && site.processes[0].iter().any(is_busy)
            }),
            Surprise::Stall | Surprise::Delay => target == 0,
            Surprise::WriteFails | Surprise::AnswerIsLost => {
                turns().any(|it| matches!(it, Turn::Writing { .. }))
            }
            Surprise::RedisFails | Surprise::RedisRefuses | Surprise::GiveUp => {
                turns().any(|it| matches!(it, Turn::Erasing { .. }))
                    || (surprise != Surprise::GiveUp
                        && world.has_running_job(self.cast[target].site, target))
            }
            Surprise::Forgive => {
                world.debt(self.cast[target].site, target).is_some_and(|it| !it.is_open())
            }
            Surprise::Suspend => world.clusters[target].exists(),
            Surprise::Orphan => {
                world.clusters[target].exists() && world.clusters[target].head == Head::Owned
            }
            Surprise::Approve => self.approvable(world, target).is_some(),
            Surprise::Restore | Surprise::Disaster => {
                let is_approved = world.debts().any(|(_, _, state)| state.approval().approved);
                target == 0
                    && (surprise == Surprise::Disaster || !is_approved)
                    && world.sites.len() == 1
                    && self.cast.get(world.made).is_none_or(|it| it.site == 1)
            }
        }
    }

    fn befall(&self, world: &mut World, surprise: Surprise, target: usize) {
        let seat = |world: &World, is_writing: bool| {
            let fits = |turn: &Turn| matches!(turn, Turn::Writing { .. }) == is_writing;
            world
                .seats()
                .find(|it| world.desk(*it, target).turn.as_ref().is_some_and(fits))
                .unwrap()
        };
        // A person who pays or forgives a cluster's debt gives up its keep.
        if matches!(surprise, Surprise::Approve | Surprise::Forgive) {
            world.is_kept &= self.cast[target].request != Request::Keep;
        }
        match surprise {
            Surprise::Crash => drop(self.restart(world, target)),
            Surprise::Pause => {
                let in_hand = |desk| {
                    if is_busy(&desk) { Desk { arrival: None, ..desk } } else { Desk::default() }
                };
                let former = self.restart(world, target).map(in_hand);
                world.sites[target].processes.push(former);
            }
            Surprise::Stall => world.let_claims_lapse(),
            Surprise::Delay => world.let_minutes_pass(),
            Surprise::WriteFails | Surprise::AnswerIsLost => {
                let seat = seat(world, true);
                if let (Some(Turn::Writing { state, is_claim }), Surprise::AnswerIsLost) =
                    (world.desk_mut(seat, target).turn.take(), surprise)
                {
                    self.commit(world, seat, target, state, is_claim);
                    // It does not learn that a new claim is its own.
                    world.desk_mut(seat, target).claim.take_if(|_| is_claim);
                }
            }
            Surprise::RedisFails | Surprise::RedisRefuses | Surprise::GiveUp => {
                let (site, still_answers) =
                    (self.cast[target].site, surprise == Surprise::RedisRefuses);
                if let Some(Job::Running(erasure)) = world.sites[site].jobs[target] {
                    let end = erasure.fail(world, site, target, still_answers);
                    world.sites[site].jobs[target] = Some(Job::Ended(end));
                    return;
                }
                let seat = seat(world, false);
                let Some(Turn::Erasing { erasure, .. }) = world.desk(seat, target).turn else {
                    return;
                };
                let end = erasure.fail(world, seat.site, target, still_answers);
                world.conclude(
                    seat,
                    target,
                    end,
                    if surprise == Surprise::GiveUp { Duration::ZERO } else { RETENTION },
                );
            }
            Surprise::Forgive => {
                world.has_forgiven = true;
                self.write(
                    world,
                    self.cast[target].site,
                    target,
                    State::Closed { at: NOW, note: String::new() },
                );
            }
            Surprise::Suspend if world.clusters[target].life == Life::Suspended => {
                world.clusters[target].life = Life::Active;
            }
            Surprise::Suspend => {
                (world.clusters[target].life, world.clusters[target].head) =
                    (Life::Suspended, Head::None);
            }
            Surprise::Orphan => {
                self.delete(world, target);
                world.clusters[target].head = Head::Orphaned;
            }
            Surprise::Approve => {
                let (site, approved) = self.approvable(world, target).unwrap();
                self.write(world, site, target, approved);
            }
            Surprise::Restore | Surprise::Disaster => {
                world.sites.push(Site { ledger: world.sites[0].ledger.clone(), ..Site::new() });
                if surprise == Surprise::Disaster {
                    world.sites[0] = Site::new();
                    world.clusters = world
                        .clusters
                        .map(|it| Cluster { markers: it.markers, ..Cluster::default() });
                }
            }
        }
    }

    /// The site that holds the cluster's debt, and what approval makes of that.
    fn approvable(&self, world: &World, cluster: usize) -> Option<(usize, State)> {
        let is_used_elsewhere = |site: usize| {
            world.debts().any(|(other, it, _)| other != site && it == cluster)
                || self
                    .sharers(cluster)
                    .any(|it| self.cast[it].site != site && world.clusters[it].is_there())
        };
        let site = (0..world.sites.len()).find(|site| match world.debt(*site, cluster) {
            Some(State::Held { .. }) => !is_used_elsewhere(*site),
            state => matches!(state, Some(State::Retained { .. })),
        })?;
        let mut held = world.debt(site, cluster)?.clone();
        if let State::Held { touched, .. } = &mut held {
            *touched &= self.keeps(Rule::FinishWhenApproved);
        }
        Some((site, held.approved(NOW)?))
    }
}

fn is_busy(desk: &Desk) -> bool {
    desk.turn.is_some() || desk.admitting.is_some()
}
