//! The states of a debt, and the moves between them. It has no I/O and no clock, and is public only
//! so that a model checker can run it.
//!
//! ```text
//! Open ⇄ Unverified     Held, Retained ──(a person)──┐
//!   │                       ▲                        │
//!   └────────────────────► Due ◄─────────────────────┘
//!                           │
//!                         Paying ──► Closed, or back while nothing is destroyed
//! ```
//!
//! A payment that was held halfway goes straight back to paying.
//! Whatever is not being paid can also be closed. Whatever has failed for too long is abandoned.
#![expect(missing_docs, reason = "the diagram explains the states")]

use std::ops::Not;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Due, Payment, Review, Standing};
use crate::Failure;
use crate::failure::Retry;

/// How long a claim on a payment keeps other processes from paying.
const CLAIM: Duration = Duration::from_secs(30);

const FOREIGN: &str = "another installation recorded it, as after a restore from backup, so its owner may be alive elsewhere";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum State {
    Open,
    /// The check of whether the debt is due has failed.
    Unverified {
        since: Timestamp,
        error: String,
    },
    Due {
        since: Timestamp,
        #[serde(flatten)]
        approval: Approval,
        error: Option<String>,
    },
    /// Payment has begun. `since` is still when the debt fell due, and no other process pays before
    /// `until`.
    Paying {
        since: Timestamp,
        until: Timestamp,
        #[serde(flatten)]
        approval: Approval,
        /// An earlier try may have destroyed something, so there is no way back.
        touched: bool,
        error: Option<String>,
    },
    Held {
        since: Timestamp,
        reason: String,
        /// Its payment may have destroyed something before it was held.
        touched: bool,
        /// A person had said to pay it, and has yet to learn why that was not done.
        #[serde(default, skip_serializing_if = "Not::not")]
        approved: bool,
    },
    Retained {
        since: Timestamp,
        reason: String,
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

/// Whether a person has said to pay a debt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub approved: bool,
    /// The debt was held then, so the person knew of a reason not to pay.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub despite_hold: bool,
}

/// The work that a debt in some state needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    Checking,
    Reviewing,
    Paying,
    Resting,
    Removing,
}

/// The result of a [`NextStep`].
#[derive(Clone, Debug)]
pub enum StepResult {
    Checked { due: Due, is_foreign: bool },
    Reviewed(Review),
    Paid(Payment),
    Failed(Failure),
}

/// What a process knows of a claim that it made itself.
#[derive(Clone, Copy, Debug)]
pub struct Own {
    /// Whether the claim lasts long enough for another try at payment.
    pub has_time_left: bool,
    /// Whether the latest try [may have destroyed](StepResult::may_have_destroyed) something. It is
    /// kept in memory, since the write that would record it can fail.
    pub may_have_destroyed: bool,
}

/// What must happen before a try at payment.
#[derive(Debug, PartialEq, Eq)]
pub enum Claiming {
    Stands,
    /// Another process's claim runs for this long.
    Wait(Duration),
    Store(State),
}

impl StepResult {
    /// Whether the try at payment that ended so may have destroyed something.
    pub fn may_have_destroyed(&self) -> bool {
        !matches!(self, Self::Paid(Payment::Untouched(_) | Payment::Underway | Payment::Hold(_)))
    }
}

impl State {
    pub fn stage(&self) -> NextStep {
        match self {
            Self::Open | Self::Unverified { .. } => NextStep::Checking,
            Self::Due { .. } => NextStep::Reviewing,
            Self::Paying { .. } => NextStep::Paying,
            Self::Held { .. } | Self::Retained { .. } | Self::Abandoned { .. } => NextStep::Resting,
            Self::Closed { .. } => NextStep::Removing,
        }
    }

