//! KubeRay's configuration file. A key that has a flag is turned into it, so both mean the same.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::FromArgMatches;
use rayward_plan::{ExpiryPolicy, PodDefaults};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_saphyr::UserMessageFormatter;

use super::{Args, command_line};

/// The largest configuration file, which is the most that a ConfigMap holds.
const LARGEST_FILE: usize = 1 << 20;
const API_VERSION: &str = "config.ray.io/v1alpha1";
const KIND: &str = "Configuration";

/// The flags that a file overrules, even where it lacks the key.
pub(super) const OVERRULING_KEYS: [(&str, &str); 13] = [
    ("metricsAddr", "metrics-addr"),
    ("probeAddr", "health-probe-bind-address"),
    ("enableLeaderElection", "enable-leader-election"),
    ("leaderElectionNamespace", "leader-election-namespace"),
    ("watchNamespace", "watch-namespace"),
    ("reconcileConcurrency", "reconcile-concurrency"),
    ("qps", "qps"),
    ("burst", "burst"),
    ("logFile", "log-file-path"),
    ("batchScheduler", "batch-scheduler"),
    ("enableBatchScheduler", "enable-batch-scheduler"),
    ("useKubernetesProxy", "use-kubernetes-proxy"),
    ("enableMetrics", "enable-metrics"),
];
/// The keys that their flags override.
pub(super) const YIELDING_KEYS: [(&str, &str); 2] =
    [("logStdoutEncoder", "log-stdout-encoder"), ("logFileEncoder", "log-file-encoder")];
pub(super) const POD_KEYS: [&str; 5] = [
    "headSidecarContainers",
    "workerSidecarContainers",
    "defaultContainerEnvs",
    "defaultPodLabels",
    "defaultPodAnnotations",
];

pub(super) const EXPIRY_KEY: &str = "expiryPolicies";

#[derive(Debug, Default)]
pub(super) struct Config {
    flags: Vec<OsString>,
    pub(super) pod_defaults: PodDefaults,
    pub(super) expiry_policies: Vec<ExpiryPolicy>,
    /// The warnings to log later, since logging cannot start until the file is read.
    pub(super) warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodKeys {
    head_sidecar_containers: Option<Vec<Value>>,
    worker_sidecar_containers: Option<Vec<Value>>,
    default_container_envs: Option<Vec<Value>>,
    default_pod_labels: Option<BTreeMap<String, String>>,
    default_pod_annotations: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExpiryKeys {
    expiry_policies: Option<Vec<ExpiryPolicy>>,
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() <= LARGEST_FILE, "it is larger than 1 MiB");
            Self::parse(&bytes)
        };
        read().with_context(|| format!("cannot use --config {}", path.display()))
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let mut keys: Map<String, Value> = yaml::<Option<_>>(bytes)?.unwrap_or_default();
        for (key, expected) in [("apiVersion", API_VERSION), ("kind", KIND)] {
            ensure!(keys.remove(key).is_none_or(|it| it == expected), "{key} must be {expected}");
        }
        let mut flags = Vec::new();
        for (key, flag) in OVERRULING_KEYS.into_iter().chain(YIELDING_KEYS) {
            flags.extend(as_flag(flag, keys.remove(key).unwrap_or_default()).context(key)?);
        }
        keys.remove(EXPIRY_KEY);
        let expiry = yaml::<Option<ExpiryKeys>>(bytes).context(EXPIRY_KEY)?;
        let ignored = keys.keys().filter(|key| !POD_KEYS.contains(&key.as_str()));
        let warnings = ignored.map(|key| {
            format!("the key {key:?} in --config has no effect; check its spelling, or remove it")
        });
        let pod_defaults = yaml::<Option<PodKeys>>(bytes)?.map(PodKeys::check).transpose()?;
        Ok(Self {
            flags,
            pod_defaults: pod_defaults.unwrap_or_default(),
            expiry_policies: expiry.and_then(|it| it.expiry_policies).unwrap_or_default(),
            warnings: warnings.collect(),
        })
    }

    /// Merges the file with the command line.
    pub(super) fn overrule(&mut self, command_line: &[OsString]) -> Result<Args> {
        let (overruled, kept): (Vec<_>, Vec<_>) = command_line::given(command_line)?
            .into_iter()
            .partition(|(name, _)| OVERRULING_KEYS.iter().any(|(_, flag)| flag == name));
        let overruled: BTreeSet<_> = overruled.into_iter().map(|(name, _)| name).collect();
        for (key, flag) in OVERRULING_KEYS.iter().filter(|(_, flag)| overruled.contains(*flag)) {
            self.warnings
                .push(format!("--{flag} is ignored beside --config; set {key} in the file"));
        }
        let flags =
            self.flags.iter().cloned().chain(kept.into_iter().map(|(_, argument)| argument));
        Ok(Args::from_arg_matches(&command_line::parser().try_get_matches_from(flags)?)?)
    }
}

/// Parses YAML. An error gives the line but not its text, which may hold a secret.
fn yaml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let mut options = serde_saphyr::Options::default();
    options.with_snippet = false;
    // As in Kubernetes, where a file mode is written 0644.
    options.legacy_octal_numbers = true;
    serde_saphyr::from_reader_with_options(bytes, options).map_err(|error| {
        anyhow!(error.without_snippet().render_with_formatter(&UserMessageFormatter))
    })
}

fn as_flag(flag: &str, value: Value) -> Result<Option<OsString>> {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Array(_) | Value::Object(_) => {
            bail!("give one value, with commas between any names")
        }
    };
    // Go cannot tell these from a missing key.
    if text.is_empty() || (flag, text.as_str()) == ("reconcile-concurrency", "0") {
        return Ok(None);
    }
    let argument = format!("--{flag}={text}");
    if let Err(error) = command_line::parser().try_get_matches_from([&argument]) {
        let text = error.to_string();
        let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        bail!(complaint.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    Ok(Some(argument.into()))
}

impl PodKeys {
    /// Validates the pod defaults. A mistake here would make the API server reject every pod of
    /// every cluster.
    fn check(self) -> Result<PodDefaults> {
        let containers = |key: &str, list: Option<Vec<Value>>| {
            let list = list.unwrap_or_default();
            for (index, container) in list.iter().enumerate() {
                let at = format!("{key}[{index}]");
                ensure!(
                    container["name"].is_string() && container["image"].is_string(),
                    "{at} needs a name and an image"
                );
                check_env(
                    &format!("{at}.env"),
                    container["env"].as_array().map_or(&[], Vec::as_slice),
                )?;
            }
            Ok(list)
        };
        let env = self.default_container_envs.unwrap_or_default();
        check_env("defaultContainerEnvs", &env)?;
        Ok(PodDefaults {
            head_sidecars: containers("headSidecarContainers", self.head_sidecar_containers)?,
            worker_sidecars: containers("workerSidecarContainers", self.worker_sidecar_containers)?,
            env,
            labels: self.default_pod_labels.unwrap_or_default(),
            annotations: self.default_pod_annotations.unwrap_or_default(),
        })
    }
}

fn check_env(at: &str, variables: &[Value]) -> Result<()> {
    for (index, variable) in variables.iter().enumerate() {
        ensure!(variable["name"].is_string(), "{at}[{index}] needs a name");
        let value = &variable["value"];
        ensure!(
            value.is_string() || value.is_null(),
            "{at}[{index}].value is not text; put it in quotes"
        );
    }
    Ok(())
}
