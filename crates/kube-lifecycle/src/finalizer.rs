//! Our finalizers, and taking them off. All of this works from metadata alone.

use futures::{StreamExt, stream};
use kube::core::{ApiResource, ObjectMeta, PartialObjectMeta};
use serde_json::{Value, json};

use crate::api::{Api, Detail};
use crate::domain::Domain;
use crate::{ApiError, Event, Kind, Object, Term};

/// Enough to keep an API server busy without crowding others out of it.
const PARALLEL_RELEASES: usize = 32;
/// A later list finds a finalizer that was still on its way during the one before.
const MOST_SWEEPS: usize = 3;
/// Another controller can move our entry between a read and a patch.
const MOST_TRIES: usize = 5;

/// Whether deletion waits for the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Finalizers {
    /// Never
    None,
    /// Only while the operator runs: all finalizers are released on exit
    Ephemeral,
    /// For cleanup, even while the operator is down
    Persistent,
}

/// Why an object is held. Each reason is a finalizer of that name, and an object has one at a time,
/// so that a list of metadata tells which to release on exit.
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

    /// The holds that a mode gives up on exit.
    pub(crate) fn released_on_exit(mode: Finalizers) -> &'static [Self] {
        match mode {
            // There are none: any left from another mode were taken off on sight.
            Finalizers::None => &[],
            Finalizers::Ephemeral => &Self::ALL,
            Finalizers::Persistent => &[Self::Daemons],
        }
    }
}

/// Takes the named finalizers off this object and no successor, and touches no other entry.
/// Returns the object, unless it is gone.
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

/// A JSON patch, which unlike a merge patch does not conflict with writes to other fields.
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

/// Releases every object of a kind, going by fresh lists. One that fails holds up no other.
pub(crate) async fn release_all<K: Kind<DynamicType = ()>>(
    term: &Term,
    holds: &[Hold],
) -> Result<usize, ApiError> {
    let api = Api::<PartialObjectMeta<K>>::new(
        term.client(),
        ApiResource::erase::<K>(&()),
        Detail::Metadata,
    );
    let names: Vec<_> = holds.iter().map(|hold| hold.name(&term.shared().domain)).collect();
    let namespaces = term.shared().scope.namespaces::<K>();
    let (mut released, mut failure) = (0, None);
    for _ in 0..MOST_SWEEPS {
        let mut held = Vec::new();
        failure = None;
        for listing in futures::future::join_all(
            namespaces.iter().map(|namespace| api.list(namespace.as_deref(), None)),
        )
        .await
        {
            match listing {
                Ok(listing) => held.extend(
                    listing.objects.into_iter().filter(|it| removal(it.meta(), &names).is_some()),
                ),
                Err(error) if error.is_not_found() => {}
                Err(error) => failure = Some(error),
            }
        }
        if held.is_empty() {
            break;
        }
        // Those that someone is already waiting for go first.
        held.sort_by_key(|object| !object.is_deleting());
        let patches: Vec<_> =
            held.iter().map(|object| release(term, &api, object, &names)).collect();
        for result in
            stream::iter(patches).buffer_unordered(PARALLEL_RELEASES).collect::<Vec<_>>().await
        {
            result.map_or_else(|error| failure = Some(error), |()| released += 1);
        }
    }
    failure.map_or(Ok(released), Err)
}

async fn release<K: Kind<DynamicType = ()>>(
    term: &Term,
    api: &Api<K>,
    object: &Object<K>,
    names: &[String],
) -> Result<(), ApiError> {
    remove(api, object, names).await?;
    term.shared().metrics.count_release(&api.resource.kind, "exit");
    if object.is_deleting() && Hold::of(object.meta(), &term.shared().domain) == Some(Hold::Cleanup)
    {
        let note =
            "Released before its delete handlers had finished, because the operator is stopping";
        term.recorder().publish(object, &skipped(note)).await;
    }
    Ok(())
}

/// The event for an object that was let go with work undone.
pub(crate) fn skipped(note: impl Into<String>) -> Event {
    Event::warning("Release", "CleanupSkipped", note)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removal_tests_the_uid_and_each_entry_and_works_from_the_back() {
        let finalizers = ["ours", "theirs", "ours"].map(String::from).to_vec();
        let meta = ObjectMeta {
            uid: Some("1".into()),
            finalizers: Some(finalizers),
            ..ObjectMeta::default()
        };
        let expected = json!([
            {"op": "test", "path": "/metadata/uid", "value": "1"},
            {"op": "test", "path": "/metadata/finalizers/2", "value": "ours"},
            {"op": "remove", "path": "/metadata/finalizers/2"},
            {"op": "test", "path": "/metadata/finalizers/0", "value": "ours"},
            {"op": "remove", "path": "/metadata/finalizers/0"},
        ]);
        assert_eq!(removal(&meta, &["ours".into()]), Some(expected));
        assert_eq!(removal(&meta, &["absent".into()]), None);
    }
}
