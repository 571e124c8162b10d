//! Watches for nodes that are draining, and deletes the PodDisruptionBudgets on exit.

use std::sync::Arc;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use kube_lifecycle::{Cache, Presence, Term, Trigger, Watch};
use parking_lot::Mutex;
use rayward_api::{RayCluster, keys};
use rayward_plan::{Child, DrainingNodes, Node};

const PARALLEL_DELETIONS: usize = 16;

#[derive(Clone)]
pub(super) struct Nodes {
    cache: Cache<Node>,
    draining: Arc<Mutex<Arc<DrainingNodes>>>,
}

impl Nodes {
    /// Starts the watch, which wakes the protected clusters when a node begins or ceases to drain.
    pub(super) async fn watch(term: &Term, clusters: Cache<RayCluster>, trigger: Trigger) -> Self {
        let nodes = Self { cache: term.watch(Watch::all()), draining: Arc::default() };
        let draining = nodes.draining.clone();
        nodes.cache.on_change(move |node, presence| {
            let is_draining =
                presence == Presence::Present && node.body().is_ok_and(Node::is_draining);
            let mut draining = draining.lock();
            if is_draining == draining.contains_key(node.name()) {
                return;
            }
            let names = Arc::make_mut(&mut draining);
            if is_draining {
                // Kubernetes keeps whole seconds, and this time is compared with a pod's.
                let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
                names.insert(node.name().to_owned(), now);
            } else {
                names.remove(node.name());
            }
            for cluster in clusters.all() {
                if cluster.meta().annotations.iter().any(|all| all.contains_key(keys::PROTECT_FOR))
                {
                    trigger.wake(cluster.uid());
                }
            }
        });
        nodes.cache.started().await;
        nodes
    }

    /// Whether the operator's own node is draining. Its exit is then an eviction, and a successor follows.
    pub(super) fn is_own_draining(&self, own: Option<&str>) -> bool {
        own.is_some_and(|name| self.draining.lock().contains_key(name))
    }

    /// The nodes that are draining, or `None` until Nodes have been listed.
    pub(super) fn draining(&self) -> Option<Arc<DrainingNodes>> {
        self.cache.has_listed(None).then(|| self.draining.lock().clone())
    }
}

/// Deletes Rayward's budgets. With no operator to let pods go, they would block node drains for ever.
pub(super) async fn release_budgets(budgets: &Cache<Child>) {
    let mut ours = budgets.all();
    ours.retain(|budget| budget.meta().labels.iter().any(|all| all.contains_key(keys::BUDGET)));
    let deletions = stream::iter(ours).for_each_concurrent(PARALLEL_DELETIONS, |budget| async move {
        if let Err(error) = budgets.delete(&budget).await {
            tracing::error!(%budget, %error, "cannot delete a PodDisruptionBudget, which will block node drains");
        }
    });
    deletions.await;
}
