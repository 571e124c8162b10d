//! The NetworkPolicies that isolate a cluster: one for the head, and one for each worker group.

use rayward_api::cluster::NetworkPolicy;
use rayward_api::job::SubmissionMode;
use rayward_api::{Embedded, keys};
use serde_json::{Value, json};

use super::Blueprint;
use super::auth::Auth;
use super::group::Group;
use crate::json::JsonExt;
use crate::parent::label;

impl Blueprint<'_> {
    /// Builds one policy for each group, with the group's name in the label `ray.io/group`.
    pub(crate) fn network_policies(&self) -> Vec<Value> {
        let spec = &self.cluster.spec;
        let Some(options) = &spec.network_policy else { return Vec::new() };
        let workers = spec.worker_group_specs.iter().map(Group::workers);
        let groups = [Group::head(&spec.head_group_spec)].into_iter().chain(workers);
        groups.map(|group| self.network_policy(options, &group)).collect()
    }

    /// Whether every node asks the API server about its callers.
    pub(crate) fn reviews_tokens(&self) -> bool {
        self.auth() == Auth::KubernetesToken
    }

    fn network_policy(&self, options: &NetworkPolicy, group: &Group) -> Value {
        let mut selector =
            json!({keys::CLUSTER: self.name, keys::NODE_TYPE: group.node_type.label()});
        let name = if group.is_head() {
            format!("{}-head", self.name)
        } else {
            selector[keys::GROUP] = group.name.into();
            format!("{}-workers-{}", self.name, group.name)
        };
        let mut spec = json!({"podSelector": {"matchLabels": selector}});
        let cluster = json!([{"podSelector": {"matchLabels": {keys::CLUSTER: self.name}}}]);
        let (ingress, egress) = users_rules(options, group);
        if options.mode.denies_ingress() {
            let submitter = self.submitter_rule().filter(|_| group.is_head());
            let ours = [json!({"from": cluster})].into_iter().chain(submitter);
            spec["ingress"] = ours.chain(ingress.iter().map(Embedded::to_value)).collect();
            spec.push_at(&["policyTypes"], "Ingress".into());
        }
        if options.mode.denies_egress() {
            let ours = [json!({"to": cluster})].into_iter();
            spec["egress"] = ours.chain(egress.iter().map(Embedded::to_value)).collect();
            spec.push_at(&["policyTypes"], "Egress".into());
        }
        as_stored("spec", &mut spec);
        let mut labels = self.standard_labels();
        labels.set_at(&[keys::GROUP], group.name);
        let body = json!({"metadata": {"name": name, "labels": labels}, "spec": spec});
        self.child("networking.k8s.io/v1", "NetworkPolicy", body)
    }

    /// Lets the submitter of the RayJob that owns the cluster reach the dashboard.
    fn submitter_rule(&self) -> Option<Value> {
        let metadata = &self.cluster.metadata;
        let mut owners = metadata.owner_references.iter().flatten();
        let job = owners.find(|it| {
            it.controller == Some(true)
                && it.kind == "RayJob"
                && it.api_version.starts_with("ray.io/")
        })?;
        let labels =
            json!({keys::ORIGINATED_FROM_CR_NAME: job.name, keys::ORIGINATED_FROM_CRD: job.kind});
        let ports = json!([{"port": self.dashboard_port_in_pod()}]);
        (label(metadata, keys::JOB_SUBMISSION_MODE) == Some(SubmissionMode::K8sJob.as_str()))
            .then(|| json!({"from": [{"podSelector": {"matchLabels": labels}}], "ports": ports}))
    }
}

/// The ingress and egress rules that the spec adds for a group.
fn users_rules<'a>(options: &'a NetworkPolicy, group: &Group) -> (&'a [Embedded], &'a [Embedded]) {
    let own = options.worker_groups.iter().find(|it| it.group_name == group.name);
    let shared = if group.is_head() { &options.head } else { &options.worker };
    match (own, shared) {
        (Some(own), _) => (&own.ingress_rules, &own.egress_rules),
        (None, Some(shared)) => (&shared.ingress_rules, &shared.egress_rules),
        (None, None) => (&[], &[]),
    }
}

/// Normalises the `value` of `field` as the API server will, so that a stored policy compares
/// equal.
fn as_stored(field: &str, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| as_stored(field, item)),
        Value::Object(fields) if field != "matchLabels" => {
            // An empty selector stays: it selects everything.
            fields.retain(|key, inner| {
                let is_empty = *inner == json!([]) || (key == "matchLabels" && *inner == json!({}));
                !inner.is_null() && !is_empty
            });
            for (key, inner) in fields.iter_mut() {
                as_stored(key, inner);
            }
            if field == "ports" {
                fields.entry("protocol").or_insert("TCP".into());
            }
        }
        _ => {}
    }
}
