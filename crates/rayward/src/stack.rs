//! A sandbox with Rayward in it, for `rayward sandbox` and `rayward demo`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, anyhow};
use rayward_api::crd_files;
use rayward_sandbox::{Builder, Sandbox};
use tokio::process::Child;
use tokio::signal::unix::{SignalKind, signal};

use crate::progress::Progress;

/// The running binary, which serves as the sandbox's helper and as the operator.
pub(crate) fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find the path of this binary")
}

/// Starts a sandbox that has this binary's CRDs.
pub(crate) async fn start_sandbox(builder: Builder, progress: &Progress) -> Result<Sandbox> {
    let folder = tempfile::tempdir()
        .context("cannot make a temporary folder; set TMPDIR to a writable one")?;
    write_crds(folder.path())?;
    let progress = progress.clone();
    builder.crds(folder.path()).on_step(move |step| progress.step(step.to_string())).start().await
}

/// Writes the files of `deploy/crds` into a folder that exists.
fn write_crds(folder: &Path) -> Result<()> {
    for file in crd_files() {
        let path = folder.join(&file.name);
        fs::write(&path, &file.yaml).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Resolves on Ctrl-C or SIGTERM. From its first poll on, these no longer end the process by themselves.
pub(crate) async fn interrupted() -> Result<()> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

/// `rayward run` on a sandbox's node, as its administrator. Dropping it sends SIGKILL.
pub(crate) struct Operator {
    process: Child,
    pub(crate) log: PathBuf,
}

impl Operator {
    pub(crate) fn start(sandbox: &Sandbox) -> Result<Self> {
        let log = sandbox.log_folder().join("operator.log");
        let output = File::options().create(true).append(true).open(&log)?;
        let process = sandbox
            .on_node(this_program()?)?
            // It is the only one, and after a kill its successor need not wait for a Lease.
            .args(["run", "--enable-leader-election=false"])
            .arg("--use-kubernetes-proxy=false") // The node is inside the cluster's network.
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output)
            .process_group(0) // Ctrl-C is for this program, which decides when the operator goes.
            .spawn()
            .context("cannot start the operator")?;
        Ok(Self { process, log })
    }

    pub(crate) async fn kill(&mut self) -> Result<()> {
        self.process.kill().await.context("cannot kill the operator")
    }

    /// Waits until the operator ends of its own accord, and returns the end of its log, since the
    /// file is deleted with the sandbox.
    pub(crate) async fn failed(&mut self) -> anyhow::Error {
        let status = self
            .process
            .wait()
            .await
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<&str> = log.lines().collect();
        anyhow!(
            "the operator ended ({status}). Its log ends:\n{}",
            lines[lines.len().saturating_sub(15)..].join("\n")
        )
    }
}
