//! The work on one debt, as the ledger's `work.rs` does it with the answers of `operator/payer.rs`.

use std::time::Duration;

use kube_lifecycle::machine::{Claiming, NextStep, Own, State, StepResult};
use kube_lifecycle::{Due, Failure, Payment, Review};

use super::erasure::{Chore, End, Erasure};
use super::views::index;
use super::world::{Claim, Each, Job, NOW, Seat, Turn, World, without_notes};
use super::{Event, Histories, Redis, Rule};
use crate::rules::payment::{self, Circumstances, Deletion};
use crate::rules::{DebtFacts, Heads, Inventory, Mode, Policy};

pub(super) const RETENTION: Duration = Duration::from_hours(7 * 24);

impl World {
    pub(super) fn may_settle(&self, seat: Seat, cluster: usize) -> bool {
        self.desk(seat, cluster).turn.is_some()
            || (seat.is_leader && self.debt(seat.site, cluster).is_some())
    }

    pub(super) fn has_running_job(&self, site: usize, cluster: usize) -> bool {
        matches!(self.sites[site].jobs[cluster], Some(Job::Running(_)))
    }

    /// Ends a try at payment. The next step stores what came of it.
    pub(super) fn conclude(&mut self, seat: Seat, cluster: usize, end: End, retention: Duration) {
        let failure = Failure::temporary("");
        let finding = match end {
            End::Erased => StepResult::Paid(Payment::Done),
            End::InUse => StepResult::Paid(Payment::Hold(String::new())),
            End::Untouched => StepResult::Paid(Payment::Untouched(failure)),
            End::Interrupted => StepResult::Failed(failure),
        };
        let desk = self.desk_mut(seat, cluster);
        let Some(Turn::Erasing { read, .. }) = desk.turn.take() else { return };
        desk.claim.iter_mut().for_each(|it| it.may_have_destroyed = finding.may_have_destroyed());
        desk.turn = read.and_then(|read| change(&read, read.after(finding, retention, NOW)));
    }
}

impl Histories {
    pub(super) fn settle(&self, world: &mut World, seat: Seat, cluster: usize) {
        let is_in_time = world.desk(seat, cluster).claim.is_some_and(|it| it.is_in_time);
        match world.desk(seat, cluster).turn.clone() {
            None => self.begin_turn(world, seat, cluster),
            Some(Turn::Writing { state, is_claim }) => {
                self.commit(world, seat, cluster, state, is_claim)
            }
            Some(Turn::Erasing { .. }) if !is_in_time && self.keeps(Rule::ClaimDeadline) => {
                world.note(!seat.is_leader, Event::StoppedByDeadline);
                world.conclude(seat, cluster, End::Interrupted, RETENTION);
            }
            Some(Turn::Erasing { read, mut erasure }) => {
                match self.erase(world, seat.site, cluster, &mut erasure) {
                    None => {
                        world.desk_mut(seat, cluster).turn = Some(Turn::Erasing { read, erasure })
                    }
                    Some(end) => self.end_try(world, seat, cluster, end),
                }
            }
        }
    }

    /// Runs one step of a cleanup Job. A Job has no claim, and outlives the operator that made it.
    pub(super) fn run_job(&self, world: &mut World, site: usize, cluster: usize) {
        let Some(Job::Running(mut erasure)) = world.sites[site].jobs[cluster] else { return };
        let end = self.erase(world, site, cluster, &mut erasure);
        world.sites[site].jobs[cluster] = Some(end.map_or(Job::Running(erasure), Job::Ended));
    }

    pub(super) fn commit(
        &self,
        world: &mut World,
        seat: Seat,
        cluster: usize,
        mut state: State,
        is_claim: bool,
    ) {
        // The claim that it copied from the stored debt may have run out since.
        let stored = world.debt(seat.site, cluster);
        if let (Some(State::Paying { until: was, .. }), State::Paying { until, .. }, false) =
            (stored, &mut state, is_claim)
        {
            *until = *was;
        }
        world.desk_mut(seat, cluster).turn = None;
        self.write(world, seat.site, cluster, state);
        if is_claim {
            let desks = world.sites[seat.site].processes.iter_mut().map(|it| &mut it[cluster]);
            desks.filter_map(|it| it.claim.as_mut()).for_each(|claim| claim.is_stored = false);
            world.desk_mut(seat, cluster).claim =
                Some(Claim { is_stored: true, is_in_time: true, may_have_destroyed: false });
        }
    }

    fn begin_turn(&self, world: &mut World, seat: Seat, cluster: usize) {
        let Some(state) = world.debt(seat.site, cluster).cloned() else { return };
        let is_restored = self.cast[cluster].site != seat.site;
        let is_foreign = is_restored && self.keeps(Rule::InstallationId);
        let next = match (state.when_foreign(NOW).filter(|_| is_foreign), state.stage()) {
            (Some(held), _) => held,
            (_, NextStep::Checking) if is_restored || !world.clusters[cluster].exists() => {
                let due = self.check(world, seat, cluster);
                state.after(StepResult::Checked { due, is_foreign }, RETENTION, NOW)
            }
            (_, NextStep::Reviewing) => {
                state.after(StepResult::Reviewed(self.review(world, seat, cluster)), RETENTION, NOW)
            }
            _ if state.may_be_revisited() => {
                let (debt, inventory) = self.around(world, seat, cluster);
                if !is_foreign && matches!(state, State::Retained { .. }) {
                    self.close(world, seat.site, payment::superseded(&debt, &inventory));
                }
                let review =
                    payment::review_if_kept(&debt, &inventory, self.cast[cluster].is_pinned);
                let review = review.filter(|it| !is_foreign || matches!(it, Review::Void(_)));
                state.after(StepResult::Reviewed(review.unwrap_or(Review::Later)), RETENTION, NOW)
            }
            (_, NextStep::Paying) => match self.claim(world, seat, cluster, &state) {
                Claiming::Stands => return self.begin_try(world, seat, cluster, state),
                Claiming::Wait(_) => return,
                Claiming::Store(claimed) => claimed,
            },
            _ => return,
        };
        world.note(is_foreign && next.stage() == NextStep::Resting, Event::HeldAsForeign);
        world.desk_mut(seat, cluster).turn = match next.stage() {
            NextStep::Paying => Some(Turn::Writing { state: next, is_claim: true }),
            _ => change(&state, next),
        };
    }

