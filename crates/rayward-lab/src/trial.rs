//! One piece of work for one operator, on a control plane of its own.
//!
//! The work runs on the sandbox's node, in a second copy of this program. There it reaches the API
//! server as the operator does, and the operator can reach nothing else.

use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use rayward_sandbox::{Node, Sandbox};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use crate::contender::Contender;
use crate::site::Site;
use crate::{bench, compare};

/// Where Rayward is.
#[derive(clap::Args)]
pub(crate) struct OwnProgram {
    /// Rayward's binary [default: the one beside this program]
    #[arg(long, value_parser = existing)]
    rayward: Option<PathBuf>,
}

impl OwnProgram {
    pub(crate) fn path(&self) -> Result<PathBuf> {
        let path =
            self.rayward.clone().unwrap_or(std::env::current_exe()?.with_file_name("rayward"));
        ensure!(
            path.exists(),
            "there is no {}; build the workspace, or pass --rayward",
            path.display()
        );
        Ok(path)
    }
}

pub(crate) fn existing(path: &str) -> std::io::Result<PathBuf> {
    Path::new(path).canonicalize()
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Work {
    Play(Vec<compare::Case>),
    Measure(bench::Load),
}

#[derive(Serialize, Deserialize)]
struct Order {
    contender: Contender,
    work: Work,
}

/// `crds` is a folder to install beside Rayward's CRDs.
pub(crate) async fn run<T: DeserializeOwned>(
    crds: Option<&Path>,
    contender: &Contender,
    work: Work,
) -> Result<T> {
    let own_crds = tempfile::tempdir()?;
    for file in rayward_api::crd_files() {
        std::fs::write(own_crds.path().join(file.name), file.yaml)?;
    }
    for entry in crds.map(std::fs::read_dir).transpose()?.into_iter().flatten() {
        let entry = entry?;
        std::fs::copy(entry.path(), own_crds.path().join(entry.file_name()))?;
    }
    let runs_pods = matches!(&work, Work::Measure(load) if load.needs_real_ray());
    let builder = Sandbox::builder(std::env::current_exe()?).crds(own_crds.path());
    let builder = if runs_pods { builder.node(Node::Process) } else { builder.stand_in_for_pods() };
    let sandbox = builder.start().await?;

    let mut command = sandbox.on_node(std::env::current_exe()?)?;
    let mut child = command.arg("trial").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let order = Order { contender: contender.clone(), work };
    child.stdin.take().context("no pipe")?.write_all(&serde_json::to_vec(&order)?).await?;
    let output = child.wait_with_output().await?;
    sandbox.stop().await;
    ensure!(output.status.success(), "the trial of {} failed", contender.program.display());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Reads an order from standard input, and prints what came of it.
pub(crate) async fn serve() -> Result<ExitCode> {
    let Order { contender, work } = serde_json::from_reader(std::io::stdin().lock())?;
    let site = Site::open().await?;
    let result = match work {
        Work::Play(cases) => {
            compare::play(&site, &contender, &cases).await.map(|it| serde_json::json!(it))
        }
        Work::Measure(load) => {
            load.measure(&site, &contender).await.map(|it| serde_json::json!(it))
        }
    };
    let result =
        result.inspect_err(|_| eprintln!("The operator's last words:\n{}", site.end_of_log()))?;
    println!("{result}");
    Ok(ExitCode::SUCCESS)
}
