//! Writes a cluster's debts down, and holds its head back while its keys are being erased.

use k8s_openapi::api::core::v1::{Pod as WholePod, ServiceAccount};
use kube_lifecycle::{ApiError, Debt, Object};
use rayward_api::RayCluster;
use rayward_plan::Pod;
use rayward_plan::redis::{
    Admission, Cleanup, Mode, Storage, is_kept, is_news, storage_namespaces_of,
};
use serde_json::Value;

use super::{Redis, RedisKeys};
use crate::live::Live;

const REUSED: &str = "a new cluster has taken its storage namespace, so the data stays";
const UNREAD: &str = "waiting for the API server to list the ledger, which may hold a debt for the same storage namespace";

impl Redis {
    /// Before a head is created. With [`Cleanup::Waiting`], it must not be.
    pub(crate) async fn admit(
        &self,
        cluster: &Object<RayCluster>,
        head: &Value,
    ) -> Result<(), Cleanup> {
        let (resolved, uid) = (self.resolve(head).await, cluster.uid().as_str());
        let may_be_pinned = match &resolved {
            Ok(Some(storage)) => storage.is_pinned(uid),
            _ => storage_namespaces_of(head).iter().any(|name| name != uid),
        };
        if may_be_pinned && self.ledger.is_unread() {
            return Err(Cleanup::Waiting(UNREAD.to_owned()));
        }
        let storage = match resolved {
            Ok(Some(storage)) => storage,
            unresolved => {
                // With no debt of its own to stop a payment, it waits for any that could concern it.
                let names = storage_namespaces_of(head);
                let concerns_it = |debt: &Debt<RedisKeys>| {
                    (debt.is_due() || debt.has_begun())
                        && debt.owed().is_some_and(|keys| names.contains(&keys.0.storage_namespace))
                };
                return match self.ledger.debts().into_iter().find(concerns_it) {
                    Some(debt) => Err(Cleanup::Waiting(format!(
                        "waiting for the debt of {} to be settled",
                        debt.owner()
                    ))),
                    None => unresolved.map(drop),
                };
            }
        };
        if !storage.is_pinned(uid) {
            return self.record(cluster, storage).await;
        }
        let look = || {
            let gathered = self.gather(&storage.storage_namespace, None);
            let admission = gathered.scene().admit(uid, &storage);
            match admission {
                Admission::Wait(why) => Err(Cleanup::Waiting(why)),
                Admission::After { void, hold } => Ok((gathered.debts, void, hold)),
            }
        };
        // Once a cluster has a debt, its marker guards it.
        if self.recorded(cluster, &storage).is_none() {
            look()?;
            Box::pin(self.take_turn(cluster, &storage)).await?;
        }
        let (recorded, (debts, void, hold)) =
            between_looks(look, Box::pin(self.record(cluster, storage.clone()))).await?;
        let changed = |error| {
            Cleanup::Waiting(format!(
                "cannot yet make sure that an earlier cluster's debt is not paid: {error}"
            ))
        };
        for index in void {
            self.ledger.void(&debts[index].0, REUSED).await.map_err(changed)?;
        }
        for index in hold {
            self.ledger.hold(&debts[index].0, REUSED).await.map_err(changed)?;
        }
        // Those that waited for this cluster can now be handed over to it.
        self.wake_debts(|_, other| other.storage_namespace == storage.storage_namespace);
        recorded
    }

    /// For a head that exists, once for each start of its Ray container.
    pub(crate) async fn examine(
        &self,
        cluster: &Object<RayCluster>,
        head: &Object<Pod>,
    ) -> Result<(), Cleanup> {
        let run = (head.uid().clone(), head.body().map_or(0, Pod::restarts));
        if self.sightings.examined.lock().get(cluster.uid()) != Some(&run) {
            self.refresh(cluster, head).await?;
            self.sightings.examined.lock().insert(cluster.uid().clone(), run);
        }
        Ok(())
    }

    /// For a cluster with neither head nor debt: records what `head` would owe, if KubeRay would
    /// have cleaned up after it, or if it shares its keys and may be the last to go.
    pub(crate) async fn inherit(
        &self,
        cluster: &Object<RayCluster>,
        head: &Value,
        was_kuberays: bool,
    ) -> Result<(), Cleanup> {
        let Some(storage) = self.resolve(head).await? else { return Ok(()) };
        let is_counted_on = || {
            let gathered = self.gather(&storage.storage_namespace, None);
            let scene = gathered.scene();
            scene
                .debts
                .iter()
                .any(|debt| scene.silent_users(debt).any(|user| user.uid == cluster.uid().as_str()))
        };
        if was_kuberays || (storage.is_pinned(cluster.uid().as_str()) && is_counted_on()) {
            self.record(cluster, storage.clone()).await?;
            self.wake_debts(|_, other| other.storage_namespace == storage.storage_namespace);
        }
        Ok(())
    }

    pub(crate) fn has_debts(&self, cluster: &Object<RayCluster>) -> bool {
        !self.ledger.debts_of(cluster.uid()).is_empty()
    }

