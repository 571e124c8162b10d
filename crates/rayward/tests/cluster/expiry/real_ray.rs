//! What counts as work, on the oldest and the newest Ray.

use rayward_sandbox::{Node, Sandbox, Version};
use serde_json::{Value, json};

use super::annotate;
use crate::rig::{CRDS, RAYWARD, Rig, eventually, groups, merged, template, turn_for_real_ray};

/// Each script leaves the cluster in the state that the reason of `Idle` names.
const STEPS: [(&str, &str); 4] = [
    ("Jobs().submit_job(entrypoint='sleep 900', submission_id='nap')", "Job"),
    (
        "Jobs().stop_job('nap'); ray.init(namespace='mine')\n\
         actor = ray.remote(type('Cache', (), {})).options(name='cache', lifetime='detached').remote()\n\
         ray.get(actor.__ray_ready__.remote())",
        "DetachedActor",
    ),
    (
        "ray.init(namespace='mine'); ray.kill(ray.get_actor('cache')); from ray import serve\n\
         serve.run(serve.deployment(autoscaling_config={'min_replicas': 0})(lambda: 0).bind())",
        "ServeApplication",
    ),
    // Serve's controller and proxy stay behind.
    ("ray.init(); from ray import serve; serve.delete('default')", "NoWork"),
];

#[tokio::test]
async fn a_cluster_ends_only_once_it_has_no_job_actor_or_application() {
    let _turn = turn_for_real_ray().await;
    let rays = [Version::RAY, Version(2, 9, 3)];
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).ray(rays).crds(CRDS);
    let sandbox = sandbox.start().await.unwrap();
    for ray in rays {
        let mut rig = Rig::on(&sandbox).await;
        rig.start_operator_on_node(&[]);
        let head = json!({"template": template(json!({"image": format!("rayproject/ray:{ray}")}))});
        rig.create(merged(groups([]), json!({"spec": {"headGroupSpec": head}}))).await;
        let head = rig.reaches("Running").await.head.pod_name.unwrap();
        let list: Value = serde_json::from_str(&rig.tool(&["status", "-o=json"]).await.1).unwrap();
        assert_eq!(list["clusters"][0]["usage"]["state"], "idleAtMost", "{list}");

        for (script, reason) in STEPS {
            // With no limit while the script starts, a slow machine cannot end the cluster early.
            annotate(&rig, "demo", "rayward.dev/idle-timeout-").await;
            rig.status_where("no polling", |it| it.conditions.iter().all(|it| it.type_ != "Idle"))
                .await;
            let script = format!(
                "import ray; from ray.job_submission import JobSubmissionClient as Jobs\n{script}"
            );
            let mut python =
                sandbox.exec(&rig.namespace, &head, None, ["python", "-c", &script]).await.unwrap();
            let output = python.output().await.unwrap();
            assert!(output.status.success(), "Ray {ray}: {output:?}");
            annotate(&rig, "demo", "rayward.dev/idle-timeout=10s").await;
            rig.status_where(reason, |it| it.conditions.iter().any(|it| it.reason == reason)).await;
        }
        rig.operator().kill().await.unwrap();
        rig.start_operator_on_node(&[]);
        assert_eq!(rig.condition("Expired", "True").await.reason, "IdleTimeout");
        eventually("the head to go", async || {
            rig.pods("ray.io/cluster").await.is_empty().then_some(())
        })
        .await;
    }
}
