//! A container's file system: a private folder, into which the host's system folders are bound read-only.
//!
//! An overlay would be simpler, but a user namespace may not lay one over folders that have mounts beneath them.

use std::{
    fs::{self, File},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use nix::{
    mount::{MntFlags, MsFlags, umount2},
    unistd::{chdir, pivot_root},
};

use super::container::Blueprint;
use crate::namespaces::{bind, make_read_only, mount_new, unshare_mounts};

const SYSTEM: [&str; 7] = ["/bin", "/etc", "/lib", "/lib64", "/nix", "/sbin", "/usr"];
const DEVICES: [&str; 6] =
    ["/dev/full", "/dev/null", "/dev/random", "/dev/tty", "/dev/urandom", "/dev/zero"];
const LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// Builds the file system in a new mount namespace, and makes it this process's root.
pub(super) fn enter(blueprint: &Blueprint) -> Result<()> {
    let root = Root(&blueprint.root);
    unshare_mounts()?;
    bind(root.0, root.0)?; // `pivot_root` wants a mount point.

    let programs = blueprint
        .programs
        .as_deref()
        .filter(|path| !SYSTEM.iter().any(|system| path.starts_with(system)));
    let mut reserved: Vec<&Path> = blueprint.mounts.keys().map(PathBuf::as_path).collect();
    reserved.extend(Some(blueprint.working_dir.as_path()).filter(|path| !path.exists()));
    for folder in SYSTEM.into_iter().map(Path::new).chain(programs).filter(|folder| folder.exists())
    {
        root.show_host(folder, &reserved)?;
    }
    root.add_kernel_files()?;

    for (target, mount) in &blueprint.mounts {
        root.attach(&mount.source, target)?;
    }
    fs::create_dir_all(root.inside(&blueprint.working_dir))
        .context("could not make the working directory")?;
    // Only now, because a mount point may have to be made inside another volume.
    for (target, _) in blueprint.mounts.iter().filter(|(_, mount)| mount.read_only) {
        make_read_only(&root.inside(target))?;
    }

    chdir(root.0)?;
    pivot_root(".", ".").context("could not change the root")?;
    Ok(umount2(".", MntFlags::MNT_DETACH)?)
}

struct Root<'a>(&'a Path);

impl Root<'_> {
    fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        self.0.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Shows a host path at the same place, leaving room for the `reserved` paths to be made.
    fn show_host(&self, path: &Path, reserved: &[&Path]) -> Result<()> {
        if reserved.contains(&path) {
            Ok(())
        } else if reserved.iter().any(|reserved| reserved.starts_with(path)) {
            // The host's folder must not be written to, so a private one takes its entries one by one.
            fs::create_dir_all(self.inside(path))?;
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.into_iter().try_for_each(|entry| self.show_host(&entry.path(), reserved))
        } else if path.is_symlink() {
            Ok(symlink(fs::read_link(path)?, self.inside(path))?)
        } else {
            self.attach(path, path)?;
            make_read_only(&self.inside(path))
        }
    }

    fn attach(&self, source: &Path, target: &Path) -> Result<()> {
        let point = self.inside(target);
        let make_point = || {
            if source.is_dir() {
                fs::create_dir_all(&point)
            } else if point.exists() {
                Ok(())
            } else {
                fs::create_dir_all(point.parent().unwrap_or(self.0))?;
                File::create(&point).map(drop)
            }
        };
        make_point()
            .with_context(|| format!("could not make the mount point {}", target.display()))?;
        bind(source, &point)
    }

    fn add_kernel_files(&self) -> Result<()> {
        for folder in ["/dev", "/proc", "/run", "/sys", "/tmp", "/var/tmp"] {
            fs::create_dir_all(self.inside(folder))?;
        }
        fs::set_permissions(self.inside("/tmp"), fs::Permissions::from_mode(0o1777))?;
        for device in DEVICES.into_iter().map(Path::new).filter(|device| device.exists()) {
            self.attach(device, device)?;
        }
        for (link, target) in LINKS {
            symlink(target, self.inside(link))?;
        }

        // Neither offers a way to change the host's settings, and a fresh sysfs has no cgroups mounted in it.
        mount_new("sysfs", &self.inside("/sys"), MsFlags::MS_NOEXEC | MsFlags::MS_RDONLY, "")?;
        mount_new("proc", &self.inside("/proc"), MsFlags::MS_NOEXEC, "")?;
        let settings = self.inside("/proc/sys");
        bind(&settings, &settings)?;
        make_read_only(&settings)
    }
}
