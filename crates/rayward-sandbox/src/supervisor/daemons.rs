//! Programs and tasks that must run for as long as the sandbox does.

use std::{
    convert::Infallible,
    ffi::OsStr,
    fs::{self, File},
    path::Path,
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio::{process::Command, task::JoinSet, time};

use crate::{prerequisites, state::StateDir};

/// Generous, because several sandboxes may be starting on a busy machine.
const START_TIMEOUT: Duration = Duration::from_mins(3);

pub(crate) struct Daemons {
    state: StateDir,
    tasks: JoinSet<Result<Infallible>>,
}

impl Daemons {
    pub(super) fn new(state: StateDir) -> Self {
        Self { state, tasks: JoinSet::new() }
    }

    pub(crate) fn spawn_task(
        &mut self,
        task: impl Future<Output = Result<Infallible>> + Send + 'static,
    ) {
        self.tasks.spawn(task);
    }

    pub(super) fn spawn_program(
        &mut self,
        bin: &Path,
        name: &'static str,
        arguments: &[&str],
    ) -> Result<()> {
        let log = self.state.log(name);
        let output = File::create(&log)?;
        let mut child = tool(bin.join(name))
            .args(arguments)
            // With Go's default, the API server spends much of its start on collecting garbage.
            .env("GOGC", "400")
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()
            .with_context(|| {
                format!("could not run {name}; remove {} to have it installed anew", bin.display())
            })?;
        self.spawn_task(async move {
            let status = child.wait().await?;
            bail!("{name} ended ({status}). Its log ends:\n{}", tail(&fs::read(log)?))
        });
        Ok(())
    }

    /// Polls until `program` passes `check`, and gives up as soon as any daemon fails.
    pub(super) async fn until_ready<T, E>(
        &mut self,
        program: &str,
        check: impl AsyncFn() -> Result<T, E>,
    ) -> Result<()> {
        let log = self.state.log(program);
        let poll = async {
            while check().await.is_err() {
                time::sleep(Duration::from_millis(50)).await;
            }
        };
        tokio::select! {
            () = poll => Ok(()),
            failure = self.first_failure() => Err(failure),
            () = time::sleep(START_TIMEOUT) => {
                bail!("{program} was not ready after {START_TIMEOUT:?}. Its log ends:\n{}", tail(&fs::read(log)?))
            }
        }
    }

    pub(super) async fn first_failure(&mut self) -> anyhow::Error {
        match self.tasks.join_next().await {
            Some(Ok(Err(failure))) => failure,
            Some(Err(panic)) => anyhow!(panic),
            None => std::future::pending().await,
        }
    }
}

/// A command that none of the caller's environment, such as a proxy or a kubeconfig, can sway.
pub(crate) fn tool(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", prerequisites::search_path()).stdin(Stdio::null());
    command
}

/// Runs a command to its end. If it fails, the error holds the last of what it said.
pub(crate) async fn run(command: &mut Command) -> Result<()> {
    let name = Path::new(command.as_std().get_program())
        .file_name()
        .unwrap_or_default()
        .display()
        .to_string();
    let output = command
        .kill_on_drop(true)
        .output()
        .await
        .with_context(|| format!("could not run {name}"))?;
    ensure!(
        output.status.success(),
        "{name} failed ({}):\n{}",
        output.status,
        tail(&[output.stdout, output.stderr].concat())
    );
    Ok(())
}

fn tail(log: &[u8]) -> String {
    String::from_utf8_lossy(last_lines(log, 15)).trim_end().to_owned()
}

pub(crate) fn last_lines(text: &[u8], count: usize) -> &[u8] {
    let length: usize =
        text.split_inclusive(|&byte| byte == b'\n').rev().take(count).map(<[u8]>::len).sum();
    &text[text.len() - length..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_lines_count_an_unfinished_one() {
        assert_eq!(last_lines(b"a\nb\nc\n", 2), b"b\nc\n");
        assert_eq!(last_lines(b"a\nb\nc", 2), b"b\nc");
        assert_eq!(last_lines(b"a\n", 5), b"a\n");
        assert_eq!(last_lines(b"a\n", 0), b"");
    }
}
