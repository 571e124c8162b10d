//! Tasks that talk to Ray on behalf of an object, so that no pass ever waits for a dashboard.
//!
//! kube-lifecycle's daemons start from the object alone, one for each. These take their errand from
//! the plan, as many as it has clusters to ask.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use kube_lifecycle::{Cache, Kind, Presence, Trigger, Uid};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

type Start<E, R> = dyn Fn(Post<E, R>) -> BoxFuture<'static, ()> + Send + Sync;
type Crews<E, R> = Mutex<HashMap<Uid, BTreeMap<String, Daemon<E, R>>>>;

/// The daemons for the objects of one kind. Each takes errands `E` and keeps a report `R`. They end
/// with their object, or when this is dropped.
pub(crate) struct Daemons<K, E, R> {
    owners: Cache<K>,
    trigger: Trigger,
    start: Box<Start<E, R>>,
    crews: Arc<Crews<E, R>>,
}

struct Daemon<E, R> {
    errand: watch::Sender<E>,
    report: Arc<Mutex<R>>,
    task: AbortOnDropHandle<()>,
}

/// A daemon's end of the line.
#[derive(Clone)]
pub(crate) struct Post<E, R> {
    pub(crate) owner: Uid,
    errand: watch::Receiver<E>,
    report: Arc<Mutex<R>>,
    trigger: Trigger,
}

impl<K, E, R> Daemons<K, E, R>
where
    K: Kind,
    E: PartialEq + Send + Sync + 'static,
    R: Clone + Default + Send + 'static,
{
    pub(crate) fn new(
        owners: Cache<K>,
        trigger: Trigger,
        start: impl Fn(Post<E, R>) -> BoxFuture<'static, ()> + Send + Sync + 'static,
    ) -> Self {
        let crews = Arc::<Crews<E, R>>::default();
        let listener = Arc::downgrade(&crews);
        owners.on_change(move |owner, presence| {
            if let Some(crews) = listener.upgrade().filter(|_| presence != Presence::Present) {
                crews.lock().remove(owner.uid());
            }
        });
        Self { owners, trigger, start: Box::new(start), crews }
    }

    /// Makes these the owner's only errands. A daemon lives, with what it remembers, as long as its key.
    pub(crate) fn assign(&self, owner: &Uid, errands: BTreeMap<String, E>) {
        let mut crews = self.crews.lock();
        let mut old = crews.remove(owner).unwrap_or_default();
        // A pass can outlast its object.
        if errands.is_empty() || self.owners.get(owner).is_none() {
            return;
        }
        let crew = errands.into_iter().map(|(key, errand)| {
            let Some(daemon) = old.remove(&key).filter(|daemon| !daemon.task.is_finished()) else {
                return (key, self.spawn(owner, errand));
            };
            if *daemon.errand.borrow() != errand {
                daemon.errand.send_replace(errand);
            }
            (key, daemon)
        });
        crews.insert(owner.clone(), crew.collect());
    }

    pub(crate) fn reports(&self, owner: &Uid) -> BTreeMap<String, R> {
        let crews = self.crews.lock();
        let crew = crews.get(owner).into_iter().flatten();
        crew.map(|(key, daemon)| (key.clone(), daemon.report.lock().clone())).collect()
    }

    fn spawn(&self, owner: &Uid, errand: E) -> Daemon<E, R> {
        let (sender, receiver) = watch::channel(errand);
        let report = Arc::<Mutex<R>>::default();
        let post = Post {
            owner: owner.clone(),
            errand: receiver,
            report: report.clone(),
            trigger: self.trigger.clone(),
        };
        Daemon {
            errand: sender,
            report,
            task: AbortOnDropHandle::new(tokio::spawn((self.start)(post))),
        }
    }
}

impl<E: Clone, R: Clone + PartialEq> Post<E, R> {
    pub(crate) fn errand(&mut self) -> E {
        self.errand.borrow_and_update().clone()
    }

    /// Edits the report. If that changes it, the owner gets a pass.
    pub(crate) fn report(&self, edit: impl FnOnce(&mut R)) {
        let mut report = self.report.lock();
        let before = report.clone();
        edit(&mut report);
        let has_changed = *report != before;
        drop(report);
        if has_changed {
            self.trigger.wake(&self.owner);
        }
    }

    /// Waits this long, or until the errand changes.
    pub(crate) async fn rest(&mut self, length: Duration) {
        tokio::select! {
            Ok(()) = self.errand.changed() => {}
            () = tokio::time::sleep(length) => {}
        }
    }
}
