//! Erases keys, and admits new heads, in turn with other installations that use the same Redis.

use std::sync::atomic::{AtomicBool, Ordering};

use kube_lifecycle::{Claim, Debt, Failure, Object, Owner, Payment};
use ray_client::redis::{Error, Marker, Store};
use rayward_api::RayCluster;
use rayward_plan::redis::{Cleanup, Storage};

use super::markers::{Debtor, is_erased_elsewhere};
use super::{Redis, RedisKeys};

pub(super) const IN_USE_ELSEWHERE: &str =
    "another installation of Rayward has marked the storage namespace as in use";
const ERASED_ELSEWHERE: &str = "waiting for another installation of Rayward, which has begun to erase the storage namespace; \
    if this lasts, see `rayward debts` there";

impl Redis {
    pub(super) async fn erase(
        &self,
        mut store: Store,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        claim: &Claim,
    ) -> Result<Payment, Failure> {
        let (ours, is_pinned) =
            (self.marker(debt.owner(), storage).await?, storage.is_pinned(&debt.owner().uid));
        let mut markers = match markers_beside(&mut store, &ours).await {
            Ok(markers) => markers,
            Err(error) if error.is_denied() && (!is_pinned || debt.is_approved()) => Vec::new(),
            Err(error) if error.is_denied() => {
                return Ok(Payment::Hold(format!("cannot tell who else uses it: {error}")));
            }
            Err(error) => return Ok(Payment::Untouched(error.into())),
        };
        let debtor = Debtor { marker: &ours, recorded_by: debt.installation() };
        let must_hold = |markers: &[Marker]| debtor.must_hold(markers, debt.is_approved());
        let had_announced = debtor.has_announced(&markers);
        let announces = is_pinned && !had_announced && !must_hold(&markers);
        if announces {
            if let Err(failure) = claim.check() {
                return Ok(Payment::Untouched(failure));
            }
            let erasing = Marker { erasing: true, ..ours.clone() };
            match announce(&mut store, &erasing).await {
                Ok(now) => markers = now,
                Err(error) if error.is_denied() => markers.push(erasing),
                Err(error) => return retract(&mut store, &ours, claim, error).await,
            }
        }
        let payment = if must_hold(&markers) {
            Payment::Hold(IN_USE_ELSEWHERE.to_owned())
        } else {
            let has_begun = AtomicBool::new(false);
            let may_go_on =
                || claim.check().inspect(|()| has_begun.store(true, Ordering::Relaxed)).is_ok();
            match store.erase(&storage.storage_namespace, may_go_on).await {
                Ok(_) => Payment::Done,
                Err(error) if had_announced || has_begun.load(Ordering::Relaxed) => {
                    return Err(error.into());
                }
                Err(error) if announces => return retract(&mut store, &ours, claim, error).await,
                Err(error) => return Ok(Payment::Untouched(error.into())),
            }
        };
        if had_announced && must_hold(&markers) {
            return Ok(payment);
        }
        let exists = |uid: &str| self.clusters.get(&uid.into()).is_some();
        for marker in markers.iter().filter(|marker| debtor.is_spent(marker, exists)) {
            // Past the claim, the marker may be what guards a successor's payment.
            claim.check()?;
            remove(&mut store, marker).await?;
        }
        Ok(payment)
    }

    /// Marks a pinned storage namespace for a cluster's first head, unless that must wait. A Redis
    /// that cannot be asked holds back only a head that was waiting already.
    pub(super) async fn take_turn(
        &self,
        cluster: &Object<RayCluster>,
        storage: &Storage,
    ) -> Result<(), Cleanup> {
        let status = cluster.body().ok().and_then(|it| it.status.as_ref());
        let was_waiting =
            status.is_some_and(|it| it.conditions.iter().any(|it| it.message == ERASED_ELSEWHERE));
        if self.must_wait(&Owner::of(cluster), storage).await.unwrap_or(was_waiting) {
            return Err(Cleanup::Waiting(ERASED_ELSEWHERE.to_owned()));
        }
        Ok(())
    }

    async fn must_wait(&self, owner: &Owner, storage: &Storage) -> Option<bool> {
        let mut store = self.connect(owner, storage).await.ok()?;
        let ours = self.marker(owner, storage).await.ok()?;
        let mut markers = markers_beside(&mut store, &ours).await.ok()?;
        if !is_erased_elsewhere(&ours, &markers) {
            markers = announce(&mut store, &ours).await.ok()?;
        }
        let must_wait = is_erased_elsewhere(&ours, &markers);
        // Left there, it would hold the payment that is waited for. The next look tries again.
        if must_wait && markers.iter().any(|it| it.cluster_uid == ours.cluster_uid) {
            let _ = store.unmark(&ours).await;
        }
        Some(must_wait)
    }
}

/// Ends a try that announced itself and deleted nothing. While the announcement may stand, the debt
/// counts as begun, so that it is not voided with heads elsewhere left waiting for it.
async fn retract(
    store: &mut Store,
    ours: &Marker,
    claim: &Claim,
    cause: Error,
) -> Result<Payment, Failure> {
    let is_retracted =
        claim.check().is_ok() && !store.mark(ours).await.is_err_and(|it| it.is_unreachable());
    if is_retracted { Ok(Payment::Untouched(cause.into())) } else { Err(cause.into()) }
}

/// A marker that may not be removed loses nothing, once it no longer says `erasing`.
async fn remove(store: &mut Store, marker: &Marker) -> Result<(), Error> {
    let mut removal = store.unmark(marker).await;
    if marker.erasing && removal.as_ref().is_err_and(Error::is_denied) {
        removal = store.mark(&Marker { erasing: false, ..marker.clone() }).await;
    }
    removal.or_else(|error| if error.is_denied() { Ok(()) } else { Err(error) })
}

/// Writes our marker, and then reads them all.
async fn announce(store: &mut Store, ours: &Marker) -> Result<Vec<Marker>, Error> {
    match store.mark(ours).await {
        Err(error) if error.is_unreachable() => Err(error),
        // A Redis that is full, or a narrow ACL, refuses the marker and still takes deletes.
        _ => markers_beside(store, ours).await,
    }
}

/// Those of the same storage namespace.
async fn markers_beside(store: &mut Store, ours: &Marker) -> Result<Vec<Marker>, Error> {
    let mut markers = store.markers().await?;
    markers.retain(|marker| marker.storage_namespace == ours.storage_namespace);
    Ok(markers)
}
