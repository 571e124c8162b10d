//! A status reports only runs that happened, and only what is still so.

use super::*;

fn fixed_id() -> Value {
    json!({"submissionMode": "HTTPMode", "jobId": "nightly", "clusterSelector": {"ray.io/cluster": "demo"}})
}

fn job_in_ray(status: JobStatus, entrypoint: &str, session: &str) -> Answer {
    let (entrypoint, session) = (Some(entrypoint.to_owned()), Some(session.to_owned()));
    Answer::Known(JobInfo {
        status,
        message: None,
        start: None,
        end: None,
        entrypoint,
        session,
        exit_code: None,
        log: None,
    })
}

/// A job whose cluster becomes ready while Ray gives this answer.
fn meeting(answer: Answer) -> JobFixture {
    let mut fixture = JobFixture::new(fixed_id());
    fixture.answer = Some(answer);
    fixture.start_cluster();
    fixture
}

#[test]
fn an_earlier_job_with_the_same_id_is_not_this_run() {
    for earlier in [
        job_in_ray(JobStatus::Succeeded, "true", SESSION),
        job_in_ray(JobStatus::Running, "another command", SESSION),
    ] {
        let mut fixture = meeting(earlier);
        assert_eq!(fixture.settle(), "Failed//SubmissionFailed");
        assert!(fixture.job["status"]["message"].as_str().unwrap().contains("spec.jobId"));
        assert_eq!(fixture.debts, [], "deleting the RayJob must not stop someone else's job");
    }
    let mut heir = meeting(job_in_ray(JobStatus::Running, "true", SESSION));
    assert_eq!(heir.settle(), "Running/RUNNING/");
}

#[test]
fn a_scheduled_run_whose_id_is_taken_gets_its_own() {
    let mut fixture = JobFixture::new(fixed_id());
    let metadata = json!({"name": "etl-29671920", "labels": {"ray.io/cronjob-name": "etl"}});
    fixture.job = merged(fixture.job.take(), json!({"metadata": metadata}));
    fixture.rival = Some("etl-29671860".to_owned());
    fixture.start_cluster();
    let uid: String = fixture.job["metadata"]["uid"].as_str().unwrap().chars().take(8).collect();
    let Some(Command::Submit { request, .. }) = &fixture.command else {
        panic!("{:?}", fixture.command)
    };
    assert_eq!(request["submission_id"], format!("nightly-29671920-{uid}-1"));
}

#[test]
fn a_job_that_turns_up_in_a_later_session_is_marked_as_run_twice() {
    let mut fixture = JobFixture::ready(json!({}));
    fixture.hears(job_in_ray(JobStatus::Running, "true", SESSION));
    assert_eq!(fixture.warnings, [""; 0]);
    fixture.hears(job_in_ray(JobStatus::Running, "true", "session_2"));
    assert_eq!(fixture.warnings, ["Resubmitted"]);
    assert!(Binding::stored_on(&decode(&fixture.job)).unwrap().resubmitted);
}

