//! Carries out a plan's writes, for every controller. A write that fails stops no other.

mod pods;

use futures::{StreamExt, stream};
use kube_lifecycle::{ApiError, Cache, Created, Kind, Object, Objects};
use rayward_plan::{Change, Effect, Write, Written};
use serde_json::Value;

use crate::reconcile::is_current;

const PARALLEL_WRITES: usize = 16;

/// Carries the writes out wave by wave. `apply` picks the cache for each, and calls [`to_watched`].
pub(crate) async fn all<F: Future<Output = Written>>(
    mut writes: Vec<Write>,
    apply: impl Fn(Write) -> F,
) -> Vec<Written> {
    let mut written = Vec::new();
    while let Some(first) = writes.iter().map(Write::wave).min() {
        let wave = writes.extract_if(.., |write| write.wave() == first);
        let wave: Vec<_> = wave.filter(|write| write.may_follow(&written)).map(&apply).collect();
        written.extend(stream::iter(wave).buffered(PARALLEL_WRITES).collect::<Vec<_>>().await);
    }
    written
}

/// Writes to an object of a kind that is watched.
pub(crate) async fn to_watched<K: Kind>(cache: &Cache<K>, write: Write) -> Written {
    let (mut created, mut warnings) = (Vec::new(), Vec::new());
    let mut note = |it: Created<K>| {
        created.push(it.object.name().to_owned());
        if warnings.is_empty() {
            warnings = it.warnings;
        }
    };
    let effect = match &write.change {
        Change::Create(object) => match cache.create(object).await {
            Ok(stored) => {
                note(stored);
                Effect::Done
            }
            // A create whose answer was lost may have made this very object.
            Err(error) if error.is_already_exists() => {
                holder_of_name(cache, object).await.unwrap_or(Effect::Stale)
            }
            Err(error) => failed_creation(&error, &write.name),
        },
        Change::CreatePods(batch) => match pods::create(cache, batch, note).await {
            Ok(()) => Effect::Done,
            Err(error) => failed_creation(&error, &write.name),
        },
        Change::Patch { uid, version, patch } => match as_planned(cache, uid, version) {
            Some(object) => self::patch(cache, &object, patch).await,
            None => Effect::Stale,
        },
        Change::Delete { uid } => {
            match cache.get(&uid.as_str().into()).filter(|it| !cache.was_deleted(it)) {
                Some(object) => {
                    cache.delete(&object).await.map_or_else(|it| failed(&it), |()| Effect::Done)
                }
                None => Effect::Stale,
            }
        }
        Change::Evict { uid } => {
            match cache.get(&uid.as_str().into()).filter(|it| !cache.was_deleted(it)) {
                Some(pod) => cache
                    .evict(&pod)
                    .await
                    .map_or_else(|it| failed_eviction(&it, &write.name), |()| Effect::Done),
                None => Effect::Stale,
            }
        }
        Change::Replace(_) => {
            Effect::Failed("a watched object is patched, not replaced".to_owned())
        }
    };
    Written { write, effect, created, warnings }
}

/// Patches an object, on condition that it still has this `resourceVersion`.
pub(crate) async fn patch<K: Kind>(cache: &Cache<K>, object: &Object<K>, patch: &Value) -> Effect {
    let patched = cache.patch(object, patch.clone()).await;
    let result = patched.map(|it| it.meta().resource_version != object.meta().resource_version);
    effect_of_edit(cache, object, result).await
}

/// Writes to an object of a kind that is read by name.
pub(crate) async fn to_unwatched(objects: &Objects, write: Write) -> Written {
    let name = &write.name;
    let result = match &write.change {
        Change::Create(object) => objects.create(object).await.map(drop),
        Change::Replace(object) => objects.replace(name, object).await,
        Change::Delete { uid } => objects.delete(name, uid).await,
        Change::Patch { .. } | Change::CreatePods(_) | Change::Evict { .. } => {
            let effect = Effect::Failed("an unwatched object is replaced, not patched".to_owned());
            return Written::new(write, effect);
        }
    };
    let effect = match (result, &write.change) {
        (Ok(()), _) => Effect::Done,
        (Err(error), Change::Create(_)) if error.is_already_exists() => Effect::NameTaken,
        (Err(error), Change::Create(_)) => failed_creation(&error, name),
        (Err(error), Change::Replace(object)) if error.is_conflict() || error.is_not_found() => {
            let version = |it: &Value| it["metadata"]["resourceVersion"].clone();
            match objects.get(name).await {
                Ok(Some(live)) if version(&live) == version(object) => failed(&error),
                _ => Effect::Stale,
            }
        }
        (Err(error), _) => failed(&error),
    };
    Written::new(write, effect)
}

/// Returns the cached object, if it still has the `resourceVersion` that the plan saw.
pub(crate) fn as_planned<K: Kind>(
    cache: &Cache<K>,
    uid: &str,
    version: &str,
) -> Option<std::sync::Arc<Object<K>>> {
    cache.get(&uid.into()).filter(|it| it.meta().resource_version.as_deref() == Some(version))
}

/// Returns the effect of creating an object whose name is in use, or `None` if the name is free. An
/// object without our label is not in the cache, so this asks the API server.
pub(crate) async fn holder_of_name<K: Kind>(cache: &Cache<K>, object: &Value) -> Option<Effect> {
    let metadata = &object["metadata"];
    let existing =
        match cache.read(metadata["namespace"].as_str(), metadata["name"].as_str()?).await {
            Ok(existing) => existing?,
            Err(error) => return Some(failed(&error)),
        };
    let mut owners = existing.meta().owner_references.iter().flatten();
    let is_ours = owners.any(|owner| metadata["ownerReferences"][0]["uid"] == owner.uid);
    Some(if is_ours { Effect::Stale } else { Effect::NameTaken })
}

/// Classifies the result of a patch. `result` says whether the edit changed the object. A webhook
/// may have undone it.
pub(crate) async fn effect_of_edit<K: Kind>(
    cache: &Cache<K>,
    object: &Object<K>,
    result: Result<bool, ApiError>,
) -> Effect {
    match result {
        Ok(true) => Effect::Done,
        Ok(false) => Effect::Stale,
        Err(error) if error.is_not_found() => Effect::Stale,
        // Admission may answer 409 too, and that is an error like any other.
        Err(error)
            if error.is_conflict() && matches!(is_current(cache, object).await, Ok(false)) =>
        {
            Effect::Stale
        }
        Err(error) => failed(&error),
    }
}

fn failed_creation(error: &ApiError, name: &str) -> Effect {
    match failed(error) {
        _ if error.is_namespace_gone() => Effect::NamespaceTerminating,
        _ if error.is_not_found() => Effect::KindMissing,
        Effect::Failed(message) if name.ends_with('-') => {
            Effect::Failed(pods::without_generated_name(&message, name))
        }
        effect => effect,
    }
}

fn failed_eviction(error: &ApiError, name: &str) -> Effect {
    match error {
        _ if error.is_not_found() || error.is_conflict() => Effect::Stale,
        // Only the causes name the budget.
        ApiError::Refused(status) if !error.is_namespace_terminating() => {
            let causes =
                status.details.iter().flat_map(|it| &it.causes).map(|it| it.message.as_str());
            let why: Vec<_> = [status.message.as_str()].into_iter().chain(causes).collect();
            Effect::Failed(format!("pod {name} cannot be evicted: {}", why.join(" ")))
        }
        _ => failed(error),
    }
}

fn failed(error: &ApiError) -> Effect {
    if error.is_namespace_terminating() {
        Effect::NamespaceTerminating
    } else {
        Effect::Failed(error.to_string())
    }
}
