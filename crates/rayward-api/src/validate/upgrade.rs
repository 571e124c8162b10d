//! Rules for `upgradeStrategy`.

use super::{Problems, Subject, non_empty};
use crate::cluster::UpgradeType;
use crate::keys;

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let Some(strategy) = &subject.spec.upgrade_strategy else { return };
    let labels = subject.metadata.labels.as_ref();
    let owner = labels.and_then(|labels| non_empty(labels, keys::ORIGINATED_FROM_CRD));
    if let Some(owner @ ("RayJob" | "RayService")) = owner
        && strategy.type_.is_some()
    {
        report.add(
            "spec.upgradeStrategy.type",
            format!("a {owner} made this cluster, and decides when it is replaced"),
            format!("remove the field from the {owner}'s cluster spec"),
        );
    }
    let field = "spec.upgradeStrategy.maxUnavailable";
    if strategy.max_unavailable.is_some() && strategy.type_ != Some(UpgradeType::RollingUpdate) {
        report.add(
            field,
            "only a rolling update reads it",
            "set spec.upgradeStrategy.type to RollingUpdate, or remove the field",
        );
    } else if strategy.max_unavailable_of(0).is_none() {
        report.add(
            field,
            "no worker could be replaced with this value",
            "use an unquoted number from 1, or a percentage from 1% to 100%",
        );
    }
}
