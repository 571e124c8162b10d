//! The `managedBy` field that RayCluster, RayJob and RayService share.

use crate::lenient::open_enum;

open_enum! {
    /// The controller that is responsible for an object.
    ManagedBy {
        /// The Ray operator of this Kubernetes cluster.
        Operator = "ray.io/kuberay-operator",
        /// Kueue, which runs the object on another Kubernetes cluster.
        MultiKueue = "kueue.x-k8s.io/multikueue",
    }
}

impl ManagedBy {
    pub(crate) fn is_elsewhere(&self) -> bool {
        *self != Self::Operator
    }
}
