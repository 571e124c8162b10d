//! The differential test: what two operators make of the same manifests.

mod cases;
mod diff;
mod extras;
mod known;
mod normal;
mod play;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

pub(crate) use self::cases::Case;
use self::diff::Difference;
use self::known::Known;
use self::play::Snapshots;
pub(crate) use self::play::play;
use crate::contender::Contender;
use crate::trial::{self, OwnProgram, Work, existing};

/// Those that are off by default, and that Kubernetes 1.34 allows.
const GATES: &str = "RayCronJob=true,RayClusterMTLS=true,RayClusterNetworkPolicy=true,GCSFaultToleranceEmbeddedStorage=true,RayClusterHistoryServer=true";

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    own: OwnProgram,
    /// The peer operator's binary
    #[arg(long, value_parser = existing)]
    peer: PathBuf,
    /// A folder of YAML files. Each file with a ray.io object gets a namespace
    #[arg(value_parser = existing)]
    manifests: PathBuf,
    /// A folder of CRDs to install beside Rayward's, such as cert-manager's
    #[arg(long, value_parser = existing)]
    crds: Option<PathBuf>,
    /// The feature gates of both
    #[arg(long, default_value = GATES)]
    feature_gates: String,
    /// Another flag for both, such as --flag=--batch-scheduler=yunikorn
    #[arg(long, allow_hyphen_values = true)]
    flag: Vec<String>,
    /// Another flag for the peer alone
    #[arg(long, allow_hyphen_values = true)]
    peer_flag: Vec<String>,
    /// Write what each made into this folder, as it was compared
    #[arg(long)]
    keep: Option<PathBuf>,
}

/// Fails if anything differs that the table of differences does not explain.
pub(crate) async fn run(args: Args) -> Result<ExitCode> {
    let (cases, known) = (cases::read(&args.manifests)?, Known::all()?);
    let rayward = args.own.path()?;
    let mut flags = vec![
        // On a busy machine a peer may lose its Lease, and exit.
        "--enable-leader-election=false".to_owned(),
        "--reconcile-concurrency=10".to_owned(),
        format!("--feature-gates={}", args.feature_gates),
    ];
    flags.extend(args.flag);
    let snapshots = async |name: &str, contender| -> Result<Snapshots> {
        eprintln!("Running {name} on {} files", cases.len());
        let snapshots =
            trial::run(args.crds.as_deref(), &contender, Work::Play(cases.clone())).await?;
        if let Some(folder) = &args.keep {
            std::fs::create_dir_all(folder)?;
            std::fs::write(
                folder.join(format!("{name}.json")),
                serde_json::to_vec_pretty(&snapshots)?,
            )?;
        }
        Ok(snapshots)
    };
    let peer = Contender::new(&args.peer, flags.iter().chain(&args.peer_flag));
    let peers = snapshots("peer", peer).await?;
    let ours = snapshots("rayward", Contender::new(&rayward, &flags)).await?;

    let (mut explained, mut unexplained) =
        (BTreeMap::<&str, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for difference in diff::between(&peers, &ours) {
        match known.iter().find(|it| it.explains(&difference)) {
            Some(known) => *explained.entry(&known.row).or_default() += 1,
            None => unexplained.entry(difference.field.clone()).or_default().push(difference),
        }
    }
    let objects: usize = ours.values().map(BTreeMap::len).sum();
    println!("Compared {objects} objects from {} files, running and finished.", cases.len());
    for (row, count) in explained {
        println!("{count:>6} by the row \"{row}\"");
    }
    for (field, all) in &unexplained {
        let Difference { place, peers, ours, .. } = &all[0];
        println!(
            "\n{field} differs {} times, as in {place}\n  peer:    {peers}\n  Rayward: {ours}",
            all.len()
        );
    }
    println!("\nFields that differ with no row in docs/differences.md: {}", unexplained.len());
    Ok(if unexplained.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
