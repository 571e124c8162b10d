//! One state of the model: Kubernetes, Redis, the ledgers and what each operator has in hand.

use jiff::{SignedDuration, Timestamp};
use kube_lifecycle::machine::State;

use super::erasure::{End, Erasure};
use super::{Event, Histories, MOST_WRITES, Redis, Rule};
use crate::rules::Arrival;

pub(super) const MOST_CLUSTERS: usize = 3;
/// The index of the pinned storage namespace. Each cluster's own has that cluster's index.
pub(super) const PINNED: usize = MOST_CLUSTERS;
/// The bits of a complete storage namespace. It has two tables, each a bit.
pub(super) const WHOLE: u8 = 0b11;
/// The current time, which never changes. Claims and waits run out in steps of their own.
pub(super) const NOW: Timestamp = Timestamp::constant(1_000_000, 0);

pub(super) type Each<T> = [T; MOST_CLUSTERS];

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(super) struct World {
    pub(super) clusters: Each<Cluster>,
    /// How many clusters have been made.
    pub(super) made: usize,
    /// The installations. The second is there once it has a cluster or a restored ledger.
    pub(super) sites: Vec<Site>,
    pub(super) tables: [u8; MOST_CLUSTERS + 1],
    /// A cluster that said `keep` counted on the pinned keys when it was deleted.
    pub(super) is_kept: bool,
    /// A cluster that said `erase` has had a head on the pinned keys.
    pub(super) may_be_erased: bool,
    pub(super) has_forgiven: bool,
    pub(super) surprises_left: u8,
    /// The events of the step under way.
    pub(super) events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) struct Cluster {
    pub(super) life: Life,
    pub(super) head: Head,
    /// It has waited as long as a new cluster does for a payment that has yet to begin.
    pub(super) has_waited: bool,
    /// Its user counts on the keys: it was admitted to them, or shared them with one that was.
    pub(super) has_data: bool,
    /// Its marker as each site has written it, and whether that says `erasing`.
    pub(super) markers: [Option<bool>; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) enum Life {
    #[default]
    Absent,
    Active,
    Suspended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) enum Head {
    #[default]
    None,
    Owned,
    Orphaned,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(super) struct Site {
    pub(super) ledger: Each<Option<Debt>>,
    pub(super) jobs: Each<Option<Job>>,
    /// The leader, and then any former one. These finish what they had in hand, and begin nothing.
    pub(super) processes: Vec<Each<Desk>>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) struct Debt {
    pub(super) state: State,
    pub(super) is_headless: bool,
    writes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Job {
    Running(Erasure),
    Ended(End),
}

/// A process in an installation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Seat {
    pub(super) site: usize,
    pub(super) is_leader: bool,
}

/// What a process remembers of one cluster and its debt.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(super) struct Desk {
    /// How the cluster came to its storage namespace. `None` if it was there before the process started.
    pub(super) arrival: Option<Arrival>,
    pub(super) claim: Option<Claim>,
    pub(super) turn: Option<Turn>,
    pub(super) admitting: Option<Admitting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Claim {
    pub(super) is_stored: bool,
    pub(super) is_in_time: bool,
    pub(super) may_have_destroyed: bool,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) enum Turn {
    Writing {
        state: State,
        is_claim: bool,
    },
    Erasing {
        /// The debt as it was read, unless it has been written since.
        read: Option<State>,
        erasure: Erasure,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Admitting {
    pub(super) next: Chore,
    pub(super) void: Each<bool>,
    pub(super) hold: Each<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Chore {
    Record,
    ReadMarkers,
    Mark { is_new: bool },
    ReadMarkersAgain { is_new: bool },
    Withdraw,
    Start,
}

impl Cluster {
    pub(super) fn exists(self) -> bool {
        self.life != Life::Absent
    }

    pub(super) fn is_there(self) -> bool {
        self.exists() || self.head != Head::None
    }

    pub(super) fn uses_keys(self) -> bool {
        self.has_data || self.head != Head::None
    }
}

impl Site {
    pub(super) fn new() -> Self {
        Self { processes: vec![Each::default()], ..Self::default() }
    }
}

impl Seat {
    pub(super) fn leader(site: usize) -> Self {
        Self { site, is_leader: true }
    }
}

impl World {
    pub(super) fn seats(&self) -> impl Iterator<Item = Seat> {
        self.sites.iter().enumerate().flat_map(|(site, it)| {
            (0..it.processes.len()).map(move |place| Seat { site, is_leader: place == 0 })
        })
    }

    pub(super) fn desk(&self, seat: Seat, cluster: usize) -> &Desk {
        &self.sites[seat.site].processes[usize::from(!seat.is_leader)][cluster]
    }

    pub(super) fn desk_mut(&mut self, seat: Seat, cluster: usize) -> &mut Desk {
        &mut self.sites[seat.site].processes[usize::from(!seat.is_leader)][cluster]
    }

    pub(super) fn debt(&self, site: usize, cluster: usize) -> Option<&State> {
        self.sites[site].ledger[cluster].as_ref().map(|debt| &debt.state)
    }

    /// Every debt, with its site and its cluster.
    pub(super) fn debts(&self) -> impl Iterator<Item = (usize, usize, &State)> {
        (0..self.sites.len()).flat_map(move |site| {
            (0..self.made).filter_map(move |it| Some((site, it, self.debt(site, it)?)))
        })
    }

    pub(super) fn note(&mut self, has_happened: bool, event: Event) {
        self.events.extend(has_happened.then_some(event));
    }

    pub(super) fn let_claims_lapse(&mut self) {
        for site in &mut self.sites {
            for debt in site.ledger.iter_mut().flatten() {
                if let State::Paying { until, .. } = &mut debt.state {
                    *until = Timestamp::UNIX_EPOCH;
                }
            }
            let claims = site.processes.iter_mut().flatten().filter_map(|it| it.claim.as_mut());
            claims.for_each(|claim| claim.is_in_time = false);
        }
    }

    pub(super) fn let_minutes_pass(&mut self) {
        self.let_claims_lapse();
        let is_new = |cluster: &&mut Cluster| cluster.exists() && !cluster.uses_keys();
        self.clusters.iter_mut().filter(is_new).for_each(|cluster| cluster.has_waited = true);
    }
}

impl Histories {
    pub(super) fn store(&self, cluster: usize) -> usize {
        if self.cast[cluster].is_pinned { PINNED } else { cluster }
    }

    /// The clusters with the same keys as this one, which is among them.
    pub(super) fn sharers(&self, cluster: usize) -> impl Iterator<Item = usize> {
        (0..self.cast.len()).filter(move |other| self.store(*other) == self.store(cluster))
    }

    /// Whether a cluster's markers are modelled. Those of a storage namespace that is not pinned
    /// would only add states.
    pub(super) fn has_markers(&self, cluster: usize) -> bool {
        self.cast[cluster].is_pinned && self.redis != Redis::Full
    }

    /// Stores a debt. A process that read it earlier gets a conflict on its own write.
    pub(super) fn write(&self, world: &mut World, site: usize, cluster: usize, mut state: State) {
        let Site { ledger, processes, .. } = &mut world.sites[site];
        // The rules go by the order in which debts were held or retained.
        if let State::Held { since, .. } | State::Retained { since, .. } = &mut state {
            let others = ledger.iter().enumerate().filter(|(other, _)| *other != cluster);
            let latest = others.filter_map(|(_, debt)| debt.as_ref()?.state.since()).max();
            *since = latest.unwrap_or(NOW) + SignedDuration::from_secs(1);
        }
        for desks in processes.iter_mut().filter(|_| self.keeps(Rule::CompareAndSwap)) {
            match &mut desks[cluster].turn {
                Some(Turn::Erasing { read, .. }) => *read = None,
                turn => *turn = None,
            }
            for desk in desks {
                desk.admitting.take_if(|it| it.void[cluster] || it.hold[cluster]);
            }
        }
        if !matches!(state, State::Paying { .. }) {
            let idle =
                processes.iter_mut().map(|it| &mut it[cluster]).filter(|it| it.turn.is_none());
            idle.for_each(|desk| desk.claim = None);
        }
        let writes = match state {
            State::Held { .. } | State::Retained { .. } | State::Abandoned { .. } => 0,
            _ => ledger[cluster].as_ref().map_or(0, |debt| debt.writes + 1).min(MOST_WRITES),
        };
        let is_closed = matches!(state, State::Closed { .. });
        let is_headless =
            ledger[cluster].as_ref().map_or(self.cast[cluster].is_pinned, |it| it.is_headless);
        ledger[cluster] =
            (!is_closed).then(|| Debt { state: without_notes(state), is_headless, writes });
        world.note(writes == MOST_WRITES, Event::NeverEnded);
    }
}

/// Blanks a state's notes and errors. They decide nothing, and would keep equal states apart.
pub(super) fn without_notes(mut state: State) -> State {
    match &mut state {
        State::Due { error, .. } | State::Paying { error, .. } => *error = None,
        State::Held { reason: note, .. }
        | State::Retained { reason: note, .. }
        | State::Abandoned { note, .. }
        | State::Closed { note, .. } => *note = String::new(),
        State::Open | State::Unverified { .. } => {}
    }
    state
}
