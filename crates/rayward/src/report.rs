//! `rayward report`: writes a support bundle. It only reads from the cluster.

use std::process::ExitCode;

use anyhow::Result;
use kube_lifecycle::ClusterArgs;

use crate::tool;

#[derive(clap::Args)]
#[command(after_help = "Example:
  rayward report -n ml > report.json

It prints the Ray objects with their pods, Services and events, as JSON. Variables, commands, annotations
and configs are redacted, and no Secret or log is read.")]
pub(crate) struct Args {
    /// The namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = tool::name)]
    namespace: Option<String>,
    /// Every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let client = tool::connect(&args.cluster).await?;
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let report =
        rayward_tools::report::collect(&client, (!args.all_namespaces).then_some(namespace)).await;
    tool::print_json(&report)?;
    let unread = report["unread"].as_array().map_or(&[][..], Vec::as_slice);
    for what in unread.iter().filter_map(|it| it.as_str()) {
        eprintln!("warning: cannot read {}", tool::safe(what));
    }
    Ok(tool::exit_code(!unread.is_empty()))
}
