//! What a handler is given.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use kube::core::ApiResource;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

use super::children;
use crate::api::{Api, Part};
use crate::encoding::Encoding;
use crate::stop::Stop;
use crate::{ApiError, Cache, Event, Failure, Kind, Object, StopReason, Term, Uid};

/// The most tries at a patch that conflicts. An object's daemons, its timers and the record of its
/// progress may all write at once.
const PATCH_TRIES: usize = 5;

/// The latest version of an object that could be decoded.
pub(super) struct Latest<K> {
    pub(super) object: Arc<Object<K>>,
    pub(super) body: Arc<K>,
    /// When anything but its status last changed. It is tracked only for idle timers.
    pub(super) changed: Instant,
}

/// A handler's view of its object and of the operator.
pub struct Context<K, S = ()> {
    pub(super) latest: watch::Receiver<Latest<K>>,
    pub(super) objects: Cache<K>,
    pub(super) state: Arc<S>,
    pub(super) term: Term,
    pub(super) stop: Stop,
    pub(super) failures: u32,
    pub(super) field: Option<Arc<FieldChange>>,
    pub(super) old: Option<Arc<Value>>,
}

/// What a field was when its handler last finished, and what it is now. An absent field is null.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldChange {
    /// The old value, or `None` if it was over 16 KiB, since then only its digest is stored.
    pub old: Option<Value>,
    /// The value that this run is about.
    pub new: Value,
}

impl<K, S> Clone for Context<K, S> {
    fn clone(&self) -> Self {
        Self {
            latest: self.latest.clone(),
            objects: self.objects.clone(),
            state: self.state.clone(),
            term: self.term.clone(),
            stop: self.stop.clone(),
            failures: self.failures,
            field: self.field.clone(),
            old: self.old.clone(),
        }
    }
}

impl<K: Kind<DynamicType = ()>, S> Context<K, S> {
    /// The object as it is now. Call it again to see later changes.
    pub fn object(&self) -> Arc<K> {
        self.latest.borrow().body.clone()
    }

    /// What was given to [`Handlers::with_state`](crate::Handlers::with_state).
    pub fn state(&self) -> &S {
        &self.state
    }

    /// A client that refuses to write once this replica may have lost the Lease.
    pub fn client(&self) -> Client {
        self.term.client()
    }

    /// How many runs in a row have failed before this one.
    pub fn failures(&self) -> u32 {
        self.failures
    }

    /// For a handler given to [`Handlers::on_field`](crate::Handlers::on_field), the change.
    pub fn field(&self) -> Option<&FieldChange> {
        self.field.as_deref()
    }

    /// Why this run has been asked to stop, if it has.
    pub fn stop_reason(&self) -> Option<StopReason> {
        self.stop.reason()
    }

    /// Resolves when this run is asked to stop.
    pub async fn stopped(&self) -> StopReason {
        self.stop.requested().await
    }

    /// Sleeps, and returns `false` at once if asked to stop: `while context.sleep(pause).await { .. }`.
    pub async fn sleep(&self, duration: Duration) -> bool {
        self.stop.unless_requested(tokio::time::sleep(duration)).await.is_ok()
    }

    /// The object's UID. Unlike its name it is never used again, so name external resources after it.
    pub fn uid(&self) -> Uid {
        self.latest.borrow().object.uid().clone()
    }

    /// For an update handler with [`keep_old`](crate::Handler::keep_old), the object as it was when
    /// the handler last finished. Of the metadata it has only labels and annotations, and it has no
    /// status. This is `None` for other handlers, and if the object was over 16 KiB.
    pub fn old(&self) -> Option<K> {
        K::deserialize(self.old.as_deref()?).ok()
    }

    /// Merges `status`, which may be typed or JSON, into the status of this object, and never of a
    /// successor with its name.
    pub async fn patch_status(&self, status: impl Serialize) -> Result<(), ApiError> {
        let status = serde_json::to_value(status)?;
        self.patch_part(Part::Status, json!({"status": status})).await
    }

    /// Applies a JSON merge patch to this object. That is an edit like any other, so update handlers
    /// run for it.
    pub async fn patch(&self, patch: impl Serialize) -> Result<(), ApiError> {
        self.patch_part(Part::Main, serde_json::to_value(patch)?).await
    }

    /// Sets a label on this object, or with `None` removes it. See [`patch`](Self::patch).
    pub async fn set_label(&self, key: &str, value: Option<&str>) -> Result<(), ApiError> {
        self.patch(json!({"metadata": {"labels": {key: value}}})).await
    }

    /// Sets an annotation on this object, or with `None` removes it. See [`patch`](Self::patch).
    pub async fn set_annotation(&self, key: &str, value: Option<&str>) -> Result<(), ApiError> {
        self.patch(json!({"metadata": {"annotations": {key: value}}})).await
    }

    /// Creates or updates a child by server-side apply, and returns it as it is stored.
    ///
    /// The child needs a name. It gets this object's namespace, an owner reference, so that it is
    /// deleted with this object, and the label that [`Handlers::owns`](crate::Handlers::owns) watches.
    /// An object of that name with no controller is adopted, and one with another controller is an error.
    /// Give the whole child each time, since a field that is left out is removed.
    pub async fn apply<C>(&self, child: &C) -> Result<Arc<C>, Failure>
    where
        C: Kind<DynamicType = ()> + Serialize,
    {
        let (parent, domain) = (self.object(), &self.term.shared().domain);
        let meta = children::adopted::<K, C>(&parent, child.meta(), domain)?;
        let mut json = serde_json::to_value(child)?;
        json["metadata"] = serde_json::to_value(&meta)?;
        let api = Api::<C>::new(self.client(), ApiResource::erase::<C>(&()), Encoding::Json);
        // Under a shared field manager, one parent's apply would remove another's owner reference.
        let manager = format!("{:.90}/{}", domain.as_str(), self.uid());
        let stored = api.apply(&meta, &manager, &json).await?;
        stored
            .shared_body()
            .ok_or_else(|| Failure::temporary(format_args!("{stored} does not decode")))
    }

    async fn patch_part(&self, part: Part, patch: Value) -> Result<(), ApiError> {
        let seen = self.latest.borrow().object.clone();
        let mut object = self.objects.get(seen.uid()).unwrap_or(seen);
        for _ in 1..PATCH_TRIES {
            match self.objects.patch_part(&object, part, patch.clone()).await {
                Err(conflict) if conflict.is_conflict() => {
                    let live = self.objects.read(object.namespace(), object.name()).await?;
                    object = live.filter(|live| live.uid() == object.uid()).ok_or(conflict)?;
                }
                result => return result.map(drop),
            }
        }
        self.objects.patch_part(&object, part, patch).await.map(drop)
    }

    /// Writes an event about the object.
    pub async fn publish(&self, event: &Event) {
        let object = self.latest.borrow().object.clone();
        self.term.recorder().publish(&object, event).await;
    }
}
