//! Works on one debt: does what its state calls for, and stores the state that follows.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::{POLL, Settler};
use crate::failure::Retry;
use crate::isolated::{Isolated, Panic};
use crate::ledger::machine::{Claiming, NextStep, Own, State, StepResult};
use crate::{
    ApiError, Claim, Debt, Due, Failure, Fate, Kind, Next, Payer, Payment, Review, Standing,
    StopReason, Uid,
};

/// The timeout for a call to the payer. It is shorter than a claim, by a margin for clock skew.
const CALL_DEADLINE: Duration = Duration::from_secs(25);
const NOTES_KEPT: usize = 100;

impl<K: Kind, P: Payer> Settler<K, P> {
    pub(super) async fn work(&self, name: &str) -> Result<Next, ApiError> {
        let Some(mut debt) = self.ledger.named(name) else {
            self.report_unreadable(name);
            return Ok(Next::Idle);
        };
        // Kinds may share a ledger, and an owner of another kind would never be found among ours.
        if debt.owner().kind != self.owners.kind() {
            return Ok(Next::Idle);
        }
        if self.was_deleted_by_hand(&debt).await? {
            tracing::warn!(
                "the debt's Secret was deleted, so {} will not be cleaned up",
                debt.summary()
            );
            self.ledger.0.unsaved.lock().remove(name);
            return Ok(Next::Idle);
        }
        if let (Some(held), Some(recorded)) =
            (debt.record.state.when_foreign(Timestamp::now()), debt.installation())
            && self.ledger.installation().await? != recorded
        {
            debt = self.advance(&debt, held).await?;
        }
        loop {
            let stage = debt.record.state.stage();
            let (step_result, pause) = match stage {
                NextStep::Checking => self.check(&debt).await,
                NextStep::Reviewing => self.review(&debt).await,
                NextStep::Paying => match self.claim(&mut debt).await? {
                    Ok(claim) => self.pay(&debt, claim).await,
                    Err(wait) => return Ok(Next::After(wait)),
                },
                NextStep::Resting if debt.record.state.may_be_revisited() => {
                    self.revisit(&debt).await
                }
                NextStep::Resting => return self.rest(&debt).await,
                NextStep::Removing => return self.remove(&debt).await,
            };
            // On exit a failure gets a few quick tries, however long a pause it asks for.
            let is_exiting = self.ledger.0.term.stop_reason() == Some(StopReason::Exiting);
            let has_failed = matches!(
                step_result,
                StepResult::Failed(_) | StepResult::Paid(Payment::Untouched(_))
            );
            let is_last_chance = is_exiting && has_failed;
            let pause = if is_last_chance { Next::Retry { within: None } } else { pause };
            let retention = self.ledger.0.term.shared().config.cleanup_retention;
            let next = debt.record.state.after(step_result, retention, Timestamp::now());
            if next != debt.record.state {
                debt = self.advance(&debt, next).await?;
            }
            if debt.record.state.stage() == stage || (has_failed && !debt.record.state.is_final()) {
                return if pause == Next::Idle { self.rest(&debt).await } else { Ok(pause) };
            }
        }
    }

    async fn advance(&self, debt: &Debt<P::Owed>, state: State) -> Result<Debt<P::Owed>, ApiError> {
        let (began, before) = (Instant::now(), debt.record.state.clone());
        let debt = self.ledger.commit(debt, state).await?;
        match debt.record.state {
            State::Paying { until, .. } if !matches!(before, State::Paying { until: was, .. } if was == until) =>
            {
                self.memo(debt.name(), |memo| {
                    memo.claim = Some((until, Claim { until: began + CALL_DEADLINE }))
                });
            }
            _ => {}
        }
        let (owner, what, note) = (debt.owner(), debt.summary(), debt.note().unwrap_or_default());
        match debt.standing() {
            Standing::Failing if before.note() != debt.note() => {
                tracing::warn!(%owner, "cannot clean up {what} yet: {note}")
            }
            Standing::Held => {
                tracing::warn!(%owner, "keeping {what} until a person decides: {note}")
            }
            Standing::Retained => tracing::info!(%owner, "retaining {what}: {note}"),
            Standing::Abandoned => {
                tracing::error!(%owner, "giving up on {what}: {note}");
                self.prune_notes().await;
            }
            _ => {}
        }
        Ok(debt)
    }

    async fn check(&self, debt: &Debt<P::Owed>) -> (StepResult, Next) {
        let check = async {
            let Some(fate) = self.fate(debt).await? else { return Ok((Due::No, false)) };
            let due = self
                .ask(debt, move |payer, owed, debt| async move {
                    payer.is_due(&owed, &debt, fate).await
                })
                .await?;
            if matches!(due, Due::No | Due::Soon) {
                tracing::debug!(owner = %debt.owner(), ?fate, "the debt is not due yet");
            }
            let is_foreign = match (due, debt.installation()) {
                (Due::Yes, Some(recorded)) => self.ledger.installation().await? != recorded,
                _ => false,
            };
            Ok((due, is_foreign))
        };
        match check.await {
            Ok((due, is_foreign)) => (
                StepResult::Checked { due, is_foreign },
                if due == Due::Soon { Next::After(POLL) } else { Next::Idle },
            ),
            Err(failure) => failed(failure),
        }
    }

