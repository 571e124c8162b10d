//! The bounds within which the model is checked.

use rayward_plan::redis::Request;
use stateright::{Checker, HasDiscoveries, Model};

use super::Event::{self, *};
use super::Redis::{self, *};
use super::environment::Surprise::{self, *};
use super::{Histories, Role, Rule};

const OWN: Role = Role {
    site: 0,
    name: "a",
    is_pinned: false,
    address: "redis:1",
    starts_suspended: false,
    request: Request::Nothing,
};
const PINNED: Role = Role { is_pinned: true, ..OWN };
const ERASE: Role = Role { request: Request::Erase, ..PINNED };
const KEEP: Role = Role { name: "k", request: Request::Keep, ..PINNED };
const NEIGHBOUR: Role = Role { name: "b", ..ERASE };
const BY_ADDRESS: Role = Role { address: "10.0.0.1:1", ..NEIGHBOUR };
const SUSPENDED: Role = Role { name: "c", starts_suspended: true, ..ERASE };
const ELSEWHERE: Role = Role { site: 1, ..ERASE };
const SUSPENDED_ELSEWHERE: Role = Role { site: 1, ..SUSPENDED };

const FAULTS: &[Surprise] =
    &[Crash, Pause, Stall, Delay, WriteFails, AnswerIsLost, RedisFails, RedisRefuses, GiveUp];
const FAULTS_AND_PEOPLE: &[Surprise] = &[
    Crash,
    Pause,
    Stall,
    Delay,
    WriteFails,
    AnswerIsLost,
    RedisFails,
    RedisRefuses,
    GiveUp,
    Suspend,
    Orphan,
    Approve,
    Forgive,
];
const BACKUPS: &[Surprise] = &[Restore, Disaster, Approve, Crash];

const FORBIDDEN: [Event; 6] =
    [ErasedInUse, ErasedKept, ErasedUnasked, StartedOnHalf, NeverEnded, LeakedUnreported];

struct Story {
    name: &'static str,
    cast: &'static [Role],
    redis: Redis,
    surprises: &'static [Surprise],
    /// The most surprises in one history: in the quick check, if it has the story, and in the deep one.
    budgets: (Option<u8>, u8),
    reaches: &'static [Event],
}

const STORIES: &[Story] = &[
    Story {
        name: "recreated",
        cast: &[OWN, OWN],
        redis: WithPassword,
        surprises: FAULTS,
        budgets: (Some(0), 1),
        reaches: &[Paid],
    },
    Story {
        name: "recreated, pinned",
        cast: &[PINNED, ERASE],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(1), 2),
        reaches: &[Retained, StartedOnRetained, Paid],
    },
    Story {
        name: "recreated, erased",
        cast: &[ERASE, ERASE],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(1), 2),
        reaches: &[Paid, TakenOver, StoppedByDeadline, WaitedOnHalf, VoidedByReuse],
    },
    Story {
        name: "recreated, with no markers",
        cast: &[ERASE, ERASE],
        redis: Full,
        surprises: FAULTS,
        budgets: (Some(1), 2),
        reaches: &[Paid, TakenOver, WaitedOnHalf, VoidedByReuse, StartedOnAbandoned],
    },
    Story {
        name: "recreated, with no password",
        cast: &[ERASE, ERASE],
        redis: WithoutPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 2),
        reaches: &[PaidByJob, WaitedOnHalf],
    },
    Story {
        name: "shared",
        cast: &[ERASE, NEIGHBOUR],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[HandedOn],
    },
    Story {
        name: "shared, by two addresses",
        cast: &[ERASE, BY_ADDRESS],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 2),
        reaches: &[Paid],
    },
    Story {
        name: "shared with a keep",
        cast: &[KEEP, ERASE],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 2),
        reaches: &[Retained],
    },
    Story {
        name: "shared with a keep, by two addresses",
        cast: &[BY_ADDRESS, KEEP],
        redis: WithoutPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[Retained],
    },
    Story {
        name: "shared with a suspended cluster",
        cast: &[PINNED, SUSPENDED],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 2),
        reaches: &[HandedOn],
    },
    Story {
        name: "shared by three",
        cast: &[ERASE, KEEP, SUSPENDED],
        redis: WithPassword,
        surprises: &[],
        budgets: (None, 0),
        reaches: &[HandedOn, Retained],
    },
    Story {
        name: "two installations",
        cast: &[ERASE, ELSEWHERE],
        redis: WithPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[Paid, HeldByMarker, WaitedOnHalf],
    },
    Story {
        name: "two installations, suspended and with no password",
        cast: &[ERASE, SUSPENDED_ELSEWHERE],
        redis: WithoutPassword,
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 2),
        reaches: &[PaidByJob, HeldByMarker],
    },
    Story {
        name: "restored",
        cast: &[OWN],
        redis: WithPassword,
        surprises: BACKUPS,
        budgets: (Some(3), 4),
        reaches: &[HeldAsForeign],
    },
    Story {
        name: "restored, pinned",
        cast: &[ERASE, ELSEWHERE],
        redis: WithPassword,
        surprises: BACKUPS,
        budgets: (Some(1), 2),
        reaches: &[HeldAsForeign, WaitedOnHalf],
    },
];

