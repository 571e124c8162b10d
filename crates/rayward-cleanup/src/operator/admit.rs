//! Admits a cluster to a pinned storage namespace. That takes calls to a tenant's Redis, so it runs in
//! a task of its own, and the cluster's reconcile only asks how it went.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kube_lifecycle::{Object, Owner};
use ray_client::redis::{Error, Marker, Store};
use rayward_api::RayCluster;
use rayward_plan::Event;
use rayward_plan::redis::{Cleanup, CleanupReason, Storage};
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::RedisCleanup;
use super::facts::Servers;
use crate::rules::admission::{self, Admission};
use crate::rules::location::Route;
use crate::rules::{DebtProgress, Server};

const REUSED: &str = "a new cluster has taken its storage namespace, so the data stays";
const CHECKING: &str = "checking whether anything is erasing the pinned storage namespace";
/// How long an admission is valid. A cluster that has had no head since, such as a suspended one,
/// is then checked again, since its Redis may have been unreachable the first time.
const VALID_FOR: Duration = Duration::from_secs(30);
/// The timeout for each exchange with Redis. A slower Redis counts as unreachable.
const REDIS_DEADLINE: Duration = Duration::from_secs(10);

/// How far the admission of one cluster has come.
#[derive(Default)]
pub(super) struct Progress {
    is_running: bool,
    last: Option<Attempt>,
}

struct Attempt {
    /// The [`Storage::key`] that it was for.
    key: String,
    ended: Instant,
    /// Whether the storage namespace holds data already, or why the cluster must wait.
    result: Result<bool, Cleanup>,
}

impl RedisCleanup {
    /// Returns the result of the last attempt at admission, and starts another unless that one
    /// admitted the cluster.
    pub(super) fn admit(
        self: &Arc<Self>,
        cluster: &Arc<Object<RayCluster>>,
        storage: Storage,
    ) -> Result<Option<Event>, Cleanup> {
        let (uid, key) = (cluster.uid().clone(), storage.key());
        let stored = cluster.body().ok().and_then(Cleanup::stored_on).map(|(stored, _)| stored);
        let (known, must_start) = self.memo(&uid, |memo| {
            let Progress { is_running, last } = &mut memo.admission;
            let is_valid = |it: &&Attempt| {
                it.key == key && (it.result.is_err() || it.ended.elapsed() < VALID_FOR)
            };
            let known = last.as_ref().filter(is_valid).map(|it| it.result.clone());
            let must_start = !matches!(known, Some(Ok(_))) && !std::mem::replace(is_running, true);
            (known, must_start)
        });
        if let Some(Ok(has_data)) = known {
            return Ok(has_data.then(|| starts_from_data(&storage)));
        }
        if must_start {
            // The debt that the attempt records must not fall due before the attempt has ended.
            let (cleanup, cluster, starting) =
                (self.clone(), cluster.clone(), self.starting_head(&uid));
            let attempt = async move {
                let result = Box::pin(cleanup.try_to_admit(&cluster, storage)).await;
                let is_new_outcome = cleanup.memo(&uid, |memo| {
                    let is_same =
                        memo.admission.last.as_ref().is_some_and(|it| it.result == result);
                    let is_new_outcome = result.is_ok() || !is_same;
                    memo.admission = Progress {
                        is_running: false,
                        last: Some(Attempt { key, ended: Instant::now(), result }),
                    };
                    is_new_outcome
                });
                drop(starting);
                if is_new_outcome {
                    cleanup.trigger.wake(&uid);
                }
            };
            tokio::spawn(attempt.in_current_span());
        }
        let waiting = known.and_then(Result::err).or(stored.filter(|it| it.reason.holds_head()));
        Err(waiting.unwrap_or_else(|| CleanupReason::Checking.because(CHECKING)))
    }

