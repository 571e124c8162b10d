//! Answers the ledger's questions about a debt: is it due, may it be paid, and is it paid.

use std::sync::Arc;
use std::time::Duration;

use kube_lifecycle::{Claim, Debt, Due, Failure, Fate, Payer, Payment, Review, Standing};
use rayward_api::keys;
use rayward_plan::redis::{Request, Storage};

use super::RedisCleanup;
use super::facts::Servers;
use crate::rules::condition::Obstacle;
use crate::rules::location::Route;
use crate::rules::payment::{self, Circumstances, Deletion};
use crate::rules::{Heads, Policy};
use crate::{JobState, Outcome, RedisKeys};

/// A foreground deletion usually ends within this time of its head's.
const FOREGROUND_LAG: Duration = Duration::from_secs(10);
const WENT_WITH_NAMESPACE: &str = "its Redis was deleted with the cluster's namespace; any data on a retained volume is still there";
const DOUBTFUL: &str = "the cluster's namespace is gone or may have been created again, so its address may now \
    lead to someone else's Redis, and where it led is not known; use `rayward sweep` on the right one, and forgive this debt";

pub(super) struct RedisPayer(pub(super) Arc<RedisCleanup>);

impl Payer for RedisPayer {
    type Owed = RedisKeys;

    async fn is_due(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
        fate: Fate,
    ) -> Result<Due, Failure> {
        let (cleanup, owner) = (&self.0, debt.owner());
        match cleanup.last_seen.request_of(owner).await? {
            Some(request) if request != storage.request() && !storage.keep => {
                return cleanup.amend(debt, storage, request).await.map(|()| Due::Soon);
            }
            _ => {}
        }
        let deletion = cleanup.deletion(debt, fate);
        let heads = if deletion == Deletion::HeldUp {
            Heads::Staying
        } else {
            cleanup.heads(owner).await?
        };
        let facts = cleanup.facts(debt, storage);
        let mut servers = Servers::new();
        if heads == Heads::Gone {
            // Other clusters' reviews go by what this debt says, while it waits for them.
            if !storage.keep && cleanup.is_kept(debt, storage).await? {
                return cleanup.amend(debt, storage, Request::Keep).await.map(|()| Due::Soon);
            }
            cleanup.check_users_are_known()?;
            if facts.policy == Policy::Erase {
                servers = cleanup.compare_servers(storage).await;
            }
        }
        // A cluster that still exists well after its head is gone is waiting for some other
        // finalizer or dependent.
        let has_lingered = heads == Heads::Gone
            && cleanup.since_head_went(owner).is_none_or(|it| it > FOREGROUND_LAG);
        let deletion = if deletion == Deletion::AboutToEnd && has_lingered {
            Deletion::HeldUp
        } else {
            deletion
        };
        Ok(payment::falls_due(&facts, deletion, heads, &cleanup.inventory(storage, &servers)))
    }

    async fn review(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
    ) -> Result<Review, Failure> {
        let cleanup = &self.0;
        if !storage.keep && !debt.is_approved() && cleanup.is_kept(debt, storage).await? {
            return cleanup.amend(debt, storage, Request::Keep).await.map(|()| Review::Later);
        }
        cleanup.check_users_are_known()?;
        let route = cleanup.route(storage).await?;
        if route == Route::Gone {
            return Ok(Review::Void(WENT_WITH_NAMESPACE.to_owned()));
        }
        let servers = cleanup.compare_servers(storage).await;
        let (facts, inventory) =
            (cleanup.facts(debt, storage), cleanup.inventory(storage, &servers));
        let circumstances = Circumstances {
            mode: cleanup.options.mode,
            is_pinned: storage.is_pinned(&debt.owner().uid),
            is_recovered: storage.recovered,
        };
        match payment::review(&facts, &inventory, circumstances) {
            Review::Pay if route == Route::Doubtful => Ok(Review::Hold(DOUBTFUL.to_owned())),
            Review::Pay => cleanup.prepare_payment(debt, storage, route).await,
            Review::Void(note) if !storage.keep => Ok(Review::Void(note)),
            review => Ok(match cleanup.close_if_empty(debt, storage, route).await {
                Some(review) => review,
                None => cleanup.mark_keep(debt, storage, review).await,
            }),
        }
    }

