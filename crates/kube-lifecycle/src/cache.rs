//! A live view of one kind, through which that kind is also written.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use bytes::Bytes;
use kube::Client;
use kube::core::{ApiResource, ClusterResourceScope};
use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinSet;

use crate::api::{Api, Part};
use crate::encoding::Encoding;
use crate::index::{GroupKey, Grouping};
use crate::store::Change;
use crate::watch::{Follower, Listener, Partition, Readiness, replay};
use crate::{ApiError, Kind, Object, Uid, finalizer};

/// The namespaces that an operator serves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Every namespace.
    #[default]
    All,
    /// These namespaces, each with a watch of its own.
    Namespaces(BTreeSet<String>),
}

impl Scope {
    /// The scope of these namespaces, or of all if every name is blank.
    pub fn of_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = names.into_iter().map(str::trim).filter(|name| !name.is_empty());
        let names: BTreeSet<_> = names.map(str::to_owned).collect();
        if names.is_empty() { Self::All } else { Self::Namespaces(names) }
    }

    /// The namespaces to list a kind in. `None` means all of them, or a cluster-scoped kind.
    pub(crate) fn namespaces<K: Kind>(&self) -> Vec<Option<String>> {
        match self {
            Self::Namespaces(names)
                if TypeId::of::<K::Scope>() != TypeId::of::<ClusterResourceScope>() =>
            {
                names.iter().cloned().map(Some).collect()
            }
            _ => vec![None],
        }
    }
}

/// The description of what a [`Cache`] watches.
#[must_use]
pub struct Watch<K> {
    resource: ApiResource,
    grouping: Grouping<K>,
    encoding: Encoding<K>,
}

impl<K: Kind> Watch<K> {
    /// Follows every object of `K`'s kind, grouped by name.
    pub fn all() -> Self
    where
        K::DynamicType: Default,
    {
        Self::of(ApiResource::erase::<K>(&K::DynamicType::default()))
    }

    /// Follows every object of a kind that is chosen at run time, grouped by name.
    pub fn of(resource: ApiResource) -> Self {
        Self { resource, grouping: Grouping::Name, encoding: Encoding::Json }
    }

    /// Follows only the objects that have this label, grouped by its value.
    pub fn labelled(self, label: impl Into<String>) -> Self {
        self.labelled_as_read_by(label, |_, _| None)
    }

    /// Like [`labelled`](Self::labelled), for a `K` that keeps its labels outside its metadata, to
    /// save memory.
    pub fn labelled_as_read_by(
        self,
        label: impl Into<String>,
        read: for<'a> fn(&'a K, &str) -> Option<&'a str>,
    ) -> Self {
        Self { grouping: Grouping::Label(label.into(), read), ..self }
    }

    /// Asks the server for metadata alone, so `K` must need nothing else.
    pub fn metadata_only(self) -> Self {
        Self { encoding: Encoding::Metadata, ..self }
    }

    /// Asks the server for protobuf, which it has for its own kinds and which is more compact than
    /// JSON. `read` takes one object's message, and must agree with `K`'s JSON. It may return
    /// `None` only for what no server would send, since that fails the whole list or watch.
    pub fn protobuf_as_read_by(self, read: fn(Bytes) -> Option<K>) -> Self {
        Self { encoding: Encoding::Protobuf(read), ..self }
    }

    /// Starts watching, on the current Tokio runtime, until the last clone of the cache is dropped.
    pub fn start(self, client: Client, scope: &Scope) -> Cache<K> {
        let labels = self.grouping.label().map(str::to_owned);
        let api = Arc::new(Api::new(client, self.resource, self.encoding));
        let listeners = Arc::<RwLock<_>>::default();
        let mut followers = JoinSet::new();
        let mut partitions = Vec::new();
        for namespace in scope.namespaces::<K>() {
            let partition = Arc::new(Partition::new(namespace));
            partitions.push(partition.clone());
            let (api, labels, listeners) = (api.clone(), labels.clone(), listeners.clone());
            followers.spawn(Follower { api, labels, partition, listeners }.run());
        }
        let source = Source { api, partitions, listeners, _followers: followers };
        Cache::of(Arc::new(source), self.grouping)
    }
}

/// The objects of one kind, by UID.
///
/// Writes made through the cache show in it at once, however far its watch lags. Clones share
/// one watch.
pub struct Cache<K> {
    source: Arc<Source<K>>,
    view: Arc<View<K>>,
}

struct View<K> {
    grouping: Grouping<K>,
    /// The groups in which a create may or may not have been applied, and how often that happened.
    uncertain_creates: Mutex<HashMap<GroupKey, u32>>,
}

