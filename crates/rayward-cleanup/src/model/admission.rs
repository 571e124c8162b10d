//! The steps of `operator/record.rs` and `operator/admit.rs`, up to the start of a head.

use jiff::SignedDuration;
use kube_lifecycle::machine::State;
use ray_client::redis::Marker;
use rayward_plan::redis::Request;

use super::views::index;
use super::world::{Admitting, Chore, Each, Head, Life, NOW, Seat, WHOLE, World};
use super::{Event, Histories, Rule};
use crate::rules::DebtProgress;
use crate::rules::admission::{self, Admission, LONGEST_WAIT};

impl Histories {
    pub(super) fn may_admit(&self, world: &World, seat: Seat, cluster: usize) -> bool {
        let is_ours = seat.is_leader && self.cast[cluster].site == seat.site;
        world.desk(seat, cluster).admitting.is_some()
            || (is_ours && world.clusters[cluster].exists())
    }

    pub(super) fn admit(&self, world: &mut World, seat: Seat, cluster: usize) {
        let (site, state) = (seat.site, world.clusters[cluster]);
        let plain = |next| Some(Admitting { next, void: Each::default(), hold: Each::default() });
        let is_headless = world.sites[site].ledger[cluster].as_ref().map(|debt| debt.is_headless);
        let markers = self.visible_markers(world, cluster);
        let is_being_erased = admission::is_being_erased(&self.props[cluster].owner.uid, &markers);
        let step = world.desk_mut(seat, cluster).admitting.take();
        world.desk_mut(seat, cluster).admitting = match step.map(|it| (it.next, it)) {
            None if state.head != Head::None => {
                world.sites[site].ledger[cluster]
                    .iter_mut()
                    .for_each(|debt| debt.is_headless = false);
                None
            }
            None if state.life == Life::Suspended && is_headless.is_some() => None,
            None if is_headless == Some(false) => plain(Chore::Start),
            None if !self.cast[cluster].is_pinned => plain(Chore::Record),
            None => {
                self.look(world, site, cluster, Some(&markers)).and_then(|_| plain(Chore::Record))
            }
            // The fence lets a former leader record no debt and start no head.
            Some((Chore::Record | Chore::Withdraw | Chore::Start, _)) if !seat.is_leader => None,
            Some((Chore::Record, _)) => {
                if is_headless.is_none() && self.keeps(Rule::RecordFirst) {
                    self.write(world, site, cluster, State::Open);
                }
                plain(if self.cast[cluster].is_pinned && self.keeps(Rule::SecondLook) {
                    Chore::ReadMarkers
                } else {
                    Chore::Start
                })
            }
            Some((Chore::ReadMarkers, _)) if !self.has_markers(cluster) => {
                self.look(world, site, cluster, None)
            }
            Some((Chore::ReadMarkers, _)) if is_being_erased => None,
            Some((Chore::ReadMarkers, _)) => {
                plain(Chore::Mark { is_new: state.markers[site].is_none() })
            }
            // No pause falls between the reading of its own marker and this write.
            Some((Chore::Mark { .. }, _))
                if !seat.is_leader && state.markers[site] == Some(true) =>
            {
                None
            }
            Some((Chore::Mark { is_new }, _)) => {
                world.clusters[cluster].markers[site] = Some(false);
                plain(Chore::ReadMarkersAgain { is_new })
            }
            Some((Chore::ReadMarkersAgain { .. }, _)) if !self.keeps(Rule::HeadReadsAgain) => {
                self.look(world, site, cluster, None)
            }
            Some((Chore::ReadMarkersAgain { is_new: true }, _)) if is_being_erased => {
                plain(Chore::Withdraw)
            }
            Some((Chore::ReadMarkersAgain { .. }, _)) => {
                self.look(world, site, cluster, Some(&markers))
            }
            Some((Chore::Withdraw, _)) => {
                world.clusters[cluster].markers[site] = None;
                None
            }
            Some((Chore::Start, seen)) => self.start(world, site, cluster, seen),
        };
    }

