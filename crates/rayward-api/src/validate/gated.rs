//! Fields whose feature this release does not offer.
//!
//! They are refused even with their gate on. Ignoring them would start a cluster without the encryption, isolation or
//! durability that its owner asked for.

use super::{Report, Subject};
use crate::Gate;
use crate::cluster::GcsBackend;

pub(super) fn check(Subject { spec, gates, .. }: &Subject, report: &mut Report) {
    let backend = spec.gcs_fault_tolerance_options.as_ref().and_then(|options| options.backend);
    // Behind its gate, `enabled: false` asks for nothing.
    let tls = spec
        .tls_options
        .as_ref()
        .is_some_and(|tls| tls.enabled || !gates.is_enabled(Gate::RayClusterMtls));
    for (field, is_set, gate) in [
        (
            "gcsFaultToleranceOptions.backend",
            backend == Some(GcsBackend::RocksDb),
            Gate::GcsFaultToleranceEmbeddedStorage,
        ),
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