struct Source<K> {
    api: Arc<Api<K>>,
    partitions: Vec<Arc<Partition<K>>>,
    listeners: Arc<RwLock<Vec<Listener<K>>>>,
    _followers: JoinSet<()>,
}

/// The kind of change that [`Cache::on_change`] reports for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The object was added or changed.
    Present,
    /// An open watch showed it being deleted, or losing the watched label.
    Deleted,
    /// The object disappeared while no watch was open.
    Missing,
}

/// The result of [`Cache::create`].
#[non_exhaustive]
pub struct Created<K> {
    /// The object as it was stored.
    pub object: Arc<Object<K>>,
    /// The server's warnings, such as for an unknown field that it dropped.
    pub warnings: Vec<String>,
}

impl<K> Clone for Cache<K> {
    fn clone(&self) -> Self {
        Self { source: self.source.clone(), view: self.view.clone() }
    }
}

impl<K: Kind> Cache<K> {
    fn of(source: Arc<Source<K>>, grouping: Grouping<K>) -> Self {
        source.partitions.iter().for_each(|partition| partition.store.lock().index(&grouping));
        Self { source, view: Arc::new(View { grouping, uncertain_creates: Mutex::default() }) }
    }

    /// The same objects from the same watch, but grouped by the value of this label.
    #[must_use]
    pub fn grouped_by(&self, label: impl Into<String>) -> Self {
        Self::of(self.source.clone(), Grouping::Label(label.into(), |_, _| None))
    }

    /// The object with this UID. Its absence is no proof that it is gone from the server.
    pub fn get(&self, uid: &Uid) -> Option<Arc<Object<K>>> {
        self.source.partitions.iter().find_map(|partition| partition.store.lock().get(uid))
    }

    /// Every object that the cache knows of.
    pub fn all(&self) -> Vec<Arc<Object<K>>> {
        self.source
            .partitions
            .iter()
            .flat_map(|partition| partition.store.lock().all().cloned().collect::<Vec<_>>())
            .collect()
    }

    /// The objects in a namespace that have this name, or this value of the watched label.
    ///
    /// The answer includes all that was created through this cache. Where memory cannot vouch for
    /// that (a create timed out, or the watch is forbidden), the server is asked.
    pub async fn group(
        &self,
        namespace: Option<&str>,
        value: &str,
    ) -> Result<Vec<Arc<Object<K>>>, ApiError> {
        let key = GroupKey::new(namespace, value);
        if !self.has_listed(namespace) {
            return self.read_group(&key).await;
        }
        let uncertain_creates = self.view.uncertain_creates.lock().get(&key).copied();
        if uncertain_creates.is_some() {
            self.read_group(&key).await?;
            let mut current = self.view.uncertain_creates.lock();
            if current.get(&key).copied() == uncertain_creates {
                current.remove(&key);
            }
        }
        Ok(self.remembered_group(&key))
    }

    /// Like [`group`](Self::group), but from memory alone, with no request to the server.
    pub fn cached_group(&self, namespace: Option<&str>, value: &str) -> Vec<Arc<Object<K>>> {
        self.remembered_group(&GroupKey::new(namespace, value))
    }

    /// Whether the cache follows this namespace, and has had its first list.
    pub fn has_listed(&self, namespace: Option<&str>) -> bool {
        self.partition(namespace).is_some_and(|it| *it.readiness.borrow() == Readiness::Listed)
    }

    /// Calls `listener` for each object now known, and whenever one appears, changes or goes. It runs
    /// on the watch's own task, so it must be quick.
    pub fn on_change(&self, listener: impl Fn(&Object<K>, Presence) + Send + Sync + 'static) {
        self.subscribe(move |change| match (&change.before, &change.after) {
            (_, Some(object)) => listener(object, Presence::Present),
            (Some(gone), None) if change.is_witnessed_deletion => listener(gone, Presence::Deleted),
            (Some(gone), None) => listener(gone, Presence::Missing),
            (None, None) => {}
        });
    }

    /// Calls `visit` with the last state of each deleted object that the server still remembers, in no
    /// order. This shows what happened while no watch was open.
    ///
    /// The server remembers only its latest changes, and none from before it was restarted. A
    /// namespace that is forbidden is left out.
    pub async fn replay_deletions(
        &self,
        visit: impl Fn(&Object<K>) + Sync,
    ) -> Result<(), ApiError> {
        let replays = self.source.partitions.iter().map(|partition| {
            replay::deletions(&self.source.api, partition.namespace.as_deref(), &visit)
        });
        let results = futures::future::join_all(replays).await;
        results.into_iter().filter_map(Result::err).find(|it| !it.is_denial()).map_or(Ok(()), Err)
    }

