//! An attempt runs once, and its outcome is Ray's, whatever is lost or killed.

use futures::future::join_all;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Patch, PatchParams};
use rayward_api::RayCluster;
use rayward_sandbox::Simulate;
use serde_json::json;

use super::lab::{JobFixture, cluster_of, shared};
use crate::rig::{cluster, eventually, groups, merged};

#[tokio::test]
async fn a_job_in_each_state_survives_a_sigkill() {
    let mut lab = JobFixture::open().await;
    let pending = json!({"metadata": {"annotations": Simulate::Pending.annotations()}});
    let shutdown = json!({"shutdownAfterJobFinishes": true});
    lab.submit("initializing", json!({"rayClusterSpec": {"headGroupSpec": {"template": pending}}}))
        .await;
    lab.submit("waiting", json!({"submissionMode": "InteractiveMode"})).await;
    lab.submit("submitter", json!({"submissionMode": "K8sJobMode"})).await;
    lab.submit("suspended", merged(json!({"suspend": true}), shutdown.clone())).await;
    lab.submit("invalid", json!({"backoffLimit": -1})).await;
    let kept = merged(json!({"ttlSecondsAfterFinished": 3600}), shutdown.clone());
    let (running, suspending, retrying, complete, failed) = tokio::join!(
        lab.running("running", json!({})),
        lab.running("suspending", shutdown),
        lab.running("retrying", json!({"backoffLimit": 1})),
        lab.running("complete", kept),
        lab.running("failed", json!({})),
    );
    let doomed = [&suspending, &retrying].map(cluster_of);
    let hold = async |lab: &JobFixture, finalizers: &[&str]| {
        let patch = Patch::Merge(json!({"metadata": {"finalizers": finalizers}}));
        for name in doomed {
            lab.api::<RayCluster>().patch(name, &PatchParams::default(), &patch).await.unwrap();
        }
    };
    hold(&lab, &["example.com/hold"]).await;
    lab.change_job("suspending", json!({"spec": {"suspend": true}})).await;
    for (job, state) in [(&retrying, "FAILED"), (&complete, "SUCCEEDED"), (&failed, "FAILED")] {
        lab.ray_says(job, state);
    }
    for state in ["Waiting", "Suspending", "Suspended", "Retrying", "Complete", "Failed"] {
        lab.is(&state.to_lowercase(), state).await;
    }
    lab.is("invalid", "ValidationFailed").await;
    let submitter = lab.is("submitter", "Running").await;
    let head = lab.job_where("initializing", "given a head", |it| {
        it.ray_cluster_status.head.pod_name.is_some()
    });
    let head = head.await.ray_cluster_status.head.pod_name.unwrap();

    lab.kill_operator().await;
    lab.submit("new", json!({})).await;
    lab.simulate(&head, &Simulate::Ready).await;
    hold(&lab, &[]).await;
    for (name, spec) in [
        ("waiting", json!({"jobId": "mine"})),
        ("suspending", json!({"suspend": false})),
        ("suspended", json!({"suspend": false})),
        ("invalid", json!({"backoffLimit": 0})),
        ("complete", json!({"ttlSecondsAfterFinished": 0})),
    ] {
        lab.change_job(name, json!({"spec": spec})).await;
    }
    lab.ray_says(&running, "SUCCEEDED");
    lab.ray_says(&submitter, "SUCCEEDED");
    lab.end_submitter("submitter", 0).await;
    lab.restart_operator(&[]).await;

    for name in ["new", "initializing", "suspending", "suspended", "retrying", "invalid"] {
        lab.ray_says(&lab.is(name, "Running/RUNNING").await, "SUCCEEDED");
        assert_eq!(lab.started(&lab.is(name, "Complete/SUCCEEDED").await).len(), 1, "{name}");
    }
    lab.ray_says(&lab.is("waiting", "Running").await, "SUCCEEDED");
    for (name, submissions) in [("waiting", 0), ("submitter", 0), ("running", 1), ("complete", 1)] {
        let status = lab.is(name, "Complete/SUCCEEDED").await;
        assert_eq!((lab.started(&status).len(), status.succeeded), (submissions, 1), "{name}");
    }
    lab.loses::<RayCluster>(cluster_of(&complete)).await;
    assert_eq!(lab.is("failed", "Failed/FAILED/AppFailed").await.failed, 1);
    assert_eq!((lab.count_writes("create rayclusters"), lab.count_writes("create jobs")), (13, 1));
}