#[test]
fn a_job_that_is_gone_does_not_go_on_saying_that_it_runs() {
    let http = json!({"submissionMode": "HTTPMode"});
    let mut forgotten = JobFixture::ready(http.clone());
    forgotten.hears(known(JobStatus::Running));
    assert_eq!(forgotten.hears(Answer::Forgotten), "Failed/FAILED/AppFailed");
    assert!(forgotten.job["status"]["dashboardURL"].is_string(), "its cluster is still there");

    let mut late = JobFixture::ready(merged(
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
        let mut fixture =
            JobFixture::ready(json!({"submissionMode": "HTTPMode", "backoffLimit": 1}));
        fixture.hears(known(JobStatus::Running));
        fixture.cluster.as_mut().unwrap()["status"]["conditions"] = json!([{
            "type": "HeadPodReady", "status": head_is_ready, "reason": "R", "message": "", "lastTransitionTime": fixture.now,
        }]);
        fixture.goes_silent();
        assert_eq!(fixture.waits(300), end);
    }
}

#[test]
fn a_retry_waits_for_the_last_attempts_pods_and_then_backs_off() {
    let mut fixture = JobFixture::ready(json!({"submissionMode": "HTTPMode", "backoffLimit": 5}));
    fixture.head.as_mut().unwrap()["metadata"]["deletionTimestamp"] = json!(fixture.now);
    assert!(fixture.hears(known(JobStatus::Failed)).starts_with("Retrying"));
    assert!(fixture.waits(59).starts_with("Retrying"));
    assert_eq!(fixture.waits(1), "Initializing//");

    fixture.start_cluster();
    assert!(fixture.waits(9).starts_with("Retrying"));
    assert_eq!(fixture.waits(1), "Initializing//");
}

#[test]
fn the_default_submitter_pulls_and_is_confined_like_the_head() {
    let ray =
        json!({"imagePullPolicy": "Never", "securityContext": {"allowPrivilegeEscalation": false}});
    let pod = json!({"spec": {"imagePullSecrets": [{"name": "registry"}], "securityContext": {"runAsNonRoot": true}}});
    let unconfined = json!({"securityContext": {"seccompProfile": {"type": "Unconfined"}}});
    let template = merged(fixtures::template(merged(ray.clone(), unconfined)), pod.clone());
    let fixture =
        JobFixture::ready(json!({"rayClusterSpec": {"headGroupSpec": {"template": template}}}));
    let spec = &fixture.submitter.unwrap()["spec"]["template"]["spec"];
    assert_eq!(&merged(spec.clone(), pod["spec"].clone()), spec);
    assert_eq!(merged(spec["containers"][0].clone(), ray), spec["containers"][0]);
    assert!(spec["containers"][0]["securityContext"]["seccompProfile"].is_null());
}

#[test]
fn a_templates_own_sidecar_submitter_is_merged() {
    let mut template = fixtures::template(json!({}));
    template["spec"]["containers"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "ray-job-submitter", "image": "small"}));
    let fixture = JobFixture::new(
        json!({"submissionMode": "SidecarMode", "rayClusterSpec": {"headGroupSpec": {"template": template}}}),
    );
    let containers =
        &fixture.cluster.unwrap()["spec"]["headGroupSpec"]["template"]["spec"]["containers"];
    assert!(
        containers[1]["image"] == "small"
            && containers[1]["args"].is_array()
            && containers[2].is_null()
    );
}

#[test]
fn the_jobs_own_load_balancer_is_as_private_as_its_clusters() {
    let cluster = json!({"headServiceAnnotations": {"internal": "true"}, "headGroupSpec": {"serviceType": "LoadBalancer"}});
    let fixture =
        JobFixture::ready(json!({"submissionMode": "HTTPMode", "rayClusterSpec": cluster}));
    assert_eq!(fixture.service.unwrap()["metadata"]["annotations"]["internal"], "true");
}

#[test]
fn a_sidecar_does_not_report_an_earlier_job_from_retained_storage() {
    let mut fixture =
        JobFixture::ready(json!({"submissionMode": "SidecarMode", "jobId": "nightly"}));
    let Answer::Known(mut job) = known(JobStatus::Succeeded) else { unreachable!() };
    job.end = Some(fixture.now - jiff::SignedDuration::from_hours(24));
    assert_eq!(fixture.hears(Answer::Known(job)), "Failed//SubmissionFailed");
}

#[test]
fn a_finished_jobs_load_balancer_still_follows_its_template() {
    let cluster = json!({"headGroupSpec": {"serviceType": "LoadBalancer"}});
    let mut fixture =
        JobFixture::ready(json!({"submissionMode": "HTTPMode", "rayClusterSpec": cluster}));
    fixture.hears(known(JobStatus::Succeeded));
    fixture.cluster.as_mut().unwrap()["spec"]["headServiceAnnotations"] =
        json!({"internal": "true"});
    fixture.settle();
    assert_eq!(fixture.service.unwrap()["metadata"]["annotations"]["internal"], "true");
}

#[test]
fn each_attempt_is_recorded_with_its_cause_and_only_the_last_ten_are_kept() {
    let mut job = JobFixture::ready(json!({"submissionMode": "HTTPMode", "backoffLimit": 20}));
    for attempt in 0..12 {
        job.hears(known(JobStatus::Running));
        job.hears(if attempt % 2 == 0 { known(JobStatus::Failed) } else { Answer::Forgotten });
        (job.answer, job.head) = (Some(unknown(SESSION)), None);
        job.waits(600);
        job.start_cluster();
    }
    job.hears(known(JobStatus::Succeeded));
    let attempts = job.job["status"]["attempts"].as_array().unwrap();
    let last: Vec<_> = attempts[7..].iter().map(|it| json!([it["number"], it["cause"]])).collect();
    assert_eq!(json!(last), json!([[11, "Application"], [12, "HeadLost"], [13, null]]));
    assert!(attempts[8]["message"].as_str().unwrap().ends_with("Its log was lost with the head."));
}
