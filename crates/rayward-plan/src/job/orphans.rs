//! Children that carry a RayJob's labels and have no owner.
//!
//! A restore from a backup leaves these, and so does a deletion with `--cascade=orphan`. A restored
//! copy holds no work, and is deleted unless the status names it. Any other is adopted, so that it
//! goes with the RayJob.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use rayward_api::job::JobDeploymentStatus as State;
use serde_json::json;

use super::Step;
use super::binding::Binding;
use crate::child::Ownership;
use crate::parent::label;
use crate::{Part, Write};

const VELERO_RESTORE: &str = "velero.io/restore-name";

impl Step<'_> {
    pub(super) fn adopt_orphans(&mut self) {
        let (parent, stored) = (self.planner.parent(), &self.planner.stored);
        let clusters = self.seen.labelled_clusters.iter().map(|it| (Part::Cluster, *it));
        let submitters = self.seen.submitters.iter().map(|it| (Part::Submitter, it.metadata()));
        let services = self.seen.services.iter().map(|it| (Part::Service, &it.metadata));
        let orphans = clusters.chain(submitters).chain(services).filter(|(_, child)| {
            parent.ownership(child) == Ownership::Nobody
                && parent.claims(child)
                && child.deletion_timestamp.is_none()
                && child.name.as_deref() != self.planner.job.spec.selected_cluster()
        });
        for (part, child) in orphans {
            let is_planned = |it: &Write| (it.part, Some(&it.name)) == (part, child.name.as_ref());
            if self.planner.finished_under_kuberay() || self.plan.writes.iter().any(is_planned) {
                continue;
            }
            let is_obsolete = match part {
                Part::Cluster => child.name != stored.ray_cluster_name && self.is_restored(child),
                // This attempt has yet to submit, and its own Job needs the name.
                Part::Submitter => {
                    matches!(stored.job_deployment_status, None | Some(State::Initializing))
                }
                _ => false,
            };
            self.plan.writes.push(if is_obsolete {
                Write::delete(part, child, "it belongs to an earlier RayJob of this name")
            } else {
                Write::patch(part, child, json!({"metadata": parent.adoption(child)}))
                    .because("it had no owner, so this RayJob adopted it")
            });
        }
    }

    fn is_restored(&self, cluster: &ObjectMeta) -> bool {
        label(cluster, VELERO_RESTORE).is_some()
            || Binding::names_original_of(self.planner.job, cluster)
    }
}
