//! The states of a debt, and the moves between them. No I/O and no clock.
//!
//! ```text
//! Open ⇄ Unverified        Held ──(a person)──┐
//!   │                       ▲                 │
//!   └────────────────────► Due ◄──────────────┘
//!                           │
//!                         Paying ──► Closed, or back while nothing is destroyed
//! ```
//!
//! Whatever is not being paid can also be closed. Whatever has failed for too long is abandoned.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Due, Payment, Review, Standing};
use crate::Failure;
use crate::failure::Retry;

/// How long a claim keeps other payers away.
pub(super) const CLAIM: Duration = Duration::from_secs(30);

const FOREIGN: &str = "another installation recorded it, as after a restore from backup, so its owner may be alive elsewhere";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub(super) enum State {
    Open,
    /// It cannot be told whether the debt is due.
    Unverified {
        since: Timestamp,
        error: String,
    },
    Due {
        since: Timestamp,
        witnessed: bool,
        approved: bool,
        error: Option<String>,
    },
    /// `since` is still when it fell due. Nobody else pays before `until`.
    Paying {
        since: Timestamp,
        until: Timestamp,
        witnessed: bool,
        approved: bool,
        /// An earlier try may have destroyed something, so there is no way back.
        touched: bool,
        error: Option<String>,
    },
    Held {
        since: Timestamp,
        reason: String,
        /// Its payment may have destroyed something before it was held.
        touched: bool,
    },
    Abandoned {
        at: Timestamp,
        note: String,
    },
    Closed {
        at: Timestamp,
        note: String,
    },
}

/// What a state calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Checking,
    Reviewing,
    Paying,
    Resting,
    Removing,
}

/// What came of the work that a state called for.
#[derive(Clone, Debug)]
pub(super) enum Finding {
    Checked { due: Due, is_foreign: bool },
    Reviewed(Review),
    Paid(Payment),
    Failed(Failure),
}

impl State {
    pub(super) fn stage(&self) -> Stage {
        match self {
            Self::Open | Self::Unverified { .. } => Stage::Checking,
            Self::Due { .. } => Stage::Reviewing,
            Self::Paying { .. } => Stage::Paying,
            Self::Held { .. } | Self::Abandoned { .. } => Stage::Resting,
            Self::Closed { .. } => Stage::Removing,
        }
    }

    pub(super) fn after(&self, finding: Finding, retention: Duration, now: Timestamp) -> Self {
        let touched = matches!(self, Self::Paying { touched: true, .. });
        let held = |reason| Self::Held { since: now, reason, touched };
        let closed = |note| Self::Closed { at: now, note };
        match (self, finding) {
            (_, Finding::Failed(failure)) => self.after_failure(&failure, retention, now),
            (Self::Open | Self::Unverified { .. }, Finding::Checked { due, is_foreign }) => {
                match due {
                    Due::No | Due::Soon => Self::Open,
                    Due::Yes { .. } if is_foreign => held(FOREIGN.to_owned()),
                    Due::Yes { witnessed } => {
                        Self::Due { since: now, witnessed, approved: false, error: None }
                    }
                }
            }
            (&Self::Due { since, witnessed, approved, .. }, Finding::Reviewed(review)) => {
                match review {
                    Review::Pay => Self::Paying {
                        since,
                        until: now + CLAIM,
                        witnessed,
                        approved,
                        touched: false,
                        error: None,
                    },
                    Review::Hold(reason) => held(reason),
                    Review::Void(note) => closed(note),
                }
            }
            (Self::Paying { .. }, Finding::Paid(Payment::Done)) => closed("paid".to_owned()),
            (Self::Paying { .. }, Finding::Paid(Payment::Moot(note))) => closed(note),
            (Self::Paying { .. }, Finding::Paid(Payment::Hold(reason))) => held(reason),
            (
                &Self::Paying { since, witnessed, approved, touched: false, .. },
                Finding::Paid(Payment::Untouched(failure)),
            ) => Self::Due { since, witnessed, approved, error: None }
                .after_failure(&failure, retention, now),
            (Self::Paying { .. }, Finding::Paid(Payment::Untouched(failure))) => {
                self.after_failure(&failure, retention, now)
            }
            (Self::Paying { .. }, Finding::Paid(Payment::Underway))
                if self.is_past(retention, now) =>
            {
                Self::Abandoned { at: now, note: "its payment never ended".to_owned() }
            }
            _ => self.clone(),
        }
    }

    /// The state in which a payment that has begun is taken up again.
    pub(super) fn claimed(&self, was_ours: bool, now: Timestamp) -> Self {
        let mut state = self.clone();
        if let Self::Paying { until, touched, .. } = &mut state {
            *until = now + CLAIM;
            *touched |= !was_ours;
        }
        state
    }

