//! A status reports only runs that happened, and only what is still so.

use super::*;

fn fixed_id() -> Value {
    json!({"submissionMode": "HTTPMode", "jobId": "nightly", "clusterSelector": {"ray.io/cluster": "demo"}})
}

fn job_in_ray(status: JobStatus, entrypoint: &str, session: &str) -> Answer {
    let (entrypoint, session) = (Some(entrypoint.to_owned()), Some(session.to_owned()));
    Answer::Known(JobInfo { status, message: None, start: None, end: None, entrypoint, session })
}

/// A job whose cluster becomes ready while Ray gives this answer.
fn meeting(answer: Answer) -> Scene {
    let mut scene = Scene::new(fixed_id());
    scene.answer = Some(answer);
    scene.start_cluster();
    scene
}

#[test]
fn an_earlier_job_with_the_same_id_is_not_this_run() {
    for earlier in [
        job_in_ray(JobStatus::Succeeded, "true", SESSION),
        job_in_ray(JobStatus::Running, "another command", SESSION),
    ] {
        let mut scene = meeting(earlier);
        assert_eq!(scene.settle(), "Failed//SubmissionFailed");
        assert!(scene.job["status"]["message"].as_str().unwrap().contains("spec.jobId"));
        assert_eq!(scene.debts, [], "deleting the RayJob must not stop someone else's job");
    }
    let mut heir = meeting(job_in_ray(JobStatus::Running, "true", SESSION));
    assert_eq!(heir.settle(), "Running/RUNNING/");
}

#[test]
fn a_scheduled_run_whose_id_is_taken_gets_its_own() {
    let mut scene = Scene::new(fixed_id());
    let metadata = json!({"name": "etl-29671920", "labels": {"ray.io/cronjob-name": "etl"}});
    scene.job = merged(scene.job.take(), json!({"metadata": metadata}));
    scene.rival = Some("etl-29671860".to_owned());
    scene.start_cluster();
    let uid: String = scene.job["metadata"]["uid"].as_str().unwrap().chars().take(8).collect();
    let Some(Order::Submit { request, .. }) = &scene.order else { panic!("{:?}", scene.order) };
    assert_eq!(request["submission_id"], format!("nightly-29671920-{uid}-1"));
}

#[test]
fn a_job_that_turns_up_in_a_later_session_is_marked_as_run_twice() {
    let mut scene = Scene::ready(json!({}));
    scene.hears(job_in_ray(JobStatus::Running, "true", SESSION));
    assert_eq!(scene.warnings, [""; 0]);
    scene.hears(job_in_ray(JobStatus::Running, "true", "session_2"));
    assert_eq!(scene.warnings, ["Resubmitted"]);
    assert!(Binding::stored_on(&decode(&scene.job)).unwrap().resubmitted);
}

#[test]
fn a_job_that_is_gone_does_not_go_on_saying_that_it_runs() {
    let http = json!({"submissionMode": "HTTPMode"});
    let mut forgotten = Scene::ready(http.clone());
    forgotten.hears(known(JobStatus::Running));
    assert_eq!(forgotten.hears(Answer::Forgotten), "Failed/FAILED/AppFailed");
    assert!(forgotten.job["status"]["dashboardURL"].is_string(), "its cluster is still there");

    let mut late = Scene::ready(merged(
        http,
        json!({"activeDeadlineSeconds": 5, "shutdownAfterJobFinishes": true}),
    ));
    late.hears(known(JobStatus::Running));
    assert_eq!(late.waits(5), "Failed/STOPPED/DeadlineExceeded");
    let status = &late.job["status"];
    assert_eq!([&status["dashboardURL"], &status["rayClusterStatus"]], [&Value::Null; 2]);
}

