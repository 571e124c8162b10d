//! Small wrappers around the kernel's namespaces and mounts.

use std::{
    fs::{self, File},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::ExitStatus,
    thread,
};

use anyhow::{Context, Result, anyhow};
use nix::{
    mount::{MsFlags, mount},
    sched::{CloneFlags, setns, unshare},
    sys::statvfs::{FsFlags, statvfs},
    unistd::{Pid, getegid, geteuid},
};

pub(crate) fn pid(id: u32) -> Pid {
    Pid::from_raw(id.cast_signed())
}

/// The exit code as a shell or a container runtime reports it.
pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)
}

/// Runs `work` on a new thread. Namespaces belong to threads, so those that it enters stay with it and its children.
pub(crate) fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let runtime = tokio::runtime::Handle::try_current().ok();
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let _context = runtime.as_ref().map(tokio::runtime::Handle::enter);
            work()
        });
        worker.join().unwrap_or_else(|_| Err(anyhow!("a thread panicked")))
    })
}

/// Becomes root of a new user namespace, unless root already. The process must have one thread.
pub(crate) fn become_root() -> Result<()> {
    let (user, group) = (geteuid(), getegid());
    if !user.is_root() {
        unshare(CloneFlags::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("0 {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("0 {group} 1"))?;
    }
    Ok(())
}

/// Enters a new mount namespace, from which no mount spreads to the old one.
pub(crate) fn unshare_mounts() -> Result<()> {
    unshare(CloneFlags::CLONE_NEWNS)?;
    Ok(mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)?)
}

/// Joins the namespaces at `paths`. All are opened first, because a mount namespace brings another `/proc`.
pub(crate) fn join(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let namespaces = paths.into_iter().map(File::open).collect::<Result<Vec<_>, _>>()?;
    Ok(namespaces.iter().try_for_each(|namespace| setns(namespace, CloneFlags::empty()))?)
}

/// Mounts a new file system of the kernel's own, such as `proc` or `tmpfs`.
pub(crate) fn mount_new(kind: &str, target: &Path, flags: MsFlags, options: &str) -> Result<()> {
    mount(
        Some(kind),
        target,
        Some(kind),
        flags | MsFlags::MS_NOSUID | MsFlags::MS_NODEV,
        Some(options),
    )
    .with_context(|| format!("could not mount {kind} on {}", target.display()))
}

pub(crate) fn bind(source: &Path, target: &Path) -> Result<()> {
    mount(Some(source), target, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)
        .with_context(|| format!("could not bind {} to {}", source.display(), target.display()))
}

pub(crate) fn make_read_only(target: &Path) -> Result<()> {
    // A user namespace may not drop these from a mount that it inherited.
    const LOCKED: [(FsFlags, MsFlags); 3] = [
        (FsFlags::ST_NOSUID, MsFlags::MS_NOSUID),
        (FsFlags::ST_NODEV, MsFlags::MS_NODEV),
        (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC),
    ];
    let present = statvfs(target)?.flags();
    let kept: MsFlags = LOCKED
        .into_iter()
        .filter(|(flag, _)| present.contains(*flag))
        .map(|(_, flag)| flag)
        .collect();
    let flags = MsFlags::MS_REMOUNT | MsFlags::MS_BIND | MsFlags::MS_RDONLY | kept;
    mount(None::<&str>, target, None::<&str>, flags, None::<&str>)
        .with_context(|| format!("could not make {} read-only", target.display()))
}
