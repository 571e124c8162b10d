//! `rayward doctor`: why a namespace or an object is stuck terminating, or does not work. It only reads.

mod cluster;
mod tree;

use std::process::ExitCode;

use anyhow::Result;
use k8s_openapi::jiff::SignedDuration;
use rayward_tools::doctor::{DoctorFinding, Evidence, Shell};
use rayward_tools::rescue::kinds::Reference;
use serde_json::json;

use self::cluster::Cluster;
use self::tree::Tree;
use crate::invocation::Invocation;
use crate::progress::Progress;
use crate::tool::{self, Format, Output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward doctor -n ml                        what holds up this namespace, or anything in it
  rayward doctor -n ml raycluster/training    what holds up this object, of any kind
  rayward doctor -A -o json                   everything, for a script

It changes nothing. Exits with 1 if it finds a problem; a deletion that is merely under way is none.")]
pub(crate) struct Args {
    /// The object to explain [default: all that is being deleted or does not work]
    #[arg(value_name = "KIND/NAME")]
    target: Option<Reference>,
    /// The namespace to look in [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = namespace_name)]
    namespace: Option<String>,
    /// Look in every namespace, and at objects that have none
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// How long a deletion may take before it counts as stuck
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = patience)]
    patience: SignedDuration,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: Cluster,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let progress = Progress::default();
    progress.step("Finding the kinds");
    let client = tool::connect(&args.cluster.args).await?;
    let (namespace, on_step) = (args.namespace, |title: &str| progress.step(title));
    let evidence =
        Evidence::gather(&client, namespace, args.all_namespaces, args.target, &on_step).await?;
    progress.finish();

    let shell = Shell { program: Invocation::current().program(), flags: args.cluster.flags };
    let findings = evidence.diagnose(args.patience, &shell)?;
    match args.output.format {
        Format::Json => {
            tool::print_json(&json!({"findings": findings, "unread": evidence.unread()}))?
        }
        Format::Table => tool::print(Tree {
            findings: &findings,
            unread: evidence.unread(),
            place: &evidence.place(),
            has_colour: tree::wants_colour(),
        })?,
    }
    Ok(tool::exit_code(findings.iter().any(DoctorFinding::is_problem)))
}

/// Validates a namespace's name, which goes into URLs unescaped.
fn namespace_name(text: &str) -> Result<String, &'static str> {
    let fits = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-';
    if text.is_empty() || !text.chars().all(fits) {
        return Err("a namespace's name has only lower-case letters, digits and dashes");
    }
    Ok(text.to_owned())
}

fn patience(text: &str) -> Result<SignedDuration, &'static str> {
    let parsed = text.parse().map(SignedDuration::from_secs).or_else(|_| text.parse());
    parsed.ok().filter(|it| !it.is_negative()).ok_or("give a duration, such as 90s or 1h30m")
}
