//! `rayward debts`: what is still to be cleaned up, and the commands to pay or forgive it.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use kube_lifecycle::{ClusterArgs, Standing};
use rayward_tools::ledgers::{Entry, Ledgers, Listing, Typed};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::tool::{self, Confirmation, Format, Output, Table, safe};

/// How long `pay` watches the operator at work.
const PAYMENT_WAIT: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
#[command(
    mut_args(|flag| flag.global(true)),
    after_help = "Examples:\n  rayward debts -A\n  rayward debts pay -n ray-system ml/training\n\n\
    Exits with 1 if a debt is held, failing or abandoned. One that is retained is no problem."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The operator's namespace, where the ledger is [default: the kubeconfig's]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Look for ledgers in every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the debts (the default)
    List,
    /// Have the operator pay debts that are retained or held: erase their keys, or stop their jobs
    Pay(Choice),
    /// Drop debts unpaid, leaving their keys in Redis or their jobs running
    Forgive(Choice),
}

#[derive(clap::Args)]
struct Choice {
    /// Each is a debt's name, or a deleted RayCluster or RayJob as NAMESPACE/NAME
    #[arg(required = true, value_name = "DEBT")]
    debts: Vec<String>,
    #[command(flatten)]
    confirmation: Confirmation,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let client = tool::connect(&args.cluster).await?;
    let ledgers = if args.all_namespaces {
        Ledgers::everywhere(client).await?
    } else {
        let namespace = args.namespace.unwrap_or_else(|| client.default_namespace().to_owned());
        Ledgers { client, namespaces: [namespace].into() }
    };
    let Listing { entries, unreadable } = ledgers.read().await?;
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            for problem in &unreadable {
                eprintln!("warning: {}", safe(problem));
            }
            show(&entries, args.output.format)?;
            let needs_a_person = |debt: &Entry| {
                matches!(debt.standing, Standing::Held | Standing::Failing | Standing::Abandoned)
            };
            Ok(tool::exit_code(!unreadable.is_empty() || entries.iter().any(needs_a_person)))
        }
        Action::Pay(choice) => {
            pay(&ledgers, choose(&entries, &choice)?, choice.confirmation, args.output.format).await
        }
        Action::Forgive(choice) => {
            let chosen = choose(&entries, &choice)?;
            forgive(&ledgers, chosen, choice.confirmation, args.output.format).await
        }
    }
}

async fn pay(
    ledgers: &Ledgers,
    chosen: Vec<Entry>,
    confirmation: Confirmation,
    format: Format,
) -> Result<ExitCode> {
    for Entry { name, standing, is_due, debt, .. } in &chosen {
        let remedy = match debt {
            Typed::Keys(_) => "and its credentials erased; use `rayward sweep` on its Redis",
            Typed::Job(_) => "unpaid; use `ray job stop` on its cluster",
        };
        ensure!(*standing != Standing::Abandoned, "{name} was abandoned {remedy}");
        ensure!(
            matches!(standing, Standing::Retained | Standing::Held) || *is_due,
            "{name} is {}; only a debt that is retained, held or due can be paid on request",
            standing.as_str()
        );
    }
    eprint!("{}", table(&chosen));
    let what = in_words(
        &chosen,
        "Erase these keys",
        "Stop these jobs",
        "Erase these keys and stop these jobs",
    );
    if !confirmation.ask(&format!("{what}? Be sure that nothing uses them.")).await? {
        bail!("nothing was changed; pass --yes to go ahead without asking");
    }
    for debt in &chosen {
        let approved = ledgers.approve(debt).await;
        approved.with_context(|| format!("cannot approve {}; run the command again", debt.name))?;
    }
    let deadline = Instant::now() + PAYMENT_WAIT;
    loop {
        sleep(Duration::from_millis(500)).await;
        let mut left = ledgers.read().await?.entries;
        left.retain(|debt| chosen.iter().any(|it| it.name == debt.name));
        let is_underway =
            left.iter().any(|debt| matches!(debt.standing, Standing::Due | Standing::Paying));
        if left.is_empty() && format == Format::Table {
            eprintln!("Paid.");
            return Ok(ExitCode::SUCCESS);
        }
        if !is_underway || Instant::now() > deadline {
            if is_underway {
                let tool = in_words(
                    &left,
                    "`rayward sweep`",
                    "`ray job stop`",
                    "`rayward sweep` and `ray job stop`",
                );
                eprintln!(
                    "Not paid yet. The operator does the paying, so it must be running; without one, use {tool}."
                );
            }
            show(&left, format)?;
            return Ok(tool::exit_code(!left.is_empty()));
        }
    }
}

