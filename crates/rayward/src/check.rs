//! `rayward check`: validates manifests or stored objects, by the rules of the CRDs and of the operator.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use kube::api::ListParams;
use kube_lifecycle::ClusterArgs;
use rayward_api::FeatureGates;
use rayward_tools::check::{CheckReport, ManifestProblem, Rules};
use rayward_tools::manifests;
use serde_json::json;

use crate::tool::{self, Format, Output, safe};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rayward check manifests/*.yaml\n  helm template ./chart | rayward check -\n  rayward check --live -A\n\n\
    Objects of other API groups are skipped. Exits with 1 if there is a problem."
)]
pub(crate) struct Args {
    /// YAML or JSON files, or - for standard input
    #[arg(required_unless_present = "live", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Check the Ray objects that are stored in Kubernetes, and change nothing there
    #[arg(long, conflicts_with = "files")]
    live: bool,
    /// Their namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", requires = "live", value_parser = tool::name)]
    namespace: Option<String>,
    /// Check every namespace
    #[arg(short = 'A', long, requires = "live", conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Only the objects with these labels
    #[arg(short = 'l', long, value_name = "SELECTOR", requires = "live", value_parser = tool::selector)]
    selector: Option<String>,
    /// The operator's feature gates, such as GCSFaultToleranceEmbeddedStorage=true
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<FeatureGates>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let rules = Rules::new(args.feature_gates.clone().unwrap_or_default());
    let (mut report, mut could_not_read) = (CheckReport::default(), false);
    if args.live {
        check_live(&args, &rules, &mut report).await?;
    }
    for path in &args.files {
        match manifests::read(path) {
            Ok(contents) => report.add(&manifests::name_of(path), contents, &rules),
            Err(error) => {
                eprintln!("error: {error:#}");
                could_not_read = true;
            }
        }
    }
    match args.output.format {
        Format::Json => tool::print_json(&json!(report))?,
        Format::Table => tool::print(Text(&report))?,
    }
    Ok(if could_not_read {
        crate::COULD_NOT_RUN.into()
    } else {
        tool::exit_code(!report.problems.is_empty())
    })
}

async fn check_live(args: &Args, rules: &Rules, report: &mut CheckReport) -> Result<()> {
    let client = tool::connect(&args.cluster).await?;
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let params = ListParams { label_selector: args.selector.clone(), ..ListParams::default() };
    report.add_live(&client, (!args.all_namespaces).then_some(namespace), &params, rules).await
}

/// A report as lines of text.
struct Text<'a>(&'a CheckReport);

impl std::fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let CheckReport { checked, skipped, problems, warnings } = self.0;
        let all =
            problems.iter().map(|it| ("", it)).chain(warnings.iter().map(|it| ("warning: ", it)));
        for (severity, ManifestProblem { file, line, object, field, message }) in all {
            let parts: Vec<_> =
                object.iter().chain(field).chain([message]).map(|it| safe(it)).collect();
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            writeln!(f, "{}{line}: {severity}{}", safe(file), parts.join(": "))?;
        }
        writeln!(
            f,
            "Ray objects checked: {checked}. Others skipped: {skipped}. Problems: {}.",
            problems.len()
        )
    }
}
