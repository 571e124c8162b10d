//! The operator's flags: KubeRay's, and Rayward's own.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};
use rayward_api::{FeatureGates, Gate};
use rayward_cleanup::rules::{Mode, PinnedStorage};
use rayward_operator::{Options, Route};
use rayward_plan::BatchScheduler;

use super::config::Config;
use super::logs::Logs;

/// KubeRay's defaults for `--qps` and `--burst`, used when only the other is given.
const QPS: f64 = 100.0;
const BURST: NonZeroU32 = NonZeroU32::new(200).unwrap();

#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(mut_arg("finalizers", |flag| flag.default_value("none")))]
// With the pod's grace period at 120 s, the operator outlasts a head that is deleted along with it.
#[command(mut_arg("shutdown_timeout", |flag| flag.default_value("110s")))]
pub(crate) struct Args {
    #[command(flatten)]
    lifecycle: kube_lifecycle::Args,
    /// KubeRay's configuration file, which takes the place of the flags that it has keys for
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// KubeRay's feature gates, such as GCSFaultToleranceEmbeddedStorage=true, separated by commas
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<FeatureGates>,
    /// How a deleted cluster's keys are erased from Redis
    #[arg(long, value_name = "MODE", default_value = "auto")]
    redis_cleanup: RedisCleanup,
    /// What becomes of a pinned storage namespace whose cluster is deleted, unless its annotation says
    #[arg(long, value_name = "POLICY", default_value = "retain")]
    pinned_storage: Pinned,
    /// Redis hosts where a pinned storage namespace may be erased without a password, separated by commas
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    redis_allow: Vec<String>,
    /// Reach Ray's dashboards through the API server, for an operator outside the cluster's network [default: true outside a pod]
    #[arg(long, switch(), default_value = None)]
    use_kubernetes_proxy: Option<bool>,
    /// Add the kuberay_* series of each object to /metrics
    #[arg(long, switch())]
    enable_metrics: bool,
    /// Requests a second to the API server, or 0 for no limit [default: no limit, or 100 with --burst]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    qps: Option<f64>,
    /// Requests that may go at once, ahead of --qps [default: 200]
    #[arg(long, value_name = "COUNT")]
    burst: Option<u32>,
    /// The gang scheduler: volcano, yunikorn, kai-scheduler or scheduler-plugins
    #[arg(long, value_name = "NAME")]
    batch_scheduler: Option<String>,
    #[arg(long, hide = true, switch())]
    enable_batch_scheduler: bool,
    #[arg(long, hide = true, switch())]
    forced_cluster_upgrade: bool,
    #[command(flatten)]
    pub(super) logs: Logs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RedisCleanup {
    /// Directly where that is allowed and possible, and otherwise by a Job
    Auto,
    /// Only by the operator's own connection
    Direct,
    /// Only by a Job in the cluster's namespace
    Job,
    /// Not at all
    Off,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Pinned {
    /// It stays, and `rayward debts` lists it
    Retain,
    /// It is erased, once no other cluster uses it or keeps it
    Erase,
}

/// A boolean as Go has them: bare, or with a value.
pub(super) trait Switch {
    fn switch(self) -> Self;
}

impl Switch for Arg {
    fn switch(self) -> Self {
        self.action(ArgAction::Set)
            .value_parser(BoolishValueParser::new())
            .value_name("BOOL")
            .num_args(0..=1)
            .default_value("false")
            .default_missing_value("true")
            .hide_possible_values(true)
    }
}

impl Args {
    pub(super) fn config(&self) -> Option<&Path> {
        self.config.as_deref().filter(|path| !path.is_empty()).map(Path::new)
    }

    pub(super) fn into_options(
        self,
        Config { pod_defaults, expiry_policies, .. }: Config,
    ) -> Result<(kube_lifecycle::Args, Options)> {
        if self.forced_cluster_upgrade {
            tracing::warn!("--forced-cluster-upgrade has no effect; remove it");
        }
        let (batch_scheduler, rate) = (self.batch_scheduler()?, self.rate());
        // The kubelet sets this variable in every container.
        let route = self.route(std::env::var_os("KUBERNETES_SERVICE_HOST").is_some());
        let mode = match self.redis_cleanup {
            RedisCleanup::Auto => Mode::Auto,
            RedisCleanup::Direct => Mode::Direct,
            RedisCleanup::Job => Mode::Job,
            RedisCleanup::Off => Mode::Off,
        };
        let pinned = match self.pinned_storage {
            Pinned::Retain => PinnedStorage::Retain,
            Pinned::Erase => PinnedStorage::Erase,
        };
        let options = Options {
            gates: self.feature_gates.unwrap_or_default(),
            redis: rayward_cleanup::Options { mode, pinned, allowed_hosts: self.redis_allow },
            route,
            object_metrics: self.enable_metrics,
            pod_defaults,
            batch_scheduler,
            expiry_policies,
        };
        let lifecycle = match rate {
            Some((interval, burst)) => self.lifecycle.rate_limit(interval, burst),
            None => self.lifecycle,
        };
        Ok((lifecycle, options))
    }

    /// How Ray is reached. Outside a pod, the names and addresses of Services usually lead nowhere.
    pub(super) fn route(&self, is_in_pod: bool) -> Route {
        if self.use_kubernetes_proxy.unwrap_or(!is_in_pod) {
            Route::KubernetesProxy
        } else {
            Route::Direct
        }
    }

    /// The time between requests, and the burst.
    pub(super) fn rate(&self) -> Option<(Duration, NonZeroU32)> {
        let qps = self.qps.or(self.burst.map(|_| QPS)).filter(|qps| *qps > 0.0)?;
        let burst = self.burst.map_or(BURST, |burst| burst.try_into().unwrap_or(NonZeroU32::MIN));
        Some((Duration::try_from_secs_f64(qps.recip()).unwrap_or(Duration::MAX), burst))
    }

    fn batch_scheduler(&self) -> Result<Option<BatchScheduler>> {
        let name = match (
            self.batch_scheduler.as_deref().unwrap_or_default(),
            self.enable_batch_scheduler,
        ) {
            ("", false) => return Ok(None),
            ("", true) => BatchScheduler::Volcano.name(),
            (name, false) => name,
            (_, true) => {
                bail!("--enable-batch-scheduler and --batch-scheduler are both set; drop the first")
            }
        };
        ensure!(
            !self.feature_gates.as_ref().is_some_and(|gates| gates.is_enabled(Gate::KubernetesWas)),
            "a batch scheduler and the feature gate KubernetesWAS are both set; drop one"
        );
        let Some(scheduler) = BatchScheduler::ALL.into_iter().find(|it| it.name() == name) else {
            let known = BatchScheduler::ALL.map(BatchScheduler::name).join(", ");
            bail!("unknown batch scheduler {name:?}; the names are {known}");
        };
        Ok(Some(scheduler))
    }
}
