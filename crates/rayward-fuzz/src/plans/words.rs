//! Values for fields whose schema allows nearly anything.

use rayward_api::keys;

use crate::Dice;
use crate::parsers::{ray, redis, text};

pub(super) const NUMBERS: &[i64] =
    &[1, 0, 2, 3, -1, 50, 100, 101, 65536, i32::MAX as i64, i32::MIN as i64, i64::MAX, i64::MIN];
pub(super) const TIMES: &[&str] = &[
    "2026-01-01T00:00:00Z",
    "2025-12-31T23:59:00Z",
    "2026-01-01T01:00:00.5+01:00",
    "2036-01-01T00:00:00Z",
    "0001-01-01T00:00:00Z",
    "9999-12-30T22:00:00Z",
    "9999-12-31T23:59:59Z",
];
pub(super) const QUANTITIES: &[&str] =
    &["1", "500m", "0", "-1", "2Gi", "8Ei", "1e-99", "9e28", "9e99"];
/// Keys of labels and annotations.
pub(super) const KEYS: &[&str] = &[
    keys::CLUSTER,
    keys::GROUP,
    keys::NODE_TYPE,
    keys::SERVE,
    keys::FT_ENABLED,
    keys::EXTERNAL_STORAGE_NAMESPACE,
    keys::ORIGINATED_FROM_CR_NAME,
    keys::INITIALIZING_TIMEOUT,
    keys::UPGRADE_TIMEOUT,
    "ray.io/originated-from-crd",
    "ray.io/gang-scheduling-enabled",
    "ray.io/gang-scheduling-enabled",
    "ray.io/priority-class-name",
    "ray.io/overwrite-container-cmd",
    "ray.io/enable-serve-service",
    "ray.io/disable-provisioned-head-restart",
    "ray.io/upgrade-strategy-recreate-hash",
    "ray.io/kuberay-version",
    "rayward.dev/attempt",
    "rayward.dev/redis-cleanup",
    "kueue.x-k8s.io/queue-name",
];
/// Keys of other maps, such as start parameters and resources.
pub(super) const ENTRIES: &[&str] = &[
    "cpu",
    "memory",
    "nvidia.com/gpu",
    "google.com/tpu",
    "num-cpus",
    "resources",
    "labels",
    "port",
    "dashboard-port",
    "metrics-export-port",
    "redis-password",
    "block",
    "CPU",
    "",
    "é",
    keys::CLUSTER,
];
const ODD: &[&str] = &[
    "a",
    "true",
    "",
    "0",
    "-1",
    "9223372036854775807",
    "é\u{1f600}",
    " ",
    "'\"$(\\",
    "a.b/c",
    "{}",
    "\"{\\\"a\\\": 1}\"",
    "RayService",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaé-aaaaaaaaaa",
];

/// Picks a string, usually one that means something in a field of this name.
pub(super) fn for_field(name: &str, dice: &mut Dice) -> String {
    let fitting: &[&str] = match name {
        "jobDeploymentStatus" => &[
            "Initializing",
            "Running",
            "Complete",
            "Failed",
            "Suspending",
            "Suspended",
            "Retrying",
            "Waiting",
            "ValidationFailed",
        ],
        "jobStatus" => &["PENDING", "RUNNING", "STOPPED", "SUCCEEDED", "FAILED"],
        "submissionMode" => &["K8sJobMode", "HTTPMode", "InteractiveMode", "SidecarMode"],
        "type" => &[
            "None",
            "NewCluster",
            "NewClusterWithIncrementalUpgrade",
            "Ready",
            "UpgradeInProgress",
            "RollbackInProgress",
            "Suspending",
            "Suspended",
            "RayClusterSuspending",
            "RayClusterSuspended",
            "RayClusterProvisioned",
            "HeadPodReady",
            "WorkersUpToDate",
        ],
        "reason" => &[
            "Initializing",
            "InitializingTimeout",
            "UpgradeTimeout",
            "ValidationFailed",
            "RollingUpdateStalled",
            "DeadlineExceeded",
        ],
        "state" => &["ready", "suspended"],
        "name" => &[
            "RAY_REDIS_ADDRESS",
            "RAY_external_storage_namespace",
            "REDIS_PASSWORD",
            "dashboard",
            "serve",
            "autoscaler",
            "head",
        ],
        "rayVersion" => &["2.61.0", "2.9", "1.0.0", "3.0.0.dev0"],
        "rayClusterName" => &["it-00000", "it-00001", "it-00002"],
        "redisAddress" => redis::ADDRESSES,
        "schedule" => &["* * * * *", "@every 1s", "@every 2562047h", "0 0 30 2 *", "@yearly"],
        "timeZone" => &["Local", "Pacific/Apia"],
        "serveConfigV2" => ray::CONFIGS,
        "maxUnavailable" | "maxSurge" => &["25%", "0%", "100%", "4294967296%"],
        keys::INITIALIZING_TIMEOUT | keys::UPGRADE_TIMEOUT => text::DURATIONS,
        _ if name.contains('/') => &["true"],
        _ => ODD,
    };
    let words = if dice.one_in(5) { ODD } else { fitting };
    dice.pick(words).to_owned()
}
