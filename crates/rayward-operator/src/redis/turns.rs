//! Erases keys, and admits new heads, in turn with other installations that use the same Redis.

use std::sync::atomic::{AtomicBool, Ordering};

use kube_lifecycle::{Claim, Debt, Failure, Owner, Payment};
use ray_client::redis::{Error, Marker, Store};
use rayward_plan::redis::{Cleanup, Storage};

use super::markers::{Debtor, is_erased_elsewhere};
use super::{Redis, RedisKeys};

pub(super) const IN_USE_ELSEWHERE: &str =
    "another installation of Rayward has marked the storage namespace as in use";
const ERASED_ELSEWHERE: &str = "waiting for another installation of Rayward, which has begun to erase the storage namespace; \
    if this lasts, see `rayward debts` there, or delete this cluster and finish with `rayward sweep`";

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
        if is_pinned && !had_announced && !must_hold(&markers) {
            if let Err(failure) = claim.check() {
                return Ok(Payment::Untouched(failure));
            }
            match announce(&mut store, &Marker { erasing: true, ..ours.clone() }).await {
                Ok(now) => markers = now,
                Err(error) if error.is_denied() => markers.push(ours.clone()),
                Err(error) => return Ok(Payment::Untouched(error.into())),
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
                Err(error) if has_begun.load(Ordering::Relaxed) => return Err(error.into()),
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
            store
                .unmark(marker)
                .await
                .or_else(|error| if error.is_denied() { Ok(()) } else { Err(error) })?;
        }
        Ok(payment)
    }

    /// Marks a pinned storage namespace for a cluster's first head, unless that must wait. A Redis
    /// that cannot be asked holds no head back.
    pub(super) async fn take_turn(&self, owner: &Owner, storage: &Storage) -> Result<(), Cleanup> {
        let Ok(ours) = self.marker(owner, storage).await else { return Ok(()) };
        let Ok(mut store) = self.connect(owner, storage).await else { return Ok(()) };
        let Ok(mut markers) = markers_beside(&mut store, &ours).await else { return Ok(()) };
        if !is_erased_elsewhere(&ours, &markers) {
            markers = announce(&mut store, &ours).await.unwrap_or_default();
        }
        if !is_erased_elsewhere(&ours, &markers) {
            return Ok(());
        }
        // Left there, it would hold the payment that is waited for. The next look tries again.
        if markers.iter().any(|it| it.cluster_uid == ours.cluster_uid) {
            let _ = store.unmark(&ours).await;
        }
        Err(Cleanup::Waiting(ERASED_ELSEWHERE.to_owned()))
    }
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
