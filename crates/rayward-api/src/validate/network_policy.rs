//! Rules for network policies.

use serde_json::Value;

use super::{Problems, Subject, names};
use crate::cluster::NetworkPolicyMode;
use crate::{Embedded, Gate};

const POLICY: &str = "spec.networkPolicy";

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let Some(policy) = &subject.spec.network_policy else { return };
    if !subject.require_gate(Gate::RayClusterNetworkPolicy, POLICY, report) {
        return;
    }
    for (part, rules) in [("head", &policy.head), ("worker", &policy.worker)] {
        if let Some(rules) = rules {
            let path = format!("{POLICY}.{part}");
            check_rules(&path, policy.mode, &rules.ingress_rules, &rules.egress_rules, report);
        }
    }
    for (index, rules) in policy.worker_groups.iter().enumerate() {
        let path = format!("{POLICY}.workerGroups[{index}]");
        check_rules(&path, policy.mode, &rules.ingress_rules, &rules.egress_rules, report);
        if subject.workers.iter().all(|worker| worker.spec.group_name != rules.group_name) {
            report.add(
                format!("{path}.groupName"),
                "no worker group has this name",
                "name one of workerGroupSpecs, or remove the entry",
            );
        }
    }
    for worker in subject.workers.iter().filter(|it| !names::is_dns_word(&it.spec.group_name)) {
        report.add(
            format!("{}.groupName", worker.path),
            "it cannot be part of a NetworkPolicy's name",
            "use lowercase letters, digits and '-'",
        );
    }
}

fn check_rules(
    path: &str,
    mode: NetworkPolicyMode,
    ingress: &[Embedded],
    egress: &[Embedded],
    report: &mut Problems,
) {
    for (field, rules, is_denied) in [
        ("ingressRules", ingress, mode.denies_ingress()),
        ("egressRules", egress, mode.denies_egress()),
    ] {
        if !is_denied && !rules.is_empty() {
            report.add(
                format!("{path}.{field}"),
                format!("mode {mode:?} allows all traffic in this direction"),
                "remove the rules, or use mode DenyAll",
            );
        }
        for (index, rule) in rules.iter().enumerate() {
            check_fields(&format!("{path}.{field}[{index}]"), field, &rule.to_value(), report);
        }
    }
}

/// The API server would drop a misspelt field, and a rule without it allows more.
fn check_fields(path: &str, field: &str, value: &Value, report: &mut Problems) {
    let known: &[&str] = match field {
        "ingressRules" => &["from", "ports"],
        "egressRules" => &["ports", "to"],
        "from" | "to" => &["ipBlock", "namespaceSelector", "podSelector"],
        "ports" => &["endPort", "port", "protocol"],
        "ipBlock" => &["cidr", "except"],
        "namespaceSelector" | "podSelector" => &["matchExpressions", "matchLabels"],
        "matchExpressions" => &["key", "operator", "values"],
        _ => return,
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        check_fields(&format!("{path}[{index}]"), field, item, report);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        let path = format!("{path}.{key}");
        if known.contains(&key.as_str()) {
            check_fields(&path, key, inner, report);
        } else {
            let remedy = format!("use one of {}", known.join(", "));
            report.add(path, "a NetworkPolicy has no such field", remedy);
        }
    }
}
