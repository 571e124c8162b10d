//! The chart and the overlays, with real helm and kubectl and the operator as a pod.

mod argocd;
mod cluster_wide;
mod drain;
mod manifests;
mod namespaced;
pub(crate) mod objects;
pub(crate) mod site;

pub(crate) const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/helm/rayward");
const CLUSTER_OVERLAY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/kustomize/cluster");
const NAMESPACED_OVERLAY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy/kustomize/namespaced");

/// Runs a program to its end, and gives its standard output and its standard error.
pub(crate) async fn run(command: &mut tokio::process::Command) -> Result<(String, String), String> {
    let output = command.stdin(std::process::Stdio::null()).output().await.unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok((out, err)) } else { Err(out + &err) }
}

/// Helm, blind to the settings of whoever runs the tests.
pub(crate) async fn helm(version: rayward_sandbox::Tool) -> tokio::process::Command {
    let mut helm = tokio::process::Command::new(version.program().await.unwrap());
    helm.env_clear().env("HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/helm")).kill_on_drop(true);
    helm
}
