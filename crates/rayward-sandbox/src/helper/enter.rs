//! Runs a command on the node or in a running container, and stands in for it towards the caller.

use std::{
    collections::BTreeMap, env, ffi::OsString, fs, os::unix::process::CommandExt, path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result};
use nix::sys::{
    prctl::set_pdeathsig,
    signal::{SigSet, Signal, kill},
};
use serde::{Deserialize, Serialize};

use crate::{namespaces, state::StateDir};

#[derive(Serialize, Deserialize)]
pub(crate) enum Place {
    Node,
    /// The container that the [`Process`] in this file describes.
    Container(PathBuf),
}

/// What it takes to run another command beside a container's own.
#[derive(Serialize, Deserialize)]
pub(crate) struct Process {
    /// As the sandbox's PID namespace numbers it.
    pub(crate) pid: u32,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) working_dir: PathBuf,
}

pub(super) fn enter(sandbox: Option<&StateDir>, place: &Place, argv: &[OsString]) -> Result<i32> {
    let (program, arguments) = argv.split_first().context("there is no command to run")?;
    let mut command = Command::new(program);
    command.args(arguments);
    match place {
        Place::Node => {
            // Joining a mount namespace moves a process to its root.
            command.current_dir(env::current_dir()?);
            sandbox.map(join_sandbox).transpose()?;
        }
        Place::Container(file) => {
            let process: Process =
                serde_json::from_slice(&fs::read(file).context("the container has ended")?)?;
            sandbox.map(join_sandbox).transpose()?;
            join(process.pid, &["net", "uts", "ipc", "pid", "mnt"])
                .context("could not enter the container")?;
            command.env_clear().envs(process.env).current_dir(process.working_dir);
        }
    }
    stand_in_for(command).with_context(|| format!("could not run {}", program.display()))
}

fn join_sandbox(state: &StateDir) -> Result<()> {
    // A program on the node is inside already, where the sandbox's first process has the number 1.
    let first = fs::read("/proc/1/cmdline").unwrap_or_default();
    if String::from_utf8_lossy(&first).contains(&*state.path().to_string_lossy()) {
        return Ok(());
    }
    let init = fs::read_to_string(state.init_pid()).context("the sandbox has ended")?.parse()?;
    let has_own_users =
        fs::read_link(format!("/proc/{init}/ns/user"))? != fs::read_link("/proc/self/ns/user")?;
    let kinds: &[&str] =
        if has_own_users { &["user", "net", "pid", "mnt"] } else { &["net", "pid", "mnt"] };
    join(init, kinds).context("could not enter the sandbox")
}

fn join(pid: u32, kinds: &[&str]) -> Result<()> {
    namespaces::join(kinds.iter().map(|kind| format!("/proc/{pid}/ns/{kind}")))
}

/// Only children are born into a joined PID namespace, so this process stays to pass on signals and the exit code.
fn stand_in_for(mut command: Command) -> Result<i32> {
    use Signal::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};

    let signals = SigSet::from_iter([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM]);
    signals.thread_block()?;
    #[expect(unsafe_code, reason = "only the child can ask to die with its parent")]
    // SAFETY: The closure makes two system calls and allocates nothing, so it is safe between fork and exec.
    unsafe {
        command
            .pre_exec(move || Ok(set_pdeathsig(SIGKILL).and_then(|()| signals.thread_unblock())?));
    }
    let mut child = command.spawn()?;
    loop {
        match signals.wait()? {
            signal @ (SIGHUP | SIGTERM) => kill(namespaces::pid(child.id()), signal)?,
            // A terminal sends SIGINT and SIGQUIT to the child as well.
            _ => {
                if let Some(status) = child.try_wait()? {
                    return Ok(namespaces::exit_code(status));
                }
            }
        }
    }
}
