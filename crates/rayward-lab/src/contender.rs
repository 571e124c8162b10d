//! An operator's process, and what it has used.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tokio::process::{Child, Command};

use crate::site::Site;

/// Linux counts CPU time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Contender {
    pub(crate) program: PathBuf,
    pub(crate) flags: Vec<String>,
}

/// Dropping it sends SIGKILL.
pub(crate) struct Running(Child);

impl Contender {
    pub(crate) fn new(program: &Path, flags: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            program: program.to_owned(),
            flags: flags.into_iter().map(|it| it.to_string()).collect(),
        }
    }

    pub(crate) fn start(&self, site: &Site) -> Result<Running> {
        let log = File::options().create(true).append(true).open(site.operator_log())?;
        let mut command = Command::new(&self.program);
        // A trial runs on the node, which reaches Ray directly, as an operator's pod does.
        command.arg("--use-kubernetes-proxy=false");
        // KubeRay's chart turns the metrics on.
        command.args(["--leader-election-namespace=default", "--enable-metrics"]).args(&self.flags);
        let child = command.stdout(log.try_clone()?).stderr(log).kill_on_drop(true).spawn();
        child.map(Running).with_context(|| format!("cannot run {}", self.program.display()))
    }
}

impl Running {
    /// Fails if it has ended.
    pub(crate) fn check(&mut self) -> Result<()> {
        let status = self.0.try_wait()?;
        ensure!(status.is_none(), "the operator has ended: {status:?}");
        Ok(())
    }

    pub(crate) async fn stop(mut self) -> Result<()> {
        rayward_sandbox::terminate(&self.0)?;
        Ok(self.0.wait().await.map(drop)?)
    }

    /// User and system time of all its threads.
    pub(crate) fn cpu(&self) -> Result<Duration> {
        let stat = self.read("stat")?;
        let (_, after_name) = stat.rsplit_once(") ").context("stat has no name")?;
        let ticks = after_name.split(' ').skip(11).take(2).map(str::parse::<u32>);
        Ok(TICK * ticks.sum::<Result<u32, _>>()?)
    }

    /// The most that it has had resident, in MiB, pages of its own program included.
    pub(crate) fn peak_memory(&self) -> Result<f64> {
        let status = self.read("status")?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        Ok(line.context("status has no VmHWM")?.trim_end_matches("kB").trim().parse::<f64>()?
            / 1024.0)
    }

    fn read(&self, file: &str) -> Result<String> {
        let id = self.0.id().context("the operator has ended")?;
        Ok(fs::read_to_string(format!("/proc/{id}/{file}"))?)
    }
}
