//! Runs the real kubectl, and shows each command with what it printed.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use rayward_sandbox::Sandbox;
use tokio::io::AsyncWriteExt;

use super::NAMESPACE;
use crate::progress::Progress;

pub(super) struct Kubectl<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) progress: &'a Progress,
}

impl Kubectl<'_> {
    /// Returns the standard output.
    pub(super) async fn show(&self, args: &[&str]) -> Result<String> {
        self.run(&args.join(" "), args, "").await
    }

    /// The manifest is built into this program, so that the demo needs no checkout.
    pub(super) async fn apply(&self, file: &str, manifest: &str) -> Result<()> {
        self.run(
            &format!("apply -n {NAMESPACE} -f {file}"),
            &["apply", "-n", NAMESPACE, "-f", "-"],
            manifest,
        )
        .await
        .map(drop)
    }

    async fn run(&self, shown: &str, args: &[&str], input: &str) -> Result<String> {
        self.progress.finish();
        println!("\n$ kubectl {shown}");
        let mut kubectl = self.sandbox.kubectl();
        let mut child = kubectl
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        child.stdin.take().context("kubectl has no input")?.write_all(input.as_bytes()).await?;
        let output = child.wait_with_output().await?;
        let (printed, remarks) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "kubectl {shown} failed: {}", remarks.trim());
        print!("{printed}{remarks}");
        Ok(printed.into_owned())
    }
}
