//! What one watch has seen, merged with what this process has written since. No I/O.
//!
//! A watch lags behind our own writes. An operator that trusted it would create a child, not see it, and
//! create it again. So the server's answer to each write is entered *ahead* of the watch, and stays until
//! the watch has passed that `resourceVersion`. There is no timeout to tune, and none to run out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::index::{GroupKey, Grouping, Index};
use crate::object::Version;
use crate::{Kind, Object, Uid};

/// An object that was added, changed or deleted.
pub(crate) struct Change<K> {
    pub(crate) before: Option<Arc<Object<K>>>,
    pub(crate) after: Option<Arc<Object<K>>>,
    /// Whether an open watch reported the deletion. Otherwise the object was only missing from a
    /// later list.
    pub(crate) is_witnessed_deletion: bool,
}

impl<K> Change<K> {
    pub(crate) fn new(before: Option<Arc<Object<K>>>, after: Option<Arc<Object<K>>>) -> Self {
        Self { before, after, is_witnessed_deletion: false }
    }
}

pub(crate) struct Store<K> {
    objects: HashMap<Uid, Arc<Object<K>>>,
    indexes: Vec<Index<K>>,
    /// The latest `resourceVersion` that the watch has delivered.
    seen: Version,
    /// The `resourceVersion`s that we know from responses, and the watch has yet to deliver.
    ahead: BTreeMap<Version, Uid>,
    /// Objects that we have deleted, whatever the watch still says of them.
    deleted: BTreeSet<Uid>,
    /// The changes by which a response moved an object out of a group. They are announced with the
    /// next watch event, which can no longer say which group that was.
    moves: Vec<Change<K>>,
}

