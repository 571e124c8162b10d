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
//! A payment that was held halfway goes straight back to paying.
//! Whatever is not being paid can also be closed. Whatever has failed for too long is abandoned.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

// Nothing else of this crate's may be named: Rayward's model checker compiles this very file.
use super::{Due, Failure, Payment, Review, Standing, gist};

/// How long a claim keeps other payers away.
const CLAIM: Duration = Duration::from_secs(30);

const FOREIGN: &str = "another installation recorded it, as after a restore from backup, so its owner may be alive elsewhere";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// What a process knows of a claim that it made itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Own {
    /// Enough for a try.
    pub(super) has_time_left: bool,
    /// See [`Finding::may_have_destroyed`]. The write that would say so can have failed.
    pub(super) may_have_destroyed: bool,
}

/// What must happen before a try at payment.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Claiming {
    Stands,
    /// Someone else's claim runs for this long.
    Wait(Duration),
    Store(State),
}

impl Finding {
    /// For what a try at payment found.
    pub(super) fn may_have_destroyed(&self) -> bool {
        !matches!(self, Self::Paid(Payment::Untouched(_) | Payment::Underway | Payment::Hold(_)))
    }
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

    /// `own` is given if the stored claim is this process's.
    pub(super) fn claim(&self, own: Option<Own>, now: Timestamp) -> Claiming {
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
    pub(super) fn claimed(&self, is_harmless: bool, now: Timestamp) -> Self {
        let mut state = self.clone();
        if let Self::Paying { until, touched, .. } = &mut state {
            *until = now + CLAIM;
            *touched |= !is_harmless;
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
        match self {
            // If it were due again it could be voided, and what is left of it taken into use.
            Self::Held { touched: true, .. } => Some(Self::Paying {
                since: now,
                until: now,
                witnessed: false,
                approved: true,
                touched: true,
                error: None,
            }),
            Self::Held { .. } | Self::Due { .. } => {
                Some(Self::Due { since: now, witnessed: false, approved: true, error: None })
            }
            _ => None,
        }
    }

    fn after_failure(&self, failure: &Failure, retention: Duration, now: Timestamp) -> Self {
        let (error, is_permanent) = gist(failure);
        match self.clone() {
            Self::Held { .. } | Self::Abandoned { .. } | Self::Closed { .. } => self.clone(),
            _ if is_permanent || self.is_past(retention, now) => {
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
