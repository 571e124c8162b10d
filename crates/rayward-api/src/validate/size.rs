//! Refuses a spec that is past a [limit](crate::limits), before any template in it is parsed.

use super::{HEAD, Problems};
use crate::limits::{
    LARGEST_SPEC, LARGEST_TEMPLATE, MOST_GROUPS, MOST_SPEC_VALUES, MOST_TEMPLATE_VALUES,
    MOST_WORKERS,
};
use crate::{Embedded, PodTemplate, RayClusterSpec};

/// Whether the spec is within every limit.
pub(super) fn check(spec: &RayClusterSpec, report: &mut Problems) -> bool {
    const GROUPS: &str = "spec.workerGroupSpecs";
    let (groups, known) = (&spec.worker_group_specs, report.0.len());
    if groups.len() > MOST_GROUPS {
        let cause = format!("it has {} groups, and the limit is {MOST_GROUPS}", groups.len());
        report.add(GROUPS, cause, "split the cluster");
        return false;
    }
    let workers = groups.iter().map(|it| i64::from(it.wanted_replicas()) * i64::from(it.hosts()));
    let workers = workers.fold(0, i64::saturating_add);
    // A spec that is too large in this way alone is cheap to check further.
    let wants_too_many = workers > MOST_WORKERS;

    check_template(&format!("{HEAD}.template"), &spec.head_group_spec.template, report);
    for (index, group) in groups.iter().enumerate() {
        check_template(&format!("{GROUPS}[{index}].template"), &group.template, report);
    }
    let values: usize = embedded(spec).map(Embedded::value_count).sum();
    if report.0.len() == known && values > MOST_SPEC_VALUES {
        let cause = format!(
            "the spec has {values} fields and list items, and the limit is {MOST_SPEC_VALUES}"
        );
        report.add(GROUPS, cause, "split the cluster");
    }
    let bytes: usize = embedded(spec).map(Embedded::size).sum();
    if report.0.len() == known && bytes > LARGEST_SPEC {
        let cause = format!(
            "the spec takes {bytes} bytes once each group has its copy of the shared rules, and \
             the limit is {LARGEST_SPEC}"
        );
        report.add(GROUPS, cause, "split the cluster");
    }
    let fits = report.0.len() == known;
    if wants_too_many {
        let cause = format!("they want {workers} pods, and the limit is {MOST_WORKERS}");
        report.add(GROUPS, cause, "lower replicas, or split the cluster");
    }
    fits
}

/// Whether one template is within its limits.
pub(super) fn check_template(field: &str, template: &PodTemplate, report: &mut Problems) -> bool {
    let (bytes, values) = (template.0.size(), template.0.value_count());
    let cause = if bytes > LARGEST_TEMPLATE {
        format!("it takes {bytes} bytes, and the limit is {LARGEST_TEMPLATE}")
    } else if values > MOST_TEMPLATE_VALUES {
        format!("it has {values} fields and list items, and the limit is {MOST_TEMPLATE_VALUES}")
    } else {
        return true;
    };
    report.add(field, cause, "move its bulk to a ConfigMap");
    false
}

/// Every Kubernetes object in the spec.
fn embedded(spec: &RayClusterSpec) -> impl Iterator<Item = &Embedded> {
    let head = &spec.head_group_spec;
    let templates = spec.worker_group_specs.iter().map(|it| &it.template.0);
    let autoscaler = spec.autoscaler_options.iter().flat_map(|it| {
        it.env.iter().chain(&it.env_from).chain(&it.volume_mounts).chain(&it.resources)
    });
    let collector = spec.history_server_options.iter().flat_map(|it| &it.collector_options);
    let rules = spec.network_policy.iter().flat_map(|policy| {
        let shared = policy.head.iter().chain(&policy.worker);
        let shared = shared.flat_map(|it| it.ingress_rules.iter().chain(&it.egress_rules));
        let own = policy.worker_groups.iter();
        // The rules for all workers are copied into each group's NetworkPolicy.
        let copies = std::iter::repeat_n(shared, spec.worker_group_specs.len().max(1)).flatten();
        copies.chain(own.flat_map(|it| it.ingress_rules.iter().chain(&it.egress_rules)))
    });
    [&head.template.0]
        .into_iter()
        .chain(templates)
        .chain(&head.head_service)
        .chain(head.ingress_options.iter().flat_map(|it| &it.tls))
        .chain(autoscaler)
        .chain(collector.flat_map(|it| &it.env))
        .chain(rules)
        .take(MOST_SPEC_VALUES + 1)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn cause(groups: usize, replicas: i32, variable: &Value, variables: usize) -> Option<String> {
        let template = json!({"spec": {"containers": [{"env": vec![variable; variables]}]}});
        let group = json!({"replicas": replicas, "template": template});
        let spec =
            serde_json::from_value(json!({"workerGroupSpecs": vec![group; groups]})).unwrap();
        let mut report = Problems(Vec::new());
        check(&spec, &mut report);
        report.0.pop().map(|problem| problem.cause)
    }

    #[test]
    fn each_limit_is_named() {
        let (small, long) = (json!({"name": "a"}), json!("x".repeat(LARGEST_TEMPLATE)));
        assert_eq!(cause(1_000, 20, &small, 40), None);
        for (found, limit) in [
            (cause(1_001, 0, &small, 0), "1000"),
            (cause(2, 10_001, &small, 0), "20000"),
            (cause(1, 1, &small, 5_000), "10000"),
            (cause(1, 1, &long, 1), "524288"),
            (cause(10, 1, &json!("x".repeat(500_000)), 1), "4194304"),
            (cause(20, 1, &small, 4_000), "100000"),
        ] {
            assert!(
                found.as_ref().is_some_and(|it| it.ends_with(&format!("limit is {limit}"))),
                "{found:?}"
            );
        }
    }
}