    fn check(&self, world: &World, seat: Seat, cluster: usize) -> Due {
        let (debt, inventory) = self.around(world, seat, cluster);
        let is_starting = world.desk(seat, cluster).admitting.is_some();
        let heads =
            if is_starting { Heads::Going } else { Heads::of(&debt.owner, &inventory.heads) };
        payment::falls_due(&debt, Deletion::Done, heads, &inventory)
    }

    fn review(&self, world: &mut World, seat: Seat, cluster: usize) -> Review {
        let (debt, inventory) = self.around(world, seat, cluster);
        let is_pinned = self.cast[cluster].is_pinned;
        let circumstances = Circumstances { mode: Mode::Auto, is_pinned, is_recovered: false };
        match payment::review(&debt, &inventory, circumstances) {
            Review::Pay => Review::Pay,
            review @ Review::Void(_) if debt.policy != Policy::Keep => {
                world.events.push(Event::HandedOn);
                review
            }
            _ if world.tables[self.store(cluster)] == 0 => {
                world.clusters[cluster].markers[seat.site] = None;
                Review::Void(String::new())
            }
            review @ Review::Retain(_) => {
                world.events.push(Event::Retained);
                review
            }
            review => review,
        }
    }

    fn claim(&self, world: &mut World, seat: Seat, cluster: usize, state: &State) -> Claiming {
        let own = world.desk(seat, cluster).claim.filter(|it| it.is_stored).map(|it| Own {
            has_time_left: it.is_in_time,
            may_have_destroyed: it.may_have_destroyed && self.keeps(Rule::RememberTries),
        });
        match state.claim(own, NOW) {
            Claiming::Wait(_) if !self.keeps(Rule::WaitForClaim) => {
                Claiming::Store(state.claimed(false, NOW))
            }
            Claiming::Store(_) if own.is_none() && !self.keeps(Rule::TakeOver) => {
                Claiming::Wait(Duration::MAX)
            }
            claiming => {
                let is_takeover = own.is_none() && matches!(claiming, Claiming::Store(_));
                world.note(is_takeover && self.is_half(world, cluster), Event::TakenOver);
                claiming
            }
        }
    }

    fn begin_try(&self, world: &mut World, seat: Seat, cluster: usize, state: State) {
        let (debt, inventory) = self.around(world, seat, cluster);
        let mut erasure = Erasure {
            next: Chore::Search,
            left: 0,
            is_committed: false,
            is_approved: debt.is_approved,
            despite_markers: state.approval().despite_hold,
            spent_for_job: None,
            removed: Each::default(),
        };
        let job = &mut world.sites[seat.site].jobs[cluster];
        let end = match *job {
            Some(Job::Running(_)) => return,
            Some(Job::Ended(end)) => Some(end),
            None if inventory.running_heads().next().is_some() => Some(End::InUse),
            None if self.redis == Redis::WithoutPassword && self.cast[cluster].is_pinned => {
                let obsolete = erasure.spent_for_job.insert(Each::default());
                for uid in payment::spent_for_job(&debt, &inventory) {
                    obsolete[index(&uid)] = true;
                }
                *job = Some(Job::Running(erasure));
                return;
            }
            None => None,
        };
        *job = None;
        world.desk_mut(seat, cluster).turn = Some(Turn::Erasing { read: Some(state), erasure });
        if let Some(end) = end {
            self.end_try(world, seat, cluster, end);
        }
    }

    fn end_try(&self, world: &mut World, seat: Seat, cluster: usize, end: End) {
        if let (End::Erased, true, Some(debt)) =
            (end, seat.is_leader, self.facts(world, seat.site, cluster))
        {
            let inventory = self.inventory(world, seat.site, cluster);
            self.close(world, seat.site, payment::kept_debts_for_same_keys(&debt, &inventory));
        }
        world.conclude(seat, cluster, end, RETENTION);
    }

    fn close<'a>(
        &self,
        world: &mut World,
        site: usize,
        debts: impl Iterator<Item = &'a DebtFacts>,
    ) {
        for debt in debts {
            self.write(
                world,
                site,
                index(&debt.name),
                State::Closed { at: NOW, note: String::new() },
            );
        }
    }

    fn around(&self, world: &World, seat: Seat, cluster: usize) -> (DebtFacts, Inventory) {
        let mut inventory = self.inventory(world, seat.site, cluster);
        if !self.keeps(Rule::CountUsers) {
            inventory.clusters.clear();
        }
        (self.facts(world, seat.site, cluster).unwrap(), inventory)
    }
}

/// The write that takes a debt to a new state, or `None` if nothing has changed, as in the ledger.
fn change(from: &State, to: State) -> Option<Turn> {
    Some(without_notes(to))
        .filter(|to| to != from)
        .map(|state| Turn::Writing { state, is_claim: false })
}
