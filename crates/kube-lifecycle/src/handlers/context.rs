//! What a handler is given.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::stop::Stop;
use crate::{ApiError, Cache, Event, Kind, Object, StopReason, Term};

/// An object's daemons, its timers and the record of its progress may all write at once.
const STATUS_TRIES: usize = 5;

/// The latest version of an object that could be decoded.
pub(super) struct Sight<K> {
    pub(super) object: Arc<Object<K>>,
    pub(super) body: Arc<K>,
    /// When anything but its status last changed. Kept up only for timers that ask.
    pub(super) changed: Instant,
}

/// A handler's view of its object and of the operator.
pub struct Context<K, S = ()> {
    pub(super) sight: watch::Receiver<Sight<K>>,
    pub(super) objects: Cache<K>,
    pub(super) state: Arc<S>,
    pub(super) term: Term,
    pub(super) stop: Stop,
    pub(super) failures: u32,
    pub(super) field: Option<Arc<FieldChange>>,
}

/// What a field was when its handler last finished, and what it is now. An absent field is null.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldChange {
    /// Nothing if it was over 16 KiB, since then only its digest is stored.
    pub old: Option<Value>,
    /// The value that this run is about.
    pub new: Value,
}

impl<K, S> Clone for Context<K, S> {
    fn clone(&self) -> Self {
        Self {
            sight: self.sight.clone(),
            objects: self.objects.clone(),
            state: self.state.clone(),
            term: self.term.clone(),
            stop: self.stop.clone(),
            failures: self.failures,
            field: self.field.clone(),
        }
    }
}

impl<K: Kind<DynamicType = ()>, S> Context<K, S> {
    /// The object as it is now. Call it again to see later changes.
    pub fn object(&self) -> Arc<K> {
        self.sight.borrow().body.clone()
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

    /// Merges `status` into the status of this object, and never of a successor with its name.
    pub async fn patch_status(&self, status: Value) -> Result<(), ApiError> {
        let seen = self.sight.borrow().object.clone();
        let mut object = self.objects.get(seen.uid()).unwrap_or(seen);
        for _ in 1..STATUS_TRIES {
            match self.objects.patch_status(&object, status.clone()).await {
                Err(conflict) if conflict.is_conflict() => {
                    let live = self.objects.read(object.namespace(), object.name()).await?;
                    object = live.filter(|live| live.uid() == object.uid()).ok_or(conflict)?;
                }
                result => return result.map(drop),
            }
        }
        self.objects.patch_status(&object, status).await.map(drop)
    }

    /// Writes an event about the object.
    pub async fn publish(&self, event: &Event) {
        let object = self.sight.borrow().object.clone();
        self.term.recorder().publish(&object, event).await;
    }
}
