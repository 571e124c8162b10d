//! The two processes that see to it that a sandbox dies whole.

use std::{fs, io, path::Path, process, process::Stdio, thread};

use anyhow::{Context, Result};
use nix::{
    errno::Errno,
    mount::MsFlags,
    sched::{CloneFlags, unshare},
    sys::{
        signal::{SigSet, Signal},
        wait::wait,
    },
};

use super::Role;
use crate::{namespaces, prerequisites::NAMESPACE_REMEDY, state::StateDir, supervisor::Settings};

/// Stays outside the sandbox's PID and mount namespaces, to outlive it and remove its files.
pub(super) fn keep(state: &StateDir, settings: Settings) -> Result<()> {
    let outcome = run_init(state, settings);
    let removed = fs::remove_dir_all(state.path());
    outcome.and(removed.with_context(|| format!("could not remove {}", state.path().display())))
}

fn run_init(state: &StateDir, settings: Settings) -> Result<()> {
    namespaces::become_root().context(NAMESPACE_REMEDY)?;
    unshare(CloneFlags::CLONE_NEWPID).context(NAMESPACE_REMEDY)?;
    let mut init = Role::Init(state.clone(), settings).command_from_helper()?.spawn()?;
    // A signal meant for the caller's whole session must not cost the cleanup.
    SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]).thread_block()?;
    fs::write(state.init_pid(), init.id().to_string())?;
    init.wait()?;
    Ok(())
}

/// Is PID 1 until the lifeline closes or the supervisor ends.
pub(super) fn init(state: StateDir, settings: Settings) -> Result<()> {
    isolate().context(NAMESPACE_REMEDY)?;
    let supervisor =
        Role::Supervisor(state, settings).command_from_helper()?.stdin(Stdio::null()).spawn()?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0);
    });
    loop {
        match wait() {
            Ok(status) if status.pid() == Some(namespaces::pid(supervisor.id())) => return Ok(()),
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

fn isolate() -> Result<()> {
    unshare(CloneFlags::CLONE_NEWNET)?;
    namespaces::unshare_mounts()?;
    namespaces::mount_new("proc", Path::new("/proc"), MsFlags::MS_NOEXEC, "")
}
