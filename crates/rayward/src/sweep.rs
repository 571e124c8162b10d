//! `rayward sweep`.

mod kubernetes;
mod report;
mod target;
mod verdict;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use kube::Client;
use kube_lifecycle::ClusterArgs;
use ray_client::redis::{Store, Target};

use self::report::{Action, Report};
pub(crate) use self::target::Login;
use self::verdict::{Finding, Named};
use crate::tool::{self, Confirmation, Format, Output};

/// A run of removals shares one look at Kubernetes for this long.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(2);
/// No delete is sent on a look that is older, as it can be after a slow scan.
const STALE_AFTER: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  rayward sweep redis.example.com:6379
  REDIS_PASSWORD=... rayward sweep rediss://redis.example.com:6380 --ca-file ca.crt --yes")]
pub(crate) struct Args {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    confirmation: Confirmation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    redis: target::Args,
}

pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let target = args.redis.target()?;
    let client = args.cluster.connect(concat!("rayward/", env!("CARGO_PKG_VERSION"))).await?;
    let mut store = Store::connect(&target).await?;
    let keys = store.storage_namespaces().await?;
    let sweep = Sweep { target, client, keys, named: args.named };
    let mut report = Report::new(sweep.look(&mut store).await?.findings, &sweep.named);

    let planned = report.count(Action::Remove);
    match args.output.format {
        Format::Table => tool::print(&report)?,
        Format::Json if planned > 0 && !args.confirmation.yes => eprint!("{report}"),
        Format::Json => {}
    }
    report.warn_of_unmatched(&sweep.named);
    let question = format!("Remove {planned} storage namespace(s)? This cannot be undone.");
    let mut outcome = Ok(());
    if planned > 0 && args.confirmation.ask(&question).await? {
        outcome = sweep.remove(&mut report).await;
    } else if planned > 0 {
        eprintln!("Nothing was removed. To go ahead, answer y or pass --yes.");
    }
    // After a failure too, so that it is known what has gone.
    if args.output.format == Format::Json {
        tool::print_json(&report.to_json())?;
    }
    outcome?;
    Ok(tool::exit_code(report.count(Action::Remove) + report.count(Action::Spared) > 0))
}

struct Sweep {
    target: Target,
    client: Client,
    /// The number of keys in each storage namespace.
    keys: BTreeMap<String, usize>,
    named: Named,
}

struct Look {
    findings: BTreeMap<String, Finding>,
    taken: Instant,
}

impl Sweep {
    /// Redis is read first. The other way round, a cluster made in between would look gone.
    async fn look(&self, store: &mut Store) -> Result<Look> {
        let markers = store.markers().await.context("cannot read the markers")?;
        let live = kubernetes::survey(&self.client).await?;
        let findings = verdict::judge(&self.keys, markers, &live, &self.named);
        Ok(Look { findings, taken: Instant::now() })
    }

    async fn remove(&self, report: &mut Report) -> Result<()> {
        // The answer may have taken long enough for Redis to hang up, or to fail over.
        let mut store = Store::connect(&self.target).await?;
        let mut look = self.look(&mut store).await?;
        for row in report.planned() {
            if look.taken.elapsed() > LOOK_AGAIN_AFTER {
                look = self.look(&mut store).await?;
            }
            let name = tool::safe(&row.name);
            // What was agreed to is what was shown, so any change spares the keys.
            if look.findings.get(&row.name) != Some(&row.finding) {
                eprintln!("Spared {name}: its clusters or markers have changed.");
                row.action = Action::Spared;
                continue;
            }
            let erasing = store.erase(&row.name, || look.taken.elapsed() < STALE_AFTER);
            let erased = erasing.await.with_context(|| format!("cannot erase {name}"))?;
            eprintln!("Removed {name}: {erased} key(s).");
            row.action = Action::Removed;
            for marker in &row.finding.markers {
                store.unmark(marker).await.with_context(|| format!("cannot unmark {name}"))?;
            }
        }
        Ok(())
    }
}
