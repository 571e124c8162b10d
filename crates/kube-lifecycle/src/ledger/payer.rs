//! What a ledger asks of the code that knows what its debts mean.

use std::future::ready;

use tokio::time::Instant;

use crate::{Debt, Failure, Owed};

/// Decides when a debt is due and whether it is safe to pay, and pays it.
///
/// A temporary [`Failure`] from any method is retried with backoff for `--cleanup-retention`, and a
/// permanent one abandons the debt. Each call has 25 seconds, and is isolated as handlers are.
pub trait Payer: Send + Sync + 'static {
    /// What its debts are for.
    type Owed: Owed;

    /// Decides whether a pending debt is due, once its owner is terminating or gone. By default it
    /// is due for [`Fate::Gone`] and [`Fate::Doomed`].
    fn is_due(
        &self,
        owed: &Self::Owed,
        debt: &Debt<Self::Owed>,
        owner: Fate,
    ) -> impl Future<Output = Result<Due, Failure>> + Send {
        let _ = (owed, debt);
        ready(Ok(match owner {
            Fate::Deleting => Due::No,
            Fate::Doomed | Fate::Gone => Due::Yes,
        }))
    }

    /// Makes the last check before payment begins. It must destroy nothing: until it says to pay,
    /// the debt can still be held or voided. By default it says to pay.
    fn review(
        &self,
        owed: &Self::Owed,
        debt: &Debt<Self::Owed>,
    ) -> impl Future<Output = Result<Review, Failure>> + Send {
        let _ = (owed, debt);
        ready(Ok(Review::Pay))
    }

    /// Checks again a retained or held debt whose payment has not begun. It is called every few
    /// minutes, and at [`Ledger::wake`](crate::Ledger::wake). Only [`Review::Void`] and
    /// [`Review::Retain`] have an effect. By default the debt stays as it is.
    fn revisit(
        &self,
        owed: &Self::Owed,
        debt: &Debt<Self::Owed>,
    ) -> impl Future<Output = Result<Review, Failure>> + Send {
        let _ = (owed, debt);
        ready(Ok(Review::Later))
    }

    /// Does the cleanup. It is called until it succeeds, so it must be safe to repeat.
    fn pay(
        &self,
        owed: &Self::Owed,
        debt: &Debt<Self::Owed>,
        claim: &Claim,
    ) -> impl Future<Output = Result<Payment, Failure>> + Send;
}

/// What has become of a debt's owner. A cache miss or an API error never counts as gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It is being deleted, and a finalizer holds it.
    Deleting,
    /// It is in the operator's own namespace, which is being deleted, and the operator is exiting.
    /// Kubernetes removes pods first, so this is the last chance to pay.
    Doomed,
    /// It no longer exists.
    Gone,
}

/// The answer to [`Payer::is_due`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// Ask again when the owner changes, at [`Ledger::wake`](crate::Ledger::wake), or in some minutes.
    No,
    /// Ask again in a second. The operator does not exit meanwhile, up to `--shutdown-timeout`.
    Soon,
    /// It is due.
    Yes,
}

/// The answer to [`Payer::review`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Review {
    /// Begin the payment.
    Pay,
    /// Wait for a person, for this reason.
    Hold(String),
    /// Leave what is owed where it is and go on listing it, for this reason.
    Retain(String),
    /// Close it unpaid, for this reason.
    Void(String),
    /// The review needs more time. Ask again in a second.
    Later,
}

/// The answer to [`Payer::pay`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Payment {
    /// All is cleaned up.
    Done,
    /// There is nothing left to clean, for this reason.
    Moot(String),
    /// This try failed before it destroyed anything. Unless an earlier one may have, the debt is due
    /// again, and can once more be held or voided.
    Untouched(Failure),
    /// The thing turns out to be in use, so the rest is left to a person, for this reason.
    Hold(String),
    /// Something else is doing the work. Ask again in a second.
    Underway,
}

/// The right to pay a debt, for a limited time.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(super) until: Instant,
}

impl Claim {
    /// Fails once another process may have taken the payment over, finished it, and let the thing be
    /// used again. Call it before each step that destroys something.
    pub fn check(&self) -> Result<(), Failure> {
        if Instant::now() < self.until {
            Ok(())
        } else {
            Err(Failure::temporary("the cleanup ran out of time"))
        }
    }
}

/// A payer that only calls a function, once the owner is gone.
pub(super) struct Function<F, T>(pub(super) F, pub(super) std::marker::PhantomData<fn(T)>);

impl<T, F, Fut> Payer for Function<F, T>
where
    T: Owed,
    F: Fn(T) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<(), Failure>> + Send,
{
    type Owed = T;

    async fn pay(&self, owed: &T, _: &Debt<T>, _: &Claim) -> Result<Payment, Failure> {
        (self.0)(owed.clone()).await.map(|()| Payment::Done)
    }
}
