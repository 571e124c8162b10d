//! A map that forgets.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use tokio::time::Instant;

/// How long an entry is kept at least, which is longer than any decision looks back.
const KEPT_FOR: Duration = Duration::from_mins(30);

/// A map whose entries are dropped some time after half an hour, at a constant cost for each.
pub(super) struct Recent<K, V>(HashMap<K, (V, Instant)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub(super) fn insert(&mut self, key: K, value: V) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, (_, inserted)| inserted.elapsed() < KEPT_FOR);
            self.0.reserve(self.0.len());
        }
        self.0.insert(key, (value, Instant::now()));
    }

    /// An entry's value, and its age.
    pub(super) fn get(&self, key: &K) -> Option<(&V, Duration)> {
        self.0.get(key).map(|(value, inserted)| (value, inserted.elapsed()))
    }

    /// Takes an entry out, and gives its value and its age.
    pub(super) fn remove(&mut self, key: &K) -> Option<(V, Duration)> {
        self.0.remove(key).map(|(value, inserted)| (value, inserted.elapsed()))
    }
}