#[test]
fn silence_is_retried_if_the_head_is_not_ready() {
    for (head_is_ready, end) in
        [("True", "Failed//JobStatusCheckTimeoutExceeded"), ("False", "Initializing//")]
    {
        let mut scene = Scene::ready(json!({"submissionMode": "HTTPMode", "backoffLimit": 1}));
        scene.hears(known(JobStatus::Running));
        scene.cluster.as_mut().unwrap()["status"]["conditions"] = json!([{
            "type": "HeadPodReady", "status": head_is_ready, "reason": "R", "message": "", "lastTransitionTime": scene.now,
        }]);
        scene.goes_silent();
        assert_eq!(scene.waits(300), end);
    }
}

#[test]
fn a_retry_waits_for_the_last_attempts_pods_and_then_backs_off() {
    let mut scene = Scene::ready(json!({"submissionMode": "HTTPMode", "backoffLimit": 5}));
    scene.head.as_mut().unwrap()["metadata"]["deletionTimestamp"] = json!(scene.now);
    assert!(scene.hears(known(JobStatus::Failed)).starts_with("Retrying"));
    assert!(scene.waits(59).starts_with("Retrying"));
    assert_eq!(scene.waits(1), "Initializing//");

    scene.start_cluster();
    assert!(scene.waits(9).starts_with("Retrying"));
    assert_eq!(scene.waits(1), "Initializing//");
}

#[test]
fn the_default_submitter_pulls_and_is_confined_like_the_head() {
    let ray =
        json!({"imagePullPolicy": "Never", "securityContext": {"allowPrivilegeEscalation": false}});
    let pod = json!({"spec": {"imagePullSecrets": [{"name": "registry"}], "securityContext": {"runAsNonRoot": true}}});
    let template = merged(fixtures::template(ray.clone()), pod.clone());
    let scene = Scene::ready(json!({"rayClusterSpec": {"headGroupSpec": {"template": template}}}));
    let spec = &scene.submitter.unwrap()["spec"]["template"]["spec"];
    assert_eq!(&merged(spec.clone(), pod["spec"].clone()), spec);
    assert_eq!(merged(spec["containers"][0].clone(), ray), spec["containers"][0]);
}

#[test]
fn a_templates_own_sidecar_submitter_is_merged() {
    let mut template = fixtures::template(json!({}));
    template["spec"]["containers"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "ray-job-submitter", "image": "small"}));
    let scene = Scene::new(
        json!({"submissionMode": "SidecarMode", "rayClusterSpec": {"headGroupSpec": {"template": template}}}),
    );
    let containers =
        &scene.cluster.unwrap()["spec"]["headGroupSpec"]["template"]["spec"]["containers"];
    assert!(
        containers[1]["image"] == "small"
            && containers[1]["args"].is_array()
            && containers[2].is_null()
    );
}

#[test]
fn the_jobs_own_load_balancer_is_as_private_as_its_clusters() {
    let cluster = json!({"headServiceAnnotations": {"internal": "true"}, "headGroupSpec": {"serviceType": "LoadBalancer"}});
    let scene = Scene::ready(json!({"submissionMode": "HTTPMode", "rayClusterSpec": cluster}));
    assert_eq!(scene.service.unwrap()["metadata"]["annotations"]["internal"], "true");
}

#[test]
fn a_sidecar_does_not_report_an_earlier_job_from_retained_storage() {
    let mut scene = Scene::ready(json!({"submissionMode": "SidecarMode", "jobId": "nightly"}));
    let Answer::Known(mut job) = known(JobStatus::Succeeded) else { unreachable!() };
    job.end = Some(scene.now - jiff::SignedDuration::from_hours(24));
    assert_eq!(scene.hears(Answer::Known(job)), "Failed//SubmissionFailed");
}

#[test]
fn a_finished_jobs_load_balancer_still_follows_its_template() {
    let cluster = json!({"headGroupSpec": {"serviceType": "LoadBalancer"}});
    let mut scene = Scene::ready(json!({"submissionMode": "HTTPMode", "rayClusterSpec": cluster}));
    scene.hears(known(JobStatus::Succeeded));
    scene.cluster.as_mut().unwrap()["spec"]["headServiceAnnotations"] = json!({"internal": "true"});
    scene.settle();
    assert_eq!(scene.service.unwrap()["metadata"]["annotations"]["internal"], "true");
}
