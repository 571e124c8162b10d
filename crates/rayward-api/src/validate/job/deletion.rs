//! The rules for what is deleted after a RayJob has finished.

use super::Problems;
use crate::job::{DeletionAction, DeletionRule, DeletionStrategy, RayJobSpec};
use crate::{FeatureGates, Gate, RayClusterSpec};

const STRATEGY: &str = "spec.deletionStrategy";

pub(super) fn check(spec: &RayJobSpec, gates: &FeatureGates, report: &mut Problems) {
    const TTL: &str = "spec.ttlSecondsAfterFinished";
    report.require_not_negative(TTL.to_owned(), spec.ttl_seconds_after_finished);
    if spec.ttl_seconds_after_finished > 0 && !spec.shutdown_after_job_finishes {
        report.add(
            TTL,
            "it delays a shutdown, and none is asked for",
            "set shutdownAfterJobFinishes",
        );
    }
    let Some(strategy) = &spec.deletion_strategy else { return };
    let has_policies = strategy.on_success.is_some() || strategy.on_failure.is_some();
    if !gates.is_enabled(Gate::RayJobDeletionPolicy) {
        let remedy = "remove the field, or turn the gate on in the operator";
        report.add(STRATEGY, "the feature gate RayJobDeletionPolicy is off", remedy);
    } else if has_policies != strategy.deletion_rules.is_empty() {
        let remedy = "give either deletionRules, or onSuccess and onFailure";
        report.add(STRATEGY, "it has both forms or neither", remedy);
    } else if has_policies {
        check_policies(spec, strategy, report);
    } else {
        check_rules(spec, &strategy.deletion_rules, report);
    }
}

fn check_policies(spec: &RayJobSpec, strategy: &DeletionStrategy, report: &mut Problems) {
    for (name, policy) in [("onSuccess", &strategy.on_success), ("onFailure", &strategy.on_failure)]
    {
        let field = format!("{STRATEGY}.{name}.policy");
        match policy.as_ref().and_then(|it| it.policy) {
            None => report.add(field, "it is not set", "give a policy for each outcome"),
            Some(DeletionAction::DeleteNone) if spec.shutdown_after_job_finishes => report.add(
                field,
                "DeleteNone contradicts shutdownAfterJobFinishes",
                "change one of the two",
            ),
            Some(action) => check_action(spec, field, action, report),
        }
    }
}

fn check_rules(spec: &RayJobSpec, rules: &[DeletionRule], report: &mut Problems) {
    if spec.shutdown_after_job_finishes {
        report.add(
            "spec.shutdownAfterJobFinishes",
            "deletionRules also say what to delete",
            "remove one of the two",
        );
    }
    for (index, rule) in rules.iter().enumerate() {
        let field = format!("{STRATEGY}.deletionRules[{index}]");
        let (condition, ttl) = (&rule.condition, rule.condition.ttl_seconds);
        check_action(spec, format!("{field}.policy"), rule.policy, report);
        report.require_not_negative(format!("{field}.condition.ttlSeconds"), ttl);
        if condition.job_status.is_some() == condition.job_deployment_status.is_some() {
            let remedy = "give either jobStatus or jobDeploymentStatus";
            report.add(format!("{field}.condition"), "it has two triggers or none", remedy);
        }
        let alike = rules.iter().enumerate().filter(|(_, other)| {
            other.condition.job_status == condition.job_status
                && other.condition.job_deployment_status == condition.job_deployment_status
        });
        let mut earlier = alike.clone().take_while(|(other, _)| *other < index);
        if let Some((first, _)) = earlier.find(|(_, other)| other.policy == rule.policy) {
            let cause = format!("rule {first} has the same trigger and policy");
            report.add(field, cause, "remove one of the two");
            // Stopping here keeps a long list of repeats quick to refuse.
            return;
        }
        let mut lesser =
            alike.filter(|(_, it)| (1..rule.policy.reach()).contains(&it.policy.reach()));
        if let Some((later, _)) = lesser.find(|(_, other)| other.condition.ttl_seconds > ttl) {
            report.add(
                format!("{field}.condition.ttlSeconds"),
                format!("rule {later} deletes less, and later"),
                "delete the workers no later than the cluster, and that no later than the RayJob",
            );
        }
    }
}

fn check_action(spec: &RayJobSpec, field: String, action: DeletionAction, report: &mut Problems) {
    let is_autoscaling = spec.ray_cluster_spec.as_ref().is_some_and(RayClusterSpec::is_autoscaling);
    match action {
        DeletionAction::DeleteCluster | DeletionAction::DeleteWorkers
            if !spec.cluster_selector.is_empty() =>
        {
            report.add(
                field,
                "clusterSelector names a shared cluster",
                "use DeleteSelf or DeleteNone",
            );
        }
        DeletionAction::DeleteWorkers if is_autoscaling => {
            report.add(field, "the autoscaler decides this cluster's workers", "use DeleteCluster");
        }
        _ => {}
    }
}
