//! Real Ray, on the process node.

use rayward_sandbox::{Node, Sandbox};
use serde_json::json;

use crate::rig::{CRDS, RAYWARD, Rig, groups, merged, template, turn_for_real_ray};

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
