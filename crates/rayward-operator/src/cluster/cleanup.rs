//! The part of a pass that concerns Redis. It comes before validation and before any head.

use std::sync::Arc;

use kube_lifecycle::Object;
use rayward_api::RayCluster;
use rayward_api::keys::REDIS_FINALIZER;
use rayward_plan::Pod;
use rayward_plan::cluster::{Pass, Plan};
use rayward_plan::redis::{Cleanup, CleanupReason, is_fault_tolerant};

use super::Reconciler;
use super::observe::Seen;

impl Reconciler {
    /// Records what the cluster owes, and takes the head out of the plan if it must wait.
    pub(super) async fn prepare_cleanup(
        &self,
        object: &Arc<Object<RayCluster>>,
        pass: &Pass<'_>,
        seen: &Seen,
        plan: &mut Plan,
    ) -> Option<Cleanup> {
        let is_fault_tolerant = object.body().is_ok_and(is_fault_tolerant);
        let head = pass.head(&seen.observed()).and_then(|uid| seen.pod(uid));
        // KubeRay would have cleaned up after a cluster that has its finalizer.
        let is_inherited = has_finalizer(object) && !self.redis.has_debts(object);
        let recorded = match (head, plan.head()) {
            (Some(head), _) if head.body().is_ok_and(Pod::is_fault_tolerant) => {
                self.redis.with_head(object, head).await
            }
            (None, Some(planned)) if is_fault_tolerant => self
                .redis
                .before_head(object, planned)
                .await
                .map(|event| plan.warnings.extend(event)),
            (None, None) if is_fault_tolerant && (is_inherited || !object.is_deleting()) => {
                self.redis.without_head(object, || pass.unbuilt_head()).await
            }
            (None, _) if object.body().is_err() && is_inherited => Err(CleanupReason::NotRecorded
                .because("the spec cannot be read, so its Redis is not known")),
            _ => Ok(()),
        };
        let Err(problem) = recorded else { return self.redis.report(object).await };
        if problem.reason.holds_head() {
            plan.hold_head();
        }
        Some(problem)
    }

    /// Takes KubeRay's finalizer off once the debt stands in for it, or once it holds up a deletion.
    /// Returns whether the cluster has changed.
    pub(super) async fn release_inherited(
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
