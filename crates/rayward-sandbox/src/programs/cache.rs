//! Installs program sets on first use, and keeps them between runs.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::ErrorKind,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

use super::{ProgramSet, WRAPPERS};
use crate::{prerequisites::PYTHON_REMEDY, supervisor::daemons::run};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cache(pub(crate) PathBuf);

impl Cache {
    pub(crate) fn open() -> Result<Self> {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = variable("RAYWARD_CACHE_DIR")
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("rayward")))
            .or_else(|| Some(env::home_dir()?.join(".cache/rayward")))
            .context("there is no home folder to keep programs in: set RAYWARD_CACHE_DIR")?;
        fs::create_dir_all(&folder).with_context(|| {
            format!(
                "could not make {}: set RAYWARD_CACHE_DIR to a writable folder",
                folder.display()
            )
        })?;
        Ok(Self(folder.canonicalize()?))
    }

    pub(crate) fn prefix(&self, set: ProgramSet) -> PathBuf {
        self.0.join(set.folder())
    }

    pub(crate) fn bin(&self, set: ProgramSet) -> PathBuf {
        self.prefix(set).join("bin")
    }

    /// Written last, so that an interrupted install counts for nothing.
    fn receipt(&self, set: ProgramSet) -> PathBuf {
        self.prefix(set).join("receipt.json")
    }

    pub(crate) fn has(&self, set: ProgramSet) -> bool {
        let receipt = fs::read(self.receipt(set)).unwrap_or_default();
        // The installer's Python is a link to the host's, which may have gone since.
        let works = set != ProgramSet::Installer || self.bin(set).join("python").exists();
        works && serde_json::to_vec(&set.recipe()).is_ok_and(|recipe| recipe == receipt)
    }

    pub(crate) async fn install(&self, set: ProgramSet) -> Result<()> {
        let lock = self.lock().await?;
        for set in [ProgramSet::Installer, set] {
            if !self.has(set) {
                self.build(set, &lock).await?;
            }
        }
        Ok(())
    }

    async fn lock(&self) -> Result<File> {
        let path = self.0.join("install.lock");
        let lock =
            File::create(&path).with_context(|| format!("could not open {}", path.display()))?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                Err(TryLockError::Error(error)) => {
                    return Err(error).context("could not lock the cache");
                }
            }
        }
    }

    /// Builds in place, because installed programs have their prefix written into them.
    async fn build(&self, set: ProgramSet, lock: &File) -> Result<()> {
        let (prefix, recipe) = (self.prefix(set), set.recipe());
        match tokio::fs::remove_dir_all(&prefix).await {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("could not clear {}", prefix.display()));
            }
            _ => {}
        }

        // An installer shares the lock as its input, so one that outlives a killed caller still keeps others out.
        let python = |program: &Path| -> Result<Command> {
            let mut command = Command::new(program);
            command.arg("-I").stdin(lock.try_clone()?);
            Ok(command)
        };
        if recipe.conda.is_empty() {
            run(python(Path::new("python3"))?
                .args(["-c", "import sys; assert sys.version_info >= (3, 10), sys.version"]))
            .await
            .context(PYTHON_REMEDY)?;
            run(python(Path::new("python3"))?.args(["-m", "venv"]).arg(&prefix))
                .await
                .context(PYTHON_REMEDY)?;
        } else {
            let mut install = python(&self.bin(ProgramSet::Installer).join("python"))?;
            install
                .args(["-c", include_str!("install_conda.py")])
                .arg(&prefix)
                .arg(self.0.join("downloads"));
            run(install.args(&recipe.conda))
                .await
                .context("conda-forge did not supply the packages")?;
        }
        if !recipe.pypi.is_empty() {
            let mut install = python(&self.bin(set).join("python"))?;
            install.args([
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-input",
                "--only-binary=:all:",
                "--no-cache-dir",
            ]);
            run(install.args(&recipe.pypi)).await.context("PyPI did not supply the packages")?;
        }
        for (name, script) in &recipe.wrappers {
            let wrapper = prefix.join(WRAPPERS).join(name);
            fs::create_dir_all(prefix.join(WRAPPERS))?;
            fs::write(&wrapper, script)?;
            fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
        }
        Ok(fs::write(self.receipt(set), serde_json::to_vec(&recipe)?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_counts_as_installed_only_with_the_receipt_of_todays_recipe() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, set) = (Cache(folder.path().to_owned()), ProgramSet::Redis);
        fs::create_dir_all(cache.bin(set)).unwrap();
        assert!(!cache.has(set), "interrupted");

        fs::write(cache.receipt(set), r#"{"conda":["redis-server==7.0.0"]}"#).unwrap();
        assert!(!cache.has(set), "outdated");

        fs::write(cache.receipt(set), serde_json::to_vec(&set.recipe()).unwrap()).unwrap();
        assert!(cache.has(set));
    }
}
