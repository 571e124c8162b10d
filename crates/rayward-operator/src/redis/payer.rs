//! Answers the ledger's three questions: is it due, is it safe, and is it paid.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod as WholePod;
use kube::api::ListParams;
use kube_lifecycle::{Claim, Debt, Due, Failure, Fate, Payer, Payment, Review};
use rayward_api::keys;
use rayward_plan::Pod;
use rayward_plan::redis::{DebtView, Heads, Storage, Verdict};
use serde::Deserialize;
use serde_json::Value;

use super::direct::Obstacle;
use super::job::Found;
use super::{Redis, RedisKeys};
use crate::DOMAIN;
use crate::live::Live;

const FOREGROUND_LAG: SignedDuration = SignedDuration::from_secs(10);
const WENT_WITH_NAMESPACE: &str =
    "its Redis went with the cluster's namespace; any data on a retained volume is still there";

pub(super) struct Settlement(pub(super) Arc<Redis>);

impl Payer for Settlement {
    type Owed = RedisKeys;

    async fn is_due(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
        fate: Fate,
    ) -> Result<Due, Failure> {
        let redis = &self.0;
        let cluster = redis.clusters.get(&debt.owner().uid.as_str().into());
        let is_held_by = |finalizer: &str| {
            cluster.as_ref().is_some_and(|it| {
                it.meta().finalizers.iter().flatten().any(|name| name == finalizer)
            })
        };
        let waits_for_us = is_held_by(&format!("{DOMAIN}/cleanup"));
        let view = redis.view(debt, storage);
        if view.storage.keep && !storage.keep {
            // The annotation came too late for the controller, and must outlast this process.
            redis.ledger.amend(debt, RedisKeys(view.storage)).await?;
            return Ok(Due::Soon);
        }
        if fate == Fate::Deleting && !waits_for_us && !is_held_by("foregroundDeletion") {
            return Ok(Due::No);
        }
        match redis.heads(&view).await? {
            Heads::Staying => return Ok(Due::No),
            Heads::Going => return Ok(Due::Soon),
            // A foreground deletion usually ends a moment after its head.
            Heads::Gone if fate == Fate::Deleting && !waits_for_us => {
                let is_recent = |at| Timestamp::now().duration_since(at) < FOREGROUND_LAG;
                return Ok(if view.head_deleted.is_some_and(is_recent) {
                    Due::Soon
                } else {
                    Due::No
                });
            }
            Heads::Gone => {}
        }
        redis.check_users_are_known(debt, storage)?;
        let gathered = redis.gather(&storage.storage_namespace, redis.ledger.doomed_namespace());
        let scene = gathered.scene();
        if !scene.is_due(&view) {
            scene
                .silent_users(&view)
                .for_each(|user| redis.trigger.wake(&user.uid.as_str().into()));
            return Ok(Due::No);
        }
        Ok(Due::Yes { witnessed: fate == Fate::Doomed || view.is_witnessed(scene.now) })
    }

    async fn review(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
    ) -> Result<Review, Failure> {
        let (redis, view) = (&self.0, self.0.view(debt, storage));
        redis.check_users_are_known(debt, storage)?;
        let verdict = redis
            .gather(&storage.storage_namespace, redis.ledger.doomed_namespace())
            .scene()
            .review(&view, redis.options.mode);
        if redis.went_with_namespace(storage).await {
            return Ok(Review::Void(WENT_WITH_NAMESPACE.to_owned()));
        }
        if storage.is_pinned(&view.uid) {
            redis.wake_debts(|_, other| other.storage_namespace == storage.storage_namespace);
        }
        match verdict {
            Verdict::Void(note) => {
                // `sweep` must learn that the data is wanted.
                if view.storage.keep && redis.mark(debt.owner(), &view.storage).await.is_err() {
                    tracing::info!("cannot note in Redis that the data is to be kept");
                }
                Ok(Review::Void(note))
            }
            Verdict::Defer => {
                Err(Failure::temporary("another debt for the same storage namespace is being paid"))
            }
            Verdict::Hold(reason) => {
                Ok(redis.close_if_empty(debt, storage).await.unwrap_or(Review::Hold(reason)))
            }
            Verdict::Pay => redis.check_route(debt, storage).await.map(|()| Review::Pay),
        }
    }

