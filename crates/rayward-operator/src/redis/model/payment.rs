//! A debt's turn, as the ledger's `work.rs` takes it with the answers of `payer.rs` and `turns.rs`.

use std::time::Duration;

use kube_lifecycle::{Due, Failure, Payment, Review};
use ray_client::redis::Marker;
use rayward_plan::redis::{DebtView, Heads, Mode, Scene, Verdict};

use super::machine::{Claiming, Finding, Own, Stage, State};
use super::views::index;
use super::world::{Claim, Each, NOW, Opening, Seat, Turn, World, without_words};
use super::{Event, Histories, Rule};
use crate::redis::markers::Debtor;

pub(super) const RETENTION: Duration = Duration::from_hours(7 * 24);

impl World {
    pub(super) fn may_settle(&self, seat: Seat, cluster: usize) -> bool {
        self.desk(seat, cluster).turn.is_some()
            || (seat.is_leader && self.debt(seat.site, cluster).is_some())
    }

    /// Ends a try at payment. The next step stores what came of it.
    fn conclude(&mut self, seat: Seat, cluster: usize, finding: Finding, retention: Duration) {
        let desk = self.desk_mut(seat, cluster);
        let Some(Turn::Erasing { read, .. }) = desk.turn.take() else { return };
        desk.claim.iter_mut().for_each(|it| it.may_have_destroyed = finding.may_have_destroyed());
        desk.turn = read.and_then(|read| change(&read, read.after(finding, retention, NOW)));
    }

    /// Redis fails, or the claim runs out, in the middle of a try.
    pub(super) fn break_off(&mut self, seat: Seat, cluster: usize, retention: Duration) {
        let failure = Failure::temporary("");
        let finding = match self.desk(seat, cluster).turn {
            Some(Turn::Erasing { has_begun: true, .. }) => Finding::Failed(failure),
            _ => Finding::Paid(Payment::Untouched(failure)),
        };
        self.conclude(seat, cluster, finding, retention);
    }

    fn hold(&mut self, seat: Seat, cluster: usize) {
        self.conclude(seat, cluster, Finding::Paid(Payment::Hold(String::new())), RETENTION);
    }

    fn unmark(&mut self, spent: Each<bool>) {
        for (cluster, _) in self.clusters.iter_mut().zip(spent).filter(|(_, is_spent)| *is_spent) {
            (cluster.is_marked, cluster.erased_by) = (false, None);
        }
    }
}

impl Histories {
    pub(super) fn settle(&self, world: &mut World, seat: Seat, cluster: usize) {
        match world.desk(seat, cluster).turn.clone() {
            None => self.begin_turn(world, seat, cluster),
            Some(Turn::Writing { state, is_claim }) => {
                self.commit(world, seat, cluster, state, is_claim)
            }
            Some(Turn::Erasing { .. })
                if !world.desk(seat, cluster).claim.is_some_and(|it| it.is_in_time)
                    && self.keeps(Rule::ClaimDeadline) =>
            {
                world.note(!seat.is_leader, Event::StoppedByDeadline);
                world.break_off(seat, cluster, RETENTION);
            }
            Some(Turn::Erasing { opening: Opening::Announce, .. }) => {
                world.clusters[cluster].erased_by = Some(seat.site);
                if let Some(Turn::Erasing { opening, .. }) = &mut world.desk_mut(seat, cluster).turn
                {
                    *opening = Opening::ReadAgain;
                }
            }
            Some(Turn::Erasing { opening: Opening::ReadAgain, .. }) => {
                self.read_markers(world, seat, cluster)
            }
            Some(Turn::Erasing { left: 0, spent, .. }) => {
                world.unmark(spent);
                world.conclude(seat, cluster, Finding::Paid(Payment::Done), RETENTION);
            }
            Some(Turn::Erasing { read, left, spent, opening, is_approved, .. }) => {
                let (table, store) = (1 << left.trailing_zeros(), self.store(cluster));
                let is_in_use = self.sharers(cluster).any(|it| world.clusters[it].uses_keys())
                    || (world.has_stranger && self.cast[cluster].is_pinned);
                world.note(is_in_use && world.tables[store] & table != 0, Event::ErasedInUse);
                world.tables[store] &= !table;
                world.note(world.tables[store] == 0, Event::Paid);
                world.desk_mut(seat, cluster).turn = Some(Turn::Erasing {
                    read,
                    left: left & !table,
                    has_begun: true,
                    is_approved,
                    spent,
                    opening,
                });
            }
        }
    }

