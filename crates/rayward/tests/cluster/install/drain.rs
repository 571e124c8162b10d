//! `rayward drain` as a person runs it, on the simulated node.

use std::process::Stdio;

use k8s_openapi::api::core::v1::Secret;
use kube::api::ListParams;
use serde_json::{Value, json};
use tokio::process::Command;

use super::objects::{idle_spec, object, with_metadata};
use crate::rig::{RAYWARD, Rig, eventually};

/// Gives the exit code, the standard output and the standard error.
async fn drain(rig: &Rig<'_>, args: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(RAYWARD);
    command.args(["drain", "-n", &rig.namespace]).args(args);
    command.env("KUBECONFIG", rig.sandbox.kubeconfig()).stdin(Stdio::null());
    let output = command.output().await.unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, err)
}

async fn report(rig: &Rig<'_>, args: &[&str]) -> (i32, Value) {
    let (code, out, err) = drain(rig, &[&["--yes", "-o", "json"], args].concat()).await;
    (code, serde_json::from_str(&out).expect(&err))
}

#[tokio::test]
async fn it_asks_first_and_says_what_is_left() {
    let rig = Rig::idle().await;
    rig.apply(&object("RayCluster", "free", idle_spec())).await.unwrap();
    let held = json!({"labels": {"slow": "yes"}, "finalizers": ["example.com/never"]});
    rig.apply(&with_metadata(object("RayCluster", "stuck", idle_spec()), held)).await.unwrap();

    for (args, complaint) in [
        (&[][..], "RayCluster   free    delete"),
        (&["--yes", "-l", ""], "give labels"),
        (&["--yes", "-l", "a in b"], "unable to parse"),
        (&["--yes", "-n", ""], "give a name"),
    ] {
        let (code, _, err) = drain(&rig, args).await;
        assert!(code == 2 && err.contains(complaint), "{args:?}: {err}");
    }
    assert_eq!(rig.writes(), [""; 0]);

    let (code, done) = report(&rig, &["-l", "!slow"]).await;
    assert!(
        code == 0 && done["deleted"][0]["name"] == "free" && done["deleted"][1].is_null(),
        "{done}"
    );
    let (code, done) = report(&rig, &["--timeout=30s"]).await;
    assert!(code == 1 && done["left"][0]["reason"] == "it waits for example.com/never", "{done}");
}

#[tokio::test]
async fn a_held_debt_is_named_and_not_waited_for() {
    let mut rig = Rig::new().await;
    rig.create(
        json!({"spec": {"gcsFaultToleranceOptions": {"redisAddress": "redis.invalid:6379"}}}),
    )
    .await;
    let debts = ListParams::default().labels("rayward.dev/redis-debt");
    eventually("the debt", async || rig.api::<Secret>().list(&debts).await.unwrap().items.pop())
        .await;
    rig.operator().kill().await.unwrap();
    rig.start_operator_with(|operator| {
        operator.arg("--redis-cleanup=off");
    });

    let (code, done) = report(&rig, &[]).await;
    assert!(code == 1 && done["debts"][0]["standing"] == "held", "{done}");
    assert!(done["left"] == json!([]) && done["problems"] == json!([]), "{done}");
}

#[tokio::test]
async fn a_finalizer_in_a_namespace_that_was_forced_away_is_named_with_the_remedy() {
    let (rig, home) = tokio::join!(Rig::idle(), Rig::idle());
    home.kubectl(&["create", "deployment", "rayward", "--image=none", "--replicas=0"])
        .await
        .unwrap();
    let held = json!({"finalizers": ["rayward.dev/cleanup"]});
    rig.apply(&with_metadata(object("RayCluster", "held", idle_spec()), held)).await.unwrap();
    rig.force_namespace_away("raycluster/held").await;

    let args =
        ["--keep-objects", "--stop-operator=rayward", "--operator-namespace", &home.namespace];
    let (code, done) = report(&rig, &args).await;
    let remedy = format!("create namespace {} again", rig.namespace);
    assert!(code == 1 && done["released"] == json!([]), "{done}");
    assert!(done["problems"][0].as_str().unwrap().contains(&remedy), "{done}");

    rig.kubectl(&["create", "namespace", &rig.namespace]).await.unwrap();
    let (code, done) = report(&rig, &args).await;
    assert!(code == 0 && done["released"][0]["name"] == "held", "{done}");
}
