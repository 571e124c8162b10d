//! `rayward run`: the operator.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use rayward_api::FeatureGates;
use rayward_operator::{Options, RedisOptions, Route};
use rayward_plan::redis::Mode;
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[command(mut_arg("finalizers", |flag| flag.default_value("none")))]
// With the pod's grace period at 120 s, the operator outlasts a head that is deleted along with it.
#[command(mut_arg("shutdown_timeout", |flag| flag.default_value("110s")))]
pub(crate) struct Args {
    #[command(flatten)]
    lifecycle: kube_lifecycle::Args,
    /// KubeRay's feature gates, such as GCSFaultToleranceEmbeddedStorage=true, separated by commas
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<FeatureGates>,
    /// How a deleted cluster's keys are erased from Redis
    #[arg(long, value_name = "MODE", default_value = "auto")]
    redis_cleanup: RedisCleanup,
    /// Redis hosts where a pinned storage namespace may be erased without a password, separated by commas
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    redis_allow: Vec<String>,
    /// Reach Ray's dashboards through the API server, for an operator outside the cluster's network
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    use_kubernetes_proxy: Option<bool>,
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

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    // kube logs each failed request, which we report once and with its context.
    let filter = EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| EnvFilter::new("info,kube_client=off"));
    let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_ansi(colour).init();

    let mode = match args.redis_cleanup {
        RedisCleanup::Auto => Mode::Auto,
        RedisCleanup::Direct => Mode::Direct,
        RedisCleanup::Job => Mode::Job,
        RedisCleanup::Off => Mode::Off,
    };
    let redis = RedisOptions { mode, allowed_hosts: args.redis_allow };
    let route = if args.use_kubernetes_proxy == Some(true) {
        Route::KubernetesProxy
    } else {
        Route::Direct
    };
    let options = Options { gates: args.feature_gates.unwrap_or_default(), redis, route };
    match rayward_operator::run(args.lifecycle, options).await {
        Ok(()) | Err(kube_lifecycle::Error::Interrupted) => Ok(ExitCode::SUCCESS),
        Err(error) => Err(error.into()),
    }
}
