//! `rayward drain`: deletes Ray objects, and waits for them and their debts.

mod report;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use kube::Client;
use kube_lifecycle::ClusterArgs;
use rayward_tools::drain::{self, Choice, DrainReport, Installer, Scope, ownership};

use crate::tool::{self, Confirmation, Output, name, safe, selector};

const HOOK_PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(5)];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rayward drain -n ml\n  rayward drain -A -l team=vision --yes\n\n\
    Exits with 1 if an object is left, or a debt is unpaid or held."
)]
pub(crate) struct Args {
    /// The namespaces to drain, separated by commas [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAMES", value_delimiter = ',', value_parser = name)]
    namespace: Vec<String>,
    /// Drain every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Delete only what has these labels, with its children, and never a child whose parent stays
    #[arg(short = 'l', long, value_name = "SELECTOR", value_parser = selector)]
    selector: Option<String>,
    /// How long to wait for the objects to go and their debts to be paid
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = timeout)]
    timeout: Duration,
    /// Where the operator and its ledger are [default: look everywhere]
    #[arg(long, value_name = "NAME", value_parser = name)]
    operator_namespace: Option<String>,
    /// Afterwards, scale this Deployment to zero, remove Rayward's finalizers from what stays, and
    /// erase the credentials in the ledger
    #[arg(long, value_name = "DEPLOYMENT", requires = "operator_namespace", value_parser = name)]
    stop_operator: Option<String>,
    /// Delete nothing, and do only what --stop-operator says
    #[arg(long, requires = "stop_operator", conflicts_with = "selector")]
    keep_objects: bool,
    /// Run as this pre-delete hook: only if Helm or Argo CD made the Job, and always exiting with 0
    #[arg(long, value_name = "JOB", requires = "operator_namespace", value_parser = name, hide = true)]
    hook: Option<String>,
    #[command(flatten)]
    confirmation: Confirmation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let mut outcome = drain(&args).await;
    if args.hook.is_none() {
        return outcome.map(tool::exit_code);
    }
    // Nobody is there to run it again, and a new pod may have no network at first.
    for pause in HOOK_PAUSES {
        if outcome.is_err() {
            tokio::time::sleep(pause).await;
            outcome = drain(&args).await;
        }
    }
    // A hook that fails would stop the uninstall.
    if let Err(error) = outcome {
        eprintln!("Nothing was drained: {}", safe(&format!("{error:#}")));
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs the drain, and says whether something is left that needs attention.
async fn drain(args: &Args) -> Result<bool> {
    let client = tool::connect(&args.cluster).await?;
    let home = args.operator_namespace.as_deref();
    let installer = match args.hook.as_deref().zip(home) {
        Some((job, home)) => Some(drain::check_hook(&client, home, job).await?),
        None => None,
    };
    let (scope, problems) = Scope::open(client.clone(), args.namespaces(&client)).await?;
    let mut report = DrainReport { problems, ..DrainReport::default() };
    let operator = args.stop_operator.as_deref().zip(home);
    let reason = match operator.filter(|_| args.hook.is_some() && !args.keep_objects) {
        Some((deployment, home)) => ownership::reason_to_skip(&scope, home, deployment).await?,
        None => None,
    };

    if let Some(reason) = reason {
        report.problems.push(format!(
            "nothing was deleted, since {reason}; to delete the Ray objects, run `rayward drain`"
        ));
    } else if args.keep_objects {
        args.confirm(&Choice::default()).await?;
        report.staying = scope.list(None).await.unwrap_or_default();
        report.staying.retain(|item| item.owners().is_empty() && !item.is_deleting());
    } else {
        let ledgers = drain::find_ledgers(&scope, home, &mut report.problems).await?;
        let choice = match scope.choose(args.selector.as_deref()).await {
            // A selector that the server refuses must not leave the finalizers on.
            Err(error) if args.hook.is_some() && drain::code(&error) == Some(400) => {
                report.problems.push(format!("nothing was deleted: {error:#}"));
                Choice::default()
            }
            choice => choice?,
        };
        args.confirm(&choice).await?;
        let show =
            |left, unpaid| eprintln!("Objects and pods yet to go: {left}. Debts unpaid: {unpaid}.");
        drain::delete_and_wait(&scope, &ledgers, choice, args.timeout, &mut report, show).await;
    }
    match operator {
        Some((deployment, home)) if args.keep_objects && installer == Some(Installer::ArgoCd) => {
            report.problems.push(format!(
                "the operator was not stopped, since Argo CD also runs this hook when it is to stay. If it \
                 goes, its finalizers and the credentials in its ledger stay; to remove them, run \
                 `rayward drain -A --keep-objects --operator-namespace={home} --stop-operator={deployment}`"
            ));
        }
        Some((deployment, home)) => {
            drain::stop_operator(&scope, home, deployment, &mut report).await
        }
        None => {}
    }
    report::print(&report, args.output.format)?;
    Ok(report.wants_attention())
}

impl Args {
    /// The namespaces to drain, where `None` means all of them.
    fn namespaces(&self, client: &Client) -> Vec<Option<String>> {
        match &self.namespace[..] {
            _ if self.all_namespaces => vec![None],
            [] => vec![Some(client.default_namespace().to_owned())],
            names => names.iter().cloned().map(Some).collect(),
        }
    }

    async fn confirm(&self, choice: &Choice) -> Result<()> {
        eprint!("{}", report::preview(choice));
        let stop = "stop the operator, remove its finalizers and erase the ledger's credentials";
        let question = match (choice.terminating.len(), &self.stop_operator) {
            (0, None) => return Ok(()),
            (0, Some(_)) => format!("Delete nothing, but {stop}?"),
            (count, None) => format!("Delete {count} of these, and whatever runs on them?"),
            (count, Some(_)) => format!("Delete {count} of these, then {stop}?"),
        };
        if !self.confirmation.ask(&question).await? {
            bail!("nothing was changed; pass --yes to go ahead without asking");
        }
        Ok(())
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let allowed = Duration::from_secs(1)..=Duration::from_hours(24);
    let parsed = humantime::parse_duration(text).ok().filter(|it| allowed.contains(it));
    parsed.ok_or("give a duration from 1s to 24h, such as 90s or 10m")
}
