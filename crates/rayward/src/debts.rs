//! `rayward debts`: what is still to be cleaned up, and a person's word on it.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::Secret;
use kube::api::ListParams;
use kube::{Api, Client};
use kube_lifecycle::{Book, ClusterArgs, Debt, Owed, Standing};
use rayward_operator::{DOMAIN, RedisKeys};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::tool::{self, Confirmation, Format, Output, Table, safe};

/// How long `pay` watches the operator at work.
const PAYMENT_WAIT: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rayward debts -A\n  rayward debts pay -n ray-system ml/training\n\n\
    Exits with 1 if a debt is held, failing or abandoned."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The operator's namespace, where the ledger is [default: the kubeconfig's]
    #[arg(short, long, global = true, value_name = "NAME")]
    namespace: Option<String>,
    /// Look for ledgers in every namespace
    #[arg(short = 'A', long, global = true, conflicts_with = "namespace")]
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
    /// Have the operator erase the keys of debts that are held
    Pay(Choice),
    /// Drop debts unpaid, leaving their keys in Redis
    Forgive(Choice),
}

#[derive(clap::Args)]
struct Choice {
    /// Each is a debt's name, or a deleted cluster as NAMESPACE/NAME
    #[arg(required = true, value_name = "DEBT")]
    debts: Vec<String>,
    #[command(flatten)]
    confirmation: Confirmation,
}

/// A debt, with the namespace of its ledger.
type Entry = (String, Debt<RedisKeys>);

struct Ledgers {
    client: Client,
    namespaces: BTreeSet<String>,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let client = args.cluster.connect(concat!("rayward/", env!("CARGO_PKG_VERSION"))).await?;
    let namespaces = match args.namespace {
        _ if args.all_namespaces => namespaces_with_debts(&client).await?,
        namespace => [namespace.unwrap_or_else(|| client.default_namespace().to_owned())].into(),
    };
    let ledgers = Ledgers { client, namespaces };
    let (entries, unreadable) = ledgers.read().await?;
    match args.action.unwrap_or(Action::List) {
        Action::List => {
            for problem in &unreadable {
                eprintln!("warning: {}", safe(problem));
            }
            show(&entries, args.output.format)?;
            let needs_a_person = |(_, debt): &Entry| {
                matches!(debt.standing(), Standing::Held | Standing::Failing | Standing::Abandoned)
            };
            Ok(tool::exit_code(!unreadable.is_empty() || entries.iter().any(needs_a_person)))
        }
        Action::Pay(choice) => {
            pay(&ledgers, choose(&entries, &choice)?, choice.confirmation, args.output.format).await
        }
        Action::Forgive(choice) => {
            forgive(&ledgers, choose(&entries, &choice)?, choice.confirmation).await
        }
    }
}

