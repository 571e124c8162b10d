//! The steps of `record.rs`, from a cluster that lacks a head to the head's start.

use rayward_plan::redis::{Admission, Stage};

use super::machine::State;
use super::views::index;
use super::world::{Admitting, Chore, Each, Head, Life, NOW, Seat, WHOLE, World};
use super::{Event, Histories, Rule};
use crate::redis::markers::is_erased_elsewhere;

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
            None if self.takes_turns(cluster) && world.debt(site, cluster).is_none() => {
                self.look(world, site, cluster).and_then(|_| {
                    match (self.must_wait(world, cluster), world.clusters[cluster].is_marked) {
                        (false, _) => Some(plain(Chore::Mark)),
                        (true, is_marked) => is_marked.then(|| plain(Chore::Withdraw)),
                    }
                })
            }
            Some(Admitting { next: Chore::Mark, .. }) => {
                world.clusters[cluster].is_marked = true;
                Some(plain(Chore::ReadMarkersAgain))
            }
            Some(Admitting { next: Chore::ReadMarkersAgain, .. }) => {
                if self.keeps(Rule::HeadReadsAgain) && self.must_wait(world, cluster) {
                    Some(plain(Chore::Withdraw))
                } else {
                    self.look(world, site, cluster).map(|_| plain(Chore::Record))
                }
            }
            Some(Admitting { next: Chore::Withdraw, .. }) => {
                world.clusters[cluster].is_marked &= !seat.is_leader;
                None
            }
            None => self.look(world, site, cluster).map(|seen| {
                if looks_again {
                    plain(Chore::Record)
                } else {
                    Admitting { next: Chore::Record, ..seen }
                }
            }),
            // The fence lets a former leader record no debt and start no head.
            Some(Admitting { next: Chore::Record | Chore::LookAgain, .. }) if !seat.is_leader => {
                None
            }
            Some(seen @ Admitting { next: Chore::Record, .. }) => {
                if world.debt(site, cluster).is_none() && self.keeps(Rule::RecordFirst) {
                    self.write(world, site, cluster, State::Open);
                }
                let next = if looks_again { Chore::LookAgain } else { Chore::Start };
                Some(Admitting { next, ..seen })
            }
            Some(Admitting { next: Chore::LookAgain, .. }) => self.look(world, site, cluster),
            Some(seen) => self.start(world, seat, cluster, seen),
        };
        world.desk_mut(seat, cluster).admitting = next;
    }

    pub(super) fn is_half(&self, world: &World, cluster: usize) -> bool {
        !matches!(world.tables[self.store(cluster)], 0 | WHOLE)
    }

    fn must_wait(&self, world: &mut World, cluster: usize) -> bool {
        let waits = is_erased_elsewhere(&self.props[cluster].marker, &self.markers(world, cluster))
            && self.keeps(Rule::WaitForOtherInstallation);
        world.note(waits && self.is_half(world, cluster), Event::WaitedForOther);
        waits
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
        // An assumption: whoever approves a payment sees to it that nothing elsewhere uses the keys.
        let is_approved = |state: &State| {
            matches!(
                state,
                State::Paying { approved: true, .. } | State::Due { approved: true, .. }
            )
        };
        if debts().any(|(site, _, state)| site != seat.site && is_approved(state)) {
            return Some(seen);
        }
        let is_given_up = debts().any(|(_, _, state)| matches!(state, State::Abandoned { .. }));
        let event = if is_given_up { Event::StartedOnAbandoned } else { Event::StartedOnHalf };
        world.note(self.is_half(world, cluster), event);
        world.tables[store] = WHOLE;
        for other in self.sharers(cluster).filter(|it| self.cast[*it].site == seat.site) {
            world.clusters[other].has_data = world.clusters[other].exists();
        }
        world.clusters[cluster].head = Head::Owned;
        world.clusters[cluster].is_marked |= !self.takes_turns(cluster);
        None
    }
}
