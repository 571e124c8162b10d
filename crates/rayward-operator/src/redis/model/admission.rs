//! The steps of `record.rs`, from a cluster that lacks a head to the head's start.

use rayward_plan::redis::{Admission, Stage};

use super::machine::State;
use super::views::index;
use super::world::{Admitting, Chore, Each, Head, Life, NOW, Seat, WHOLE, World};
use super::{Event, Histories, Rule};

impl Histories {
    pub(super) fn may_admit(&self, world: &World, seat: Seat, cluster: usize) -> bool {
        let state = world.clusters[cluster];
        let is_ours = seat.is_leader && self.cast[cluster].site == seat.site;
        world.desk(seat, cluster).admitting.is_some()
            || (is_ours && state.exists() && state.head == Head::None)
    }

    pub(super) fn admit(&self, world: &mut World, seat: Seat, cluster: usize) {
        let (site, is_pinned) = (seat.site, self.cast[cluster].is_pinned);
        let plain = |next| Admitting { next, void: Each::default(), hold: Each::default() };
        let looks_again = is_pinned && self.keeps(Rule::SecondLook);
        let next = match world.desk_mut(seat, cluster).admitting.take() {
            None if world.clusters[cluster].life == Life::Suspended => {
                return self.inherit(world, site, cluster);
            }
            None if !is_pinned => Some(plain(Chore::Record)),
            None => self.look(world, site, cluster).map(|seen| {
                if looks_again {
                    plain(Chore::Record)
                } else {
                    Admitting { next: Chore::Record, ..seen }
                }
            }),
            Some(seen @ Admitting { next: Chore::Record, .. }) => {
                if world.debt(site, cluster).is_none() && self.keeps(Rule::RecordFirst) {
                    self.write(world, site, cluster, State::Open);
                }
                let next = if looks_again { Chore::LookAgain } else { Chore::Start };
                Some(Admitting { next, ..seen })
            }
            // A former leader's caches are stale, and whatever it sees, it can start no head.
            Some(Admitting { next: Chore::LookAgain, .. }) if !seat.is_leader => None,
            Some(Admitting { next: Chore::LookAgain, .. }) => self.look(world, site, cluster),
            Some(seen) => self.start(world, seat, cluster, seen),
        };
        world.desk_mut(seat, cluster).admitting = next;
    }

    pub(super) fn is_half(&self, world: &World, cluster: usize) -> bool {
        !matches!(world.tables[self.store(cluster)], 0 | WHOLE)
    }

    fn inherit(&self, world: &mut World, site: usize, cluster: usize) {
        if world.debt(site, cluster).is_some() || !self.cast[cluster].is_pinned {
            return;
        }
        let scene = self.scene(world, site, cluster);
        let mut silent = scene.debts.iter().flat_map(|debt| scene.silent_users(debt));
        if silent.any(|user| index(&user.uid) == cluster) {
            self.write(world, site, cluster, State::Open);
        }
    }

    /// Nothing if the head must wait.
    fn look(&self, world: &mut World, site: usize, cluster: usize) -> Option<Admitting> {
        let (mut scene, props) = (self.scene(world, site, cluster), &self.props[cluster]);
        scene.debts.retain(|debt| debt.stage != Stage::Paying || self.keeps(Rule::WaitForPayment));
        let Admission::After { void, hold } = scene.admit(props.uid(), &props.storage) else {
            world.note(self.is_half(world, cluster), Event::WaitedOnHalf);
            return None;
        };
        let chosen = |places: Vec<usize>| {
            let mut chosen = Each::default();
            for place in places {
                chosen[index(&scene.debts[place].uid)] = self.keeps(Rule::VoidOnReuse);
            }
            chosen
        };
        Some(Admitting { next: Chore::Start, void: chosen(void), hold: chosen(hold) })
    }

    /// Voids or holds one earlier debt, or with none left makes the head.
    fn start(
        &self,
        world: &mut World,
        seat: Seat,
        cluster: usize,
        mut seen: Admitting,
    ) -> Option<Admitting> {
        if let Some(earlier) = (0..world.made).find(|it| seen.void[*it] || seen.hold[*it]) {
            let state = if seen.void[earlier] {
                world.events.push(Event::VoidedByReuse);
                State::Closed { at: NOW, note: String::new() }
            } else {
                State::Held { since: NOW, reason: String::new(), touched: false }
            };
            self.write(world, seat.site, earlier, state);
            (seen.void[earlier], seen.hold[earlier]) = (false, false);
            return Some(seen);
        }
        if !seat.is_leader || world.clusters[cluster].life != Life::Active {
            return None;
        }
        let store = self.store(cluster);
        let debts = || world.debts().filter(|(_, owner, _)| self.store(*owner) == store);
        let is_paid_elsewhere = debts().any(|(site, _, state)| {
            site != seat.site
                && matches!(state, State::Paying { .. } | State::Due { approved: true, .. })
        });
        if is_paid_elsewhere && self.keeps(Rule::InstallationsTakeTurns) {
            return Some(seen);
        }
        let is_given_up = debts().any(|(_, _, state)| matches!(state, State::Abandoned { .. }));
        let event = if is_given_up { Event::StartedOnAbandoned } else { Event::StartedOnHalf };
        world.note(self.is_half(world, cluster), event);
        world.tables[store] = WHOLE;
        for other in self.sharers(cluster).filter(|it| self.cast[*it].site == seat.site) {
            world.clusters[other].has_data = world.clusters[other].exists();
        }
        (world.clusters[cluster].head, world.clusters[cluster].is_marked) = (Head::Owned, true);
        None
    }
}
