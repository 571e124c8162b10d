//! Ray's CRDs that lack fields which this version has. Helm never upgrades a CRD.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::diagnoser::Diagnoser;
use super::finding::{Cause, DoctorFinding, Severity, Subject, some_of};

/// What Rayward adds to KubeRay's specs. No manifest written for KubeRay needs these, nor a status field.
const ADDITIONS: [&str; 8] = [
    ".concurrencyPolicy",
    ".failedJobsHistoryLimit",
    ".idleSuspend",
    ".idleTerminationOptions",
    ".maxUnavailable",
    ".scaleGate",
    ".startingDeadlineSeconds",
    ".successfulJobsHistoryLimit",
];
/// The fields that hold Kubernetes' own types, besides templates.
const KUBERNETES_TYPES: [&str; 10] = [
    "active",
    "egressRules",
    "env",
    "envFrom",
    "ingressRules",
    "resources",
    "securityContext",
    "tls",
    "valueFrom",
    "volumeMounts",
];

impl Diagnoser<'_> {
    /// The finding for outdated CRDs. There is one for all of them, since one command replaces them.
    pub(super) fn outdated_crds(&self) -> Option<DoctorFinding> {
        self.seen.crds.keys().find(|name| name.ends_with(".ray.io"))?;
        let subject = Subject::new("CustomResourceDefinition", None, "*.ray.io");
        let summary = "is outdated, but lacks only what KubeRay v1.7.0 has no use for";
        let mut finding = DoctorFinding::new(subject, Severity::Note, Cause::OutdatedCrd, summary);
        let (mut created, mut dropped) = (None, BTreeSet::new());
        for ours in rayward_api::crds() {
            let name = ours.metadata.name.as_deref().unwrap_or_default();
            let Some(installed) = self.seen.crds.get(name) else { continue };
            let ours = json!(ours);
            dropped.extend(missing(schema(installed), schema(&ours), ""));
            let (harmless, needed): (Vec<_>, Vec<_>) =
                missing(schema(&ours), schema(installed), "").into_iter().partition(|path| {
                    path.starts_with("status.") || ADDITIONS.iter().any(|end| path.ends_with(end))
                });
            if !needed.is_empty() {
                finding.severity = Severity::Problem;
                finding.summary =
                    "is outdated, so fields of a manifest are dropped or refused".into();
            } else if harmless.is_empty() {
                continue;
            }
            finding.evidence.push(format!("{name} lacks {}", some_of([needed, harmless].concat())));
            let time = installed["metadata"]["creationTimestamp"].as_str();
            created = created.or(time.and_then(|it| it.parse().ok()));
        }
        if finding.evidence.is_empty() {
            return None;
        }
        let apply = ["apply", "--server-side", "--force-conflicts", "-f", "-"];
        let command = format!("{} crds | {}", self.shell.program, self.shell.kubectl(None, &apply));
        let loss = if dropped.is_empty() { "no field".to_owned() } else { some_of(dropped) };
        let effect = format!("replaces Ray's CRDs for every tenant, and drops {loss}");
        Some(finding.dated(created, self.seen.now).fixed_by(command, effect))
    }
}

fn schema(crd: &Value) -> &Value {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let v1 = versions.find(|version| version["name"] == "v1");
    v1.map_or(&Value::Null, |version| &version["schema"]["openAPIV3Schema"])
}

/// The fields of `wanted` that `found` would prune. Kubernetes' own types grow with each of its
/// releases, and are left out.
fn missing(wanted: &Value, found: &Value, prefix: &str) -> Vec<String> {
    if found["x-kubernetes-preserve-unknown-fields"] == true {
        return Vec::new();
    }
    if wanted["items"].is_object() {
        return missing(&wanted["items"], &found["items"], prefix);
    }
    let fields = wanted["properties"].as_object().into_iter().flatten();
    let compare = |(name, inner): (&String, &Value)| match &found["properties"][name] {
        _ if ["apiVersion", "kind", "metadata"].contains(&name.as_str()) => Vec::new(),
        Value::Null => vec![format!("{prefix}{name}")],
        _ if KUBERNETES_TYPES.contains(&name.as_str())
            || inner["properties"]["spec"].is_object() =>
        {
            Vec::new()
        }
        other => missing(inner, other, &format!("{prefix}{name}.")),
    };
    fields.flat_map(compare).collect()
}
