//! A timer for each cluster with a debt. It keeps the cluster's marker and credentials current, and
//! looks in its Redis for debts that were lost with an earlier ledger.

use std::sync::Arc;
use std::time::Duration;

use kube_lifecycle::{Context, Debt, Failure, Filter, Handler, Handlers, Owner, Schedule, Uid};
use ray_client::redis::{Marker, Store};
use rayward_api::RayCluster;
use rayward_plan::redis::{Request, Storage};

use super::RedisCleanup;
use crate::RedisKeys;
use crate::rules::condition::Obstacle;
use crate::rules::location::Route;
use crate::rules::{Mode, Policy, markers};

const PERIOD: Duration = Duration::from_mins(5);
const FIRST_RETRY: Duration = Duration::from_secs(2);
/// How long a result stays fresh, so that the next tick does not repeat the work.
const FRESH: Duration = Duration::from_mins(4);
/// After this many failures in a row, a Redis that only a Job can reach gives no more warnings.
const MOST_WARNINGS: u32 = 8;
/// The most debts that are recovered from markers for one namespace, since a tenant can write any
/// number of markers.
const MOST_RECOVERED: usize = 200;

pub(super) fn handlers(cleanup: &Arc<RedisCleanup>) -> Handlers<RayCluster, RedisCleanup> {
    let ledger = cleanup.ledger.clone();
    let has_debts =
        Filter::new().when(move |cluster: &RayCluster| !ledger.debts_of(&uid(cluster)).is_empty());
    let refresh = Handler::new("redis-marker", refresh_cluster)
        .optional()
        .backoff(FIRST_RETRY, PERIOD)
        .stopping(Duration::ZERO, Duration::from_millis(500));
    Handlers::with_state(cleanup.clone()).filter(has_debts).timer(Schedule::every(PERIOD), refresh)
}

pub(super) fn uid(cluster: &RayCluster) -> Uid {
    cluster.metadata.uid.as_deref().unwrap_or_default().into()
}

async fn refresh_cluster(context: Context<RayCluster, RedisCleanup>) -> Result<(), Failure> {
    let (cleanup, uid) = (context.state(), uid(&context.object()));
    // The reconcile then reads the credentials again, and reports any failure in the status.
    let is_stale =
        |examined: &mut super::record::LastRead| context.failures() > 0 || examined.age() > FRESH;
    if cleanup.memo(&uid, |memo| memo.examined.take_if(is_stale).is_some()) {
        cleanup.trigger.wake(&uid);
    }
    if matches!(cleanup.options.mode, Mode::Job | Mode::Off) {
        return Ok(());
    }
    // One failed read in the operator's own namespace is worth no warning on a tenant's cluster.
    if cleanup.ledger.installation().await.is_err() && !context.sleep(FIRST_RETRY).await {
        return Ok(());
    }
    let (mut contact, mut outcome) = (Ok(()), Ok(()));
    for debt in cleanup.ledger.debts_of(&uid) {
        let Some(RedisKeys(storage)) = debt.owed() else { continue };
        let is_quiet = cleanup.options.mode == Mode::Auto && context.failures() >= MOST_WARNINGS;
        let failed = |why: Obstacle| {
            Err(Failure::temporary(format_args!(
                "cannot write the marker for {storage}: {}",
                Failure::from(why)
            )))
        };
        match cleanup.connect(storage, Route::Address).await {
            Ok(mut store) => {
                let marked = cleanup.mark(&mut store, debt.owner(), storage).await;
                outcome = outcome.and(marked.or_else(failed));
                contact = contact.and(cleanup.check_erasable(&mut store, &debt, storage).await);
                if let Err(error) = cleanup.recover_debts(&mut store, debt.owner(), storage).await {
                    tracing::debug!("cannot look for lost debts: {}", Failure::from(error));
                }
            }
            Err(obstacle) => {
                // A network that keeps the operator out is a choice, and a Job will pay.
                if !(is_quiet && matches!(obstacle, Obstacle::NotFromHere(_))) {
                    outcome = outcome.and(failed(obstacle.clone()));
                }
                contact = contact.and(Err(obstacle));
            }
        }
    }
    if cleanup.memo(&uid, |memo| memo.contact.replace(contact.clone())) != Some(contact) {
        cleanup.trigger.wake(&uid);
    }
    outcome
}

