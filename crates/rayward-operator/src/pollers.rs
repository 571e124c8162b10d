//! Pollers: tasks that talk to Ray for an object, so that no reconcile waits for a dashboard.
//!
//! kube-lifecycle's daemons do not fit, since there is one for each object. A plan makes one poll
//! request for each cluster that it has to ask.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use kube_lifecycle::{Cache, Kind, Presence, Trigger, Uid};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

type Start<E, R> = dyn Fn(PollerHandle<E, R>) -> BoxFuture<'static, ()> + Send + Sync;
type ByOwner<E, R> = Mutex<HashMap<Uid, BTreeMap<String, Poller<E, R>>>>;

/// The pollers for the objects of one kind. Each takes poll requests `E` and keeps a poll result
/// `R`. They end with their object, or when this is dropped.
pub(crate) struct Pollers<K, E, R> {
    owners: Cache<K>,
    trigger: Trigger,
    start: Box<Start<E, R>>,
    by_owner: Arc<ByOwner<E, R>>,
}

struct Poller<E, R> {
    poll: watch::Sender<E>,
    result: Arc<Mutex<R>>,
    task: AbortOnDropHandle<()>,
}

/// A poller's handle, by which it reads its request and publishes its result.
#[derive(Clone)]
pub(crate) struct PollerHandle<E, R> {
    pub(crate) owner: Uid,
    poll: watch::Receiver<E>,
    result: Arc<Mutex<R>>,
    trigger: Trigger,
}

impl<K, E, R> Pollers<K, E, R>
where
    K: Kind,
    E: PartialEq + Send + Sync + 'static,
    R: Clone + Default + Send + 'static,
{
    pub(crate) fn new(
        owners: Cache<K>,
        trigger: Trigger,
        start: impl Fn(PollerHandle<E, R>) -> BoxFuture<'static, ()> + Send + Sync + 'static,
    ) -> Self {
        let by_owner = Arc::<ByOwner<E, R>>::default();
        let listener = Arc::downgrade(&by_owner);
        owners.on_change(move |owner, presence| {
            if let Some(by_owner) = listener.upgrade().filter(|_| presence != Presence::Present) {
                by_owner.lock().remove(owner.uid());
            }
        });
        Self { owners, trigger, start: Box::new(start), by_owner }
    }

    /// Replaces the owner's poll requests. A poller keeps running, with its state, for as long as
    /// its key is among them.
    pub(crate) fn assign(&self, owner: &Uid, polls: BTreeMap<String, E>) {
        let mut by_owner = self.by_owner.lock();
        let mut old = by_owner.remove(owner).unwrap_or_default();
        // A reconcile can outlast its object.
        if polls.is_empty() || self.owners.get(owner).is_none() {
            return;
        }
        let own = polls.into_iter().map(|(key, poll)| {
            let Some(poller) = old.remove(&key).filter(|poller| !poller.task.is_finished()) else {
                return (key, self.spawn(owner, poll));
            };
            if *poller.poll.borrow() != poll {
                poller.poll.send_replace(poll);
            }
            (key, poller)
        });
        by_owner.insert(owner.clone(), own.collect());
    }

    pub(crate) fn poll_results(&self, owner: &Uid) -> BTreeMap<String, R> {
        let by_owner = self.by_owner.lock();
        let own = by_owner.get(owner).into_iter().flatten();
        own.map(|(key, poller)| (key.clone(), poller.result.lock().clone())).collect()
    }

    fn spawn(&self, owner: &Uid, poll: E) -> Poller<E, R> {
        let (sender, receiver) = watch::channel(poll);
        let result = Arc::<Mutex<R>>::default();
        let handle = PollerHandle {
            owner: owner.clone(),
            poll: receiver,
            result: result.clone(),
            trigger: self.trigger.clone(),
        };
        Poller {
            poll: sender,
            result,
            task: AbortOnDropHandle::new(tokio::spawn((self.start)(handle))),
        }
    }
}

impl<E: Clone, R: Clone + PartialEq> PollerHandle<E, R> {
    pub(crate) fn poll(&mut self) -> E {
        self.poll.borrow_and_update().clone()
    }

    /// Edits the poll result. If that changes it, the owner is reconciled.
    pub(crate) fn update_result(&self, edit: impl FnOnce(&mut R)) {
        let mut result = self.result.lock();
        let before = result.clone();
        edit(&mut result);
        let has_changed = *result != before;
        drop(result);
        if has_changed {
            self.trigger.wake(&self.owner);
        }
    }

    /// Waits this long, or until the poll request changes.
    pub(crate) async fn sleep(&mut self, length: Duration) {
        tokio::select! {
            Ok(()) = self.poll.changed() => {}
            () = tokio::time::sleep(length) => {}
        }
    }
}