    pub(super) fn commit(
        &self,
        world: &mut World,
        seat: Seat,
        cluster: usize,
        mut state: State,
        is_claim: bool,
    ) {
        // The times that it copied from the stored debt have receded since.
        let stored = world.debt(seat.site, cluster);
        if let (
            Some(State::Due { since: was, .. } | State::Paying { since: was, .. }),
            State::Due { since, .. } | State::Paying { since, .. },
        ) = (stored, &mut state)
        {
            *since = *was;
        }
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
            (_, Stage::Checking) if is_restored || !world.clusters[cluster].exists() => {
                let due = self.check(world, seat, cluster);
                state.after(Finding::Checked { due, is_foreign }, RETENTION, NOW)
            }
            (_, Stage::Reviewing) => state.after(self.review(world, seat, cluster), RETENTION, NOW),
            (_, Stage::Paying) => match self.claim(world, seat, cluster, &state) {
                Claiming::Stands => return self.begin_try(world, seat, cluster, state),
                Claiming::Wait(_) => return,
                Claiming::Store(claimed) => claimed,
            },
            _ => return,
        };
        world.note(is_foreign && next.stage() == Stage::Resting, Event::HeldAsForeign);
        world.desk_mut(seat, cluster).turn = match next.stage() {
            Stage::Paying => Some(Turn::Writing { state: next, is_claim: true }),
            _ => change(&state, next),
        };
    }

    fn check(&self, world: &World, seat: Seat, cluster: usize) -> Due {
        let (scene, debt) = self.around(world, seat, cluster);
        if debt.heads(scene.heads.iter().copied(), NOW) == Heads::Gone && scene.is_due(&debt) {
            Due::Yes { witnessed: debt.is_witnessed(NOW) }
        } else {
            Due::No
        }
    }

    fn review(&self, world: &mut World, seat: Seat, cluster: usize) -> Finding {
        let (scene, debt) = self.around(world, seat, cluster);
        Finding::Reviewed(match scene.review(&debt, Mode::Auto) {
            Verdict::Pay => Review::Pay,
            Verdict::Defer => return Finding::Failed(Failure::temporary("")),
            Verdict::Void(note) => {
                world.events.push(Event::HandedOn);
                Review::Void(note)
            }
            Verdict::Hold(reason) if world.tables[self.store(cluster)] == 0 => {
                world.clusters[cluster].is_marked &= self.cast[cluster].site != seat.site;
                world.clusters[cluster].erased_by.take_if(|site| *site == seat.site);
                Review::Void(reason)
            }
            Verdict::Hold(reason) => {
                world.note(reason.contains("within five minutes"), Event::HeldUnwitnessed);
                Review::Hold(reason)
            }
        })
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
        let (scene, debt) = self.around(world, seat, cluster);
        let is_approved = matches!(state, State::Paying { approved: true, .. });
        world.desk_mut(seat, cluster).turn = Some(Turn::Erasing {
            read: Some(state),
            left: 0,
            has_begun: false,
            is_approved,
            spent: Each::default(),
            opening: Opening::Announce,
        });
        match scene.running_head(&debt) {
            None => self.read_markers(world, seat, cluster),
            Some(_) => world.hold(seat, cluster),
        }
    }

    /// For the first time in a try, or again after its announcement. Also scans for the keys.
    fn read_markers(&self, world: &mut World, seat: Seat, cluster: usize) {
        let recorded = &self.props[cluster].marker;
        let ours = Marker { installation: seat.site.to_string(), ..recorded.clone() };
        let debtor = Debtor { marker: &ours, recorded_by: Some(&recorded.installation) };
        let (markers, tables) = (self.markers(world, cluster), world.tables[self.store(cluster)]);
        let (scene, mut now_spent) = (self.scene(world, seat.site, cluster), Each::default());
        let exists = |uid: &str| scene.clusters.iter().any(|it| it.uid == uid);
        for marker in &markers {
            now_spent[index(&marker.cluster_uid)] = debtor.is_spent(marker, exists);
        }
        let Some(Turn::Erasing { left, spent, opening, is_approved, .. }) =
            &mut world.desk_mut(seat, cluster).turn
        else {
            return;
        };
        let is_first = *opening == Opening::Announce;
        let had_announced = is_first && debtor.has_announced(&markers);
        let heeds = self.keeps(Rule::Markers) && (is_first || self.keeps(Rule::PayerReadsAgain));
        if heeds && debtor.must_hold(&markers, *is_approved) {
            world.events.push(Event::HeldByMarker);
            if !had_announced {
                world.unmark(now_spent);
            }
            world.hold(seat, cluster);
        } else if !is_first || had_announced || !self.takes_turns(cluster) {
            (*left, *spent, *opening) = (tables, now_spent, Opening::Over);
        }
    }

    fn around(&self, world: &World, seat: Seat, cluster: usize) -> (Scene<'_>, DebtView) {
        let mut scene = self.scene(world, seat.site, cluster);
        let debt = scene.debts.iter().find(|it| index(&it.uid) == cluster).unwrap().clone();
        if !self.keeps(Rule::CountUsers) {
            scene.clusters.clear();
        }
        (scene, debt)
    }
}

/// The ledger writes nothing when nothing has changed.
fn change(from: &State, to: State) -> Option<Turn> {
    Some(without_words(to))
        .filter(|to| to != from)
        .map(|state| Turn::Writing { state, is_claim: false })
}