#[tokio::test]
async fn after_an_outage_ray_is_asked_first_and_nothing_runs_twice() {
    let mut lab = JobFixture::sharing().await;
    let (done, late, homeless) = tokio::join!(
        lab.running("done", json!({})),
        lab.running("late", json!({})),
        lab.running("homeless", json!({})),
    );
    // Ray starts this one, and the operator never learns of it.
    lab.proxy.ray.cluster("demo", |it| it.jobs.loses_answers = true);
    lab.submit("unheard", shared(json!({}))).await;
    let unheard = lab
        .job_where("unheard", "in doubt", |it| it.job_status_check_failure_start_time.is_some())
        .await;

    lab.kill_operator().await;
    lab.proxy.ray.cluster("demo", |it| {
        it.jobs.forget();
        it.jobs.loses_answers = false;
    });
    for name in ["done", "late"] {
        lab.change_job(name, json!({"spec": {"activeDeadlineSeconds": 1}})).await;
    }
    let deadline = done.start_time.clone().unwrap().0.as_second() + 1;
    eventually("the deadline", async || (Timestamp::now().as_second() > deadline).then_some(()))
        .await;
    lab.ray_says(&done, "SUCCEEDED");
    lab.kubectl(&["delete", "raycluster", cluster_of(&homeless)]).await.unwrap();
    lab.restart_operator(&[]).await;

    lab.is("done", "Complete/SUCCEEDED").await;
    lab.is("late", "Failed/STOPPED/DeadlineExceeded").await;
    lab.is_stopped(&late).await;
    lab.is("homeless", "Failed/FAILED/AppFailed").await;
    assert!(
        lab.is("unheard", "Failed//AppFailed").await.message.unwrap().contains("lost its state")
    );
    assert_eq!((lab.started(&unheard).len(), lab.count_writes("create rayclusters")), (1, 3));
}

#[tokio::test]
async fn a_deleted_submitter_is_made_again_only_while_ray_lacks_the_job() {
    let lab = JobFixture::sharing().await;
    lab.submit("train", shared(json!({"submissionMode": "K8sJobMode"}))).await;
    let job = lab.is("train", "Running").await;
    lab.kubectl(&["delete", "job", "train", "--wait=false"]).await.unwrap();
    eventually("another submitter", async || lab.api::<Job>().get_opt("train").await.unwrap())
        .await;
    lab.ray_says(&job, "RUNNING");
    lab.is("train", "Running/RUNNING").await;
    lab.kubectl(&["delete", "job", "train"]).await.unwrap();
    lab.ray_says(&job, "SUCCEEDED");
    lab.is("train", "Complete/SUCCEEDED").await;
    assert_eq!(lab.count_writes("create jobs"), 2);
}

#[tokio::test]
async fn a_hundred_hung_dashboards_do_not_hold_up_the_next_job() {
    let mut lab = JobFixture::sharing().await;
    // With one worker, a single pass that waited for Ray would hold up all the rest.
    lab.restart_operator(&["--reconcile-concurrency=1"]).await;
    lab.apply(&merged(cluster(groups([])), json!({"metadata": {"name": "hung"}}))).await.unwrap();
    lab.proxy.ray.cluster("hung", |it| it.hangs = true);
    let spec = shared(json!({"clusterSelector": {"ray.io/cluster": "hung"}}));
    let names: Vec<_> = (0..100).map(|index| format!("hung-{index}")).collect();
    join_all(names.iter().map(|name| lab.submit(name, spec.clone()))).await;
    // They start in any order, and on a busy machine all of them take longer than one wait allows.
    let mut running = 0;
    while running < names.len() {
        let states = "-o=jsonpath={.items[*].status.jobDeploymentStatus}";
        let more = async || {
            Some(lab.kubectl(&["get", "rayjobs", states]).await.ok()?.matches("Running").count())
                .filter(|it| *it > running)
        };
        running = eventually("another job to run", more).await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    lab.is("hung-0", "Running//").await;
    lab.ray_says(&lab.running("next", shared(json!({}))).await, "SUCCEEDED");
    lab.is("next", "Complete/SUCCEEDED").await;
}
