//! Real Ray, on the process node.

use rayward_sandbox::{Node, Sandbox, Simulate};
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

#[tokio::test]
async fn a_lost_head_that_still_runs_gets_no_twin_and_work_goes_on() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator_on_node(&[]);
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
    rig.kubectl(&["apply", "--namespace=default", "-f", &format!("{examples}/redis.yaml")])
        .await
        .unwrap();
    let example = std::fs::read_to_string(format!("{examples}/raycluster-redis.yaml")).unwrap();
    rig.apply(&merged(
        serde_saphyr::from_str(&example).unwrap(),
        json!({"metadata": {"name": "demo"}}),
    ))
    .await
    .unwrap();
    let (head, workers) =
        (rig.reaches("Running").await.head.pod_name.unwrap(), rig.workers().await);
    let run = async |pod: &str, command: &[&str]| {
        sandbox.exec(&rig.namespace, pod, None, command).await.unwrap().output().await.unwrap()
    };
    let runs_a_task = async || {
        let task = "import ray; print(ray.get(ray.remote(lambda: 6 * 7).remote(), timeout=60))";
        let output = run(&workers[0], &["python", "-c", task]).await;
        assert!(String::from_utf8_lossy(&output.stdout).contains("42"), "{output:?}");
    };

    rig.simulate(&head, &Simulate::StuckTerminating).await;
    rig.kubectl(&["delete", "pod", &head, "--grace-period=1", "--wait=false"]).await.unwrap();
    let says_why = |it: &rayward_api::RayClusterStatus| {
        it.conditions.iter().any(|it| it.message.contains("stops answering"))
    };
    rig.status_where("the head to count as lost", says_why).await;
    runs_a_task().await;
    assert_eq!(rig.pods("ray.io/node-type=head").await, [head.as_str()]);

    // The kubelet recovers, and stops the old head.
    rig.simulate(&head, &Simulate::Ready).await;
    rig.reaches("Running").await;
    runs_a_task().await;
    assert_eq!(rig.workers().await, workers);
}
