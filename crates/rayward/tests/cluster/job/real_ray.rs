//! Each submission mode on real Ray, with token authentication.

use futures::future::join_all;
use ray_client::{Dashboard, JobStatus, Submission, Token};
use rayward_api::job::RayJobStatus;
use rayward_sandbox::{Node, Sandbox, Target};
use serde_json::{Value, json};

use super::lab::shared;
use crate::rig::{
    CRDS, RAYWARD, Rig, cluster, eventually, groups, merged, template, turn_for_real_ray,
};

const IMAGE: &str = "rayproject/ray:2.61.0";
/// It gets to its last line only if every character, and the runtime environment, arrive as typed.
const AWKWARD: &str = r#"X='a  "b"' && test "$X" = 'a  "b"' || exit 9; # it's a comment
test "$(echo $$)" = "$$" && test "`echo $QUOTED`" = "it's \"5\$\" & ;" || exit 9
echo "got to the end";"#;
const RUNTIME_ENV: &str = "env_vars:\n  QUOTED: it's \"5$\" & ;\n";

fn awkward(mode: &str, code: u8) -> Value {
    json!({
        "submissionMode": mode,
        "entrypoint": format!("{AWKWARD} exit {code}"),
        "runtimeEnvYAML": RUNTIME_ENV,
        "metadata": {"price": "$(5) `five`"},
    })
}

async fn ends(rig: &Rig<'_>, name: &str, code: u8) -> RayJobStatus {
    let status = rig.job_where(name, "finished", |status| status.end_time.is_some()).await;
    let (state, message) =
        (json!(status.job_deployment_status), status.message.as_deref().unwrap());
    let expected = if code == 0 { "successfully" } else { "exit code 3" };
    let log = rig.kubectl(&["get", "pods", "-o=wide"]).await.unwrap();
    assert!(message.contains(expected), "{name}: {message}\n{log}");
    assert_eq!(state, if code == 0 { "Complete" } else { "Failed" });
    assert!(status.ray_job_info.start_time.is_some() && status.ray_job_info.end_time.is_some());
    status
}

async fn log_of_submitter(rig: &Rig<'_>, name: &str) -> String {
    let pods = rig.pods(&format!("job-name={name}")).await;
    assert_eq!(pods.len(), 1);
    rig.kubectl(&["logs", &pods[0]]).await.unwrap()
}

#[tokio::test]
async fn each_mode_runs_a_job_to_success_and_to_failure() {
    let _turn = turn_for_real_ray().await;
    let sandbox = Sandbox::builder(RAYWARD).node(Node::Process).crds(CRDS).start().await.unwrap();
    let mut rig = Rig::on(&sandbox).await;
    rig.start_operator();
    let head = json!({"spec": {"headGroupSpec": {"template": template(json!({"image": IMAGE}))}}});
    let demo = cluster(merged(groups([]), head));
    for code in [0, 3] {
        let own = json!({"rayClusterSpec": demo["spec"], "shutdownAfterJobFinishes": true});
        let name = format!("sidecar-{code}");
        rig.submit(&name, merged(awkward("SidecarMode", code), own)).await;
        ends(&rig, &name, code).await;
    }

    rig.apply(&demo).await.unwrap();
    let modes = [("http", "HTTPMode"), ("pod", "K8sJobMode")];
    let cases = modes.iter().flat_map(|mode| [(mode, 0), (mode, 3)]);
    join_all(cases.map(async |((name, mode), code)| {
        let name = format!("{name}-{code}");
        rig.submit(&name, shared(awkward(mode, code))).await;
        ends(&rig, &name, code).await;
    }))
    .await;
    assert!(log_of_submitter(&rig, "pod-0").await.contains("got to the end"));
    on_a_running_cluster(&rig).await;
}

async fn on_a_running_cluster(rig: &Rig<'_>) {
    let (namespace, name) = (rig.namespace.clone(), "demo-head-svc".to_owned());
    let forward =
        rig.sandbox.forward(&Target::Service { namespace, name, port: 8265 }, None).unwrap();
    let token = ["get", "secret/demo", "-o=go-template={{.data.auth_token | base64decode}}"];
    let token = Token::new(rig.kubectl(&token).await.unwrap().as_bytes()).unwrap();
    let ray = Dashboard::new(&forward.address().to_string(), Some(token)).unwrap();

    // Variables of the submitter's own still reach the job, in each way of writing them.
    let env = json!({"image": IMAGE, "env": [{"name": "DATA", "value": "a 'b'"}, {"name": "N", "value": "7"}]});
    let borrowing = json!({
        "submissionMode": "K8sJobMode",
        "submitterPodTemplate": template(env),
        "runtimeEnvYAML": "env_vars: {COPY: '${DATA}'}",
        "entrypoint": r#"echo "<$DATA> <$COPY> <$(N)>" '<$N>'; sleep 600"#,
    });
    rig.submit("forgotten", shared(borrowing)).await;
    rig.submit("deleted", shared(json!({"entrypoint": "sleep 600", "jobId": "a b&c"}))).await;
    for code in [0, 3] {
        let id = &format!("mine-{code}");
        rig.submit(id, shared(json!({"submissionMode": "InteractiveMode", "jobId": id}))).await;
        rig.waits(id, "WaitingForSubmission").await;
        ray.submit_job(&Submission { id, entrypoint: &format!("exit {code}") }).await.unwrap();
        ends(rig, id, code).await;
    }
    rig.is("deleted", "Running/RUNNING").await;
    rig.kubectl(&["delete", "rayjob/deleted"]).await.unwrap();
    eventually("a stop", async || {
        (ray.job("a b&c").await.unwrap().status == JobStatus::Stopped).then_some(())
    })
    .await;

    rig.is("forgotten", "Running/RUNNING").await;
    let prints = async |text: &str| {
        eventually(text, async || {
            log_of_submitter(rig, "forgotten").await.contains(text).then_some(())
        })
        .await;
    };
    prints("<a 'b'> <a 'b'> <7> <$N>").await;
    rig.kubectl(&["delete", "pod", "--grace-period=1", &rig.head().await]).await.unwrap();
    rig.is("forgotten", "Failed/FAILED/AppFailed").await;
    prints("It is not submitted again").await;
}
