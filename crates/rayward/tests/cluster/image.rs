//! The container image, unpacked and run with nothing else in its root.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};

use crate::rig::{CRDS, RAYWARD, Rig, groups, merged, template};

const LARGEST: u64 = 25_000_000;

fn untar(archive: &Path, folder: &Path) {
    assert!(
        Command::new("tar")
            .arg("-xpf")
            .arg(archive)
            .arg("-C")
            .arg(folder)
            .status()
            .unwrap()
            .success()
    );
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Follows the index to the layer as a runtime would, checking each digest, and gives the image's config.
fn unpack(archive: &Path, root: &Path) -> Value {
    let layout = tempfile::tempdir().unwrap();
    untar(archive, layout.path());
    let blob = |descriptor: &Value| {
        let digest = descriptor["digest"].as_str().unwrap().strip_prefix("sha256:").unwrap();
        let path = layout.path().join("blobs/sha256").join(digest);
        assert!(
            Command::new("sha256sum")
                .arg(&path)
                .output()
                .unwrap()
                .stdout
                .starts_with(digest.as_bytes())
        );
        assert_eq!(descriptor["size"], path.metadata().unwrap().len());
        path
    };
    let entry = &read_json(&layout.path().join("index.json"))["manifests"][0];
    let name = entry["annotations"]["io.containerd.image.name"].as_str().unwrap();
    assert!(name.starts_with("registry.example/team/rayward:"), "{name}");
    let manifest = read_json(&blob(entry));
    untar(&blob(&manifest["layers"][0]), root);
    read_json(&blob(&manifest["config"]))["config"].take()
}

#[tokio::test]
#[ignore = "it needs a static build: run scripts/test-release.sh"]
async fn the_operator_finds_its_server_by_name_and_works_in_the_images_read_only_root() {
    let archive = std::env::var("IMAGE_ARCHIVE").expect("run scripts/test-release.sh");
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    fs::set_permissions(root, fs::Permissions::from_mode(0o755)).unwrap();
    let config = unpack(archive.as_ref(), root);
    assert_eq!(
        (&config["User"], &config["Entrypoint"]),
        (&json!("65532:65532"), &json!(["/rayward"]))
    );
    assert!(
        fs::read_to_string(root.join("etc/ssl/certs/ca-certificates.crt"))
            .unwrap()
            .contains("BEGIN CERTIFICATE")
    );
    if std::env::var("IMAGE_PROFILE").ok().is_none_or(|profile| profile == "release") {
        assert!(root.join("rayward").metadata().unwrap().len() < LARGEST);
    }

    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let rig = Rig::on(&sandbox).await;
    // Credentials and resolv.conf are what a kubelet would add.
    let mut kubeconfig: Value =
        serde_saphyr::from_str(&fs::read_to_string(sandbox.kubeconfig()).unwrap()).unwrap();
    kubeconfig["clusters"][0]["cluster"]["server"] =
        json!("https://kubernetes.default.svc.cluster.local");
    fs::write(root.join("kubeconfig"), kubeconfig.to_string()).unwrap();
    // Without root there is only one user to be.
    let script = r#"
        cat /etc/resolv.conf >"$0/etc/resolv.conf" && chmod a+r "$0/etc/resolv.conf" "$0/kubeconfig"
        mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" || exit
        PATH=$PATH:/usr/sbin:/sbin
        [ "$(awk '{ print $3; exit }' /proc/self/uid_map)" -gt 65532 ] && user=--userspec=65532:65532
        exec env -i "$(command -v chroot)" $user "$0" /manager --kubeconfig /kubeconfig"#;
    let mut command = sandbox.on_node("unshare").unwrap();
    let _operator =
        command.args(["--mount", "sh", "-c", script]).arg(root).kill_on_drop(true).spawn().unwrap();

    let head = template(json!({"image": "rayproject/ray:missing"}));
    rig.create(merged(
        groups([]),
        json!({"spec": {"rayVersion": "2.61.0", "headGroupSpec": {"template": head}}}),
    ))
    .await;
    rig.reaches("ImagePullBackOff").await;
    // A token takes randomness, and there is no /dev.
    rig.kubectl(&["get", "secret", "demo"]).await.unwrap();
}