impl RedisCleanup {
    async fn mark(
        &self,
        store: &mut Store,
        owner: &Owner,
        storage: &Storage,
    ) -> Result<(), Obstacle> {
        let ours = self.marker(owner, storage).await?;
        if storage.headless {
            return Ok(self.take_turn(store, owner, storage).await.map(drop)?);
        }
        store.mark(&ours).await?;
        if storage.is_pinned(&owner.uid) {
            // Remove the markers of earlier clusters whose debts this one has taken over.
            for marker in store.markers_of(&storage.storage_namespace).await? {
                let is_gone = self.is_gone(&marker.namespace, &marker.cluster_uid);
                let is_obsolete =
                    markers::is_obsolete(&marker, &[&ours.installation], is_gone, false);
                if is_obsolete
                    && !marker.erasing
                    && self.ledger.debts_of(&marker.cluster_uid.as_str().into()).is_empty()
                {
                    store.unmark(&marker).await?;
                }
            }
        }
        Ok(())
    }

    /// Fails if the keys are to be erased, and the operator may not do that itself.
    async fn check_erasable(
        &self,
        store: &mut Store,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<(), Obstacle> {
        let with_head = Storage { headless: false, ..storage.clone() };
        match Policy::of(&with_head, &debt.owner().uid, self.options.pinned) {
            Policy::Erase => self.check_may_erase(store, debt.owner(), storage).await,
            Policy::Retain | Policy::Keep => Ok(()),
        }
    }

    /// Records a debt for each marker that an earlier installation left for a cluster that is gone,
    /// and makes the marker ours. So a debt that is then forgiven is not found again.
    async fn recover_debts(
        &self,
        store: &mut Store,
        finder: &Owner,
        storage: &Storage,
    ) -> Result<(), Obstacle> {
        {
            let mut scanned = self.scanned.lock();
            if scanned.get(&storage.server()).is_some_and(|((), age)| age < FRESH) {
                return Ok(());
            }
            scanned.insert(storage.server(), ());
        }
        let ours = self.marker(finder, storage).await?;
        let mut lost = store.markers().await?;
        lost.retain(|marker| {
            let uid = Uid::from(marker.cluster_uid.as_str());
            markers::is_of_lost_ledger(marker, &ours)
                && self.clusters.has_listed(Some(&marker.namespace))
                && self.clusters.get(&uid).is_none()
                && self.ledger.debts_of(&uid).is_empty()
        });
        if lost.is_empty() || self.ledger.is_unread() {
            return Ok(());
        }
        let is_ours = |it: &&RedisKeys| it.0.recovered && it.0.namespace == storage.namespace;
        let recovered = self.ledger.debts().iter().filter_map(Debt::owed).filter(is_ours).count();
        let room = MOST_RECOVERED.saturating_sub(recovered);
        if lost.len() > room {
            tracing::warn!(address = %storage.address, "Redis has more markers of lost debts than are listed; see `rayward sweep`");
        }
        for marker in lost.into_iter().take(room) {
            let owner = Owner::new(
                "RayCluster",
                Some(&marker.namespace),
                &marker.name,
                &marker.cluster_uid,
            );
            let request = if marker.keep { Request::Keep } else { Request::Nothing };
            let storage_namespace = marker.storage_namespace.clone();
            let owed = Storage {
                storage_namespace,
                parent: None,
                headless: false,
                recovered: true,
                ..storage.clone()
            };
            // The marker is changed first, since the debt may be closed and its marker removed at once.
            store
                .mark(&Marker { installation: ours.installation.clone(), ..marker.clone() })
                .await?;
            let recorded = self
                .ledger
                .record_for(owner, &owed.key(), RedisKeys(owed.with_request(request)))
                .await;
            if recorded.is_ok() {
                store.unmark(&marker).await?;
            }
        }
        Ok(())
    }
}