async fn forgive(
    ledgers: &Ledgers,
    chosen: Vec<Entry>,
    confirmation: Confirmation,
    format: Format,
) -> Result<ExitCode> {
    for Entry { name, standing, debt, .. } in &chosen {
        ensure!(*standing != Standing::Paying, "{name} is being paid; wait for that to end");
        match (debt, standing) {
            (Typed::Keys(_), Standing::Pending) => eprintln!(
                "warning: while its cluster exists, {name} will be recorded again; annotate the cluster rayward.dev/redis-cleanup=keep instead"
            ),
            (Typed::Job(_), Standing::Pending) => {
                eprintln!("warning: while its RayJob runs, {name} will be recorded again");
            }
            (Typed::Keys(debt), _) if debt.has_begun() => eprintln!(
                "warning: some keys of {name} may be gone already, so no head will start on the rest until `rayward sweep --storage-namespace` has removed it"
            ),
            _ => {}
        }
    }
    eprint!("{}", table(&chosen));
    let what = in_words(
        &chosen,
        "their keys in Redis",
        "their jobs running",
        "their keys and jobs as they are",
    );
    if !confirmation.ask(&format!("Drop these debts, and leave {what}?")).await? {
        bail!("nothing was changed; pass --yes to go ahead without asking");
    }
    for debt in &chosen {
        let forgiven = ledgers.forgive(debt).await;
        forgiven.with_context(|| format!("cannot forgive {}; run the command again", debt.name))?;
    }
    eprintln!("Forgiven.");
    if format == Format::Json {
        // As after `pay`: those of the chosen that are left.
        show(&[], format)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn in_words<'a>(debts: &[Entry], keys: &'a str, jobs: &'a str, both: &'a str) -> &'a str {
    match debts.iter().filter(|it| matches!(it.debt, Typed::Job(_))).count() {
        0 => keys,
        count if count == debts.len() => jobs,
        _ => both,
    }
}

/// Picks the debts that the user named. An owner's name skips pending debts, which are those of a
/// live object with the same name.
fn choose(entries: &[Entry], choice: &Choice) -> Result<Vec<Entry>> {
    let fits = |debt: &Entry, wanted: &str| {
        debt.name == wanted || (debt.owner == wanted && debt.standing != Standing::Pending)
    };
    if let Some(unknown) =
        choice.debts.iter().find(|wanted| !entries.iter().any(|debt| fits(debt, wanted)))
    {
        bail!(
            "{} is neither a debt nor a deleted cluster or job that has one; `rayward debts -A` lists them",
            safe(unknown)
        );
    }
    let is_chosen = |debt: &&Entry| choice.debts.iter().any(|wanted| fits(debt, wanted));
    Ok(entries.iter().filter(is_chosen).cloned().collect())
}

fn show(entries: &[Entry], format: Format) -> Result<()> {
    match format {
        Format::Json => tool::print_json(
            &json!({"debts": entries.iter().map(Entry::to_json).collect::<Vec<_>>()}),
        ),
        Format::Table if entries.is_empty() => tool::print(
            "No debts found. The ledger is in the operator's namespace; -A looks everywhere.\n",
        ),
        Format::Table => tool::print(table(entries)),
    }
}

fn table(entries: &[Entry]) -> Table<6> {
    let mut table = Table::new(["OWNER", "STANDING", "SINCE", "OWED", "DEBT", "NOTE"]);
    for debt in entries {
        let (since, note) =
            (format!("{:.0}", debt.since), debt.note.as_deref().unwrap_or_default());
        table.row([&debt.owner, debt.standing.as_str(), &since, &debt.summary, &debt.name, note]);
    }
    table
}
