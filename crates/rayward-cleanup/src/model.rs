//! A model of the ledger, for the stateright checker. docs/internals/testing-models.md gives its assumptions.
//!
//! Every decision is the shipped one: the ledger's `State`, and the functions of [`crate::rules`].
//! The model stands in only for the shell around them, and splits its work wherever that awaits.

mod admission;
mod environment;
mod erasure;
mod payment;
mod tests;
mod views;
mod world;

use std::fmt;

use kube_lifecycle::machine::State;
use rayward_plan::redis::Request;
use stateright::{Model, Property};

use self::environment::Surprise;
use self::views::Props;
use self::world::{Seat, World};

/// The limit on writes to one debt. No fair history needs this many, so more of them are a loop.
const MOST_WRITES: u8 = 20;

/// A cluster that a user will make, in its turn, and may delete at any time after.
#[derive(Clone, Copy)]
struct Role {
    site: usize,
    name: &'static str,
    is_pinned: bool,
    /// The cluster's Redis address. Every address leads to the same Redis.
    address: &'static str,
    starts_suspended: bool,
    request: Request,
}

#[derive(Clone, Copy, PartialEq)]
enum Redis {
    WithPassword,
    /// The operator writes markers there, and leaves a pinned storage namespace to a Job.
    WithoutPassword,
    /// It refuses markers and takes deletes, so the ledger's own rules must do.
    Full,
}

/// A rule that can be taken out, to show that it is needed and that the model would notice.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    WaitForHeads,
    CountUsers,
    RetainPinned,
    KeepOutranks,
    HeadlessErasesNothing,
    InstallationId,
    Markers,
    CompareAndSwap,
    WaitForClaim,
    ClaimDeadline,
    RememberTries,
    FinishWhenApproved,
    WaitForPayment,
    SecondLook,
    VoidOnReuse,
    RecordFirst,
    TakeOver,
    WaitForAnnouncement,
    HeadReadsAgain,
    EraserReadsAgain,
}

/// The model: every history of some clusters, with up to `budget` surprises (faults and rare
/// actions) in each.
struct Histories {
    cast: Vec<Role>,
    redis: Redis,
    surprises: &'static [Surprise],
    budget: u8,
    without: Option<Rule>,
    props: Vec<Props>,
}

/// Something that a step brought about, which a property forbids or looks for.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Event {
    ErasedInUse,
    ErasedKept,
    ErasedUnasked,
    StartedOnHalf,
    NeverEnded,
    LeakedUnreported,
    Paid,
    PaidByJob,
    HandedOn,
    Retained,
    HeldByMarker,
    HeldAsForeign,
    TakenOver,
    StoppedByDeadline,
    WaitedOnHalf,
    VoidedByReuse,
    StartedOnRetained,
    StartedOnAbandoned,
}

/// A node of the state graph. An event is a leaf of its own, so that worlds which differ only in
/// their past are equal.
#[derive(Clone, Debug, PartialEq, Hash)]
enum Node {
    World(Box<World>),
    Event(Event),
}

/// One step of a history. The numbers are indexes of clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Create(usize),
    Delete(usize),
    HeadGoes(usize),
    Surprise(Surprise, usize),
    Admit(Seat, usize),
    Settle(Seat, usize),
    /// A step of the cleanup Job that a site has for the cluster.
    Job(usize, usize),
    TimePasses,
    Rest,
}

#[derive(Clone, PartialEq)]
struct Move(Step, Node);

/// Collects the moves out of one world.
struct Moves<'a> {
    from: &'a World,
    all: &'a mut Vec<Move>,
}

impl Moves<'_> {
    /// Tries a step on a copy of the world, and says whether it changed anything.
    fn attempt(&mut self, step: Step, change: impl FnOnce(&mut World)) -> bool {
        let mut world = self.from.clone();
        change(&mut world);
        self.all.extend(world.events.drain(..).map(|event| Move(step, Node::Event(event))));
        let has_changed = world != *self.from;
        if has_changed {
            self.all.push(Move(step, Node::World(Box::new(world))));
        }
        has_changed
    }
}

impl Histories {
    fn new(cast: &[Role], redis: Redis, surprises: &'static [Surprise], budget: u8) -> Self {
        let props = cast.iter().enumerate().map(Props::new).collect();
        Self { cast: cast.to_vec(), redis, surprises, budget, without: None, props }
    }

