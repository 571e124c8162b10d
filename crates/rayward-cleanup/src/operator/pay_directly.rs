//! The steps of a payment that use the operator's own connection to Redis.

use std::time::Duration;

use kube_lifecycle::{Claim, Debt, Failure, Review};
use ray_client::redis::{Error, KeySearch, Marker, Store};
use rayward_plan::redis::Storage;

use super::RedisCleanup;
use crate::rules::Mode;
use crate::rules::condition::Obstacle;
use crate::rules::location::Route;
use crate::rules::markers::{self, Guards};
use crate::{Eraser, Outcome, RedisKeys};

/// How long one call searches for keys. In a larger Redis, the next call goes on from there.
const SEARCH_TIME: Duration = Duration::from_secs(3);
/// How long a paused search can be resumed. An older one starts again.
const SEARCH_KEPT_FOR: Duration = Duration::from_mins(2);
const KEEP_UNMARKED: &str =
    "the data is to be kept, but that cannot yet be written to its marker in Redis";

impl RedisCleanup {
    /// Connects in order to erase, and goes on with the search for keys. Gives `None` until that is complete.
    pub(super) async fn find_keys(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        route: Route,
    ) -> Result<Option<(Store, KeySearch)>, Obstacle> {
        let mut store = self.connect(storage, route).await?;
        self.check_may_erase(&mut store, debt.owner(), storage).await?;
        Ok(self.search(&mut store, debt, storage).await?.map(|search| (store, search)))
    }

    async fn search(
        &self,
        store: &mut Store,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
    ) -> Result<Option<KeySearch>, Error> {
        let name = debt.name().to_owned();
        let paused = self.searches.lock().remove(&name).filter(|(_, age)| *age < SEARCH_KEPT_FOR);
        let mut search =
            paused.map_or_else(|| KeySearch::new(&storage.storage_namespace), |(it, _)| it);
        if store.search(&mut search, SEARCH_TIME).await? {
            return Ok(Some(search));
        }
        self.searches.lock().insert(name, search);
        Ok(None)
    }

    /// Writes `keep` into the cluster's marker, for `sweep` and other installations. Until that has
    /// worked the debt is retained, since the older marker would let them remove the keys.
    pub(super) async fn mark_keep(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        review: Review,
    ) -> Review {
        let mark = async {
            let mut store = self.connect(storage, self.route(storage).await.ok()?).await.ok()?;
            let marked = store.mark(&self.marker(debt.owner(), storage).await.ok()?).await;
            marked.err().is_none_or(|error| error.is_denied()).then_some(())
        };
        let has_markers = storage.keep && matches!(self.options.mode, Mode::Auto | Mode::Direct);
        if has_markers && mark.await.is_none() && matches!(review, Review::Void(_)) {
            return Review::Retain(KEEP_UNMARKED.to_owned());
        }
        review
    }

    /// Closes a debt whose keys are to stay, if it turns out to have none. Gives `None` otherwise.
    pub(super) async fn close_if_empty(
        &self,
        debt: &Debt<RedisKeys>,
        storage: &Storage,
        route: Route,
    ) -> Option<Review> {
        if self.options.mode == Mode::Off {
            return None;
        }
        let mut store = self.connect(storage, route).await.ok()?;
        let ours = self.marker(debt.owner(), storage).await.ok()?;
        if store.has_state(&storage.storage_namespace).await.ok()? {
            return None;
        }
        match self.search(&mut store, debt, storage).await.ok()? {
            None => Some(Review::Later),
            Some(search) if search.count() > 0 => None,
            Some(_) => store
                .unmark(&ours)
                .await
                .ok()
                .map(|()| Review::Void("there are no keys".to_owned())),
        }
    }

    pub(super) async fn erase(
        &self,
        store: &mut Store,
        search: &KeySearch,
        (debt, storage): (&Debt<RedisKeys>, &Storage),
        claim: &Claim,
        find_user: impl Future<Output = Option<String>>,
    ) -> Outcome {
        let marker = match self.marker(debt.owner(), storage).await {
            Ok(marker) => marker,
            Err(obstacle) => return Outcome::Untouched(Failure::from(obstacle).to_string()),
        };
        let is_obsolete = |other: &Marker| self.is_obsolete(other, debt, &marker);
        let guards = Guards {
            marker: &marker,
            is_obsolete: &is_obsolete,
            despite_markers: debt.is_hold_overruled(),
        };
        Eraser { store, guards, may_go_on: &|| claim.check().is_ok() }
            .erase(search, find_user)
            .await
    }

    /// Whether a marker protects nothing from the payment of this debt, whose marker is `ours`.
    pub(super) fn is_obsolete(
        &self,
        marker: &Marker,
        debt: &Debt<RedisKeys>,
        ours: &Marker,
    ) -> bool {
        // After a restore from backup, the installation that recorded the debt is another.
        let installations = [ours.installation.as_str(), debt.installation().unwrap_or_default()];
        let is_gone = self.is_gone(&marker.namespace, &marker.cluster_uid);
        markers::is_obsolete(marker, &installations, is_gone, debt.is_approved())
    }
}
