//! `rayward run`: the operator.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use kube_lifecycle::{Scope, exit_signal};
use rayward_operator::{Options, Target};
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Namespaces to serve, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    watch_namespace: Vec<String>,
    /// How many objects of a kind to work on at a time
    #[arg(long, value_name = "COUNT", default_value = "16")]
    reconcile_concurrency: NonZeroUsize,
    /// The kubeconfig to use [default: $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let stop = exit_signal()?;
    // kube logs each failed request, which we report once and with its context.
    let filter = EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| EnvFilter::new("info,kube_client=off"));
    let colour = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_ansi(colour).init();

    let names = args.watch_namespace.iter().map(|name| name.trim().to_owned());
    let namespaces: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
    let options = Options {
        target: Target { kubeconfig: args.kubeconfig, context: args.context },
        scope: if namespaces.is_empty() { Scope::All } else { Scope::Namespaces(namespaces) },
        concurrency: args.reconcile_concurrency,
    };
    rayward_operator::run(options, stop).await?;
    Ok(ExitCode::SUCCESS)
}
