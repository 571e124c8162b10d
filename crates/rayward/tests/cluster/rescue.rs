//! `rayward unstick` and `rayward janitor`, with no operator running.

mod guards;
mod janitor;
mod kopf;
mod kuberay;

use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use crate::rig::{RAYWARD, Rig, eventually};

const REDIS_FINALIZER: &str = "ray.io/gcs-ft-redis-cleanup-finalizer";

/// What `unstick -o json` has said.
struct Run {
    code: i32,
    items: Vec<Value>,
    stderr: String,
}

impl Run {
    /// The note of the one object's plan, which was carried out.
    fn freed(&self, outcome: &str) -> &str {
        let [item] = &self.items[..] else { panic!("{:?}\n{}", self.items, self.stderr) };
        assert_eq!(item["cleanup"]["outcome"], outcome, "{item:#}");
        assert_eq!(self.code, i32::from(outcome == "leaked"), "{}", self.stderr);
        item["plan"]["note"].as_str().unwrap()
    }

    /// Why the one object was not freed.
    fn failure(&self) -> &str {
        assert_eq!(self.code, 1, "{}", self.stderr);
        self.items[0]["error"].as_str().unwrap_or_else(|| panic!("{:?}", self.items))
    }
}

impl Rig<'_> {
    fn rescued_folder(&self) -> PathBuf {
        self.sandbox.log_folder().join(format!("rescued-{}", self.namespace))
    }

    /// The program, as on a laptop.
    fn on_host(&self) -> Command {
        let mut command = Command::new(RAYWARD);
        command.env("KUBECONFIG", self.sandbox.kubeconfig());
        command
    }

    async fn unstick(&self, command: Command, args: &[&str]) -> Run {
        self.unstick_and(command, args, async {}, "y\n").await
    }

    /// Does something between the preview and the answer.
    async fn unstick_and(
        &self,
        mut command: Command,
        args: &[&str],
        meanwhile: impl Future<Output = ()>,
        answer: &str,
    ) -> Run {
        command.args(["unstick", "-o", "json", "-n", &self.namespace, "--save-to"]);
        command.arg(self.rescued_folder()).args(args).kill_on_drop(true);
        if !args.iter().any(|arg| arg.starts_with("--quiet-period")) {
            command.arg("--quiet-period=0s");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut errors, mut stderr) = (BufReader::new(child.stderr.take().unwrap()), Vec::new());
        while errors.read_until(b']', &mut stderr).await.unwrap() > 0 {
            if stderr.ends_with(b"[y/N]") {
                meanwhile.await;
                child.stdin.take().unwrap().write_all(answer.as_bytes()).await.unwrap();
                break;
            }
        }
        errors.read_to_end(&mut stderr).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        let (stdout, stderr) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert!(!stdout.contains("hunter2") && !stderr.contains("hunter2"), "{stdout}{stderr}");
        let report: Value = serde_json::from_str(&stdout).unwrap_or_default();
        let items = report["items"].as_array().cloned().unwrap_or_default();
        Run { code: output.status.code().unwrap(), items, stderr }
    }

    /// Gives an object these finalizers, and deletes it.
    async fn wedge(&self, object: &str, finalizers: &[&str]) {
        self.amend(object, json!({"metadata": {"finalizers": finalizers}})).await;
        self.kubectl(&["delete", object, "--wait=false"]).await.unwrap();
    }

    async fn amend(&self, object: &str, patch: Value) {
        self.kubectl(&["patch", object, "--type=merge", "-p", &patch.to_string()]).await.unwrap();
    }

    async fn amend_status(&self, object: &str, patch: &Value) {
        let patch = patch.to_string();
        self.kubectl(&["patch", object, "--subresource=status", "--type=merge", "-p", &patch])
            .await
            .unwrap();
    }

    async fn field(&self, object: &str, path: &str) -> String {
        self.kubectl(&["get", object, "-o", &format!("jsonpath={{{path}}}")]).await.unwrap()
    }

    async fn still_has(&self, object: &str) -> bool {
        !self
            .kubectl(&["get", object, "--ignore-not-found", "-o", "name"])
            .await
            .unwrap()
            .is_empty()
    }

    /// Deletes the namespace, and waits until Kubernetes says that finalizers hold it up.
    async fn wedge_namespace(&self) {
        let namespace = format!("namespace/{}", self.namespace);
        self.kubectl(&["delete", &namespace, "--wait=false"]).await.unwrap();
        let wedged = "--for=condition=NamespaceFinalizersRemaining";
        self.kubectl(&["wait", &namespace, wedged, "--timeout=100s"]).await.unwrap();
    }

    async fn loses_its_namespace(&self) {
        let namespace = format!("namespace/{}", self.namespace);
        eventually("the namespace to go", async || {
            (!self.still_has(&namespace).await).then_some(())
        })
        .await;
    }
}
