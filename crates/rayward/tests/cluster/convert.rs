//! `rayward check` and `rayward convert`, held against the real API server and real Ray.

use std::path::Path;

use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::rig::{CRDS, RAYWARD, Rig, cluster, groups, template};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// The exit code and the standard output.
async fn rayward(kubeconfig: &Path, args: &[&str]) -> (i32, String) {
    let output =
        Command::new(RAYWARD).args(args).env("KUBECONFIG", kubeconfig).output().await.unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[tokio::test]
async fn check_refuses_what_the_api_server_refuses_and_passes_the_examples() {
    let rig = Rig::idle().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let (path, kubeconfig) = (file.path().to_str().unwrap(), rig.sandbox.kubeconfig());
    let container = |patch| groups([json!({"template": template(patch)})]);
    let mut refusals = 0;
    for patch in [
        json!({}),
        json!({"spec": {"suspend": "yes"}}),
        json!({"spec": {"rayVersion": 2.9}}),
        json!({"spec": {"managedBy": "me"}}),
        json!({"spec": {"headGroupSpec": null}}),
        json!({"metadata": {"labels": {"year": 2026}}}),
        groups([json!({"replica": 1})]),
        container(json!({"resources": {"limits": {"cpu": 0.5}}})),
        container(json!({"resources": {"limits": {"cpu": "500m", "memory": "1GB"}}})),
        container(json!({"ports": [{"containerPort": 1}, {"containerPort": 1}]})),
        container(
            json!({"ports": [{"containerPort": 1}, {"containerPort": 1, "protocol": "UDP"}]}),
        ),
    ] {
        std::fs::write(path, cluster(patch.clone()).to_string()).unwrap();
        let is_refused = rig.kubectl(&["apply", "--dry-run=server", "-f", path]).await.is_err();
        assert_eq!(
            rayward(&kubeconfig, &["check", path]).await.0,
            i32::from(is_refused),
            "{patch}"
        );
        refusals += usize::from(is_refused);
    }
    assert_eq!(refusals, 9);

    let examples =
        std::fs::read_dir(EXAMPLES).unwrap().map(|it| it.unwrap().path().display().to_string());
    let examples: Vec<_> = examples.filter(|it| !it.contains("legacy")).collect();
    let mut args =
        vec!["check", "-o", "json", "--feature-gates=GCSFaultToleranceEmbeddedStorage=true"];
    args.extend(examples.iter().map(String::as_str));
    let report: Value = serde_json::from_str(&rayward(&kubeconfig, &args).await.1).unwrap();
    assert!(report["problems"] == json!([]) && report["checked"].as_u64() > Some(5), "{report}");
}

#[tokio::test]
async fn a_live_legacy_cluster_converts_as_its_file_does_and_runs_real_ray() {
    let _turn = crate::rig::turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    let (file, kubeconfig) = (format!("{EXAMPLES}/legacy-cluster.yaml"), sandbox.kubeconfig());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "rayclusters.cluster.ray.io"},
        "spec": {
            "group": "cluster.ray.io", "scope": "Namespaced", "names": {"kind": "RayCluster", "plural": "rayclusters"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    rig.apply(&crd).await.unwrap();
    rig.kubectl(&["wait", "--for=condition=Established", "crd/rayclusters.cluster.ray.io"])
        .await
        .unwrap();
    rig.kubectl(&["apply", "-f", &file]).await.unwrap();

    let (code, live) =
        rayward(&kubeconfig, &["convert", "--live", "-n", &rig.namespace, "heirloom"]).await;
    let without_namespace = live.replace(&format!("  namespace: {}\n", rig.namespace), "");
    assert_eq!((code, without_namespace), rayward(&kubeconfig, &["convert", &file]).await);
    assert_eq!(rayward(&kubeconfig, &["convert", "--live", "-A", "missing"]).await.0, 2);

    rig.start_operator();
    rig.kubectl_with_input(&["apply", "-f", "-"], &live).await.unwrap();
    rig.kubectl(&["wait", "--for=condition=Ready", "rayclusters.ray.io/heirloom", "--timeout=2m"])
        .await
        .unwrap();
    let task = "import ray; ray.init(); \
        print(ray.get(ray.remote(resources={'licence': 2})(lambda: open('/tmp/state').read()).remote(), timeout=90))";
    let mut command = sandbox
        .exec(&rig.namespace, &rig.head().await, None, ["python", "-c", task])
        .await
        .unwrap();
    let output = command.output().await.unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("prepared"), "{output:?}");
}
