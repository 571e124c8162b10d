//! What a job's children look like.

use super::*;

/// Takes out the program, and gives the order that it gets once Kubernetes has read its arguments.
fn take_order(container: &mut Value) -> Value {
    let args = container["args"].take();
    let text = args[2].as_str().unwrap();
    assert!(!text.replace("$$", "").contains('$') && !args[0].as_str().unwrap().contains("$("));
    serde_json::from_str(&text.replace("$$", "$")).unwrap()
}

#[test]
fn the_submitter_has_kuberays_names_labels_and_resources() {
    let entrypoint = "echo \"$(PYTHONUNBUFFERED_)\" $$ && b; # c\n";
    let spec = json!({
        "entrypoint": entrypoint, "entrypointNumCpus": 0.5, "entrypointNumGpus": 0,
        "entrypointResources": "{\"TPU\": 4}", "rayClusterSpec": {"rayVersion": "2.61.0"},
    });
    let mut job = JobFixture::ready(spec).submitter.unwrap();
    let order = take_order(&mut job["spec"]["template"]["spec"]["containers"][0]);
    let request = json!({
        "entrypoint": entrypoint, "submission_id": "train-abcde",
        "entrypoint_num_cpus": 0.5, "entrypoint_resources": {"TPU": 4},
    });
    assert_eq!((&order["request"], &order["session"]), (&request, &json!(SESSION)));
    insta::assert_json_snapshot!(job);
}

#[test]
fn a_command_of_the_users_is_kept() {
    let template = fixtures::template(json!({"command": ["/submitter"], "args": ["--", "x"]}));
    let mut fixture = JobFixture::ready(json!({"submitterPodTemplate": template}));
    let container = &fixture.submitter.take().unwrap()["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(
        [&container["command"], &container["args"]],
        [&json!(["/submitter"]), &json!(["--", "x"])]
    );
    assert_eq!(
        container["env"][2],
        json!({"name": "RAY_JOB_SUBMISSION_ID", "value": "train-abcde"})
    );
    assert_eq!(fixture.settle(), "Failed//SubmissionFailed");
}

#[test]
fn a_sidecar_joins_a_head_that_never_restarts() {
    let own = json!({"headGroupSpec": {"rayStartParams": {"dashboard-port": "9000"}}});
    let mut cluster =
        JobFixture::new(json!({"submissionMode": "SidecarMode", "rayClusterSpec": own}))
            .cluster
            .unwrap();
    assert_eq!(cluster["metadata"]["labels"]["ray.io/job-submission-mode"], "SidecarMode");
    assert_eq!(
        cluster["metadata"]["annotations"],
        json!({"ray.io/disable-provisioned-head-restart": "true"})
    );
    let head = &mut cluster["spec"]["headGroupSpec"]["template"]["spec"];
    assert_eq!(
        [&head["restartPolicy"], &head["containers"][1]["name"]],
        ["Never", "ray-job-submitter"]
    );
    let order = take_order(&mut head["containers"][1]);
    assert_eq!(
        (&order["address"], &order["exitsWithJob"]),
        (&json!("http://127.0.0.1:9000"), &json!(true))
    );
}
