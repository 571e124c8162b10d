//! Rules for the head group and the worker groups.

use std::collections::{BTreeMap, HashMap};

use super::{HEAD, Problems, Subject, Worker, names, non_empty};
use crate::limits::MOST_HOSTS;
use crate::pod::PodView;
use crate::{Gate, keys};

/// How much of `<cluster>-<group>` goes into a worker pod's name.
const POD_NAME_PREFIX: usize = 50;
/// How much of a label key is quoted, so that a huge one cannot swell a condition's message.
const QUOTED_KEY: usize = 80;
const LABEL_RULE: &str =
    "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit";

type StringMap = BTreeMap<String, String>;

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let head = &subject.spec.head_group_spec;
    check_containers(HEAD, &subject.head, report);
    check_resources(HEAD, &head.resources, &head.ray_start_params, report);
    check_labels(HEAD, &head.labels, &head.ray_start_params, report);

    let mut first_with_name = HashMap::new();
    for worker in &subject.workers {
        let Worker { path, spec, pod } = worker;
        let first = *first_with_name.entry(&spec.group_name).or_insert(path);
        if first == path {
            check_name(subject, worker, report);
        } else {
            report.add(
                format!("{path}.groupName"),
                format!("{first} has the same name"),
                "give each group its own",
            );
        }
        check_containers(path, pod, report);
        check_counts(worker, report);
        check_resources(path, &spec.resources, &spec.ray_start_params, report);
        check_labels(path, &spec.labels, &spec.ray_start_params, report);
        check_suspend(subject, worker, report);
    }
}

fn check_name(subject: &Subject, Worker { path, spec, .. }: &Worker, report: &mut Problems) {
    let (field, name) = (format!("{path}.groupName"), &spec.group_name);
    if name == keys::HEAD_GROUP_NAME {
        return report.add(
            field,
            format!("{name} is the name of the head's group"),
            "choose another",
        );
    }
    // A name that no pod could carry does no harm until a pod is wanted.
    if spec.wanted_replicas() == 0 || spec.hosts() == 0 {
        return;
    }
    let room = POD_NAME_PREFIX.saturating_sub(subject.name().len() + 1);
    let in_pod_name: String = name.chars().take(room).collect();
    let has_replica_label =
        spec.hosts() > 1 && subject.gates.is_enabled(Gate::RayMultiHostIndexing);
    if !names::is_label_value(name)
        || !names::is_dns_subdomain(&format!("x-{in_pod_name}-x").to_ascii_lowercase())
    {
        report.add(
            field,
            "it cannot be part of a pod's name and labels",
            "use at most 63 letters, digits and '-', starting and ending with a letter or digit",
        );
    } else if has_replica_label && !names::is_label_value(&format!("{name}-xxxxx")) {
        report.add(
            field,
            "it does not fit the label that names a multi-host replica",
            "use 1 to 57 characters",
        );
    }
}

fn check_containers(path: &str, pod: &PodView, report: &mut Problems) {
    if pod.containers.is_empty() {
        report.add(
            format!("{path}.template.spec.containers"),
            "there is no container",
            "add one that runs Ray",
        );
    }
}

fn check_counts(Worker { path, spec, .. }: &Worker, report: &mut Problems) {
    let (min, max) = (spec.min_replicas, spec.max_replicas);
    report.require_not_negative(format!("{path}.minReplicas"), min);
    report.require_not_negative(format!("{path}.maxReplicas"), max);
    report.require_not_negative(format!("{path}.numOfHosts"), spec.num_of_hosts);
    if spec.num_of_hosts > MOST_HOSTS {
        let cause = format!("{} is above the limit of {MOST_HOSTS}", spec.num_of_hosts);
        report.add(format!("{path}.numOfHosts"), cause, "use more replicas of fewer hosts");
    }
    if (0..min).contains(&max) {
        let cause = format!("{min} is above maxReplicas ({max})");
        report.add(format!("{path}.minReplicas"), cause, "lower it or raise maxReplicas");
    }
}

fn check_resources(path: &str, resources: &StringMap, params: &StringMap, report: &mut Problems) {
    for param in ["num-cpus", "num-gpus", "memory", "resources"] {
        if !resources.is_empty() && non_empty(params, param).is_some() {
            report.add(
                format!("{path}.rayStartParams[{param}]"),
                "the group's resources field also sets what the node offers",
                format!("move the value into {path}.resources"),
            );
        }
    }
}

fn check_labels(path: &str, labels: &StringMap, params: &StringMap, report: &mut Problems) {
    if params.contains_key("labels") {
        report.add(
            format!("{path}.rayStartParams[labels]"),
            "this flag is made from the group's labels field",
            format!("move the labels into {path}.labels"),
        );
    }
    for (key, value) in labels {
        let field =
            format!("{path}.labels[{}]", key.escape_debug().take(QUOTED_KEY).collect::<String>());
        if !names::is_label_key(key) {
            let remedy = format!("use an optional DNS name and '/', then {LABEL_RULE}");
            report.add(field, "the key is not legal in a Kubernetes label", remedy);
        } else if !names::is_label_value(value) {
            report.add(
                field,
                "the value is not legal in a Kubernetes label",
                format!("use {LABEL_RULE}"),
            );
        }
    }
}

fn check_suspend(subject: &Subject, Worker { path, spec, .. }: &Worker, report: &mut Problems) {
    const GATE: Gate = Gate::RayJobDeletionPolicy;
    if !spec.suspend {
        return;
    }
    let field = format!("{path}.suspend");
    if subject.spec.is_autoscaling() {
        report.add(
            field,
            "Ray's autoscaler cannot work with a suspended group",
            "remove it and set maxReplicas to 0",
        );
    } else if !subject.gates.is_enabled(GATE) {
        report.add(
            field,
            format!("the feature gate {GATE} is off"),
            "turn the gate on, or remove the field",
        );
    }
}
