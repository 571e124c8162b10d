//! `rayward janitor`: `unstick`, unattended, for namespaces that are terminating past a deadline.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::Arg;
use kube_lifecycle::Operator;
use rayward_api::keys::DOMAIN;
use rayward_tools::janitor::{Janitor, Rules};
use rayward_tools::rescue::redis::{Given, Options, Serves};
use rayward_tools::rescue::stuck::is_kubernetes_own;

use crate::run::Logs;
use crate::sweep::Login;

const LEASE: &str = "rayward-janitor";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward janitor --kind rayclusters.ray.io,rayjobs.ray.io,rayservices.ray.io
  rayward janitor --kind widgets.example.com --finalizer kopf.zalando.org/KopfFinalizerMarker --after 2m")]
#[command(mut_arg("operator_namespace", |flag| flag.help("Where records, events and the Lease are kept [default: the pod's namespace, else the kubeconfig's]")))]
#[command(mut_args(hide_if_moot))]
pub(crate) struct Args {
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    lifecycle: kube_lifecycle::Args,
    #[command(flatten)]
    logs: Logs,
    /// The Kubernetes cluster's DNS suffix
    #[arg(long, value_name = "NAME", default_value = "cluster.local", help_heading = "Redis")]
    cluster_domain: String,
    /// A Redis, spelt as its clusters spell it, whose login outlives their Secrets. The flags below are for it
    #[arg(long, value_name = "ADDRESS", help_heading = "Redis")]
    redis: Option<String>,
    #[command(flatten, next_help_heading = "Redis")]
    login: Login,
}

#[derive(clap::Args)]
struct RuleArgs {
    /// The kinds to free, as PLURAL.GROUP, separated by commas
    #[arg(long = "kind", value_name = "KINDS", value_delimiter = ',', required = true)]
    kinds: Vec<String>,
    /// The finalizers to remove, separated by commas [default: those of KubeRay, Ray and Rayward]
    #[arg(long = "finalizer", value_name = "NAMES", value_delimiter = ',', value_parser = finalizer)]
    listed: Vec<String>,
    /// How long a namespace must have been terminating
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    after: Duration,
    /// Only namespaces with these labels
    #[arg(short = 'l', long, value_name = "SELECTOR", value_parser = crate::tool::selector)]
    selector: Option<String>,
    /// How often to look
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration)]
    interval: Duration,
    /// How long copies and records are kept. Those of leaks stay until you delete them
    #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = duration)]
    keep_records: Duration,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    args.logs.start()?;
    let given = args.login.target_if_given(args.redis.as_deref())?;
    let redis = Options {
        cluster_domain: args.cluster_domain,
        given: given.map(|target| Given { target, serves: Serves::SameAddress }),
        // Nobody is there to vouch for a pinned name, and a terminating namespace takes no Job.
        pinned: Vec::new(),
        may_use_job: false,
    };
    let RuleArgs { kinds, listed, after, selector, interval, keep_records } = args.rules;
    let rules = Rules { kinds, listed, after, selector, interval, keep_records };
    let janitor = Arc::new(Janitor::new(rules, redis));
    let serve = async {
        let operator = Operator::connect(DOMAIN, args.lifecycle).await?.lease_name(LEASE);
        let operator = operator.metrics(|registry| janitor.register_metrics(registry));
        operator.lead(move |term| janitor.clone().lead(term)).run().await
    };
    match serve.await {
        Ok(()) | Err(kube_lifecycle::Error::Interrupted) => Ok(ExitCode::SUCCESS),
        Err(error) => Err(error.into()),
    }
}

/// Hides the operator flags that mean nothing to the janitor.
fn hide_if_moot(flag: Arg) -> Arg {
    let moot = [
        "finalizers",
        "ephemeral_finalizers",
        "finalizer_deadline",
        "cleanup_retention",
        "reconcile_concurrency",
    ];
    if moot.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }
}

fn finalizer(text: &str) -> Result<String, &'static str> {
    if is_kubernetes_own(text) {
        return Err("it is Kubernetes' own, and may guard data, so it is never removed unattended");
    }
    Ok(text.to_owned())
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let allowed = Duration::from_secs(1)..=Duration::from_hours(24 * 365);
    let parsed = humantime::parse_duration(text).ok().filter(|it| allowed.contains(it));
    parsed.ok_or("give a duration from a second to a year, such as 90s, 10m or 7d")
}
