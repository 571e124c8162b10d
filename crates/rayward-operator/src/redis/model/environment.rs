//! What users, the garbage collector and ill luck do.

use std::time::Duration;

use super::machine::State;
use super::payment::RETENTION;
use super::world::{Cluster, Desk, Each, Head, Life, NOW, PINNED, Seat, Site, Turn, WHOLE, World};
use super::{Histories, Moves, Rule, Step};

/// Each one uses up some of a history's budget. Most befall one cluster, or its debt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Surprise {
    /// The leader dies, and the next one remembers nothing.
    Crash,
    /// The leader is paused and replaced, and may wake at any time.
    Pause,
    /// Half a minute passes, however much there is to do.
    Stall,
    /// Three minutes do.
    Delay,
    WriteFails,
    /// A write is applied, and answered with an error.
    AnswerIsLost,
    RedisFails,
    /// Redis fails, and has for the whole retention.
    GiveUp,
    /// Or resumes.
    Suspend,
    /// A deletion with `--cascade=orphan`.
    Orphan,
    /// A person says to pay a held debt, having made sure that nothing elsewhere uses the keys.
    Approve,
    /// The first site's ledger is restored as the second's, and the first carries on.
    Restore,
    /// The same, but the first site is lost.
    Disaster,
    /// In a long outage, something that writes no marker takes the pinned storage namespace.
    Stranger,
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
                moves.attempt(Step::HeadGoes(cluster), |world| self.end_head(world, cluster));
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
        let mut neighbours = self.sharers(cluster).filter(|it| self.cast[*it].site == role.site);
        world.clusters[cluster] = Cluster {
            life: if role.starts_suspended { Life::Suspended } else { Life::Active },
            has_data: neighbours
                .any(|it| world.clusters[it].has_data && world.debt(role.site, it).is_some()),
            ..Cluster::default()
        };
        world.made += 1;
        world.sites.resize(world.sites.len().max(role.site + 1), Site::new());
    }

    fn delete(&self, world: &mut World, cluster: usize) {
        let (site, Cluster { head, is_marked, erased_by, .. }) =
            (self.cast[cluster].site, world.clusters[cluster]);
        world.clusters[cluster] = Cluster { head, is_marked, erased_by, ..Cluster::default() };
        if world.debt(site, cluster).is_some() {
            world.desk_mut(Seat::leader(site), cluster).deleted = Some((0, world.made));
        }
    }

    /// The operator remembers this by the cluster's name, so it counts for namesakes too.
    fn end_head(&self, world: &mut World, cluster: usize) {
        let role = self.cast[cluster];
        world.clusters[cluster].head = Head::None;
        for debt in (0..world.made).filter(|it| self.cast[*it].name == role.name) {
            if world.debt(role.site, debt).is_some() {
                world.desk_mut(Seat::leader(role.site), debt).head_deleted = Some(0);
            }
        }
    }

    /// `target` is a site for what befalls an operator, and otherwise a cluster.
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
            Surprise::RedisFails | Surprise::GiveUp => {
                turns().any(|it| matches!(it, Turn::Erasing { .. }))
            }
            Surprise::Suspend => world.clusters[target].exists(),
            Surprise::Orphan => {
                world.clusters[target].exists() && world.clusters[target].head == Head::Owned
            }
            Surprise::Approve => self.approvable(world, target).is_some(),
            Surprise::Restore | Surprise::Disaster => {
                target == 0
                    && world.sites.len() == 1
                    && self.cast.get(world.made).is_none_or(|it| it.site == 1)
            }
            Surprise::Stranger => {
                let is_settled = |state: &State| {
                    !state.has_begun() && !matches!(state, State::Due { approved: true, .. })
                };
                target == 0
                    && world.made == self.cast.len()
                    && !world.clusters.iter().any(|it| it.is_there())
                    && world.debts().all(|(_, _, state)| is_settled(state))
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
        match surprise {
            Surprise::Crash => world.sites[target].processes[0] = Each::default(),
            Surprise::Pause => {
                let processes = &mut world.sites[target].processes;
                let former = std::mem::take(&mut processes[0]);
                let in_hand = |desk| {
                    if is_busy(&desk) {
                        Desk { deleted: None, head_deleted: None, ..desk }
                    } else {
                        Desk::default()
                    }
                };
                processes.push(former.map(in_hand));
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
            Surprise::RedisFails => world.break_off(seat(world, false), target, RETENTION),
            Surprise::GiveUp => world.break_off(seat(world, false), target, Duration::ZERO),
            Surprise::Suspend if world.clusters[target].life == Life::Suspended => {
                world.clusters[target].life = Life::Active;
            }
            Surprise::Suspend => {
                world.clusters[target].life = Life::Suspended;
                if world.clusters[target].head != Head::None {
                    self.end_head(world, target);
                }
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
                    world.clusters = world.clusters.map(|it| Cluster {
                        is_marked: it.is_marked,
                        erased_by: it.erased_by,
                        ..Cluster::default()
                    });
                }
            }
            Surprise::Stranger => {
                world.sites.iter_mut().for_each(|site| site.processes = vec![Each::default()]);
                world.let_minutes_pass();
                world.let_minutes_pass();
                (world.has_stranger, world.tables[PINNED]) = (true, WHOLE);
            }
        }
    }

    /// The site that holds the cluster's debt, and what approval makes of that.
    fn approvable(&self, world: &World, cluster: usize) -> Option<(usize, State)> {
        let is_held = |site: &usize| matches!(world.debt(*site, cluster), Some(State::Held { .. }));
        let is_used_elsewhere = |site: usize| {
            world.has_stranger
                || world.debts().any(|(other, it, _)| other != site && it == cluster)
                || self
                    .sharers(cluster)
                    .any(|it| self.cast[it].site != site && world.clusters[it].is_there())
        };
        let site = (0..world.sites.len()).filter(is_held).find(|site| !is_used_elsewhere(*site))?;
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