async fn pay(
    ledgers: &Ledgers,
    chosen: Vec<Entry>,
    confirmation: Confirmation,
    format: Format,
) -> Result<ExitCode> {
    for (_, debt) in &chosen {
        let (name, standing) = (debt.name(), debt.standing());
        ensure!(
            standing != Standing::Abandoned,
            "{name} was abandoned and its credentials erased; use `rayward sweep` on its Redis"
        );
        ensure!(
            standing == Standing::Held || debt.is_due(),
            "{name} is {}; only a debt that is held or due can be paid on request",
            standing.as_str()
        );
    }
    eprint!("{}", table(&chosen));
    if !confirmation.ask("Erase these keys? Be sure that nothing uses them.").await? {
        bail!("nothing was changed; pass --yes to go ahead without asking");
    }
    for (namespace, debt) in &chosen {
        ledgers
            .book(namespace)?
            .approve(debt)
            .await
            .with_context(|| format!("cannot approve {}; run the command again", debt.name()))?;
    }
    let deadline = Instant::now() + PAYMENT_WAIT;
    loop {
        sleep(Duration::from_millis(500)).await;
        let mut left = ledgers.read().await?.0;
        left.retain(|(_, debt)| chosen.iter().any(|(_, it)| it.name() == debt.name()));
        let is_underway = left
            .iter()
            .any(|(_, debt)| matches!(debt.standing(), Standing::Due | Standing::Paying));
        if left.is_empty() && format == Format::Table {
            eprintln!("Paid.");
            return Ok(ExitCode::SUCCESS);
        }
        if !is_underway || Instant::now() > deadline {
            if is_underway {
                eprintln!(
                    "Not paid yet. The operator does the paying, so it must be running; without one, use `rayward sweep`."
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
) -> Result<ExitCode> {
    for (_, debt) in &chosen {
        let name = debt.name();
        ensure!(debt.standing() != Standing::Paying, "{name} is being paid; wait for that to end");
        if debt.standing() == Standing::Pending {
            eprintln!(
                "warning: while its cluster exists, {name} will be recorded again; annotate the cluster rayward.dev/redis-cleanup=keep instead"
            );
        } else if debt.has_begun() {
            eprintln!(
                "warning: some keys of {name} may be gone already, and a cluster that reuses the rest may not start"
            );
        }
    }
    eprint!("{}", table(&chosen));
    if !confirmation.ask("Drop these debts, and leave their keys in Redis?").await? {
        bail!("nothing was changed; pass --yes to go ahead without asking");
    }
    for (namespace, debt) in &chosen {
        ledgers
            .book(namespace)?
            .forgive(debt)
            .await
            .with_context(|| format!("cannot forgive {}; run the command again", debt.name()))?;
    }
    eprintln!("Forgiven.");
    Ok(ExitCode::SUCCESS)
}

/// A cluster's name also fits its living successor, whose debt is not the one meant.
fn choose(entries: &[Entry], choice: &Choice) -> Result<Vec<Entry>> {
    let fits = |debt: &Debt<RedisKeys>, wanted: &str| {
        debt.name() == wanted || (cluster(debt) == wanted && debt.standing() != Standing::Pending)
    };
    if let Some(unknown) =
        choice.debts.iter().find(|wanted| !entries.iter().any(|(_, debt)| fits(debt, wanted)))
    {
        bail!(
            "{} is neither a debt nor a deleted cluster that has one; `rayward debts -A` lists them",
            safe(unknown)
        );
    }
    Ok(entries
        .iter()
        .filter(|(_, debt)| choice.debts.iter().any(|wanted| fits(debt, wanted)))
        .cloned()
        .collect())
}

impl Ledgers {
    fn book(&self, namespace: &str) -> Result<Book<RedisKeys>> {
        Ok(Book::new(self.client.clone(), DOMAIN, namespace)?)
    }

    /// The debts that have not been closed, and what is wrong with the records that cannot be read.
    async fn read(&self) -> Result<(Vec<Entry>, Vec<String>)> {
        let (mut entries, mut unreadable) = (Vec::new(), Vec::new());
        for namespace in &self.namespaces {
            let records = self.book(namespace)?.list().await;
            for record in records.with_context(|| {
                format!("cannot list the Secrets in namespace {}", safe(namespace))
            })? {
                match record {
                    Ok(debt) if debt.standing() == Standing::Closed => {}
                    Ok(debt) => entries.push((namespace.clone(), debt)),
                    Err(problem) => unreadable.push(problem.to_string()),
                }
            }
        }
        entries.sort_by_key(|(_, debt)| (cluster(debt), debt.since()));
        Ok((entries, unreadable))
    }
}

async fn namespaces_with_debts(client: &Client) -> Result<BTreeSet<String>> {
    let params = ListParams::default().labels(&format!("{DOMAIN}/{}-debt", RedisKeys::LEDGER));
    let secrets = tokio::time::timeout(
        PAYMENT_WAIT,
        Api::<Secret>::all(client.clone()).list_metadata(&params),
    )
    .await;
    let secrets = secrets
        .context("the API server does not answer")?
        .context("cannot list Secrets everywhere; name the operator's namespace with -n")?;
    Ok(secrets.into_iter().filter_map(|secret| secret.metadata.namespace).collect())
}

fn show(entries: &[Entry], format: Format) -> Result<()> {
    let describe = |(ledger, debt): &Entry| {
        let (owner, storage) = (debt.owner(), debt.owed().map(|keys| &keys.0));
        json!({
            "name": debt.name(),
            "ledgerNamespace": ledger,
            "cluster": {"namespace": owner.namespace, "name": owner.name, "uid": owner.uid},
            "standing": debt.standing(),
            "since": debt.since(),
            "summary": debt.summary(),
            "address": storage.map(|it| it.address.to_string()),
            "storageNamespace": storage.map(|it| &it.storage_namespace),
            "note": debt.note(),
        })
    };
    match format {
        Format::Json => {
            tool::print_json(&json!({"debts": entries.iter().map(describe).collect::<Vec<_>>()}))
        }
        Format::Table if entries.is_empty() => tool::print(
            "No debts found. The ledger is in the operator's namespace; -A looks everywhere.\n",
        ),
        Format::Table => tool::print(table(entries)),
    }
}

fn table(entries: &[Entry]) -> Table<6> {
    let mut table = Table::new(["CLUSTER", "STANDING", "SINCE", "KEYS", "DEBT", "NOTE"]);
    for (_, debt) in entries {
        let (since, note) = (format!("{:.0}", debt.since()), debt.note().unwrap_or_default());
        table.row([
            &cluster(debt),
            debt.standing().as_str(),
            &since,
            debt.summary(),
            debt.name(),
            note,
        ]);
    }
    table
}

fn cluster(debt: &Debt<RedisKeys>) -> String {
    format!("{}/{}", debt.owner().namespace.as_deref().unwrap_or_default(), debt.owner().name)
}
