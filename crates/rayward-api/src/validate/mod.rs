//! The rules that a schema cannot express.

mod problem;

use crate::{FeatureGates, RayCluster};
pub use problem::Problem;

/// Everything that is wrong with the cluster. None means that it is valid.
pub fn validate_cluster(cluster: &RayCluster, _gates: &FeatureGates) -> Vec<Problem> {
    let mut problems = Vec::new();
    if cluster.spec.head_group_spec.template.view().containers.is_empty() {
        let field = "spec.headGroupSpec.template.spec.containers";
        problems.push(Problem::new(field, "there is no container", "add one that runs Ray"));
    }
    problems
}
