//! The benchmark: each piece of work, for each operator in turn, several times over.

mod chart;
mod debts;
mod fleet;
mod jobs;
mod measure;
mod neighbours;
mod objects;
mod redis;
mod report;
mod tally;
mod waits;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use self::measure::{Figures, Measure};
use self::report::{Entrant, Results, Sample};
use crate::contender::Contender;
use crate::site::Site;
use crate::trial::{self, OwnProgram, Work, existing};

const TUNED: [&str; 3] = ["--reconcile-concurrency=10", "--qps=1000", "--burst=2000"];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    own: OwnProgram,
    /// The peer operator's binary. Without one, Rayward and the floor are measured alone
    #[arg(long, value_parser = existing)]
    peer: Option<PathBuf>,
    /// How often to run each trial. The median counts
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// The work to do [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Scenario>,
    /// Leave out this work
    #[arg(long, value_delimiter = ',')]
    skip: Vec<Scenario>,
    /// A few objects and seconds, which shows only that the benchmark runs
    #[arg(long)]
    tiny: bool,
    /// The folder for performance.json and performance.svg
    #[arg(long, default_value = "target/bench")]
    output: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Scenario {
    /// Run a job, start a service, add a worker and replace a head, on real Ray
    Waits,
    /// Make 1,000 clusters, and restart the operator
    Fleet,
    /// Leave 1,000 clusters at rest for five minutes
    Rest,
    /// Make a small cluster while another grows to 2,000 workers
    Fairness,
    /// Finish 500 jobs, a tenth of whose dashboards hang
    Jobs,
    /// Delete 10 fault-tolerant clusters of real Ray
    Redis,
    /// Delete 100 and then 1,000 fault-tolerant clusters, and tell the operator to exit
    Debts,
    /// Add 20,000 objects that have nothing to do with Ray
    Bystanders,
    /// Make 10,000 clusters, and scrape the metrics
    Large,
}

/// What one trial does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Load {
    Waits { is_brief: bool },
    WaitsFloor { is_brief: bool },
    Fleet { clusters: u32 },
    Floor { clusters: u32 },
    Rest { clusters: u32, period: Duration },
    Fairness { workers: u32 },
    Jobs { jobs: u32 },
    Redis { clusters: u32 },
    Debts { clusters: u32, measures: [Measure; 2] },
    Exit { clusters: u32 },
    Bystanders { objects: u32 },
    Large { clusters: u32 },
}

impl Scenario {
    /// Work whose target does not name the peer is done by Rayward alone.
    fn trials(self, tiny: bool) -> Vec<(Entrant, Load)> {
        let size = |full, small| if tiny { small } else { full };
        let clusters = size(1_000, 3);
        let for_all = |load| {
            [Entrant::Rayward, Entrant::Peer, Entrant::TunedPeer].map(|it| (it, load)).to_vec()
        };
        let alone = |load| vec![(Entrant::Rayward, load)];
        match self {
            // Tuning the peer changes nothing for one object.
            Self::Waits => vec![
                (Entrant::Rayward, Load::Waits { is_brief: tiny }),
                (Entrant::Peer, Load::Waits { is_brief: tiny }),
                (Entrant::Floor, Load::WaitsFloor { is_brief: tiny }),
            ],
            Self::Fleet => [
                for_all(Load::Fleet { clusters }),
                vec![(Entrant::Floor, Load::Floor { clusters })],
            ]
            .concat(),
            Self::Rest => {
                alone(Load::Rest { clusters, period: Duration::from_secs(size(300, 1).into()) })
            }
            Self::Fairness => for_all(Load::Fairness { workers: size(2_000, 10) }),
            Self::Jobs => for_all(Load::Jobs { jobs: size(500, 3) }),
            Self::Redis => for_all(Load::Redis { clusters: size(10, 1) }),
            Self::Debts => [
                Load::Debts {
                    clusters: size(100, 1),
                    measures: [Measure::FewDebtsCpu, Measure::FewDebtsServerCpu],
                },
                Load::Debts {
                    clusters,
                    measures: [Measure::ManyDebtsCpu, Measure::ManyDebtsServerCpu],
                },
                Load::Exit { clusters },
            ]
            .map(alone)
            .concat(),
            Self::Bystanders => alone(Load::Bystanders { objects: size(20_000, 9) }),
            Self::Large => alone(Load::Large { clusters: size(10_000, 6) }),
        }
    }
}

impl Load {
    pub(crate) fn needs_real_ray(self) -> bool {
        matches!(self, Self::Redis { .. } | Self::Waits { .. } | Self::WaitsFloor { .. })
    }

    pub(crate) async fn measure(self, site: &Site, contender: &Contender) -> Result<Figures> {
        match self {
            Self::Waits { is_brief } => waits::measure(site, contender, is_brief).await,
            Self::WaitsFloor { is_brief } => waits::floor(site, is_brief).await,
            Self::Fleet { clusters } => fleet::make_and_restart(site, contender, clusters).await,
            Self::Floor { clusters } => fleet::floor(site, clusters).await,
            Self::Rest { clusters, period } => fleet::rest(site, contender, clusters, period).await,
            Self::Large { clusters } => fleet::large(site, contender, clusters).await,
            Self::Fairness { workers } => neighbours::fairness(site, contender, workers).await,
            Self::Bystanders { objects } => neighbours::bystanders(site, contender, objects).await,
            Self::Jobs { jobs } => jobs::finish(site, contender, jobs).await,
            Self::Debts { clusters, measures } => {
                debts::pay(site, contender, clusters, measures).await
            }
            Self::Exit { clusters } => debts::exit(site, contender, clusters).await,
            Self::Redis { clusters } => redis::delete(site, contender, clusters).await,
        }
    }
}

/// A missed target is a result, not a failure.
pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let rayward = args.own.path()?;
    let is_chosen = |it: &&Scenario| {
        (args.only.is_empty() || args.only.contains(it)) && !args.skip.contains(it)
    };
    let chosen = Scenario::value_variants().iter().filter(is_chosen);
    let trials: Vec<_> = chosen.flat_map(|it| it.trials(args.tiny)).collect();
    std::fs::create_dir_all(&args.output)?;
    // A trial has no network from which to fetch it.
    rayward_sandbox::redis_programs().await?;
    let mut report = Results::new(Vec::new());
    // Runs are the outer loop, so that a slow spell of the machine falls on every entrant.
    for run in 1..=args.runs.get() {
        for &(entrant, load) in &trials {
            let contender = match (entrant, &args.peer) {
                (Entrant::Rayward | Entrant::Floor, _) => Contender::new(&rayward, [""; 0]),
                (Entrant::Peer, Some(peer)) => Contender::new(peer, [""; 0]),
                (Entrant::TunedPeer, Some(peer)) => Contender::new(peer, TUNED),
                (_, None) => continue,
            };
            let figures = trial::run(None, &contender, Work::Measure(load)).await?;
            eprintln!("Run {run}, {entrant:?}, {load:?}: {figures:.3?}");
            report = report.with(Sample { run, entrant, load, figures });
            // After each trial, since the whole takes hours.
            std::fs::write(
                args.output.join("performance.json"),
                serde_json::to_string_pretty(&report)? + "\n",
            )?;
            std::fs::write(args.output.join("performance.svg"), chart::draw(&report.rows))?;
        }
    }
    print!("{}", report.table());
    Ok(ExitCode::SUCCESS)
}
