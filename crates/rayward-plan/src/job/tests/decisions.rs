//! When a job is submitted, failed and cleaned up.

use super::*;

fn http(spec: Value) -> Value {
    merged(json!({"submissionMode": "HTTPMode"}), spec)
}

fn shared(spec: Value) -> Value {
    merged(json!({"clusterSelector": {"ray.io/cluster": "demo"}}), spec)
}

#[test]
fn a_job_is_sent_only_to_the_session_that_it_is_bound_to() {
    let mut fixture = JobFixture::ready(http(json!({})));
    assert!(
        matches!(&fixture.command, Some(Command::Submit { session: Some(it), .. }) if it == SESSION)
    );
    assert_eq!(fixture.hears(unknown("session_2")), "Failed//AppFailed");

    let mut fixture = JobFixture::ready(http(json!({"backoffLimit": 1})));
    fixture.hears(known(JobStatus::Running));
    assert_eq!(fixture.hears(unknown(SESSION)), "Initializing//");
    assert_eq!(fixture.writes[3..], ["delete Cluster", "delete AllPods", "create Cluster"]);
}

#[test]
fn the_stored_forms_are_fixed() {
    let fixture = JobFixture::ready(shared(http(json!({}))));
    let binding = fixture.job["metadata"]["annotations"][BINDING].as_str().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(binding).unwrap(),
        json!({
            "version": 1, "jobUid": "train-uid", "cluster": "demo", "clusterUid": "demo-uid",
            "session": SESSION, "since": "2026-01-01T00:00:00Z",
        })
    );
    let debt = json!({"format": "1", "namespace": "ml", "cluster": "demo", "clusterUid": "demo-uid", "jobId": "train-abcde"});
    assert_eq!((json!(fixture.debts[0]), &decode(&debt)), (debt.clone(), &fixture.debts[0]));
    assert!(serde_json::from_value::<SharedJob>(merged(debt, json!({"format": "2"}))).is_err());
}

#[test]
fn a_namesake_of_the_shared_cluster_gets_neither_the_job_nor_a_stop() {
    let mut fixture = JobFixture::ready(shared(http(json!({}))));
    fixture.cluster.as_mut().unwrap()["metadata"]["uid"] = json!("other");
    assert_eq!(fixture.settle(), "Failed//AppFailed");
    assert_eq!((fixture.command, fixture.debts.len()), (None, 0));
}

#[test]
fn a_deadline_waits_for_rays_word_and_then_stops_the_job() {
    let late = || {
        let mut fixture = JobFixture::ready(shared(json!({"activeDeadlineSeconds": 60})));
        fixture.submitter.as_mut().unwrap()["status"] = json!({"ready": 1});
        fixture.hears(known(JobStatus::Running));
        fixture.answer = None;
        assert_eq!(fixture.waits(3600), "Running/RUNNING/");
        fixture
    };
    assert_eq!(late().hears(known(JobStatus::Succeeded)), "Complete/SUCCEEDED/");

    let mut fixture = late();
    assert_eq!(fixture.goes_silent(), "Running/RUNNING/");
    assert_eq!(fixture.waits(10), "Failed/RUNNING/DeadlineExceeded");
    assert_eq!((&fixture.command, fixture.debts.len()), (&Some(Command::Stop), 1));
    assert_eq!(fixture.hears(known(JobStatus::Stopped)), "Failed/STOPPED/DeadlineExceeded");
    assert_eq!((fixture.command, fixture.debts.len()), (None, 0));
}

#[test]
fn silence_is_timed_from_its_stored_start_and_is_not_retried() {
    let mut fixture = JobFixture::ready(http(json!({"backoffLimit": 3})));
    fixture.goes_silent();
    fixture.waits(299);
    fixture.hears(known(JobStatus::Running));
    fixture.goes_silent();
    assert_eq!(fixture.waits(299), "Running/RUNNING/");
    // A new process tries for itself first.
    fixture.goes_silent();
    assert_eq!(fixture.waits(9), "Running/RUNNING/");
    assert_eq!(fixture.waits(1), "Failed//JobStatusCheckTimeoutExceeded");
}

#[test]
fn a_job_that_nobody_submits_fails_and_its_submitter_is_halted() {
    let mut fixture = JobFixture::ready(json!({}));
    assert_eq!(fixture.waits(899), "Running//");
    assert_eq!(fixture.waits(1), "Failed//SubmissionFailed");
    assert_eq!(fixture.submitter.unwrap()["spec"]["suspend"], true);

    let mut fixture = JobFixture::ready(json!({"submissionMode": "InteractiveMode"}));
    assert_eq!(fixture.waits(3600), "Waiting//");
    assert_eq!(fixture.edits(json!({"spec": {"jobId": "mine"}})), "Running//");
    assert_eq!(fixture.waits(900), "Failed//SubmissionFailed");
}

#[test]
fn a_submitter_that_never_exits_does_not_change_the_outcome() {
    let mut fixture = JobFixture::ready(json!({}));
    assert_eq!(fixture.hears(known(JobStatus::Succeeded)), "Running/SUCCEEDED/");
    fixture.hears(Answer::Forgotten);
    assert_eq!(
        fixture.waits(300),
        "Complete/SUCCEEDED/JobDeploymentStatusTransitionGracePeriodExceeded"
    );
}

