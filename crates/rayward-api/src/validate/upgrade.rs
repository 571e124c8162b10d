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
    for (field, value, is_valid, remedy) in [
        (
            "spec.upgradeStrategy.maxUnavailable",
            &strategy.max_unavailable,
            strategy.max_unavailable_of(0).is_some(),
            "use an unquoted number from 1, or a percentage from 1% to 100%; 0 needs maxSurge",
        ),
        (
            "spec.upgradeStrategy.maxSurge",
            &strategy.max_surge,
            strategy.max_surge_of(0).is_some(),
            "use an unquoted number from 0, or a percentage up to 100%",
        ),
    ] {
        if value.is_some() && strategy.type_ != Some(UpgradeType::RollingUpdate) {
            report.add(
                field,
                "only a rolling update reads it",
                "set spec.upgradeStrategy.type to RollingUpdate, or remove the field",
            );
        } else if !is_valid {
            report.add(field, "no worker could be replaced with this value", remedy);
        }
    }
}
