//! Rules for mutual TLS, whose volume and variables are the operator's to set.

use serde_json::json;

use super::{Problems, Subject};
use crate::Gate;
use crate::cluster::TlsOptions;
use crate::pod::ContainerView;

const VARIABLES: [&str; 4] =
    ["RAY_USE_TLS", "RAY_TLS_SERVER_CERT", "RAY_TLS_SERVER_KEY", "RAY_TLS_CA_CERT"];

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let Some(options) = &subject.spec.tls_options else { return };
    if !subject.require_gate(Gate::RayClusterMtls, "spec.tlsOptions", report) || !options.enabled {
        return;
    }
    for (path, pod) in subject.pods() {
        if let Some(ray) = pod.ray_container() {
            check_container(&format!("{path}.containers[0]"), ray, report);
        }
    }
    if let Some(options) = &subject.spec.autoscaler_options {
        check_container("spec.autoscalerOptions", &ContainerView::of(&json!(options)), report);
    }
}

fn check_container(path: &str, container: &ContainerView, report: &mut Problems) {
    for (index, variable) in container.env.iter().enumerate() {
        if VARIABLES.contains(&variable.name.as_str()) {
            report.add(
                format!("{path}.env[{index}]"),
                format!("tlsOptions sets {}", variable.name),
                "remove the variable, or remove tlsOptions to use certificates of your own",
            );
        }
    }
    let (volume, folder) = (TlsOptions::VOLUME, TlsOptions::MOUNT_PATH);
    for (index, mount) in container.volume_mounts.iter().enumerate() {
        if mount.name == volume || mount.mount_path.trim_end_matches('/') == folder {
            report.add(
                format!("{path}.volumeMounts[{index}]"),
                format!("tlsOptions mounts {volume} at {folder}"),
                "use another name and path",
            );
        }
    }
}