#[test]
fn waiting_heeds_suspension_and_both_deadlines() {
    for (spec, state) in [
        (json!({"suspend": true, "shutdownAfterJobFinishes": true}), "Suspended//"),
        (json!({"activeDeadlineSeconds": 5}), "Failed//DeadlineExceeded"),
        (json!({"preRunningDeadlineSeconds": 5}), "Failed//PreRunningDeadlineExceeded"),
    ] {
        let mut fixture = JobFixture::ready(json!({"submissionMode": "InteractiveMode"}));
        fixture.waits(5);
        assert_eq!(fixture.edits(json!({"spec": spec})), state);
    }
}

#[test]
fn a_sidecar_that_ends_before_the_workers_are_up_ends_the_job() {
    let mut fixture = JobFixture::new(json!({"submissionMode": "SidecarMode"}));
    let exited = json!({"name": build::CONTAINER, "state": {"terminated": {"exitCode": 1}}});
    fixture.head = Some(json!({
        "metadata": {"labels": {"ray.io/node-type": "head"}},
        "status": {"containerStatuses": [exited]},
    }));
    assert_eq!(fixture.hears(known(JobStatus::Failed)), "Failed/FAILED/AppFailed");
}

#[test]
fn a_job_that_a_sidecar_submits_after_the_deadline_is_stopped() {
    let mut fixture =
        JobFixture::new(json!({"submissionMode": "SidecarMode", "preRunningDeadlineSeconds": 5}));
    assert_eq!(fixture.waits(5), "Failed//PreRunningDeadlineExceeded");
    let running = json!({"name": build::CONTAINER, "state": {"running": {}}});
    fixture.head = Some(json!({
        "metadata": {"labels": {"ray.io/node-type": "head"}},
        "status": {"containerStatuses": [running]},
    }));
    // Ray answers before the sidecar has submitted anything, and an idle poller would ask no more.
    fixture.hears(unknown(SESSION));
    assert_eq!(fixture.command, Some(Command::Watch));
    fixture.hears(known(JobStatus::Running));
    assert_eq!(fixture.command, Some(Command::Stop));
}

#[test]
fn a_cluster_that_will_not_go_holds_a_suspension_for_two_minutes() {
    let mut fixture = JobFixture::new(json!({"shutdownAfterJobFinishes": true}));
    fixture.cluster.as_mut().unwrap()["metadata"]["deletionTimestamp"] = json!(fixture.now);
    assert_eq!(fixture.edits(json!({"spec": {"suspend": true}})), "Suspending//");
    assert_eq!(fixture.waits(120), "Suspended//");
}

#[test]
fn an_invalid_edit_neither_ends_a_job_nor_deletes_its_cluster() {
    let mut fixture = JobFixture::ready(http(json!({})));
    fixture.hears(known(JobStatus::Running));
    let invalid =
        json!({"suspend": true, "deletionStrategy": {"onSuccess": {"policy": "DeleteCluster"}}});
    assert_eq!(fixture.edits(json!({"spec": invalid})), "Running/RUNNING/");
    assert_eq!(fixture.hears(known(JobStatus::Succeeded)), "Complete/SUCCEEDED/");
    // As KubeRay would leave it.
    let spoilt = json!({"status": {"jobDeploymentStatus": "ValidationFailed", "reason": "ValidationFailed"}});
    assert_eq!(fixture.edits(spoilt), "Complete/SUCCEEDED/");
    assert!(fixture.cluster.is_some() && fixture.job["status"]["succeeded"] == 1);
}

#[test]
fn the_rules_that_name_an_outcome_come_before_those_for_other_failures() {
    let by_ray =
        json!({"policy": "DeleteSelf", "condition": {"jobStatus": "FAILED", "ttlSeconds": 10}});
    let by_us = json!({"policy": "DeleteCluster", "condition": {"jobDeploymentStatus": "Failed", "ttlSeconds": 20}});
    for (rules, deletion) in
        [(json!([by_ray, by_us]), "delete Cluster"), (json!([by_ray]), "delete RayJob")]
    {
        let strategy = json!({"deletionRules": rules});
        let mut fixture =
            JobFixture::new(json!({"activeDeadlineSeconds": 1, "deletionStrategy": strategy}));
        fixture.waits(1);
        fixture.waits(9);
        assert_eq!(fixture.writes, ["create Cluster"]);
        fixture.now += SignedDuration::from_secs(11);
        fixture.step();
        assert_eq!(fixture.writes[1..], [deletion]);
    }
}

#[test]
fn the_operator_can_be_told_to_delete_jobs_in_place_of_their_clusters() {
    let mut fixture = JobFixture::ready(shared(http(json!({"shutdownAfterJobFinishes": true}))));
    fixture.hears(known(JobStatus::Succeeded));
    fixture.settings.delete_finished_jobs = true;
    fixture.step();
    assert_eq!(fixture.writes, ["patch RayJob", "delete RayJob"]);
}