    async fn pay(
        &self,
        RedisKeys(storage): &RedisKeys,
        debt: &Debt<RedisKeys>,
        claim: &Claim,
    ) -> Result<Payment, Failure> {
        let redis = &self.0;
        redis.check_users_are_known(debt, storage)?;
        if redis.went_with_namespace(storage).await {
            return Ok(Payment::Moot(WENT_WITH_NAMESPACE.to_owned()));
        }
        let failed_job = match redis.find_job(debt, storage).await? {
            Some(Found::Underway(job)) => return redis.give_order(&job, debt, storage).await,
            Some(Found::Finished(job, payment)) => {
                redis.remove_job(&job).await;
                return Ok(payment);
            }
            Some(Found::Failed(outcome)) => Some(outcome),
            None => None,
        };
        // No head is admitted during a payment, but one can be made by hand or by another operator.
        let gathered = redis.gather(&storage.storage_namespace, None);
        if gathered.scene().running_head(&redis.view(debt, storage)).is_some() {
            return Ok(Payment::Hold("a head has started on the storage namespace".to_owned()));
        }
        match (redis.connect(debt.owner(), storage).await, failed_job) {
            (Ok(store), _) => redis.erase(store, debt, storage, claim).await,
            (Err(_), Some(outcome)) => outcome,
            (Err(Obstacle::NotFromHere(why)), None) => {
                match redis.check_job_is_possible(storage, &why).await {
                    Ok(()) => redis.start_job(debt, storage).await,
                    Err(failure) => Ok(Payment::Untouched(failure)),
                }
            }
            (Err(refusal), None) => Ok(Payment::Untouched(refusal.into())),
        }
    }
}

impl Redis {
    /// Believes that the heads are gone only on the server's word, by a list or by a watch.
    pub(super) async fn heads(&self, debt: &DebtView) -> Result<Heads, Failure> {
        if self.starting.has(&debt.uid.as_str().into()) {
            return Ok(Heads::Going);
        }
        let now = Timestamp::now();
        let cached =
            self.pods.group(Some(&debt.storage.namespace), &debt.name).await.unwrap_or_default();
        let by_cache = debt.heads(cached.iter().filter_map(|pod| pod.body().ok()), now);
        if by_cache != Heads::Gone {
            return Ok(by_cache);
        }
        match self.live_heads(&debt.storage.namespace, &debt.name).await {
            Ok(pods) => {
                Ok(debt
                    .heads(&pods.iter().map(Pod::deserialize).collect::<Result<Vec<_>, _>>()?, now))
            }
            // A watch goes on delivering after the rights that opened it are gone.
            Err(error)
                if error.is_denial()
                    && (debt.head_deleted.is_some()
                        || debt.has_lost_head(
                            cached.iter().filter_map(|pod| pod.body().ok()),
                            now,
                        )) =>
            {
                Ok(Heads::Gone)
            }
            Err(error) => Err(Failure::temporary(format_args!(
                "cannot tell whether the head is gone: {error}"
            ))),
        }
    }

    pub(super) async fn live_heads(
        &self,
        namespace: &str,
        cluster: &str,
    ) -> Result<Vec<Value>, kube_lifecycle::ApiError> {
        let params = ListParams::default().labels(&format!(
            "{}={cluster},{}=head",
            keys::CLUSTER,
            keys::NODE_TYPE
        ));
        Live::of::<WholePod>(&self.client, Some(namespace)).list(&params).await
    }

    /// Caches that have yet to be filled would show a pinned storage namespace as unused.
    fn check_users_are_known(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<(), Failure> {
        let are_unknown = self.clusters.is_unread() || self.pods.is_unread();
        if are_unknown && storage.is_pinned(&debt.owner().uid) {
            return Err(Failure::temporary(
                "cannot yet list the clusters and heads that may use the storage namespace",
            ));
        }
        Ok(())
    }

    async fn went_with_namespace(&self, storage: &Storage) -> bool {
        storage.is_beside_cluster() && self.has_lost_namespace(storage).await == Ok(true)
    }

    /// A debt for no keys is not worth a person's time.
    async fn close_if_empty(&self, debt: &Debt<RedisKeys>, storage: &Storage) -> Option<Review> {
        if self.options.mode == rayward_plan::redis::Mode::Off {
            return None;
        }
        let mut store = self.connect(debt.owner(), storage).await.ok()?;
        if store.has_keys(&storage.storage_namespace).await.ok()? {
            return None;
        }
        store.unmark(&self.marker(debt.owner(), storage).await.ok()?).await.ok()?;
        Some(Review::Void("there are no keys".to_owned()))
    }

    /// Fails when no payment could begin, so that the debt stays one that can be held or voided.
    async fn check_route(&self, debt: &Debt<RedisKeys>, storage: &Storage) -> Result<(), Failure> {
        let why = match self.connect(debt.owner(), storage).await {
            Ok(_) => return Ok(()),
            Err(Obstacle::NotFromHere(why)) => why,
            Err(refusal) => return Err(refusal.into()),
        };
        self.check_job_is_possible(storage, &why).await?;
        match self.find_job(debt, storage).await? {
            Some(Found::Failed(Err(failure) | Ok(Payment::Untouched(failure)))) => {
                Err(Failure::temporary(format_args!("{why}. {failure}")))
            }
            _ => Ok(()),
        }
    }
}
