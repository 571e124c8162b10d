//! `rayward check`: validates manifests or stored objects, by the rules of the CRDs and of the operator.

mod rules;
mod schema;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use kube::api::ListParams;
use kube::core::ApiResource;
use kube_lifecycle::{ClusterArgs, Objects};
use rayward_api::{FeatureGates, RayCluster, RayCronJob, RayJob, RayService};
use serde::Serialize;
use serde_json::json;

pub(crate) use self::rules::Rules;
use crate::manifests::{self, Contents, Manifest};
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

#[derive(Default, Serialize)]
struct Report {
    checked: usize,
    skipped: usize,
    problems: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    /// For a stored object, its namespace.
    file: String,
    line: Option<u64>,
    /// Neither is known where the file cannot be read.
    object: Option<String>,
    field: Option<String>,
    message: String,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let rules = Rules::new(args.feature_gates.clone().unwrap_or_default());
    let (mut report, mut could_not_read) = (Report::default(), false);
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
        Format::Table => tool::print(&report)?,
    }
    Ok(if could_not_read {
        crate::COULD_NOT_RUN.into()
    } else {
        tool::exit_code(!report.problems.is_empty())
    })
}

async fn check_live(args: &Args, rules: &Rules, report: &mut Report) -> Result<()> {
    let client = args.cluster.connect(concat!("rayward/", env!("CARGO_PKG_VERSION"))).await?;
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let params = ListParams { label_selector: args.selector.clone(), ..ListParams::default() };
    for kind in [
        ApiResource::erase::<RayCluster>(&()),
        ApiResource::erase::<RayJob>(&()),
        ApiResource::erase::<RayService>(&()),
        ApiResource::erase::<RayCronJob>(&()),
    ] {
        let objects =
            Objects::new(&client, kind.clone(), (!args.all_namespaces).then_some(namespace));
        // Each object is checked as it is read, so only the findings are kept.
        let check = |object: serde_json::Value| {
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default().to_owned();
            let contents = Contents { manifests: vec![Manifest::live(object)], faults: Vec::new() };
            let mut own = Report::default();
            own.add(&namespace, contents, rules);
            own.problems
        };
        let findings = match objects.list_with(&params, check).await {
            Err(error) if error.is_not_found() => continue,
            listed => listed.with_context(|| format!("cannot list {}", kind.plural))?,
        };
        report.checked += findings.len();
        report.problems.extend(findings.into_iter().flatten());
    }
    Ok(())
}

impl Report {
    fn add(&mut self, file: &str, contents: Contents, rules: &Rules) {
        let mut found = Vec::new();
        for manifest in &contents.manifests {
            let Some(problems) = rules.check(manifest) else {
                self.skipped += 1;
                continue;
            };
            self.checked += 1;
            found.extend(problems.into_iter().map(|problem| Finding {
                file: file.to_owned(),
                line: manifest.line_of(&problem.field),
                object: Some(manifest.title()),
                message: format!("{}; {}", problem.cause, problem.remedy),
                field: Some(problem.field),
            }));
        }
        let unread = |(line, message)| Finding {
            file: file.to_owned(),
            line: Some(line),
            object: None,
            field: None,
            message,
        };
        found.extend(contents.faults.into_iter().map(unread));
        found.sort_by_key(|finding| finding.line);
        self.problems.extend(found);
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for Finding { file, line, object, field, message } in &self.problems {
            let parts: Vec<_> =
                object.iter().chain(field).chain([message]).map(|it| safe(it)).collect();
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            writeln!(f, "{}{line}: {}", safe(file), parts.join(": "))?;
        }
        let Self { checked, skipped, problems } = self;
        writeln!(
            f,
            "Ray objects checked: {checked}. Others skipped: {skipped}. Problems: {}.",
            problems.len()
        )
    }
}