    /// Brings the cluster's debts into line with its annotation, and says how they stand.
    pub(crate) async fn report(&self, cluster: &Object<RayCluster>) -> Option<Cleanup> {
        let debts = self.ledger.debts_of(cluster.uid());
        let keep = is_kept(cluster.meta());
        for (debt, RedisKeys(storage)) in debts.iter().filter_map(|debt| Some((debt, debt.owed()?)))
        {
            if storage.keep != keep || !debt.is_stored() {
                let written = self
                    .ledger
                    .record(cluster, &storage.key(), RedisKeys(Storage { keep, ..storage.clone() }))
                    .await;
                if let Err(error) = written {
                    return Some(unwritten(&error));
                }
            }
        }
        let summaries: Vec<_> = debts.iter().map(Debt::summary).collect();
        let is_off = self.options.mode == Mode::Off;
        (!debts.is_empty()).then(|| {
            if keep || is_off { Cleanup::Kept } else { Cleanup::Recorded(summaries.join(", ")) }
        })
    }

    /// Reads a head's settings again, for credentials that have been rotated.
    pub(super) async fn refresh(
        &self,
        cluster: &Object<RayCluster>,
        head: &Object<Pod>,
    ) -> Result<(), Cleanup> {
        let read = Live::of::<WholePod>(&self.client, head.namespace()).get(head.name()).await;
        let Some(pod) = read
            .map_err(|error| Cleanup::Unrecorded(format!("cannot read the head pod: {error}")))?
        else {
            return Ok(());
        };
        let debts = self.ledger.debts_of(cluster.uid());
        let is_news = is_news(&pod, debts.iter().map(Debt::since).max());
        let is_known = |storage: &Storage| {
            debts.iter().filter_map(Debt::owed).any(|known| known.0.key() == storage.key())
        };
        match self.resolve(&pod).await {
            Ok(Some(storage)) if is_news || is_known(&storage) => {
                self.record(cluster, storage).await
            }
            Err(problem) if debts.is_empty() => Err(problem),
            _ => Ok(()),
        }
    }

    fn recorded(&self, cluster: &Object<RayCluster>, storage: &Storage) -> Option<RedisKeys> {
        let (debts, key) = (self.ledger.debts_of(cluster.uid()), storage.key());
        debts.iter().filter_map(Debt::owed).find(|it| it.0.key() == key).cloned()
    }

    async fn record(
        &self,
        cluster: &Object<RayCluster>,
        mut storage: Storage,
    ) -> Result<(), Cleanup> {
        let (key, known) = (storage.key(), self.recorded(cluster, &storage));
        storage.keep = is_kept(cluster.meta());
        storage.namespace_id = self.namespace_id(&storage.namespace).await.ok().flatten();
        let storage = match known {
            Some(RedisKeys(known)) => known.refreshed(storage),
            None => storage,
        };
        self.ledger
            .record(cluster, &key, RedisKeys(storage))
            .await
            .map_err(|error| unwritten(&error))
    }

    /// With cleanup off, nothing is read and no credentials are copied.
    async fn resolve(&self, head: &Value) -> Result<Option<Storage>, Cleanup> {
        if self.options.mode == Mode::Off {
            return Ok(None);
        }
        RedisKeys::of_head(&self.client, head, &self.cluster_domain)
            .await
            .map_err(Cleanup::Unrecorded)
    }

    /// Every namespace has a default ServiceAccount, which we may read where we may not read Namespaces.
    pub(super) async fn namespace_id(&self, namespace: &str) -> Result<Option<String>, ApiError> {
        let account =
            Live::of::<ServiceAccount>(&self.client, Some(namespace)).get("default").await?;
        Ok(account.and_then(|account| account["metadata"]["uid"].as_str().map(str::to_owned)))
    }
}

/// Records only if `look` allows it, and then looks again. A debt that falls due from then on sees
/// the record, and one that did so while it was being written is seen by the second look.
async fn between_looks<Recorded, Seen>(
    look: impl Fn() -> Result<Seen, Cleanup>,
    record: impl Future<Output = Recorded>,
) -> Result<(Recorded, Seen), Cleanup> {
    look()?;
    let recorded = record.await;
    Ok((recorded, look()?))
}

fn unwritten(error: &ApiError) -> Cleanup {
    Cleanup::Unrecorded(format!(
        "the debt is kept in memory only, until it can be written to the operator's namespace: {error}"
    ))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use rayward_plan::redis::Stage;

    use super::*;

    /// What admission sees of an earlier debt that moves on while the new one is being written.
    async fn seen_after(before: Stage, meanwhile: Stage) -> Result<Stage, Cleanup> {
        let earlier = Cell::new(before);
        let look = || match earlier.get() {
            Stage::Paying => Err(Cleanup::Waiting("being erased".to_owned())),
            stage => Ok(stage),
        };
        between_looks(look, async { earlier.set(meanwhile) }).await.map(|((), seen)| seen)
    }

    #[tokio::test]
    async fn a_debt_that_moves_on_while_a_new_one_is_written_is_seen_as_it_then_stands() {
        let due = Stage::Due { since: jiff::Timestamp::MIN, witnessed: true, approved: false };
        let waiting = Err(Cleanup::Waiting("being erased".to_owned()));
        assert_eq!(seen_after(Stage::Pending, Stage::Paying).await, waiting);
        assert_eq!(seen_after(Stage::Pending, due).await, Ok(due));
        assert_eq!(seen_after(Stage::Paying, Stage::Held).await, waiting);
    }
}
