//! Real Ray, on the process node.

use rayward_sandbox::{Node, Sandbox};
use serde_json::json;
use tokio::process::Command;

use crate::rig::{CRDS, RAYWARD, Rig, groups, merged, template, turn_for_real_ray};

#[tokio::test]
async fn the_demo_runs_a_job_recovers_an_actor_and_leaves_nothing() {
    let _turn = turn_for_real_ray().await;
    let elsewhere = tempfile::tempdir().unwrap();
    let output = Command::new(RAYWARD)
        .arg("demo")
        .current_dir(&elsewhere)
        .kill_on_drop(true)
        .output()
        .await
        .unwrap();
    let (printed, steps) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{printed}\n{steps}");
    assert!(printed.contains("4 squared is 16, says hello-cpu-worker-"), "{printed}");
    assert!(printed.contains("counted to 2") && printed.contains("Keys in Redis: 0"), "{printed}");
    let row = printed.lines().find(|line| line.starts_with("hello ")).unwrap();
    assert!(
        row.split_whitespace().collect::<Vec<_>>().windows(2).any(|pair| pair == ["Running", "0"]),
        "{row}"
    );
}

#[tokio::test]
async fn ray_without_a_token_is_explained_and_the_advice_works() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator();
    // The tag does not tell the operator which Ray this is.
    let head = json!({"spec": {"headGroupSpec": {"template": template(json!({"image": "rayproject/ray:latest"}))}}});
    rig.create(merged(groups([]), head)).await;
    rig.reaches("CrashLoopBackOff").await;
    let advice = rig.condition("Ready", "False").await.message;
    assert!(advice.contains("set spec.authOptions.mode to disabled"), "{advice}");

    rig.edit(json!({"spec": {"authOptions": {"mode": "disabled"}}})).await;
    let head = rig.reaches("Running").await.head.pod_name.unwrap();
    let request = ["wget", "-qO-", "http://localhost:8265/api/jobs/"];
    let output =
        sandbox.exec(&rig.namespace, &head, None, request).await.unwrap().output().await.unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "[]",
        "a request without a token is served"
    );
}