fn check(histories: Histories) -> impl Checker<Histories> {
    histories.checker().finish_when(HasDiscoveries::AnyFailures).spawn_bfs().join()
}

/// A history that leads to the event, a step to a line.
fn history(checker: &impl Checker<Histories>, event: Event) -> Option<String> {
    let (_, path) =
        checker.discoveries().into_iter().find(|(name, _)| *name == format!("{event:?}"))?;
    Some(path.into_actions().iter().map(|step| format!("{step:?}")).collect::<Vec<_>>().join("\n"))
}

fn check_stories(budget: fn(&Story) -> Option<u8>) {
    let mut faults = Vec::new();
    let chosen = std::env::var("STORY").ok();
    for story in STORIES.iter().filter(|it| chosen.as_ref().is_none_or(|name| name == it.name)) {
        let Some(budget) = budget(story) else { continue };
        let checker = check(Histories::new(story.cast, story.redis, story.surprises, budget));
        let (name, states, steps) = (story.name, checker.unique_state_count(), checker.max_depth());
        println!("{name}: {budget} surprises, {states} states, {steps} steps deep");
        let found = checker
            .discoveries()
            .into_iter()
            .map(|(name, path)| (name.to_owned(), path))
            .collect::<Vec<_>>();
        let path_to = |event: &Event| found.iter().find(|(name, _)| *name == format!("{event:?}"));
        for event in FORBIDDEN.iter().filter(|event| path_to(event).is_some()) {
            faults.extend(history(&checker, *event).map(|steps| format!("{name}:\n{steps}")));
        }
        let missed = story.reaches.iter().filter(|event| path_to(event).is_none());
        faults.extend(missed.map(|event| format!("{name}: no history reaches {event:?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn no_history_loses_data_or_forgets_a_debt() {
    check_stories(|story| story.budgets.0);
}

#[test]
#[ignore = "takes minutes"]
fn nor_does_any_with_more_surprises() {
    check_stories(|story| Some(story.budgets.1));
}

#[test]
fn each_rule_is_needed() {
    check_rules(|budget| budget <= 2);
}

#[test]
#[ignore = "takes minutes"]
fn so_is_each_that_takes_more_surprises_to_miss() {
    check_rules(|budget| budget > 2);
}

fn check_rules(is_affordable: fn(u8) -> bool) {
    type Case = (Rule, &'static [Role], Redis, &'static [Surprise], u8);
    let cases: &[Case] = &[
        (Rule::WaitForHeads, &[OWN], WithPassword, &[], 0),
        (Rule::CountUsers, &[ERASE, SUSPENDED], WithPassword, &[], 0),
        (Rule::RetainPinned, &[PINNED], WithPassword, &[], 0),
        (Rule::KeepOutranks, &[KEEP, ERASE], Full, &[], 0),
        (Rule::HeadlessErasesNothing, &[PINNED, SUSPENDED], WithPassword, &[], 0),
        (Rule::InstallationId, &[OWN], WithPassword, &[Restore], 1),
        (Rule::Markers, &[ERASE, SUSPENDED_ELSEWHERE], WithoutPassword, &[], 0),
        (Rule::CompareAndSwap, &[ERASE, ERASE], Full, &[Delay], 1),
        (Rule::WaitForClaim, &[ERASE, ERASE], Full, &[Pause], 1),
        (Rule::ClaimDeadline, &[ERASE, ERASE], Full, &[Pause], 1),
        (Rule::RememberTries, &[ERASE, ERASE], Full, &[RedisFails, WriteFails, Delay], 4),
        (Rule::FinishWhenApproved, &[ERASE, ELSEWHERE], Full, &[Disaster, Approve], 2),
        (Rule::WaitForPayment, &[ERASE, ERASE], Full, &[], 0),
        (Rule::SecondLook, &[ERASE, ERASE], Full, &[Delay], 1),
        (Rule::VoidOnReuse, &[ERASE, ERASE], Full, &[Delay], 1),
        (Rule::RecordFirst, &[OWN], WithPassword, &[], 0),
        (Rule::TakeOver, &[OWN], WithPassword, &[Crash], 1),
        (Rule::WaitForAnnouncement, &[ERASE, ERASE], WithPassword, &[Forgive], 1),
        (Rule::HeadReadsAgain, &[ERASE, ELSEWHERE], WithPassword, &[], 0),
        (Rule::EraserReadsAgain, &[ERASE, ELSEWHERE], WithPassword, &[], 0),
    ];
    let mut needless = Vec::new();
    for &(rule, cast, redis, surprises, budget) in cases.iter().filter(|it| is_affordable(it.4)) {
        let checker = check(Histories {
            without: Some(rule),
            ..Histories::new(cast, redis, surprises, budget)
        });
        let found = FORBIDDEN
            .into_iter()
            .filter_map(|it| Some((it, history(&checker, it)?.lines().count())))
            .collect::<Vec<_>>();
        println!("without {rule:?}: {found:?}, after {} states", checker.unique_state_count());
        needless.extend(found.is_empty().then_some(rule));
    }
    assert_eq!(needless, []);
}
