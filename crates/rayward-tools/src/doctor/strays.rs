//! Clusters that a RayService has left behind.

use k8s_openapi::jiff::SignedDuration;
use rayward_api::keys;

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, brief};
use super::snapshot::{Object, Place};

/// How long after a deletion delay an operator may take to act on it.
const SLACK: SignedDuration = SignedDuration::from_mins(1);

impl Diagnoser<'_> {
    /// A cluster that a RayService made and no longer names, which still holds its machines.
    pub(super) fn stray_cluster(&self, cluster: &Object) -> Option<DoctorFinding> {
        let is_candidate = cluster.is("ray.io", "RayCluster")
            && cluster.deleted.is_none()
            && cluster.label(keys::ORIGINATED_FROM_CRD) == Some("RayService")
            && self.seen.has_all(&["RayService"]);
        let name = cluster.label(keys::ORIGINATED_FROM_CR_NAME).filter(|_| is_candidate)?;
        let place = Place { namespace: cluster.namespace.clone()?, name: name.to_owned() };
        let (since, delay, evidence) = match self.seen.ray_services.get(&place) {
            // The garbage collector will take it.
            None if !cluster.owners.is_empty() => return None,
            None => (cluster.created, SignedDuration::ZERO, format!("RayService {place} is gone")),
            Some(service) if service.is_deleted || service.clusters.contains(&cluster.name) => {
                return None;
            }
            Some(service) => {
                // KubeRay keeps the time in memory, so take the service's last visible change.
                let siblings = self.contents(cluster.namespace.as_deref()).iter();
                let named = siblings.filter(|it| service.clusters.contains(&it.name));
                let changes =
                    named.map(|it| it.created).chain([cluster.created, service.last_transition]);
                let evidence = format!(
                    "RayService {place} names [{}], and its deletion delay is {}",
                    service.clusters.join(", "),
                    brief(service.deletion_delay)
                );
                (cluster.retired.or(changes.flatten().max()), service.deletion_delay, evidence)
            }
        };
        let has_traffic = self.seen.services.iter().any(|(at, service)| {
            at.namespace == place.namespace && service.serves.as_ref() == Some(&cluster.name)
        });
        if has_traffic || self.age(since) < delay.saturating_add(SLACK.min(self.patience)) {
            return None;
        }
        let summary = "is named by no RayService any more, yet nothing has deleted it";
        let finding =
            DoctorFinding::new(cluster.subject(), Severity::Problem, Cause::StrayCluster, summary);
        Some(finding.dated(since, self.seen.now).because([evidence]).fixed_by(
            self.shell.kubectl_on("delete", cluster, &[]),
            "deletes it, with whatever still runs on it",
        ))
    }
}