    /// What becomes of it if another installation recorded it. A backup can be taken at any stage.
    pub(super) fn when_foreign(&self, now: Timestamp) -> Option<Self> {
        let held = |touched| Self::Held { since: now, reason: FOREIGN.to_owned(), touched };
        match self {
            Self::Due { approved: false, .. } => Some(held(false)),
            Self::Paying { approved: false, .. } => Some(held(true)),
            _ => None,
        }
    }

    /// Whether any of what is owed may have been destroyed.
    pub(super) fn has_begun(&self) -> bool {
        matches!(self, Self::Paying { .. } | Self::Held { touched: true, .. })
    }

    /// The state in which a person wants it paid. Only a debt whose owner is known to be gone can be.
    pub(super) fn approved(&self, now: Timestamp) -> Option<Self> {
        let due = Self::Due { since: now, witnessed: false, approved: true, error: None };
        matches!(self, Self::Held { .. } | Self::Due { .. }).then_some(due)
    }

    fn after_failure(&self, failure: &Failure, retention: Duration, now: Timestamp) -> Self {
        let error = failure.brief();
        match self.clone() {
            Self::Held { .. } | Self::Abandoned { .. } | Self::Closed { .. } => self.clone(),
            _ if failure.retry == Retry::Never || self.is_past(retention, now) => {
                Self::Abandoned { at: now, note: error }
            }
            Self::Open => Self::Unverified { since: now, error },
            Self::Unverified { since, .. } => Self::Unverified { since, error },
            Self::Due { since, witnessed, approved, .. } => {
                Self::Due { since, witnessed, approved, error: Some(error) }
            }
            Self::Paying { since, until, witnessed, approved, .. } => Self::Paying {
                since,
                until,
                witnessed,
                approved,
                touched: true,
                error: Some(error),
            },
        }
    }

    fn is_past(&self, retention: Duration, now: Timestamp) -> bool {
        self.since()
            .and_then(|since| since.checked_add(retention).ok())
            .is_some_and(|end| end <= now)
    }

    pub(super) fn is_open(&self) -> bool {
        self.stage() == Stage::Checking
    }

    pub(super) fn is_final(&self) -> bool {
        matches!(self, Self::Abandoned { .. } | Self::Closed { .. })
    }

    /// Whether a process that could not store its own move may go by that rather than by this. A
    /// late attempt to record a debt never takes it back from falling due.
    pub(super) fn yields_to(&self, remembered: &Self) -> bool {
        match self.stage() {
            Stage::Checking => true,
            Stage::Reviewing | Stage::Paying => !remembered.is_open(),
            Stage::Resting | Stage::Removing => false,
        }
    }

    /// Whether this only notes another try at what `earlier` called for. Such a write must not cut
    /// its own backoff short.
    pub(super) fn is_retry_of(&self, earlier: &Self) -> bool {
        let is_payment = |state: &Self| matches!(state.stage(), Stage::Reviewing | Stage::Paying);
        (self.stage() == earlier.stage() || (is_payment(self) && is_payment(earlier)))
            && matches!(self.standing(), Standing::Paying | Standing::Failing)
    }

    pub(super) fn standing(&self) -> Standing {
        match self {
            Self::Open => Standing::Pending,
            Self::Due { error: None, .. } => Standing::Due,
            Self::Paying { error: None, .. } => Standing::Paying,
            Self::Unverified { .. } | Self::Due { .. } | Self::Paying { .. } => Standing::Failing,
            Self::Held { .. } => Standing::Held,
            Self::Abandoned { .. } => Standing::Abandoned,
            Self::Closed { .. } => Standing::Closed,
        }
    }

    pub(super) fn note(&self) -> Option<&str> {
        match self {
            Self::Open => None,
            Self::Due { error, .. } | Self::Paying { error, .. } => error.as_deref(),
            Self::Unverified { error: note, .. }
            | Self::Held { reason: note, .. }
            | Self::Abandoned { note, .. }
            | Self::Closed { note, .. } => Some(note),
        }
    }

