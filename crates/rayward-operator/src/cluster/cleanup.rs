//! The part of a pass that concerns Redis. It comes before validation and before any head.

use kube_lifecycle::Object;
use rayward_api::RayCluster;
use rayward_plan::cluster::{Pass, Plan};
use rayward_plan::redis::{Cleanup, is_fault_tolerant};

use super::Reconciler;
use super::observe::Seen;
use crate::inherited::REDIS_FINALIZER;

impl Reconciler {
    /// Records what the cluster owes, and takes the head out of the plan if it must wait.
    pub(super) async fn prepare_cleanup(
        &self,
        object: &Object<RayCluster>,
        pass: &Pass<'_>,
        seen: &Seen,
        plan: &mut Plan,
    ) -> Option<Cleanup> {
        let is_fault_tolerant = object.body().is_ok_and(is_fault_tolerant);
        let head = pass.head(&seen.observed()).and_then(|uid| seen.pod(uid));
        let recorded = match (head, plan.head()) {
            (Some(head), _) if head.body().is_ok_and(rayward_plan::Pod::is_fault_tolerant) => {
                self.redis.examine(object, head).await
            }
            (None, Some(planned)) if is_fault_tolerant => self.redis.admit(object, planned).await,
            (None, None)
                if is_fault_tolerant
                    && !self.redis.has_debts(object)
                    && (has_finalizer(object) || !object.is_deleting()) =>
            {
                self.redis.inherit(object, &pass.unbuilt_head(), has_finalizer(object)).await
            }
            (None, _)
                if object.body().is_err()
                    && has_finalizer(object)
                    && !self.redis.has_debts(object) =>
            {
                Err(Cleanup::Unrecorded(
                    "the spec cannot be read, so its Redis is not known".to_owned(),
                ))
            }
            _ => Ok(()),
        };
        if let Err(Cleanup::Waiting(_)) = recorded {
            plan.hold_head();
        }
        match recorded {
            Ok(()) => self.redis.report(object).await,
            Err(problem) => Some(problem),
        }
    }

    /// Takes KubeRay's finalizer off once the debt stands in for it, or once it holds up a deletion.
    /// Returns whether the cluster has changed.
    pub(super) async fn release_inherited(
        &self,
        object: &Object<RayCluster>,
        cleanup: Option<&Cleanup>,
    ) -> Result<bool, kube_lifecycle::ApiError> {
        let may_go = has_finalizer(object)
            && (object.is_deleting() || !matches!(cleanup, Some(Cleanup::Unrecorded(_))));
        if may_go {
            self.clusters.remove_finalizers(object, &[REDIS_FINALIZER]).await?;
        }
        Ok(may_go)
    }
}

fn has_finalizer(object: &Object<RayCluster>) -> bool {
    object.meta().finalizers.iter().flatten().any(|name| name == REDIS_FINALIZER)
}
