//! The example runs as a pod in the namespace that it serves, with a Role of its own, and the
//! namespace is deleted.

use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use rayward_sandbox::{Node, Sandbox};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::programs::{manifest, program};
use super::stage::{Run, install_crd};
use crate::rig::{RAYWARD, Rig, eventually};

#[derive(PartialEq)]
enum Ending {
    Sigterm,
    Sigkill,
}

/// Deploys the example, has it serve a Note, and deletes the namespace.
async fn delete_namespace(flags: &[&str], finalizer: &str, ending: Ending) -> Rig<'static> {
    static SHARED: OnceCell<Sandbox> = OnceCell::const_new();
    let start = async || {
        let builder = Sandbox::builder(RAYWARD).node(Node::Process).ray([]);
        let sandbox = builder.image("notes", program("notes")).start().await.unwrap();
        install_crd(&Rig::on(&sandbox).await).await;
        sandbox
    };
    let rig = Rig::on(SHARED.get_or_init(start).await).await;
    rig.kubectl(&["apply", "-f", &manifest("rbac"), "-f", &manifest("note")]).await.unwrap();

    let text = std::fs::read_to_string(manifest("deployment")).unwrap();
    let mut deployment: Value = serde_saphyr::from_str(&text).unwrap();
    let pod = &mut deployment["spec"]["template"]["spec"];
    pod["containers"][0]["args"].as_array_mut().unwrap().extend(flags.iter().map(|it| json!(it)));
    // The namespace controller waits for half of this between looks.
    pod["terminationGracePeriodSeconds"] = json!(10);
    if ending == Ending::Sigkill {
        // This shell keeps SIGTERM to itself, so the operator is killed without warning.
        pod["containers"][0]["command"] =
            json!(["sh", "-c", r#"trap '' TERM; notes "$@"; exit"#, "sh"]);
        pod["terminationGracePeriodSeconds"] = json!(1);
    }
    rig.apply(&deployment).await.unwrap();

    rig.kubectl(&["wait", "note/hello", "--for=jsonpath={.status.bytes}=5", "--timeout=100s"])
        .await
        .unwrap();
    let finalizers = ["get", "note/hello", "-o=jsonpath={.metadata.finalizers[*]}"];
    assert_eq!(rig.kubectl(&finalizers).await.unwrap(), finalizer);
    rig.kubectl(&["delete", "namespace", &rig.namespace, "--wait=false"]).await.unwrap();
    rig
}

async fn namespace(rig: &Rig<'_>) -> Option<Namespace> {
    Api::all(rig.client.clone()).get_opt(&rig.namespace).await.unwrap()
}

async fn goes_away(rig: &Rig<'_>) {
    eventually("the namespace to go", async || namespace(rig).await.is_none().then_some(())).await;
}

/// The operator has gone and its finalizer has not, until the release command runs.
async fn is_stuck_until_released(rig: &Rig<'_>, finalizer: &str) {
    let probe = async || {
        let conditions = namespace(rig).await.expect("it was to be stuck").status?.conditions?;
        let is_held =
            conditions.into_iter().filter_map(|it| it.message).any(|it| it.contains(finalizer));
        (is_held && rig.pods("").await.is_empty()).then_some(())
    };
    eventually("the namespace to be stuck", probe).await;

    let mut release = Run::start(rig, "notes", &["--release-finalizers"]);
    assert!(release.exit().await.success());
    assert!(release.log().contains("Notes released: 1"));
    goes_away(rig).await;
}

const DAEMONS: &str = "notes.example.com/daemons";
const CLEANUP: &str = "notes.example.com/cleanup";

#[tokio::test]
async fn it_goes_away_with_daemons_only() {
    goes_away(&delete_namespace(&["--cleanup=daemon"], DAEMONS, Ending::Sigterm).await).await;
}

#[tokio::test]
async fn it_goes_away_with_ephemeral_finalizers() {
    let flags = ["--cleanup=handler", "--ephemeral-finalizers"];
    goes_away(&delete_namespace(&flags, CLEANUP, Ending::Sigterm).await).await;
}

#[tokio::test]
async fn it_goes_away_with_the_ledger_under_sigkill() {
    goes_away(&delete_namespace(&["--cleanup=ledger"], "", Ending::Sigkill).await).await;
}

/// The controls, side by side since each mostly waits for the namespace controller.
#[tokio::test]
async fn a_persistent_finalizer_or_a_killed_daemon_holds_it_until_the_release_command() {
    let control = async |flag, finalizer, ending| {
        is_stuck_until_released(&delete_namespace(&[flag], finalizer, ending).await, finalizer)
            .await;
    };
    tokio::join!(
        control("--cleanup=handler", CLEANUP, Ending::Sigterm),
        control("--cleanup=daemon", DAEMONS, Ending::Sigkill),
    );
}
