//! One state of the model: Kubernetes, Redis, the ledgers and what each operator has in hand.

use jiff::{SignedDuration, Timestamp};

use super::machine::State;
use super::{Event, Histories, MOST_WRITES, Rule};

pub(super) const MOST_CLUSTERS: usize = 3;
/// The index of the pinned storage namespace. Each cluster's own has that cluster's index.
pub(super) const PINNED: usize = MOST_CLUSTERS;
/// A store has two tables, each a bit.
pub(super) const WHOLE: u8 = 0b11;
/// The clock stands still, and what has happened recedes.
pub(super) const NOW: Timestamp = Timestamp::constant(1_000_000, 0);
/// One tick ends a new cluster's wait, and two end the window for a pinned storage namespace.
const TICK: SignedDuration = SignedDuration::from_secs(181);
const OLDEST: u8 = 2;

pub(super) type Each<T> = [T; MOST_CLUSTERS];

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub(super) struct World {
    pub(super) clusters: Each<Cluster>,
    /// How many clusters have been made.
    pub(super) made: usize,
    /// The installations. The second is there once it has a cluster or a restored ledger.
    pub(super) sites: Vec<Site>,
    pub(super) tables: [u8; MOST_CLUSTERS + 1],
    /// Something that writes no marker uses the pinned storage namespace.
    pub(super) has_stranger: bool,
    pub(super) surprises_left: u8,
    /// Of the step under way.
    pub(super) events: Vec<Event>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) struct Cluster {
    pub(super) life: Life,
    pub(super) head: Head,
    /// In ticks.
    pub(super) age: u8,
    /// Its user counts on the keys: a head has run on them beside it, or beside one that it joined.
    pub(super) has_data: bool,
    pub(super) is_marked: bool,
    /// The site whose marker for it says `erasing`.
    pub(super) erased_by: Option<usize>,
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
    /// The leader, and then any former one. These finish what they had in hand, and begin nothing.
    pub(super) processes: Vec<Each<Desk>>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) struct Debt {
    pub(super) state: State,
    writes: u8,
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
    /// The age of the deletion that it saw, and how many clusters had been made by then.
    pub(super) deleted: Option<(u8, usize)>,
    pub(super) head_deleted: Option<u8>,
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
        left: u8,
        has_begun: bool,
        is_approved: bool,
        spent: Each<bool>,
        opening: Opening,
    },
}

/// What a try has yet to do before its first delete.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Opening {
    Announce,
    ReadAgain,
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Admitting {
    pub(super) next: Chore,
    pub(super) void: Each<bool>,
    pub(super) hold: Each<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Chore {
    Mark,
    ReadMarkersAgain,
    Withdraw,
    Record,
    LookAgain,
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

    /// With each its site and its cluster.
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
        let older = |age: u8| (age + 1).min(OLDEST);
        self.clusters.iter_mut().filter(|it| it.exists()).for_each(|it| it.age = older(it.age));
        for site in &mut self.sites {
            for debt in site.ledger.iter_mut().flatten() {
                if let State::Due { since, .. } | State::Paying { since, .. } = &mut debt.state {
                    *since = (*since - TICK).max(ago(OLDEST));
                }
            }
            for desk in &mut site.processes[0] {
                desk.deleted = desk.deleted.map(|(age, made)| (older(age), made));
                desk.head_deleted = desk.head_deleted.map(older).filter(|age| *age < OLDEST);
            }
        }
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

    /// Where there is one installation, its announcements change nothing and would only add states.
    pub(super) fn takes_turns(&self, cluster: usize) -> bool {
        // They would hide the lack of this rule, which holds where Redis is out of reach too.
        let are_made = self.keeps(Rule::FinishWhenApproved);
        are_made && self.cast[cluster].is_pinned && self.cast.iter().any(|it| it.site > 0)
    }

    /// Stores a debt. Whoever read it before will have their own write refused.
    pub(super) fn write(&self, world: &mut World, site: usize, cluster: usize, state: State) {
        let Site { ledger, processes } = &mut world.sites[site];
        for desks in processes.iter_mut().filter(|_| self.keeps(Rule::CompareAndSwap)) {
            match &mut desks[cluster].turn {
                Some(Turn::Erasing { read, .. }) => *read = None,
                turn => *turn = None,
            }
            for desk in desks {
                desk.admitting.take_if(|it| it.void[cluster] || it.hold[cluster]);
            }
        }
        if !matches!(state, State::Open | State::Due { .. } | State::Paying { .. }) {
            // No decision reads these any longer.
            let desk = &mut processes[0][cluster];
            (desk.deleted, desk.head_deleted) = (None, None);
        }
        if !matches!(state, State::Paying { .. }) {
            let idle =
                processes.iter_mut().map(|it| &mut it[cluster]).filter(|it| it.turn.is_none());
            idle.for_each(|desk| desk.claim = None);
        }
        let writes = match state {
            State::Held { .. } | State::Abandoned { .. } => 0,
            _ => ledger[cluster].as_ref().map_or(0, |debt| debt.writes + 1).min(MOST_WRITES),
        };
        let is_closed = matches!(state, State::Closed { .. });
        ledger[cluster] = (!is_closed).then(|| Debt { state: without_words(state), writes });
        world.note(writes == MOST_WRITES, Event::NeverEnded);
    }
}

pub(super) fn ago(ticks: u8) -> Timestamp {
    NOW - TICK * i32::from(ticks)
}

/// Notes for people decide nothing, and would keep equal states apart.
pub(super) fn without_words(mut state: State) -> State {
    match &mut state {
        State::Due { error, .. } | State::Paying { error, .. } => *error = None,
        State::Held { reason: note, .. }
        | State::Abandoned { note, .. }
        | State::Closed { note, .. } => *note = String::new(),
        State::Open | State::Unverified { .. } => {}
    }
    state
}
