//! The moves of a debt.

use std::time::Duration;

use jiff::Timestamp;

use super::machine::{Approval, Claiming, NextStep, Own, State, StepResult};
use super::{Due, Payment, Review, Standing};
use crate::Failure;

const WEEK: Duration = Duration::from_hours(7 * 24);
const START: Timestamp = Timestamp::UNIX_EPOCH;

fn checked(due: Due) -> StepResult {
    StepResult::Checked { due, is_foreign: false }
}

fn paying() -> State {
    State::Paying {
        since: START,
        until: START,
        approval: Approval::default(),
        touched: false,
        error: None,
    }
}

#[test]
fn a_payment_goes_back_to_due_only_if_no_try_can_have_destroyed_anything() {
    let untouched = |state: State| {
        state
            .after(StepResult::Paid(Payment::Untouched(Failure::temporary("down"))), WEEK, START)
            .stage()
    };
    assert_eq!(untouched(paying().claimed(true, START)), NextStep::Reviewing);
    assert_eq!(untouched(paying().claimed(false, START)), NextStep::Paying);
    assert_eq!(untouched(paying().after(failed(), WEEK, START)), NextStep::Paying);
}

#[test]
fn a_debt_that_is_held_halfway_is_still_known_to_have_begun() {
    let hold =
        |state: State| state.after(StepResult::Paid(Payment::Hold(String::new())), WEEK, START);
    assert!(!hold(paying()).has_begun() && hold(paying().after(failed(), WEEK, START)).has_begun());
}

#[test]
fn a_backup_of_a_debt_that_was_due_or_being_paid_is_held_unless_approved() {
    let due = State::Due { since: START, approval: Approval::default(), error: None };
    let standing = |state: State| state.when_foreign(START).map(|held| held.standing());
    assert_eq!([standing(due.clone()), standing(paying())], [Some(Standing::Held); 2]);
    assert_eq!(standing(due.approved(START).unwrap()), None);
}

fn failed() -> StepResult {
    StepResult::Failed(Failure::temporary("down"))
}

/// Plays findings a day apart.
fn standings(findings: impl IntoIterator<Item = StepResult>) -> Vec<Standing> {
    let step = |(state, now): &mut (State, Timestamp), step_result| {
        (*state, *now) = (state.after(step_result, WEEK, *now), *now + Duration::from_hours(24));
        Some(state.standing())
    };
    findings.into_iter().scan((State::Open, START), step).collect()
}

#[test]
fn a_debt_is_paid_only_after_it_is_due_and_reviewed() {
    use Standing::{Closed, Due as IsDue, Paying, Pending};
    let (pay, done) = (StepResult::Reviewed(Review::Pay), StepResult::Paid(Payment::Done));
    let story = [pay.clone(), checked(Due::Soon), checked(Due::Yes), done.clone(), pay, done];
    assert_eq!(standings(story), [Pending, Pending, IsDue, IsDue, Paying, Closed]);
}

#[test]
fn another_installations_debt_is_held_until_a_person_approves() {
    let held =
        State::Open.after(StepResult::Checked { due: Due::Yes, is_foreign: true }, WEEK, START);
    assert_eq!(held.standing(), Standing::Held);
    assert_eq!(held.after(failed(), WEEK, START + 9 * WEEK), held);
    assert_eq!(held.approved(START).unwrap().stage(), NextStep::Reviewing);
    assert_eq!(State::Open.approved(START), None);
}

#[test]
fn a_payment_that_has_begun_is_neither_held_nor_voided() {
    let paying = paying();
    for review in [Review::Hold(String::new()), Review::Void(String::new())] {
        assert_eq!(paying.after(StepResult::Reviewed(review), WEEK, START), paying);
    }
    assert_eq!(paying.after(failed(), WEEK, START).stage(), NextStep::Paying);
}

#[test]
fn retention_counts_from_falling_due_or_from_losing_sight_of_the_owner() {
    let due = [checked(Due::Yes), StepResult::Reviewed(Review::Pay)];
    let paying = standings(due.into_iter().chain(vec![failed(); 6]));
    let unverified = standings(vec![failed(); 8]);
    for standings in [paying, unverified] {
        assert_eq!(standings[6..], [Standing::Failing, Standing::Abandoned]);
    }
    let seen_again =
        standings(vec![failed(); 6].into_iter().chain([checked(Due::No), failed(), failed()]));
    assert_eq!(seen_again[6..], [Standing::Pending, Standing::Failing, Standing::Failing]);
}

#[test]
fn memory_may_be_ahead_of_what_is_stored_but_never_reopens_a_payment() {
    let paying = paying();
    let held = State::Open.held(String::new(), START);
    assert!(State::Open.yields_to(&paying));
    assert!(!paying.yields_to(&State::Open));
    assert!(!held.yields_to(&paying));
}

#[test]
fn the_note_of_a_failure_is_no_news_but_an_approval_is() {
    let due = State::Open.after(checked(Due::Yes), WEEK, START);
    let failing = due.after(failed(), WEEK, START);
    assert!(failing.is_retry_of(&due));
    assert!(State::Open.after(failed(), WEEK, START).is_retry_of(&State::Open));
    assert!(!failing.approved(START).unwrap().is_retry_of(&failing));
}

#[test]
fn a_permanent_failure_ends_it_at_once() {
    let story = [checked(Due::Yes), StepResult::Failed(Failure::permanent("no such bucket"))];
    assert_eq!(standings(story)[1], Standing::Abandoned);
}

#[test]
fn a_try_whose_failure_was_never_stored_still_counts() {
    let own = |may_have_destroyed| Some(Own { has_time_left: true, may_have_destroyed });
    assert_eq!(paying().claim(own(false), START), Claiming::Stands);
    let Claiming::Store(touched) = paying().claim(own(true), START) else { panic!() };
    assert!(matches!(touched, State::Paying { touched: true, .. }));
    assert_eq!(touched.claim(own(true), START), Claiming::Stands);
}

#[test]
fn a_payment_that_was_held_halfway_goes_on_when_it_is_approved() {
    let approved = paying().when_foreign(START).unwrap().approved(START).unwrap();
    assert!(approved.has_begun() && approved.when_foreign(START).is_none());
}

#[test]
fn a_retained_debt_is_paid_only_on_a_persons_word_which_overrules_only_a_hold() {
    let review = |state: &State, review| state.after(StepResult::Reviewed(review), WEEK, START);
    let due = State::Open.after(checked(Due::Yes), WEEK, START);
    let retained = review(&due, Review::Retain(String::new()));
    assert_eq!(review(&retained, Review::Pay), retained);
    assert_eq!(retained.after(failed(), WEEK, START + 9 * WEEK), retained);
    assert_eq!(review(&retained, Review::Void(String::new())).standing(), Standing::Closed);

    let approved = retained.approved(START).unwrap();
    assert_eq!(approved.approval(), Approval { approved: true, despite_hold: false });
    let held = review(&approved, Review::Hold(String::new()));
    assert_eq!(review(&held, Review::Retain(String::new())), held, "its reason would be lost");
    assert!(held.approved(START).unwrap().approval().despite_hold);
}
