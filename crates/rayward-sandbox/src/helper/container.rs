//! Turns a new process, PID 1 of its own namespace, into a container.
//!
//! Its input is a socket. The [`Blueprint`] arrives there, which keeps secrets off the command line. The answer is
//! the reason why it could not start, or nothing, when the socket closes as the container's command takes over.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    io::{self, Write},
    os::{fd::AsFd, unix::net::UnixStream, unix::process::CommandExt},
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};
use nix::{
    sched::{CloneFlags, unshare},
    unistd::{sethostname, setsid},
};
use serde::{Deserialize, Serialize};

use super::rootfs;
use crate::namespaces;

/// The exit code that container runtimes report for a command that could not start.
pub(crate) const START_ERROR: i32 = 128;

#[derive(Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) argv: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) working_dir: PathBuf,
    pub(crate) hostname: String,
    /// The pod's network namespace.
    pub(crate) network: PathBuf,
    /// An empty folder, which becomes the container's writable root.
    pub(crate) root: PathBuf,
    /// A folder of the host that the container sees at the same path, beside the system's own.
    pub(crate) programs: Option<PathBuf>,
    /// By absolute path in the container. The order puts parents first.
    pub(crate) mounts: BTreeMap<PathBuf, Mount>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mount {
    pub(crate) source: PathBuf,
    pub(crate) read_only: bool,
}

pub(super) fn become_container() -> Result<i32> {
    let mut supervisor = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let Err(error) = start(&serde_json::from_str(&io::read_to_string(&supervisor)?)?);
    write!(supervisor, "{error:#}")?;
    Ok(START_ERROR)
}

fn start(blueprint: &Blueprint) -> Result<Infallible> {
    let (program, arguments) =
        blueprint.argv.split_first().context("the container has no command")?;
    setsid()?; // Keeps the caller's terminal, and `kill 0`, out of the container's reach.
    namespaces::join([&blueprint.network]).context("could not join the pod's network")?;
    unshare(CloneFlags::CLONE_NEWUTS | CloneFlags::CLONE_NEWIPC)?;
    sethostname(&blueprint.hostname)?;
    rootfs::enter(blueprint)?;
    let error = Command::new(program)
        .args(arguments)
        .env_clear()
        .envs(&blueprint.env)
        .current_dir(&blueprint.working_dir)
        .stdin(Stdio::null())
        .exec();
    Err(error).with_context(|| format!("could not run {program:?}"))
}