    #[must_use]
    pub fn after(&self, step_result: StepResult, retention: Duration, now: Timestamp) -> Self {
        let closed = |note| Self::Closed { at: now, note };
        let retained = |reason| Self::Retained { since: now, reason };
        match (self, step_result) {
            (_, StepResult::Failed(failure)) => self.after_failure(&failure, retention, now),
            (Self::Open | Self::Unverified { .. }, StepResult::Checked { due, is_foreign }) => {
                match due {
                    Due::No | Due::Soon => Self::Open,
                    Due::Yes if is_foreign => self.held(FOREIGN.to_owned(), now),
                    Due::Yes => {
                        Self::Due { since: now, approval: Approval::default(), error: None }
                    }
                }
            }
            (&Self::Due { since, approval, .. }, StepResult::Reviewed(review)) => match review {
                Review::Pay => Self::Paying {
                    since,
                    until: now + CLAIM,
                    approval,
                    touched: false,
                    error: None,
                },
                Review::Hold(reason) => self.held(reason, now),
                Review::Retain(reason) => retained(reason),
                Review::Void(note) => closed(note),
                Review::Later => self.clone(),
            },
            (_, StepResult::Reviewed(Review::Void(note))) if self.may_be_revisited() => {
                closed(note)
            }
            (
                Self::Held { touched: false, approved: false, .. },
                StepResult::Reviewed(Review::Retain(reason)),
            ) => retained(reason),
            (Self::Paying { .. }, StepResult::Paid(Payment::Done)) => closed("paid".to_owned()),
            (Self::Paying { .. }, StepResult::Paid(Payment::Moot(note))) => closed(note),
            (Self::Paying { .. }, StepResult::Paid(Payment::Hold(reason))) => {
                self.held(reason, now)
            }
            (
                &Self::Paying { since, approval, touched: false, .. },
                StepResult::Paid(Payment::Untouched(failure)),
            ) => Self::Due { since, approval, error: None }.after_failure(&failure, retention, now),
            (Self::Paying { .. }, StepResult::Paid(Payment::Untouched(failure))) => {
                self.after_failure(&failure, retention, now)
            }
            (Self::Paying { .. }, StepResult::Paid(Payment::Underway))
                if self.is_past(retention, now) =>
            {
                Self::Abandoned {
                    at: now,
                    note: "its cleanup did not finish within --cleanup-retention".to_owned(),
                }
            }
            _ => self.clone(),
        }
    }

    /// The held state that follows this one.
    #[must_use]
    pub fn held(&self, reason: String, now: Timestamp) -> Self {
        let touched = matches!(self, Self::Paying { touched: true, .. });
        Self::Held { since: now, reason, touched, approved: self.approval().approved }
    }

    /// Decides how to get the claim for a try at payment. `own` is given if the stored claim is
    /// this process's.
    pub fn claim(&self, own: Option<Own>, now: Timestamp) -> Claiming {
        let Self::Paying { until, touched, .. } = *self else {
            return Claiming::Wait(Duration::ZERO);
        };
        let is_harmless = own.is_some_and(|own| !own.may_have_destroyed);
        match (own, Duration::try_from(now.duration_until(until))) {
            (Some(own), _) if own.has_time_left && (touched || is_harmless) => Claiming::Stands,
            (None, Ok(left)) => Claiming::Wait(left.min(CLAIM)),
            _ => Claiming::Store(self.claimed(is_harmless, now)),
        }
    }

    /// The state in which a payment that has begun is taken up again.
    #[must_use]
    pub fn claimed(&self, is_harmless: bool, now: Timestamp) -> Self {
        let mut state = self.clone();
        if let Self::Paying { until, touched, .. } = &mut state {
            *until = now + CLAIM;
            *touched |= !is_harmless;
        }
        state
    }

    /// The held state for a debt that another installation recorded, or `None` if it need not be
    /// held now. A backup can capture a debt in any state.
    pub fn when_foreign(&self, now: Timestamp) -> Option<Self> {
        let is_payment = matches!(self, Self::Due { .. } | Self::Paying { .. });
        (is_payment && !self.approval().approved)
            .then(|| self.claimed(false, now).held(FOREIGN.to_owned(), now))
    }

    /// Whether any of what is owed may have been destroyed.
    pub fn has_begun(&self) -> bool {
        matches!(self, Self::Paying { .. } | Self::Held { touched: true, .. })
    }

    /// Whether it waits for a person, and can still be closed unpaid.
    pub fn may_be_revisited(&self) -> bool {
        matches!(self, Self::Retained { .. } | Self::Held { touched: false, .. })
    }

    pub fn approval(&self) -> Approval {
        match *self {
            Self::Due { approval, .. } | Self::Paying { approval, .. } => approval,
            _ => Approval::default(),
        }
    }