    fn keeps(&self, rule: Rule) -> bool {
        self.without != Some(rule)
    }

    /// Adds the operators' moves, and says whether any leader has work to do. A former one may
    /// sleep for ever.
    fn operators(&self, moves: &mut Moves) -> bool {
        let (world, mut is_busy) = (moves.from, false);
        for seat in world.seats() {
            for cluster in 0..world.made {
                let mut has_worked = false;
                if self.may_admit(world, seat, cluster) {
                    let admit = |world: &mut World| self.admit(world, seat, cluster);
                    has_worked |= moves.attempt(Step::Admit(seat, cluster), admit);
                }
                if world.may_settle(seat, cluster) {
                    let settle = |world: &mut World| self.settle(world, seat, cluster);
                    has_worked |= moves.attempt(Step::Settle(seat, cluster), settle);
                }
                if seat.is_leader && world.has_running_job(seat.site, cluster) {
                    let run = |world: &mut World| self.run_job(world, seat.site, cluster);
                    has_worked |= moves.attempt(Step::Job(seat.site, cluster), run);
                }
                is_busy |= has_worked && seat.is_leader;
            }
        }
        is_busy
    }

    /// Checks a final world, in which neither an operator nor time changes anything, for unfinished
    /// debts and unreported leaks.
    fn judge(&self, world: &mut World) {
        let is_needed = |site: usize, debt: usize| {
            self.sharers(debt).any(|it| self.cast[it].site == site && world.clusters[it].is_there())
        };
        let has_ended = |(site, cluster, state): (usize, usize, &State)| match state {
            State::Open => is_needed(site, cluster),
            _ => matches!(
                state,
                State::Held { .. } | State::Retained { .. } | State::Abandoned { .. }
            ),
        };
        let is_listed = |cluster| {
            let store = self.store(cluster);
            world.tables[store] == 0
                || world.has_forgiven
                || world.debts().any(|(_, owner, _)| self.store(owner) == store)
        };
        let (have_ended, are_listed) =
            (world.debts().all(has_ended), (0..world.made).all(is_listed));
        world.note(!have_ended, Event::NeverEnded);
        world.note(!are_listed, Event::LeakedUnreported);
    }
}

impl Model for Histories {
    type State = Node;
    type Action = Move;

    fn init_states(&self) -> Vec<Node> {
        vec![Node::World(Box::new(World { surprises_left: self.budget, ..World::default() }))]
    }

    fn actions(&self, node: &Node, all: &mut Vec<Move>) {
        let Node::World(from) = node else { return };
        let moves = &mut Moves { from, all };
        self.users(moves);
        self.surprises(moves);
        // Time passes freely only when there is nothing to do. Otherwise that is a surprise.
        if !self.operators(moves)
            && !moves.attempt(Step::TimePasses, World::let_claims_lapse)
            && !moves.attempt(Step::TimePasses, World::let_minutes_pass)
        {
            moves.attempt(Step::Rest, |world| self.judge(world));
        }
    }

    fn next_state(&self, _: &Node, Move(_, to): Move) -> Option<Node> {
        Some(to)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        macro_rules! never {
            ($($event:ident),*) => {
                [$(Property::<Self>::always(stringify!($event), |_, it| !matches!(it, Node::Event(Event::$event)))),*]
            };
        }
        macro_rules! sometimes {
            ($($event:ident),*) => {
                [$(Property::<Self>::sometimes(stringify!($event), |_, it| matches!(it, Node::Event(Event::$event)))),*]
            };
        }
        let forbidden = never![
            ErasedInUse,
            ErasedKept,
            ErasedUnasked,
            StartedOnHalf,
            NeverEnded,
            LeakedUnreported
        ];
        let sought = sometimes![
            Paid,
            PaidByJob,
            HandedOn,
            Retained,
            HeldByMarker,
            HeldAsForeign,
            TakenOver,
            StoppedByDeadline,
            WaitedOnHalf,
            VoidedByReuse,
            StartedOnRetained,
            StartedOnAbandoned
        ];
        forbidden.into_iter().chain(sought).collect()
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)?;
        match &self.1 {
            Node::Event(event) => write!(f, ": {event:?}"),
            Node::World(world) => {
                let debts = world
                    .debts()
                    .map(|(site, it, state)| (site, it, state.standing()))
                    .collect::<Vec<_>>();
                write!(f, ": tables {:?}, debts {debts:?}", world.tables)
            }
        }
    }
}
