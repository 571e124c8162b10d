//! One try at erasing, as `eraser.rs` and the cleanup Job's script take it.

use ray_client::redis::Marker;

use super::views::index;
use super::world::{Each, PINNED, World};
use super::{Event, Histories, Rule};
use crate::rules::markers::{self, Guards, Step};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Erasure {
    pub(super) next: Chore,
    /// The tables that it has found, and has yet to delete.
    pub(super) left: u8,
    /// An earlier try had announced itself, or this one has deleted something.
    pub(super) is_committed: bool,
    pub(super) is_approved: bool,
    pub(super) despite_markers: bool,
    /// The clusters whose markers a Job was told are obsolete. `None` for the operator, which asks its cache.
    pub(super) spent_for_job: Option<Each<bool>>,
    /// The markers that go with the keys, by cluster and site.
    pub(super) removed: Each<[bool; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Chore {
    Search,
    Announce,
    ReadAgain,
    GiveWay,
    Delete,
}

/// A [`crate::Outcome`] without its message.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum End {
    Erased,
    InUse,
    Untouched,
    Interrupted,
}

impl Erasure {
    /// Ends the try as if Redis had refused the next command. If it `still_answers`, the
    /// announcement can be taken back.
    pub(super) fn fail(
        self,
        world: &mut World,
        site: usize,
        cluster: usize,
        still_answers: bool,
    ) -> End {
        match self.next {
            Chore::Search => End::Untouched,
            _ if self.is_committed || !still_answers => End::Interrupted,
            _ => {
                world.clusters[cluster].markers[site]
                    .iter_mut()
                    .for_each(|erasing| *erasing = false);
                End::Untouched
            }
        }
    }
}

impl Histories {
    /// Sends Redis one command, and says how the try has ended if it has.
    pub(super) fn erase(
        &self,
        world: &mut World,
        site: usize,
        cluster: usize,
        erasure: &mut Erasure,
    ) -> Option<End> {
        match erasure.next {
            Chore::Search => {
                erasure.left = world.tables[self.store(cluster)];
                self.read_markers(world, site, cluster, erasure);
            }
            Chore::Announce => {
                world.clusters[cluster].markers[site] = self.has_markers(cluster).then_some(true);
                erasure.next = Chore::ReadAgain;
            }
            Chore::ReadAgain => self.read_markers(world, site, cluster, erasure),
            Chore::GiveWay => {
                world.clusters[cluster].markers[site].take_if(|_| !erasure.is_committed);
                return Some(End::InUse);
            }
            Chore::Delete if erasure.left == 0 => {
                for (other, by_site) in world.clusters.iter_mut().zip(erasure.removed) {
                    for (marker, is_removed) in other.markers.iter_mut().zip(by_site) {
                        marker.take_if(|_| is_removed);
                    }
                }
                return Some(End::Erased);
            }
            Chore::Delete => self.delete_table(world, cluster, erasure),
        }
        None
    }

    fn read_markers(&self, world: &mut World, site: usize, cluster: usize, erasure: &mut Erasure) {
        let (ours, found) = (self.marker(site, cluster), self.markers(world, cluster));
        let is_first = erasure.next == Chore::Search;
        let installations = [site, self.cast[cluster].site].map(|it| it.to_string());
        let is_obsolete = |marker: &Marker| {
            let other = index(&marker.cluster_uid);
            let is_gone = self.cast[other].site != site || !world.clusters[other].exists();
            match erasure.spent_for_job {
                Some(obsolete) => obsolete[other],
                None => markers::is_obsolete(
                    marker,
                    &installations.each_ref().map(String::as_str),
                    is_gone,
                    erasure.is_approved,
                ),
            }
        };
        let heeds = self.keeps(Rule::Markers) && (is_first || self.keeps(Rule::EraserReadsAgain));
        let guards = Guards {
            marker: &ours,
            is_obsolete: &is_obsolete,
            despite_markers: erasure.despite_markers || !heeds,
        };
        let has_head = || {
            erasure.spent_for_job.is_none()
                && self.inventory(world, site, cluster).running_heads().next().is_some()
        };
        let step = guards.step(&found, !is_first || !self.has_markers(cluster));
        let next = match step {
            _ if erasure.left == 0 => Chore::Delete,
            Step::Announce => Chore::Announce,
            Step::Delete if !has_head() => Chore::Delete,
            Step::Delete | Step::GiveWay(_) => Chore::GiveWay,
        };
        let mut removed = Each::<[bool; 2]>::default();
        for marker in found.iter().filter(|it| next == Chore::Delete && guards.is_removed(it)) {
            removed[index(&marker.cluster_uid)][index(&marker.installation)] = true;
        }
        let is_committed =
            if is_first { guards.had_announced(&found) } else { erasure.is_committed };
        *erasure = Erasure { next, is_committed, removed, ..*erasure };
        world.note(next == Chore::GiveWay && matches!(step, Step::GiveWay(_)), Event::HeldByMarker);
    }

    fn delete_table(&self, world: &mut World, cluster: usize, erasure: &mut Erasure) {
        let (table, store) = (1 << erasure.left.trailing_zeros(), self.store(cluster));
        if store == PINNED && erasure.is_approved {
            (world.is_kept, world.may_be_erased) = (false, true);
        }
        if world.tables[store] & table != 0 {
            world.note(
                self.sharers(cluster).any(|it| world.clusters[it].uses_keys()),
                Event::ErasedInUse,
            );
            world.note(store == PINNED && world.is_kept, Event::ErasedKept);
            world.note(store == PINNED && !world.may_be_erased, Event::ErasedUnasked);
        }
        world.tables[store] &= !table;
        if world.tables[store] == 0 {
            world.events.push(if erasure.spent_for_job.is_some() {
                Event::PaidByJob
            } else {
                Event::Paid
            });
            world.may_be_erased &= store != PINNED;
        }
        *erasure = Erasure { left: erasure.left & !table, is_committed: true, ..*erasure };
    }
}