    /// The state in which a person wants it paid. Only a debt whose owner is known to be gone can be.
    pub fn approved(&self, now: Timestamp) -> Option<Self> {
        let despite_hold = matches!(self, Self::Held { .. }) || self.approval().despite_hold;
        let approval = Approval { approved: true, despite_hold };
        match self {
            // Go straight to paying: a due debt could be voided, and its half-destroyed remains be
            // used again.
            Self::Held { touched: true, .. } => {
                Some(Self::Paying { since: now, until: now, approval, touched: true, error: None })
            }
            Self::Held { .. } | Self::Retained { .. } | Self::Due { .. } => {
                Some(Self::Due { since: now, approval, error: None })
            }
            _ => None,
        }
    }

    fn after_failure(&self, failure: &Failure, retention: Duration, now: Timestamp) -> Self {
        let error = failure.brief();
        match self.clone() {
            Self::Held { .. }
            | Self::Retained { .. }
            | Self::Abandoned { .. }
            | Self::Closed { .. } => self.clone(),
            _ if failure.retry == Retry::Never || self.is_past(retention, now) => {
                Self::Abandoned { at: now, note: error }
            }
            Self::Open => Self::Unverified { since: now, error },
            Self::Unverified { since, .. } => Self::Unverified { since, error },
            Self::Due { since, approval, .. } => Self::Due { since, approval, error: Some(error) },
            Self::Paying { since, until, approval, .. } => {
                Self::Paying { since, until, approval, touched: true, error: Some(error) }
            }
        }
    }

    fn is_past(&self, retention: Duration, now: Timestamp) -> bool {
        self.since()
            .and_then(|since| since.checked_add(retention).ok())
            .is_some_and(|end| end <= now)
    }

    pub fn is_open(&self) -> bool {
        self.stage() == NextStep::Checking
    }

    pub fn is_final(&self) -> bool {
        matches!(self, Self::Abandoned { .. } | Self::Closed { .. })
    }

    /// Whether `remembered`, a state that this process could not store, overrides this stored one.
    /// A late attempt to record a debt never reopens one that has fallen due.
    pub fn yields_to(&self, remembered: &Self) -> bool {
        match self.stage() {
            NextStep::Checking => true,
            NextStep::Reviewing | NextStep::Paying => !remembered.is_open(),
            NextStep::Resting | NextStep::Removing => false,
        }
    }

    /// Whether this only notes another try at what `earlier` called for. Such a write must not cut
    /// its own backoff short.
    pub fn is_retry_of(&self, earlier: &Self) -> bool {
        let is_payment =
            |state: &Self| matches!(state.stage(), NextStep::Reviewing | NextStep::Paying);
        (self.stage() == earlier.stage() || (is_payment(self) && is_payment(earlier)))
            && matches!(self.standing(), Standing::Paying | Standing::Failing)
    }

    pub fn standing(&self) -> Standing {
        match self {
            Self::Open => Standing::Pending,
            Self::Due { error: None, .. } => Standing::Due,
            Self::Paying { error: None, .. } => Standing::Paying,
            Self::Unverified { .. } | Self::Due { .. } | Self::Paying { .. } => Standing::Failing,
            Self::Held { .. } => Standing::Held,
            Self::Retained { .. } => Standing::Retained,
            Self::Abandoned { .. } => Standing::Abandoned,
            Self::Closed { .. } => Standing::Closed,
        }
    }

    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Open => None,
            Self::Due { error, .. } | Self::Paying { error, .. } => error.as_deref(),
            Self::Unverified { error: note, .. }
            | Self::Held { reason: note, .. }
            | Self::Retained { reason: note, .. }
            | Self::Abandoned { note, .. }
            | Self::Closed { note, .. } => Some(note),
        }
    }

    pub fn since(&self) -> Option<Timestamp> {
        match *self {
            Self::Open => None,
            Self::Unverified { since, .. }
            | Self::Due { since, .. }
            | Self::Paying { since, .. }
            | Self::Held { since, .. }
            | Self::Retained { since, .. } => Some(since),
            Self::Abandoned { at, .. } | Self::Closed { at, .. } => Some(at),
        }
    }
}
