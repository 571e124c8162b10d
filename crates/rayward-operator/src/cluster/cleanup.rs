//! The part of a reconcile that concerns Redis. It comes before validation and before any head.

use std::sync::Arc;

use kube_lifecycle::Object;
use rayward_api::RayCluster;
use rayward_api::keys::REDIS_FINALIZER;
use rayward_plan::cluster::Planner;
use rayward_plan::redis::{Cleanup, CleanupReason, is_fault_tolerant};
use rayward_plan::{Event, Pod};
use serde_json::Value;

use super::Reconciler;
use super::observe::Observation;

impl Reconciler {
    /// Records what the cluster owes, before `next_head` is created. Returns the state of the debt,
    /// which may hold that head back, and any event about the data that the head starts from.
    pub(super) async fn prepare_cleanup(
        &self,
        object: &Arc<Object<RayCluster>>,
        planner: &Planner<'_>,
        seen: &Observation,
        next_head: Option<&Value>,
    ) -> (Option<Cleanup>, Option<Event>) {
        let mut storage_event = None;
        let is_fault_tolerant = object.body().is_ok_and(is_fault_tolerant);
        let head = planner.head(&seen.observed()).and_then(|uid| seen.pod(uid));
        // KubeRay would have cleaned up after a cluster that has its finalizer.
        let is_inherited = has_finalizer(object) && !self.redis.has_debts(object);
        let recorded = match (head, next_head) {
            (Some(head), _) if head.body().is_ok_and(Pod::is_fault_tolerant) => {
                self.redis.with_head(object, head).await
            }
            (None, Some(next_head)) if is_fault_tolerant => {
                self.redis.before_head(object, next_head).await.map(|event| storage_event = event)
            }
            (None, None) if is_fault_tolerant && (is_inherited || !object.is_deleting()) => {
                self.redis.without_head(object, || planner.head_from_spec()).await
            }
            (None, _) if object.body().is_err() && is_inherited => Err(CleanupReason::NotRecorded
                .because("the spec cannot be read, so its Redis is not known")),
            _ => Ok(()),
        };
        match recorded {
            Ok(()) => (self.redis.report(object).await, storage_event),
            Err(problem) => (Some(problem), storage_event),
        }
    }

    /// Removes KubeRay's finalizer once the debt replaces it, or once it blocks a deletion. Returns
    /// whether the cluster has changed.
    pub(super) async fn remove_kuberay_finalizer(
        &self,
        object: &Object<RayCluster>,
        cleanup: Option<&Cleanup>,
    ) -> Result<bool, kube_lifecycle::ApiError> {
        let is_unrecorded =
            |it: &Cleanup| it.reason == CleanupReason::NotRecorded || it.reason.holds_head();
        let may_go =
            has_finalizer(object) && (object.is_deleting() || !cleanup.is_some_and(is_unrecorded));
        if may_go {
            self.clusters.remove_finalizers(object, &[REDIS_FINALIZER]).await?;
        }
        Ok(may_go)
    }
}

fn has_finalizer(object: &Object<RayCluster>) -> bool {
    object.meta().finalizers.iter().flatten().any(|name| name == REDIS_FINALIZER)
}
