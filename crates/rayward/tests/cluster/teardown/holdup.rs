//! Whether a deletion waits for Rayward. Facts decide that, and the clock never does.

use std::cell::RefCell;
use std::time::Duration;

use kube::ResourceExt;
use rayward_api::RayCluster;
use tokio::time::Instant;

use super::axes::Action;
use super::stage::{FINALIZER, Subject, TeardownFixture};
use super::trial::until;

/// Running out of it gives no verdict: the row breaks down, and the run fails.
const PATIENCE: Duration = Duration::from_mins(5);

/// What a cluster's deletion is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holdup {
    /// Kubernetes has yet to delete it, or to remove a finalizer of its own.
    Kubernetes,
    OurFinalizer,
    Gone,
}

/// Waits until the deletion is over or cannot go on, and says which clusters are stranded: deleted,
/// and held by our finalizer with nobody left who could remove it.
pub(super) async fn stranded(stage: &TeardownFixture<'_>) -> Vec<bool> {
    let (start, last) = (Instant::now(), RefCell::new(Vec::new()));
    let has_settled = async || {
        // Asked first, since an operator may remove finalizers as its last act.
        let is_unattended =
            stage.row.action == Action::RbacFirst || stage.operator.has_exited().await;
        let is_over = stage.is_deletion_over().await;
        let holdups = stage.each(async |it| holdup(stage, it).await).await;
        if last.replace(holdups.clone()) != holdups || is_over {
            let seconds = start.elapsed().as_secs();
            eprintln!("{} at {seconds} s: {holdups:?}, over: {is_over}", stage.row);
        }
        let is_stranded =
            holdups.contains(&Holdup::OurFinalizer) && !holdups.contains(&Holdup::Kubernetes);
        is_over || (is_unattended && is_stranded)
    };
    let is_settled = until(PATIENCE, has_settled).await;
    assert!(is_settled, "{}: the deletion could go on, but stays at {:?}", stage.row, last.take());
    last.take().into_iter().map(|it| it == Holdup::OurFinalizer).collect()
}

async fn holdup(stage: &TeardownFixture<'_>, subject: &Subject) -> Holdup {
    match stage.tenant.api::<RayCluster>().get_metadata(&subject.state.cluster_name()).await {
        Ok(cluster) => {
            let is_ours = cluster.finalizers().iter().any(|name| name == FINALIZER);
            let is_deleted = cluster.metadata.deletion_timestamp.is_some();
            if is_ours && is_deleted { Holdup::OurFinalizer } else { Holdup::Kubernetes }
        }
        Err(kube::Error::Api(status)) if status.code == 404 => Holdup::Gone,
        // It proves nothing, so the next look decides.
        Err(_) => Holdup::Kubernetes,
    }
}