    /// Resolves once every watch has either listed its objects or failed to. A transient failure is
    /// retried for ten seconds first.
    pub async fn started(&self) {
        self.first_list_ended().await;
    }

    /// Whether a watch has yet to get its first list, and has not been forbidden one. An object
    /// that is missing from the cache may then exist all the same.
    pub fn is_unread(&self) -> bool {
        let mut states =
            self.source.partitions.iter().map(|partition| *partition.readiness.borrow());
        states.any(|state| matches!(state, Readiness::Starting | Readiness::Failing))
    }

    /// Whether this object was deleted through the cache, even if the watch has yet to show it.
    pub fn was_deleted(&self, object: &Object<K>) -> bool {
        self.partition(object.namespace())
            .is_some_and(|partition| partition.store.lock().was_deleted(object.uid()))
    }

    /// Asks the server for an object, whether or not it has the watched label.
    pub async fn read(
        &self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Arc<Object<K>>>, ApiError> {
        match self.read_with_proof(namespace, name).await {
            Err(error) if error.is_not_found() => Ok(None),
            result => result,
        }
    }

    /// Like [`read`](Self::read), but a server that does not serve this version of the kind is an
    /// error, since the object may live on under another.
    pub(crate) async fn read_with_proof(
        &self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<Arc<Object<K>>>, ApiError> {
        match self.source.api.get(namespace, name).await {
            Ok(object) => Ok(Some(self.record(object))),
            Err(error) if error.is_absence_of(name) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Creates an object, which may be a typed one or JSON. A failure is never retried here, since
    /// the request may have been applied.
    ///
    /// The future keeps the object as text, so the object itself can be dropped meanwhile.
    pub fn create<'a, T: Serialize>(
        &'a self,
        object: &T,
    ) -> impl Future<Output = Result<Created<K>, ApiError>> + Send + use<'a, K, T> {
        #[derive(Deserialize)]
        struct Header {
            metadata: Value,
        }
        let json = serde_json::to_vec(object);
        async move {
            let json = json?;
            let Header { metadata } = serde_json::from_slice(&json)?;
            let namespace = metadata["namespace"].as_str().map(str::to_owned);
            let group = match &self.view.grouping {
                Grouping::Name => &metadata["name"],
                Grouping::Label(label, _) => &metadata["labels"][label],
            };
            let group = group.as_str().map(|value| GroupKey::new(namespace.as_deref(), value));
            drop(metadata);
            let mut guard =
                UncertainCreate { uncertain_creates: &self.view.uncertain_creates, group };
            let result = self.source.api.create(namespace.as_deref(), json).await;
            if !result.as_ref().is_err_and(ApiError::may_have_applied) {
                guard.group = None;
            }
            result.map(|(object, warnings)| Created { object: self.record(object), warnings })
        }
    }

    /// Applies a JSON merge patch, provided that the object has not changed since it was read.
    pub async fn patch(
        &self,
        object: &Object<K>,
        patch: impl Serialize,
    ) -> Result<Arc<Object<K>>, ApiError> {
        self.patch_part(object, Part::Main, serde_json::to_value(patch)?).await
    }

    /// Merges `status` into the status, provided that the object has not changed since it was read.
    pub async fn patch_status(
        &self,
        object: &Object<K>,
        status: impl Serialize,
    ) -> Result<Arc<Object<K>>, ApiError> {
        let status = serde_json::to_value(status)?;
        self.patch_part(object, Part::Status, Value::from_iter([("status", status)])).await
    }

    /// Removes the named finalizers from this object, whatever else has changed, and never from a
    /// later object with its name. Returns the object if that changed it and it still exists.
    pub async fn remove_finalizers(
        &self,
        object: &Object<K>,
        names: &[impl AsRef<str> + Sync],
    ) -> Result<Option<Arc<Object<K>>>, ApiError> {
        let names: Vec<_> = names.iter().map(|name| name.as_ref().to_owned()).collect();
        let patched = finalizer::remove(&self.source.api, object, &names).await?;
        // Removing the last finalizer deletes the object, and the response then has no new
        // `resourceVersion`.
        let is_gone = |it: &Object<K>| {
            it.is_deleting() && it.meta().finalizers.iter().flatten().next().is_none()
        };
        Ok(patched.filter(|patched| !is_gone(patched)).map(|patched| self.record(patched)))
    }

    /// Deletes this object, and never a later one with its name. Succeeds if it is already gone.
    pub async fn delete(&self, object: &Object<K>) -> Result<(), ApiError> {
        let objects = self.source.api.objects(object.namespace());
        objects.delete(object.name(), object.uid().as_str()).await?;
        if let Some(partition) = self.partition(object.namespace()) {
            partition.store.lock().record_deletion(object.uid());
        }
        Ok(())
    }

    /// Deletes this pod, and never a successor with its name, through the eviction API. A
    /// PodDisruptionBudget that forbids it gives an error with the code 429.
    pub async fn evict(&self, pod: &Object<K>) -> Result<(), ApiError> {
        self.source.api.evict(pod).await?;
        if let Some(partition) = self.partition(pod.namespace()) {
            partition.store.lock().record_deletion(pod.uid());
        }
        Ok(())
    }

    /// Writes a whole object, which must carry the `resourceVersion` that it replaces.
    pub(crate) async fn replace(&self, object: &Value) -> Result<Arc<Object<K>>, ApiError> {
        let (namespace, name) =
            (object["metadata"]["namespace"].as_str(), object["metadata"]["name"].as_str());
        Ok(self.record(self.source.api.replace(namespace, name.unwrap_or_default(), object).await?))
    }

    pub(crate) fn kind(&self) -> &str {
        &self.source.api.resource.kind
    }

    pub(crate) fn group_of(&self) -> impl Fn(&Object<K>) -> Option<GroupKey> + use<K> {
        let grouping = self.view.grouping.clone();
        move |object| grouping.of(object)
    }

    pub(crate) fn remembered_group(&self, key: &GroupKey) -> Vec<Arc<Object<K>>> {
        let partition = self.partition(key.namespace.as_deref());
        partition
            .map(|partition| partition.store.lock().group(&self.view.grouping, key))
            .unwrap_or_default()
    }

    /// Calls `listener` for each object now known, and for every later change.
    pub(crate) fn subscribe(&self, listener: impl Fn(&Change<K>) + Send + Sync + 'static) {
        let mut listeners = self.source.listeners.write();
        for object in self.all() {
            listener(&Change::new(None, Some(object)));
        }
        listeners.push(Box::new(listener));
    }

    /// Resolves once every watch has either listed its objects or failed to.
    pub(crate) fn first_list_ended(&self) -> impl Future<Output = ()> + use<K> {
        let states: Vec<_> = self
            .source
            .partitions
            .iter()
            .map(|partition| partition.readiness.subscribe())
            .collect();
        async move {
            for mut state in states {
                // An error means that the cache is gone, which leaves nothing to wait for.
                let _ = state.wait_for(|state| *state != Readiness::Starting).await;
            }
        }
    }

    pub(crate) async fn patch_part(
        &self,
        object: &Object<K>,
        part: Part,
        mut patch: Value,
    ) -> Result<Arc<Object<K>>, ApiError> {
        // The `resourceVersion` also pins the UID, which a status patch cannot test.
        if patch.is_object() {
            patch["metadata"]["resourceVersion"] = object.meta().resource_version.clone().into();
        }
        Ok(self.record(self.source.api.patch(object, part, &patch).await?))
    }

    async fn read_group(&self, key: &GroupKey) -> Result<Vec<Arc<Object<K>>>, ApiError> {
        let namespace = key.namespace.as_deref();
        match &self.view.grouping {
            Grouping::Name => Ok(Vec::from_iter(self.read(namespace, &key.value).await?)),
            Grouping::Label(label, _) => {
                let listing = self
                    .source
                    .api
                    .list(namespace, Some(&format!("{label}={}", key.value)))
                    .await?;
                Ok(listing.objects.into_iter().map(|object| self.record(object)).collect())
            }
        }
    }

    fn record(&self, object: Object<K>) -> Arc<Object<K>> {
        let object = Arc::new(object);
        if let Some(partition) = self.partition(object.namespace()) {
            partition.store.lock().record(&object);
        }
        object
    }

    fn partition(&self, namespace: Option<&str>) -> Option<&Partition<K>> {
        let mut partitions = self.source.partitions.iter().map(Arc::as_ref);
        partitions.find(|partition| {
            partition.namespace.is_none() || partition.namespace.as_deref() == namespace
        })
    }
}

/// A guard that, when dropped, makes the next read of a group go to the API server. Acting on drop
/// also covers a create that is cancelled halfway.
struct UncertainCreate<'a> {
    uncertain_creates: &'a Mutex<HashMap<GroupKey, u32>>,
    group: Option<GroupKey>,
}

impl Drop for UncertainCreate<'_> {
    fn drop(&mut self) {
        if let Some(group) = self.group.take() {
            *self.uncertain_creates.lock().entry(group).or_default() += 1;
        }
    }
}