    pub(super) fn is_half(&self, world: &World, cluster: usize) -> bool {
        !matches!(world.tables[self.store(cluster)], 0 | WHOLE)
    }

    fn visible_markers(&self, world: &World, cluster: usize) -> Vec<Marker> {
        let mut markers = self.markers(world, cluster);
        for marker in &mut markers {
            marker.erasing &= self.keeps(Rule::WaitForAnnouncement);
        }
        markers
    }

    /// Runs the admission rules. Returns `None` if the cluster must wait.
    fn look(
        &self,
        world: &mut World,
        site: usize,
        cluster: usize,
        markers: Option<&[Marker]>,
    ) -> Option<Admitting> {
        let mut inventory = self.inventory(world, site, cluster);
        inventory
            .debts
            .retain(|debt| debt.stage != DebtProgress::Paying || self.keeps(Rule::WaitForPayment));
        markers.inspect(|markers| admission::place_by_markers(&mut inventory, markers));
        let waited =
            if world.clusters[cluster].has_waited { LONGEST_WAIT } else { SignedDuration::ZERO };
        let uid = &self.props[cluster].owner.uid;
        let Admission::After { void, hold } =
            admission::admit(uid, &inventory, markers.unwrap_or_default(), waited)
        else {
            world.note(self.is_half(world, cluster), Event::WaitedOnHalf);
            return None;
        };
        let chosen = |names: Vec<String>| {
            let mut chosen = Each::default();
            for name in names {
                chosen[index(&name)] = self.keeps(Rule::VoidOnReuse);
            }
            chosen
        };
        Some(Admitting { next: Chore::Start, void: chosen(void), hold: chosen(hold) })
    }

    /// Voids or holds one earlier debt, or with none left lets the cluster have the keys.
    fn start(
        &self,
        world: &mut World,
        site: usize,
        cluster: usize,
        mut seen: Admitting,
    ) -> Option<Admitting> {
        if let Some(earlier) = (0..world.made).find(|it| seen.void[*it] || seen.hold[*it]) {
            let state = if seen.void[earlier] {
                world.events.push(Event::VoidedByReuse);
                State::Closed { at: NOW, note: String::new() }
            } else {
                world.debt(site, earlier)?.held(String::new(), NOW)
            };
            self.write(world, site, earlier, state);
            (seen.void[earlier], seen.hold[earlier]) = (false, false);
            return Some(seen);
        }
        let store = self.store(cluster);
        let has_debt = |fits: &dyn Fn(usize, &State) -> bool| {
            world
                .debts()
                .any(|(site, owner, state)| self.store(owner) == store && fits(site, state))
        };
        // An assumption: whoever overrules a hold sees to it that nothing elsewhere uses the keys.
        if has_debt(&|other, state| other != site && state.approval().despite_hold) {
            return Some(seen);
        }
        let was_retained = has_debt(&|_, state| matches!(state, State::Retained { .. }));
        // Only a marker outlasts its debt.
        let is_given_up = !self.has_markers(cluster)
            && has_debt(&|_, state| matches!(state, State::Abandoned { .. }));
        let state = &mut world.clusters[cluster];
        (state.has_data, state.has_waited) = (state.exists(), false);
        if state.life != Life::Active {
            return None;
        }
        state.head = Head::Owned;
        world.note(was_retained, Event::StartedOnRetained);
        world.note(
            self.is_half(world, cluster),
            if is_given_up { Event::StartedOnAbandoned } else { Event::StartedOnHalf },
        );
        world.tables[store] = WHOLE;
        world.may_be_erased |= self.cast[cluster].request == Request::Erase;
        for other in self.sharers(cluster).filter(|it| self.cast[*it].site == site) {
            world.clusters[other].has_data = world.clusters[other].exists();
        }
        None
    }
}
