//! The failures whose words come from real Ray and a real Redis.

use rayward_api::job::AttemptCause;
use rayward_sandbox::{Node, Sandbox};
use serde_json::json;

use super::{explains, head, named, service};
use crate::rig::{CRDS, RAYWARD, Rig, eventually, merged, turn_for_real_ray};

const ENTRYPOINT: &str = r#"python -u -c "
import ray, time
wish = ray.remote(num_gpus=8)(lambda: 0).remote()
print('first' + ' words')
while not ray.experimental.internal_kv._internal_kv_get('fail'): time.sleep(0.2)
[print(n) for n in range(200)]
1 / 0""#;

#[tokio::test]
async fn a_head_an_application_and_a_job_that_fail_say_why() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator_on_node(&[]);
    let ray = || head(json!({"image": "rayproject/ray:2.61.0"}));
    let redis = [
        "run",
        "redis",
        "--image=redis:8",
        "--expose",
        "--port=6379",
        "--",
        "--requirepass",
        "other",
    ];
    rig.kubectl(&redis).await.unwrap();

    let variable =
        json!({"name": "A", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "a"}}});
    let password = json!({"redisAddress": "redis:6379", "redisPassword": {"value": "hunter2"}});
    for (patch, reason, words) in [
        (
            head(json!({"image": "rayproject/ray:2.61.0", "env": [variable]})),
            "CreateContainerConfigError",
            "absent",
        ),
        (
            json!({"spec": {"headGroupSpec": {"rayStartParams": {"num-cpu": "1"}}}}),
            "CrashLoopBackOff",
            "--num-cpu",
        ),
        (
            json!({"spec": {"gcsFaultToleranceOptions": password}}),
            "CrashLoopBackOff",
            "Redis refuses the user name or password",
        ),
    ] {
        rig.apply(&named("demo", merged(ray(), patch))).await.unwrap();
        explains(&rig, "raycluster/demo", reason, words).await;
        assert!(!rig.tool(&["status", "raycluster/demo"]).await.1.contains("hunter2"));
        rig.kubectl(&["delete", "raycluster/demo", "--cascade=foreground"]).await.unwrap();
    }

    rig.apply(&service("greter:app", &named("", ray()))).await.unwrap();
    explains(&rig, "rayservice/shop", "ApplicationFailed", "No module named 'greter'").await;
    rig.kubectl(&["delete", "rayservice/shop", "--cascade=foreground"]).await.unwrap();

    let spec = json!({"entrypoint": ENTRYPOINT, "rayClusterSpec": named("", ray())["spec"], "shutdownAfterJobFinishes": true});
    rig.submit("train", spec).await;
    let shows = async |command: &str, words: &str| {
        eventually(words, async || {
            rig.tool(&[command, "rayjob/train"]).await.1.contains(words).then_some(())
        })
        .await;
    };
    shows("logs", "first words").await;
    shows("status", "'GPU': 8.0").await;
    let fail = async {
        let script =
            "import ray; ray.init(); ray.experimental.internal_kv._internal_kv_put('fail', 'yes')";
        let head = rig.head().await;
        sandbox
            .exec(&rig.namespace, &head, None, ["python", "-c", script])
            .await
            .unwrap()
            .output()
            .await
            .unwrap()
    };
    let ((code, followed), _) = tokio::join!(rig.tool(&["logs", "-f", "rayjob/train"]), fail);
    assert!(
        code == 0 && followed.contains("first words") && followed.contains("\n199\n"),
        "{followed}"
    );

    explains(&rig, "rayjob/train", "Application", "ZeroDivisionError").await;
    eventually("the cluster to go", async || {
        rig.pods("ray.io/cluster").await.is_empty().then_some(())
    })
    .await;
    shows("logs", "first words").await;
    let attempt = rig.is("train", "Failed").await.attempts.remove(0);
    assert_eq!((attempt.cause, attempt.exit_code), (Some(AttemptCause::Application), Some(1)));
}
