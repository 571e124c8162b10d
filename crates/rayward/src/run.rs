//! `rayward run`: the operator.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use rayward_api::FeatureGates;
use rayward_operator::Options;
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
#[command(mut_arg("finalizers", |flag| flag.default_value("none")))]
pub(crate) struct Args {
    #[command(flatten)]
    lifecycle: kube_lifecycle::Args,
    /// KubeRay's feature gates, such as GCSFaultToleranceEmbeddedStorage=true, separated by commas
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<FeatureGates>,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    // kube logs each failed request, which we report once and with its context.
    let filter = EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| EnvFilter::new("info,kube_client=off"));
    let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_ansi(colour).init();

    let options = Options { gates: args.feature_gates.unwrap_or_default() };
    match rayward_operator::run(args.lifecycle, options).await {
        Ok(()) | Err(kube_lifecycle::Error::Interrupted) => Ok(ExitCode::SUCCESS),
        Err(error) => Err(error.into()),
    }
}