    /// Finds out what has become of a debt's owner. Returns `None` while it exists and is not terminating.
    async fn fate(&self, debt: &Debt<P::Owed>) -> Result<Option<Fate>, Failure> {
        let (owner, uid) = (debt.owner(), Uid::from(debt.owner().uid.as_str()));
        if self.seen_deleted.lock().contains(&uid) {
            return Ok(Some(Fate::Gone));
        }
        let is_namespace_terminating =
            self.ledger.0.is_namespace_terminating.load(Ordering::Relaxed)
                && owner.namespace.as_ref() == Some(&self.ledger.0.term.shared().namespace);
        let found = match self.owners.get(&uid) {
            Some(cached) => Some(cached),
            None => {
                self.owners.read_with_proof(owner.namespace.as_deref(), &owner.name).await.map_err(
                    |error| {
                        Failure::temporary(format_args!(
                            "cannot tell whether {owner} still exists: {error}"
                        ))
                    },
                )?
            }
        };
        Ok(match found.filter(|found| *found.uid() == uid) {
            None => Some(Fate::Gone),
            Some(_) if is_namespace_terminating => Some(Fate::Doomed),
            Some(found) => found.is_deleting().then_some(Fate::Deleting),
        })
    }

    async fn review(&self, debt: &Debt<P::Owed>) -> (StepResult, Next) {
        let review = self
            .ask(debt, |payer, owed, debt| async move { payer.review(&owed, &debt).await })
            .await;
        // A leader that was frozen has reviewed with stale caches, so its answer is discarded.
        if !self.ledger.0.term.may_settle() {
            return failed(Failure::temporary("this replica is no longer the leader"));
        }
        review.map_or_else(failed, |review| {
            let next = if review == Review::Later { Next::After(POLL) } else { Next::Idle };
            (StepResult::Reviewed(review), next)
        })
    }

    /// Asks the payer again about a held or retained debt. A failure changes nothing, and the next
    /// resync retries.
    async fn revisit(&self, debt: &Debt<P::Owed>) -> (StepResult, Next) {
        let review =
            self.ask(debt, |payer, owed, debt| async move { payer.revisit(&owed, &debt).await });
        (StepResult::Reviewed(review.await.unwrap_or(Review::Later)), Next::Idle)
    }

    /// Makes sure that the payment is ours, or says how long someone else's claim still runs.
    async fn claim(&self, debt: &mut Debt<P::Owed>) -> Result<Result<Claim, Duration>, ApiError> {
        let State::Paying { until, .. } = debt.record.state else { return Ok(Err(POLL)) };
        let memo = self.memo(debt.name(), |memo| *memo);
        let own = memo.claim.filter(|(claimed, _)| *claimed == until).map(|(_, claim)| Own {
            has_time_left: claim.until > Instant::now() + CALL_DEADLINE * 4 / 5,
            may_have_destroyed: memo.may_have_destroyed,
        });
        match debt.record.state.claim(own, Timestamp::now()) {
            Claiming::Stands => {}
            Claiming::Wait(left) => return Ok(Err(left + POLL)),
            Claiming::Store(state) => *debt = self.advance(debt, state).await?,
        }
        Ok(self.memo(debt.name(), |memo| memo.claim).map(|(_, claim)| claim).ok_or(POLL))
    }

    async fn pay(&self, debt: &Debt<P::Owed>, claim: Claim) -> (StepResult, Next) {
        // Set before the call, since the call can be cancelled halfway.
        self.memo(debt.name(), |memo| memo.may_have_destroyed = true);
        let payment = self.ask(debt, move |payer, owed, debt| async move {
            claim.check()?;
            payer.pay(&owed, &debt, &claim).await
        });
        let (step_result, next) = payment.await.map_or_else(failed, |payment| match &payment {
            Payment::Untouched(failure) => {
                (StepResult::Paid(payment.clone()), failed(failure.clone()).1)
            }
            _ => (StepResult::Paid(payment), Next::After(POLL)),
        });
        self.memo(debt.name(), |memo| memo.may_have_destroyed = step_result.may_have_destroyed());
        (step_result, next)
    }

    /// Stores a debt that needs no other work, if it is only in memory.
    async fn rest(&self, debt: &Debt<P::Owed>) -> Result<Next, ApiError> {
        if !debt.record.state.is_open() {
            self.forget_deletion(debt);
        }
        if self.ledger.0.unsaved.lock().contains_key(debt.name()) {
            match self.ledger.write(debt).await {
                Err(error) if error.is_denial() && self.ledger.0.term.stop_reason().is_some() => {}
                written => drop(written?),
            }
        }
        Ok(Next::Idle)
    }