    /// Checks for payments, records the debt, writes the marker, and checks again. A payment that
    /// begins after the writes sees them, and one that began before is seen by the second check.
    async fn try_to_admit(
        &self,
        cluster: &Object<RayCluster>,
        storage: Storage,
    ) -> Result<bool, Cleanup> {
        let (owner, name) = (Owner::of(cluster), storage.storage_namespace.as_str());
        let stored = cluster
            .body()
            .ok()
            .and_then(Cleanup::stored_on)
            .filter(|(it, _)| it.reason.holds_head());
        let waited = stored
            .as_ref()
            .map_or(SignedDuration::ZERO, |(_, since)| Timestamp::now().duration_since(*since));
        let look = |markers: Option<&[Marker]>| {
            let mut inventory = self.inventory(&storage, &Servers::new());
            markers.inspect(|markers| admission::place_by_markers(&mut inventory, markers));
            match admission::admit(&owner.uid, &inventory, markers.unwrap_or_default(), waited) {
                Admission::Wait(cleanup) => Err(cleanup),
                Admission::After { void, hold } => Ok((void, hold, inventory)),
            }
        };

        let mut store = self.connect(&storage, Route::Address).await.ok();
        let markers = ask(&mut store, async |store| store.markers_of(name).await).await;
        // An unreachable Redis blocks the head only if an `erasing` marker was already blocking it.
        if markers.is_none()
            && stored
                .as_ref()
                .is_some_and(|(it, _)| it.reason == CleanupReason::StorageMarkedAsErasing)
        {
            return Err(admission::marked_as_erasing());
        }
        look(markers.as_deref())?;
        // If the debt cannot be written it counts from memory, and the cluster's status says so.
        drop(self.record(cluster, Storage { headless: true, ..storage.clone() }).await);
        let turn =
            ask(&mut store, async |store| self.take_turn(store, &owner, &storage).await).await;
        // Read the debts before the check, so that voiding or holding one that has changed since
        // fails with a conflict.
        let debts = self.ledger.debts_in(name);
        let (void, hold, inventory) = look(turn.as_deref())?;
        for debt in debts {
            let stopped = if void.iter().any(|it| it == debt.name()) {
                self.ledger.void(&debt, REUSED).await
            } else if hold.iter().any(|it| it == debt.name()) {
                self.ledger.hold(&debt, REUSED).await
            } else {
                continue;
            };
            let changed = |_| CleanupReason::Checking.because(CHECKING);
            stopped.map_err(changed)?;
        }
        let is_listed = inventory
            .debts_of_others(&owner.uid)
            .any(|it| it.server == Server::Same && it.stage != DebtProgress::Pending);
        Ok(ask(&mut store, async |store| store.has_state(name).await).await.unwrap_or(is_listed))
    }

    /// Writes the marker of a cluster that has had no head, unless something erases its storage
    /// namespace, and gives the markers as they are afterwards.
    pub(super) async fn take_turn(
        &self,
        store: &mut Store,
        owner: &Owner,
        storage: &Storage,
    ) -> Result<Vec<Marker>, Error> {
        let marking = self.memo(&owner.uid.as_str().into(), |memo| memo.marking.clone());
        let _marking = marking.lock().await;
        let ours = self.marker(owner, storage).await.map_err(|_| Error::Stopped)?;
        let before = store.markers_of(&ours.storage_namespace).await?;
        // The cluster may have been deleted meanwhile, and its own marker may now say `erasing`.
        if before.iter().any(|marker| marker.erasing) {
            return Ok(before);
        }
        store.mark(&ours).await?;
        let after = store.markers_of(&ours.storage_namespace).await?;
        // A new marker would hold up the erasure that the cluster must now wait for. An older one
        // stays, since that erasure will see it and give way.
        let is_new = before.iter().all(|marker| marker.cluster_uid != owner.uid);
        if is_new && admission::is_being_erased(&owner.uid, &after) {
            let _ = store.unmark(&ours).await;
        }
        Ok(after)
    }
}

/// Asks a Redis, or gives `None` if there is no connection or no good answer in time.
async fn ask<T>(
    store: &mut Option<Store>,
    question: impl AsyncFnOnce(&mut Store) -> Result<T, Error>,
) -> Option<T> {
    timeout(REDIS_DEADLINE, question(store.as_mut()?)).await.ok()?.ok()
}

fn starts_from_data(storage: &Storage) -> Event {
    let note = format!(
        "The head starts from the data that is already in {storage}. To start clean, pin another name; \
         or annotate this cluster rayward.dev/redis-cleanup=erase, delete it, and create it again"
    );
    Event::normal("Reconcile", "StartingFromRetainedData", note)
}