    pub(super) fn since(&self) -> Option<Timestamp> {
        match *self {
            Self::Open => None,
            Self::Unverified { since, .. }
            | Self::Due { since, .. }
            | Self::Paying { since, .. }
            | Self::Held { since, .. } => Some(since),
            Self::Abandoned { at, .. } | Self::Closed { at, .. } => Some(at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEEK: Duration = Duration::from_hours(7 * 24);
    const START: Timestamp = Timestamp::UNIX_EPOCH;

    fn checked(due: Due) -> Finding {
        Finding::Checked { due, is_foreign: false }
    }

    fn paying() -> State {
        State::Paying {
            since: START,
            until: START,
            witnessed: true,
            approved: false,
            touched: false,
            error: None,
        }
    }

    #[test]
    fn a_payment_goes_back_to_due_only_if_no_try_can_have_destroyed_anything() {
        let untouched = |state: State| {
            state
                .after(Finding::Paid(Payment::Untouched(Failure::temporary("down"))), WEEK, START)
                .stage()
        };
        assert_eq!(untouched(paying().claimed(true, START)), Stage::Reviewing);
        assert_eq!(untouched(paying().claimed(false, START)), Stage::Paying);
        assert_eq!(untouched(paying().after(failed(), WEEK, START)), Stage::Paying);
    }

    #[test]
    fn a_debt_that_is_held_halfway_is_still_known_to_have_begun() {
        let hold =
            |state: State| state.after(Finding::Paid(Payment::Hold(String::new())), WEEK, START);
        assert!(
            !hold(paying()).has_begun() && hold(paying().after(failed(), WEEK, START)).has_begun()
        );
    }

    #[test]
    fn a_backup_of_a_debt_that_was_due_or_being_paid_is_held_unless_approved() {
        let due = State::Due { since: START, witnessed: true, approved: false, error: None };
        let standing = |state: State| state.when_foreign(START).map(|held| held.standing());
        assert_eq!([standing(due.clone()), standing(paying())], [Some(Standing::Held); 2]);
        assert_eq!(standing(due.approved(START).unwrap()), None);
    }

    fn failed() -> Finding {
        Finding::Failed(Failure::temporary("down"))
    }

    /// Plays findings a day apart.
    fn standings(findings: impl IntoIterator<Item = Finding>) -> Vec<Standing> {
        let step = |(state, now): &mut (State, Timestamp), finding| {
            (*state, *now) = (state.after(finding, WEEK, *now), *now + Duration::from_hours(24));
            Some(state.standing())
        };
        findings.into_iter().scan((State::Open, START), step).collect()
    }

    #[test]
    fn a_debt_is_paid_only_after_it_is_due_and_reviewed() {
        use Standing::{Closed, Due as IsDue, Paying, Pending};
        let (pay, done) = (Finding::Reviewed(Review::Pay), Finding::Paid(Payment::Done));
        let story = [
            pay.clone(),
            checked(Due::Soon),
            checked(Due::Yes { witnessed: true }),
            done.clone(),
            pay,
            done,
        ];
        assert_eq!(standings(story), [Pending, Pending, IsDue, IsDue, Paying, Closed]);
    }

    #[test]
    fn another_installations_debt_is_held_until_a_person_approves() {
        let held = State::Open.after(
            Finding::Checked { due: Due::Yes { witnessed: true }, is_foreign: true },
            WEEK,
            START,
        );
        assert_eq!(held.standing(), Standing::Held);
        assert_eq!(held.after(failed(), WEEK, START + 9 * WEEK), held);
        assert_eq!(held.approved(START).unwrap().stage(), Stage::Reviewing);
        assert_eq!(State::Open.approved(START), None);
    }

    #[test]
    fn a_payment_that_has_begun_is_neither_held_nor_voided() {
        let paying = paying();
        for review in [Review::Hold(String::new()), Review::Void(String::new())] {
            assert_eq!(paying.after(Finding::Reviewed(review), WEEK, START), paying);
        }
        assert_eq!(paying.after(failed(), WEEK, START).stage(), Stage::Paying);
    }

    #[test]
    fn retention_counts_from_falling_due_or_from_losing_sight_of_the_owner() {
        let due = [checked(Due::Yes { witnessed: false }), Finding::Reviewed(Review::Pay)];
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
        let held = State::Held { since: START, reason: String::new(), touched: false };
        assert!(State::Open.yields_to(&paying));
        assert!(!paying.yields_to(&State::Open));
        assert!(!held.yields_to(&paying));
    }

    #[test]
    fn the_note_of_a_failure_is_no_news_but_an_approval_is() {
        let due = State::Open.after(checked(Due::Yes { witnessed: true }), WEEK, START);
        let failing = due.after(failed(), WEEK, START);
        assert!(failing.is_retry_of(&due));
        assert!(State::Open.after(failed(), WEEK, START).is_retry_of(&State::Open));
        assert!(!failing.approved(START).unwrap().is_retry_of(&failing));
    }

    #[test]
    fn a_permanent_failure_ends_it_at_once() {
        let story = [
            checked(Due::Yes { witnessed: true }),
            Finding::Failed(Failure::permanent("no such bucket")),
        ];
        assert_eq!(standings(story)[1], Standing::Abandoned);
    }
}
