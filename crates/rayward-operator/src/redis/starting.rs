//! Clusters for which a head may be on its way to the server. No list shows such a head, so a
//! cluster that is deleted just then would be paid for first, and get its head afterwards.

use std::collections::HashSet;

use kube_lifecycle::Uid;
use parking_lot::Mutex;

#[derive(Default)]
pub(crate) struct Starting(Mutex<HashSet<Uid>>);

/// Keeps the cluster's debts from falling due, until it is dropped.
pub(crate) struct Start<'a>(&'a Starting, Uid);

impl Starting {
    pub(crate) fn begin(&self, cluster: &Uid) -> Start<'_> {
        self.0.lock().insert(cluster.clone());
        Start(self, cluster.clone())
    }

    pub(super) fn has(&self, cluster: &Uid) -> bool {
        self.0.lock().contains(cluster)
    }
}

impl Drop for Start<'_> {
    fn drop(&mut self) {
        self.0.0.lock().remove(&self.1);
    }
}
