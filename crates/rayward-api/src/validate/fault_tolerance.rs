//! Rules for GCS fault tolerance, which has two forms that must not be mixed: the options, and the older annotations
//! with variables and flags.

use super::{HEAD, Problems, Subject, non_empty};
use crate::cluster::{GcsBackend, GcsFaultToleranceOptions};
use crate::keys;

const OPTIONS: &str = "spec.gcsFaultToleranceOptions";
const REDIS_ADDRESS: &str = "RAY_REDIS_ADDRESS";

pub(super) fn check(subject: &Subject, report: &mut Problems) {
    let annotated = subject
        .annotation(keys::FT_ENABLED)
        .is_some_and(|value| value.eq_ignore_ascii_case("true"));
    if let Some(options) = &subject.spec.gcs_fault_tolerance_options {
        check_options(subject, options, report);
    } else if let Some(field) = env(subject, REDIS_ADDRESS).filter(|_| !annotated) {
        report.add(
            field,
            format!(
                "{REDIS_ADDRESS} makes Ray keep its state in Redis, but fault tolerance is off"
            ),
            format!("move the address to {OPTIONS}.redisAddress"),
        );
    }
    for field in
        [param(subject, "redis-username"), env(subject, "REDIS_USERNAME")].into_iter().flatten()
    {
        report.add(
            field,
            "the Redis user name cannot be set here",
            move_to(subject, "redisUsername"),
        );
    }
}

fn check_options(subject: &Subject, options: &GcsFaultToleranceOptions, report: &mut Problems) {
    let conflict = format!("it cannot be combined with {OPTIONS}");
    if let Some(field) = annotation(subject, keys::FT_ENABLED) {
        report.add(field, &conflict, "remove the annotation");
    }
    for (field, successor) in [
        (annotation(subject, keys::EXTERNAL_STORAGE_NAMESPACE), "externalStorageNamespace"),
        (param(subject, "redis-password"), "redisPassword"),
        (env(subject, "REDIS_PASSWORD"), "redisPassword"),
        (env(subject, REDIS_ADDRESS), "redisAddress"),
    ] {
        if let Some(field) = field {
            report.add(field, &conflict, move_to(subject, successor));
        }
    }
    if options.storage.is_some() && options.backend != Some(GcsBackend::RocksDb) {
        report.add(
            format!("{OPTIONS}.storage"),
            "the Redis backend uses no volume",
            "remove the field",
        );
    }
}

/// The remedy for a Redis setting that is in the wrong place.
fn move_to(subject: &Subject, option: &str) -> String {
    match subject.spec.gcs_fault_tolerance_options.as_ref().and_then(|options| options.backend) {
        Some(GcsBackend::RocksDb) => {
            "remove it, since the rocksdb backend uses no Redis".to_owned()
        }
        _ => format!("move the value to {OPTIONS}.{option}"),
    }
}

// Each of these gives the path to a setting, if it is set.

fn annotation(subject: &Subject, key: &str) -> Option<String> {
    subject.annotation(key).map(|_| format!("metadata.annotations[{key}]"))
}

fn param(subject: &Subject, name: &str) -> Option<String> {
    non_empty(&subject.spec.head_group_spec.ray_start_params, name)
        .map(|_| format!("{HEAD}.rayStartParams[{name}]"))
}

fn env(subject: &Subject, name: &str) -> Option<String> {
    subject.head_env(name).map(|(path, _)| path)
}
