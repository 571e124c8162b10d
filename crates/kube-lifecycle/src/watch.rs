//! Keeps one store in step with the server, for one namespace or for all.
//!
//! kube's `watcher` does not tell the `resourceVersion` of a list or a bookmark, which the store
//! needs to know how far the watch has come, and its first list has no deadline.

mod feed;
pub(crate) mod replay;

use std::sync::Arc;
use std::time::Duration;

use kube::core::params::WatchParams;
use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use self::feed::{Event, Feed};
use crate::api::Api;
use crate::backoff::{Backoff, jittered};
use crate::object::Version;
use crate::store::{Change, Store};
use crate::{ApiError, Kind};

const RETRY: Backoff =
    Backoff { first: Duration::from_millis(500), longest: Duration::from_secs(30) };
/// Work waits this long for a first list that may yet succeed, and then goes on without it.
const FIRST_LIST_PATIENCE: Duration = Duration::from_secs(10);
/// The server ends each watch after this long, and it is resumed.
const WATCH_SECONDS: u32 = 240;
/// The server sends a bookmark every minute, so a longer silence is likely a dead connection.
const LONGEST_SILENCE: Duration = Duration::from_secs(90);

pub(crate) type Listener<K> = Box<dyn Fn(&Change<K>) + Send + Sync>;

/// Whether a partition has listed its objects, so that its store can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Readiness {
    Starting,
    /// No list has succeeded yet, though one may at any time.
    Failing,
    /// The list is forbidden, or the API server does not know the kind.
    Denied,
    Listed,
}

/// The share of a cache that one watch feeds. Each has its own retries, so that a forbidden
/// namespace holds up no other.
pub(crate) struct Partition<K> {
    pub(crate) namespace: Option<String>,
    pub(crate) store: Mutex<Store<K>>,
    pub(crate) readiness: watch::Sender<Readiness>,
}

impl<K: Kind> Partition<K> {
    pub(crate) fn new(namespace: Option<String>) -> Self {
        Self {
            namespace,
            store: Mutex::new(Store::new()),
            readiness: watch::Sender::new(Readiness::Starting),
        }
    }
}

pub(crate) struct Follower<K> {
    pub(crate) api: Arc<Api<K>>,
    pub(crate) labels: Option<String>,
    pub(crate) partition: Arc<Partition<K>>,
    pub(crate) listeners: Arc<RwLock<Vec<Listener<K>>>>,
}

impl<K: Kind> Follower<K> {
    /// Runs until it is dropped.
    pub(crate) async fn run(self) {
        let mut position: Option<String> = None;
        let (mut failures, patient_until) = (0, Instant::now() + FIRST_LIST_PATIENCE);
        loop {
            let (started, before) = (Instant::now(), position.clone());
            let result = match &mut position {
                None => self.list(patient_until).await.map(|version| position = Some(version)),
                Some(since) => self.watch(since).await,
            };
            // A list alone is no progress: with only `watch` forbidden, it succeeds every time.
            if before.is_some() && (position != before || started.elapsed() > RETRY.longest) {
                failures = 0;
            }
            match result {
                Ok(()) if before.is_none() || started.elapsed() > RETRY.first => continue,
                Ok(()) => {}
                Err(error) => {
                    // Resume from the old `resourceVersion` only after a broken connection, when it is
                    // still good, or a 429, since an overloaded server could least afford a list.
                    let is_broken = matches!(error, ApiError::Transport(_) | ApiError::TimedOut(_));
                    if !is_broken && error.code() != Some(429) {
                        position = None;
                    }
                    self.report(&error, failures);
                }
            }
            failures += 1;
            sleep(jittered(RETRY.after(failures))).await;
        }
    }

    async fn list(&self, patient_until: Instant) -> Result<String, ApiError> {
        let partition = &self.partition;
        match self.api.list(partition.namespace.as_deref(), self.labels.as_deref()).await {
            Ok(listing) => {
                let changes = partition
                    .store
                    .lock()
                    .replace(listing.objects, Version::parse(&listing.version));
                partition.readiness.send_replace(Readiness::Listed);
                self.announce(&changes);
                Ok(listing.version)
            }
            Err(error) => {
                if *partition.readiness.borrow() != Readiness::Listed {
                    // Reads go to the API server meanwhile, and nothing else would ever drop the
                    // recorded writes.
                    partition.store.lock().clear();
                    if error.is_denial() {
                        partition.readiness.send_replace(Readiness::Denied);
                    } else if Instant::now() >= patient_until {
                        partition.readiness.send_replace(Readiness::Failing);
                    }
                }
                Err(error)
            }
        }
    }

    /// Follows one connection to its end, moving `since` along.
    async fn watch(&self, since: &mut String) -> Result<(), ApiError> {
        let mut params = WatchParams::default().timeout(WATCH_SECONDS);
        params.label_selector.clone_from(&self.labels);
        let response = self.api.watch(self.partition.namespace.as_deref(), &params, since).await?;
        let mut feed = Feed::new(response, &self.api.encoding, &self.api.resource.kind);
        loop {
            let Ok(event) = timeout(LONGEST_SILENCE, feed.next()).await else {
                return self.check_position(since).await;
            };
            let Some(event) = event? else { return Ok(()) };
            if let Some(version) = self.take(event) {
                *since = version;
            }
        }
    }

    /// Fails if the server's `resourceVersion` is behind ours. A server that was restored from a
    /// backup accepts a watch from its future, and then sends no events.
    async fn check_position(&self, since: &str) -> Result<(), ApiError> {
        let latest = self.api.latest_version(self.partition.namespace.as_deref()).await?;
        if latest.is_some_and(|latest| Version::parse(&latest) < Version::parse(since)) {
            return Err(ApiError::Garbled(
                "its resourceVersion has gone backwards, as after a restore of etcd".to_owned(),
            ));
        }
        Ok(())
    }

    /// Applies one event and returns its `resourceVersion`.
    fn take(&self, event: Event<K>) -> Option<String> {
        let store = &self.partition.store;
        let (version, changes) = match event {
            Event::Stored(it) => (it.meta().resource_version.clone(), store.lock().apply(it)),
            Event::Deleted(it) => (it.meta().resource_version.clone(), store.lock().delete(&it)),
            Event::Bookmark(it) => (Some(it.clone()), store.lock().advance(Version::parse(&it))),
        };
        self.announce(&changes);
        version
    }

    fn announce(&self, changes: &[Change<K>]) {
        for listener in self.listeners.read().iter() {
            changes.iter().for_each(listener);
        }
    }

    /// Warns once for a run of failures. An expired `resourceVersion` is routine.
    fn report(&self, error: &ApiError, earlier_failures: u32) {
        let (kind, namespace) = (&self.api.resource.kind, self.partition.namespace.as_deref());
        if earlier_failures > 0 || error.code() == Some(410) {
            tracing::debug!(kind, namespace, %error, "cannot list or watch this kind; retrying");
        } else if error.is_not_found() {
            tracing::warn!(kind, namespace, "the server does not know this kind; install its CRD");
        } else {
            tracing::warn!(kind, namespace, %error, "cannot list or watch this kind; retrying");
        }
    }
}

#[cfg(test)]
mod tests;
