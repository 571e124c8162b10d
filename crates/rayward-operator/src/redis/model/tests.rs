//! The bounds within which the model is checked.

use stateright::{Checker, HasDiscoveries, Model};

use super::Event::{self, *};
use super::environment::Surprise::{self, *};
use super::{Histories, Role, Rule};

const OWN: Role =
    Role { site: 0, name: "a", is_pinned: false, address: "redis:1", starts_suspended: false };
const PINNED: Role = Role { is_pinned: true, ..OWN };
const NEIGHBOUR: Role = Role { name: "b", ..PINNED };
const BY_ADDRESS: Role = Role { address: "10.0.0.1:1", ..NEIGHBOUR };
const SUSPENDED: Role = Role { name: "c", starts_suspended: true, ..PINNED };
const ELSEWHERE: Role = Role { site: 1, ..PINNED };

const FAULTS: &[Surprise] =
    &[Crash, Pause, Stall, Delay, WriteFails, AnswerIsLost, RedisFails, GiveUp];
const FAULTS_AND_PEOPLE: &[Surprise] = &[
    Crash,
    Pause,
    Stall,
    Delay,
    WriteFails,
    AnswerIsLost,
    RedisFails,
    GiveUp,
    Suspend,
    Orphan,
    Approve,
    Stranger,
];
const BACKUPS: &[Surprise] = &[Restore, Disaster, Approve, Crash];

const FORBIDDEN: [Event; 4] = [ErasedInUse, StartedOnHalf, NeverEnded, LeakedUnreported];

struct Story {
    name: &'static str,
    cast: &'static [Role],
    surprises: &'static [Surprise],
    /// The most surprises in one history: in the quick check, if it has the story, and in the deep one.
    budgets: (Option<u8>, u8),
    reaches: &'static [Event],
}

const STORIES: &[Story] = &[
    Story {
        name: "recreated",
        cast: &[OWN, OWN],
        surprises: FAULTS,
        budgets: (Some(0), 1),
        reaches: &[Paid],
    },
    Story {
        name: "recreated, pinned",
        cast: &[PINNED, PINNED],
        surprises: FAULTS,
        budgets: (Some(1), 2),
        reaches: &[
            Paid,
            HeldUnwitnessed,
            TakenOver,
            StoppedByDeadline,
            WaitedOnHalf,
            VoidedByReuse,
            StartedOnAbandoned,
        ],
    },
    Story {
        name: "shared",
        cast: &[PINNED, NEIGHBOUR],
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[HandedOn],
    },
    Story {
        name: "shared, by two addresses",
        cast: &[PINNED, BY_ADDRESS],
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[Paid],
    },
    Story {
        name: "shared by three",
        cast: &[PINNED, BY_ADDRESS, SUSPENDED],
        surprises: &[],
        budgets: (None, 0),
        reaches: &[HandedOn],
    },
    Story {
        name: "two installations",
        cast: &[PINNED, ELSEWHERE],
        surprises: FAULTS_AND_PEOPLE,
        budgets: (Some(0), 1),
        reaches: &[Paid, HeldByMarker, WaitedForOther],
    },
    Story {
        name: "restored",
        cast: &[OWN],
        surprises: BACKUPS,
        budgets: (Some(3), 4),
        reaches: &[HeldAsForeign],
    },
    Story {
        name: "restored, pinned",
        cast: &[PINNED, ELSEWHERE],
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
        let checker = check(Histories::new(story.cast, story.surprises, budget));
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
    let cases: &[(Rule, &[Role], &'static [Surprise], u8)] = &[
        (Rule::WaitForHeads, &[OWN], &[], 0),
        (Rule::CountUsers, &[PINNED, SUSPENDED], &[], 0),
        (Rule::PinnedWindow, &[PINNED], &[Stranger], 1),
        (Rule::InstallationId, &[OWN], &[Restore], 1),
        (Rule::Markers, &[PINNED, ELSEWHERE], &[], 0),
        (Rule::CompareAndSwap, &[PINNED, PINNED], &[Delay], 1),
        (Rule::WaitForClaim, &[PINNED, PINNED], &[Pause], 1),
        (Rule::ClaimDeadline, &[PINNED, PINNED], &[Pause], 1),
        (Rule::RememberTries, &[PINNED, PINNED], &[RedisFails, WriteFails, Delay], 4),
        (Rule::FinishWhenApproved, &[PINNED, ELSEWHERE], &[Disaster, Approve], 2),
        (Rule::WaitForPayment, &[PINNED, PINNED], &[], 0),
        (Rule::SecondLook, &[PINNED, PINNED], &[Delay], 1),
        (Rule::VoidOnReuse, &[PINNED, PINNED], &[Delay], 1),
        (Rule::RecordFirst, &[OWN], &[], 0),
        (Rule::TakeOver, &[OWN], &[Crash], 1),
        (Rule::WaitForOtherInstallation, &[PINNED, ELSEWHERE], &[], 0),
        (Rule::HeadReadsAgain, &[PINNED, ELSEWHERE], &[], 0),
        (Rule::PayerReadsAgain, &[PINNED, ELSEWHERE], &[], 0),
    ];
    let mut needless = Vec::new();
    for &(rule, cast, surprises, budget) in cases.iter().filter(|it| is_affordable(it.3)) {
        let checker =
            check(Histories { without: Some(rule), ..Histories::new(cast, surprises, budget) });
        let found = FORBIDDEN
            .into_iter()
            .filter_map(|it| Some((it, history(&checker, it)?.lines().count())))
            .collect::<Vec<_>>();
        println!("without {rule:?}: {found:?}, after {} states", checker.unique_state_count());
        needless.extend(found.is_empty().then_some(rule));
    }
    assert_eq!(needless, []);
}
