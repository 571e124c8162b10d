//! Our finalizers, and their removal. All of this works from metadata alone.

use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use kube::core::{ApiResource, ObjectMeta, PartialObjectMeta};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::api::Api;
use crate::domain::Domain;
use crate::encoding::Encoding;
use crate::{ApiError, Event, Kind, Object, Term};

/// How many finalizer patches are sent at once: enough to keep an API server busy without crowding
/// others out.
const PARALLEL_RELEASES: usize = 32;
/// The most list-and-remove rounds on exit. A later list finds a finalizer that was still being
/// added during the one before, or whose removal failed.
const MOST_SWEEPS: usize = 6;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// The most tries at one removal. Another controller can move our entry in the list between a read
/// and a patch.
const MOST_TRIES: usize = 5;

/// Whether deletion waits for the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Finalizers {
    /// Never
    None,
    /// Only while the operator runs: all finalizers are released on exit
    Ephemeral,
    /// For cleanup, even while the operator is down
    Persistent,
}

/// Why an object has our finalizer. Each reason is a finalizer of that name, and an object has one
/// at a time, so that a list of metadata tells which to release on exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    /// Daemons or timers must stop first. That is moot once the operator has exited.
    Daemons,
    /// A delete handler must run first, and perhaps daemons must stop too.
    Cleanup,
}

impl Hold {
    pub(crate) const ALL: [Self; 2] = [Self::Cleanup, Self::Daemons];

    pub(crate) fn name(self, domain: &Domain) -> String {
        domain.key(match self {
            Self::Daemons => "daemons",
            Self::Cleanup => "cleanup",
        })
    }

    pub(crate) fn of(meta: &ObjectMeta, domain: &Domain) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|hold| meta.finalizers.iter().flatten().any(|name| *name == hold.name(domain)))
    }

    /// The finalizers that are removed on exit in this mode.
    pub(crate) fn released_on_exit(mode: Finalizers) -> &'static [Self] {
        match mode {
            // There are none: any left from another mode were removed as soon as they were seen.
            Finalizers::None => &[],
            Finalizers::Ephemeral => &Self::ALL,
            Finalizers::Persistent => &[Self::Daemons],
        }
    }
}

/// Removes the named finalizers, and no others, from this object and never from a later one with
/// its name. Returns the object, unless it is gone.
pub(crate) async fn remove<K: Kind>(
    api: &Api<K>,
    object: &Object<K>,
    names: &[String],
) -> Result<Option<Object<K>>, ApiError> {
    let (mut fresh, mut tries) = (None, 0);
    loop {
        let current = fresh.as_ref().unwrap_or(object);
        let Some(patch) = removal(current.meta(), names) else { return Ok(fresh) };
        tries += 1;
        let read = match api.json_patch(current, &patch).await {
            Ok(patched) => return Ok(Some(patched)),
            // One of the patch's tests failed.
            Err(error) if tries < MOST_TRIES && matches!(error.code(), Some(409 | 422)) => {
                api.get(object.namespace(), object.name()).await
            }
            Err(error) => Err(error),
        };
        match read {
            Ok(read) if read.uid() == object.uid() => fresh = Some(read),
            Err(error) if !error.is_not_found() => return Err(error),
            _ => return Ok(None),
        }
    }
}

/// Builds the JSON patch that removes these finalizers. Unlike a merge patch, it does not conflict
/// with writes to other fields.
fn removal(meta: &ObjectMeta, names: &[String]) -> Option<Value> {
    let ours = meta
        .finalizers
        .as_deref()?
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, name)| names.contains(name));
    let mut steps = vec![json!({"op": "test", "path": "/metadata/uid", "value": meta.uid})];
    for (index, name) in ours {
        let path = format!("/metadata/finalizers/{index}");
        steps.extend([
            json!({"op": "test", "path": path, "value": name}),
            json!({"op": "remove", "path": path}),
        ]);
    }
    (steps.len() > 1).then(|| steps.into())
}

/// Removes our finalizers from every object of a kind, going by fresh lists, and returns how many
/// that was. An object or a namespace that fails or hangs holds up no other.
pub(crate) async fn release_all<K: Kind<DynamicType = ()>>(
    term: &Term,
    holds: &[Hold],
) -> Result<usize, ApiError> {
    let release = Release::<PartialObjectMeta<K>> {
        term,
        api: Api::new(term.client(), ApiResource::erase::<K>(&()), Encoding::Metadata),
        names: holds.iter().map(|hold| hold.name(&term.shared().domain)).collect(),
        slots: Semaphore::new(PARALLEL_RELEASES),
    };
    let namespaces = term.shared().config.scope.namespaces::<K>();
    join_all(namespaces.iter().map(|name| release.namespace(name.as_deref())))
        .await
        .into_iter()
        .sum()
}

struct Release<'a, K> {
    term: &'a Term,
    api: Api<K>,
    names: Vec<String>,
    /// The limit on concurrent patches, which all namespaces share.
    slots: Semaphore,
}

impl<K: Kind<DynamicType = ()>> Release<'_, K> {
    async fn namespace(&self, namespace: Option<&str>) -> Result<usize, ApiError> {
        let mut released = 0;
        for sweep in 1..=MOST_SWEEPS {
            let outcomes = self.sweep(namespace).await;
            if outcomes.is_empty() {
                break;
            }
            released += outcomes.iter().flatten().count();
            match outcomes.into_iter().filter_map(Result::err).min_by_key(ApiError::is_denial) {
                Some(error) if error.is_denial() || sweep == MOST_SWEEPS => return Err(error),
                Some(_) => tokio::time::sleep(PAUSE_AFTER_FAILURE).await,
                None => {}
            }
        }
        Ok(released)
    }

    /// Lists once and removes our finalizers. Gives a result for each object that had one, or the
    /// list's error.
    async fn sweep(&self, namespace: Option<&str>) -> Vec<Result<(), ApiError>> {
        let mut held = match self.api.list(namespace, None).await {
            Ok(listing) => listing.objects,
            Err(error) if error.is_not_found() => return Vec::new(),
            Err(error) => return vec![Err(error)],
        };
        held.retain(|it| it.meta().finalizers.iter().flatten().any(|it| self.names.contains(it)));
        // Terminating objects go first, since someone is already waiting for them.
        held.sort_by_key(|object| !object.is_deleting());
        let patches: Vec<_> = held.iter().map(|object| self.object(object)).collect();
        stream::iter(patches).buffer_unordered(PARALLEL_RELEASES).collect().await
    }

    async fn object(&self, object: &Object<K>) -> Result<(), ApiError> {
        let _slot = self.slots.acquire().await;
        let shared = self.term.shared();
        remove(&self.api, object, &self.names).await?;
        shared.metrics.count_release(&self.api.resource.kind, "exit");
        if object.is_deleting() && Hold::of(object.meta(), &shared.domain) == Some(Hold::Cleanup) {
            let note = "Removed the finalizer without waiting for its delete handlers, since no operator will run them";
            self.term.recorder().publish(object, &skipped(note)).await;
        }
        Ok(())
    }
}

/// The event for an object whose finalizer was removed before its cleanup had finished.
pub(crate) fn skipped(note: impl Into<String>) -> Event {
    Event::warning("Release", "CleanupSkipped", note)
}

#[cfg(test)]
mod tests;
