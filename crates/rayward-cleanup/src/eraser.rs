//! Erases a storage namespace from Redis. The operator and every tool delete keys through it, and
//! the cleanup Job's script takes the same steps.

use std::time::{Duration, Instant};

use ray_client::redis::{Error, KeySearch, Marker, Store};

use crate::rules::markers::{Guards, Step};

/// How a try at erasing ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The storage namespace has no keys now.
    Erased,
    /// Something uses the keys or may, for this reason, and this try deleted none.
    InUse(String),
    /// This try failed, deleted nothing, and left no `erasing` marker of its own.
    Untouched(String),
    /// This try failed, and some keys may be gone. Until another succeeds, no head starts on them.
    Interrupted(String),
}

/// Erases one storage namespace over a connection.
pub struct Eraser<'a> {
    /// The connection.
    pub store: &'a mut Store,
    /// Which markers stop it.
    pub guards: Guards<'a>,
    /// The check that is made before each write to Redis. It returns `false` once the claim or
    /// deadline may have expired.
    pub may_go_on: &'a (dyn Fn() -> bool + Sync),
}

impl Eraser<'_> {
    /// Announces the erasure with an `erasing` marker, checks for users again, and deletes the keys
    /// that `search` has found.
    ///
    /// `find_user` runs after the announcement. It gives the reason to stop, if Kubernetes has one.
    pub async fn erase(
        mut self,
        search: &KeySearch,
        find_user: impl Future<Output = Option<String>>,
    ) -> Outcome {
        let before = match self.read_markers().await {
            Ok(markers) => markers,
            Err(error) if error.is_denied() => {
                return Outcome::InUse(format!("cannot tell who else uses it: {error}"));
            }
            Err(error) => return Outcome::Untouched(error.to_string()),
        };
        let had_announced = self.guards.had_announced(&before);
        if search.count() == 0 {
            return self.finish(&before).await;
        }
        let mut markers = before.clone();
        if self.guards.step(&markers, false) == Step::Announce {
            markers = match self.announce().await {
                Ok(markers) => markers,
                Err(error) => return self.retract(&before, error).await,
            };
        }
        let user = match self.guards.step(&markers, true) {
            Step::GiveWay(marker) => Some(describe(marker, self.guards.marker)),
            Step::Announce | Step::Delete => find_user.await,
        };
        if let Some(reason) = user {
            // Remove our marker, or it would in turn block the other cluster's own payment.
            if !had_announced && let Err(error) = self.remove(self.guards.marker).await {
                return Outcome::Interrupted(error.to_string());
            }
            return Outcome::InUse(reason);
        }
        match self.store.delete(search, self.may_go_on).await {
            Ok(_) => self.finish(&markers).await,
            Err(error) if had_announced || error.may_have_deleted => {
                Outcome::Interrupted(error.cause.to_string())
            }
            Err(error) => self.retract(&before, error.cause).await,
        }
    }

    /// Reads the storage namespace's markers. If an ACL hides them, a storage namespace that is its
    /// cluster's UID is still safe to erase, and counts as having none.
    async fn read_markers(&mut self) -> Result<Vec<Marker>, Error> {
        let Guards { marker, despite_markers, .. } = self.guards;
        let is_safe = despite_markers || marker.storage_namespace == marker.cluster_uid;
        match self.store.markers_of(&marker.storage_namespace).await {
            Err(error) if error.is_denied() && is_safe => Ok(Vec::new()),
            read => read,
        }
    }

    async fn announce(&mut self) -> Result<Vec<Marker>, Error> {
        self.check()?;
        match self.store.mark(&Marker { erasing: true, ..self.guards.marker.clone() }).await {
            Err(error) if error.is_unreachable() => Err(error),
            // A Redis that is full, or a narrow ACL, refuses the marker and still takes deletes.
            _ => self.read_markers().await,
        }
    }

    /// Ends a try that deleted nothing, by putting our marker back as it was `before`.
    async fn retract(&mut self, before: &[Marker], cause: Error) -> Outcome {
        let ours = self.guards.marker;
        let was_there = before.iter().any(|it| {
            (&it.installation, &it.cluster_uid) == (&ours.installation, &ours.cluster_uid)
        });
        let retracted = async {
            self.check()?;
            if was_there { self.store.mark(ours).await } else { self.remove(ours).await }
        };
        match retracted.await {
            // Our `erasing` marker may still be there and block heads elsewhere, so the erasure
            // must be finished later.
            Err(error) if error.is_unreachable() || error == Error::Stopped => {
                Outcome::Interrupted(cause.to_string())
            }
            _ => Outcome::Untouched(cause.to_string()),
        }
    }

    /// Removes the markers of the erased keys. An `erasing` marker is removed last.
    async fn finish(&mut self, markers: &[Marker]) -> Outcome {
        let mut obsolete: Vec<_> = markers.iter().filter(|it| self.guards.is_removed(it)).collect();
        obsolete.sort_by_key(|marker| marker.erasing);
        for marker in obsolete {
            if let Err(error) = self.remove(marker).await {
                return Outcome::Interrupted(error.to_string());
            }
        }
        Outcome::Erased
    }

    /// Removes a marker. One that an ACL keeps us from removing is harmless, once it no longer says
    /// `erasing`.
    async fn remove(&mut self, marker: &Marker) -> Result<(), Error> {
        self.check()?;
        let mut removal = self.store.unmark(marker).await;
        let is_own = marker.cluster_uid == self.guards.marker.cluster_uid;
        if is_own && removal.as_ref().is_err_and(Error::is_denied) {
            removal = self.store.mark(&Marker { erasing: false, ..marker.clone() }).await;
        }
        removal.or_else(|error| if error.is_denied() { Ok(()) } else { Err(error) })
    }

    /// Fails once our claim has expired. A marker may by then be guarding another process's payment.
    fn check(&self) -> Result<(), Error> {
        if (self.may_go_on)() { Ok(()) } else { Err(Error::Stopped) }
    }
}

/// Says whose marker stopped an erasure, without repeating any text from Redis.
fn describe(marker: &Marker, ours: &Marker) -> String {
    let whose = if ours.installation.is_empty() || marker.installation == ours.installation {
        "another cluster"
    } else {
        "another installation of Rayward"
    };
    let what = if marker.keep { "to be kept" } else { "in use" };
    format!("{whose} has marked the storage namespace as {what}")
}

/// Finds all the keys of a storage namespace in one go, for a tool that has the time.
pub async fn find_keys(store: &mut Store, storage_namespace: &str) -> Result<KeySearch, Error> {
    let mut search = KeySearch::new(storage_namespace);
    let is_complete = store.search(&mut search, Duration::from_hours(1)).await?;
    if is_complete { Ok(search) } else { Err(Error::TooLarge) }
}

/// An [`Eraser::may_go_on`] for a tool, which has no claim in the ledger. It says no after two
/// minutes, so that a process which was suspended deletes nothing on what it saw before.
pub fn deadline_for_tools() -> impl Fn() -> bool + Sync {
    let began = Instant::now();
    move || began.elapsed() < Duration::from_mins(2)
}
