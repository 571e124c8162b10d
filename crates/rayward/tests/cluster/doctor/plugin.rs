//! `kubectl rayward`, colour and completions.

use std::os::unix::fs::symlink;

use tokio::process::Command;

use super::{HOLD, config_map, delete};
use crate::rig::{RAYWARD, Rig};

#[tokio::test]
async fn it_works_as_a_kubectl_plugin() {
    let rig = Rig::idle().await;
    let folder = tempfile::tempdir().unwrap();
    for name in ["kubectl-rayward", "kubectl_complete-rayward"] {
        symlink(RAYWARD, folder.path().join(name)).unwrap();
    }
    let kubectl = async |args: &[&str], switches: &[&str]| {
        let mut command = Command::new(rig.sandbox.kubectl_path());
        command.args(args).env_clear().envs(switches.iter().map(|name| (name, "1")));
        command.env("PATH", folder.path()).env("KUBECONFIG", rig.sandbox.kubeconfig());
        let output = command.output().await.unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let (code, help) = kubectl(&["rayward"], &[]).await;
    assert!(code == 0 && help.contains("Usage: kubectl rayward <COMMAND>"), "{help}");
    assert_eq!(kubectl(&["rayward", "--watch-namespace", &rig.namespace], &[]).await.0, 2);
    let (_, help) = kubectl(&["rayward", "doctor", "--help"], &[]).await;
    for part in ["Usage: kubectl rayward doctor", "  kubectl rayward doctor -A"] {
        assert!(help.contains(part), "{help}");
    }
    let (_, offered) = kubectl(&["__complete", "rayward", "doctor", "--pat"], &[]).await;
    assert_eq!(offered, "--patience\n:4\n");

    rig.apply(&config_map("held", &[HOLD])).await.unwrap();
    delete(&rig, &["cm/held"]).await;
    let doctor = ["rayward", "doctor", "-n", &rig.namespace, "--patience=0"];
    let (code, tree) = kubectl(&doctor, &[]).await;
    assert!(code == 1 && tree.contains("$ kubectl rayward unstick configmaps/held"), "{tree}");
    assert!(!tree.contains('\x1b'));
    assert!(kubectl(&doctor, &["CLICOLOR_FORCE"]).await.1.contains('\x1b'));
    assert!(!kubectl(&doctor, &["CLICOLOR_FORCE", "NO_COLOR"]).await.1.contains('\x1b'));
}

#[tokio::test]
async fn bash_completes_a_command() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(rayward doc) COMP_CWORD=1
        _rayward rayward doc rayward
        echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash").args(["-c", script, RAYWARD]).output().await.unwrap();
    assert_eq!(output.stdout, b"doctor\n", "{output:?}");
}