    async fn remove(&self, debt: &Debt<P::Owed>) -> Result<Next, ApiError> {
        let owner = Uid::from(debt.owner().uid.as_str());
        let secret = self.ledger.secret(&owner, debt.name());
        if secret.as_ref().is_some_and(|secret| self.ledger.0.secrets.was_deleted(secret)) {
            return Ok(Next::Idle);
        }
        tracing::info!(owner = %debt.owner(), "closed the debt for {}: {}", debt.summary(), debt.note().unwrap_or_default());
        self.forget_deletion(debt);
        match secret {
            // If the delete is denied, memory goes on saying that the debt is closed.
            Some(secret) => self
                .ledger
                .0
                .secrets
                .delete(&secret)
                .await
                .or_else(|it| if it.is_denial() { Ok(()) } else { Err(it) })?,
            None => drop(self.ledger.0.unsaved.lock().remove(debt.name())),
        }
        Ok(Next::Idle)
    }

    /// Forgets that the debt's owner was seen to be deleted, once none of its debts needs that proof.
    fn forget_deletion(&self, debt: &Debt<P::Owed>) {
        let owner = Uid::from(debt.owner().uid.as_str());
        if !self.ledger.debts_of(&owner).iter().any(|debt| debt.record.state.is_open()) {
            self.seen_deleted.lock().remove(&owner);
        }
    }

    /// Whether a person deleted the Secret of a due or held debt, which forgives it. Secrets that
    /// are deleted with their namespace do not count: that happens just when their debts fall due.
    async fn was_deleted_by_hand(&self, debt: &Debt<P::Owed>) -> Result<bool, ApiError> {
        let vanished = self.ledger.0.unsaved.lock().get(debt.name()).is_some_and(|it| it.vanished);
        if !vanished || debt.record.state.is_final() {
            return Ok(false);
        }
        match self.ledger.0.book.is_terminating().await {
            Ok(false) => Ok(!debt.record.state.is_open()),
            Err(error) if !error.is_denial() => Err(error),
            _ => Ok(false),
        }
    }

    async fn prune_notes(&self) {
        let (secrets, book) = (&self.ledger.0.secrets, &self.ledger.0.book);
        let label = book.standing_label();
        let abandoned_at = |secret: &crate::Object<_>| {
            let standing = secret.meta().labels.as_ref()?.get(&label)?;
            let debt =
                (standing == Standing::Abandoned.as_str()).then(|| book.decode(secret).ok())??;
            (debt.standing() == Standing::Abandoned).then(|| debt.since())
        };
        let mut notes: Vec<_> = secrets
            .all()
            .into_iter()
            .filter_map(|secret| Some((abandoned_at(&secret)?, secret)))
            .collect();
        notes.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
        for (_, secret) in notes.iter().skip(NOTES_KEPT) {
            if let Err(error) = secrets.delete(secret).await {
                tracing::warn!(%error, "cannot delete the Secret of an old abandoned debt");
            }
        }
    }

    fn report_unreadable(&self, name: &str) {
        let book = &self.ledger.0.book;
        let secret = book.owner_in(name).and_then(|owner| self.ledger.secret(&owner, name));
        if let Some(Err(unreadable)) = secret.map(|secret| book.decode(&secret)) {
            tracing::warn!("{unreadable}; it is left alone");
        }
    }

    /// Calls the payer, isolated and under a deadline.
    async fn ask<A, Fut>(
        &self,
        debt: &Debt<P::Owed>,
        question: impl FnOnce(Arc<P>, P::Owed, Debt<P::Owed>) -> Fut,
    ) -> Result<A, Failure>
    where
        A: Send + 'static,
        Fut: Future<Output = Result<A, Failure>> + Send + 'static,
    {
        let owed = debt
            .owed()
            .cloned()
            .ok_or_else(|| Failure::permanent("what was owed has been erased"))?;
        let mut call = Isolated::new(
            question(self.payer.clone(), owed, debt.clone()).in_current_span().boxed(),
        );
        match timeout(CALL_DEADLINE, call.finish()).await {
            Ok(Ok(answer)) => answer,
            Ok(Err(Panic(message))) => {
                Err(Failure::temporary(format_args!("the payer panicked: {message}")))
            }
            Err(_) => {
                Err(Failure::temporary(format_args!("it did not finish within {CALL_DEADLINE:?}")))
            }
        }
    }
}

fn failed(failure: Failure) -> (StepResult, Next) {
    let next = if let Retry::After(pause) = failure.retry {
        Next::After(pause)
    } else {
        Next::Retry { within: None }
    };
    (StepResult::Failed(failure), next)
}

#[cfg(test)]
mod tests;
