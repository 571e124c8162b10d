//! Rules for the RocksDB backend of GCS fault tolerance, whose volume and variables are the operator's to set.

use super::{HEAD, Problems, Subject};
use crate::Gate;
use crate::cluster::{GcsBackend, GcsFaultToleranceOptions, GcsStorage};

const OPTIONS: &str = "spec.gcsFaultToleranceOptions";

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let options = subject.spec.gcs_fault_tolerance_options.as_ref();
    let Some(options) = options.filter(|it| it.backend == Some(GcsBackend::RocksDb)) else {
        return;
    };
    let gate = Gate::GcsFaultToleranceEmbeddedStorage;
    if !subject.gates.is_enabled(gate) {
        report.add(
            format!("{OPTIONS}.backend"),
            format!("rocksdb needs the feature gate {gate}, which is off"),
            format!("start the operator with --feature-gates={gate}=true"),
        );
    }
    check_redis_fields(options, report);
    if let Some(storage) = &options.storage {
        check_storage(storage, report);
    }
    check_variables(subject, report);
    check_volumes(subject, report);
}

fn check_redis_fields(options: &GcsFaultToleranceOptions, report: &mut Problems) {
    for (field, is_set) in [
        ("redisAddress", options.redis_address.is_some()),
        ("redisUsername", options.redis_username.is_some()),
        ("redisPassword", options.redis_password.is_some()),
        ("externalStorageNamespace", options.external_storage_namespace.is_some()),
    ] {
        if is_set {
            let cause = "it is for Redis, and the backend is rocksdb";
            report.add(format!("{OPTIONS}.{field}"), cause, "remove the field");
        }
    }
}

fn check_storage(storage: &GcsStorage, report: &mut Problems) {
    for (field, is_set) in [
        ("size", storage.size.is_some()),
        ("storageClassName", storage.storage_class_name.is_some()),
        ("accessModes", !storage.access_modes.is_empty()),
    ] {
        if is_set && storage.claim_name.is_some() {
            report.add(
                format!("{OPTIONS}.storage.{field}"),
                "it describes a claim to create, and claimName names one to use as it is",
                "remove this field or claimName",
            );
        }
    }
}

fn check_variables(subject: &Subject, report: &mut Problems) {
    for name in ["RAY_gcs_storage", "RAY_gcs_storage_path"] {
        if let Some((field, _)) = subject.head_env(name) {
            report.add(field, format!("the rocksdb backend sets {name}"), "remove the variable");
        }
    }
}

fn check_volumes(subject: &Subject, report: &mut Problems) {
    let (volume, path) = (GcsStorage::VOLUME, GcsStorage::MOUNT_PATH);
    let own_claim =
        format!("to keep the store on a claim of yours, set {OPTIONS}.storage.claimName");
    if let Some(index) = subject.head.volumes.iter().position(|name| name == volume) {
        report.add(
            format!("{HEAD}.template.spec.volumes[{index}]"),
            format!("the rocksdb backend adds a volume named {volume}"),
            format!("rename or remove yours; {own_claim}"),
        );
    }
    let mounts = subject.head.ray_container().into_iter().flat_map(|ray| &ray.volume_mounts);
    for (index, mount) in mounts.enumerate() {
        if mount.name == volume || mount.mount_path.trim_end_matches('/') == path {
            report.add(
                format!("{HEAD}.template.spec.containers[0].volumeMounts[{index}]"),
                format!("the rocksdb backend mounts {volume} at {path}"),
                format!("use another name and path; {own_claim}"),
            );
        }
    }
}
