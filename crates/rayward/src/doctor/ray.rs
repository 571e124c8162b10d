//! What can be wrong with Ray's objects although nothing is being deleted.

use k8s_openapi::jiff::SignedDuration;
use rayward_api::keys;
use serde_json::{Value, json};

use super::case::Case;
use super::finding::{Cause, Finding, Severity, Subject, brief, some_of};
use super::snapshot::{Object, Place};

/// How long after a deletion delay an operator may take to act on it.
const SLACK: SignedDuration = SignedDuration::from_mins(1);

impl Case<'_> {
    /// A cluster that a RayService made and no longer names, which still holds its machines.
    pub(super) fn stray_cluster(&self, cluster: &Object) -> Option<Finding> {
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
            Finding::new(cluster.subject(), Severity::Problem, Cause::StrayCluster, summary);
        Some(finding.dated(since, self.seen.now).because([evidence]).fixed_by(
            self.shell.kubectl_on("delete", cluster, &[]),
            "deletes it, with whatever still runs on it",
        ))
    }

    /// Ray's CRDs that lack fields which this version has. Helm never upgrades a CRD.
    pub(super) fn outdated_crds(&self) -> Vec<Finding> {
        if !self.seen.crds.keys().any(|name| name.ends_with(".ray.io")) {
            return Vec::new();
        }
        let compare = |ours: Value| {
            let name = ours["metadata"]["name"].as_str()?;
            let installed = self.seen.crds.get(name)?;
            let lacking = missing(schema(&ours), schema(installed), "");
            let extra = missing(schema(installed), schema(&ours), "");
            // Everything works without the fields that Rayward adds to a status.
            let is_harmless = lacking.iter().all(|path| path.starts_with("status."));
            let severity = if is_harmless { Severity::Note } else { Severity::Problem };
            let summary =
                "is outdated, so the API server drops or refuses the fields that it lacks";
            let subject = Subject::new("CustomResourceDefinition", None, name);
            let apply = ["apply", "--server-side", "--force-conflicts", "-f", "-"];
            let command =
                format!("{} crds | {}", self.shell.program, self.shell.kubectl(None, &apply));
            let effect = if extra.is_empty() {
                "replaces Ray's CRDs for every tenant".to_owned()
            } else {
                format!("replaces Ray's CRDs for every tenant, and drops {}", some_of(extra))
            };
            let created = installed["metadata"]["creationTimestamp"].as_str();
            (!lacking.is_empty()).then(|| {
                Finding::new(subject, severity, Cause::OutdatedCrd, summary)
                    .dated(created.and_then(|it| it.parse().ok()), self.seen.now)
                    .because([format!("it lacks {}", some_of(lacking))])
                    .fixed_by(command, effect)
            })
        };
        rayward_api::crds().iter().map(|crd| json!(crd)).filter_map(compare).collect()
    }
}

fn schema(crd: &Value) -> &Value {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let v1 = versions.find(|version| version["name"] == "v1");
    v1.map_or(&Value::Null, |version| &version["schema"]["openAPIV3Schema"])
}

/// The fields of `wanted` that `found` would prune. Pod templates follow Kubernetes, and are left out.
fn missing(wanted: &Value, found: &Value, prefix: &str) -> Vec<String> {
    if found["x-kubernetes-preserve-unknown-fields"] == true {
        return Vec::new();
    }
    if wanted["items"].is_object() {
        return missing(&wanted["items"], &found["items"], prefix);
    }
    let fields = wanted["properties"].as_object().into_iter().flatten();
    let compare = |(name, inner): (&String, &Value)| match &found["properties"][name] {
        Value::Null => vec![format!("{prefix}{name}")],
        _ if name == "metadata" || inner["properties"]["spec"].is_object() => Vec::new(),
        other => missing(inner, other, &format!("{prefix}{name}.")),
    };
    fields.flat_map(compare).collect()
}
