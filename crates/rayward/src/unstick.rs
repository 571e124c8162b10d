//! `rayward unstick`: does what a finalizer stood for, and removes it.

mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use kube_lifecycle::ClusterArgs;
use rayward_tools::budgets::Budget;
use rayward_tools::rescue::free::Rescuer;
use rayward_tools::rescue::kinds::Reference;
use rayward_tools::rescue::redis::{Given, Options, Serves};
use rayward_tools::unstick::{Folder, Search, activity, ensure_one_redis};

use self::report::{Item, UnstickOutcome, UnstickReport};
use crate::progress::Progress;
use crate::sweep::Login;
use crate::tool::{self, Confirmation, Format, Output, safe};

/// How long to wait for a head to go or a job to stop: longer than a head's usual grace period plus
/// a minute.
const PATIENCE: Duration = Duration::from_mins(3);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward unstick -n ml
  rayward unstick -n ml raycluster/demo --redis localhost:6379
  rayward unstick -n preview-42 --finalizer kopf.zalando.org/KopfFinalizerMarker

It touches only objects that are already being deleted, and that no controller is at work on.
Exits with 1 if something was not freed, could not be read, or has leaked.")]
pub(crate) struct Args {
    #[command(flatten)]
    search: SearchArgs,
    /// Do none of the finalizers' work, and record what leaks
    #[arg(long)]
    skip_cleanup: bool,
    /// Leave an object alone if a controller has changed it within this time, and wait until its
    /// deletion is this old. 0s turns that off
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = quiet_period)]
    quiet_period: Duration,
    /// Where copies and records are saved [default: ~/.local/state/rayward/rescued]
    #[arg(long, value_name = "FOLDER")]
    save_to: Option<PathBuf>,
    #[command(flatten)]
    confirmation: Confirmation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Erase this pinned storage namespace, unless it is in use. May be repeated
    #[arg(long = "storage-namespace", value_name = "NAME", help_heading = "Redis")]
    storage_namespaces: Vec<String>,
    /// The Kubernetes cluster's DNS suffix
    #[arg(long, value_name = "NAME", default_value = "cluster.local", help_heading = "Redis")]
    cluster_domain: String,
    /// Reach the clusters' Redis at this address, such as a forwarded port. The flags below are for it
    #[arg(long, value_name = "ADDRESS", help_heading = "Redis")]
    redis: Option<String>,
    #[command(flatten, next_help_heading = "Redis")]
    login: Login,
}

#[derive(clap::Args)]
struct SearchArgs {
    /// One object. A namespace stands for what is in it, unless it has the finalizer itself [default: all that are stuck]
    #[arg(value_name = "KIND/NAME")]
    object: Option<Reference>,
    /// The namespace to look in [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME", value_parser = tool::name)]
    namespace: Option<String>,
    /// Look in every namespace, and at what is in none
    #[arg(short = 'A', long, conflicts_with_all = ["namespace", "object"])]
    all_namespaces: bool,
    /// Remove only this finalizer, on any kind [default: those of KubeRay, Ray and Rayward]
    #[arg(long, value_name = "NAME")]
    finalizer: Option<String>,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let given = args.login.target_if_given(args.redis.as_deref())?;
    let folder = Folder::new(args.save_to.clone())?;
    let rescuer = Rescuer {
        client: tool::connect(&args.cluster).await?,
        redis: Options {
            may_use_job: given.is_none(),
            given: given.map(|target| Given { target, serves: Serves::All }),
            cluster_domain: args.cluster_domain.clone(),
            pinned: args.storage_namespaces.clone(),
        },
        patience: PATIENCE,
    };
    let mut report = plan(&args, &rescuer).await?;
    let count = report.items.len() + report.budgets.len();
    match args.output.format {
        Format::Table => tool::print(&report)?,
        Format::Json if count > 0 && !args.confirmation.yes => eprint!("{report}"),
        Format::Json => {}
    }
    for unread in &report.unread {
        eprintln!("warning: cannot read {}", safe(unread));
    }
    let question = format!("Free {count} object(s)? This cannot be undone.");
    if count > 0 && args.confirmation.ask(&question).await? {
        for item in &mut report.items {
            free(&rescuer, item, &folder).await;
        }
        for (budget, is_deleted) in &mut report.budgets {
            let result = budget.delete(&rescuer.client).await;
            *is_deleted = result.is_ok();
            let outcome = result.map_or_else(|error| error.to_string(), |()| "deleted".to_owned());
            eprintln!("{}", safe(&format!("{budget}: {outcome}")));
        }
    } else if count > 0 {
        eprintln!("Nothing was changed. To go ahead, answer y or pass --yes.");
    }
    if args.output.format == Format::Json {
        tool::print_json(&report.to_json())?;
    }
    Ok(tool::exit_code(report.needs_attention()))
}

