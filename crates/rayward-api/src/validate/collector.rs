//! Rules for the history server's collector.

use serde_json::json;

use super::{Problems, Subject};
use crate::Gate;
use crate::cluster::CollectorOptions;
use crate::pod::ContainerView;

const OPTIONS: &str = "spec.historyServerOptions";
const COLLECTOR: &str = "spec.historyServerOptions.collectorOptions";
const INJECTED: [&str; 8] = [
    "EVENTS_PORT",
    "FQ_RAY_IP",
    "OWNER_KIND",
    "OWNER_NAME",
    "POD_IP",
    "RAY_CLUSTER_NAME",
    "RAY_CLUSTER_NAMESPACE",
    "RAY_ROLE",
];
const AZURE_CONNECTION: &str = "AZURE_STORAGE_CONNECTION_STRING";
const AZURE_ACCOUNT: &str = "AZURE_STORAGE_ACCOUNT_URL";

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let Some(options) = &subject.spec.history_server_options else { return };
    if !subject.require_gate(Gate::RayClusterHistoryServer, OPTIONS, report) {
        return;
    }
    let Some(options) = &options.collector_options else {
        return report.add(COLLECTOR, "it is not set", "give the collector's image and env");
    };
    let collector = ContainerView::of(&json!(options));
    if collector.image.is_none() {
        report.add(format!("{COLLECTOR}.image"), "it is not set", "name the collector's image");
    }
    for (index, variable) in collector.env.iter().enumerate() {
        if INJECTED.contains(&variable.name.as_str()) {
            let cause = format!("the operator sets {}", variable.name);
            report.add(format!("{COLLECTOR}.env[{index}]"), cause, "remove the variable");
        }
    }
    check_storage(&collector, report);
    for (path, pod) in subject.pods() {
        let name = CollectorOptions::CONTAINER;
        if let Some(index) = pod.containers.iter().position(|it| it.name == name) {
            report.add(
                format!("{path}.containers[{index}].name"),
                format!("historyServerOptions adds a container named {name}"),
                "rename or remove yours",
            );
        }
    }
}

fn check_storage(collector: &ContainerView, report: &mut Problems) {
    let field = format!("{COLLECTOR}.env");
    let literal = |name| Some(collector.env_var(name)?.value.as_ref()?.trim().to_uppercase());
    let Some(backend) = literal("STORAGE_BACKEND") else {
        let remedy = "set it to GCS, S3, AZUREBLOB or ALIYUNOSS";
        return report.add(field, "STORAGE_BACKEND has no literal value", remedy);
    };
    // Each need is met by any one of its variables.
    let needs: &[&[&str]] = match (backend.as_str(), literal("AZURE_STORAGE_AUTH_MODE").as_deref())
    {
        ("GCS", _) => &[&["GCS_BUCKET"]],
        ("S3", _) => &[&["S3_REGION"]],
        ("ALIYUNOSS", _) => &[&["OSS_BUCKET"], &["OSS_ENDPOINT"], &["OSS_REGION"]],
        ("AZUREBLOB", Some("CONNECTION_STRING")) => &[&[AZURE_CONNECTION]],
        ("AZUREBLOB", Some("WORKLOAD_IDENTITY" | "DEFAULT")) => &[&[AZURE_ACCOUNT]],
        ("AZUREBLOB", _) => &[&[AZURE_CONNECTION, AZURE_ACCOUNT]],
        _ => &[],
    };
    let is_set = |name: &&str| {
        collector.env_var(name).is_some_and(|it| it.value.is_some() || it.value_from.is_some())
    };
    for need in needs.iter().filter(|need| !need.iter().any(is_set)) {
        let cause = format!("the backend {backend} needs {}", need.join(" or "));
        report.add(&field, cause, "add the variable");
    }
}
