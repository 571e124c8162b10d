//! The layout of a sandbox's state directory, which the caller and the helpers share.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StateDir(pub(crate) PathBuf);

impl StateDir {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn kubeconfig(&self) -> PathBuf {
        self.0.join("kubeconfig")
    }

    pub(crate) fn audit_log(&self) -> PathBuf {
        self.0.join("audit.log")
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub(crate) fn log(&self, program: &str) -> PathBuf {
        self.logs().join(format!("{program}.log"))
    }

    /// Holds the id by which the host knows the sandbox's PID 1.
    pub(crate) fn init_pid(&self) -> PathBuf {
        self.0.join("init.pid")
    }

    pub(crate) fn relay_socket(&self) -> PathBuf {
        self.0.join("relay.sock")
    }

    pub(crate) fn pod(&self, uid: &str) -> PathBuf {
        self.0.join("pods").join(uid)
    }

    /// What a PersistentVolumeClaim holds. It stays until the sandbox goes.
    pub(crate) fn claim(&self, uid: &str) -> PathBuf {
        self.0.join("claims").join(uid)
    }

    /// The files of one run of a container. The restart count at its start numbers a run.
    pub(crate) fn run(&self, uid: &str, container: &str, number: i32) -> RunDir {
        RunDir(self.pod(uid).join("containers").join(container).join(number.to_string()))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RunDir(PathBuf);

impl RunDir {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.0.join("root")
    }

    pub(crate) fn log(&self) -> PathBuf {
        self.0.join("log")
    }

    pub(crate) fn termination_log(&self) -> PathBuf {
        self.0.join("termination-log")
    }

    /// Describes the container's process, and exists only while that runs.
    pub(crate) fn process(&self) -> PathBuf {
        self.0.join("process.json")
    }
}