async fn plan(args: &Args, rescuer: &Rescuer) -> Result<UnstickReport> {
    let progress = Progress::default();
    progress.step("Looking for what is stuck");
    let search = Search {
        object: args.search.object.clone(),
        namespace: args.search.namespace.clone(),
        all_namespaces: args.search.all_namespaces,
        finalizer: args.search.finalizer.clone(),
    };
    let mut found = search.run(&rescuer.client).await?;
    let wait = activity::time_to_watch(&found.stuck, args.quiet_period, Timestamp::now());
    if !wait.is_zero() {
        progress.step(format!(
            "Giving the controllers {} s to finish a deletion that has just begun",
            wait.as_secs()
        ));
        tokio::time::sleep(wait).await;
        found.stuck = activity::read_again(&rescuer.client, found.stuck).await?;
    }
    let (mut active, now) = (Vec::new(), Timestamp::now());
    found.stuck.retain(|stuck| {
        let manager = activity::manager_at_work(stuck, args.quiet_period, now);
        active.extend(manager.map(|manager| (stuck.clone(), manager.to_owned())));
        manager.is_none()
    });
    if args.redis.is_some() {
        ensure_one_redis(rescuer, &found.stuck).await?;
    }
    let mut items = Vec::new();
    for stuck in found.stuck {
        let task = rescuer.plan(&stuck).await;
        let task = if args.skip_cleanup { task.given_up("--skip-cleanup was given") } else { task };
        items.push(Item { stuck, task, outcome: UnstickOutcome::Planned });
    }
    let mut budgets = Vec::new();
    if search.object.is_none() && search.finalizer.is_none() {
        let namespace = search.namespace.as_deref().unwrap_or(rescuer.client.default_namespace());
        match Budget::abandoned(&rescuer.client, Some(namespace).filter(|_| !search.all_namespaces))
            .await
        {
            Ok(abandoned) => budgets.extend(abandoned.into_iter().map(|budget| (budget, false))),
            Err(error) => found.unread.push(format!("PodDisruptionBudgets: {error}")),
        }
    }
    progress.finish();
    Ok(UnstickReport { items, budgets, active, unread: found.unread })
}

async fn free(rescuer: &Rescuer, item: &mut Item, folder: &Folder) {
    let progress = Progress::default();
    progress.step(format!("Freeing {}", safe(&item.stuck.to_string())));
    item.outcome = match rescuer.free(&item.stuck, &item.task, folder).await {
        Ok(freed) => {
            progress.finish();
            freed.map_or(UnstickOutcome::Gone, UnstickOutcome::Freed)
        }
        Err(error) => UnstickOutcome::Failed(format!("{error:#}")),
    };
    drop(progress);
    eprint!("{}", item.outcome);
}

fn quiet_period(text: &str) -> Result<Duration, &'static str> {
    let parsed = humantime::parse_duration(text).ok().filter(|it| *it <= Duration::from_hours(1));
    parsed.ok_or("give a duration of up to an hour, such as 30s, or 0s for none")
}
