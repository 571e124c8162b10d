//! Connects caches to a reconcile function.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tracing::Instrument;

use crate::dispatch::{Dispatcher, Limits};
use crate::failure::Retry;
use crate::queue::Lane;
use crate::{Cache, Failure, Kind, Object, Term, Uid};

/// When a reconcile function wants to run again, if nothing changes before then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Next {
    /// At the next periodic resync.
    Idle,
    /// After this long. With zero, as soon as the other objects have had their turn.
    After(Duration),
    /// Something failed: after a pause that grows with each failure in a row.
    Retry {
        /// A deadline that the pause must not outlast.
        within: Option<Duration>,
    },
}

/// Runs a function for each object of a kind, whenever the object or its children change.
///
/// An object is never reconciled twice at a time. One that hangs, panics or changes without pause
/// delays no other, and objects that are being deleted have capacity of their own.
#[must_use]
pub struct Controller<K> {
    term: Term,
    objects: Cache<K>,
    dispatcher: Arc<Dispatcher>,
    limits: Limits,
    first_lists: Vec<BoxFuture<'static, ()>>,
}

impl<K: Kind> Controller<K> {
    /// A controller for the objects in this cache, which must be grouped by name.
    pub fn new(term: &Term, objects: Cache<K>) -> Self {
        let dispatcher = Arc::new(Dispatcher::default());
        let queue = Arc::downgrade(&dispatcher);
        objects.subscribe(move |change| match (queue.upgrade(), &change.before, &change.after) {
            (Some(queue), _, Some(object)) => queue.add(object.uid(), lane(object)),
            (Some(queue), Some(gone), None) => queue.forget(gone.uid()),
            _ => {}
        });
        let first_lists = vec![objects.first_list_ended().boxed()];
        let limits = Limits { concurrency: term.shared().config.concurrency, ..Limits::default() };
        Self { term: term.clone(), objects, dispatcher, limits, first_lists }
    }

    /// Also reconciles an object when a child changes whose watched label holds the object's name.
    pub fn owns<C: Kind>(mut self, children: &Cache<C>) -> Self {
        let (parents, queue) = (self.objects.clone(), Arc::downgrade(&self.dispatcher));
        let group_of = children.group_of();
        children.subscribe(move |change| {
            let Some(queue) = queue.upgrade() else { return };
            let [old, new] = [&change.before, &change.after].map(|it| group_of(it.as_ref()?));
            let groups = old.filter(|old| Some(old) != new.as_ref()).into_iter().chain(new);
            for parent in groups.flat_map(|group| parents.remembered_group(&group)) {
                queue.add(parent.uid(), lane(&parent));
            }
        });
        self.first_lists.push(children.first_list_ended().boxed());
        self
    }

    /// A way to have an object reconciled for a reason that no watch shows.
    pub fn trigger(&self) -> Trigger {
        let objects = self.objects.clone();
        let lane_of = Arc::new(move |uid: &Uid| objects.get(uid).map(|object| lane(&object)));
        Trigger { queue: Arc::downgrade(&self.dispatcher), lane_of }
    }

    /// Sets the longest time between two reconciles of an object. The default is five minutes.
    pub fn resync(mut self, period: Duration) -> Self {
        self.limits.resync = period;
        self
    }

    /// Like [`run`](Self::run), for a function that returns a `Result`, so that it can use `?`.
    ///
    /// An error is logged, and the object is retried as its [`Failure`] says: with backoff, unless you
    /// chose otherwise. A 404 or 409 from the library is retried without a warning.
    pub async fn try_run<F, Fut, E>(self, reconcile: F)
    where
        F: Fn(Arc<Object<K>>) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<Next, E>> + Send + 'static,
        E: Into<Failure> + 'static,
    {
        self.run(move |object| {
            reconcile(object).map(|it| it.unwrap_or_else(|it| after(&it.into())))
        })
        .await;
    }

    /// Reconciles until the term ends, and then gives the calls under way five seconds to end.
    ///
    /// A call that takes over two minutes is cancelled; that, or a panic, counts as a failure.
    pub async fn run<F, Fut>(self, reconcile: F)
    where
        F: Fn(Arc<Object<K>>) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Next> + Send + 'static,
    {
        let term = self.term;
        let mut stop = std::pin::pin!(term.stopped().map(drop));
        // Without this wait, each object would have its children read from the server at start.
        tokio::select! {
            _ = futures::future::join_all(self.first_lists) => {}
            () = &mut stop => return,
        }
        let (objects, reconcile) = (self.objects, Arc::new(reconcile));
        let job = |uid: &_| {
            let (object, reconcile) = (objects.get(uid)?, reconcile.clone());
            let span = tracing::info_span!("reconcile", kind = objects.kind(), %object);
            let (term, objects) = (term.clone(), objects.clone());
            let work = async move {
                let next = reconcile(object.clone()).await;
                let resource_version = object.meta().resource_version.as_deref();
                tracing::debug!(resource_version, "reconciled");
                let outcome =
                    if matches!(next, Next::Retry { .. }) { "failed" } else { "succeeded" };
                term.shared().metrics.count_reconcile(objects.kind(), outcome);
                next
            };
            // The future is large, and unboxed it would be copied into each task that it passes through.
            Some(work.instrument(span).boxed())
        };
        let stopwatch = term.shared().metrics.follow_queue(objects.kind(), &self.dispatcher);
        self.dispatcher.run(self.limits, stopwatch, job, stop).await;
    }
}

/// A handle that asks a [`Controller`] to reconcile one object.
#[derive(Clone)]
pub struct Trigger {
    queue: Weak<Dispatcher>,
    lane_of: Arc<LaneOf>,
}

type LaneOf = dyn Fn(&Uid) -> Option<Lane> + Send + Sync;

impl Trigger {
    /// Queues the object with this UID. Does nothing if the object or the controller is gone.
    pub fn wake(&self, uid: &Uid) {
        if let (Some(queue), Some(lane)) = (self.queue.upgrade(), (self.lane_of)(uid)) {
            queue.add(uid, lane);
        }
    }
}

fn after(failure: &Failure) -> Next {
    if !failure.is_stale_read {
        tracing::warn!(error = %failure, "the reconcile failed");
    }
    match failure.retry {
        Retry::WithBackoff => Next::Retry { within: None },
        Retry::After(pause) => Next::After(pause),
        Retry::Never => Next::Idle,
    }
}

fn lane<K: Kind>(object: &Object<K>) -> Lane {
    if object.is_deleting() { Lane::Deletion } else { Lane::Ordinary }
}
