//! `rayward doctor`: why a namespace or an object will not go. It only reads.

mod apis;
mod case;
mod chain;
mod cluster;
mod controller;
mod crds;
mod finding;
mod gather;
mod namespace;
mod pod;
mod shell;
mod snapshot;
mod strays;
#[cfg(test)]
mod tests;
mod tree;
mod webhooks;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use k8s_openapi::jiff::SignedDuration;
use serde_json::json;

use self::case::Case;
use self::cluster::Cluster;
use self::finding::Finding;
use self::gather::Scope;
use self::shell::Shell;
pub(crate) use self::shell::quote;
use self::snapshot::{Object, Snapshot};
use self::tree::Tree;
use crate::invocation::Invocation;
use crate::progress::Progress;
use crate::rescue::kinds::{Kind, Kinds, Reference};
use crate::tool::{self, Format, Output, safe};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward doctor -n ml                        what holds up this namespace, or anything in it
  rayward doctor -n ml raycluster/training    what holds up this object, of any kind
  rayward doctor -A -o json                   everything, for a script

It changes nothing. Exits with 1 if it finds a problem; a deletion that is merely under way is none.")]
pub(crate) struct Args {
    /// The object to explain [default: all that is being deleted]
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
    let client = args.cluster.args.connect(concat!("rayward/", env!("CARGO_PKG_VERSION"))).await?;
    let kinds = Kinds::discover(&client).await?;
    let home = args.namespace.unwrap_or_else(|| client.default_namespace().to_owned());
    let mut scope = Scope { namespace: Some(home.clone()).filter(|_| !args.all_namespaces), home };
    let mut target = None;
    if let Some(reference) = &args.target {
        let meant = kinds.resolve(&reference.kind)?;
        if meant[0].is("", "Namespace") {
            let name = reference.name.clone();
            scope = Scope { namespace: Some(name.clone()), home: name };
        } else {
            // What waits on a cluster-wide object can be anywhere.
            scope.namespace = scope.namespace.filter(|_| meant[0].is_namespaced);
            target = Some((meant, reference));
        }
    }
    let snapshot = gather::snapshot(&client, &kinds, &scope, target.is_some(), &progress).await?;
    progress.finish();

    let shell = Shell { program: Invocation::current().program(), flags: args.cluster.flags };
    let case = Case::new(&snapshot, args.patience, &shell);
    let findings = match target {
        Some((meant, reference)) => case.explain_each(&find(&snapshot, &meant, reference, &scope)?),
        None => case.explain_all(),
    };
    match args.output.format {
        Format::Json => {
            tool::print_json(&json!({"findings": findings, "unread": snapshot.unread}))?
        }
        Format::Table => tool::print(Tree {
            findings: &findings,
            unread: &snapshot.unread,
            place: &scope.to_string(),
            has_colour: tree::wants_colour(),
        })?,
    }
    Ok(tool::exit_code(findings.iter().any(Finding::is_problem)))
}

fn find<'a>(
    snapshot: &'a Snapshot,
    meant: &[&Kind],
    reference: &Reference,
    scope: &Scope,
) -> Result<Vec<&'a Object>> {
    let is_meant = |object: &&Object| {
        object.name == reference.name && meant.iter().any(|it| it.resource == *object.resource)
    };
    let found: Vec<_> = snapshot.objects.iter().filter(is_meant).collect();
    let (kind, name) = (meant[0].to_string(), safe(&reference.name));
    if let Some(unread) = snapshot.unread.iter().find(|it| it.what.split(' ').next() == Some(&kind))
    {
        ensure!(!found.is_empty(), "cannot list {} in {scope}: {}", safe(&kind), safe(&unread.why));
    }
    ensure!(!found.is_empty(), "there is no {}/{name} in {scope}; it may be gone", safe(&kind));
    Ok(found)
}

/// The name goes into URLs as it is.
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
