//! Operators that run on the host, and the objects that they serve.

use std::path::PathBuf;
use std::process::ExitStatus;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::ResourceExt;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams};
use serde_json::{Value, from_value, json};
use tempfile::{NamedTempFile, TempDir};
use tokio::process::{Child, Command};
use tokio::sync::OnceCell;

use super::programs::{manifest, program};
use crate::rig::{Rig, eventually, merged};

pub(super) const DAEMONS: &str = "puppet.example.com/daemons";
pub(super) const CLEANUP: &str = "puppet.example.com/cleanup";

/// One run of an operator. It is killed when dropped.
pub(super) struct Run {
    child: Child,
    log: NamedTempFile,
}

impl Run {
    /// `flags` replace the defaults that have the same names.
    pub(super) fn start(rig: &Rig<'_>, name: &str, flags: &[&str]) -> Self {
        let defaults = [
            ("--kubeconfig", rig.sandbox.kubeconfig().display().to_string()),
            ("--watch-namespace", rig.namespace.clone()),
            ("--operator-namespace", rig.namespace.clone()),
            ("--enable-leader-election", "false".to_owned()),
            ("--metrics-addr", "0".to_owned()),
            ("--health-probe-bind-address", "0".to_owned()),
        ];
        let mut command = Command::new(program(name));
        for (flag, value) in defaults {
            if !flags.iter().any(|given| given.starts_with(flag)) {
                command.arg(format!("{flag}={value}"));
            }
        }
        // A backtrace is written in pieces, which could break up the lines that tests look for.
        command.env("RUST_BACKTRACE", "0");
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        let child =
            command.args(flags).stdout(output()).stderr(output()).kill_on_drop(true).spawn();
        Self { child: child.unwrap(), log }
    }

    pub(super) fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub(super) async fn logs(&self, text: &str) {
        eventually(text, async || self.log().contains(text).then_some(())).await;
    }

    /// What the puppet has done so far, in order.
    pub(super) fn deeds(&self) -> Vec<String> {
        self.log().lines().filter_map(|line| Some(line.strip_prefix("> ")?.to_owned())).collect()
    }

    pub(super) fn count(&self, deed: &str) -> usize {
        self.deeds().iter().filter(|done| *done == deed).count()
    }

    pub(super) async fn does(&self, deed: &str) {
        eventually(deed, async || (self.count(deed) > 0).then_some(())).await;
    }

    pub(super) async fn exit(&mut self) -> ExitStatus {
        let exit = tokio::time::timeout(std::time::Duration::from_mins(2), self.child.wait());
        exit.await.expect("the operator does not exit").unwrap()
    }

    /// Sends SIGTERM, and expects an exit that `--shutdown-timeout` did not have to force.
    pub(super) async fn terminate(&mut self) {
        rayward_sandbox::terminate(&self.child).unwrap();
        assert!(self.exit().await.success());
        assert!(!self.log().contains("--shutdown-timeout"));
    }

    pub(super) async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("an operator's log:\n{}", self.log());
        }
    }
}

/// A namespace on the shared sandbox, and a folder for the example's files.
pub(super) struct LifecycleFixture {
    pub(super) rig: Rig<'static>,
    pub(super) folder: TempDir,
}

impl LifecycleFixture {
    pub(super) async fn new() -> Self {
        static CRD: OnceCell<()> = OnceCell::const_new();
        let rig = Rig::idle().await;
        CRD.get_or_init(|| install_crd(&rig)).await;
        Self { rig, folder: tempfile::tempdir().unwrap() }
    }

    pub(super) fn puppet(&self, flags: &[&str]) -> Run {
        Run::start(&self.rig, "puppet", flags)
    }

    pub(super) fn notes(&self, flags: &[&str]) -> Run {
        let folder = format!("--folder={}", self.folder.path().display());
        Run::start(&self.rig, "notes", &[&[folder.as_str()], flags].concat())
    }

    /// Creates the Note `hello`, and waits for its file.
    pub(super) async fn note(&self) -> PathBuf {
        let create = ["create", "-f", &manifest("note"), "-o=jsonpath={.metadata.uid}"];
        let file = self.folder.path().join(self.rig.kubectl(&create).await.unwrap());
        holds(&file, Some("Hello")).await;
        file
    }

    /// Creates a ConfigMap for the puppet, after a JSON merge patch.
    pub(super) async fn script(&self, name: &str, patch: Value) {
        let script = merged(json!({"metadata": {"name": name, "labels": {"puppet": ""}}}), patch);
        let script: ConfigMap = from_value(script).unwrap();
        self.rig.api().create(&PostParams::default(), &script).await.unwrap();
    }

    pub(super) async fn edit(&self, name: &str, patch: Value) {
        let (api, patch) = (self.rig.api::<ConfigMap>(), Patch::Merge(patch));
        api.patch(name, &PatchParams::default(), &patch).await.unwrap();
    }

    pub(super) async fn delete(&self, name: &str) {
        self.rig.api::<ConfigMap>().delete(name, &DeleteParams::default()).await.unwrap();
    }

    pub(super) async fn get(&self, name: &str) -> Option<ConfigMap> {
        self.rig.api().get_opt(name).await.unwrap()
    }

    pub(super) async fn goes(&self, name: &str) {
        eventually(&format!("{name} to go"), async || self.get(name).await.is_none().then_some(()))
            .await;
    }

    pub(super) async fn finalizers(&self, name: &str) -> Vec<String> {
        self.get(name).await.unwrap().finalizers().to_vec()
    }

    pub(super) async fn is_held_by(&self, name: &str, finalizers: &[&str]) {
        let probe = async || (self.finalizers(name).await == finalizers).then_some(());
        eventually(&format!("{name} to have {finalizers:?}"), probe).await;
    }

    /// Waits for this text in the stored progress.
    pub(super) async fn stores(&self, name: &str, text: &str) {
        let probe = async || {
            let script = self.get(name).await?;
            script.annotations().get("puppet.example.com/handler-progress")?.find(text)
        };
        eventually(text, probe).await;
    }
}

pub(super) async fn install_crd(rig: &Rig<'_>) {
    rig.kubectl(&["apply", "-f", &manifest("crd")]).await.unwrap();
    eventually("Notes to be served", async || rig.kubectl(&["get", "notes"]).await.ok()).await;
}

/// Waits until a file has this text, or is gone.
pub(super) async fn holds(file: &std::path::Path, text: Option<&str>) {
    let probe = async || (std::fs::read_to_string(file).ok().as_deref() == text).then_some(());
    eventually(&format!("the file to hold {text:?}"), probe).await;
}
