//! `rayward convert`: turns the legacy Ray operator's clusters into `ray.io/v1` ones.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use kube::api::{ApiResource, GroupVersionKind, ListParams};
use kube_lifecycle::{ClusterArgs, Objects};
use rayward_api::{FeatureGates, Problem};
use rayward_tools::check::Rules;
use rayward_tools::convert::{LEGACY_GROUP, convert};
use rayward_tools::manifests::{self, Contents, Manifest};
use serde_json::{Value, json};

use crate::tool::{self, safe};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rayward convert old.yaml > new.yaml\n  helm get manifest my-ray | rayward convert -\n  \
    rayward convert --live -n ml training > new.yaml\n\n\
    Warnings go to standard error. Exits with 1 if something could not be converted."
)]
pub(crate) struct Args {
    /// YAML or JSON files, or - for standard input. With --live, the names of clusters [default: all]
    #[arg(value_name = "FILE", required_unless_present = "live")]
    sources: Vec<PathBuf>,
    /// Read the clusters from Kubernetes, and change nothing there
    #[arg(long)]
    live: bool,
    /// Their namespace [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", requires = "live")]
    namespace: Option<String>,
    /// Read from every namespace
    #[arg(short = 'A', long, requires = "live", conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Only the clusters with these labels
    #[arg(short = 'l', long, value_name = "SELECTOR", requires = "live")]
    selector: Option<String>,
    /// The form of the result
    #[arg(short, long, value_enum, default_value_t = Format::Yaml)]
    output: Format,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let sources = if args.live {
        vec![("Kubernetes".to_owned(), read_live(&args).await?)]
    } else {
        let read = |path: &PathBuf| Ok((manifests::name_of(path), manifests::read(path)?));
        args.sources.iter().map(read).collect::<Result<_>>()?
    };
    let rules = Rules::new(FeatureGates::default());
    let (mut clusters, mut has_failed) = (Vec::new(), false);
    for (source, contents) in &sources {
        for manifest in &contents.manifests {
            if manifest.kind().0 == LEGACY_GROUP {
                let cluster = convert_and_report(source, manifest, &rules);
                has_failed |= cluster.is_none();
                clusters.extend(cluster);
            } else {
                // It is not passed on, since it may be a Secret.
                eprintln!(
                    "note: {}: left out {}, which needs no conversion",
                    safe(source),
                    safe(&manifest.title())
                );
            }
        }
        for (line, cause) in &contents.faults {
            eprintln!("error: {}:{line}: {}", safe(source), safe(cause));
            has_failed = true;
        }
    }
    if clusters.is_empty() && !has_failed {
        eprintln!(
            "error: found no RayCluster of {LEGACY_GROUP}/v1; check the file's apiVersion, or the namespace"
        );
    }
    match args.output {
        Format::Json => {
            tool::print_json(&json!({"apiVersion": "v1", "kind": "List", "items": clusters}))?
        }
        Format::Yaml => {
            for cluster in &clusters {
                tool::print(format_args!("---\n{}", serde_saphyr::to_string(cluster)?))?;
            }
        }
    }
    Ok(tool::exit_code(has_failed || clusters.is_empty()))
}

/// Converts a cluster and prints its warnings and errors. Returns `None` if the result would be
/// wrong or invalid.
fn convert_and_report(source: &str, manifest: &Manifest, rules: &Rules) -> Option<Value> {
    let say = |level: &str, problem: &Problem| {
        let line =
            manifest.line_of(&problem.field).map(|line| format!(":{line}")).unwrap_or_default();
        eprintln!("{level}: {}", safe(&format!("{source}{line}: {}: {problem}", manifest.title())));
    };
    let (cluster, notes) = convert(&manifest.object);
    notes.warnings.iter().for_each(|warning| say("warning", warning));
    notes.errors.iter().for_each(|error| say("error", error));
    let converted = Manifest::live(Some(cluster).filter(|_| notes.errors.is_empty())?);
    let problems = rules.check(&converted)?;
    for problem in &problems {
        say("error", &notes.in_the_original(problem));
    }
    problems.is_empty().then_some(converted.object)
}

async fn read_live(args: &Args) -> Result<Contents> {
    let client = tool::connect(&args.cluster).await?;
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(LEGACY_GROUP, "v1", "RayCluster"));
    let namespace = args.namespace.as_deref().unwrap_or(client.default_namespace());
    let objects = Objects::new(&client, resource, (!args.all_namespaces).then_some(namespace));
    let params = ListParams { label_selector: args.selector.clone(), ..ListParams::default() };
    let mut clusters = match objects.list(&params).await {
        Err(error) if error.is_not_found() => bail!(
            "this Kubernetes cluster has no CRD rayclusters.{LEGACY_GROUP}; check the context, or convert a file"
        ),
        listed => listed.context("cannot list the legacy clusters")?,
    };
    let is =
        |cluster: &Value, name: &PathBuf| cluster["metadata"]["name"].as_str() == name.to_str();
    for name in &args.sources {
        let shown = safe(&name.to_string_lossy());
        ensure!(
            clusters.iter().any(|it| is(it, name)),
            "there is no legacy cluster {shown}; check the name and the namespace"
        );
    }
    clusters.retain(|it| args.sources.is_empty() || args.sources.iter().any(|name| is(it, name)));
    let manifests = clusters.into_iter().map(Manifest::live).collect();
    Ok(Contents { manifests, faults: Vec::new() })
}