    async fn revisit(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
    ) -> Result<Review, Failure> {
        let cleanup = &self.0;
        // A debt from a backup stays held, since its cluster may be alive elsewhere.
        let is_foreign = debt.installation() != Some(&cleanup.ledger.installation().await?);
        if !is_foreign && cleanup.route(storage).await? == Route::Gone {
            return Ok(Review::Void(WENT_WITH_NAMESPACE.to_owned()));
        }
        let servers = cleanup.compare_servers(storage).await;
        let (facts, inventory) =
            (cleanup.facts(debt, storage), cleanup.inventory(storage, &servers));
        if !is_foreign && debt.standing() == Standing::Retained {
            let older = payment::superseded(&facts, &inventory).map(|it| it.name.as_str());
            cleanup
                .close(storage, older.collect(), "a later cluster's debt lists the same keys")
                .await;
        }
        let review =
            payment::review_if_kept(&facts, &inventory, storage.is_pinned(&debt.owner().uid));
        Ok(match review {
            Some(review @ Review::Void(_)) if !is_foreign => {
                cleanup.mark_keep(debt, storage, review).await
            }
            Some(Review::Retain(_)) if is_foreign => Review::Later,
            review => review.unwrap_or(Review::Later),
        })
    }

    async fn pay(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
        claim: &Claim,
    ) -> Result<Payment, Failure> {
        let cleanup = &self.0;
        let failed_job = match cleanup.poll_job(debt, storage).await? {
            Some(JobState { job, outcome: None }) => {
                return cleanup.create_order(&job, debt, storage).await;
            }
            Some(JobState {
                job,
                outcome: Some(outcome @ (Outcome::Erased | Outcome::InUse(_))),
            }) => {
                cleanup.job(debt, storage).remove(&job).await;
                return cleanup.conclude(debt, storage, outcome).await;
            }
            // A Job that failed stays for a while, and no other is made until it has gone.
            Some(JobState { outcome, .. }) => outcome,
            None => None,
        };
        // Whatever fails before the eraser's first write has deleted nothing.
        let route = match cleanup.check_users_are_known().and(cleanup.route(storage).await) {
            Ok(Route::Gone) => return Ok(Payment::Moot(WENT_WITH_NAMESPACE.to_owned())),
            Ok(Route::Doubtful) => return Ok(Payment::Hold(DOUBTFUL.to_owned())),
            Ok(route) => route,
            Err(failure) => return Ok(Payment::Untouched(failure)),
        };
        let servers = cleanup.compare_servers(storage).await;
        // No head is admitted during a payment, but one can be made by hand or by another operator.
        let find_head = || {
            let has_head = cleanup.inventory(storage, &servers).running_heads().next().is_some();
            has_head.then(|| "a head has started on the storage namespace".to_owned())
        };
        if let Some(reason) = find_head() {
            return Ok(Payment::Hold(reason));
        }
        let outcome = match (cleanup.find_keys(debt, storage, route).await, failed_job) {
            (Ok(None), _) => return Ok(Payment::Underway),
            (Ok(Some((mut store, search))), _) => {
                cleanup
                    .erase(&mut store, &search, (debt, storage), claim, async { find_head() })
                    .await
            }
            (Err(_), Some(outcome)) => outcome,
            (Err(Obstacle::NotFromHere(_)), None) if route == Route::AddressOrGone => {
                return Ok(Payment::Moot(WENT_WITH_NAMESPACE.to_owned()));
            }
            (Err(Obstacle::NotFromHere(why)), None) => {
                return cleanup.start_job(debt, storage, &why).await;
            }
            (Err(Obstacle::Refused(why)), None) => Outcome::Untouched(why),
        };
        cleanup.conclude(debt, storage, outcome).await
    }
}

