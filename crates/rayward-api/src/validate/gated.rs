//! Fields whose feature this release does not offer.
//!
//! They are refused even with their gate on. Ignoring them would start a cluster without the encryption, isolation or
//! history that its owner asked for.

use super::{Report, Subject};
use crate::Gate;

pub(super) fn check(Subject { spec, gates, .. }: &Subject, report: &mut Report) {
    // Behind its gate, `enabled: false` asks for nothing.
    let tls = spec
        .tls_options
        .as_ref()
        .is_some_and(|tls| tls.enabled || !gates.is_enabled(Gate::RayClusterMtls));
    for (field, is_set, gate) in [
        ("tlsOptions", tls, Gate::RayClusterMtls),
        ("networkPolicy", spec.network_policy.is_some(), Gate::RayClusterNetworkPolicy),
        (
            "historyServerOptions",
            spec.history_server_options.is_some(),
            Gate::RayClusterHistoryServer,
        ),
    ] {
        if is_set {
            let cause =
                format!("it needs the feature gate {gate}, which this release does not offer");
            report.add(format!("spec.{field}"), cause, "remove the field");
        }
    }
}
