//! The last value of the cleanup annotation on a cluster and its parent, even if no watch was open
//! when they were deleted.

use std::collections::HashSet;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use kube_lifecycle::{Cache, Failure, Kind, Object, Owner, Presence, Uid};
use parking_lot::Mutex;
use rayward_api::{RayCluster, RayJob, RayService};
use rayward_plan::redis::{Parent, Request};

use super::Caches;
use super::recent::Recent;

pub(super) struct LastSeen {
    clusters: Requests<RayCluster>,
    jobs: Requests<RayJob>,
    services: Requests<RayService>,
}

/// The annotation `rayward.dev/redis-cleanup` on the objects of one kind, living or deleted.
struct Requests<K> {
    cache: Cache<K>,
    deleted: Arc<Mutex<Deleted>>,
}

#[derive(Default)]
struct Deleted {
    requests: Recent<Uid, Request>,
    /// The objects that said `keep`. They are never forgotten, since a debt may wait for any length of time.
    kept: HashSet<Uid>,
    /// The replay that covers every deletion that no watch has shown, once one has been started.
    replay: Option<Shared<BoxFuture<'static, Result<(), String>>>>,
}

impl LastSeen {
    pub(super) fn follow(caches: &Caches) -> Self {
        Self {
            clusters: Requests::follow(&caches.clusters),
            jobs: Requests::follow(&caches.jobs),
            services: Requests::follow(&caches.services),
        }
    }

    /// What a cluster asks for, or did when it was deleted. `None` if the server no longer knows.
    pub(super) async fn request_of(&self, cluster: &Owner) -> Result<Option<Request>, Failure> {
        self.clusters.get(&cluster.uid.as_str().into()).await
    }

    /// Whether a cluster's RayJob or RayService asks to keep the data. It may have been deleted
    /// before its annotation was copied to the cluster.
    pub(super) async fn is_kept_by(
        &self,
        parent: &Parent,
        namespace: &str,
    ) -> Result<bool, Failure> {
        match parent.kind.as_str() {
            "RayJob" => self.jobs.is_kept(parent, namespace).await,
            "RayService" => self.services.is_kept(parent, namespace).await,
            _ => Ok(false),
        }
    }
}

impl Deleted {
    fn note<K: Kind>(&mut self, object: &Object<K>) {
        match Request::of(object.meta()) {
            Request::Keep => drop(self.kept.insert(object.uid().clone())),
            request => self.requests.insert(object.uid().clone(), request),
        }
    }

    fn get(&self, uid: &Uid) -> Option<Request> {
        let kept = self.kept.contains(uid).then_some(Request::Keep);
        kept.or_else(|| Some(*self.requests.get(uid)?.0))
    }
}

impl<K: Kind> Requests<K> {
    fn follow(cache: &Cache<K>) -> Self {
        let requests = Self { cache: cache.clone(), deleted: Arc::default() };
        let deleted = Arc::downgrade(&requests.deleted);
        cache.on_change(move |object, presence| {
            let Some(deleted) = deleted.upgrade().filter(|_| presence != Presence::Present) else {
                return;
            };
            let mut deleted = deleted.lock();
            if presence == Presence::Deleted || Request::of(object.meta()) == Request::Keep {
                deleted.note(object);
            } else {
                deleted.replay = None;
            }
        });
        requests
    }

    async fn get(&self, uid: &Uid) -> Result<Option<Request>, Failure> {
        let cached = self.cache.get(uid).map(|object| Request::of(object.meta()));
        if let Some(request) = cached.or_else(|| self.deleted.lock().get(uid)) {
            return Ok(Some(request));
        }
        let replay = self.deleted.lock().replay.get_or_insert_with(|| self.start_replay()).clone();
        if let Err(error) = replay.await {
            self.deleted.lock().replay = None;
            let why = format_args!(
                "cannot read the deletions that happened while the operator was not watching: {error}"
            );
            return Err(Failure::temporary(why));
        }
        Ok(self.deleted.lock().get(uid))
    }

    /// Whether a parent says `keep`. Its watch may lag behind the cluster's, so a cached one is
    /// read from the API server.
    async fn is_kept(&self, parent: &Parent, namespace: &str) -> Result<bool, Failure> {
        let uid = Uid::from(parent.uid.as_str());
        if self.cache.get(&uid).is_some() {
            match self.cache.read(Some(namespace), &parent.name).await {
                Ok(Some(live)) if *live.uid() == uid => {
                    return Ok(Request::of(live.meta()) == Request::Keep);
                }
                Ok(_) if self.cache.get(&uid).is_some() => {
                    return Err(Failure::temporary(format_args!(
                        "waiting for the watch to show the deletion of the cluster's {}",
                        parent.kind
                    )));
                }
                Err(error) if !error.is_denial() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(self.get(&uid).await? == Some(Request::Keep))
    }

    /// Starts replaying deletions, in a task of its own since it serves many debts and may outlast
    /// one's deadline.
    fn start_replay(&self) -> Shared<BoxFuture<'static, Result<(), String>>> {
        let (cache, deleted) = (self.cache.clone(), self.deleted.clone());
        let task = tokio::spawn(async move {
            let replayed = cache.replay_deletions(|object| deleted.lock().note(object)).await;
            replayed.map_err(|error| error.to_string())
        });
        task.map(|joined| joined.unwrap_or_else(|error| Err(error.to_string()))).boxed().shared()
    }
}