impl RedisCleanup {
    /// Whether the cluster or its parent is annotated `keep`. That counts until the payment begins.
    async fn is_kept(&self, debt: &Debt<RedisKeys>, storage: &Storage) -> Result<bool, Failure> {
        if self.last_seen.request_of(debt.owner()).await? == Some(Request::Keep) {
            return Ok(true);
        }
        let Some(parent) = &storage.parent else { return Ok(false) };
        self.last_seen.is_kept_by(parent, &storage.namespace).await
    }

    /// Stores an annotation that came too late for a reconcile, so that it outlasts this process.
    async fn amend(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        request: Request,
    ) -> Result<(), Failure> {
        Ok(self.ledger.amend(debt, RedisKeys(storage.clone().with_request(request))).await?)
    }

    fn deletion(&self, debt: &Debt<RedisKeys>, fate: Fate) -> Deletion {
        let cluster = self.clusters.get(&debt.owner().uid.as_str().into());
        let has = |name: &str| {
            cluster.iter().flat_map(|it| it.meta().finalizers.iter().flatten()).any(|it| it == name)
        };
        if fate != Fate::Deleting || has(keys::CLEANUP_FINALIZER) {
            Deletion::Done
        } else if has("foregroundDeletion") {
            Deletion::AboutToEnd
        } else {
            Deletion::HeldUp
        }
    }

    /// Returns [`Review::Pay`] once the keys have been found, or a Job could find them. Until then
    /// the debt can still be closed unpaid, so it blocks no new head for long.
    async fn prepare_payment(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        route: Route,
    ) -> Result<Review, Failure> {
        let why = match self.find_keys(debt, storage, route).await {
            Ok(None) => return Ok(Review::Later),
            Ok(Some((_, search))) => {
                self.searches.lock().insert(debt.name().to_owned(), search);
                return Ok(Review::Pay);
            }
            Err(Obstacle::NotFromHere(_)) if route == Route::AddressOrGone => {
                return Ok(Review::Void(WENT_WITH_NAMESPACE.to_owned()));
            }
            Err(Obstacle::NotFromHere(why)) => why,
            Err(obstacle) => return Err(obstacle.into()),
        };
        self.check_job_is_possible(storage, &why).await?;
        match self.poll_job(debt, storage).await?.and_then(|state| state.outcome) {
            Some(Outcome::Untouched(failure) | Outcome::Interrupted(failure)) => {
                Err(Failure::temporary(format_args!("{why}. {failure}")))
            }
            _ => Ok(Review::Pay),
        }
    }

    /// Tells the ledger how a try ended.
    async fn conclude(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        outcome: Outcome,
    ) -> Result<Payment, Failure> {
        match outcome {
            Outcome::Erased => {
                let (facts, inventory) =
                    (self.facts(debt, storage), self.inventory(storage, &Servers::new()));
                let kept_debts_for_same_keys =
                    payment::kept_debts_for_same_keys(&facts, &inventory)
                        .map(|it| it.name.as_str());
                self.close(
                    storage,
                    kept_debts_for_same_keys.collect(),
                    "its keys were erased with another cluster's",
                )
                .await;
                Ok(Payment::Done)
            }
            Outcome::InUse(reason) => Ok(Payment::Hold(reason)),
            Outcome::Untouched(why) => Ok(Payment::Untouched(Failure::temporary(why))),
            Outcome::Interrupted(why) => Err(Failure::temporary(why)),
        }
    }

    /// Closes other debts for the storage namespace, by their names. One that fails stays listed.
    async fn close(&self, storage: &Storage, names: Vec<&str>, why: &str) {
        if names.is_empty() {
            return;
        }
        for debt in self.ledger.debts_in(&storage.storage_namespace) {
            if names.contains(&debt.name()) && !debt.is_due() {
                drop(self.ledger.void(&debt, why).await);
            }
        }
    }
}
