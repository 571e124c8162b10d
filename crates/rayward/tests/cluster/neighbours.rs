//! Real Kueue, cert-manager, Volcano, Argo CD and Flux, which are built outside this repository.
//!
//! A variable names a folder for each. Its `install.yaml` is applied, and each other file is the
//! program that stands for the image of that name.

mod cert_manager;
mod gitops;
mod kueue;
mod volcano;

use std::path::PathBuf;

use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};

use crate::rig::{RAYWARD, Rig, eventually, merged};

fn folder(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} names no folder")).into()
}

fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), rest)
}

/// Starts a sandbox with the neighbour installed, and its Deployments available.
async fn sandbox_with(variable: &str, node: Node, crds: Option<&str>) -> Sandbox {
    let mut builder = Sandbox::builder(RAYWARD).node(node);
    if let Some(crds) = crds {
        builder = builder.crds(crds);
    }
    for entry in folder(variable).read_dir().unwrap().map(Result::unwrap) {
        builder = builder.image(entry.file_name().to_str().unwrap(), entry.path());
    }
    let sandbox = builder.start().await.unwrap();
    let manifest = folder(variable).join("install.yaml");
    crate::install::run(sandbox.kubectl().args(["apply", "--server-side", "-f"]).arg(manifest))
        .await
        .unwrap();
    if node == Node::Process {
        let wait =
            ["wait", "--for=condition=Available", "deployments", "--all", "-A", "--timeout=3m"];
        crate::install::run(sandbox.kubectl().args(wait)).await.unwrap();
    }
    sandbox
}

/// Applies an object as soon as the neighbour's webhook answers.
async fn apply_when_served(rig: &Rig<'_>, object: &Value) {
    let probe = async || rig.apply(object).await.inspect_err(|error| eprintln!("{error}")).ok();
    eventually("the webhook", probe).await;
}