impl<K: Kind> Store<K> {
    pub(crate) fn new() -> Self {
        Self {
            objects: HashMap::new(),
            indexes: Vec::new(),
            seen: Version::default(),
            ahead: BTreeMap::new(),
            deleted: BTreeSet::new(),
            moves: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.indexes.iter_mut().for_each(Index::clear);
        *self = Self { indexes: std::mem::take(&mut self.indexes), ..Self::new() };
    }

    /// Lets objects be looked up in this way too.
    pub(crate) fn index(&mut self, grouping: &Grouping<K>) {
        if !self.indexes.iter().any(|index| index.is_by(grouping)) {
            let mut index = Index::new(grouping.clone());
            self.objects.values().for_each(|object| index.insert(object, None));
            self.indexes.push(index);
        }
    }

    pub(crate) fn get(&self, uid: &Uid) -> Option<Arc<Object<K>>> {
        self.objects.get(uid).cloned()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Arc<Object<K>>> {
        self.objects.values()
    }

    pub(crate) fn group(&self, by: &Grouping<K>, key: &GroupKey) -> Vec<Arc<Object<K>>> {
        let index = self.indexes.iter().find(|index| index.is_by(by));
        index.into_iter().flat_map(|it| it.members(key)).filter_map(|uid| self.get(uid)).collect()
    }

    pub(crate) fn was_deleted(&self, uid: &Uid) -> bool {
        self.deleted.contains(uid)
    }

    /// Enters the server's answer to a write or a live read.
    pub(crate) fn record(&mut self, object: &Arc<Object<K>>) {
        let version = object.version();
        // A watch that is already past this `resourceVersion` knows better: the object may even be gone.
        if version > self.seen && self.version_of(object.uid()).is_none_or(|known| known < version)
        {
            self.ahead.insert(version, object.uid().clone());
            if let Some(before) = self.insert(object)
                && self.indexes.iter().any(|index| index.separates(&before, object))
            {
                self.moves.push(Change::new(Some(before), Some(object.clone())));
            }
        }
    }

    pub(crate) fn record_deletion(&mut self, uid: &Uid) {
        if self.objects.contains_key(uid) {
            self.deleted.insert(uid.clone());
        }
    }

    /// Applies a watch event for an object that was added or changed.
    pub(crate) fn apply(&mut self, object: Object<K>) -> Vec<Change<K>> {
        let (version, uid) = (object.version(), object.uid().clone());
        self.ahead.remove(&version);
        let before = if self.is_ahead_of(&uid, version) {
            self.get(&uid)
        } else {
            self.insert(&Arc::new(object))
        };
        let mut changes = self.advance(version);
        changes.push(Change::new(before, self.get(&uid)));
        changes
    }

    /// Applies a watch event for an object that was deleted, or no longer matches the selector.
    pub(crate) fn delete(&mut self, object: &Object<K>) -> Vec<Change<K>> {
        let version = object.version();
        let gone =
            if self.is_ahead_of(object.uid(), version) { None } else { self.remove(object.uid()) };
        let gone = gone.map(|change| Change { is_witnessed_deletion: true, ..change });
        self.advance(version).into_iter().chain(gone).collect()
    }

    /// Notes that the watch has delivered everything up to `version`.
    pub(crate) fn advance(&mut self, version: Version) -> Vec<Change<K>> {
        self.seen = version;
        let mut changes = std::mem::take(&mut self.moves);
        while let Some(entry) = self.ahead.first_entry().filter(|entry| *entry.key() <= version) {
            let (recorded, uid) = entry.remove_entry();
            // The watch skipped this object, so it does not match the selector and no event will remove it.
            if self.version_of(&uid) == Some(recorded) {
                changes.extend(self.remove(&uid));
            }
        }
        changes
    }

    /// Takes a fresh list, and reports what happened while no watch was open.
    pub(crate) fn replace(&mut self, listed: Vec<Object<K>>, version: Version) -> Vec<Change<K>> {
        // The `resourceVersion` goes backwards when etcd is restored from a backup. Our recorded
        // writes are then void.
        let restored = version < self.seen;
        // The watch would have announced these, so the list must.
        let unannounced: BTreeSet<Uid> = self.ahead.values().cloned().collect();
        self.ahead.retain(|recorded, _| *recorded > version && !restored);
        self.seen = version;

        let mut vanished: BTreeSet<Uid> = self.objects.keys().cloned().collect();
        let mut changes = Vec::new();
        for object in listed {
            vanished.remove(object.uid());
            let known = self.get(object.uid());
            let unchanged = known.is_some_and(|known| {
                known.meta().resource_version == object.meta().resource_version
            }) && !unannounced.contains(object.uid());
            if !unchanged && !self.is_ahead_of(object.uid(), version) {
                let after = Arc::new(object);
                changes.push(Change::new(self.insert(&after), Some(after)));
            }
        }
        vanished.retain(|uid| !self.is_ahead_of(uid, version));
        let moves = std::mem::take(&mut self.moves).into_iter();
        // Removals come first, so that listeners see an old object deleted before a new one with
        // its name is added.
        moves.chain(vanished.iter().filter_map(|uid| self.remove(uid))).chain(changes).collect()
    }

    fn version_of(&self, uid: &Uid) -> Option<Version> {
        self.objects.get(uid).map(|object| object.version())
    }

    fn is_ahead_of(&self, uid: &Uid, version: Version) -> bool {
        self.version_of(uid).is_some_and(|known| known > version && self.ahead.contains_key(&known))
    }

    fn insert(&mut self, object: &Arc<Object<K>>) -> Option<Arc<Object<K>>> {
        let before = self.objects.insert(object.uid().clone(), object.clone());
        self.indexes.iter_mut().for_each(|index| index.insert(object, before.as_deref()));
        before
    }

    fn remove(&mut self, uid: &Uid) -> Option<Change<K>> {
        let before = self.objects.remove(uid)?;
        self.deleted.remove(uid);
        self.indexes.iter_mut().for_each(|index| index.remove(&before));
        Some(Change::new(Some(before), None))
    }
}

#[cfg(test)]
mod tests;
